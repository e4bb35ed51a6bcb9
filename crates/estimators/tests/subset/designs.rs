//! Random regressions, from easy to barely of full rank.

use nalgebra::{DMatrix, DVector};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use sparsebound_estimators::subset::{Intercept, Limits, Problem, RegressionError, Setup, Terms};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Design {
    /// AR(1) columns with this correlation.
    Chain(f64),
    /// Singular values falling evenly over this many decades.
    Spectrum(f64),
    /// Every third column is within this many decades of a sum of two earlier ones.
    NearlyDependent(f64),
    /// Products of a few uncentred variables.
    Products,
    /// Small integers, with exact copies and sums among the columns.
    Dependent,
}

#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub(crate) design: Design,
    pub(crate) rows: usize,
    pub(crate) widths: Vec<usize>,
    /// The chance that a column has a coefficient.
    pub(crate) density: f64,
    /// The noise, relative to a coefficient.
    pub(crate) noise: f64,
    pub(crate) intercept: bool,
    pub(crate) weighted: bool,
    pub(crate) seed: u64,
}

pub(crate) struct Regression {
    pub(crate) x: DMatrix<f64>,
    pub(crate) y: Vec<f64>,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) terms: Terms,
    pub(crate) ridge: f64,
    pub(crate) intercept: bool,
}

impl Recipe {
    pub(crate) fn plain(design: Design, rows: usize, columns: usize, seed: u64) -> Self {
        let noise = (rows as f64).sqrt() / 3.0;
        Self {
            design,
            rows,
            widths: vec![1; columns],
            density: 0.3,
            noise,
            intercept: true,
            weighted: false,
            seed,
        }
    }

    pub(crate) fn draw(&self) -> Regression {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let terms = Terms::from_widths(self.widths.iter().copied()).unwrap();
        let x = matrix(self.design, self.rows, terms.column_count(), rng);
        let mut y = DVector::from_column_slice(gaussian(self.rows, 1, rng).as_slice()) * self.noise;
        for column in x.column_iter() {
            if rng.random_bool(self.density) {
                let size =
                    rng.sample::<f64, _>(StandardNormal) / column.variance().sqrt().max(1e-3);
                y += column * size;
            }
        }
        // The first row has no weight.
        let weight = |row: usize| row.min(1) as f64 * 10_f64.powf(rng.random_range(-1.0..2.0));
        let weights = self.weighted.then(|| (0..self.rows).map(weight).collect());
        Regression {
            x,
            y: y.as_slice().to_vec(),
            weights,
            ridge: 0.0,
            terms,
            intercept: self.intercept,
        }
    }
}

impl Regression {
    pub(crate) fn problem(&self, forced: &[usize]) -> Result<Problem<'_>, RegressionError> {
        let intercept = if self.intercept { Intercept::Fitted } else { Intercept::Absent };
        let setup = Setup {
            intercept,
            weights: self.weights.as_deref(),
            forced,
            ridge: self.ridge,
            observations: None,
        };
        Problem::with(self.x.as_view(), &self.y, &self.terms, &setup, &Limits::default())
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The rows that count.
    pub(crate) fn rows(&self) -> usize {
        (0..self.y.len()).filter(|&row| self.weight(row) > 0.0).count()
    }
}

fn gaussian(rows: usize, columns: usize, rng: &mut Xoshiro256PlusPlus) -> DMatrix<f64> {
    DMatrix::from_fn(rows, columns, |_, _| rng.sample(StandardNormal))
}

fn matrix(design: Design, n: usize, p: usize, rng: &mut Xoshiro256PlusPlus) -> DMatrix<f64> {
    let mut x = gaussian(n, p, rng);
    match design {
        Design::Chain(rho) => {
            for j in 1..p {
                let column = x.column(j - 1) * rho + x.column(j) * (1.0 - rho * rho).sqrt();
                x.set_column(j, &column);
            }
        }
        Design::Spectrum(decades) => {
            for j in 0..p {
                x.column_mut(j).scale_mut(10_f64.powf(-decades * j as f64 / p as f64));
            }
            x *= gaussian(p, p, rng).qr().q();
        }
        Design::NearlyDependent(decades) => {
            for j in (2..p).step_by(3) {
                let sum = x.column(rng.random_range(0..j)) + x.column(rng.random_range(0..j)) * 0.7;
                let size = 10_f64.powf(-decades * rng.random_range(0.5..1.0));
                x.set_column(j, &(sum + x.column(j) * size));
            }
        }
        Design::Products => {
            let count = (2.0 * p as f64).sqrt().ceil() as usize;
            let base = gaussian(n, count, rng).add_scalar(5.0).insert_column(0, 1.0);
            let pairs = (1..=count).flat_map(|a| (0..=a).map(move |b| (a, b)));
            for (j, (a, b)) in pairs.take(p).enumerate() {
                x.set_column(j, &base.column(a).component_mul(&base.column(b)));
            }
        }
        Design::Dependent => {
            x = (x * 3.0).map(f64::round);
            for j in 1..p {
                let (a, b) = (x.column(rng.random_range(0..j)), x.column(rng.random_range(0..j)));
                let column = match rng.random_range(0..8) {
                    0 => a * -2.0,
                    1 => a + b,
                    2 => a - b,
                    _ => continue,
                };
                x.set_column(j, &column);
            }
        }
    }
    x
}
