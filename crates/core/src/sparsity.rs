//! How many coordinates there are, and how many of them carry a signal.

/// A dimension `p` and a number of signals `s`, with `0 ≤ s ≤ p` and `1 ≤ p ≤ 2⁵³`.
///
/// Both counts, and their difference, are exact as `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sparsity {
    p: u64,
    s: u64,
}

/// Counts that no sparse vector can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidSparsity {
    /// The dimension is zero, or above [`Sparsity::MAX_DIMENSION`].
    #[error("the dimension p must be between 1 and 2^53 (about 9e15), got {0}")]
    Dimension(u64),
    /// There are more signals than coordinates.
    #[error("the sparsity s must be at most the dimension p, got s = {s} and p = {p}")]
    TooManySignals {
        /// The dimension.
        p: u64,
        /// The number of signals.
        s: u64,
    },
}

impl Sparsity {
    /// The largest dimension, up to which `f64` holds every count.
    pub const MAX_DIMENSION: u64 = 1 << f64::MANTISSA_DIGITS;

    /// `s` signals among `p` coordinates.
    ///
    /// # Errors
    /// Unless `1 ≤ p ≤ 2⁵³` and `s ≤ p`.
    pub const fn new(p: u64, s: u64) -> Result<Self, InvalidSparsity> {
        if p == 0 || p > Self::MAX_DIMENSION {
            Err(InvalidSparsity::Dimension(p))
        } else if s > p {
            Err(InvalidSparsity::TooManySignals { p, s })
        } else {
            Ok(Self { p, s })
        }
    }

    /// The dimension.
    pub const fn p(self) -> u64 {
        self.p
    }

    /// The number of signals.
    pub const fn s(self) -> u64 {
        self.s
    }

    /// The number of coordinates with no signal, `p − s`.
    pub const fn nulls(self) -> u64 {
        self.p - self.s
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_checked() {
        assert_eq!(Sparsity::new(0, 0), Err(InvalidSparsity::Dimension(0)));
        assert_eq!(Sparsity::new(3, 4), Err(InvalidSparsity::TooManySignals { p: 3, s: 4 }));
        assert!(Sparsity::new((1 << 53) + 1, 1).is_err());
        assert_eq!(Sparsity::new(1 << 53, 0).unwrap().nulls(), 1 << 53);
    }
}
