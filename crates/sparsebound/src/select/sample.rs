//! The numbers that one run of the selection sees: all the data, a fold, or a redrawn response.

use std::borrow::Cow;
use std::iter;

use sparsebound_core::Terms;
use sparsebound_data::{Dataset, Matrix, check_matrix};
use sparsebound_estimators::subset::{Fit, Problem, RegressionError, Setup};
use sparsebound_models::RegressionSample;

use super::SelectError;
use crate::regression::{Clock, Loss, Rows, intercept};

/// Its terms are always those of the data set, though a factor may have fewer columns.
pub(super) struct Sample<'a> {
    x: Matrix<'a>,
    pub(super) y: Cow<'a, [f64]>,
    /// Rows of weight zero are held out.
    weights: Option<Cow<'a, [f64]>>,
    pub(super) terms: Cow<'a, Terms>,
    pub(super) forced: Vec<usize>,
    pub(super) intercept: bool,
    pub(super) ridge: f64,
    /// Where the numbers came from, unless they are the data themselves.
    rows: Option<&'a Rows<'a>>,
}

impl<'a> Sample<'a> {
    pub(super) fn new(data: &'a Dataset, ridge: f64) -> Self {
        Self {
            x: data.x.borrowed(),
            y: Cow::Borrowed(&data.y),
            weights: data.weights.as_deref().map(Cow::Borrowed),
            terms: Cow::Borrowed(&data.terms),
            forced: data.forced.clone(),
            intercept: data.schema.intercept,
            ridge,
            rows: None,
        }
    }

    /// The same on the rows that folds and repeats work on.
    pub(super) fn on(&'a self, rows: &'a Rows<'a>) -> Self {
        let (y, weights) = (Cow::Borrowed(rows.y()), rows.weights().map(Cow::Borrowed));
        Self { x: rows.x(), y, weights, rows: Some(rows), ..self.borrowed() }
    }

    pub(super) fn drawn(sample: &'a RegressionSample, terms: &'a Terms) -> Self {
        Self {
            x: Matrix::new(sample.x.nrows(), sample.x.ncols(), sample.x.as_slice()),
            y: Cow::Borrowed(&sample.y),
            weights: None,
            terms: Cow::Borrowed(terms),
            forced: Vec::new(),
            intercept: false,
            ridge: 0.0,
            rows: None,
        }
    }

