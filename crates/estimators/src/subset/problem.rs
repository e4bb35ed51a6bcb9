//! A regression, factorised once and ready for any number of searches.

use std::ops::RangeInclusive;

use nalgebra::DMatrixView;
use sparsebound_core::Terms;

use super::criterion::{Criterion, Scoring};
use super::error::SubsetError;
use super::linalg::compress;
use super::outcome::{Fit, Limits, Model, Outcome, Solution};
use super::reduced::{LEAST_TOLERANCE, Reduced};
use super::search::{self, Goal};
use super::standardise::Centring;

/// The rows or the columns must number at most this. The search's memory grows with the square of
/// the smaller, and its time with the cube.
pub const MAX_ORDER: usize = 5000;

/// Whether every model has a constant term. It never counts in a model's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intercept {
    /// Columns and response are centred.
    Fitted,
    /// The fit passes through the origin.
    Absent,
}

/// The problem of choosing terms to predict a response by least squares.
#[derive(Clone, Debug)]
pub struct Problem {
    reduced: Reduced,
    rows: usize,
    /// The mean taken off each column, and last off the response, in the data's units.
    centres: Vec<f64>,
    /// The lengths of the same after centring.
    lengths: Vec<f64>,
}

impl Problem {
    /// Factorises `[x y]`, reading `x` in place.
    ///
    /// # Errors
    /// If the shapes disagree, a value is not finite, the response is constant or its sum of
    /// squares is out of range, or both dimensions exceed [`MAX_ORDER`].
    pub fn new(
        x: DMatrixView<'_, f64>,
        y: &[f64],
        terms: &Terms,
        intercept: Intercept,
    ) -> Result<Self, SubsetError> {
        let (rows, count) = x.shape();
        let centre = intercept == Intercept::Fitted;
        check_shape(x.shape(), y.len(), terms, usize::from(centre))?;
        let in_place = |j| x.column(j).data.into_slice();
        let columns: Vec<&[f64]> = (0..count).map(in_place).chain([y]).collect();
        let centrings = (columns.iter().enumerate())
            .map(|(column, values)| {
                Centring::new(values, centre).map_err(|row| match column < count {
                    true => SubsetError::NonFiniteMatrix { row, column, value: values[row] },
                    false => SubsetError::NonFiniteResponse { row, value: values[row] },
                })
            })
            .collect::<Result<Vec<_>, _>>()?;

        let read = |j: usize, first, out: &mut [f64]| centrings[j].apply(&columns[j][first..], out);
        let mut panel = compress(rows, count + 1, &read);
        let (mut lengths, mut noise) = (Vec::new(), Vec::new());
        for (column, centring) in centrings.iter().enumerate() {
            let length = panel.normalise(column);
            lengths.push(length / centring.scale);
            noise.push(if length > 0.0 { centring.noise(length, rows) } else { f64::INFINITY });
        }
        if noise[count] >= 1.0 {
            return Err(SubsetError::ConstantResponse);
        }
        if !(1e-140..1e150).contains(&lengths[count]) {
            return Err(SubsetError::ResponseScale(lengths[count]));
        }
        Ok(Self {
            reduced: Reduced::new(panel, noise, terms.clone(), rows - usize::from(centre)),
            rows,
            centres: centrings.iter().map(|centring| centring.centre()).collect(),
            lengths,
        })
    }

    /// The number of observations.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The rank of the columns, the intercept not counted.
    pub fn rank(&self) -> usize {
        self.reduced.rank
    }

    /// No subset with independent columns has more terms than this.
    pub fn largest_size(&self) -> usize {
        self.reduced.largest_size()
    }

    /// The RSS of the model with no terms.
    pub fn total_sum_of_squares(&self) -> f64 {
        self.response_length().powi(2)
    }

    /// The terms that can be in no model: constant columns, and blocks with dependent columns.
    /// They do not count among the `p` candidates of a criterion.
    pub fn unusable_terms(&self) -> Vec<usize> {
        let unusable = |term: &usize| self.reduced.candidates.binary_search(term).is_err();
        (0..self.reduced.terms.len()).filter(unusable).collect()
    }

    /// Groups of linearly dependent terms. Each term stays a candidate, but no model holds a whole
    /// group. Empty when columns outnumber rows, where nearly any large group is dependent.
    pub fn dependencies(&self) -> &[Vec<usize>] {
        &self.reduced.dependencies
    }

    /// The residual standard deviation of all the terms together. `None` when they fit exactly.
    pub fn full_model_sigma(&self) -> Option<f64> {
        let Reduced { dimension, rank, full_rss, exact_rss, .. } = self.reduced;
        (dimension > rank && full_rss > exact_rss)
            .then(|| self.response_length() * (full_rss / (dimension - rank) as f64).sqrt())
    }

