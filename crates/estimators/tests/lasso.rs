//! The Lasso against its optimality conditions and closed forms.

use approx::assert_relative_eq;
use nalgebra::{DMatrix, DVector};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};
use sparsebound_estimators::penalised::{Lasso, LassoError, LassoFit, LassoStatus};

/// Equicorrelated Gaussian columns, and a response that depends on the first three.
fn instance(n: usize, p: usize, rho: f64, seed: u64) -> (DMatrix<f64>, DVector<f64>) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut normal = || -> f64 { StandardNormal.sample(&mut rng) };
    let shared = DVector::from_fn(n, |_, _| normal());
    let x = DMatrix::from_fn(n, p, |i, _| rho.sqrt() * shared[i] + (1.0 - rho).sqrt() * normal());
    let y = DVector::from_fn(n, |i, _| 3.0 * x[(i, 0)] - 2.0 * x[(i, 1)] + x[(i, 2)] + normal());
    (x, y)
}

fn fit(x: &DMatrix<f64>, y: &DVector<f64>, lambda: f64) -> LassoFit {
    let fit = Lasso::new(lambda).expect("a penalty").fit(x.as_view(), y.as_slice()).expect("data");
    assert_eq!(fit.status, LassoStatus::Converged);
    fit
}

#[test]
fn the_optimality_conditions_hold_on_tall_wide_and_correlated_designs() {
    for (seed, (n, p, rho)) in (0..).zip([(80, 10, 0.0), (30, 200, 0.0), (50, 40, 0.9)]) {
        let (x, y) = instance(n, p, rho, seed);
        for share in [0.9, 0.1, 0.01] {
            let lambda = share * x.tr_mul(&y).amax();
            let beta = DVector::from_vec(fit(&x, &y, lambda).coefficients);
            assert!(beta.amax() > 0.0);
            for (pull, beta) in (x.tr_mul(&(&y - &x * &beta)) / lambda).iter().zip(&beta) {
                let excess =
                    if *beta == 0.0 { pull.abs() - 1.0 } else { (pull - beta.signum()).abs() };
                assert!(excess < 1e-7, "n = {n}, share = {share}: {excess}");
            }
        }
    }
}

#[test]
fn a_small_penalty_gives_the_closed_form_with_the_signs_of_least_squares() {
    let (x, y) = instance(60, 3, 0.5, 7);
    let signs: DVector<f64> = DVector::from_vec(vec![1.0, -1.0, 1.0]);
    let expected = x.tr_mul(&x).cholesky().unwrap().solve(&(x.tr_mul(&y) - signs * 2.0));
    assert_relative_eq!(DVector::from_vec(fit(&x, &y, 2.0).coefficients), expected, epsilon = 1e-8);
}

#[test]
fn orthogonal_columns_are_soft_thresholded_in_any_unit() {
    for unit in [1e-90, 1.0, 1e90] {
        let x = DMatrix::from_diagonal(&DVector::from_vec(vec![2.0, 0.5, 1.0, 0.0])) * unit;
        let y = DVector::from_vec(vec![3.0, -4.0, 0.9, 5.0]);
        let scaled = DVector::from_vec(fit(&x, &y, unit).coefficients) * unit;
        assert_relative_eq!(scaled.as_slice(), &[1.25, -4.0, 0.0, 0.0][..], max_relative = 1e-14);
    }
}

#[test]
fn nothing_is_selected_above_the_largest_correlation_or_from_no_data() {
    let (x, y) = instance(20, 5, 0.0, 1);
    let empty = fit(&x, &y, x.tr_mul(&y).amax());
    assert_eq!((empty.coefficients, empty.duality_gap), (vec![0.0; 5], 0.0));
    assert_eq!(fit(&DMatrix::zeros(0, 2), &DVector::zeros(0), 1.0).coefficients, [0.0; 2]);
    assert!(fit(&DMatrix::zeros(20, 0), &y, 1.0).coefficients.is_empty());
}

#[test]
fn the_gap_of_an_unfinished_fit_bounds_its_distance_from_the_minimum() {
    let (x, y) = instance(50, 40, 0.9, 2);
    let minimum = fit(&x, &y, 5.0).objective;
    for passes in [0, 1, 5, 50] {
        let lasso = Lasso::new(5.0).unwrap().with_max_passes(passes);
        let early = lasso.fit(x.as_view(), y.as_slice()).unwrap();
        assert_eq!((early.status, early.passes), (LassoStatus::PassLimit, passes));
        assert!(early.objective - early.duality_gap <= minimum && minimum < early.objective);
    }
}

#[test]
fn a_penalty_below_rounding_error_stops_promptly_at_least_squares() {
    let (x, y) = instance(80, 10, 0.0, 3);
    let fit = Lasso::new(1e-14).unwrap().fit(x.as_view(), y.as_slice()).unwrap();
    assert!(fit.status == LassoStatus::Stalled && fit.passes < 200, "{fit:?}");
    let least_squares = x.tr_mul(&x).cholesky().unwrap().solve(&x.tr_mul(&y));
    assert_relative_eq!(DVector::from_vec(fit.coefficients), least_squares, epsilon = 1e-12);
}

#[test]
fn bad_input_is_named() {
    assert!([0.0, -1.0, f64::NAN, f64::INFINITY].iter().all(|&bad| Lasso::new(bad).is_err()));
    let lasso = Lasso::new(1.0).unwrap();
    assert!(lasso.with_tolerance(f64::NAN).is_err());
    let error = |x: f64, y: &[f64]| {
        lasso.fit(DMatrix::from_row_slice(1, 2, &[1.0, x]).as_view(), y).unwrap_err()
    };
    assert_eq!(error(1.0, &[]), LassoError::Shape { rows: 1, responses: 0 });
    assert_eq!(error(1.0, &[f64::NAN]), LassoError::Response);
    assert_eq!([error(1e-200, &[1.0]), error(f64::INFINITY, &[1.0])], [LassoError::Column(1); 2]);
}
