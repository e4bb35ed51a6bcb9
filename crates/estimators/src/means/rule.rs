//! The rules, as users name them.

use sparsebound_bounds::{self as bounds, DomainError};
use sparsebound_core::{
    Cancelled, InvalidParameter, InvalidSparsity, Level, LossPower, NoiseLevel, PenaltyWeight,
    SignalStrength, Sparsity, Threshold,
};

use super::estimate::Estimate;
use super::log_penalty::LogPenalty;
use super::prepared::{PreparedRule, Step};
use super::shrinkage::Shrinkage;
use super::weights::Weights;

/// An estimator of a sparse vector of means. Thresholds are in the units of `y`.
#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// Keeps each `yⱼ` with `|yⱼ| > t`.
    Hard(Threshold),
    /// Moves each `yⱼ` towards zero by `t`, and no further than zero.
    Soft(Threshold),
    /// The SCAD threshold: soft up to `2t`, `yⱼ` itself from `concavity · t`, and linear between.
    Scad {
        /// `t`.
        threshold: Threshold,
        /// Above 2; 3.7 is usual.
        concavity: f64,
    },
    /// The MCP threshold: zero up to `t`, `yⱼ` itself from `concavity · t`, and linear between.
    Mcp {
        /// `t`.
        threshold: Threshold,
        /// Above 1; 3 is usual.
        concavity: f64,
    },
    /// Ndaoud's (7): a hard threshold at `t(max(a, t*))`, where `t(a) = a/2 + σ² ln(p/s − 1) / a`
    /// and `t* = σ √(2 ln(p/s − 1))`.
    Scaled {
        /// The number of signals, under `p/2`.
        s: u64,
        /// Their least size.
        a: SignalStrength,
    },
    /// Ndaoud's (8), which needs no `a`: a hard threshold at `σ √(2L + q ln L)`, `L = ln(p/s − 1)`.
    Adaptive {
        /// The number of signals, under `p/(1 + e)`.
        s: u64,
        /// The power of the loss.
        q: LossPower,
    },
    /// Keeps the `s` largest `|yⱼ|`; of equal ones, the earliest.
    Top {
        /// At most `p`.
        s: u64,
    },
    /// Song and Cheng's (4.1): keeps the set `S` that minimises
    /// `Σ_{j∉S} (yⱼ/σ)² + γ Σ_{i≤|S|} ln(p/i)`; of equally good sets, the smallest.
    Minimax {
        /// `γ`; their theory needs `γ > 2`.
        gamma: PenaltyWeight,
        /// The most values that may be kept, if there is a limit.
        cap: Option<u64>,
    },
    /// Song and Cheng's (3.1): as [`Minimax`](Self::Minimax), but values with
    /// `(yⱼ/σ)² ≥ γ ln p` are kept free and do not count in `|S|`.
    Consistent {
        /// `γ`; their theory needs `γ > 2`.
        gamma: PenaltyWeight,
    },
    /// Keeps the values that the two-sided Benjamini-Hochberg test rejects: those down to the last
    /// rank `k` with `|y|₍ₖ₎ ≥ σ Q⁻¹(level · k / 2p)`.
    BenjaminiHochberg(Level),
    /// Minimises `‖y − β‖²/2 + Σ λₖ |β|₍ₖ₎`.
    Slope(SlopeWeights),
}

/// The weights `λ₁ ≥ λ₂ ≥ …` of [`Rule::Slope`].
#[derive(Clone, Debug, PartialEq)]
pub enum SlopeWeights {
    /// `λₖ = σ Q⁻¹(level · k / 2p)`.
    BenjaminiHochberg(Level),
    /// `λₖ = σ √(γ ln(p / min(k, p/2)))`, the soft form of Song and Cheng's penalty.
    Logarithmic(PenaltyWeight),
    /// All `p` weights, in the units of `y`.
    Given(Vec<f64>),
}

/// Why a rule cannot be applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleError {
    /// A parameter is outside its range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// There are no values, or fewer than the rule's `s`.
    #[error(transparent)]
    Sparsity(#[from] InvalidSparsity),
    /// The rule's threshold is not defined for this `p` and `s`.
    #[error("the rule's threshold {0}")]
    Domain(#[from] DomainError),
    /// The values, or the weights, do not number `p`.
    #[error("expected {expected} {what}, got {found}")]
    Length {
        /// Which list.
        what: &'static str,
        /// `p`.
        expected: u64,
        /// The list's length.
        found: usize,
    },
    /// A weight is negative, not finite, or above the one before.
    #[error("weights must be finite, at least 0 and never rise, but weight {} is {value}", index + 1)]
    Weight {
        /// Its place, from 0.
        index: usize,
        /// The weight.
        value: f64,
    },
    /// An observation is NaN or infinite.
    #[error("every value must be finite, but value {} is {value}", index + 1)]
    NotFinite {
        /// Its place, from 0.
        index: usize,
        /// The observation.
        value: f64,
    },
    /// An observation is infinite, or its distance from the centre overflows.
    #[error("the distance of a value from the center {center:?} is beyond the range of a double")]
    TooFar {
        /// The centre.
        center: f64,
    },
    /// It was asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Rule {
    /// Estimates the means of `y`.
    ///
    /// # Errors
    /// If `y` is empty or not finite, or as for [`prepare`](Self::prepare).
    pub fn estimate(&self, y: &[f64], noise: NoiseLevel) -> Result<Estimate, RuleError> {
        self.prepare(y.len() as u64, noise)?.estimate(y)
    }

    /// Fixes the rule's thresholds for `p` values.
    ///
    /// # Errors
    /// If `p` is zero, or a parameter is outside the range given for it.
    pub fn prepare(&self, p: u64, noise: NoiseLevel) -> Result<PreparedRule, RuleError> {
        Sparsity::new(p, 0)?;
        let hard = |threshold| Step::Separable { threshold, shrinkage: Shrinkage::None };
        let step = match *self {
            Self::Hard(threshold) => hard(threshold.get()),
            Self::Soft(threshold) => Step::separable(threshold, Shrinkage::Soft),
            Self::Scad { threshold, concavity } => {
                Step::separable(threshold, Shrinkage::scad(concavity)?)
            }
            Self::Mcp { threshold, concavity } => {
                Step::separable(threshold, Shrinkage::mcp(concavity)?)
            }
            Self::Scaled { s, a } => hard(bounds::est7_threshold(Sparsity::new(p, s)?, a, noise)?),
            Self::Adaptive { s, q } => hard(bounds::t_adaptive(Sparsity::new(p, s)?, noise, q)?),
            Self::Top { s } => Step::Top(Sparsity::new(p, s)?.s()),
            Self::Minimax { gamma, cap } => {
                Step::Penalised(LogPenalty::minimax(p, noise, gamma, cap))
            }
            Self::Consistent { gamma } => Step::Penalised(LogPenalty::consistent(p, noise, gamma)),
            Self::BenjaminiHochberg(level) => {
                Step::LastCrossing(Weights::Quantiles { p, noise, level })
            }
            Self::Slope(ref weights) => Step::Slope(Weights::new(weights, p, noise)?),
        };
        Ok(PreparedRule { p, step })
    }
}
