//! How the sparse vector `β` is drawn.

use rand::RngExt;
use sparsebound_core::{SignalStrength, Sparsity, require};

use crate::binomial::binomial;
use crate::error::{check_finite, check_size};
use crate::{MAX_TAIL, ModelError, Stream};

/// A law for `β`: how many entries are non-zero, their sizes, their signs and their places.
///
/// Unless said otherwise the signals are positive and come first. A signal of size zero is a null.
/// The least favourable signal for a threshold rule is [`constant`](Self::constant), at the size
/// that maximises one coordinate's risk; the least favourable priors behind the lower bounds are
/// [`independent`](Self::independent) and [`two_point`](Self::two_point).
#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    dimension: u64,
    sizes: Sizes,
    random_signs: bool,
    placement: Option<Placement>,
}

#[derive(Clone, Debug, PartialEq)]
enum Sizes {
    Fixed(Truth),
    Independent { size: f64, chance: f64 },
    TwoPoint { size: f64, count: u64, weight: f64 },
}

/// Where the signals lie among the `p` coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// In the first `s` places.
    First,
    /// In every `⌊p/s⌋`-th place, from the first.
    EvenlySpaced,
    /// In places chosen uniformly, afresh for each replicate.
    Random,
}

/// One draw of `β`, by its non-zero entries.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Truth {
    support: Vec<usize>,
    pub(crate) values: Vec<f64>,
}

impl Truth {
    /// The places of the signals, in increasing order.
    pub fn support(&self) -> &[usize] {
        &self.support
    }

    /// The signals, in the order of [`support`](Self::support).
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Each signal's place and value, in order of place.
    pub fn entries(&self) -> impl Iterator<Item = (usize, f64)> {
        self.support.iter().copied().zip(self.values.iter().copied())
    }

    /// `β̂ − β`, given the non-zero entries of `β̂`.
    pub(crate) fn error_of(&self, estimate: &[(usize, f64)]) -> Self {
        let mut entries = estimate.to_vec();
        entries.extend(self.entries().map(|(place, value)| (place, -value)));
        entries.sort_by_key(|&(place, _)| place);
        let places = entries.chunk_by(|a, b| a.0 == b.0);
        Self::from_entries(places.map(|both| (both[0].0, both.iter().map(|entry| entry.1).sum())))
    }

    fn from_entries(entries: impl Iterator<Item = (usize, f64)>) -> Self {
        let (support, values) = entries.filter(|&(_, value)| value != 0.0).unzip();
        Self { support, values }
    }
}

impl Signal {
    /// `s` signals equal to `a`.
    ///
    /// # Errors
    /// If `s` is above [`MAX_TAIL`].
    pub fn constant(sparsity: Sparsity, a: SignalStrength) -> Result<Self, ModelError> {
        Self::decaying(sparsity, a, 0.0)
    }

    /// `s` signals, of which the `i`-th is `a / i^decay`.
    ///
    /// # Errors
    /// If `decay` is negative or not finite, or `s` is above [`MAX_TAIL`].
    pub fn decaying(sparsity: Sparsity, a: SignalStrength, decay: f64) -> Result<Self, ModelError> {
        let is_valid = (0.0..f64::INFINITY).contains(&decay);
        require(is_valid, "the decay", "finite and at least 0", decay)?;
        check_size("signals", sparsity.s().into(), MAX_TAIL)?;
        let sizes = (1..=sparsity.s()).map(|i| a.get() * (i as f64).powf(-decay));
        Self::new(sparsity, Sizes::Fixed(Truth::from_entries(sizes.enumerate())), None)
    }

    /// The vector `beta` itself.
    ///
    /// # Errors
    /// If it is empty, is not finite, or has over [`MAX_TAIL`] non-zero entries.
    pub fn given(beta: &[f64]) -> Result<Self, ModelError> {
        check_finite("signal", beta, beta.len())?;
        let truth = Truth::from_entries(beta.iter().copied().enumerate());
        let sparsity = Sparsity::new(beta.len() as u64, truth.values.len() as u64)?;
        Self::new(sparsity, Sizes::Fixed(truth), None)
    }

    /// Each entry is `a` with chance `s/p`, independently: the prior of Ndaoud's lower bounds.
    ///
    /// # Errors
    /// If the number of signals could pass [`MAX_TAIL`].
    pub fn independent(sparsity: Sparsity, a: SignalStrength) -> Result<Self, ModelError> {
        let chance = sparsity.s() as f64 / sparsity.p() as f64;
        Self::new(sparsity, Sizes::Independent { size: a.get(), chance }, Some(Placement::Random))
    }

