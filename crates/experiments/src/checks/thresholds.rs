//! Ndaoud's estimators (7) and (8), against the rate `Φ_o`.

use sparsebound_bounds::{
    a_q, best_lower, est7_sup_risk, est7_threshold, est8_sup_risk, hard_worst_signal, phi_o,
    t_adaptive, t_of_a, t_star,
};

use super::{Attempt, Axis, Check, Figure, Guide, Kind, Marks, Measured, Q2, SIGMA, Trial};
use crate::{Rule, Signal, SignalStrength, Sparsity, Threshold};

pub(super) const CHECKS: &[Check] = &[
    Check {
        id: "ndaoud-estimator-7",
        result: "Ndaoud, estimator (7) against Phi_o",
        kind: Kind::Asymptotic,
        statement: "Its worst risk is above the best lower bound, and its ratio to Phi_o falls as \
                    s/p does. Phi_o is a rate: at these sizes it is not an upper bound.",
        body: scaled,
    },
    Check {
        id: "ndaoud-estimator-8",
        result: "Ndaoud, estimator (8) against Phi_o",
        kind: Kind::UpToConstant,
        statement: "Without knowing a, it has the worst risk of (7) at a_2(1), and a ratio to \
                    Phi_o that is pinned through the three regimes.",
        body: adaptive,
    },
];

const P: u64 = 1_000_000;
const S: u64 = 1000;

/// Named signal strengths through the three regimes.
fn strengths(sparsity: Sparsity) -> Attempt<[(&'static str, f64); 6]> {
    let (t_star, a_2) = (t_star(sparsity, SIGMA)?, |eps| a_q(sparsity, SIGMA, Q2, eps));
    Ok([
        ("t*/2", 0.5 * t_star),
        ("t*", t_star),
        ("a_2(0.25)", a_2(0.25)?),
        ("a_2(0.5)", a_2(0.5)?),
        ("a_2(1)", a_2(1.0)?),
        ("1.5 a_2(1)", 1.5 * a_2(1.0)?),
    ])
}

fn setting(a: &str) -> String {
    format!("p = 1e6, s = {S}, a = {a}")
}

/// The risk of `rule` with every signal at the size, at least `a`, that is worst for `hard(t)`.
fn worst_risk(trial: &mut Trial, rule: &Rule, a: SignalStrength, t: f64) -> Attempt<Measured> {
    let worst = SignalStrength::new(hard_worst_signal(a, SIGMA, Q2, Threshold::new(t)?)?)?;
    Ok(trial.simulate(Signal::constant(Sparsity::new(P, S)?, worst)?, rule, 4000)?.risk.into())
}

/// Tests one estimator at each strength. `at` gives its rule, its threshold and its exact worst
/// risk; `ratios` are those of that risk to `Φ_o`, from an independent computation.
fn through_the_regimes(
    trial: &mut Trial,
    id: &'static str,
    ratios: [f64; 6],
    at: impl Fn(SignalStrength) -> Attempt<(Rule, f64, f64)>,
) -> Attempt {
    let sparsity = Sparsity::new(P, S)?;
    let (mut simulated, mut exacts) = (Vec::new(), Vec::new());
    for ((name, a), ratio) in strengths(sparsity)?.into_iter().zip(ratios) {
        let (setting, a) = (setting(name), SignalStrength::new(a)?);
        let (rule, t, exact) = at(a)?;
        let risk = worst_risk(trial, &rule, a, t)?;
        let (lower, rate) = (best_lower(sparsity, a, SIGMA, Q2)?, phi_o(sparsity, a, SIGMA, Q2)?);
        trial.claim("worst risk", &setting).simulated(risk).exact(exact).at_least(lower.get());
        trial.claim("worst risk / Phi_o", &setting).exact(exact / rate.get()).near(ratio, 0.002);
        simulated.push((a.get(), risk));
        exacts.push((a.get(), exact));
    }
    let (x, y) = (Axis::linear("a").range(0.0, f64::INFINITY), Axis::log("worst risk"));
    trial
        .figure(Figure::new(id, "Worst risk by signal strength", x, y))
        .caption("At p = 1e6 and s = 1000.")
        .series("simulated", Marks::Simulated(simulated))
        .companion("exact", Marks::Line(exacts))
        .guide("t*", Guide::Vertical(t_star(sparsity, SIGMA)?));
    Ok(())
}

fn scaled(trial: &mut Trial) -> Attempt {
    let sparsity = Sparsity::new(P, S)?;
    let exact = |sparsity, a| est7_sup_risk(sparsity, a, SIGMA, Q2).map(|risk| risk.get());
    through_the_regimes(trial, "risk-of-7", [0.7876, 0.7655, 1.994, 3.207, 2.312, 1.006], |a| {
        Ok((Rule::Scaled { s: S, a }, est7_threshold(sparsity, a, SIGMA)?, exact(sparsity, a)?))
    })?;

    let weak = SignalStrength::new(0.5 * t_star(sparsity, SIGMA)?)?;
    let t = t_of_a(sparsity, weak, SIGMA)?;
    let risk = worst_risk(trial, &Rule::Hard(Threshold::new(t)?), weak, t)?;
    let quantity = "worst risk with t(a), not t*";
    trial.control(quantity, &setting("t*/2")).simulated(risk).exact(exact(sparsity, weak)?);

    for (exponent, expected) in [(2, 2.572), (6, 1.970), (12, 1.733)] {
        let sparsity = Sparsity::new(S * 10_u64.pow(exponent), S)?;
        let a = SignalStrength::new(a_q(sparsity, SIGMA, Q2, 1.0)?)?;
        let ratio = exact(sparsity, a)? / phi_o(sparsity, a, SIGMA, Q2)?.get();
        let setting = format!("p = 1e{}, s = {S}, a = a_2(1)", exponent + 3);
        trial.claim("worst risk / Phi_o", &setting).exact(ratio).near(expected, 0.002);
        trial.control("the same, with Phi_o as a bound", &setting).exact(ratio).at_most(1.0);
    }
    Ok(())
}

fn adaptive(trial: &mut Trial) -> Attempt {
    let sparsity = Sparsity::new(P, S)?;
    let t = t_adaptive(sparsity, SIGMA, Q2)?;
    let exact = |a| est8_sup_risk(sparsity, a, SIGMA, Q2).map(|risk| risk.get());
    through_the_regimes(trial, "risk-of-8", [0.7599, 0.7599, 2.260, 3.483, 2.312, 1.512], |a| {
        Ok((Rule::Adaptive { s: S, q: Q2 }, t, exact(a)?))
    })?;

    let (setting, a) = (setting("a_2(1)"), SignalStrength::new(a_q(sparsity, SIGMA, Q2, 1.0)?)?);
    let scaled = est7_sup_risk(sparsity, a, SIGMA, Q2)?.get();
    trial.claim("worst risk, against (7)'s", &setting).exact(exact(a)?).near(scaled, 0.0);
    let soft = worst_risk(trial, &Rule::Soft(Threshold::new(t)?), a, t)?;
    trial.control("risk of soft thresholding", &setting).simulated(soft).exact(exact(a)?);
    Ok(())
}
