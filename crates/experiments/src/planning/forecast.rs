//! What a rule gives: by formula, by simulation or by a limit, whichever applies.

use sparsebound_core::{InvalidParameter, LossPower, NoiseLevel, Sparsity, Threshold, require};
use sparsebound_estimators::means::{Rule, SlopeWeights};
use sparsebound_models::{MeansModel, Signal};

use super::case::FAR;
use super::conditional::simulate;
use super::ladder::Ladder;
use super::limits::top_failure;
use super::window::Window;
use super::{Case, Figure, Forecast, Planner, PlanningError, Result};
use crate::{Exact, MeansStudy, Study, StudyError};

/// A chance that changes no figure.
const NEGLIGIBLE: f64 = 1e-15;

/// Where the top `s` err this rarely, a simulation seldom sees why, and they hardly ever err twice.
const RARE: f64 = 1e-3;

/// The most signals and picks with which the risk of a rule that shrinks is simulated.
const MOST_SHRUNK: f64 = 10_000.0;

impl Planner {
    /// What `rule` gives in `case`.
    ///
    /// # Errors
    /// If the rule does not suit `p`, or the planner is cancelled.
    pub fn forecast(&self, rule: &Rule, case: Case) -> Result<Forecast> {
        let mut forecast = self.selection(rule, case)?;
        if let Rule::Slope(_) | Rule::Mcp { .. } | Rule::Scad { .. } = rule {
            forecast.risk = self.shrunk_risk(rule, case, forecast.fp.value)?;
        }
        Ok(forecast)
    }

    /// The same, but the risk may be missing or take no account of shrinking.
    pub(super) fn selection(&self, rule: &Rule, case: Case) -> Result<Forecast> {
        if self.cancel.is_cancelled() {
            return Err(PlanningError::Interrupted);
        }
        let (p, s) = (case.sparsity.p(), case.s());
        let ladder = Ladder::new(rule, p)?;
        let Some(ladder) = ladder else { return by_formula(rule, case) };
        if ladder.cap == 0 {
            return at_threshold(case.a() + FAR, case);
        } else if *rule == (Rule::Top { s: p }) {
            return at_threshold(0.0, case);
        }
        check_threshold(ladder.rung(0.0, 1.0))?;
        let window = Window::new(&ladder, case);
        let few = || simulate(&ladder, case, &window, self.seed, self.effort);
        let mut forecast = match window.limit.as_ref().filter(|limit| limit.chance > NEGLIGIBLE) {
            None => few()?,
            Some(limit) => {
                let many = at_threshold(limit.threshold, case)?;
                many.mixed(limit.chance, if limit.chance < 1.0 { few()? } else { many })
            }
        };
        match *rule {
            Rule::BenjaminiHochberg(_) => forecast.fdr = by_formula(rule, case)?.fdr,
            Rule::Top { s: kept } if kept == s => {
                let (success, failure) = top_failure(case);
                (forecast.exact_recovery, forecast.fwer) =
                    (Figure::exact(success), Figure::exact(failure));
                if failure < RARE {
                    forecast.fp = Figure::approximate(failure);
                    forecast.fdr = Figure::approximate(failure / s as f64);
                    forecast.power = forecast.fdr.complement();
                }
            }
            _ => {}
        }
        if s == p {
            [forecast.fp, forecast.fdr, forecast.fwer] = [Figure::exact(0.0); 3];
        }
        Ok(forecast)
    }

    /// The risk by plain simulation, of a smaller problem with the same `s/p` if this one is large.
    fn shrunk_risk(&self, rule: &Rule, case: Case, fp: f64) -> Result<Option<Figure>> {
        let (p, s) = (case.sparsity.p() as f64, case.s() as f64);
        let cost = s + 4.0 * fp;
        let fewer = (s * (MOST_SHRUNK / cost).min(1.0)).round();
        let scale = if cost > MOST_SHRUNK { s / fewer } else { 1.0 };
        let fixed_p = matches!(rule, Rule::Slope(SlopeWeights::Given(_)));
        if cost > MOST_SHRUNK && (fewer < 100.0 || fixed_p) {
            return Ok(None);
        }
        let sparsity = Sparsity::new((p / scale).round() as u64, fewer as u64)?;
        let model = Signal::constant(sparsity, case.a)
            .and_then(|signal| MeansModel::new(signal, NoiseLevel::UNIT))
            .map_err(StudyError::from)?;
        let study = MeansStudy::new(model, LossPower::SQUARED)?.with_rule(rule)?;
        let replicates = (2 * self.effort / (100 + (cost / scale) as u64)).max(8);
        let risk = Figure::simulated(study.run(self.seed, replicates)?[0].risk).times(scale);
        Ok(Some(if cost > MOST_SHRUNK { Figure::approximate(risk.value) } else { risk }))
    }
}

fn at_threshold(threshold: f64, case: Case) -> Result<Forecast> {
    by_formula(&Rule::Hard(Threshold::new(threshold)?), case)
}

/// The figures that have a formula; the others are NaN.
fn by_formula(rule: &Rule, case: Case) -> Result<Forecast> {
    let exact = Exact::new(rule, case.sparsity, case.a, NoiseLevel::UNIT, LossPower::SQUARED)?;
    exact.threshold.map(check_threshold).transpose()?;
    let figure = |value: Option<f64>| Figure::exact(value.unwrap_or(f64::NAN));
    Ok(Forecast {
        risk: exact.risk.map(Figure::exact),
        fp: figure(exact.fp),
        power: figure(exact.tp.map(|tp| tp / case.s().max(1) as f64)),
        fdr: figure(exact.fdr),
        fwer: figure(exact.fwer),
        exact_recovery: figure(exact.exact_recovery),
    })
}

fn check_threshold(value: f64) -> Result<(), InvalidParameter> {
    let name = "the rule's highest threshold, in standard errors,";
    let valid = value == 0.0 || (1e-100..=1e7).contains(&value);
    require(valid, name, "0, or from 1e-100 to 1e7", value)
}
