//! The rules for a vector of means by name, with the defaults of their options.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sparsebound_core::{
    InvalidParameter, Level, LossPower, NoiseLevel, PenaltyWeight, SignalStrength, Threshold,
};
use sparsebound_estimators::means::{Rule, SlopeWeights};
use sparsebound_estimators::penalised::Penalty;

pub(crate) const LEVEL: f64 = 0.05;

/// A rule for a vector of means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum RuleName {
    /// Song and Cheng's (4.1): least squares with the penalty gamma ln(p/k) on the k-th pick
    #[default]
    Minimax,
    /// Their (3.1): the same, with no charge for large values
    Consistent,
    /// Ndaoud's (7): a hard threshold that depends on s and a
    Scaled,
    /// His (8): a hard threshold that depends on s and q
    Adaptive,
    /// The s largest values
    Top,
    /// The values above a threshold
    Hard,
    /// Each value moved towards zero by a threshold
    Soft,
    /// The values that Benjamini and Hochberg's test rejects
    Bh,
    /// The sorted l1 penalty
    Slope,
    /// The threshold of the minimax concave penalty
    Mcp,
    /// The threshold of the smoothly clipped absolute deviation
    Scad,
}

impl RuleName {
    /// The options that it uses, by their keys in a study.
    pub(crate) fn keys(self, weights: Option<&Weights>) -> &'static [&'static str] {
        match (self, weights) {
            (Self::Minimax, _) => &["gamma", "max_size"],
            (Self::Consistent, _) => &["gamma"],
            (Self::Scaled, _) => &["assumed_s", "assumed_a"],
            (Self::Adaptive | Self::Top, _) => &["assumed_s"],
            (Self::Hard | Self::Soft, _) => &["threshold"],
            (Self::Bh, _) => &["level"],
            (Self::Slope, None | Some(Weights::Bh)) => &["slope_weights", "level"],
            (Self::Slope, Some(Weights::Log)) => &["slope_weights", "gamma"],
            (Self::Slope, Some(Weights::Given(_))) => &["slope_weights"],
            (Self::Mcp | Self::Scad, _) => &["threshold", "concavity"],
        }
    }
}

/// The rules that use the option with this key, in words.
pub(crate) fn users(key: &str) -> &'static str {
    match key {
        "gamma" => "minimax, consistent, and slope with --slope-weights log",
        "level" => "bh, and slope with its weights",
        "threshold" => "hard, soft, mcp and scad",
        "concavity" => "mcp and scad",
        "max_size" => "minimax",
        "slope_weights" => "slope",
        "assumed_s" => "scaled, adaptive and top",
        "assumed_a" => "scaled",
        _ => "no rule for means",
    }
}

impl fmt::Display for RuleName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The weights of [`RuleName::Slope`]. They parse from `bh`, `log`, or numbers between commas.
#[derive(Clone, Debug, PartialEq)]
pub enum Weights {
    /// Benjamini and Hochberg's thresholds, at the `level`.
    Bh,
    /// `σ √(γ ln(p/k))` up to `k = p/2`, and level from there.
    Log,
    /// All `p` weights, largest first.
    Given(Vec<f64>),
}

impl FromStr for Weights {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let number =
            |part: &str| part.trim().parse().map_err(|_| OptionError::Weights(part.into()));
        match text {
            "bh" => Ok(Self::Bh),
            "log" => Ok(Self::Log),
            _ => text.split(',').map(number).collect::<Result<_, _>>().map(Self::Given),
        }
    }
}

/// Rules and their options. A rule is taken once for each value in the list that it uses, and an
/// empty list stands for the default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    /// By default, minimax alone.
    pub name: Vec<RuleName>,
    /// For minimax, consistent, and slope with log weights. By default 2.1.
    pub gamma: Vec<f64>,
    /// For bh, and slope with its weights. By default 0.05.
    pub level: Vec<f64>,
    /// For hard, soft, mcp and scad, in the data's units. By default `σ √(2 ln p)`.
    pub threshold: Vec<f64>,
    /// For mcp and scad. By default 3 and 3.7.
    pub concavity: Option<f64>,
    /// The most values that minimax may keep. By default there is no cap.
    pub max_size: Option<u64>,
    /// For slope. By default Benjamini and Hochberg's.
    pub slope_weights: Option<Weights>,
    /// The `s` that scaled, adaptive and top are told. By default the problem's.
    pub assumed_s: Option<u64>,
    /// The `a` that scaled is told. By default the problem's.
    pub assumed_a: Option<f64>,
}

/// Why the options describe no rule.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    /// A value is outside its range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// An option would have no effect.
    #[error("no chosen rule uses {option}, which is for {users}")]
    Unused {
        /// The option, as the command spells it.
        option: &'static str,
        /// The rules that use it.
        users: &'static str,
    },
    /// This part of a list of weights is not a number.
    #[error("expected bh, log, or numbers between commas, but found {0:?}")]
    Weights(String),
}

/// What rules are told of the problem.
pub(crate) struct Known {
    pub(crate) p: u64,
    pub(crate) s: u64,
    pub(crate) a: SignalStrength,
    pub(crate) noise: NoiseLevel,
    pub(crate) q: LossPower,
}

