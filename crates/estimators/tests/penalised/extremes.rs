//! Penalties so faint or so heavy that rounding or the rate of convergence could spoil them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use approx::assert_relative_eq;
use nalgebra::DMatrix;
use sparsebound_estimators::penalised::*;

use crate::case::Case;

#[test]
fn a_faint_ridge_on_wide_correlated_columns_takes_few_rounds() {
    let case = Case::new(20, 1500, 0.9, 3);
    for l1_ratio in [0.0, 1e-3] {
        let grid = Grid::Given(vec![1.0, 0.01]);
        let method = Method { grid, ..Method::new(Penalty::Lasso { l1_ratio }) };
        // Each round asks once. Coordinate descent alone is far from done after this many.
        let asked = AtomicUsize::new(0);
        let data = Data::new(case.x.as_view(), &case.y, &case.terms);
        let path = method.path(&data, &|_| asked.fetch_add(1, Relaxed) < 10_000).unwrap();
        assert!(!path.stopped && path.points[1].coefficients.len() > 100);
        assert!(path.points.iter().all(|point| point.status == Convergence::Converged));
    }
}

#[test]
fn a_heavy_ridge_does_not_hide_a_wrong_fit() {
    // The ridge's weight follows the response's unit, and the whole fit gains 1e-12 of the loss.
    let mut case = Case::new(60, 12, 0.5, 5);
    case.y.iter_mut().for_each(|y| *y *= 1e12);
    let grid = Grid::Spaced { points: 12, min_ratio: Some(0.01) };
    let method = Method { grid, ..Method::new(Penalty::Lasso { l1_ratio: 0.5 }) };
    for point in case.path(&method) {
        let alpha = point.alpha.unwrap();
        // So heavy a ridge leaves the response as it was, and each coefficient to itself.
        let centre = case.mean(|i| case.y[i]);
        for (j, x) in case.x.column_iter().enumerate() {
            let spread = x.variance().sqrt();
            let pull = case.mean(|i| x[i] * (case.y[i] - centre)) / spread;
            let right = (2.0 * pull.abs() / alpha - 1.0).max(0.0).copysign(pull) / spread;
            let own = point.coefficients.iter().find(|own| own.0 == j).map_or(0.0, |own| own.1);
            assert_relative_eq!(own, right, max_relative = 1e-3, epsilon = 1e-3);
        }
    }
}

#[test]
fn the_objective_of_a_nearly_exact_fit_keeps_its_digits() {
    let (case, alpha) = (Case::new(6, 9, 0.0, 5), 1e-11);
    let penalty = Penalty::Lasso { l1_ratio: 0.0 };
    let point = &case.path(&Method { grid: Grid::Given(vec![alpha]), ..Method::new(penalty) })[0];
    let (pairs, loss) = case.penalised(point, true);
    let right = loss + pairs.iter().map(|(beta, _)| 0.5 * alpha * beta * beta).sum::<f64>();
    assert_relative_eq!(point.objective.unwrap(), right, max_relative = 1e-9, epsilon = 0.0);
}

#[test]
fn a_penalty_below_rounding_is_not_proved_by_pulls_that_round_to_zero() {
    // The response is what the two columns differ by, which their Gram matrix is too coarse to see.
    let x =
        DMatrix::from_fn(4, 2, |i, j| [1.0, 1.0, -1.0, -1.0][i] + [1e-9, -1e-9][i % 2] * j as f64);
    let case = Case { x, y: vec![2.0, 0.0, 0.0, -2.0], ..Case::new(4, 2, 0.0, 0) };
    let slope = Penalty::Slope { level: Level::new(0.1).unwrap() };
    for penalty in [Penalty::LASSO, Penalty::Lasso { l1_ratio: 0.0 }, slope] {
        let point =
            &case.path(&Method { grid: Grid::Given(vec![1e-30]), ..Method::new(penalty) })[0];
        // An exact fit has an objective under 1e-11.
        let lower_bound = point.objective.unwrap() * (1.0 - point.duality_gap.unwrap());
        assert!(lower_bound < 1e-11, "{point:?}");
    }
    // Here the pulls do round to zero, but could as well have been 1e14 times alpha.
    let case = Case {
        x: DMatrix::from_column_slice(4, 1, &[1.0, 1.0, -1.0, -1.0]),
        terms: Terms::single_columns(1),
        ..case
    };
    let method = Method { grid: Grid::Given(vec![1e-30]), ..Method::new(Penalty::LASSO) };
    assert_eq!(case.path(&method)[0].status, Convergence::Unconverged);
}

#[test]
fn a_vanishing_penalty_on_wide_data_ends_soon_with_an_exact_fit() {
    let slope = Penalty::Slope { level: Level::new(0.1).unwrap() };
    let [ridge, net] = [0.0, 0.5].map(|l1_ratio| Penalty::Lasso { l1_ratio });
    let cases =
        [Case::new(30, 2000, 0.3, 3), Case::new(60, 150, 0.3, 3), Case::new(5, 200, 0.0, 4)];
    for penalty in [Penalty::LASSO, net, ridge, slope] {
        for (case, alpha) in
            cases.iter().flat_map(|case| [1e-7, 1e-14, 1e-20, 1e-30].map(|a| (case, a)))
        {
            let method = Method { grid: Grid::Given(vec![alpha]), ..Method::new(penalty.clone()) };
            let asked = AtomicUsize::new(0);
            let path =
                method.path(&case.data(), &|_| asked.fetch_add(1, Relaxed) < 100_000).unwrap();
            assert!(!path.stopped, "{penalty:?} at {alpha}");
            let residuals = case.residuals(&path.points[0]);
            assert!(residuals.iter().all(|r| r.abs() < 1e-4), "{penalty:?} at {alpha}");
        }
    }
}
