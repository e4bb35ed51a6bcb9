//! Centring a column and bringing it to a safe scale, without losing digits.

use super::linalg::LANES;

/// A column's values as `(value · scale − mean) − correction`, which lie within ±2.
#[derive(Clone, Copy, Debug)]
pub(super) struct Centring {
    /// A power of two, so that multiplying by it is exact.
    pub(super) scale: f64,
    mean: f64,
    /// What rounding took from `mean`. It matters for a small spread about a large offset.
    correction: f64,
}

impl Centring {
    /// # Errors
    /// The index of the first value that is not finite.
    pub(super) fn new(values: &[f64], centre: bool) -> Result<Self, usize> {
        // A non-finite value turns this sum of zeros into NaN.
        if sum(values, |value| value * 0.0).is_nan() {
            return Err(values.iter().take_while(|value| value.is_finite()).count());
        }
        let largest = fold(values, f64::abs, |a, b| if a > b { a } else { b });
        let scale = 2_f64.powi(-(largest.log2().ceil().clamp(-1020.0, 1020.0) as i32));
        if !centre {
            return Ok(Self { scale, mean: 0.0, correction: 0.0 });
        }
        let count = values.len() as f64;
        let mean = sum(values, |value| value * scale) / count;
        let correction = sum(values, |value| value * scale - mean) / count;
        Ok(Self { scale, mean, correction })
    }

    pub(super) fn apply(self, values: &[f64], out: &mut [f64]) {
        for (out, value) in out.iter_mut().zip(values) {
            *out = (value * self.scale - self.mean) - self.correction;
        }
    }

    /// The mean that is taken off, in the data's units.
    pub(super) fn centre(self) -> f64 {
        (self.mean + self.correction) / self.scale
    }

    /// How far rounding may have moved the column, as a share of its centred `length`. The floor
    /// covers the factorisation and data printed to 15 digits; the rest grows with the offset.
    pub(super) fn noise(self, length: f64, rows: usize) -> f64 {
        1e-12 + 4.0 * f64::EPSILON * self.mean.abs() * (rows as f64).sqrt() / length
    }
}

fn sum(values: &[f64], map: impl Fn(f64) -> f64) -> f64 {
    fold(values, map, |a, b| a + b)
}

/// Folds from zero with several accumulators, which the compiler turns into vector registers.
fn fold(values: &[f64], map: impl Fn(f64) -> f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
    let (groups, rest) = values.as_chunks::<LANES>();
    let mut totals = [0.0; LANES];
    for group in groups {
        for (total, &value) in totals.iter_mut().zip(group) {
            *total = combine(*total, map(value));
        }
    }
    rest.iter().map(|&value| map(value)).chain(totals).fold(0.0, &combine)
}
