//! Data to fit, and the definitions worked out again from them.

use approx::assert_relative_eq;
use nalgebra::{DMatrix, DVector};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, StandardNormal};
use sparsebound_estimators::penalised::*;

#[derive(Clone)]
pub(crate) struct Case {
    pub(crate) x: DMatrix<f64>,
    pub(crate) y: Vec<f64>,
    pub(crate) terms: Terms,
    pub(crate) intercept: Intercept,
    pub(crate) weights: Vec<f64>,
    pub(crate) unpenalised: Vec<usize>,
}

impl Case {
    /// Equicorrelated Gaussian columns, and a response that depends on the first three.
    pub(crate) fn new(n: usize, p: usize, rho: f64, seed: u64) -> Self {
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
    pub(crate) fn awkward(seed: u64) -> Self {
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

    pub(crate) fn data(&self) -> Data<'_, '_> {
        let weights = Some(&self.weights[..]).filter(|all| all.iter().any(|&w| w != 1.0));
        let Self { intercept, ref unpenalised, .. } = *self;
        Data {
            intercept,
            weights,
            unpenalised,
            ..Data::new(self.x.as_view(), &self.y, &self.terms)
        }
    }

    pub(crate) fn path(&self, method: &Method) -> Vec<Point> {
        method.path(&self.data(), &|_| true).expect("valid data").points
    }

    pub(crate) fn mean(&self, values: impl Fn(usize) -> f64) -> f64 {
        let total: f64 = self.weights.iter().enumerate().map(|(i, w)| w * values(i)).sum();
        total / self.weights.iter().sum::<f64>()
    }

    pub(crate) fn residuals(&self, point: &Point) -> Vec<f64> {
        let fitted = |i| point.coefficients.iter().map(|&(j, b)| b * self.x[(i, j)]).sum::<f64>();
        (0..self.y.len()).map(|i| self.y[i] - point.intercept - fitted(i)).collect()
    }

    /// Each penalised coefficient and minus the loss's derivative in it, on the penalty's scale.
    /// Checks on the way that nothing unpenalised can lower the loss, and the RSS.
    pub(crate) fn penalised(&self, point: &Point, standardize: bool) -> (Vec<(f64, f64)>, f64) {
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

    pub(crate) fn least_squares_rss(&self, columns: &[usize]) -> Option<f64> {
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

pub(crate) fn short(penalty: Penalty, standardize: bool) -> Method {
    let grid = Grid::Spaced { points: 12, min_ratio: Some(1e-3) };
    Method { grid, standardize, ..Method::new(penalty) }
}
