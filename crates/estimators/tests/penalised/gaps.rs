//! The duality gaps of the Lasso and of SLOPE.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use approx::assert_relative_eq;
use sparsebound_core::normal;
use sparsebound_estimators::penalised::*;

use crate::case::{Case, short};

/// The objective, and the gap to the dual's value at the shrunken residual.
fn sorted_l1_gap(
    case: &Case,
    point: &Point,
    standardize: bool,
    weights: impl Fn(usize, usize) -> f64,
) -> (f64, f64) {
    let (pairs, loss) = case.penalised(point, standardize);
    let falling = |mut sizes: Vec<f64>| {
        sizes.sort_by(|a, b| b.total_cmp(a));
        sizes
    };
    let sizes = falling(pairs.iter().map(|pair| pair.0.abs()).collect());
    let pulls = falling(pairs.iter().map(|pair| pair.1.abs()).collect());
    let (mut objective, mut pulled, mut allowed, mut excess) = (loss, 0.0, 0.0, 1.0_f64);
    for rank in 0..pairs.len() {
        let weight = point.alpha.expect("a penalty") * weights(rank + 1, pairs.len());
        objective += weight * sizes[rank];
        (pulled, allowed) = (pulled + pulls[rank], allowed + weight);
        excess = excess.max(pulled / allowed);
    }
    let r = case.residuals(point);
    let dual = case.mean(|i| r[i] * case.y[i]) / excess - loss / (excess * excess);
    (objective, 1.0 - dual / objective)
}

#[test]
fn the_reported_gap_is_the_true_one_however_loose() {
    let bh = |rank: usize, p: usize| normal::isf(0.1 * rank as f64 / p as f64);
    let mut loosest: f64 = 0.0;
    for seed in 0..120 {
        let (case, is_slope) = (Case::awkward(seed), seed % 5 > 0);
        let penalty = if is_slope {
            Penalty::Slope { level: Level::new(0.2).unwrap() }
        } else {
            Penalty::LASSO
        };
        let tolerance = if seed % 11 < 3 { 0.05 } else { 1e-8 };
        let method = Method { gap: tolerance, ..short(penalty, seed % 7 < 5) };
        let points = case.path(&method);
        assert_eq!(points[0].terms.len(), case.unpenalised.len(), "seed {seed}");
        assert!(points[1].terms.len() > case.unpenalised.len(), "seed {seed}");
        for point in &points {
            let weights = |rank, p| if is_slope { bh(rank, p) } else { 1.0 };
            let (objective, gap) = sorted_l1_gap(&case, point, method.standardize, weights);
            assert_eq!(point.status, Convergence::Converged, "seed {seed}: {point:?}");
            assert_relative_eq!(point.objective.unwrap(), objective, max_relative = 1e-9);
            assert!(
                (point.duality_gap.unwrap() - gap).abs() < 1e-8,
                "seed {seed}: {gap}, {point:?}"
            );
            assert!(gap < tolerance + 1e-8);
            loosest = loosest.max(gap);
        }
    }
    assert!(loosest > 1e-3);
}

#[test]
fn slope_on_wide_correlated_columns_takes_few_rounds() {
    let case = Case::new(10, 500, 0.99, 3);
    let method = short(Penalty::Slope { level: Level::new(0.1).unwrap() }, true);
    let asked = AtomicUsize::new(0);
    let path = method.path(&case.data(), &|_| asked.fetch_add(1, Relaxed) < 30_000).unwrap();
    assert!(!path.stopped && path.points.iter().any(|point| point.coefficients.len() > 400));
    for point in &path.points {
        let weights = |rank: usize, p: usize| normal::isf(0.05 * rank as f64 / p as f64);
        assert!(sorted_l1_gap(&case, point, true, weights).1 < 2e-8);
    }
}

/// Such fits take their steps in single precision, and the last loses its Gram matrix and regains it.
#[test]
fn slope_with_hundreds_of_coefficients_closes_its_gap() {
    let weights = |rank: usize, p: usize| normal::isf(0.05 * rank as f64 / p as f64);
    for (n, p, rho, standardize) in
        [(400, 203, 0.0, true), (300, 250, 0.8, false), (130, 1500, 0.3, true)]
    {
        let mut case = Case::new(n, p, rho, 9);
        for (j, mut column) in case.x.column_iter_mut().enumerate() {
            column *= 1.0 + (j % 3) as f64;
        }
        let method = short(Penalty::Slope { level: Level::new(0.1).unwrap() }, standardize);
        let points = case.path(&method);
        assert!(points[11].coefficients.len() > 150);
        for point in &points {
            assert_eq!(point.status, Convergence::Converged);
            assert!(sorted_l1_gap(&case, point, standardize, weights).1 < 2e-8);
        }
    }
}
