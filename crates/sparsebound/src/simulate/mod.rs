//! Monte Carlo in the means model, with the exact values beside it where there are any.
//!
//! ```
//! use sparsebound::rules::RuleName;
//! use sparsebound::simulate::{Options, simulate};
//!
//! let mut options = Options::new(1_000_000_000_000, 100, 7.0);
//! options.rules.names = vec![RuleName::Minimax, RuleName::Scaled];
//! let risk = simulate(&options)?.results[1].risk;
//! assert!((risk.mean - risk.exact.unwrap()).abs() < 4.5 * risk.se.unwrap());
//! # Ok::<(), sparsebound::simulate::SimulateError>(())
//! ```

mod result;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use sparsebound_bounds::{Value, best_lower, oracle_risk};
use sparsebound_core::{
    Cancel, InvalidParameter, InvalidSparsity, LossPower, NoiseLevel, SignalStrength, Sparsity,
};
use sparsebound_experiments::{Exact, MeansStudy, Study, StudyError};
use sparsebound_models::{MeansModel, Signal};

use crate::rules::{Known, OptionError, RuleName, Rules};
pub use result::{Method, Metric, RuleResult, Simulation};

/// What to simulate: `y = β + σZ`, where `s` of the `p` means equal `a` and the rest are zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The number of means.
    pub p: u64,
    /// The number of signals.
    pub s: u64,
    /// Their size.
    pub a: f64,
    /// The noise level, which the rules are told. By default 1.
    pub sigma: f64,
    /// The power of the loss `Σ |β̂ⱼ − βⱼ|^q`. By default 2.
    pub q: f64,
    /// The rules, which all see the same draws.
    pub rules: Rules,
    /// By default 1000.
    pub replicates: u64,
    /// Runs this replicate alone, counting from 1, in place of the first `replicates`.
    pub only_replicate: Option<u64>,
    /// Draws all `p` values even where the largest would do, to test the one against the other.
    pub draw_all: bool,
    /// By default 0.
    pub seed: u64,
}

/// Why a simulation cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SimulateError {
    /// A number is outside its range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// `p` or `s` is outside its range.
    #[error(transparent)]
    Sparsity(#[from] InvalidSparsity),
    /// The options describe no rule.
    #[error(transparent)]
    Option(#[from] OptionError),
    /// A rule does not suit the problem.
    #[error("rule {0}: {1}")]
    Rule(RuleName, StudyError),
    /// The problem is beyond the engine's limits.
    #[error(transparent)]
    Study(#[from] StudyError),
}

impl Options {
    /// The options with every default.
    pub fn new(p: u64, s: u64, a: f64) -> Self {
        Self {
            p,
            s,
            a,
            sigma: NoiseLevel::UNIT.get(),
            q: LossPower::SQUARED.get(),
            rules: Rules::default(),
            replicates: 1000,
            only_replicate: None,
            draw_all: false,
            seed: 0,
        }
    }

    fn range(&self) -> Result<Range<u64>, InvalidParameter> {
        match self.only_replicate {
            None => Ok(0..self.replicates),
            Some(0) => Err(InvalidParameter {
                name: "a replicate's number",
                requirement: "at least 1",
                value: 0.0,
            }),
            Some(number) => Ok(number - 1..number),
        }
    }
}

/// Runs the simulation on the caller's rayon pool, whose size changes no figure.
///
/// # Errors
/// If an option is out of range or unused, or the problem is beyond the engine's limits.
pub fn simulate(options: &Options) -> Result<Simulation, SimulateError> {
    simulate_with(options, &Cancel::new(), |_| {})
}

/// [`simulate`], which stops with the replicates that it has when `cancel` is set, and now and then
/// tells `progress` how many have been started.
///
/// # Errors
/// As for [`simulate`].
pub fn simulate_with(
    options: &Options,
    cancel: &Cancel,
    progress: impl Fn(u64) + Sync,
) -> Result<Simulation, SimulateError> {
    let &Options { p, s, seed, .. } = options;
    let (sparsity, a) = (Sparsity::new(p, s)?, SignalStrength::new(options.a)?);
    let (noise, q) = (NoiseLevel::new(options.sigma)?, LossPower::new(options.q)?);
    let (rules, range) = (options.rules.resolve(&Known { p, s, a, noise, q })?, options.range()?);

    let model = Signal::constant(sparsity, a).and_then(|signal| MeansModel::new(signal, noise));
    let mut study = MeansStudy::new(model.map_err(StudyError::from)?, q)?;
    let mut exact = Vec::new();
    for (name, rule) in &rules {
        let unsuited = |error| SimulateError::Rule(*name, error);
        study = study.with_rule(rule).map_err(unsuited)?;
        exact
            .push(Exact::new(rule, sparsity, a, noise, q).map_err(|error| unsuited(error.into()))?);
    }
    if options.draw_all {
        study = study.drawing_everything();
    }

    let started = AtomicU64::new(0);
    let summaries = study.run_while(seed, range.clone(), || {
        let count = started.fetch_add(1, Relaxed);
        // A replicate may take seconds or a microsecond, so report at steps of about 0.1%.
        if count.is_multiple_of((1 + count / 1024).next_power_of_two()) {
            progress(count);
        }
        !cancel.is_cancelled()
    })?;

    let (replicates, asked) = (summaries[0].risk.count(), range.end - range.start);
    let mut notes = Vec::new();
    if replicates < asked {
        notes.push(format!(
            "Interrupted: the figures are from the first {replicates} of {asked} replicates."
        ));
    }
    let finite = |value: Value| Some(value.get()).filter(|value| value.is_finite());
    Ok(Simulation {
        p,
        s,
        a: a.get(),
        sigma: noise.get(),
        q: q.get(),
        seed,
        replicates,
        only_replicate: options.only_replicate,
        method: study.sampling().into(),
        lower_bound: best_lower(sparsity, a, noise, q).ok().and_then(finite),
        oracle_risk: finite(oracle_risk(sparsity, noise, q)),
        results: (rules.iter().zip(&summaries).zip(&exact))
            .map(|(((name, rule), summary), exact)| RuleResult::new(*name, rule, summary, exact))
            .collect(),
        notes,
    })
}
