//! (4.1) solved exactly on hundreds of Gaussian columns, an experiment that the paper lacks.

use nalgebra::DVector;

use super::errors::student;
use super::regression::{as_means, search};
use super::setting::{minimax, rarity};
use crate::checks::{
    Attempt, Axis, Check, Figure, Kind, Marks, Measured, Trial, regression_study, signals,
};
use crate::{Average, BestSubset, Design, Limits, Outcome, RegressionSample, Score, Study};

pub(super) const THM_4_2_WIDE: Check = Check {
    id: "song-cheng-thm-4.2-wide",
    result: "Song and Cheng, Theorem 4.2, from p = 100 on",
    kind: Kind::Asymptotic,
    statement: "Solved by the exact search, (4.1) has a higher risk and FDR than in the means \
                model, and the gap falls as n grows. To within the errors, which at the largest n \
                may exceed the gap, it is a share of at most p/n and 2p/n. Each data set is \
                paired with a draw of the means model that shares its noise.",
    body: approach,
};

const S: u64 = 8;
const CAP: usize = 16;
const GAMMA: f64 = 2.5;

/// A search that needs more is scored by its best model, and counted.
const NODES: u64 = 20_000;

/// Each `p`, with its values of `n/p` and their replicates.
const PLAN: [(usize, &[(usize, u64)]); 2] = [
    (100, &[(2, 800), (4, 4000), (16, 1600), (64, 480)]),
    (200, &[(4, 800), (16, 400), (64, 128)]),
];

const LARGE_PLAN: [(usize, &[(usize, u64)]); 1] = [(400, &[(4, 60), (16, 32)])];

/// `β + Xᵀε / (‖ε‖ √n)`. For a Gaussian design `Xᵀε / ‖ε‖` is exactly standard normal, so this is
/// a draw of the means model at every `n`, and it is what least squares tends to as `n` grows.
fn paired_means(sample: &RegressionSample) -> DVector<f64> {
    let mut noise = DVector::from_row_slice(&sample.y);
    sample.truth.entries().for_each(|(j, value)| noise.axpy(-value, &sample.x.column(j), 1.0));
    let mut y = sample.x.tr_mul(&noise) / (noise.norm() * (noise.len() as f64).sqrt());
    sample.truth.entries().for_each(|(j, value)| y[j] += value);
    y
}

/// The search against the means rule on the paired draws.
struct Pairs {
    /// `n` times the means rule's loss.
    paired_risk: Measured,
    /// The search's excess in `n` times the loss, and in the FDP.
    excess: [Measured; 2],
    /// Whether their counts of true or false picks differ.
    different: Measured,
    unproved: Average,
}

fn signal_size(p: usize) -> f64 {
    (GAMMA * rarity(p as u64, S)).sqrt()
}

fn simulate(trial: &mut Trial, rows: usize, p: usize, replicates: u64) -> Attempt<Pairs> {
    let (n, rule) = (rows as f64, minimax(GAMMA, Some(CAP as u64))?);
    let signal = signals(p as u64, S, signal_size(p) / n.sqrt())?;
    let limits = Limits { nodes: Some(NODES), ..Limits::default() };
    let study = regression_study(Design::independent(rows, p)?, signal)?
        .with_estimator(BestSubset { limits, ..search(trial, GAMMA, CAP)? })
        .with_estimator(as_means(&rule, (rows, p), paired_means)?);
    let picks = |score: &Score| (score.false_positives, score.true_positives);
    let [paired_risk, risk, fdr, different, unproved, failed] =
        study.average(trial.seed(), trial.replicates(replicates), |scores| {
            let (search, means) = (&scores[0], &scores[1]);
            [
                n * means.loss,
                n * (search.loss - means.loss),
                search.false_share() - means.false_share(),
                f64::from(picks(search) != picks(means)),
                f64::from(search.outcome == Outcome::Unproved),
                f64::from(scores.iter().any(|score| matches!(score.outcome, Outcome::Failed(_)))),
            ]
        })?;
    if failed.mean() > 0.0 {
        return Err(format!("an estimator failed at n = {rows}, p = {p}").into());
    }
    let (excess, different) = ([risk, fdr].map(student), different.into());
    Ok(Pairs { paired_risk: student(paired_risk), excess, different, unproved })
}

