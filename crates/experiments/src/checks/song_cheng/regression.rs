//! The results for regression, run by the exact search.

use nalgebra::DVector;
use sparsebound_bounds::{expected_fp, fdr, hard_risk};

use super::errors::agree;
use super::setting::{minimax, rarity, root};
use crate::checks::{Attempt, Check, Kind, Measured, Q2, SIGMA, Trial, regression_study, signals};
use crate::{
    BestSubset, Criterion, Design, Estimator, Limits, NoiseLevel, Outcome, PenaltyWeight,
    RegressionSample, RegressionStudy, Rule, SignalStrength, Sparsity, Study,
};

pub(super) const THM_2_7: Check = Check {
    id: "song-cheng-thm-2.7",
    result: "Song and Cheng, Theorems 2.7 and 2.8, Corollaries 2.3 and 2.4",
    kind: Kind::Asymptotic,
    statement: "With X'X = n I, regression is the means model on X'y / sqrt(n), so the slopes of \
                Corollaries 2.1 and 2.2 and Theorem 2.3 carry over. Only that step is tested.",
    body: orthogonal_design,
};

pub(super) const THM_4_2: Check = Check {
    id: "song-cheng-thm-4.2",
    result: "Song and Cheng, Theorems 4.2 and 2.9",
    kind: Kind::Asymptotic,
    statement: "With a Gaussian design, n times the risk of (4.1) and its FDR fall to those of the \
                means model as n grows.",
    body: approach_to_the_means_model,
};

const P: usize = 14;
const S: u64 = 2;
const CAP: usize = 4;
const GAMMA: f64 = 3.0;

/// (4.1) by the exact search.
pub(super) fn search(trial: &Trial, gamma: f64, cap: usize) -> Attempt<BestSubset> {
    let gamma = trial.gamma(PenaltyWeight::new(gamma)?)?.get();
    let criterion = Criterion::Minimax { sigma: SIGMA, gamma };
    Ok(BestSubset { criterion, max_size: cap, limits: Limits::default() })
}

/// A means `rule` at the noise level `1/√rows`, applied to what `observe` makes of the sample.
pub(super) fn as_means(
    rule: &Rule,
    (rows, p): (usize, usize),
    observe: fn(&RegressionSample) -> DVector<f64>,
) -> Attempt<impl Estimator<RegressionSample> + use<>> {
    let rule = rule.prepare(p as u64, NoiseLevel::new((rows as f64).sqrt().recip())?)?;
    Ok(move |sample: &RegressionSample, beta: &mut [f64]| {
        match rule.estimate(observe(sample).as_slice()) {
            Ok(fit) => fit.support.iter().zip(fit.values).for_each(|(j, value)| beta[j] = value),
            Err(error) => return Outcome::Failed(error.to_string()),
        }
        Outcome::Solved
    })
}

/// How often the study's two estimators give different fits, or either is not solved.
pub(super) fn differ(trial: &mut Trial, study: &impl Study, replicates: u64) -> Attempt<Measured> {
    let [different] = study.average(trial.seed(), trial.replicates(replicates), |scores| {
        let solved = scores.iter().all(|score| score.outcome == Outcome::Solved);
        [f64::from(!(solved && (scores[0].loss - scores[1].loss).abs() < 1e-9))]
    })?;
    Ok(Measured::frequency(different))
}

/// `γ ln(p/s)`: the theorem's bound on `n` times the loss for each signal, and the squared signal.
fn rate() -> f64 {
    GAMMA * rarity(P as u64, S)
}

fn setting(rows: usize) -> String {
    format!("p = {P}, s = {S}, gamma = {GAMMA}, n = {rows}")
}

fn study(design: Design, search: BestSubset) -> Attempt<RegressionStudy> {
    let signal = signals(P as u64, S, (rate() / design.rows() as f64).sqrt())?;
    Ok(regression_study(design, signal)?.with_estimator(search))
}

