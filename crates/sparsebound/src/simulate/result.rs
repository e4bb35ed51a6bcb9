//! What a simulation found, for scripts and for people.

use std::fmt;

use serde::{Serialize, Serializer};
use sparsebound_experiments::{Average, Exact, Rule, Sampling, Summary};
use sparsebound_report::{Table, significant};

use crate::rules::{self, RuleName};

const DIGITS: usize = 6;

/// The result of [`simulate`](super::simulate). `Display` gives it as text for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Simulation {
    /// The number of means.
    pub p: u64,
    /// The number of signals.
    pub s: u64,
    /// Their size.
    pub a: f64,
    /// The noise level.
    pub sigma: f64,
    /// The power of the loss.
    pub q: f64,
    /// The seed of the draws.
    pub seed: u64,
    /// How many replicates are in the figures.
    pub replicates: u64,
    /// The replicate that was run alone, if one was.
    pub only_replicate: Option<u64>,
    /// How replicates were drawn.
    pub method: Method,
    /// No estimator has a lower worst risk over the vectors with at most `s` signals of size at
    /// least `a`. The risk at the one vector simulated may be lower.
    pub lower_bound: Option<f64>,
    /// The risk of keeping `y` on `s` known places.
    pub oracle_risk: Option<f64>,
    /// One for each rule.
    pub results: Vec<RuleResult>,
    /// Whatever the reader should know besides.
    pub notes: Vec<String>,
}

/// How replicates were drawn. The two ways differ in law by less than 1e-12.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// The signals, and only the nulls that some rule could pick.
    Tail,
    /// All `p` values.
    All,
}

/// How one rule did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleResult {
    /// The rule.
    pub rule: RuleName,
    /// The values that it ran with, defaults included.
    #[serde(serialize_with = "as_object")]
    pub parameters: Vec<(&'static str, f64)>,
    /// The mean loss.
    pub risk: Metric,
    /// The number of nulls picked.
    pub fp: Metric,
    /// The number of signals picked.
    pub tp: Metric,
    /// The false discovery rate.
    pub fdr: Metric,
    /// The chance that any null is picked.
    pub fwer: Metric,
    /// The number of nulls picked and signals missed.
    pub hamming: Metric,
    /// The chance that the picks are exactly the signals.
    pub exact_recovery: Metric,
    /// The exact worst risk over the class of [`Simulation::lower_bound`], if a formula gives it.
    pub worst_risk: Option<f64>,
}

/// A mean over replicates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Metric {
    /// The mean; NaN if an interrupt left no replicates.
    pub mean: f64,
    /// Its standard error, given two replicates or more.
    pub se: Option<f64>,
    /// What it estimates, if a formula gives that.
    pub exact: Option<f64>,
}

fn as_object<S: Serializer>(pairs: &[(&str, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().copied())
}

impl From<Sampling> for Method {
    fn from(sampling: Sampling) -> Self {
        match sampling {
            Sampling::Tail => Self::Tail,
            Sampling::Everything => Self::All,
        }
    }
}

impl RuleResult {
    pub(super) fn new(name: RuleName, rule: &Rule, summary: &Summary, exact: &Exact) -> Self {
        let metric = |average: Average, exact| Metric {
            mean: average.mean(),
            se: (average.count() > 1).then(|| average.se()),
            exact,
        };
        let mut parameters = rules::parameters(rule);
        if let RuleName::Scaled | RuleName::Adaptive = name {
            parameters.extend(exact.threshold.map(|threshold| ("threshold", threshold)));
        }
        Self {
            rule: name,
            parameters,
            risk: metric(summary.risk, exact.risk),
            fp: metric(summary.fp, exact.fp),
            tp: metric(summary.tp, exact.tp),
            fdr: metric(summary.fdr, exact.fdr),
            fwer: metric(summary.fwer, exact.fwer),
            hamming: metric(summary.hamming, exact.hamming),
            exact_recovery: metric(summary.exact_recovery, exact.exact_recovery),
            worst_risk: exact.worst_risk,
        }
    }

    fn table(&self) -> Table {
        let metrics = [
            ("risk", self.risk),
            ("false positives", self.fp),
            ("true positives", self.tp),
            ("FDR", self.fdr),
            ("FWER", self.fwer),
            ("Hamming loss", self.hamming),
            ("exact recovery", self.exact_recovery),
        ];
        let any_exact = metrics.iter().any(|(_, metric)| metric.exact.is_some());
        let mut table = Table::new(["", "mean", "se", if any_exact { "exact" } else { "" }]);
        for (name, Metric { mean, se, exact }) in metrics {
            let se = se.and_then(|se| significant(se, 2).parse::<f64>().ok());
            table.push([name.into(), mean.into(), se.into(), exact.into()]);
        }
        if let Some(worst) = self.worst_risk {
            table.push(["worst risk".into(), None::<f64>.into(), None::<f64>.into(), worst.into()]);
        }
        table.with_digits(DIGITS)
    }
}

fn listed(values: &[(&str, f64)]) -> String {
    let show = |(name, value): &(&str, f64)| format!("{name} = {}", significant(*value, DIGITS));
    values.iter().map(show).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { p, s, seed, replicates, .. } = self;
        let sizes = listed(&[("a", self.a), ("sigma", self.sigma), ("q", self.q)]);
        writeln!(f, "p = {p}, s = {s}, {sizes}")?;
        let which = match self.only_replicate {
            Some(number) => format!("Replicate {number}"),
            None => format!("{replicates} replicate{}", if *replicates == 1 { "" } else { "s" }),
        };
        let drawn = match self.method {
            Method::Tail => "only the values that a rule could pick",
            Method::All => "every value",
        };
        writeln!(f, "{which} with seed {seed}, drawing {drawn}.")?;
        for result in self.results.iter().filter(|_| *replicates > 0) {
            let colon = if result.parameters.is_empty() { "" } else { ": " };
            write!(
                f,
                "\n{}{colon}{}\n{}",
                result.rule,
                listed(&result.parameters),
                result.table()
            )?;
        }
        if let Some((lower, oracle)) = self.lower_bound.zip(self.oracle_risk) {
            let [lower, oracle] = [lower, oracle].map(|risk| significant(risk, DIGITS));
            writeln!(f, "\nKeeping y on a known support of size s has the risk {oracle}.")?;
            writeln!(
                f,
                "No rule's worst risk is under {lower}, over at most s signals of size at least a."
            )?;
            writeln!(f, "The risk at the one vector simulated here may be lower.")?;
        }
        Ok(())
    }
}
