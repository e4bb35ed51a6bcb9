//! Weighting and centring a column and bringing it to a safe scale, without losing digits.

use std::iter::zip;

use pulp::Simd;

use super::error::RegressionError;
use super::linalg::LANES;

/// The rows that count, and how much.
#[derive(Clone, Debug)]
pub(super) enum Sample {
    /// This many rows, alike.
    Plain(usize),
    Weighted {
        /// The rows of positive weight.
        rows: Vec<usize>,
        /// For every row, the square root of its weight's share of the largest.
        roots: Vec<f64>,
        /// The square root of the largest weight.
        unit: f64,
    },
}

/// A column of length 1 as `((value · scale − mean) − correction) / length`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Centring {
    /// A power of two, so that multiplying by it is exact.
    scale: f64,
    mean: f64,
    /// What rounding took from `mean`. It matters for a small spread about a large offset.
    correction: f64,
    length: f64,
}

impl Sample {
    pub(super) fn new(rows: usize, weights: Option<&[f64]>) -> Result<Self, RegressionError> {
        let Some(weights) = weights else { return Ok(Self::Plain(rows)) };
        if weights.len() != rows {
            return Err(RegressionError::WeightsDiffer { matrix: rows, weights: weights.len() });
        }
        if let Some(row) = weights.iter().position(|weight| !(0.0..=f64::MAX).contains(weight)) {
            return Err(RegressionError::InvalidWeight { row, value: weights[row] });
        }
        let unit = weights.iter().copied().fold(0.0, f64::max).sqrt();
        let rows = (0..rows).filter(|&row| weights[row] > 0.0).collect();
        let root = |weight: &f64| if *weight > 0.0 { weight.sqrt() / unit } else { 0.0 };
        Ok(Self::Weighted { rows, roots: weights.iter().map(root).collect(), unit })
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Plain(rows) => *rows,
            Self::Weighted { rows, .. } => rows.len(),
        }
    }

    /// The intercept's column, weighted.
    pub(super) fn constant(&self) -> Vec<f64> {
        match self {
            Self::Plain(rows) => vec![1.0; *rows],
            Self::Weighted { rows, roots, .. } => rows.iter().map(|&row| roots[row]).collect(),
        }
    }

    pub(super) fn total_weight(&self) -> f64 {
        match self {
            Self::Plain(rows) => *rows as f64,
            Self::Weighted { roots, .. } => self.sum(roots, |_| 1.0),
        }
    }

    fn sum(&self, values: &[f64], map: impl Fn(f64) -> f64) -> f64 {
        self.fold(values, |value, root| root * root * map(value), |a, b| a + b)
    }

    /// `map` is given each value that counts, with its root. The others may be anything.
    fn fold(
        &self,
        values: &[f64],
        map: impl Fn(f64, f64) -> f64,
        combine: impl Fn(f64, f64) -> f64,
    ) -> f64 {
        match self {
            Self::Plain(_) => fold(values, values, |value, _| map(value, 1.0), combine),
            Self::Weighted { roots, .. } => fold(
                values,
                roots,
                |value, root| if root > 0.0 { map(value, root) } else { 0.0 },
                combine,
            ),
        }
    }

    /// Centres the column if given the sample's `total_weight`.
    ///
    /// # Errors
    /// The index of the first value that is not finite.
    pub(super) fn centring(
        &self,
        values: &[f64],
        total_weight: Option<f64>,
    ) -> Result<Centring, usize> {
        let largest = self.fold(values, |value, _| value.abs(), |a, b| if a > b { a } else { b });
        // The power of two that brings it under 1, from its exponent.
        let scale = f64::from_bits((2045 - (largest.to_bits() >> 52 & 0x7ff).clamp(2, 2042)) << 52);
        let total = self.sum(values, |value| value * scale);
        if !total.is_finite() {
            return Err(values.iter().take_while(|value| value.is_finite()).count());
        }
        let mean = total_weight.map_or(0.0, |weight| total / weight);
        let correction = total_weight
            .map_or(0.0, |weight| self.sum(values, |value| value * scale - mean) / weight);
        let length = self.sum(values, |value| ((value * scale - mean) - correction).powi(2)).sqrt();
        Ok(Centring { scale, mean, correction, length })
    }

    /// Fills `out` with the centred, weighted and scaled values, from the sample's row `first` on.
    pub(super) fn read(&self, centring: Centring, values: &[f64], first: usize, out: &mut [f64]) {
        let factor = if centring.length > 0.0 { centring.length.recip() } else { 0.0 };
        let centred = move |value: f64| {
            ((value * centring.scale - centring.mean) - centring.correction) * factor
        };
        match self {
            Self::Plain(_) => pulp::Arch::new().dispatch(
                #[inline(always)]
                || {
                    out.iter_mut()
                        .zip(&values[first..])
                        .for_each(|(out, &value)| *out = centred(value))
                },
            ),
            Self::Weighted { rows, roots, .. } if rows.len() == roots.len() => pulp::Arch::new()
                .dispatch(
                    #[inline(always)]
                    || {
                        let weighted = values[first..].iter().zip(&roots[first..]);
                        out.iter_mut()
                            .zip(weighted)
                            .for_each(|(out, (&value, root))| *out = root * centred(value))
                    },
                ),
            Self::Weighted { rows, roots, .. } => {
                for (out, &row) in out.iter_mut().zip(&rows[first..]) {
                    *out = roots[row] * centred(values[row]);
                }
            }
        }
    }

    /// What turns a weighted length into the data's units.
    pub(super) fn unit(&self) -> f64 {
        match self {
            Self::Plain(_) => 1.0,
            Self::Weighted { unit, .. } => *unit,
        }
    }
}

impl Centring {
    /// The mean that is taken off, in the data's units.
    pub(super) fn centre(self) -> f64 {
        (self.mean + self.correction) / self.scale
    }

    /// The centred column's length in the data's units, given the sample's `unit`.
    pub(super) fn length(self, unit: f64) -> f64 {
        self.length * unit / self.scale
    }

    /// How far rounding may have moved the column, as a share of its centred length. The floor
    /// covers the factorisation and data printed to 15 digits; the rest grows with the offset.
    pub(super) fn noise(self, total_weight: f64) -> f64 {
        let length = self.length;
        let offset = self.mean.abs() * total_weight.sqrt();
        if length > 0.0 { 1e-12 + 4.0 * f64::EPSILON * offset / length } else { f64::INFINITY }
    }
}

/// Folds from zero with several accumulators, which the compiler turns into vector registers.
#[pulp::with_simd(fold = pulp::Arch::new())]
#[inline(always)]
fn fold_with<S: Simd, M: Fn(f64, f64) -> f64, C: Fn(f64, f64) -> f64>(
    _simd: S,
    values: &[f64],
    roots: &[f64],
    map: M,
    combine: C,
) -> f64 {
    let (groups, rest) = values.as_chunks::<{ 2 * LANES }>();
    let (root_groups, last_roots) = roots.as_chunks::<{ 2 * LANES }>();
    let mut totals = [0.0; 2 * LANES];
    for (group, roots) in zip(groups, root_groups) {
        for (total, (&value, &root)) in zip(&mut totals, zip(group, roots)) {
            *total = combine(*total, map(value, root));
        }
    }
    let fours = totals.as_chunks::<4>().0.iter();
    let totals =
        fours.fold([0.0; 4], |all, four| std::array::from_fn(|i| combine(all[i], four[i])));
    zip(rest, last_roots).map(|(&value, &root)| map(value, root)).chain(totals).fold(0.0, &combine)
}
