//! From a matrix and a response to a [`Problem`].

use nalgebra::DMatrixView;

use sparsebound_core::{NoiseLevel, Terms};

use super::limits::Limits;
use super::problem::Problem;
use super::reduced::{Reduced, Structure};
use crate::regression::{Data, Intercept, Noise, Prepared, RegressionError, check_response_length};

/// The rows or the columns must number at most this. The search's memory grows with the square of
/// the smaller, and its time with the cube.
pub const MAX_ORDER: usize = 5000;

/// A factorisation of fewer operations takes milliseconds, and is finished whatever the limits.
const QUICK_WORK: f64 = 2e8;

/// What every model of a problem has in common.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setup<'a> {
    /// Whether there is a constant term.
    pub intercept: Intercept,
    /// The rows' precisions: the RSS is `Σ wᵢ rᵢ²`. Rows of weight 0 do not count at all.
    pub weights: Option<&'a [f64]>,
    /// Terms that every model holds.
    pub forced: &'a [usize],
    /// Adds this times `‖β‖²` to every RSS, with the columns centred and of length 1. Either 0,
    /// or from 1e-16 to 1e12.
    pub ridge: f64,
    /// How many rows these stand for, if they are [`Condensed`](crate::regression::Condensed).
    pub observations: Option<usize>,
}

impl<'a> Problem<'a> {
    /// A problem with no weights and no forced terms.
    ///
    /// # Errors
    /// As for [`with`](Self::with).
    pub fn new(
        x: DMatrixView<'a, f64>,
        y: &[f64],
        terms: &Terms,
        intercept: Intercept,
    ) -> Result<Self, RegressionError> {
        Self::with(x, y, terms, &Setup { intercept, ..Setup::default() }, &Limits::default())
    }

    /// Factorises `[x y]` if it is tall. The matrix is read in place.
    ///
    /// # Errors
    /// If the shapes disagree, a value is not finite, a weight or the ridge is out of range, the response is
    /// constant or its sum of squares is out of range, the forced terms are unknown or dependent,
    /// both dimensions exceed [`MAX_ORDER`], or `limits` stop a long factorisation.
    pub fn with(
        x: DMatrixView<'a, f64>,
        y: &[f64],
        terms: &Terms,
        setup: &Setup,
        limits: &Limits,
    ) -> Result<Self, RegressionError> {
        // A smaller ridge is lost in rounding, and would not make dependent columns independent.
        if setup.ridge != 0.0 && !(1e-16..=1e12).contains(&setup.ridge) {
            return Err(RegressionError::InvalidRidge(setup.ridge));
        }
        let Setup { intercept, weights, forced, ridge, observations } = *setup;
        let data = Data { x, y, terms, intercept, weights, unpenalised: forced };
        let (rows, columns) = (data.rows(), x.ncols());
        if rows.min(columns) > MAX_ORDER {
            return Err(RegressionError::TooLarge { rows, columns });
        }
        let proceed = permission(rows, columns, limits);
        let prepared = data.prepare(true, &proceed)?;
        prepared.check_response()?;
        let Prepared { source, dimension, centres, lengths, noise, .. } = prepared;
        let added = observations.map_or(0, |all| all.saturating_sub(rows));
        let (rows, dimension) = (rows + added, dimension + added);
        let structure =
            Structure { terms: terms.clone(), noise, forced: forced.to_vec(), dimension, ridge };
        Ok(Self { reduced: Reduced::new(source, structure, &proceed)?, rows, centres, lengths })
    }

    /// The same design with a new response: the fit of `terms`, plus Gaussian noise of standard
    /// deviation `sigma/√weight`.
    ///
    /// The data are not factorised again. The noise's mean, which moves only the intercept, is
    /// not drawn.
    ///
    /// # Errors
    /// If a term is unknown, the terms are dependent, the new response is out of range, or
    /// `limits` stop a long computation.
    pub fn redrawn(
        &self,
        terms: &[usize],
        sigma: NoiseLevel,
        noise: &mut impl Noise,
        limits: &Limits,
    ) -> Result<Self, RegressionError> {
        let old = &self.reduced;
        let response = old.response();
        let mut source = old.source.clone();
        let scale = sigma.get() / self.lengths[response];
        source.response =
            source.draw_noise(old.dimension, noise).iter().map(|z| z * scale).collect();
        let source_rows = source.rows();
        let mut values = vec![0.0; source_rows];
        for (column, x) in old.coefficients(terms)?.0 {
            source.read(column, &mut values);
            source.response.iter_mut().zip(&values).for_each(|(y, value)| *y += x * value);
        }
        let length = source.response.iter().map(|y| y * y).sum::<f64>().sqrt();
        source.response.iter_mut().for_each(|y| *y /= length);
        let mut lengths = self.lengths.clone();
        lengths[response] *= length;
        check_response_length(lengths[response])?;
        let reduced = Reduced::new(
            source,
            old.structure.clone(),
            &permission(source_rows, response, limits),
        )?;
        Ok(Self { reduced, rows: self.rows, centres: self.centres.clone(), lengths })
    }
}

/// What long work on a matrix of this shape asks before it goes on.
fn permission(
    rows: usize,
    columns: usize,
    limits: &Limits,
) -> impl Fn() -> Result<(), RegressionError> + Sync {
    let is_long = rows as f64 * columns as f64 * rows.min(columns).max(16) as f64 > QUICK_WORK;
    move || match is_long.then(|| limits.stop_reason()).flatten() {
        Some(status) => Err(RegressionError::Stopped(status)),
        None => Ok(()),
    }
}
