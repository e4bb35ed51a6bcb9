//! The penalised fits against their definitions, worked out again from the raw data.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use approx::assert_relative_eq;
use nalgebra::{DMatrix, DVector};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, StandardNormal};
use sparsebound_core::normal;
use sparsebound_estimators::penalised::*;

#[derive(Clone)]
struct Case {
    x: DMatrix<f64>,
    y: Vec<f64>,
    terms: Terms,
    intercept: Intercept,
    weights: Vec<f64>,
    unpenalised: Vec<usize>,
}

impl Case {
    /// Equicorrelated Gaussian columns, and a response that depends on the first three.
    fn new(n: usize, p: usize, rho: f64, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut normal = || -> f64 { StandardNormal.sample(&mut rng) };
        let shared = DVector::from_fn(n, |_, _| normal());
        let x =
            DMatrix::from_fn(n, p, |i, _| rho.sqrt() * shared[i] + (1.0 - rho).sqrt() * normal());
        let signal = |i| x.row(i).iter().zip([3.0, -2.0, 1.0]).map(|(x, b)| x * b).sum::<f64>();
        let y = (0..n).map(|i| 5.0 + signal(i) + normal()).collect();
        let (terms, intercept) = (Terms::single_columns(p), Intercept::Fitted);
        Self { x, y, terms, intercept, weights: vec![1.0; n], unpenalised: Vec::new() }
    }

    /// Any shape, with whatever makes real tables awkward.
    fn awkward(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (n, p) =
            [(8, 5), (12, 60), (40, 38), (90, 12), (25, 300), (150, 90)][seed as usize % 6];
        let mut case = Self::new(n, p, [0.0, 0.5, 0.95][rng.random_range(0..3)], seed);
        if rng.random_bool(0.3) {
            case.x.apply(|x| *x = f64::from(*x > 0.3));
        }
        for mut column in case.x.column_iter_mut() {
            column.add_scalar_mut(rng.random_range(-1.0..1.0));
            column *= rng.random_range(-2.0..2.0_f64).exp();
        }
        if rng.random_bool(0.5) {
            let [a, b] = [0, 1].map(|j| case.x.column(j).into_owned());
            case.x.set_column(p - 1, &a);
            case.x.set_column(p - 2, &(a - b));
        }
        if rng.random_bool(0.5) {
            case.weights.fill_with(|| rng.random_range(0.1..5.0));
            case.weights[1] = 0.0;
        }
        if rng.random_bool(0.3) {
            case.intercept = Intercept::Absent;
        }
        if n > 12 && rng.random_bool(0.4) {
            case.unpenalised = vec![4, 1];
        }
        case
    }

    fn data(&self) -> Data<'_, '_> {
        let weights = Some(&self.weights[..]).filter(|all| all.iter().any(|&w| w != 1.0));
        let Self { intercept, ref unpenalised, .. } = *self;
        Data {
            intercept,
            weights,
            unpenalised,
            ..Data::new(self.x.as_view(), &self.y, &self.terms)
        }
    }

    fn path(&self, method: &Method) -> Vec<Point> {
        method.path(&self.data(), &|_| true).expect("valid data").points
    }

    fn mean(&self, values: impl Fn(usize) -> f64) -> f64 {
        let total: f64 = self.weights.iter().enumerate().map(|(i, w)| w * values(i)).sum();
        total / self.weights.iter().sum::<f64>()
    }

    fn residuals(&self, point: &Point) -> Vec<f64> {
        let fitted = |i| point.coefficients.iter().map(|&(j, b)| b * self.x[(i, j)]).sum::<f64>();
        (0..self.y.len()).map(|i| self.y[i] - point.intercept - fitted(i)).collect()
    }

    /// Each penalised coefficient and minus the loss's derivative in it, on the penalty's scale.
    /// Checks on the way that nothing unpenalised can lower the loss, and the RSS.
    fn penalised(&self, point: &Point, standardize: bool) -> (Vec<(f64, f64)>, f64) {
        let r = self.residuals(point);
        let loss = 0.5 * self.mean(|i| r[i] * r[i]);
        let rss = 2.0 * loss * self.weights.iter().sum::<f64>();
        assert_relative_eq!(point.rss, rss, max_relative = 1e-7, epsilon = 1e-18);
        let is_centred = self.intercept == Intercept::Fitted;
        assert!(if is_centred { self.mean(|i| r[i]).abs() < 1e-9 } else { point.intercept == 0.0 });
        let mut pairs = Vec::new();
        for (j, x) in self.x.column_iter().enumerate() {
            let centre = if is_centred { self.mean(|i| x[i]) } else { 0.0 };
            let spread = self.mean(|i| (x[i] - centre).powi(2)).sqrt();
            let scale = if standardize && spread > 1e-10 { spread } else { 1.0 };
            let pull = self.mean(|i| (x[i] - centre) * r[i]) / scale;
            let beta = point.coefficients.iter().find(|own| own.0 == j).map_or(0.0, |own| own.1);
            match self.unpenalised.contains(&j) {
                true => assert!(pull.abs() < 1e-9, "column {j} pulls by {pull}"),
                false => pairs.push((beta * scale, pull)),
            }
        }
        (pairs, loss)
    }

