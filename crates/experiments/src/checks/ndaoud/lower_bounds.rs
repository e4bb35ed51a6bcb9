//! Ndaoud's lower bounds on the minimax risk, and the selection error `ψ` that they are built on.

use std::f64::consts::PI;

use nalgebra::{DMatrix, DVector};
use sparsebound_bounds::{
    abs_moment, best_lower, psi, psi_design, psi_plus, t_of_a, t_star, thm3_lower, thm4_lower,
    two_point_lower,
};

use super::{Attempt, Check, Measured, SIGMA, Trial};
use crate::checks::{Kind, Q2, means_study, regression_study};
use crate::{
    Design, LossPower, MeansSample, NoiseLevel, Outcome, Placement, RegressionModel,
    RegressionSample, RegressionStudy, Rule, Signal, SignalStrength, Sparsity, Threshold,
};

pub(super) const PSI: Check = Check {
    id: "ndaoud-psi",
    result: "Ndaoud, the function psi",
    kind: Kind::Finite,
    statement: "psi(a) is the mean number of wrong picks and misses of the rule y > t(a), \
                and is at least psi_+(a). With orthogonal columns of unequal lengths it \
                becomes Psi.",
    body: selection_errors,
};

pub(super) const THEOREM_3: Check = Check {
    id: "ndaoud-thm-3",
    result: "Ndaoud, Theorem 3",
    kind: Kind::Finite,
    statement: "Least squares on the true support, taken as the s shortest columns, meets the \
                bound if they are orthogonal and exceeds it if they are correlated.",
    body: cost_of_estimation,
};

pub(super) const THEOREM_4: Check = Check {
    id: "ndaoud-thm-4",
    result: "Ndaoud, Theorem 4",
    kind: Kind::Finite,
    statement: "The bound has its stated value, is void for small s, and never exceeds the \
                two-point bound, which is proved separately.",
    body: cost_of_selection,
};

/// The lengths of the columns of a fixed design.
const LENGTHS: [f64; 8] = [2.0, 1.1, 2.6, 1.7, 0.9, 2.2, 1.4, 3.0];

/// The simulated Hamming loss of the rule `y > t(a)`.
fn one_sided_errors(trial: &mut Trial, sparsity: Sparsity, a: SignalStrength) -> Attempt<Measured> {
    let t = t_of_a(sparsity, a, SIGMA)?;
    let one_sided = move |sample: &MeansSample, beta: &mut [f64]| {
        beta.iter_mut().zip(&sample.y).for_each(|(beta, &y)| *beta = f64::from(y > t));
        Outcome::Solved
    };
    let study = means_study(Signal::constant(sparsity, a)?)?;
    Ok(trial.run(&study.with_estimator(one_sided), 3000)?[0].hamming.into())
}

fn selection_errors(trial: &mut Trial) -> Attempt {
    let sparsity = Sparsity::new(10_000, 100)?;
    for multiple in [0.5, 1.0, 1.5] {
        let a = SignalStrength::new(multiple * t_star(sparsity, SIGMA)?)?;
        let setting = format!("p = 1e4, s = 100, a = {multiple} t*");
        let (exact, least) = (psi(sparsity, a, SIGMA)?.get(), psi_plus(sparsity, a, SIGMA)?.get());
        let errors = one_sided_errors(trial, sparsity, a)?;
        trial.claim("FP + FN of y > t(a)", &setting).simulated(errors).exact(exact).at_least(least);

        let two_sided = Rule::Hard(Threshold::new(t_of_a(sparsity, a, SIGMA)?)?);
        let errors = trial.simulate(Signal::constant(sparsity, a)?, &two_sided, 10_000)?.hamming;
        trial.control("FP + FN of |y| > t(a)", &setting).simulated(errors).exact(exact);
    }
    errors_with_a_design(trial)
}

/// `Ψ`, with the signals at random places and each column thresholded at its own `t(a ‖Xⱼ‖)`.
fn errors_with_a_design(trial: &mut Trial) -> Attempt {
    let (sparsity, a) = (Sparsity::new(8, 2)?, SignalStrength::new(1.5)?);
    let mut cuts = Vec::new();
    for length in LENGTHS {
        cuts.push(length * t_of_a(sparsity, SignalStrength::new(a.get() * length)?, SIGMA)?);
    }
    let one_sided = move |sample: &RegressionSample, beta: &mut [f64]| {
        let products = sample.x.tr_mul(&DVector::from_row_slice(&sample.y));
        (0..beta.len()).for_each(|j| beta[j] = f64::from(products[j] > cuts[j]));
        Outcome::Solved
    };
    let signal = Signal::constant(sparsity, a)?.placed(Placement::Random);
    let study = regression_study(Design::fixed(columns(20, &LENGTHS, 0.0))?, signal)?
        .with_estimator(one_sided);
    let errors = trial.run(&study, 100_000)?[0].hamming;
    let exact = psi_design(sparsity, a, SIGMA, &LENGTHS)?.get();
    trial
        .claim("FP + FN with a design", "n = 20, p = 8, s = 2, a = 1.5")
        .simulated(errors)
        .exact(exact);
    Ok(())
}

/// Columns of the given lengths, with the cosine `rho` between any two.
fn columns(rows: usize, lengths: &[f64], rho: f64) -> DMatrix<f64> {
    let n = rows as f64;
    DMatrix::from_fn(rows, lengths.len(), |i, j| {
        // Cosine waves are orthogonal to each other and to the constant.
        let wave = (PI * (i as f64 + 0.5) * (j + 1) as f64 / n).cos();
        lengths[j] * ((2.0 * (1.0 - rho) / n).sqrt() * wave + (rho / n).sqrt())
    })
}

