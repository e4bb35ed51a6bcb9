//! Why a study cannot be run.

use sparsebound_estimators::means::RuleError;
use sparsebound_models::{MAX_ENTRIES, ModelError};

/// Why a study cannot be run. An estimator that fails on a replicate is counted instead; see
/// [`Outcome`](crate::Outcome).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StudyError {
    /// The model cannot be drawn from.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A rule does not suit the model.
    #[error(transparent)]
    Rule(#[from] RuleError),
    /// The penalty is too light to sample from the tail, and this `p` too large to draw in full.
    #[error(
        "with so small a gamma it may keep over half of the values, so all {0:e} would have to be \
         drawn, and the limit is {MAX_ENTRIES:e}: raise gamma"
    )]
    LightPenalty(u64),
    /// No replicates were asked for.
    #[error("a simulation needs at least one replicate")]
    NoReplicates,
    /// The signal, given here in units of `σ`, would round the noise away.
    #[error("the signal is {0:.3e} times the noise level; past 1e10, rounding distorts the noise")]
    NoiseLost(f64),
    /// A loss, or its natural unit `σ^q`, is too far from 1 for its square to be held.
    #[error("losses near {0:.3e} are outside 1e-140 to 1e140: change the units, or lower q")]
    LossRange(f64),
}
