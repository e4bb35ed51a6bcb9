//! The elastic net with far more coefficients than rows, solved for its residual.
//!
//! With a ridge `κ`, the residual `r` minimises `‖r‖²/2 − y′r + κ ‖b(r)‖²/2`, where `κ b(r)` is the
//! pulls `X′r`, soft-thresholded. That is smooth and has only as many unknowns as rows, so Newton's
//! method needs few steps where coordinate descent needs thousands of sweeps.

use crate::penalised::method::Watch;
use crate::regression::RegressionError;
use crate::regression::linalg::{Lanes, flat, flat_mut, product, subtract_scaled};

const MOST_STEPS: usize = 50;
const MOST_HALVINGS: i32 = 40;
/// A step is solved to this share of its gradient's square.
const STEP_ACCURACY: f64 = 1e-8;
/// The square of the gradient is twice the duality gap, and need be no less than this share of `y′r`.
const ENOUGH: f64 = 1e-22;

pub(super) struct Dual<'a> {
    pub(super) columns: &'a [Vec<Lanes>],
    pub(super) response: &'a [Lanes],
    pub(super) lambda: f64,
    pub(super) ridge: f64,
}

/// A residual, and what follows from it.
struct Guess {
    residual: Vec<Lanes>,
    beta: Vec<f64>,
    /// Minus the gradient: the residual of `beta`, less the guess.
    downhill: Vec<Lanes>,
}

impl Dual<'_> {
    /// The best coefficients, found from a guess at their residual.
    pub(super) fn solve(
        &self,
        residual: Vec<Lanes>,
        watch: Watch,
    ) -> Result<Vec<f64>, RegressionError> {
        let mut guess = self.guess(residual);
        for _ in 0..MOST_STEPS {
            let steepness = product(&guess.downhill, &guess.downhill);
            if !(steepness > ENOUGH * product(self.response, &guess.residual)) {
                break;
            }
            let step = self.newton_step(&guess, watch)?;
            let Some(next) = self.along(&guess, &step, watch)? else { break };
            guess = next;
        }
        Ok(guess.beta)
    }

    fn guess(&self, residual: Vec<Lanes>) -> Guess {
        let mut downhill = self.response.to_vec();
        subtract_scaled(&mut downhill, 1.0, &residual);
        let coefficient = |column: &Vec<Lanes>| {
            let pull = product(column, &residual);
            let beta = (pull - pull.max(-self.lambda).min(self.lambda)) / self.ridge;
            subtract_scaled(&mut downhill, beta, column);
            beta
        };
        let beta = self.columns.iter().map(coefficient).collect();
        Guess { residual, beta, downhill }
    }

    /// The longest of the step's halvings that does not overshoot, or that halves the gradient.
    fn along(
        &self,
        from: &Guess,
        step: &[Lanes],
        watch: Watch,
    ) -> Result<Option<Guess>, RegressionError> {
        let steepness = |guess: &Guess| product(&guess.downhill, &guess.downhill);
        for halvings in 0..MOST_HALVINGS {
            watch()?;
            let mut residual = from.residual.clone();
            subtract_scaled(&mut residual, -0.5_f64.powi(halvings), step);
            let next = self.guess(residual);
            if product(&next.downhill, step) >= 0.0 || steepness(&next) < 0.25 * steepness(from) {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }

    /// Solves `(I + A A′/κ) step = downhill` by conjugate gradients, for the active columns `A`.
    fn newton_step(&self, guess: &Guess, watch: Watch) -> Result<Vec<Lanes>, RegressionError> {
        let (mut left, mut direction) = (guess.downhill.clone(), guess.downhill.clone());
        let mut step = vec![Lanes::default(); left.len()];
        let mut square = product(&left, &left);
        let target = STEP_ACCURACY * square;
        for _ in 0..2 * flat(&left).len() {
            watch()?;
            let mut image = direction.clone();
            for (column, _) in self.columns.iter().zip(&guess.beta).filter(|(_, b)| **b != 0.0) {
                subtract_scaled(&mut image, -product(column, &direction) / self.ridge, column);
            }
            let length = square / product(&direction, &image);
            subtract_scaled(&mut step, -length, &direction);
            subtract_scaled(&mut left, length, &image);
            let before = std::mem::replace(&mut square, product(&left, &left));
            if !(square > target) {
                break;
            }
            let entries = flat_mut(&mut direction).iter_mut().zip(flat(&left));
            entries.for_each(|(own, left)| *own = left + square / before * *own);
        }
        Ok(step)
    }
}