impl Rules {
    /// Each rule with each value of its option, in the order given.
    pub(crate) fn resolve(&self, known: &Known) -> Result<Vec<(RuleName, Rule)>, OptionError> {
        let names = if self.name.is_empty() { &[RuleName::default()] } else { &self.name[..] };
        self.refuse_unused(names)?;
        let mut rules = Vec::new();
        for &name in names {
            rules.extend(self.variants(name, known)?.into_iter().map(|rule| (name, rule)));
        }
        Ok(rules)
    }

    fn variants(&self, name: RuleName, known: &Known) -> Result<Vec<Rule>, InvalidParameter> {
        let by_gamma = |rule: &dyn Fn(_) -> _| {
            each(&self.gamma, PenaltyWeight::DEFAULT.get(), PenaltyWeight::new, rule)
        };
        let by_level = |rule: &dyn Fn(_) -> _| each(&self.level, LEVEL, Level::new, rule);
        let universal = known.noise.get() * (2.0 * (known.p as f64).ln()).sqrt();
        let by_cut = |rule: &dyn Fn(_) -> _| each(&self.threshold, universal, Threshold::new, rule);
        let s = self.assumed_s.unwrap_or(known.s);
        match name {
            RuleName::Minimax => by_gamma(&|gamma| Rule::Minimax { gamma, cap: self.max_size }),
            RuleName::Consistent => by_gamma(&|gamma| Rule::Consistent { gamma }),
            RuleName::Scaled => {
                let a = self.assumed_a.map_or(Ok(known.a), SignalStrength::new)?;
                Ok(vec![Rule::Scaled { s, a }])
            }
            RuleName::Adaptive => Ok(vec![Rule::Adaptive { s, q: known.q }]),
            RuleName::Top => Ok(vec![Rule::Top { s }]),
            RuleName::Hard => by_cut(&Rule::Hard),
            RuleName::Soft => by_cut(&Rule::Soft),
            RuleName::Bh => by_level(&Rule::BenjaminiHochberg),
            RuleName::Slope => match &self.slope_weights {
                None | Some(Weights::Bh) => {
                    by_level(&|level| Rule::Slope(SlopeWeights::BenjaminiHochberg(level)))
                }
                Some(Weights::Log) => {
                    by_gamma(&|gamma| Rule::Slope(SlopeWeights::Logarithmic(gamma)))
                }
                Some(Weights::Given(given)) => {
                    Ok(vec![Rule::Slope(SlopeWeights::Given(given.clone()))])
                }
            },
            RuleName::Mcp => {
                let concavity = self.concavity.unwrap_or(Penalty::MCP_CONCAVITY);
                by_cut(&|threshold| Rule::Mcp { threshold, concavity })
            }
            RuleName::Scad => {
                let concavity = self.concavity.unwrap_or(Penalty::SCAD_CONCAVITY);
                by_cut(&|threshold| Rule::Scad { threshold, concavity })
            }
        }
    }

    fn refuse_unused(&self, names: &[RuleName]) -> Result<(), OptionError> {
        for (option, is_given) in [
            ("--gamma", !self.gamma.is_empty()),
            ("--level", !self.level.is_empty()),
            ("--threshold", !self.threshold.is_empty()),
            ("--concavity", self.concavity.is_some()),
            ("--max-size", self.max_size.is_some()),
            ("--slope-weights", self.slope_weights.is_some()),
            ("--assumed-s", self.assumed_s.is_some()),
            ("--assumed-a", self.assumed_a.is_some()),
        ] {
            let key = || option[2..].replace('-', "_");
            let uses = |name: &RuleName| name.keys(self.slope_weights.as_ref()).contains(&&*key());
            if is_given && !names.iter().any(uses) {
                return Err(OptionError::Unused { option, users: users(&key()) });
            }
        }
        Ok(())
    }
}

/// The rule at each of `values`, or else at `default`.
fn each<T>(
    values: &[f64],
    default: f64,
    check: fn(f64) -> Result<T, InvalidParameter>,
    rule: &dyn Fn(T) -> Rule,
) -> Result<Vec<Rule>, InvalidParameter> {
    let values = if values.is_empty() { &[default] } else { values };
    values.iter().map(|&value| check(value).map(rule)).collect()
}

/// The values that a rule runs with, by the names of their options.
pub(crate) fn parameters(rule: &Rule) -> Vec<(&'static str, f64)> {
    match *rule {
        Rule::Hard(threshold) | Rule::Soft(threshold) => vec![("threshold", threshold.get())],
        Rule::Scad { threshold, concavity } | Rule::Mcp { threshold, concavity } => {
            vec![("threshold", threshold.get()), ("concavity", concavity)]
        }
        Rule::Scaled { s, a } => vec![("s", s as f64), ("a", a.get())],
        Rule::Adaptive { s, .. } | Rule::Top { s } => vec![("s", s as f64)],
        Rule::Minimax { gamma, cap: Some(cap) } => {
            vec![("gamma", gamma.get()), ("max_size", cap as f64)]
        }
        Rule::Minimax { gamma, cap: None }
        | Rule::Consistent { gamma }
        | Rule::Slope(SlopeWeights::Logarithmic(gamma)) => vec![("gamma", gamma.get())],
        Rule::BenjaminiHochberg(level) | Rule::Slope(SlopeWeights::BenjaminiHochberg(level)) => {
            vec![("level", level.get())]
        }
        Rule::Slope(SlopeWeights::Given(_)) => Vec::new(),
    }
}
