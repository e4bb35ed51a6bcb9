//! How the matrix `X` is drawn.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use sparsebound_core::{Cancel, require};

use crate::error::{check_finite, check_size};
use crate::stream::gaussians;
use crate::{MAX_ENTRIES, ModelError, Stream, Truth};

/// A law for the matrix `X`. The Gaussian designs have independent rows of mean zero, and entries
/// of variance one unless a covariance is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    rows: usize,
    columns: usize,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Ar1(f64),
    Equicorrelated(f64),
    /// The upper triangle `U` with `UᵀU` the covariance.
    Factored(Arc<DMatrix<f64>>),
    Orthogonal,
    Fixed(Arc<DMatrix<f64>>),
}

impl Design {
    /// Independent standard normal entries.
    ///
    /// # Errors
    /// If there are no entries, or over [`MAX_ENTRIES`]. This holds for every design.
    pub fn independent(rows: usize, columns: usize) -> Result<Self, ModelError> {
        Self::ar1(rows, columns, 0.0)
    }

    /// Gaussian columns `i` and `j` with correlation `rho^|i − j|`, drawn in time `O(np)`.
    ///
    /// # Errors
    /// Unless `−1 < rho < 1`.
    pub fn ar1(rows: usize, columns: usize, rho: f64) -> Result<Self, ModelError> {
        check_correlation(rho, -1.0, "strictly between -1 and 1")?;
        Self::new(rows, columns, Kind::Ar1(rho))
    }

    /// Gaussian columns with correlation `rho` between any two, drawn in time `O(np)`.
    ///
    /// # Errors
    /// Unless `−1/(p − 1) < rho < 1`.
    pub fn equicorrelated(rows: usize, columns: usize, rho: f64) -> Result<Self, ModelError> {
        let least = -1.0 / (columns.max(2) - 1) as f64;
        check_correlation(rho, least, "strictly between -1/(p - 1) and 1")?;
        Self::new(rows, columns, Kind::Equicorrelated(rho))
    }

    /// Gaussian rows with the given covariance.
    ///
    /// # Errors
    /// Unless it is square, finite, symmetric and positive definite.
    pub fn with_covariance(rows: usize, covariance: DMatrix<f64>) -> Result<Self, ModelError> {
        let p = covariance.ncols();
        check_finite("covariance matrix", covariance.as_slice(), covariance.nrows())?;
        if !covariance.is_square() {
            return Err(ModelError::Covariance("square"));
        }
        let spread = covariance.diagonal().map(|variance| variance.abs().sqrt());
        let lopsided = |i: usize, j: usize| {
            (covariance[(i, j)] - covariance[(j, i)]).abs() > 1e-12 * spread[i] * spread[j]
        };
        if (0..p).any(|j| (0..j).any(|i| lopsided(i, j))) {
            return Err(ModelError::Covariance("symmetric"));
        }
        let factor = covariance.cholesky().ok_or(ModelError::Covariance("positive definite"))?;
        Self::new(rows, p, Kind::Factored(Arc::new(factor.unpack().transpose())))
    }

    /// A matrix drawn uniformly from those with `XᵀX = nI`.
    ///
    /// # Errors
    /// If there are more columns than rows.
    pub fn orthogonal(rows: usize, columns: usize) -> Result<Self, ModelError> {
        if columns > rows {
            return Err(ModelError::TooFewRows { rows, columns });
        }
        Self::new(rows, columns, Kind::Orthogonal)
    }

    /// The matrix `x` in every replicate.
    ///
    /// # Errors
    /// If an entry is not finite.
    pub fn fixed(x: impl Into<Arc<DMatrix<f64>>>) -> Result<Self, ModelError> {
        let x = x.into();
        check_finite("design", x.as_slice(), x.nrows())?;
        Self::new(x.nrows(), x.ncols(), Kind::Fixed(x))
    }

    fn new(rows: usize, columns: usize, kind: Kind) -> Result<Self, ModelError> {
        if rows == 0 || columns == 0 {
            return Err(ModelError::EmptyDesign { rows, columns });
        }
        check_size("entries of the design", rows as u128 * columns as u128, MAX_ENTRIES)?;
        Ok(Self { rows, columns, kind })
    }

    /// The number of rows, `n`.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns, `p`.
    pub fn columns(&self) -> usize {
        self.columns
    }

    pub(crate) fn draw(
        &self,
        cancel: Option<&Cancel>,
        rng: &mut Stream,
    ) -> Result<Arc<DMatrix<f64>>, ModelError> {
        let (n, p) = (self.rows, self.columns);
        let mut white = || gaussians(n * p, 1.0, rng, cancel).map(|z| DMatrix::from_vec(n, p, z));
        Ok(Arc::new(match &self.kind {
            Kind::Fixed(x) => return Ok(Arc::clone(x)),
            Kind::Ar1(rho) => autoregress(white()?, *rho),
            Kind::Equicorrelated(rho) => equicorrelate(white()?, *rho),
            Kind::Factored(upper) => white()? * &**upper,
            // nalgebra makes the diagonal of R positive, which is what makes Q uniform.
            Kind::Orthogonal => white()?.qr().q() * (n as f64).sqrt(),
        }))
    }

    /// `E ‖Xβ‖² / n`.
    pub(crate) fn mean_square(&self, truth: &Truth) -> f64 {
        let squares: f64 = truth.values().iter().map(|value| value * value).sum();
        match &self.kind {
            Kind::Orthogonal => squares,
            Kind::Equicorrelated(rho) => {
                (1.0 - rho) * squares + rho * truth.values().iter().sum::<f64>().powi(2)
            }
            Kind::Ar1(rho) => {
                let (mut cross, mut earlier, mut last) = (0.0, 0.0, 0);
                for (place, value) in truth.entries() {
                    earlier *= rho.powi((place - last) as i32);
                    cross += earlier * value;
                    (earlier, last) = (earlier + value, place);
                }
                squares + 2.0 * cross
            }
            Kind::Factored(upper) => product(upper, truth).norm_squared(),
            Kind::Fixed(x) => product(x, truth).norm_squared() / self.rows as f64,
        }
    }
}

/// `Xβ`, from the columns that carry a signal.
pub(crate) fn product(x: &DMatrix<f64>, truth: &Truth) -> DVector<f64> {
    let mut sum = DVector::zeros(x.nrows());
    for (place, value) in truth.entries() {
        sum.axpy(value, &x.column(place), 1.0);
    }
    sum
}

fn check_correlation(rho: f64, least: f64, requirement: &'static str) -> Result<(), ModelError> {
    Ok(require(least < rho && rho < 1.0, "the correlation rho", requirement, rho)?)
}

fn autoregress(mut x: DMatrix<f64>, rho: f64) -> DMatrix<f64> {
    if rho != 0.0 {
        let fresh = ((1.0 - rho) * (1.0 + rho)).sqrt();
        for j in 1..x.ncols() {
            let (previous, mut column) = x.columns_range_pair_mut(j - 1, j);
            column.axpy(rho, &previous, fresh);
        }
    }
    x
}

/// Scales each row's mean, and what is left of the row, by the root of its own eigenvalue.
/// Unlike adding a shared term, this also gives negative correlations.
fn equicorrelate(mut x: DMatrix<f64>, rho: f64) -> DMatrix<f64> {
    let across = (1.0 - rho).sqrt();
    let along = (1.0 + (x.ncols() - 1) as f64 * rho).sqrt();
    let row_means = x.column_mean();
    for mut column in x.column_iter_mut() {
        column.axpy(along - across, &row_means, across);
    }
    x
}
