//! Least squares on a growing list of columns, by Gram-Schmidt.

use crate::regression::linalg::{Lanes, flat_mut, product, subtract_scaled};

/// A QR factorisation of the columns taken.
#[derive(Default)]
pub(super) struct Basis {
    /// The columns of `Q`.
    directions: Vec<Vec<Lanes>>,
    /// The columns of `R`, down to the diagonal.
    triangle: Vec<Vec<f64>>,
}

impl Basis {
    pub(super) fn directions(&self) -> &[Vec<Lanes>] {
        &self.directions
    }

    /// Those of the last column taken.
    pub(super) fn last_loadings(&self) -> &[f64] {
        self.triangle.last().map_or(&[], Vec::as_slice)
    }

    /// Leaves the residual in `vector`, and returns what it had along each direction.
    pub(super) fn project(&self, vector: &mut [Lanes]) -> Vec<f64> {
        let mut loadings = vec![0.0; self.directions.len()];
        // Twice is enough to be orthogonal to working precision (Parlett, 1980, section 6.9).
        for _ in 0..2 {
            for (direction, loading) in self.directions.iter().zip(&mut loadings) {
                let along = product(direction, vector);
                subtract_scaled(vector, along, direction);
                *loading += along;
            }
        }
        loadings
    }

    /// Takes the column, unless its residual is no longer than `noise`.
    pub(super) fn push(&mut self, mut column: Vec<Lanes>, noise: f64) -> bool {
        let mut loadings = self.project(&mut column);
        let length = product(&column, &column).sqrt();
        if length > noise {
            flat_mut(&mut column).iter_mut().for_each(|value| *value /= length);
            loadings.push(length);
            self.directions.push(column);
            self.triangle.push(loadings);
        }
        length > noise
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.directions.truncate(len);
        self.triangle.truncate(len);
    }

    /// The coefficients, on the columns taken, of a vector with these loadings.
    pub(super) fn coefficients(&self, mut loadings: Vec<f64>) -> Vec<f64> {
        for (i, column) in self.triangle.iter().enumerate().rev() {
            loadings[i] /= column[i];
            let own = loadings[i];
            loadings[..i].iter_mut().zip(column).for_each(|(loading, r)| *loading -= own * r);
        }
        loadings
    }
}
