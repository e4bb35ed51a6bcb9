//! Squared errors on rows that a model was not fitted to.

use std::{fmt, iter};

use serde::Serialize;
use sparsebound_data::{DataError, NewData};
use sparsebound_report::significant;

/// A mean squared error. With weights it is `Σ w r² / Σ w`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean squared error, which is infinite if it overflows.
    pub mse: f64,
    /// Its square root, in the units of the response.
    pub rmse: f64,
    /// The standard error of `mse`, from its spread over the folds or the test rows, if there are
    /// two or more.
    pub se: Option<f64>,
}

/// The error of the selected model on test data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TestError {
    /// The number of test rows used.
    pub rows: usize,
    /// The error on them.
    #[serde(flatten)]
    pub error: Estimate,
}

/// The mean squared error of a group of rows, and their total weight.
#[derive(Clone, Copy)]
pub(crate) struct Loss {
    mean: f64,
    weight: f64,
}

impl Loss {
    pub(crate) fn new(mean: f64, weight: f64) -> Self {
        Self { mean, weight }
    }

    /// From each row's residual and weight.
    pub(crate) fn of(rows: impl Iterator<Item = (f64, f64)>) -> Self {
        Self::merged(rows.map(|(residual, weight)| Self { mean: residual * residual, weight }))
    }

    /// A running mean, since a sum of weighted squares can overflow where their mean does not.
    fn merged(losses: impl Iterator<Item = Self>) -> Self {
        losses.fold(Self { mean: 0.0, weight: 0.0 }, |all, one| {
            let weight = all.weight + one.weight;
            Self { mean: all.mean + (one.mean - all.mean) * (one.weight / weight), weight }
        })
    }
}

impl Estimate {
    pub(crate) fn pooled(groups: &[Loss]) -> Self {
        let Loss { mean: mse, weight } = Loss::merged(groups.iter().copied());
        if !mse.is_finite() {
            // A wild value among the rows held out made a residual or its square overflow.
            return Self { mse: f64::INFINITY, rmse: f64::INFINITY, se: None };
        }
        let unit = mse.max(f64::MIN_POSITIVE);
        let spread = groups.iter().map(|g| g.weight / weight * ((g.mean - mse) / unit).powi(2));
        let se = (groups.len() > 1)
            .then(|| unit * (spread.sum::<f64>() / (groups.len() - 1) as f64).sqrt());
        Self { mse, rmse: mse.sqrt(), se }
    }

    /// The place of the first error that is lowest, rounding apart.
    pub(crate) fn first_lowest<'a>(
        errors: impl Iterator<Item = &'a Self> + Clone,
    ) -> Option<usize> {
        let mut errors = errors.map(|error| error.mse);
        let lowest = errors.clone().fold(f64::INFINITY, f64::min);
        let enough = lowest * (1.0 + 1e-9)
            + 1e-18 * errors.clone().find(|mse| mse.is_finite()).or(errors.clone().next())?;
        errors.position(|mse| mse <= enough)
    }

    /// Whether this is at most one standard error above `best`.
    pub(crate) fn is_near(&self, best: &Self) -> bool {
        self.mse <= best.mse + best.se.unwrap_or(0.0)
    }
}

impl TestError {
    /// The error on `test`, which has a response, of these coefficients by column.
    pub(crate) fn new(
        intercept: f64,
        coefficients: &[(usize, f64)],
        test: &NewData,
    ) -> Result<Self, DataError> {
        let predictions = test.combine(intercept, coefficients.iter().copied())?;
        let weights = test.weights.iter().flatten().copied().chain(iter::repeat(1.0));
        let rows: Vec<Loss> = iter::zip(test.y.iter().flatten(), predictions)
            .zip(weights)
            .map(|((y, prediction), weight)| Loss { mean: (y - prediction).powi(2), weight })
            .collect();
        Ok(Self { rows: rows.len(), error: Estimate::pooled(&rows) })
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MSE {}", significant(self.mse, 6))?;
        if let Some(error) = self.se {
            write!(f, " (standard error {})", significant(error, 2))?;
        }
        write!(f, ", RMSE {}", significant(self.rmse, 4))
    }
}

impl fmt::Display for TestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Error on {} test rows: {}.", self.rows, self.error)
    }
}
