//! A probability of any size in one double.

/// Below this a probability is held as its logarithm.
const SMALLEST_PLAIN: f64 = 1e-300;

/// A probability that keeps all its digits where it is an ordinary double, and its logarithm where
/// it would underflow.
///
/// The logarithms are negative, so the two forms share one double and compare in the right order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Probability(pub(super) f64);

impl Probability {
    pub(super) const ZERO: Self = Self(f64::NEG_INFINITY);
    pub(super) const ONE: Self = Self(1.0);

    pub(super) fn new(value: f64) -> Self {
        Self(if value < SMALLEST_PLAIN { rarely(value, f64::ln) } else { value })
    }

    pub(super) fn from_ln(ln: f64) -> Self {
        let value = ln.exp();
        Self(if value < SMALLEST_PLAIN { ln } else { value })
    }

    /// The probability, which is 0 if it is below the smallest double.
    pub fn get(self) -> f64 {
        if self.0 < 0.0 { rarely(self.0, f64::exp) } else { self.0 }
    }

    /// Its natural logarithm.
    pub fn ln(self) -> f64 {
        if self.0 < 0.0 { self.0 } else { self.0.ln() }
    }

    /// Its logarithm to base 10.
    pub fn log10(self) -> f64 {
        if self.0 < 0.0 { self.0 * std::f64::consts::LOG10_E } else { self.0.log10() }
    }

    /// The product, which may exceed 1.
    pub(super) fn times(self, factor: f64) -> Self {
        if self.0 < 0.0 { Self::from_ln(self.0 + factor.ln()) } else { Self::new(self.0 * factor) }
    }

    pub(super) fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    pub(super) fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

/// Keeps the compiler from computing `function` for every value, to spare a branch.
#[cold]
#[inline(never)]
fn rarely(value: f64, function: fn(f64) -> f64) -> f64 {
    function(value)
}
