//! A whole path of ridge regressions from one run of Lanczos's method.
//!
//! Adding a multiple of the identity to the Gram matrix leaves its Krylov spaces as they were. So
//! every ridge is solved in the same few directions, in which that matrix is tridiagonal.

use super::working::{Quadratic, Working};
use crate::penalised::basis::Basis;
use crate::penalised::method::Watch;
use crate::regression::RegressionError;
use crate::regression::linalg::{flat, padded, product, subtract_combination, zeros};

pub(super) struct Krylov {
    /// Of the first pulls, and then of the Gram matrix times each direction in turn.
    basis: Basis,
    /// The length of the first pulls.
    pull: f64,
    /// The RSS of no fit.
    total: f64,
    /// The entries of the tridiagonal matrix, on and below the diagonal.
    band: Vec<(f64, f64)>,
}

impl Krylov {
    /// For a working set that has every column, and no fit yet.
    pub(super) fn new(working: &Working) -> Self {
        let mut basis = Basis::default();
        let pull =
            if basis.push(padded(working.pulls()), 0.0) { basis.last_loadings()[0] } else { 0.0 };
        Self { basis, pull, total: working.rss(), band: Vec::new() }
    }

    /// Moves the working set to the fit, as nearly as the `tolerance` asks and rounding allows.
    pub(super) fn solve(
        &mut self,
        working: &mut Working,
        (ridge, tolerance): (f64, f64),
        watch: Watch,
    ) -> Result<(), RegressionError> {
        let mut solved = self.solved(ridge);
        while !self.suffices(&solved, (ridge, tolerance), working.rows()) {
            watch()?;
            self.extend(working);
            solved = self.solved(ridge);
        }
        solved.iter_mut().for_each(|value| *value = -*value);
        let mut fit = zeros(working.len());
        subtract_combination(&mut fit, &solved, self.basis.directions());
        working.update(|beta| beta.copy_from_slice(&flat(&fit)[..beta.len()]));
        Ok(())
    }

    /// Beyond rounding, or the rank, more directions would only lead into the null space.
    fn suffices(&self, solved: &[f64], (ridge, tolerance): (f64, f64), rows: usize) -> bool {
        let (Some(first), Some(last), Some((_, below))) =
            (solved.first(), solved.last(), self.band.last())
        else {
            return self.pull == 0.0;
        };
        let (miss, objective) = ((below * last).powi(2), self.total - self.pull * first);
        let rounding =
            (f64::EPSILON * self.largest()).powi(2) * solved.iter().map(|x| x * x).sum::<f64>();
        miss <= rounding.max(0.5 * tolerance * ridge * objective)
            || solved.len() == rows.min(self.basis.directions().len())
    }

    /// Not much under the largest eigenvalue.
    fn largest(&self) -> f64 {
        self.band.iter().map(|&(diagonal, _)| diagonal).fold(0.0, f64::max)
    }

    fn extend(&mut self, working: &Working) {
        let last = self.band.len();
        let image = working.gram_times(flat(&self.basis.directions()[last]));
        let diagonal = product(&image, &self.basis.directions()[last]);

        let is_new = self.basis.push(image, 16.0 * f64::EPSILON * self.largest().max(diagonal));
        self.band.push((diagonal, if is_new { self.basis.last_loadings()[last + 1] } else { 0.0 }));
    }

    /// The fit's coordinates.
    fn solved(&self, ridge: f64) -> Vec<f64> {
        let (mut multipliers, mut solved) = (Vec::new(), Vec::new());
        let (mut right, mut taken) = (self.pull, 0.0);
        for &(diagonal, below) in &self.band {
            // Only rounding could bring a pivot under the ridge, or near zero.
            let pivot = (diagonal - taken).max(f64::EPSILON * diagonal) + ridge;
            solved.push(right / pivot);
            multipliers.push(below / pivot);
            (right, taken) = (-right * below / pivot, below * below / pivot);
        }
        for i in (1..solved.len()).rev() {
            solved[i - 1] -= multipliers[i - 1] * solved[i];
        }
        solved
    }
}
