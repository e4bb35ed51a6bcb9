//! Choosing one fit among many, in the same way for every method.

use nalgebra::DVector;
use sparsebound_models::RegressionSample;

/// How one fit is chosen from a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tuning {
    /// The last, for a path that ends where it is wanted.
    Last,
    /// The best by cross-validation with this many folds, to which the rows are dealt in turn.
    Folds(usize),
    /// The best in the eyes of a judge who knows more than the sample.
    By(Judge),
}

/// What a simulation can judge a fit by, and a real analysis usually cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judge {
    /// Its squared error on the sample's [`validation`](RegressionSample::validation) rows.
    Validation,
    /// Its true [`prediction_error`](RegressionSample::prediction_error).
    Oracle,
}

impl Judge {
    /// The first of `fits`, each given by its non-zero entries, with the least error.
    pub(crate) fn best<'a>(
        self,
        sample: &RegressionSample,
        fits: impl Iterator<Item = &'a [(usize, f64)]>,
    ) -> Option<&'a [(usize, f64)]> {
        let rows = match self {
            Self::Validation => Some(sample.validation().ok()?),
            Self::Oracle => None,
        };
        let error = |fit: &[(usize, f64)]| {
            let Some(rows) = rows else { return sample.prediction_error(fit) };
            let mut residuals = DVector::from_column_slice(&rows.y);
            fit.iter()
                .for_each(|&(column, value)| residuals.axpy(-value, &rows.x.column(column), 1.0));
            residuals.norm_squared()
        };
        fits.map(|fit| (error(fit), fit)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, fit)| fit)
    }
}
