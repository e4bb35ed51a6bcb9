//! What a sparse problem allows, what each rule will give, and what a target needs.
//!
//! ```
//! use sparsebound::plan::{Options, plan};
//!
//! // The rows that find 80% of 100 signals of 0.2 sigma among 20000, with 5% of the picks false.
//! let goals = Options { a: Some(0.2), power: Some(0.8), fdr: Some(0.05), ..Options::new(20_000, 100) };
//! let found = plan(&goals)?;
//! assert!((480..=530).contains(&found.n));
//! assert!(found.gamma > Some(2.1));
//! # Ok::<(), sparsebound::plan::PlanError>(())
//! ```

mod answer;
mod limits;
mod notes;
mod options;
mod plot;
mod result;
mod words;

use std::collections::BTreeMap;

use sparsebound_core::Cancel;
use sparsebound_experiments::Rule;
use sparsebound_experiments::planning::{self, Case, Dial, Goal, Planner, PlanningError};

use crate::rules::{self, RuleName, Rules};
use answer::{Answer, Scale, failure};
use options::Question;
pub use options::{Options, PlanError};
use plot::Tradeoff;
pub use result::{Figure, Floor, Kind, Limits, Plan, Regime, RuleForecast, WorstSignal};

/// The rules that are shown when none is named.
const COMPARED: [RuleName; 11] = {
    use RuleName::*;
    [Minimax, Consistent, Bh, Slope, Scaled, Adaptive, Top, Hard, Soft, Mcp, Scad]
};

/// Makes the plan on the caller's rayon pool, whose size changes no figure.
///
/// # Errors
/// If an option is out of range, the options fix too much, or a target is out of reach.
pub fn plan(options: &Options) -> Result<Plan, PlanError> {
    plan_with(options, &Cancel::new())
}

/// [`plan`], which gives up when `cancel` is set.
///
/// # Errors
/// As for [`plan`], or [`PlanError::Interrupted`].
pub fn plan_with(options: &Options, cancel: &Cancel) -> Result<Plan, PlanError> {
    let (question, planner) = (options.check()?, Planner::new(options.seed, cancel.clone()));
    let answer = answer::solve(&question, &planner)?;
    let Answer { scale: Scale { a, n, case, .. }, goal, .. } = answer;
    let (name, rule) = (answer.rules[0].0, &answer.rules[0].1);
    let (unit, failed) = (question.unit(n), |error| failure(name, error));
    let shown = Shown { question: &question, planner: &planner, case, unit };

    let (results, unsuited) = shown.results(&answer.rules)?;
    let setting = |figure: Option<planning::Figure>| -> BTreeMap<_, _> {
        let named = |((dial, _), figure): (_, planning::Figure)| {
            let unit = if dial == Dial::Threshold { unit } else { 1.0 };
            (dial_name(dial), figure.times(unit).into())
        };
        Dial::of(rule).zip(figure).map(named).into_iter().collect()
    };
    let needs = |scale: Option<Scale>| -> BTreeMap<_, _> {
        let name = if options.a.is_some() { "n" } else { "a" };
        scale.and_then(|scale| scale.solved).map(|found| (name, found.into())).into_iter().collect()
    };
    let worst = answer.worst.map(|worst| {
        Ok(WorstSignal {
            setting: setting(Some(worst.setting)),
            s: worst.case.s(),
            a: (!worst.strong).then(|| worst.case.a() * unit),
            fdr: worst.fdr.into(),
            result: shown.forecast(name, &Dial::turn(rule, worst.setting.value)?)?,
            needs: needs(answer.worst_needs),
        })
    });

    let mut targets = BTreeMap::from_iter(options.fdr.map(|fdr| ("fdr", fdr)));
    targets.extend(goal.map(|goal| match goal {
        Goal::Power(power) => ("power", power.get()),
        Goal::Recovery(chance) => ("recovery", chance.get()),
    }));
    let reached = results[0].power.map_or(0.0, |power| (power.value * 100.0).floor() / 100.0);
    let power = targets.get("power").copied().unwrap_or(if reached > 0.0 {
        reached.min(0.99)
    } else {
        0.5
    });
    let noise = Case::new(question.sparsity, 0.0).and_then(|noise| planner.forecast(rule, noise));
    let dial = |wanted| Dial::of(rule).and(results[0].parameters.get(dial_name(wanted)).copied());
    let mut plan = Plan {
        p: options.p,
        s: options.s,
        a: a.filter(|_| options.s > 0),
        sigma: question.sigma,
        n,
        standard_error: unit,
        rule: name,
        gamma: dial(Dial::Gamma),
        level: dial(Dial::Level),
        threshold: dial(Dial::Threshold),
        targets,
        solved: setting(answer.setting).into_iter().chain(needs(Some(answer.scale))).collect(),
        worst: worst.transpose().map_err(failed)?,
        noise_fwer: noise.map_err(failed)?.fwer.into(),
        regime: limits::regime_of(question.sparsity, case, unit),
        limits: limits::limits_of(question.sparsity, case, unit, power),
        tradeoff: Tradeoff::new(&planner, rule, case).map_err(failed)?,
        results,
        seed: options.seed,
        notes: Vec::new(),
        for_worst: answer.for_worst,
    };
    plan.notes = notes::notes(&plan, &question, &answer, &unsuited);
    Ok(plan)
}

fn dial_name(dial: Dial) -> &'static str {
    match dial {
        Dial::Gamma => "gamma",
        Dial::Level => "level",
        Dial::Threshold => "threshold",
    }
}

/// Forecasts for the solved problem, in the data's units.
struct Shown<'a> {
    question: &'a Question<'a>,
    planner: &'a Planner,
    case: Case,
    unit: f64,
}

impl Shown<'_> {
    /// The `asked` rules, and the others too if none was named; then those that do not suit `s`.
    fn results(
        &self,
        asked: &[(RuleName, Rule)],
    ) -> Result<(Vec<RuleForecast>, Vec<RuleName>), PlanError> {
        let (mut results, mut unsuited) = (Vec::new(), Vec::new());
        for (name, rule) in asked {
            results.push(self.forecast(*name, rule).map_err(|error| failure(*name, error))?);
        }
        if self.question.options.rules.name.is_empty() {
            let name = COMPARED.into_iter().filter(|&name| name != asked[0].0).collect();
            for (name, rule) in
                self.question.resolve(&Rules { name, ..Rules::default() }, self.case)?
            {
                match self.forecast(name, &rule) {
                    Err(PlanningError::Rule(_)) => unsuited.push(name),
                    forecast => results.push(forecast.map_err(|error| failure(name, error))?),
                }
            }
        }
        Ok((results, unsuited))
    }

    fn forecast(&self, name: RuleName, rule: &Rule) -> Result<RuleForecast, PlanningError> {
        let forecast = self.planner.forecast(rule, self.case)?;
        let in_data_units = |(name, value)| match name {
            "threshold" | "a" => (name, value * self.unit),
            _ => (name, value),
        };
        Ok(RuleForecast {
            rule: name,
            parameters: rules::parameters(rule).into_iter().map(in_data_units).collect(),
            risk: forecast.risk.map(|risk| risk.times(self.unit * self.unit).into()),
            fp: forecast.fp.into(),
            power: (self.case.s() > 0).then(|| forecast.power.into()),
            fdr: forecast.fdr.into(),
            fwer: forecast.fwer.into(),
            exact_recovery: forecast.exact_recovery.into(),
        })
    }
}
