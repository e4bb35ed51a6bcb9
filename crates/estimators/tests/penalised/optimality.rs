//! The conditions and closed forms that the other fits must meet.

use approx::assert_relative_eq;
use nalgebra::{DMatrix, DVector};
use sparsebound_estimators::penalised::*;

use crate::case::{Case, short};

/// Checks that each pull is the penalty's `slope(size, alpha)`, or at zero within it.
fn assert_stationary(case: &Case, method: &Method, slope: impl Fn(f64, f64) -> f64, seed: u64) {
    let points = case.path(method);
    assert_eq!(points.len(), 12);
    assert!(points[11].terms.len() > case.unpenalised.len());
    for point in &points {
        let alpha = point.alpha.expect("a penalty");
        assert_ne!(point.status, Convergence::Unconverged, "seed {seed}, {method:?}, {point:?}");
        let (pairs, _) = case.penalised(point, method.standardize);
        for (beta, pull) in pairs {
            let slope = slope(beta.abs(), alpha);
            let miss =
                if beta == 0.0 { pull.abs() - slope } else { (pull - beta.signum() * slope).abs() };
            let allowed = if method.penalty == Penalty::LASSO { 1e-6 } else { 1e-3 };
            assert!(miss < allowed * alpha, "seed {seed}, {method:?}: {miss} at {alpha}");
        }
    }
}

#[test]
fn the_lasso_and_the_elastic_net_meet_their_optimality_conditions() {
    for seed in 0..120 {
        let l1_ratio = [1.0, 1.0, 0.5, 0.02, 0.0][seed as usize % 5];
        let method = short(Penalty::Lasso { l1_ratio }, seed % 7 < 5);
        let slope = |size, alpha| alpha * (l1_ratio + (1.0 - l1_ratio) * size);
        assert_stationary(&Case::awkward(seed), &method, slope, seed);
    }
}

#[test]
fn mcp_and_scad_end_where_no_coefficient_can_gain() {
    for seed in 0..120 {
        let (case, standardize) = (Case::awkward(seed), seed % 7 < 5);
        let mcp = |size: f64, alpha: f64| (alpha - size / 3.0).max(0.0);
        assert_stationary(&case, &short(Penalty::Mcp { concavity: 3.0 }, standardize), mcp, seed);
        let scad = |size: f64, alpha: f64| ((3.7 * alpha - size) / 2.7).clamp(0.0, alpha);
        assert_stationary(&case, &short(Penalty::Scad { concavity: 3.7 }, standardize), scad, seed);
    }
}

#[test]
fn ridge_regression_on_far_more_columns_than_rows_matches_its_closed_form() {
    let case = Case { intercept: Intercept::Absent, ..Case::new(20, 3000, 0.2, 3) };
    let (grid, penalty) = (Grid::Given(vec![5.0]), Penalty::Lasso { l1_ratio: 0.0 });
    let point =
        &case.path(&Method { grid, standardize: false, gap: 1e-15, ..Method::new(penalty) })[0];
    let kernel = &case.x * case.x.transpose() + DMatrix::identity(20, 20) * 100.0;
    let expected =
        case.x.tr_mul(&kernel.cholesky().unwrap().solve(&DVector::from_vec(case.y.clone())));
    assert_eq!((point.coefficients.len(), point.status), (3000, Convergence::Converged));
    assert!(point.coefficients.iter().all(|&(j, b)| (b - expected[j]).abs() < 1e-8));
}

#[test]
fn a_long_path_of_ridges_matches_the_closed_form_at_every_point() {
    for (n, p, rho) in [(200, 60, 0.9), (40, 100, 0.0), (20, 600, 0.5)] {
        let case = Case { intercept: Intercept::Absent, ..Case::new(n, p, rho, 3) };
        let penalty = Penalty::Lasso { l1_ratio: 0.0 };
        let (kernel, y) = (&case.x * case.x.transpose(), DVector::from_vec(case.y.clone()));
        for point in case
            .path(&Method { standardize: false, gap: 1e-13, ..Method::new(penalty) })
            .iter()
            .step_by(9)
        {
            let shifted = &kernel + DMatrix::identity(n, n) * (n as f64 * point.alpha.unwrap());
            let expected = case.x.tr_mul(&shifted.cholesky().unwrap().solve(&y));
            assert_eq!((point.coefficients.len(), point.status), (p, Convergence::Converged));
            let is_near = |&(j, b): &(usize, f64)| (b - expected[j]).abs() < 1e-6 * expected.norm();
            assert!(point.coefficients.iter().all(is_near), "{n} by {p} at {:?}", point.alpha);
        }
    }
}

#[test]
fn the_relaxed_lasso_runs_from_the_lasso_to_least_squares() {
    for seed in 0..60 {
        let case = Case::awkward(seed);
        let lasso = case.path(&short(Penalty::LASSO, true));
        let relaxed = case.path(&short(Penalty::Relaxed { blends: vec![1.0, 0.25, 0.0] }, true));
        for (lasso, [same, between, refit]) in lasso.iter().zip(relaxed.as_chunks().0) {
            assert_relative_eq!(same.rss, lasso.rss, max_relative = 1e-9);
            let least = case.least_squares_rss(&refit.terms).expect("independent columns");
            assert_relative_eq!(refit.rss, least, max_relative = 1e-7, epsilon = 1e-14);
            case.penalised(between, true);
            assert_relative_eq!(
                between.intercept,
                0.25 * same.intercept + 0.75 * refit.intercept,
                epsilon = 1e-8
            );
        }
    }
}

#[test]
fn forward_selection_takes_the_best_term_at_every_step() {
    for seed in 0..60 {
        let mut case = Case::awkward(seed);
        if seed % 5 < 2 {
            case.terms =
                Terms::from_widths([vec![1, 3], vec![1; case.x.ncols() - 4]].concat()).unwrap();
            case.unpenalised.clear();
        }
        let grid = Grid::Spaced { points: 11, min_ratio: None };
        let points = case.path(&Method { grid, ..Method::new(Penalty::Forward) });
        let rss = |terms: &[usize]| {
            let columns: Vec<usize> = terms.iter().flat_map(|&t| case.terms.columns(t)).collect();
            let rows = case.weights.iter().filter(|&&w| w > 0.0).count();
            let fits = columns.len() + usize::from(case.intercept == Intercept::Fitted) <= rows;
            fits.then(|| case.least_squares_rss(&columns))?
        };
        assert_eq!(points[0].terms.len(), case.unpenalised.len());
        for (step, point) in points.iter().enumerate() {
            case.penalised(point, true);
            let with = |term| rss(&[&point.terms[..], &[term]].concat());
            match ((0..case.terms.len()).filter_map(with).reduce(f64::min), points.get(step + 1)) {
                (Some(best), Some(next)) => {
                    assert!(point.terms.iter().all(|term| next.terms.contains(term)));
                    assert_relative_eq!(next.rss, best, max_relative = 1e-7, epsilon = 1e-16);
                }
                (best, next) => {
                    assert!(next.is_none() && (best.is_none() || step == 10), "seed {seed}")
                }
            }
        }
    }
}
