//! What the spread of a chi-square does to the floor on false positives, and how far it spreads.

use sparsebound_bounds::{fp_lower, fp_lower_gauss};
use statrs::distribution::{ChiSquared, ContinuousCDF, Discrete, Poisson};

use super::floor::size_forced_by;
use crate::checks::{Attempt, Check, Kind, Measured, SIGMA, Trial, signals};
use crate::{MeansModel, Sparsity, average};

pub(super) const THM_2_6: Check = Check {
    id: "song-cheng-thm-2.6",
    result: "Song and Cheng, Theorem 2.6",
    kind: Kind::Finite,
    statement: "The floor on false picks for a Gaussian design equals the paper's formula at the \
                simulated chance that a column has a typical length. It rises to the means \
                model's as n grows.",
    body: floor,
};

pub(super) const LEMMA_A_3: Check = Check {
    id: "song-cheng-lemma-a.3",
    result: "Song and Cheng, Lemma A.3",
    kind: Kind::Finite,
    statement: "A chi-square W with d degrees and non-centrality k is above d + k + 2x + w, or \
                below d + k - w, each with chance at most exp(-x), where w^2 = (4d + 8k) x.",
    body: concentration,
};

/// How often each of the `events` happens to a chi-square.
fn frequencies<const N: usize>(
    trial: &mut Trial,
    (degrees, shift): (u64, f64),
    replicates: u64,
    events: impl Fn(f64) -> [bool; N] + Sync,
) -> Attempt<[Measured; N]> {
    let model = MeansModel::new(signals(degrees, u64::from(shift > 0.0), shift.sqrt())?, SIGMA)?;
    let averages = average(trial.seed(), trial.replicates(replicates), |rng| {
        Ok(events(model.draw(rng)?.y.iter().map(|y| y * y).sum()).map(f64::from))
    })?;
    Ok(averages.map(Measured::frequency))
}

/// `P(W ≤ x)`, as a Poisson mixture of central laws.
fn chance_below((degrees, shift): (u64, f64), x: f64) -> Attempt<f64> {
    let central = |extra: u64| Ok(ChiSquared::new((degrees + 2 * extra) as f64)?.cdf(x));
    if shift == 0.0 {
        return central(0);
    }
    let weights = Poisson::new(0.5 * shift)?;
    (0..100).map(|extra| Ok(weights.pmf(extra) * central(extra)?)).sum()
}

fn floor(trial: &mut Trial) -> Attempt {
    let (sparsity, f) = (Sparsity::new(1_000_000, 1000)?, 10.0);
    let setting = |rows: u64| format!("p = 1e6, s = 1000, f = {f}, n = {rows:e}, c3 = n^(-1/4)");
    let slack = |rows: u64| (rows as f64).powf(-0.25);
    let exact = |rows| fp_lower_gauss(sparsity, f, rows, slack(rows)).map(|floor| floor.get());

    let (rows, c3) = (100, slack(100));
    let [typical] = frequencies(trial, (rows, 0.0), 200_000, |square| {
        [(square / rows as f64 - 1.0).abs() <= c3]
    })?;
    let formula =
        |mass| (sparsity.nulls() + 1) as f64 * mass * size_forced_by((1.0 + c3) * f, mass);
    let value = formula(typical.mean);
    let rebuilt = Measured::new(value, formula(typical.mean + typical.se) - value);
    trial
        .claim("floor, from simulated columns", &setting(rows))
        .simulated(rebuilt)
        .exact(exact(rows)?);
    let row = trial.control("the same, as if every column were typical", &setting(rows));
    row.simulated(rebuilt).exact(formula(1.0));

    let of_means = fp_lower(sparsity, f)?.get();
    for (exponent, pinned, digits) in [(2, 0.046, 2), (4, 0.425, 3), (6, 0.762, 3), (8, 0.917, 3)] {
        let rows = 10_u64.pow(exponent);
        let row = trial.claim("floor / the means model's", &setting(rows));
        row.exact(exact(rows)? / of_means).rounds_to(pinned, digits);
    }
    Ok(())
}

fn concentration(trial: &mut Trial) -> Attempt {
    let x = 3.0_f64;
    for law @ (degrees, shift) in [(1000, 0.0), (10, 20.0)] {
        let setting = format!("d = {degrees}, k = {shift}, x = {x}");
        let mean = degrees as f64 + shift;
        let width = ((4.0 * degrees as f64 + 8.0 * shift) * x).sqrt();
        let (high, low, most) = (mean + 2.0 * x + width, mean - width, (-x).exp());
        let [above, below, under_half] =
            frequencies(trial, law, 50_000, |w| [w > high, w < low, w < mean - 0.5 * width])?;
        let row = trial.claim("P(above)", &setting).simulated(above);
        row.exact(1.0 - chance_below(law, high)?).at_most(most);
        trial
            .claim("P(below)", &setting)
            .simulated(below)
            .exact(chance_below(law, low)?)
            .at_most(most);
        trial.control("P(below), with w/2", &setting).simulated(under_half).at_most(most);
    }
    Ok(())
}