fn orthogonal_design(trial: &mut Trial) -> Attempt {
    let (rows, rule) = (30, minimax(GAMMA, Some(CAP as u64))?);
    let (design, setting) = (Design::orthogonal(rows, P)?, setting(rows));
    let mut compare = |observe| {
        let study = study(design.clone(), search(trial, GAMMA, CAP)?)?;
        differ(trial, &study.with_estimator(as_means(&rule, (rows, P), observe)?), 3000)
    };
    fn projections(sample: &RegressionSample) -> DVector<f64> {
        sample.x.tr_mul(&DVector::from_row_slice(&sample.y)) / sample.y.len() as f64
    }
    let right = compare(projections)?;
    let unscaled = compare(|sample| projections(sample) * (sample.y.len() as f64).sqrt())?;
    trial.claim("P(search and means rule differ)", &setting).simulated(right).exact(0.0);
    trial.control("the same, without the sqrt(n)", &setting).simulated(unscaled).exact(0.0);

    // Cp charges 2σ² for a column, which on orthogonal columns is a hard threshold at σ√2.
    let t = root(rate())?;
    let criterion = Criterion::Cp { sigma: NoiseLevel::new((0.5 * rate()).sqrt())? };
    let threshold = BestSubset { criterion, max_size: P, limits: Limits::default() };
    let found = trial.run(&study(design, threshold)?, 10_000)?.remove(0);
    let (sparsity, a) = (Sparsity::new(P as u64, S)?, SignalStrength::new(t.get())?);
    let risk = S as f64 * hard_risk(a, SIGMA, Q2, t)?.get()
        + sparsity.nulls() as f64 * hard_risk(SignalStrength::ZERO, SIGMA, Q2, t)?.get();
    for (quantity, simulated, exact) in [
        ("n risk", Measured::from(found.risk).times(rows as f64), risk),
        ("E FP", found.fp.into(), expected_fp(sparsity, SIGMA, t)?.get()),
        ("FDR", found.fdr.into(), fdr(sparsity, a, SIGMA, t)?.get()),
    ] {
        let row = trial.claim(format!("{quantity} at a fixed charge for each column"), &setting);
        row.simulated(simulated).exact(exact);
    }
    Ok(())
}

fn approach_to_the_means_model(trial: &mut Trial) -> Attempt {
    let rule = minimax(GAMMA, Some(CAP as u64))?;
    let means = trial.simulate(signals(P as u64, S, rate().sqrt())?, &rule, 400_000)?;
    let mut simulate = |rows: usize, replicates, record: [f64; 2]| -> Attempt<_> {
        let study = study(Design::independent(rows, P)?, search(trial, GAMMA, CAP)?)?;
        let summary = trial.run(&study, replicates)?.remove(0);
        let risk = Measured::from(summary.risk).times(rows as f64);
        agree(trial, "n risk", &setting(rows), risk, Measured::new(record[0], 0.14));
        agree(trial, "FDR", &setting(rows), summary.fdr, Measured::new(record[1], 0.005));
        Ok((risk, Measured::from(summary.fdr)))
    };
    let few = simulate(30, 30_000, [11.09, 0.126])?;
    let some = simulate(100, 20_000, [9.82, 0.106])?;
    let many = simulate(1000, 5000, [9.45, 0.095])?;
    let (risk, fdr) = (Measured::from(means.risk), Measured::from(means.fdr));

    let excess = "n risk, less the means model's";
    let row = trial.claim("n risk, less that at n = 100", &setting(30));
    row.simulated(few.0.minus(some.0)).above(0.0);
    trial.claim(excess, &setting(100)).simulated(some.0.minus(risk)).at_least(0.0);
    // What is left of the gap is of order p/n.
    let (left, at_many) = (P as f64 / 1000.0, setting(1000));
    trial.claim(excess, &at_many).simulated(many.0.minus(risk)).between(0.0, left * risk.mean);
    let row = trial.claim("FDR, less the means model's", &at_many);
    row.simulated(many.1.minus(fdr)).between(0.0, left * fdr.mean);
    let row = trial.claim("n risk, against gamma s ln(p/s)", &at_many);
    row.simulated(many.0).at_most(S as f64 * rate());
    trial.control(excess, &setting(30)).simulated(few.0.minus(risk)).between(0.0, left * risk.mean);
    Ok(())
}
