//! One vector of means, and the law of its magnitudes.

use std::ops::RangeInclusive;

use sparsebound_core::{SignalStrength, Sparsity, normal, require};

use super::Result;

/// The signals that can be planned for, in units of the noise.
pub(super) const SIGNALS: RangeInclusive<f64> = 1e-6..=1e6;

/// The chance that a normal value lies this far above its mean underflows.
pub(super) const FAR: f64 = 40.0;

/// `s` signals of size `a` among `p` means, in noise of standard deviation 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Case {
    pub(super) sparsity: Sparsity,
    pub(super) a: SignalStrength,
}

impl Case {
    /// A signal of size zero counts as a null.
    ///
    /// # Errors
    /// Unless `a` is zero, or between 1e-6 and 1e6.
    pub fn new(sparsity: Sparsity, a: f64) -> Result<Self> {
        let name = "the signal in standard errors, a sqrt(n) / sigma,";
        let is_valid = a == 0.0 || SIGNALS.contains(&a);
        require(is_valid, name, "0, or between 1e-6 and 1e6", a)?;
        let s = if a > 0.0 { sparsity.s() } else { 0 };
        Ok(Self { sparsity: Sparsity::new(sparsity.p(), s)?, a: SignalStrength::new(a)? })
    }

    /// The number of signals.
    pub fn s(self) -> u64 {
        self.sparsity.s()
    }

    /// Their size.
    pub fn a(self) -> f64 {
        self.a.get()
    }

    /// The number and the mean of the nulls, and of the signals.
    pub(super) fn groups(self) -> [(f64, f64); 2] {
        [(self.sparsity.nulls() as f64, 0.0), (self.s() as f64, self.a())]
    }

    /// The mean and the variance of the number of magnitudes between `low` and `high`.
    pub(super) fn count(self, low: f64, high: f64) -> (f64, f64) {
        self.groups().into_iter().fold((0.0, 0.0), |(total, variance), (count, mean)| {
            let chance = magnitude_between(mean, low, high);
            (total + count * chance, variance + count * chance * (1.0 - chance))
        })
    }
}

/// `P(low < mean + Z < high)`, from whichever tail keeps its digits.
pub(super) fn between(mean: f64, low: f64, high: f64) -> f64 {
    let (low, high) =
        if high > mean { (low - mean, high - mean) } else { (mean - high, mean - low) };
    (normal::sf(low) - normal::sf(high)).max(0.0)
}

/// `P(low < |mean + Z| < high)`.
pub(super) fn magnitude_between(mean: f64, low: f64, high: f64) -> f64 {
    (between(mean, low, high) + between(-mean, low, high)).min(1.0)
}
