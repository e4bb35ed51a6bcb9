//! What is known and what is wanted, and whether the two make a question.

use sparsebound_core::{
    InvalidParameter, InvalidSparsity, Level, LossPower, NoiseLevel, SignalStrength, Sparsity,
    require,
};
use sparsebound_experiments::Rule;
use sparsebound_experiments::planning::{Case, Goal, PlanningError};

use crate::rules::{Known, OptionError, RuleName, Rules, Weights};

/// The power that is planned for when neither a signal nor a goal is given.
pub(super) const USUAL_POWER: f64 = 0.8;

/// Targets stay this far from 0 and 1.
const EDGE: f64 = 1e-12;

/// `s` of `p` means equal `a` and the rest are zero. Each is estimated by the average of `n`
/// independent rows with standard deviation `sigma`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The number of means. It must be set.
    pub p: u64,
    /// The number of signals.
    pub s: u64,
    /// Their size. If it is left out, it is solved for.
    pub a: Option<f64>,
    /// The standard deviation of one row. By default 1.
    pub sigma: Option<f64>,
    /// The rows. They are solved for given `a` and a `power` or `recovery`, and otherwise default to 1.
    pub n: Option<u64>,
    /// The false discovery rate to hold, by setting the rule's gamma, level or threshold.
    pub fdr: Option<f64>,
    /// The share of the signals to find. By default 0.8, unless `a` or `recovery` is given.
    pub power: Option<f64>,
    /// The chance with which to pick exactly the signals.
    pub recovery: Option<f64>,
    /// The first is planned for. By default it is minimax, or top for `recovery`, and every other
    /// rule is shown beside it.
    pub rules: Rules,
    /// By default 0.
    pub seed: u64,
}

/// Why there is no plan.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// A number is outside its range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// `p` or `s` is outside its range.
    #[error(transparent)]
    Sparsity(#[from] InvalidSparsity),
    /// The options describe no rule.
    #[error(transparent)]
    Option(#[from] OptionError),
    /// The options fix too much or too little. This says what to change.
    #[error("{0}")]
    IllPosed(&'static str),
    /// A target cannot be met, or is met with nothing. This says what would do.
    #[error("{0}")]
    Unreachable(String),
    /// A rule does not suit the problem.
    #[error("rule {0}: {1}")]
    Rule(RuleName, PlanningError),
    /// The job was cancelled. A search that was cut short has nothing to show.
    #[error("interrupted before there was an answer")]
    Interrupted,
}

/// The options, checked.
pub(super) struct Question<'a> {
    pub(super) options: &'a Options,
    pub(super) sparsity: Sparsity,
    pub(super) sigma: f64,
    pub(super) fdr: Option<Level>,
    /// As stated.
    pub(super) goal: Option<Goal>,
}

fn target(name: &'static str, value: Option<f64>) -> Result<Option<Level>, InvalidParameter> {
    let check = |value: f64| {
        let requirement = "a share between 1e-12 and 1 - 1e-12, such as 0.05 or 0.8";
        require((EDGE..=1.0 - EDGE).contains(&value), name, requirement, value)?;
        Level::new(value)
    };
    value.map(check).transpose()
}

impl Options {
    /// The options with every default.
    pub fn new(p: u64, s: u64) -> Self {
        Self { p, s, ..Self::default() }
    }

    pub(super) fn check(&self) -> Result<Question<'_>, PlanError> {
        let sparsity = Sparsity::new(self.p, self.s)?;
        let sigma = self.sigma.map_or(Ok(NoiseLevel::UNIT), NoiseLevel::new)?.get();
        self.a.map(SignalStrength::new).transpose()?;
        let (name, requirement) = ("the noise level sigma", "between 1e-100 and 1e100");
        require((1e-100..=1e100).contains(&sigma), name, requirement, sigma)?;
        require(self.n != Some(0), "the number of rows n", "at least 1", 0.0)?;
        let fdr = target("the target FDR", self.fdr)?;
        let power = target("the power", self.power)?.map(Goal::Power);
        let goal = power.or(target("the chance of recovery", self.recovery)?.map(Goal::Recovery));
        self.conflict().map_or(Ok(()), |advice| Err(PlanError::IllPosed(advice)))?;
        Ok(Question { options: self, sparsity, sigma, fdr, goal })
    }

    fn conflict(&self) -> Option<&'static str> {
        let Self { rules, .. } = self;
        let (goal, fdr) = (self.power.or(self.recovery).is_some(), self.fdr.is_some());
        let set = !(rules.gamma.is_empty() && rules.level.is_empty() && rules.threshold.is_empty());
        let in_data_units = !rules.threshold.is_empty()
            || rules.assumed_a.is_some()
            || matches!(rules.slope_weights, Some(Weights::Given(_)));
        let conflicts = [
            (
                self.power.and(self.recovery).is_some(),
                "--power and --recovery each fix the signal or the rows: give one of them",
            ),
            (
                fdr && self.recovery.is_some(),
                "exact recovery with chance R already holds the FDR under 1 - R: leave out --fdr, \
                 or give --power in place of --recovery",
            ),
            (
                fdr && set,
                "--fdr solves for the rule's gamma, level or threshold: leave that out, or leave \
                 out --fdr to see the FDR that it gives",
            ),
            (
                goal && (self.s == 0 || self.a == Some(0.0)),
                "there are no signals to find: --power and --recovery need --s of at least 1, and \
                 --a above 0 or left out",
            ),
            (
                goal && self.a.is_some() && self.n.is_some(),
                "--a and --n leave nothing to solve for: leave out --n for the rows needed, --a for \
                 the signal needed, or --power or --recovery to see what they give",
            ),
            (
                goal && self.a.is_some() && in_data_units,
                "--threshold, --assumed-a and listed weights are in the data's units, so they suit \
                 one number of rows: leave them out, or give --n in place of --a",
            ),
        ];
        conflicts.into_iter().find_map(|(found, advice)| found.then_some(advice))
    }
}

impl Question<'_> {
    /// The standard error of a mean of `n` rows.
    pub(super) fn unit(&self, n: u64) -> f64 {
        self.sigma / (n as f64).sqrt()
    }

    /// Whether the rule is the default for exact recovery.
    pub(super) fn defaults_to_top(&self) -> bool {
        self.options.recovery.is_some() && self.options.rules == Rules::default()
    }

    /// The rules asked for, in this `unit`.
    pub(super) fn rules(&self, case: Case, unit: f64) -> Result<Vec<(RuleName, Rule)>, PlanError> {
        // Checked in the user's units first, so that a message quotes the user's own number.
        let mut rules = self.options.rules.clone();
        self.resolve(&rules, case)?;
        if self.defaults_to_top() {
            rules.name = vec![RuleName::Top];
        }
        let weights = match &mut rules.slope_weights {
            Some(Weights::Given(given)) => &mut given[..],
            _ => &mut [],
        };
        let lengths = rules.threshold.iter_mut().chain(&mut rules.assumed_a).chain(weights);
        lengths.for_each(|length| *length /= unit);
        self.resolve(&rules, case)
    }

    pub(super) fn resolve(
        &self,
        rules: &Rules,
        case: Case,
    ) -> Result<Vec<(RuleName, Rule)>, PlanError> {
        let (&Options { p, s, .. }, a) = (self.options, SignalStrength::new(case.a())?);
        Ok(rules.resolve(&Known { p, s, a, noise: NoiseLevel::UNIT, q: LossPower::SQUARED })?)
    }
}
