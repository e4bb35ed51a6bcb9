//! Weighting and centring a column and bringing it to a safe scale, without losing digits.

use super::error::RegressionError;
use super::linalg::LANES;

/// The rows that count, and how much.
#[derive(Clone, Debug)]
pub(super) enum Sample {
    /// This many rows, alike.
    Plain(usize),
    Weighted {
        /// The rows of positive weight, each with the square root of its share of the largest.
        rows: Vec<(usize, f64)>,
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
        let positive = weights.iter().enumerate().filter(|&(_, &weight)| weight > 0.0);
        Ok(Self::Weighted { rows: positive.map(|(row, w)| (row, w.sqrt() / unit)).collect(), unit })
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
            Self::Weighted { rows, .. } => rows.iter().map(|&(_, root)| root).collect(),
        }
    }

    pub(super) fn total_weight(&self) -> f64 {
        match self {
            Self::Plain(rows) => *rows as f64,
            Self::Weighted { rows, .. } => rows.iter().map(|(_, root)| root * root).sum(),
        }
    }

    fn sum(&self, values: &[f64], map: impl Fn(f64) -> f64) -> f64 {
        match self {
            Self::Plain(_) => fold(values, map, |a, b| a + b),
            Self::Weighted { rows, .. } => {
                rows.iter().map(|&(row, root)| root * root * map(values[row])).sum()
            }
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
        let largest = match self {
            Self::Plain(_) => fold(values, f64::abs, |a, b| if a > b { a } else { b }),
            Self::Weighted { rows, .. } => {
                rows.iter().map(|row| values[row.0].abs()).fold(0.0, f64::max)
            }
        };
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
            Self::Weighted { rows, .. } => {
                for (out, &(row, root)) in out.iter_mut().zip(&rows[first..]) {
                    *out = root * centred(values[row]);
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
fn fold(values: &[f64], map: impl Fn(f64) -> f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
    let (groups, rest) = values.as_chunks::<{ 2 * LANES }>();
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            let mut totals = [0.0; 2 * LANES];
            for group in groups {
                for (total, &value) in totals.iter_mut().zip(group) {
                    *total = combine(*total, map(value));
                }
            }
            let fours = totals.as_chunks::<4>().0.iter();
            let totals =
                fours.fold([0.0; 4], |all, four| std::array::from_fn(|i| combine(all[i], four[i])));
            rest.iter().map(|&value| map(value)).chain(totals).fold(0.0, &combine)
        },
    )
}
