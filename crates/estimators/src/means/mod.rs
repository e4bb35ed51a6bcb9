//! Rules for the means model `y = β + σZ`.
//!
//! Every rule keeps the signs of `y` and some of its largest magnitudes. Each is written once, as a
//! threshold that falls with the rank and a step on the sorted values that survive it; see
//! [`PreparedRule`]. Sparse data cost `O(p + k ln k)` for `k` picks, and any data `O(p ln p)`.
//! Beside the data, the memory used is at most about 1.2 times theirs.
//!
//! [`Spread`] measures the noise, and [`testing`] controls the false discovery rate.
//!
//! ```
//! use sparsebound_estimators::means::{NoiseLevel, PenaltyWeight, Rule};
//!
//! let y = [0.3, -5.0, 0.9, -0.2, 4.0, 0.1, -0.7, 0.4];
//! let rule = Rule::Minimax { gamma: PenaltyWeight::DEFAULT, cap: None };
//! let estimate = rule.estimate(&y, NoiseLevel::UNIT)?;
//! assert_eq!(estimate.support, [1, 4]);
//! assert_eq!(estimate.values, [-5.0, 4.0]);
//! # Ok::<(), sparsebound_estimators::means::RuleError>(())
//! ```

mod estimate;
mod log_penalty;
mod prepared;
mod rule;
mod screen;
mod shrinkage;
mod slope;
mod spread;
pub mod testing;
mod vector;
mod weights;

pub use estimate::Estimate;
pub use prepared::{PickChance, PreparedRule};
pub use rule::{Rule, RuleError, SlopeWeights};
pub(crate) use shrinkage::{mcp_concavity, scad_concavity};
pub(crate) use slope::sorted_prox;
pub use sparsebound_core::{
    Cancel, Cancelled, Level, LossPower, NoiseLevel, PenaltyWeight, SignalStrength, Threshold,
};
pub use spread::{QUARTILE, Spread, median, median_distance};
pub use vector::Support;
pub(crate) use weights::bh_weights;