    /// Least squares on the given terms.
    ///
    /// # Errors
    /// If a term is unknown, the terms are dependent, or a coefficient overflows.
    pub fn fit(&self, terms: &[usize]) -> Result<Fit, SubsetError> {
        let count = self.reduced.terms.len();
        if let Some(&term) = terms.iter().find(|&&term| term >= count) {
            return Err(SubsetError::UnknownTerm { term, count });
        }
        let triangle = self.reduced.factorise(terms).map_err(SubsetError::DependentTerms)?;
        let response = self.reduced.response();
        let mut fit = Fit {
            intercept: self.centres[response],
            coefficients: vec![0.0; response],
            rss: triangle.rss() * self.total_sum_of_squares(),
        };
        for ((column, _), x) in
            self.reduced.columns_of(terms).into_iter().zip(triangle.coefficients())
        {
            let coefficient = x * self.response_length() / self.lengths[column];
            if !coefficient.is_finite() || (x != 0.0 && coefficient == 0.0) {
                return Err(SubsetError::CoefficientScale(column));
            }
            fit.coefficients[column] = coefficient;
            fit.intercept -= coefficient * self.centres[column];
        }
        Ok(fit)
    }

    /// The criterion's value for a model of this problem. An exact fit is scored at the RSS that
    /// rounding could leave, so that the score is finite and the smallest exact fit wins.
    pub fn score(&self, criterion: Criterion, model: &Model) -> f64 {
        let size = model.terms.len();
        let scoring = self.scoring(criterion, size);
        let rss = model.rss.max(self.reduced.exact_rss * self.total_sum_of_squares());
        scoring.misfit.of(rss) + scoring.penalty(size, model.columns.saturating_sub(size))
    }

    /// Finds the model of at most `max_size` terms with the least score.
    ///
    /// # Errors
    /// If a parameter of the criterion is negative or not finite.
    pub fn best_by(
        &self,
        criterion: Criterion,
        max_size: usize,
        limits: &Limits,
    ) -> Result<Outcome, SubsetError> {
        criterion.validate()?;
        let largest = max_size.min(self.largest_size());
        let scoring = self.scoring(criterion, largest).in_units_of(self.response_length());
        Ok(self.search(&Goal { sizes: 0..=largest, scoring: Some(scoring) }, limits))
    }

    /// Finds the model with the least RSS for each number of terms in `sizes`.
    ///
    /// Where blocks overlap, the largest sizes may have no independent subset, and are left out.
    ///
    /// # Errors
    /// If the range is empty, goes past [`largest_size`](Self::largest_size), or holds no model.
    pub fn best_of_each_size(
        &self,
        sizes: RangeInclusive<usize>,
        limits: &Limits,
    ) -> Result<Outcome, SubsetError> {
        let (smallest, largest) = (*sizes.start(), *sizes.end());
        if smallest > largest {
            return Err(SubsetError::NoSizes(smallest, largest));
        }
        if largest > self.largest_size() {
            return Err(SubsetError::SizeExceedsRank { size: largest, rank: self.rank() });
        }
        let outcome = self.search(&Goal { sizes, scoring: None }, limits);
        match outcome.solutions.is_empty() {
            true => Err(SubsetError::SizeExceedsRank { size: smallest, rank: self.rank() }),
            false => Ok(outcome),
        }
    }

    fn response_length(&self) -> f64 {
        self.lengths[self.reduced.response()]
    }

    fn scoring(&self, criterion: Criterion, largest: usize) -> Scoring {
        let Reduced { dimension, candidates, .. } = &self.reduced;
        criterion.scoring(self.rows, self.rows - dimension, candidates.len(), largest)
    }

    fn search(&self, goal: &Goal, limits: &Limits) -> Outcome {
        let (findings, nodes) = search::run(&self.reduced, goal, limits);
        let total = self.total_sum_of_squares();
        let tolerance = findings.iter().map(|f| f.best.tolerance).fold(LEAST_TOLERANCE, f64::max);
        let solutions = findings.into_iter().map(|finding| Solution {
            rss_lower_bound: finding.rss_lower_bound * total,
            gap: finding.gap,
            status: finding.status,
            model: Model {
                columns: finding.best.columns,
                rss: finding.best.rss * total,
                exact_fit: finding.best.rss <= self.reduced.exact_rss,
                terms: finding.best.terms,
            },
        });
        Outcome { solutions: solutions.collect(), nodes, tolerance }
    }
}

fn check_shape(
    (rows, columns): (usize, usize),
    response: usize,
    terms: &Terms,
    intercept_columns: usize,
) -> Result<(), SubsetError> {
    if rows != response {
        Err(SubsetError::RowsDiffer { matrix: rows, response })
    } else if columns != terms.column_count() {
        Err(SubsetError::ColumnsDiffer { matrix: columns, terms: terms.column_count() })
    } else if rows <= intercept_columns {
        Err(SubsetError::TooFewRows { rows, needed: intercept_columns + 1 })
    } else if rows.min(columns) > MAX_ORDER {
        Err(SubsetError::TooLarge { rows, columns })
    } else {
        Ok(())
    }
}
