//! What a rule will give in the means model with `σ = 1`, and what it needs to meet a target.
//!
//! Rules with a fixed threshold have formulas. The others are simulated, at a cost that grows with
//! neither `p` nor `s`: work is fixed by counts, every forecast of a [`Planner`] reuses the same
//! random numbers, and where very many picks are in doubt their threshold is taken at its limit.
//! ```
//! use sparsebound_experiments::planning::{Case, Goal, Planner};
//! use sparsebound_experiments::*;
//!
//! let (planner, sparsity) = (Planner::default(), Sparsity::new(1_000_000, 100)?);
//! let rule = Rule::Minimax { gamma: PenaltyWeight::DEFAULT, cap: None };
//! let a = planner.signal_for(Goal::Power(Level::new(0.8)?), sparsity, |_| rule.clone(), None)?;
//! let power = planner.forecast(&rule, Case::new(sparsity, a.value)?)?.power;
//! assert!((power.value - 0.8).abs() < 0.001);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod case;
mod conditional;
mod dial;
mod figure;
mod forecast;
mod ladder;
mod limits;
mod root;
mod solve;
mod window;
mod worst;

use sparsebound_core::{Cancel, InvalidParameter, InvalidSparsity};
use sparsebound_estimators::means::RuleError;

use crate::StudyError;
pub use case::Case;
pub use dial::Dial;
pub use figure::{Basis, Figure, Forecast};
pub use limits::{best_recovery, fewest_false_picks, least_missed_share};
pub use solve::Goal;
pub use worst::Worst;

/// Makes forecasts and solves for targets, on the caller's rayon pool, whose size changes no figure.
#[derive(Clone, Debug)]
pub struct Planner {
    seed: u64,
    cancel: Cancel,
    /// About how many values one forecast may draw.
    effort: u64,
}

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanningError {
    /// A number is outside its range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// `p` or `s` is outside its range.
    #[error(transparent)]
    Sparsity(#[from] InvalidSparsity),
    /// The rule does not suit the problem.
    #[error(transparent)]
    Rule(#[from] RuleError),
    /// The simulation cannot be run.
    #[error(transparent)]
    Study(#[from] StudyError),
    /// The rule has no [`Dial`].
    #[error("the rule has no parameter that sets its FDR")]
    NoDial,
    /// The goal is missed even by the strongest signal, where the figure is this.
    #[error("the goal is out of reach: the nearest figure is {:.3e}", .0.value)]
    OutOfReach(Figure),
    /// The FDR stays at this, over its target, even at the strictest setting.
    #[error("no setting holds the FDR: it stays at {:.3e}", .0.value)]
    NoSetting(Figure),
    /// The goal is met even with no signal, where the figure is this.
    #[error("the goal needs no signal: the figure is {:.3e} with none", .0.value)]
    NeedsNoSignal(Figure),
    /// The planner was cancelled.
    #[error("interrupted")]
    Interrupted,
}

type Result<T, E = PlanningError> = std::result::Result<T, E>;

impl Default for Planner {
    fn default() -> Self {
        Self::new(0, Cancel::new())
    }
}

impl Planner {
    /// A planner that draws from `seed`, and gives up within one forecast of `cancel` being set.
    pub fn new(seed: u64, cancel: Cancel) -> Self {
        Self { seed, cancel, effort: 1 << 18 }
    }

    /// The same with an eighth of the work, and so about three times the standard errors.
    #[must_use]
    pub fn rough(&self) -> Self {
        Self { effort: self.effort / 8, ..self.clone() }
    }
}
