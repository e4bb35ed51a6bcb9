//! A plan, in the shape of its JSON.

use std::collections::BTreeMap;

use serde::Serialize;
use sparsebound_experiments::planning::{self, Basis};

use super::plot::Tradeoff;
use crate::rules::RuleName;

/// The result of [`plan`](super::plan). `Display` gives it as text for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Plan {
    /// The number of means.
    pub p: u64,
    /// The number of signals.
    pub s: u64,
    /// Their size, as given or solved; `None` if there are none.
    pub a: Option<f64>,
    /// The standard deviation of one row.
    pub sigma: f64,
    /// The rows, as given or solved.
    pub n: u64,
    /// `sigma / √n`, the noise level of each estimate.
    pub standard_error: f64,
    /// The rule that was planned for.
    pub rule: RuleName,
    /// Its gamma, if it has one.
    pub gamma: Option<f64>,
    /// Its level, if it has one.
    pub level: Option<f64>,
    /// Its threshold, if it takes one.
    pub threshold: Option<f64>,
    /// What was planned for, by the names of the options.
    pub targets: BTreeMap<&'static str, f64>,
    /// Those of `a`, `n`, `gamma`, `level` and `threshold` that were solved for.
    pub solved: BTreeMap<&'static str, Figure>,
    /// The setting that holds the target FDR for the worst signal, if there is one.
    pub worst: Option<WorstSignal>,
    /// The chance that the rule picks anything from pure noise.
    pub noise_fwer: Figure,
    /// The regime, unless there are no signals or they are too dense to have one.
    pub regime: Option<Regime>,
    /// What no method can beat, unless there are no signals.
    pub limits: Option<Limits>,
    /// What each rule gives, the one planned for first.
    pub results: Vec<RuleForecast>,
    /// The seed of the simulated figures.
    pub seed: u64,
    /// Whatever the reader should know besides.
    pub notes: Vec<String>,
    /// Whether the rule is set for the worst signal, since none was stated.
    #[serde(skip)]
    pub(super) for_worst: bool,
    #[serde(skip)]
    pub(super) tradeoff: Tradeoff,
}

/// A number and its standing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Figure {
    /// The number.
    pub value: f64,
    /// Its standing.
    pub kind: Kind,
    /// Its standard error, if it was simulated.
    pub se: Option<f64>,
}

/// The standing of a [`Figure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// By a formula.
    Exact,
    /// A proved floor on every method's worst case.
    LowerBound,
    /// A proved ceiling.
    UpperBound,
    /// By Monte Carlo.
    Simulated,
    /// By a limit that is close at these sizes.
    Approximate,
}

/// What one rule gives at the signal of the plan.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleForecast {
    /// The rule.
    pub rule: RuleName,
    /// Its values, defaults included, in the data's units.
    pub parameters: BTreeMap<&'static str, f64>,
    /// The expected sum of squared errors, unless it would take too long to find.
    pub risk: Option<Figure>,
    /// The expected number of nulls picked.
    pub fp: Figure,
    /// The expected share of the signals that is picked, if there are any.
    pub power: Option<Figure>,
    /// The false discovery rate.
    pub fdr: Figure,
    /// The chance that any null is picked.
    pub fwer: Figure,
    /// The chance that the picks are exactly the signals.
    pub exact_recovery: Figure,
}

/// The rule, set to hold the target FDR for the worst signal that a search found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WorstSignal {
    /// Its gamma, level or threshold, under that name.
    #[serde(flatten)]
    pub setting: BTreeMap<&'static str, Figure>,
    /// The number of signals in the worst case; 0 for pure noise.
    pub s: u64,
    /// Their size; `None` if they are so strong that it no longer matters.
    pub a: Option<f64>,
    /// The FDR in that case.
    pub fdr: Figure,
    /// What this setting gives at the signal of the plan.
    pub result: RuleForecast,
    /// The `a` or `n` that this setting needs for the stated power.
    pub needs: BTreeMap<&'static str, Figure>,
}

/// Where the signal lies in Ndaoud's three regimes, whose borders are sharp only as `s/p → 0`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Regime {
    /// `hard recovery`, `transition` or `hard estimation`.
    pub name: String,
    /// The signal at which the transition starts.
    pub transition_from: f64,
    /// The signal at which it ends.
    pub transition_to: f64,
}

/// Proved limits. Each is on a method's worst case; at one vector it may do better.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Limits {
    /// The least risk, over at most `s` signals of size at least `a`.
    pub least_risk: Figure,
    /// The worst risk there of the scaled rule, which the least risk cannot exceed.
    pub attained_risk: Option<Figure>,
    /// The fewest false picks with which a method finds this share of signals of size `a`.
    pub fp_for_power: Floor,
    /// The fewest with which it keeps within this risk, for at most `s` signals of any size.
    pub fp_for_risk: Option<Floor>,
    /// The highest chance of exact recovery, over the signals' places and signs.
    pub best_recovery: Figure,
}

/// The fewest expected false picks of any method that meets a demand.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Floor {
    /// The power or the risk demanded.
    pub given: f64,
    /// The false picks.
    #[serde(flatten)]
    pub fp: Figure,
}

impl Figure {
    pub(super) fn new(kind: Kind, value: f64) -> Self {
        Self { value, kind, se: None }
    }
}

impl From<planning::Figure> for Figure {
    fn from(figure: planning::Figure) -> Self {
        let kind = match figure.basis {
            Basis::Exact => Kind::Exact,
            Basis::Simulated(_) => Kind::Simulated,
            Basis::Approximate => Kind::Approximate,
        };
        Self { value: figure.value, kind, se: figure.se() }
    }
}
