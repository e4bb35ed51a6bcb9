//! The floor on the chance of any false pick, within a risk budget.

use sparsebound_bounds::{fwer, fwer_lower, fwer_lower_gauss, fwer_lower_sharp};

use super::setting::{budget, rarity, root};
use crate::checks::{Attempt, Check, Kind, Measured, SIGMA, Trial, silence};
use crate::{MeansModel, Rule, Sparsity, average};

pub(super) const THM_2_5: Check = Check {
    id: "song-cheng-thm-2.5",
    result: "Song and Cheng, Theorem 2.5",
    kind: Kind::UpToConstant,
    statement: "A budget well under ln p forces some false pick almost surely. The theorem names \
                no constant, so the finite bound in its proof is tested, and a sharper one.",
    body: in_the_means_model,
};

pub(super) const THM_2_10: Check = Check {
    id: "song-cheng-thm-2.10",
    result: "Song and Cheng, Theorem 2.10",
    kind: Kind::UpToConstant,
    statement: "The same for a Gaussian design. The finite bound in its proof is rebuilt from \
                simulated columns, and rises to that of the means model as n grows.",
    body: with_a_gaussian_design,
};

fn in_the_means_model(trial: &mut Trial) -> Attempt {
    let worst_fwer = |p, t| -> Attempt<f64> { Ok(fwer(Sparsity::new(p, 0)?, SIGMA, t)?.get()) };
    let (p, s) = (10_u64.pow(15), 10_u64.pow(14));
    let (sparsity, setting) = (Sparsity::new(p, s)?, "p = 1e15, s = 1e14, t^2 = 2 ln 10");
    let (low, high) = (root(2.0 * rarity(p, s))?, root(2.0 * rarity(p, 1))?);
    let f = budget(p, s, low)?;
    let (floor, sharp) = (fwer_lower(sparsity, f)?.get(), fwer_lower_sharp(sparsity, f)?.get());
    trial.claim("budget f", setting).exact(f).rounds_to(4.650, 4);
    trial.claim("floor", setting).exact(floor).rounds_to(0.640, 3);
    trial.claim("sharp floor", setting).exact(sharp).rounds_to(0.816, 3);
    trial.claim("FWER with no signal", setting).exact(worst_fwer(p, low)?).at_least(sharp);
    let any = Measured::frequency(trial.simulate(silence(p)?, &Rule::Hard(high), 100_000)?.fwer);
    let quantity = "FWER of t^2 = 2 ln p";
    trial
        .claim(quantity, "p = 1e15")
        .simulated(any)
        .exact(worst_fwer(p, high)?)
        .rounds_to(0.090, 2);
    trial.control(format!("{quantity}, on that budget"), setting).simulated(any).at_least(floor);

    let (p, s, setting) = (1_000_000, 100_000, "p = 1e6, s = 1e5, t^2 = 2 ln p");
    let (sparsity, t) = (Sparsity::new(p, s)?, root(2.0 * rarity(p, 1))?);
    let any = Measured::frequency(trial.simulate(silence(p)?, &Rule::Hard(t), 100_000)?.fwer);
    let floor = |f| fwer_lower_sharp(sparsity, f).map(|floor| floor.get());
    let row = trial.claim("FWER, which is the sharp floor at f = 8.08", setting).simulated(any);
    row.exact(worst_fwer(p, t)?).between(floor(8.085)?, floor(8.075)?);
    trial
        .claim("budget f, which is above that", setting)
        .exact(budget(p, s, t)?)
        .rounds_to(16.2, 3);
    Ok(())
}

fn with_a_gaussian_design(trial: &mut Trial) -> Attempt {
    let (sparsity, f, rows) = (Sparsity::new(10_000, 100)?, 0.5, 100);
    let setting = |rows: u64| format!("p = 1e4, s = 100, f = {f}, n = {rows:e}");
    let of_means = fwer_lower(sparsity, f)?.get();
    let of_rows = |rows| fwer_lower_gauss(sparsity, f, rows).map(|floor| floor.get());

    // One more signal of squared size u/n, at one of h places, has the chi-square divergence
    // E exp(u XᵢᵀXⱼ / n) − 1 for random places i and j. This u is the best for the setting.
    let (u, h) = (4.427, 0.5 * (sparsity.nulls() + 1) as f64);
    let columns = MeansModel::new(silence(2 * rows)?, SIGMA)?;
    let [divergence] = average(trial.seed(), trial.replicates(200_000), |rng| {
        let entries = columns.draw(rng)?.y;
        let (first, second) = entries.split_at(rows as usize);
        let excess = |other: &[f64]| {
            let product: f64 = first.iter().zip(other).map(|(a, b)| a * b).sum();
            (u * product / rows as f64).exp_m1()
        };
        Ok([((h - 1.0) * excess(second) + excess(first)) / h])
    })?;
    let distance = 0.5 * divergence.mean().sqrt();
    let error = 0.5 * distance * divergence.se() / divergence.mean();
    let rebuilt = Measured::new(1.0 - 2.0 * f / u - distance, error);
    let row = trial.claim("floor, from simulated columns", &setting(rows));
    row.simulated(rebuilt).exact(of_rows(rows)?).at_most(of_means);
    let row = trial.control("the same, as the means model's", &setting(rows));
    row.simulated(rebuilt).exact(of_means);

    for rows in [1000, 10_000, 1_000_000] {
        let row = trial.claim("floor, between the last and the means model's", &setting(rows));
        row.exact(of_rows(rows)?).between(of_rows(rows / 10)?, of_means);
    }
    let row = trial.claim("floor, against the means model's", &setting(100_000_000));
    row.exact(of_rows(100_000_000)?).near(of_means, 1e-5);
    Ok(())
}