    fn borrowed(&self) -> Sample<'_> {
        Sample {
            x: self.x.borrowed(),
            y: Cow::Borrowed(&self.y),
            weights: self.weights.as_deref().map(Cow::Borrowed),
            terms: Cow::Borrowed(&self.terms),
            forced: self.forced.clone(),
            intercept: self.intercept,
            ridge: self.ridge,
            rows: self.rows,
        }
    }

    fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub(super) fn problem(&self, clock: &Clock) -> Result<Problem<'_>, RegressionError> {
        let setup = Setup {
            intercept: intercept(self.intercept),
            weights: self.weights.as_deref(),
            forced: &self.forced,
            ridge: self.ridge,
            observations: self.rows.and_then(|rows| rows.observations(|row| self.weight(row))),
        };
        Problem::with(self.x.as_view(), &self.y, &self.terms, &setup, &clock.for_setup())
    }

    /// What `fit`, a fit of `terms`, predicts for each of `rows`.
    pub(super) fn fitted(&self, terms: &[usize], fit: &Fit, rows: &[usize]) -> Vec<f64> {
        let mut fitted = vec![fit.intercept; rows.len()];
        for column in terms.iter().flat_map(|&term| self.terms.columns(term)) {
            let (values, coefficient) = (self.x.column(column), fit.coefficients[column]);
            iter::zip(&mut fitted, rows).for_each(|(sum, &row)| *sum += coefficient * values[row]);
        }
        fitted
    }

    pub(super) fn loss(&self, rows: &[usize], fitted: impl IntoIterator<Item = f64>) -> Loss {
        let residuals =
            iter::zip(rows, fitted).map(|(&row, fitted)| (self.y[row] - fitted, self.weight(row)));
        Loss::of(residuals)
    }

    /// The response in the first row that is still fitted when these are held out.
    pub(super) fn first_response_outside(&self, held_out: &[usize]) -> f64 {
        let weights = self.weights_without(held_out);
        iter::zip(&*self.y, weights).find(|&(_, weight)| weight > 0.0).map_or(0.0, |(&y, _)| y)
    }

    fn weights_without(&self, held_out: &[usize]) -> Vec<f64> {
        let mut weights: Vec<f64> = (0..self.y.len()).map(|row| self.weight(row)).collect();
        held_out.iter().for_each(|&row| weights[row] = 0.0);
        weights
    }

    pub(super) fn with_response(&self, y: Vec<f64>) -> Sample<'_> {
        Sample { y: Cow::Owned(y), ..self.borrowed() }
    }

    /// A copy with the rows in this order, unless time runs out.
    pub(super) fn reordered(
        &self,
        rows: &[usize],
        clock: &Clock,
    ) -> Result<Option<Sample<'_>>, SelectError> {
        let pick = |values: &[f64]| Cow::Owned(rows.iter().map(|&row| values[row]).collect());
        let x = self.copy(rows, &Vec::from_iter(0..self.x.ncols()), clock)?;
        let (y, weights) = (pick(&self.y), self.weights.as_deref().map(pick));
        Ok(x.map(|x| Sample { x, y, weights, ..self.borrowed() }))
    }

    /// Runs `job` on the sample and its problem with some rows held out, unless time runs out.
    ///
    /// A level that only those rows have cannot be fitted. Its column goes, so that the rest of the
    /// factor stays a candidate, and it is predicted as the first level is.
    pub(super) fn holding_out<T>(
        &self,
        held_out: &[usize],
        clock: &Clock,
        job: impl FnOnce(&Sample, &Problem) -> Result<T, SelectError>,
    ) -> Result<Option<T>, SelectError> {
        let weights = self.weights_without(held_out);
        let (mut columns, mut widths) = (Vec::new(), Vec::new());
        for term in 0..self.terms.len() {
            let kept = self.columns_in_use(term, &weights);
            widths.push(kept.len());
            columns.extend(kept);
        }
        let mut sample = Sample { weights: Some(Cow::Owned(weights)), ..self.borrowed() };
        if columns.len() < self.x.ncols() {
            let Some(x) = self.copy(&Vec::from_iter(0..self.y.len()), &columns, clock)? else {
                return Ok(None);
            };
            sample.x = x;
            sample.terms =
                Cow::Owned(Terms::from_widths(widths).expect("each term keeps a column"));
        }
        loop {
            let dependent = match sample.problem(clock) {
                Ok(problem) => return job(&sample, &problem).map(Some),
                Err(RegressionError::Stopped(_)) => return Ok(None),
                Err(RegressionError::DependentTerms(terms)) => terms,
                Err(error) => return Err(error.into()),
            };
            // In these rows the last of them adds nothing to the other forced terms.
            let place = sample.forced.iter().rposition(|term| dependent.contains(term));
            sample.forced.remove(place.ok_or(RegressionError::DependentTerms(dependent))?);
        }
    }

    /// The columns of `term` that the rows of positive weight tell apart; always at least one.
    fn columns_in_use(&self, term: usize, weights: &[f64]) -> Vec<usize> {
        let all = self.terms.columns(term);
        let rows = || (0..weights.len()).filter(|&row| weights[row] > 0.0);
        let mut columns: Vec<usize> = all
            .clone()
            .filter(|&j| all.len() > 1 && rows().any(|row| self.x[(row, j)] != 0.0))
            .collect();
        // Condensed rows keep the sum of the columns only to rounding.
        let has_a_level = |row: usize| {
            (columns.iter().map(|&j| self.x[(row, j)]).sum::<f64>() - 1.0).abs() < 1e-10
        };
        if self.intercept && columns.len() > 1 && rows().all(has_a_level) {
            // The baseline is the level that is absent, so the next takes its place.
            columns.remove(0);
        }
        if columns.is_empty() { vec![all.start] } else { columns }
    }

    fn copy(
        &self,
        rows: &[usize],
        columns: &[usize],
        clock: &Clock,
    ) -> Result<Option<Matrix<'static>>, SelectError> {
        check_matrix(rows.len(), columns.len())
            .map_err(|error| SelectError::Memory(error.into()))?;
        let mut entries = Vec::with_capacity(rows.len() * columns.len());
        for values in columns.iter().map(|&column| self.x.column(column)) {
            if clock.stop_reason().is_some() {
                return Ok(None);
            }
            entries.extend(rows.iter().map(|&row| values[row]));
        }
        Ok(Some(Matrix::new(rows.len(), columns.len(), entries)))
    }
}
