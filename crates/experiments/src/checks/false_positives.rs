//! Song and Cheng's floor on false positives, for an estimator that keeps to a risk budget.

use sparsebound_bounds::{expected_fp, fp_lower, hard_sup_risk, hard_worst_signal};

use super::{Attempt, Check, Kind, Measured, Q2, SIGMA, Trial};
use crate::{Rule, Signal, SignalStrength, Sparsity, Threshold};

pub(super) const CHECKS: &[Check] = &[Check {
    id: "song-cheng-thm-2.1",
    result: "Song and Cheng, Theorem 2.1",
    kind: Kind::Finite,
    statement: "A rule whose worst risk is s f makes at least (p - s + 1) H(f) false picks at its \
                worst. Tested on hard thresholds with t^2 = c ln(p/s).",
    body: floor,
}];

fn floor(trial: &mut Trial) -> Attempt {
    let (p, s, any_size) = (1_000_000, 1000, SignalStrength::ZERO);
    let (sparsity, silence) = (Sparsity::new(p, s)?, Sparsity::new(p, 0)?);
    let (mut floors, mut picks) = (Vec::new(), Vec::new());
    // The expected floors are from an independent computation.
    for (c, expected_floor) in [(2.0, 3.974), (3.0, 1.598), (4.0, 0.0504)] {
        let setting = format!("p = 1e6, s = {s}, c = {c}");
        let t = Threshold::new((c * (p as f64 / s as f64).ln()).sqrt())?;
        let budget = hard_sup_risk(sparsity, any_size, SIGMA, Q2, t)?.get() / s as f64;
        let worst = SignalStrength::new(hard_worst_signal(any_size, SIGMA, Q2, t)?)?;
        let risk = trial.simulate(Signal::constant(sparsity, worst)?, &Rule::Hard(t), 4000)?.risk;
        trial
            .claim("budget f", &setting)
            .simulated(Measured::from(risk).times(1.0 / s as f64))
            .exact(budget);

        let floor = fp_lower(sparsity, budget)?.get();
        trial.claim("floor", &setting).exact(floor).near(expected_floor, 0.002);
        let fp = trial.simulate(Signal::constant(silence, any_size)?, &Rule::Hard(t), 40_000)?.fp;
        let exact = expected_fp(silence, SIGMA, t)?.get();
        trial.claim("E FP with no signal", &setting).simulated(fp).exact(exact).at_least(floor);

        floors.push(floor);
        picks.push(fp);
    }
    let quantity = "E FP of c = 4 on the budget of c = 2";
    trial.control(quantity, "p = 1e6, s = 1000").simulated(picks[2]).at_least(floors[0]);
    Ok(())
}
