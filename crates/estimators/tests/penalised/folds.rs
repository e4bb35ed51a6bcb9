//! Cross-validation.

use approx::assert_relative_eq;
use sparsebound_estimators::penalised::*;

use crate::case::{Case, short};

#[test]
fn cross_validation_scores_fits_that_never_saw_the_fold() {
    let mut case = Case::new(45, 70, 0.3, 4);
    case.weights = (0..45).map(|i| 1.0 + (i % 4) as f64).collect();
    let folds: Vec<usize> = (0..45).map(|i| 7 * (i % 3)).collect();
    for penalty in [Penalty::LASSO, Penalty::Relaxed { blends: vec![1.0, 0.0] }, Penalty::Forward] {
        let method = short(penalty, true);
        let path = method.path(&case.data(), &|_| true).unwrap();
        let found = method.cross_validate(&case.data(), &path, &folds, &|_| true).unwrap().unwrap();
        let mut alphas: Vec<f64> = path.points.iter().filter_map(|point| point.alpha).collect();
        alphas.dedup();
        let grid = if alphas.is_empty() { method.grid.clone() } else { Grid::Given(alphas) };
        let without = |fold| {
            let rows: Vec<usize> = (0..45).filter(|i| i % 3 != fold).collect();
            let take = |all: &[f64]| rows.iter().map(|&i| all[i]).collect();
            let (x, y, weights) = (case.x.select_rows(&rows), take(&case.y), take(&case.weights));
            Case { x, y, weights, ..case.clone() }
                .path(&Method { grid: grid.clone(), ..method.clone() })
        };
        let paths = [0, 1, 2].map(without);
        for point in 0..path.points.len() {
            let residuals = paths.each_ref().map(|own| case.residuals(&own[point]));
            assert_relative_eq!(
                found.mse(point),
                case.mean(|i| residuals[i % 3][i].powi(2)),
                max_relative = 1e-7
            );
            assert!(found.mse(found.best()) <= found.mse(point));
        }
    }
}

#[test]
fn a_fold_may_leave_one_row_or_a_constant_response() {
    let case = Case { y: vec![1.0, 1.0, 4.0], ..Case::new(3, 2, 0.0, 5) };
    for penalty in
        [Penalty::LASSO, Penalty::Slope { level: Level::new(0.1).unwrap() }, Penalty::Forward]
    {
        let method = Method::new(penalty);
        let path = method.path(&case.data(), &|_| true).unwrap();
        let found =
            method.cross_validate(&case.data(), &path, &[0, 0, 1], &|_| true).unwrap().unwrap();
        assert_relative_eq!(found.mse(1), 9.0, max_relative = 1e-12);
    }
}