fn approach(trial: &mut Trial) -> Attempt {
    let mut figures = [
        ("regression-risk", "risk", "n times the risk"),
        ("regression-fdr", "FDR", "false discovery rate"),
    ]
    .map(|(id, name, y)| {
        let title = format!("The {name} of (4.1) in regression, solved exactly");
        Figure::new(id, title, Axis::log("rows n"), Axis::linear(y))
    });
    let (mut searches, mut unproved) = (0, 0);
    for (p, sizes) in trial.sizes(&PLAN, &LARGE_PLAN) {
        let rule = minimax(GAMMA, Some(CAP as u64))?;
        let means = trial.simulate(signals(p as u64, S, signal_size(p))?, &rule, 200_000)?;
        let limits = [means.risk, means.fdr].map(Measured::from);
        let (mut points, mut gaps) = ([Vec::new(), Vec::new()], Vec::new());
        for &(multiple, replicates) in sizes {
            let rows = multiple * p;
            let setting = format!("p = {p}, s = {S}, gamma = {GAMMA}, n = {rows}");
            let pairs = simulate(trial, rows, p, replicates)?;
            let count = pairs.unproved.count();
            let stopped = (pairs.unproved.mean() * count as f64).round() as u64;
            (searches, unproved) = (searches + count, unproved + stopped);
            let row = trial.claim(format!("share not proved: {stopped} of {count}"), &setting);
            row.simulated(Measured::frequency(pairs.unproved)).at_most(0.01);
            let row = trial.claim("paired n risk, less the means model's", &setting);
            row.simulated(pairs.paired_risk.minus(limits[0])).exact(0.0);

            for (index, (name, order)) in [("n risk", 1.0), ("FDR", 2.0)].into_iter().enumerate() {
                let (excess, limit) = (pairs.excess[index], limits[index]);
                let row = trial.claim(format!("{name}, less the means model's"), &setting);
                row.simulated(excess).between(0.0, order * limit.mean / multiple as f64);
                points[index].push((rows as f64, limit.minus(excess.times(-1.0))));
            }
            if (p, multiple) == (100, 4) {
                let row = trial.control("n risk, as the means model's", &setting);
                row.simulated(pairs.excess[0]).exact(0.0);
            }
            gaps.push([pairs.different, pairs.excess[0], pairs.excess[1]]);
        }
        // Only from n = 2p are the excesses large enough for their fall to be sure to show.
        let names = ["P(picks differ)", "the excess n risk", "the excess FDR"];
        for (index, name) in names.iter().enumerate().take(if sizes[0].0 == 2 { 3 } else { 1 }) {
            let fall = gaps[0][index].minus(gaps[sizes.len() - 1][index]);
            let row = trial.claim(format!("fall in {name}, least n to most"), &format!("p = {p}"));
            row.simulated(fall).target(0.0, f64::INFINITY);
        }

        for ((figure, points), limit) in figures.iter_mut().zip(points).zip(limits) {
            let level = Marks::Dashed(points.iter().map(|&(rows, _)| (rows, limit.mean)).collect());
            figure
                .series(format!("p = {p}"), Marks::Simulated(points))
                .companion(format!("means model, p = {p}"), level);
        }
    }
    for figure in figures {
        trial.figure(figure).caption(format!(
            "Gaussian designs, with {S} signals of squared size γ ln(p/s) / n, γ = {GAMMA}, and at \
             most {CAP} picks. Each point is the means model's value plus the mean paired \
             difference. Of {searches} searches, {unproved} stopped unproved at {NODES} nodes."
        ));
    }
    Ok(())
}
