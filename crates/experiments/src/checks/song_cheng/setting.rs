//! The signals, rules and measurements that several checks share.

use sparsebound_bounds::{expected_fp, hard_sup_risk, hard_worst_signal};

use crate::checks::{Attempt, Measured, Q2, SIGMA, Trial, signals, silence};
use crate::{PenaltyWeight, Rule, SignalStrength, Sparsity, Threshold};

/// `ln(p/s)`.
pub(super) fn rarity(p: u64, s: u64) -> f64 {
    (p as f64 / s as f64).ln()
}

/// The threshold `√square`.
pub(super) fn root(square: f64) -> Attempt<Threshold> {
    Ok(Threshold::new(square.sqrt())?)
}

/// The estimator (4.1).
pub(super) fn minimax(gamma: f64, cap: Option<u64>) -> Attempt<Rule> {
    Ok(Rule::Minimax { gamma: PenaltyWeight::new(gamma)?, cap })
}

/// The least budget that `hard(t)` keeps to.
pub(super) fn budget(p: u64, s: u64, t: Threshold) -> Attempt<f64> {
    Ok(hard_sup_risk(Sparsity::new(p, s)?, SignalStrength::ZERO, SIGMA, Q2, t)?.get() / s as f64)
}

/// The same by simulation, with every signal at its least favourable size.
pub(super) fn simulated_budget(
    trial: &mut Trial,
    p: u64,
    s: u64,
    t: Threshold,
) -> Attempt<Measured> {
    let worst = signals(p, s, hard_worst_signal(SignalStrength::ZERO, SIGMA, Q2, t)?)?;
    let risk = trial.simulate(worst, &Rule::Hard(t), 4000)?.risk;
    Ok(Measured::from(risk).times(1.0 / s as f64))
}

/// The worst `E FP` of `hard(t)`.
pub(super) fn false_picks(p: u64, t: Threshold) -> Attempt<f64> {
    Ok(expected_fp(Sparsity::new(p, 0)?, SIGMA, t)?.get())
}

/// The same by simulation, long enough to see 5000 picks, so that the error is close to normal.
pub(super) fn simulated_false_picks(trial: &mut Trial, p: u64, t: Threshold) -> Attempt<Measured> {
    let replicates = (5000.0 / false_picks(p, t)?).max(2000.0) as u64;
    Ok(trial.simulate(silence(p)?, &Rule::Hard(t), replicates)?.fp.into())
}