    /// `a` on a random set, of size `s` with chance `weight` and otherwise `s − 1`: the two priors
    /// of the two-point bound and of Song and Cheng's Theorem 2.1.
    ///
    /// # Errors
    /// Unless `weight` is between 0 and 1, and `s` between 1 and [`MAX_TAIL`].
    pub fn two_point(
        sparsity: Sparsity,
        a: SignalStrength,
        weight: f64,
    ) -> Result<Self, ModelError> {
        let (is_share, s) = ((0.0..=1.0).contains(&weight), sparsity.s() as f64);
        require(is_share, "the weight", "between 0 and 1", weight)?;
        require(s >= 1.0, "the sparsity s of a two-point prior", "at least 1", s)?;
        let sizes = Sizes::TwoPoint { size: a.get(), count: sparsity.s(), weight };
        Self::new(sparsity, sizes, Some(Placement::Random))
    }

    fn new(
        sparsity: Sparsity,
        sizes: Sizes,
        placement: Option<Placement>,
    ) -> Result<Self, ModelError> {
        let signal = Self { dimension: sparsity.p(), sizes, random_signs: false, placement };
        check_size("signals", signal.most_signals().into(), MAX_TAIL)?;
        Ok(signal)
    }

    /// Flips each signal's sign with chance one half, afresh for each replicate.
    #[must_use]
    pub fn with_random_signs(self) -> Self {
        Self { random_signs: true, ..self }
    }

    /// Moves the signals.
    #[must_use]
    pub fn placed(self, placement: Placement) -> Self {
        Self { placement: Some(placement), ..self }
    }

    /// The number of coordinates, `p`.
    pub fn dimension(&self) -> u64 {
        self.dimension
    }

    /// The most signals that a draw has; for [`independent`](Self::independent), a count that is
    /// passed with chance under 1e-21.
    pub fn most_signals(&self) -> u64 {
        match self.sizes {
            Sizes::Fixed(ref truth) => truth.values.len() as u64,
            Sizes::TwoPoint { count, .. } => count,
            Sizes::Independent { chance, .. } => {
                // Bernstein's inequality.
                let mean = chance * self.dimension as f64;
                self.dimension.min((mean + 10.0 * mean.sqrt() + 50.0) as u64)
            }
        }
    }

    /// The largest `|βⱼ|` that a draw can have.
    pub fn largest_size(&self) -> f64 {
        match self.sizes {
            Sizes::Fixed(ref truth) => truth.values.iter().fold(0.0, |most, v| v.abs().max(most)),
            Sizes::Independent { size, .. } | Sizes::TwoPoint { size, .. } => size,
        }
    }

    /// Draws the non-zero values, leaving out their places and random signs.
    pub(crate) fn draw_sizes(&self, rng: &mut Stream, values: &mut Vec<f64>) {
        values.clear();
        let (size, count) = match self.sizes {
            Sizes::Fixed(ref truth) => return values.extend_from_slice(&truth.values),
            Sizes::Independent { size, chance } => (size, binomial(rng, self.dimension, chance)),
            Sizes::TwoPoint { size, count, weight } => {
                (size, count - u64::from(!rng.random_bool(weight)))
            }
        };
        if size != 0.0 {
            values.resize(count as usize, size);
        }
    }

    /// Draws `β`, whose dimension the caller has checked against `MAX_ENTRIES`.
    pub(crate) fn draw(&self, rng: &mut Stream) -> Truth {
        let mut values = Vec::new();
        self.draw_sizes(rng, &mut values);
        if self.random_signs {
            for value in &mut values {
                *value = if rng.random() { -*value } else { *value };
            }
        }
        let (p, s) = (self.dimension as usize, values.len());
        let support = match (self.placement, &self.sizes) {
            (None, Sizes::Fixed(truth)) => truth.support.clone(),
            (None | Some(Placement::First), _) => (0..s).collect(),
            (Some(Placement::EvenlySpaced), _) => (0..s).map(|i| i * (p / s)).collect(),
            (Some(Placement::Random), _) => {
                // The places come shuffled, so unequal signals also fall in random order.
                let places = rand::seq::index::sample(rng, p, s);
                let mut entries: Vec<_> = places.into_iter().zip(values).collect();
                entries.sort_unstable_by_key(|&(place, _)| place);
                return Truth::from_entries(entries.into_iter());
            }
        };
        Truth { support, values }
    }
}
