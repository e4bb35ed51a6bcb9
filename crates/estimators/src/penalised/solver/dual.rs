//! The elastic net through its dual, for fits with far more columns than rows.
//!
//! The dual has one unknown for each row, a residual `r`, and is smooth: it minimises
//! `‖r‖²/2 − y′r + Σ (|xⱼ′r| − λ)₊² / 2ρ`, where `ρ` is the ridge. The coefficients are
//! `sign(xⱼ′r) (|xⱼ′r| − λ)₊ / ρ`. Conjugate gradients solve it at a rate that a faint ridge does
//! not spoil.

use super::working::{Quadratic, Working};
use crate::regression::linalg::{Lanes, flat, product, subtract_scaled};

/// Newton's steps in one line search. The derivative is linear in pieces, and nearly linear.
const LINE_STEPS: usize = 4;

pub(super) struct Dual {
    lambda: f64,
    ridge: f64,
    point: Vec<Lanes>,
    /// The working columns' products with `point`.
    products: Vec<f64>,
    /// The last direction, and minus the gradient from which it came.
    last: Option<(Vec<Lanes>, Vec<Lanes>)>,
}

impl Dual {
    /// Starts from the working set's residual.
    pub(super) fn new(working: &Working, lambda: f64, ridge: f64) -> Self {
        Self {
            lambda,
            ridge,
            point: working.residual(),
            products: working.pulls().to_vec(),
            last: None,
        }
    }

    fn coefficient(&self, product: f64) -> f64 {
        (product - product.max(-self.lambda).min(self.lambda)) / self.ridge
    }

    pub(super) fn coefficients(&self) -> Vec<f64> {
        self.products.iter().map(|&product| self.coefficient(product)).collect()
    }

    /// One step, by Polak and Ribière's rule.
    pub(super) fn step(&mut self, working: &Working) {
        let mut downhill = working.residual_of(&self.coefficients());
        subtract_scaled(&mut downhill, 1.0, &self.point);
        let mut direction = downhill.clone();
        if let Some((last, before)) = &self.last {
            let gain = product(&downhill, &downhill) - product(&downhill, before);
            subtract_scaled(&mut direction, -(gain / product(before, before)).max(0.0), last);
        }
        let along = working.products(&direction);
        let (length, first_slope) =
            (product(&direction, &direction), product(&direction, &downhill));
        let mut step = 0.0;
        for _ in 0..LINE_STEPS {
            let (mut slope, mut curvature) = (first_slope - step * length, length);
            for (&start, &rate) in self.products.iter().zip(flat(&along)) {
                let now = self.coefficient(start + step * rate);
                slope -= rate * (now - self.coefficient(start));
                curvature += if now == 0.0 { 0.0 } else { rate * rate / self.ridge };
            }
            step += if curvature > 0.0 { slope / curvature } else { 0.0 };
        }
        subtract_scaled(&mut self.point, -step, &direction);
        self.products.iter_mut().zip(flat(&along)).for_each(|(own, rate)| *own += step * rate);
        self.last = Some((direction, downhill));
    }
}
