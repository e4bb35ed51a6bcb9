//! Song and Cheng's (4.1) in regression, solved by the exact search.

use nalgebra::DVector;

use super::{Attempt, Check, Kind, Measured, Q2, SIGMA, Trial};
use crate::{
    BestSubset, Criterion, Design, NoiseLevel, Outcome, PenaltyWeight, RegressionModel,
    RegressionSample, RegressionStudy, Rule, Signal, SignalStrength, Sparsity, Study,
};

pub(super) const CHECKS: &[Check] = &[Check {
    id: "song-cheng-thm-4.2",
    result: "Song and Cheng, Theorem 4.2",
    kind: Kind::Asymptotic,
    statement: "With a Gaussian design, n times the risk of (4.1) and its FDR fall to those of the \
                means model as n grows. An orthogonal design gives them exactly.",
    body: approach_to_the_means_model,
}];

const P: usize = 14;
const S: u64 = 2;
const CAP: usize = 4;
const GAMMA: f64 = 3.0;

/// `γ ln(p/s)`: the theorem's bound on `n` times the loss for each signal, and the squared signal.
fn rate() -> f64 {
    GAMMA * (P as f64 / S as f64).ln()
}

fn signal(rows: usize) -> Attempt<Signal> {
    let a = SignalStrength::new((rate() / rows as f64).sqrt())?;
    Ok(Signal::constant(Sparsity::new(P as u64, S)?, a)?)
}

fn exact_search(trial: &Trial, design: Design) -> Attempt<RegressionStudy> {
    let (sigma, gamma) = (SIGMA, trial.gamma(PenaltyWeight::new(GAMMA)?)?);
    let criterion = Criterion::Minimax { sigma, gamma: gamma.get() };
    let signal = signal(design.rows())?;
    let study = RegressionStudy::new(RegressionModel::new(design, signal, sigma)?, Q2)?;
    Ok(study.with_estimator(BestSubset { criterion, max_size: CAP, node_limit: None }))
}

fn approach_to_the_means_model(trial: &mut Trial) -> Attempt {
    let rule = Rule::Minimax { gamma: PenaltyWeight::new(GAMMA)?, cap: Some(CAP as u64) };
    let setting = |rows| format!("p = {P}, s = {S}, gamma = {GAMMA}, n = {rows}");
    let means = trial.simulate(signal(1)?, &rule, 400_000)?;
    agreement_when_orthogonal(trial, rule, &setting(30))?;

    let mut simulate = |rows: usize, replicates| -> Attempt<(Measured, Measured)> {
        let study = exact_search(trial, Design::independent(rows, P)?)?;
        let summary = trial.run(&study, replicates)?.remove(0);
        let risk = Measured::from(summary.risk).times(rows as f64);
        Ok((risk, summary.fdr.into()))
    };
    let (few, some, many) = (simulate(30, 30_000)?, simulate(100, 20_000)?, simulate(1000, 5000)?);
    let (risk, fdr) = (Measured::from(means.risk), Measured::from(means.fdr));

    trial
        .claim("n risk, less that at n = 100", &setting(30))
        .simulated(few.0.minus(some.0))
        .above(0.0);
    trial
        .claim("n risk, less the means model's", &setting(100))
        .simulated(some.0.minus(risk))
        .at_least(0.0);
    // What is left of the gap is of order p/n.
    let left = P as f64 / 1000.0;
    let at_many = setting(1000);
    trial
        .claim("n risk, less the means model's", &at_many)
        .simulated(many.0.minus(risk))
        .between(0.0, left * risk.mean);
    trial
        .claim("FDR, less the means model's", &at_many)
        .simulated(many.1.minus(fdr))
        .between(0.0, left * fdr.mean);
    trial
        .claim("n risk, against gamma s ln(p/s)", &at_many)
        .simulated(many.0)
        .at_most(S as f64 * rate());
    trial
        .control("n risk, less the means model's", &setting(30))
        .simulated(few.0.minus(risk))
        .between(0.0, left * risk.mean);
    Ok(())
}

/// With `XᵀX = nI`, the search must give what the means rule gives on `Xᵀy / n`.
fn agreement_when_orthogonal(trial: &mut Trial, rule: Rule, setting: &str) -> Attempt {
    let rows = 30;
    let rule = rule.prepare(P as u64, NoiseLevel::new((rows as f64).sqrt().recip())?)?;
    let on_projections = move |sample: &RegressionSample, beta: &mut [f64]| {
        let projections = sample.x.tr_mul(&DVector::from_row_slice(&sample.y)) / rows as f64;
        rule.estimate(projections.as_slice()).map_or_else(
            |error| Outcome::Failed(error.to_string()),
            |estimate| {
                estimate
                    .support
                    .iter()
                    .zip(estimate.values)
                    .for_each(|(&j, value)| beta[j] = value);
                Outcome::Solved
            },
        )
    };
    let study = exact_search(trial, Design::orthogonal(rows, P)?)?.with_estimator(on_projections);
    let [differ] = study.average(trial.seed(), trial.replicates(3000), |scores| {
        let solved = scores.iter().all(|score| score.outcome == Outcome::Solved);
        [f64::from(!(solved && (scores[0].loss - scores[1].loss).abs() < 1e-9))]
    })?;
    let quantity = "P(search and means rule differ), X orthogonal";
    trial.claim(quantity, setting).simulated(Measured::frequency(differ)).exact(0.0);
    Ok(())
}