    fn least_squares_rss(&self, columns: &[usize]) -> Option<f64> {
        let extra = usize::from(self.intercept == Intercept::Fitted);
        let entry = |i, k: usize| columns.get(k).map_or(1.0, |&j| self.x[(i, j)]);
        let n = self.y.len();
        let x =
            DMatrix::from_fn(n, columns.len() + extra, |i, k| self.weights[i].sqrt() * entry(i, k));
        let y = DVector::from_fn(n, |i, _| self.weights[i].sqrt() * self.y[i]);
        if x.ncols() == 0 {
            return Some(y.norm_squared());
        }
        let (q, r) = x.qr().unpack();
        (r.diagonal().amin() > 1e-9).then(|| (&y - &q * q.tr_mul(&y)).norm_squared())
    }
}

fn short(penalty: Penalty, standardize: bool) -> Method {
    let grid = Grid::Spaced { points: 12, min_ratio: Some(1e-3) };
    Method { grid, standardize, ..Method::new(penalty) }
}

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
fn one_alpha_gives_what_a_path_gives_there() {
    let slope = Penalty::Slope { level: Level::new(0.1).unwrap() };
    let mcp = Penalty::Mcp { concavity: 3.0 };
    for penalty in [Penalty::LASSO, Penalty::Lasso { l1_ratio: 0.3 }, slope, mcp] {
        for case in [Case::new(60, 900, 0.3, 1), Case::new(500, 300, 0.3, 2)] {
            let grid = Grid::Spaced { points: 100, min_ratio: Some(0.01) };
            let method = Method { grid, gap: 1e-11, ..Method::new(penalty.clone()) };
            let expected = &case.path(&method)[90];
            let alone = &case
                .path(&Method { grid: Grid::Given(vec![expected.alpha.unwrap()]), ..method })[0];
            assert_eq!(alone.terms, expected.terms, "{penalty:?}");
            assert_relative_eq!(alone.rss, expected.rss, max_relative = 1e-6);
        }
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

#[test]
fn units_and_threads_change_nothing() {
    let case = Case::new(300, 4000, 0.2, 6);
    let scaled = Case {
        x: &case.x * 2_f64.powi(-400),
        y: case.y.iter().map(|y| y * 2_f64.powi(400)).collect(),
        ..case.clone()
    };
    for penalty in [Penalty::LASSO, Penalty::Scad { concavity: 3.7 }, Penalty::Forward] {
        let method = Method { max_size: Some(100), ..short(penalty, true) };
        let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let points = on(1).install(|| case.path(&method));
        assert_eq!(points, on(3).install(|| case.path(&method)));
        assert!(points.len() > 3 && points.iter().all(|point| point.terms.len() <= 100));
        for (point, other) in points.iter().zip(scaled.path(&method)) {
            assert_eq!(point.terms, other.terms);
            assert_relative_eq!(point.rss * 2_f64.powi(800), other.rss, max_relative = 1e-9);
        }
    }
}

#[test]
fn a_stopped_path_keeps_its_finished_points_and_a_hopeless_tolerance_is_admitted() {
    let (case, method) = (Case::new(40, 100, 0.5, 7), Method::new(Penalty::LASSO));
    let path = method.path(&case.data(), &|done| done < 30).unwrap();
    assert_eq!((path.stopped, &path.points[..]), (true, &case.path(&method)[..30]));
    let asked = AtomicUsize::new(0);
    let path = method.path(&case.data(), &|_| asked.fetch_add(1, Relaxed) < 5).unwrap();
    assert!(path.stopped && path.points.is_empty());

    let points = case.path(&Method { grid: Grid::Given(vec![1e-30]), ..method });
    assert_eq!(points[0].status, Convergence::Unconverged);
    assert!(points[0].duality_gap > Some(1e-8));
}

#[test]
fn bad_input_is_named() {
    let case = Case::new(10, 4, 0.0, 8);
    let error =
        |case: &Case, method: Method| method.path(&case.data(), &|_| true).unwrap_err().to_string();
    let lasso = || Method::new(Penalty::LASSO);
    for (method, words) in [
        (Method::new(Penalty::Lasso { l1_ratio: f64::NAN }), "L1 ratio"),
        (Method::new(Penalty::Relaxed { blends: Vec::new() }), "blends"),
        (Method::new(Penalty::SlopeWith { weights: vec![1.0, 2.0, 1.0, 1.0] }), "one before"),
        (Method::new(Penalty::SlopeWith { weights: vec![1.0] }), "penalised columns"),
        (Method::new(Penalty::Scad { concavity: 2.0 }), "concavity"),
        (Method { grid: Grid::Given(vec![0.0]), ..lasso() }, "positive"),
        (Method { grid: Grid::Given(vec![1.0, 2.0]), ..lasso() }, "one before"),
        (
            Method { grid: Grid::Spaced { points: usize::MAX, min_ratio: None }, ..lasso() },
            "points",
        ),
        (Method { gap: 0.0, ..lasso() }, "gap"),
    ] {
        assert!(error(&case, method.clone()).contains(words), "{method:?}");
    }
    assert!(error(&Case { y: vec![2.0; 10], ..case.clone() }, lasso()).contains("constant"));
    let mut spoilt = Case { unpenalised: vec![0, 2], ..case };
    spoilt.x.set_column(2, &(spoilt.x.column(0) * 3.0));
    assert!(error(&spoilt, lasso()).contains("dependent"));
    spoilt.x[(3, 1)] = f64::INFINITY;
    assert!(error(&spoilt, lasso()).contains("row 3, column 1"));
}
