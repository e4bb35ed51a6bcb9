//! What the theory says of a problem, whatever the method.

use sparsebound_bounds::{a_q, best_lower, est7_sup_risk, fp_lower, regime, t_star};
use sparsebound_core::{LossPower, NoiseLevel, SignalStrength, Sparsity};
use sparsebound_experiments::planning::{Case, best_recovery, fewest_false_picks};

use super::result::{Figure, Floor, Kind, Limits, Regime};

const NOISE: NoiseLevel = NoiseLevel::UNIT;
const Q: LossPower = LossPower::SQUARED;

/// `case` is in this `unit`.
pub(super) fn regime_of(sparsity: Sparsity, case: Case, unit: f64) -> Option<Regime> {
    let a = SignalStrength::new(case.a()).ok().filter(|_| case.s() > 0)?;
    Some(Regime {
        name: regime(sparsity, a, NOISE, Q).ok()?.to_string(),
        transition_from: unit * t_star(sparsity, NOISE).ok()?,
        transition_to: unit * a_q(sparsity, NOISE, Q, 1.0).ok()?,
    })
}

/// The limits, with the false picks that this `power` costs.
pub(super) fn limits_of(sparsity: Sparsity, case: Case, unit: f64, power: f64) -> Option<Limits> {
    let a = SignalStrength::new(case.a()).ok().filter(|_| case.s() > 0)?;
    let risk = |kind, risk: f64| Figure::new(kind, risk * unit * unit);
    let floor = |given, fp| Floor { given, fp: Figure::new(Kind::LowerBound, fp) };
    let attained = |a| est7_sup_risk(sparsity, a, NOISE, Q).ok().map(|risk| risk.get());
    let within = |budget: f64| {
        let fp = fp_lower(sparsity, budget / case.s() as f64).ok()?;
        Some(floor(budget * unit * unit, fp.get()))
    };
    Some(Limits {
        least_risk: risk(Kind::LowerBound, best_lower(sparsity, a, NOISE, Q).ok()?.get()),
        attained_risk: attained(a).map(|attained| risk(Kind::Exact, attained)),
        fp_for_power: floor(power, fewest_false_picks(case, power)),
        fp_for_risk: attained(SignalStrength::ZERO).and_then(within),
        best_recovery: Figure::new(Kind::UpperBound, best_recovery(case)),
    })
}
