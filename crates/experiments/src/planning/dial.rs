//! The one parameter of a rule that trades power for false picks.

use std::ops::RangeInclusive;

use sparsebound_core::{Level, PenaltyWeight, Threshold};
use sparsebound_estimators::means::{Rule, SlopeWeights};

use super::{PlanningError, Result};

/// The parameter of a rule that trades power for false picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dial {
    /// The weight of a logarithmic penalty.
    Gamma,
    /// The level of Benjamini and Hochberg's thresholds.
    Level,
    /// A fixed threshold.
    Threshold,
}

impl Dial {
    /// The dial of `rule` and its value, if it has one.
    pub fn of(rule: &Rule) -> Option<(Self, f64)> {
        match *rule {
            Rule::Minimax { gamma, .. }
            | Rule::Consistent { gamma }
            | Rule::Slope(SlopeWeights::Logarithmic(gamma)) => Some((Self::Gamma, gamma.get())),
            Rule::BenjaminiHochberg(level)
            | Rule::Slope(SlopeWeights::BenjaminiHochberg(level)) => {
                Some((Self::Level, level.get()))
            }
            Rule::Hard(threshold)
            | Rule::Soft(threshold)
            | Rule::Scad { threshold, .. }
            | Rule::Mcp { threshold, .. } => Some((Self::Threshold, threshold.get())),
            _ => None,
        }
    }

    /// `rule` with its dial at `value`.
    ///
    /// # Errors
    /// If it has no dial, or the value is out of range.
    pub fn turn(rule: &Rule, value: f64) -> Result<Rule> {
        let mut rule = rule.clone();
        match &mut rule {
            Rule::Minimax { gamma, .. }
            | Rule::Consistent { gamma }
            | Rule::Slope(SlopeWeights::Logarithmic(gamma)) => *gamma = PenaltyWeight::new(value)?,
            Rule::BenjaminiHochberg(level)
            | Rule::Slope(SlopeWeights::BenjaminiHochberg(level)) => {
                *level = Level::new(value)?;
            }
            Rule::Hard(threshold)
            | Rule::Soft(threshold)
            | Rule::Scad { threshold, .. }
            | Rule::Mcp { threshold, .. } => *threshold = Threshold::new(value)?,
            _ => return Err(PlanningError::NoDial),
        }
        Ok(rule)
    }

    /// The value at which a search for a target starts to allow the most picks.
    pub fn loosest(self) -> f64 {
        self.strictness(*self.range().start())
    }

    /// A measure that rises as fewer values are picked. It is its own inverse.
    pub(super) fn strictness(self, value: f64) -> f64 {
        if self == Self::Level { value.recip() } else { value }
    }

    /// The strictness that is searched.
    pub(super) fn range(self) -> RangeInclusive<f64> {
        match self {
            Self::Gamma => 0.01..=1e4,
            Self::Level => 1.0 / 0.999..=1e100,
            Self::Threshold => 0.01..=1e4,
        }
    }
}