/// The simulated and the exact risk of least squares on the true `support`.
fn oracle_risk(
    trial: &mut Trial,
    x: DMatrix<f64>,
    support: [usize; 3],
    noise: NoiseLevel,
    q: LossPower,
) -> Attempt<(Measured, f64)> {
    let solver = x.select_columns(&support).pseudo_inverse(0.0)?;
    let spreads = solver.row_iter().map(|row| row.norm().powf(q.get()));
    let exact = abs_moment(noise, q).get() * spreads.sum::<f64>();

    let beta: Vec<f64> = (0..x.ncols()).map(|j| f64::from(support.contains(&j))).collect();
    let model = RegressionModel::new(Design::fixed(x)?, Signal::given(&beta)?, noise)?;
    let least_squares = move |sample: &RegressionSample, beta: &mut [f64]| {
        let fit = &solver * DVector::from_row_slice(&sample.y);
        support.iter().zip(&fit).for_each(|(&j, &value)| beta[j] = value);
        Outcome::Solved
    };
    let study = RegressionStudy::new(model, q)?.with_estimator(least_squares);
    Ok((trial.run(&study, 100_000)?[0].risk.into(), exact))
}

fn cost_of_estimation(trial: &mut Trial) -> Attempt {
    let (shortest, longest) = ([1, 4, 6], [2, 5, 7]);
    let (sparsity, noise) = (Sparsity::new(8, 3)?, NoiseLevel::new(1.5)?);
    for power in [1.0, 2.0] {
        let q = LossPower::new(power)?;
        let setting = format!("n = 20, p = 8, s = 3, sigma = 1.5, q = {power}");
        let bound = thm3_lower(sparsity, noise, q, &LENGTHS)?.get();

        let (risk, exact) = oracle_risk(trial, columns(20, &LENGTHS, 0.0), shortest, noise, q)?;
        trial.claim("risk, orthogonal", &setting).simulated(risk).exact(exact).near(bound, 0.0);
        let (risk, exact) = oracle_risk(trial, columns(20, &LENGTHS, 0.5), shortest, noise, q)?;
        trial.claim("risk, correlated", &setting).simulated(risk).exact(exact).above(bound);
        let (risk, _) = oracle_risk(trial, columns(20, &LENGTHS, 0.0), longest, noise, q)?;
        trial.control("risk on the longest columns", &setting).simulated(risk).near(bound, 0.0);
    }
    Ok(())
}

/// The bound at `s' = s/2`.
fn halved(sparsity: Sparsity, a: SignalStrength, q: LossPower) -> Attempt<f64> {
    Ok(thm4_lower(sparsity, a, SIGMA, q, 0.5 * sparsity.s() as f64)?.get())
}

fn at_t_star(p: u64, s: u64) -> Attempt<(Sparsity, SignalStrength)> {
    let sparsity = Sparsity::new(p, s)?;
    Ok((sparsity, SignalStrength::new(t_star(sparsity, SIGMA)?)?))
}

fn cost_of_selection(trial: &mut Trial) -> Attempt {
    // At s = 40 the remainder is a tenth of the bound, so that it is tested too.
    let (sparsity, a) = at_t_star(10_000, 40)?;
    let remainder = Measured::new(80.0 * (-5.0_f64).exp(), 0.0);
    let errors = one_sided_errors(trial, sparsity, a)?;
    let rebuilt = errors.times(0.25).minus(remainder).times(0.5 * a.get().powi(2));
    trial
        .claim("bound, from simulated psi", "p = 1e4, s = 40, a = t*")
        .simulated(rebuilt)
        .exact(halved(sparsity, a, Q2)?)
        .at_most(two_point_lower(sparsity, a, SIGMA, Q2, 0.5)?.get());

    let (sparsity, a) = at_t_star(20_000, 20)?;
    trial.claim("bound", "p = 2e4, s = 20, a = t*").exact(halved(sparsity, a, Q2)?).at_most(0.0);

    let (sparsity, a) = at_t_star(1_000_000, 1000)?;
    let (setting, bound) = ("p = 1e6, s = 1000, a = t*", halved(sparsity, a, Q2)?);
    let share = bound / best_lower(sparsity, a, SIGMA, Q2)?.get();
    trial.claim("bound / best lower bound", setting).exact(share).near(0.25, 0.02);
    let two_point = two_point_lower(sparsity, a, SIGMA, Q2, 0.5)?.get();
    trial.control("bound without its 2^q", setting).exact(4.0 * bound).at_most(two_point);

    for power in [1.0, 2.0, 4.0] {
        let (q, mut largest) = (LossPower::new(power)?, 0.0_f64);
        for p in [4000, 100_000, 1_000_000_000, 1_000_000_000_000_000] {
            let (sparsity, t_star) = at_t_star(p, 1000)?;
            for multiple in [0.5, 1.0, 1.5, 2.0] {
                let a = SignalStrength::new(multiple * t_star.get())?;
                let two_point = two_point_lower(sparsity, a, SIGMA, q, 0.5)?.get();
                for s_prime in [100.0, 500.0, 850.0] {
                    largest =
                        largest.max(thm4_lower(sparsity, a, SIGMA, q, s_prime)?.get() / two_point);
                }
            }
        }
        let setting = format!("p to 1e15, s = 1000, q = {power}");
        trial.claim("most of bound / two-point bound", &setting).exact(largest).at_most(1.0);
    }
    Ok(())
}
