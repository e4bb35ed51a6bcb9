//! From a test statistic to its p-value.

use std::f64::consts::LN_2;

use sparsebound_core::{NoiseLevel, StudentT, normal};

use super::probability::Probability;
use crate::means::vector::Key;

/// The normal tail is about 1e-268 here.
const FAR: f64 = 35.0;
const BATCH: usize = 128;

/// What the values are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statistic {
    /// p-values.
    P,
    /// p-values, with its natural logarithm in place of each that is below [`f64::MIN_POSITIVE`],
    /// and [`f64::MIN`] in place of 0.
    Packed,
    /// Natural logarithms of p-values.
    LogP,
    /// Scores for which `(value − center) / scale` has a known distribution under the null.
    Score {
        /// That distribution: Student's t, or else the standard normal.
        student: Option<StudentT>,
        /// The tail that counts against the null.
        tail: Tail,
        /// The null's centre.
        center: f64,
        /// Its scale.
        scale: NoiseLevel,
    },
}

/// Which values count against the null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    /// Those far from the centre, on either side.
    Both,
    /// Large ones.
    Upper,
    /// Small ones.
    Lower,
}

impl Tail {
    /// The key of the null's `center`, and how many tails count.
    fn origin_and_sides(self, center: f64) -> (f64, f64) {
        match self {
            Self::Both => (0.0, 2.0),
            Self::Upper => (center, 1.0),
            Self::Lower => (-center, 1.0),
        }
    }
}

impl Statistic {
    /// The least and the greatest value that it can take.
    pub fn range(&self) -> [f64; 2] {
        match self {
            Self::P => [0.0, 1.0],
            Self::Packed => [f64::MIN, 1.0],
            Self::LogP => [f64::MIN, 0.0],
            Self::Score { .. } => [f64::MIN, f64::MAX],
        }
    }

    /// The p-value of `value`. That of NaN is NaN.
    pub fn p_value(&self, value: f64) -> Probability {
        self.p_of_key(self.key().of(value))
    }

    /// Tests are ranked by the values themselves, so that no two are tied by rounding their p-values.
    pub(super) fn key(&self) -> Key {
        match *self {
            Self::Score { tail: Tail::Both, center, .. } => Key::distance_from(center),
            Self::Score { tail: Tail::Upper, .. } => Key::VALUE,
            Self::Score { .. } | Self::P | Self::Packed | Self::LogP => Key::NEGATED,
        }
    }

    /// About the key whose p-value is `p`. It only guides a search.
    pub(super) fn key_near(&self, p: f64) -> f64 {
        match *self {
            Self::P | Self::Packed => -p,
            Self::LogP => -p.ln(),
            Self::Score { student, tail, center, scale } => {
                let (origin, sides) = tail.origin_and_sides(center);
                let score = student.map_or_else(|| normal::isf(p / sides), |t| t.isf(p / sides));
                origin + score * scale.get()
            }
        }
    }

    /// How many p-values cost less at once, by [`Self::p_of_keys`], than the search to skip some.
    pub(super) fn batch(&self) -> usize {
        if matches!(self, Self::Score { student: Some(_), .. }) { 2 } else { BATCH }
    }

    /// Replaces each of `keys`, which are sorted with the largest first, by its [`Probability`].
    pub(super) fn p_of_keys(&self, keys: &mut [f64]) {
        if let Self::Score { student: None, tail, center, scale } = *self {
            let (origin, sides) = tail.origin_and_sides(center);
            let score = |key: f64| (key - origin) / scale.get();
            if keys.first().is_some_and(|&key| score(key) < FAR) {
                keys.iter_mut().for_each(|key| *key = score(*key));
                normal::sf_each(keys);
                return keys.iter_mut().for_each(|tail| *tail = (sides * *tail).min(1.0));
            }
        }
        keys.iter_mut().for_each(|key| *key = self.p_of_key(*key).0);
    }

    pub(super) fn p_of_key(&self, key: f64) -> Probability {
        let &Self::Score { student, tail, center, scale } = self else {
            return match self {
                Self::P => Probability::new(if key > 0.0 { 0.0 } else { -key }),
                // The keys that no value has must keep their order too.
                Self::Packed => match key {
                    f64::MAX.. => Probability::ZERO,
                    0.0.. => Probability::from_ln((-key).min(f64::MIN_POSITIVE.ln())),
                    _ => Probability::new((-key).clamp(f64::MIN_POSITIVE, 1.0)),
                },
                _ => Probability::from_ln(-key),
            };
        };
        let (origin, sides) = tail.origin_and_sides(center);
        let (score, ln_sides) = ((key - origin) / scale.get(), (sides - 1.0) * LN_2);
        match student {
            None if score < FAR => Probability::new(sides * normal::sf(score)),
            None => Probability::from_ln(normal::ln_sf(score) + ln_sides),
            Some(student) => Probability::from_ln(student.ln_sf(score) + ln_sides),
        }
        .min(Probability::ONE)
    }
}
