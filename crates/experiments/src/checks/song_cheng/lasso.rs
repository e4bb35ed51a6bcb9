//! Theorem B.1, on the Lasso.

use sparsebound_bounds::fwer;

use super::setting::{rarity, root};
use crate::checks::{Attempt, Check, Kind, Measured, SIGMA, Trial, regression_study, signals};
use crate::{Design, Grid, Method, Penalised, Penalty, Sparsity, Tuning};

pub(super) const THM_B_1: Check = Check {
    id: "song-cheng-thm-b.1",
    result: "Song and Cheng, Theorem B.1",
    kind: Kind::Asymptotic,
    statement: "A separable penalty that finds strong signals exactly has a vanishing FWER. Only a \
                trend is tested: with a Gaussian design, the Lasso's FWER falls towards the small \
                one of an orthogonal design as n grows.",
    body: trend,
};

const P: usize = 200;
const S: u64 = 3;

/// The FWER of the Lasso at `lambda` and signals of `4 lambda`, both for columns of unit length.
fn any_false_pick(trial: &mut Trial, rows: usize, lambda: f64, count: u64) -> Attempt<Measured> {
    let length = (rows as f64).sqrt();
    let (grid, standardize) = (Grid::Given(vec![lambda / length]), false);
    let method = Method { grid, standardize, ..Method::new(Penalty::LASSO) };
    let estimator = Penalised { method, tuning: Tuning::Last };
    let signal = signals(P as u64, S, 4.0 * lambda / length)?;
    let study = regression_study(Design::independent(rows, P)?, signal)?.with_estimator(estimator);
    Ok(Measured::frequency(trial.run(&study, count)?[0].fwer))
}

fn trend(trial: &mut Trial) -> Attempt {
    let lambda = root(3.0 * rarity(P as u64, 1))?;
    let orthogonal = fwer(Sparsity::new(P as u64, S)?, SIGMA, lambda)?.get();
    // No null enters unless it correlates with the residual r of the Lasso on the signals alone.
    // While that keeps every signal, ‖r‖² = χ²(n − s) + λ² s n / χ²(n − s + 1), and the FWER is
    // 1 − E (1 − 2Q(λ √n / ‖r‖))^(p − s). These are its values, by quadrature.
    let mut last = 1.0;
    for (rows, exact, replicates) in
        [(50, 0.57097, 4000), (200, 0.06774, 4000), (2000, 0.01611, 800)]
    {
        let setting = format!("p = {P}, s = {S}, lambda^2 = 3 ln p, n = {rows}");
        let any = any_false_pick(trial, rows, lambda.get(), replicates)?;
        let row = trial.claim("FWER, between the orthogonal one and the last", &setting);
        row.simulated(any).exact(exact).between(orthogonal, last);
        if rows == 50 {
            trial.control("FWER, as the orthogonal one", &setting).simulated(any).exact(orthogonal);
        }
        last = exact;
    }
    Ok(())
}
