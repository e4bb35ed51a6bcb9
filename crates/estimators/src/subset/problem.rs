//! A regression, factorised once and ready for any number of searches.

use std::ops::RangeInclusive;

use super::criterion::{Counts, Criterion, Scoring};

use super::limits::{Limits, Progress};
use super::outcome::{Fit, Model, Outcome, Solution};
use super::query::{MAX_TOP, Query};
use super::reduced::{LEAST_TOLERANCE, Measured, Reduced};
use super::search::{self, Found, Goal};
use crate::regression::{RegressionError, in_data_units};

/// The problem of choosing terms to predict a response by least squares.
#[derive(Clone, Debug)]
pub struct Problem<'a> {
    pub(super) reduced: Reduced<'a>,
    pub(super) rows: usize,
    /// The mean taken off each column, and last off the response, in the data's units.
    pub(super) centres: Vec<f64>,
    /// The lengths of the same after centring.
    pub(super) lengths: Vec<f64>,
}

impl Problem<'_> {
    /// The number of rows of positive weight.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The rank of the columns, the intercept not counted.
    pub fn rank(&self) -> usize {
        self.reduced.rank
    }

    /// No subset with independent columns has more terms than this.
    pub fn largest_size(&self) -> usize {
        self.reduced.forced.len() + self.reduced.most_free_terms(usize::MAX)
    }

    /// The RSS of the model with no terms.
    pub fn total_sum_of_squares(&self) -> f64 {
        self.response_length().powi(2)
    }

    /// The terms that can be in no model: constant columns, and blocks with dependent columns.
    /// Like forced terms, they do not count among the `p` candidates of a criterion.
    pub fn unusable_terms(&self) -> Vec<usize> {
        let (candidates, forced) = (&self.reduced.candidates, &self.reduced.forced);
        let unusable =
            |term: &usize| [candidates, forced].iter().all(|t| t.binary_search(term).is_err());
        (0..self.reduced.terms.len()).filter(unusable).collect()
    }

    /// Groups of linearly dependent terms. Each term stays a candidate, but no model holds a whole
    /// group. Empty when columns outnumber rows, where nearly any large group is dependent.
    pub fn dependencies(&self) -> &[Vec<usize>] {
        &self.reduced.dependencies
    }

    /// The residual standard deviation of all the terms together. `None` when they fit exactly,
    /// and with a ridge.
    pub fn full_model_sigma(&self) -> Option<f64> {
        let Reduced { rank, full_rss, exact_rss, .. } = self.reduced;
        let dimension = self.reduced.dimension;
        (dimension > rank && full_rss > exact_rss)
            .then(|| self.response_length() * (full_rss / (dimension - rank) as f64).sqrt())
    }

    /// Least squares on the given terms alone.
    ///
    /// # Errors
    /// If a term is unknown, the terms are dependent, or a coefficient overflows.
    pub fn fit(&self, terms: &[usize]) -> Result<Fit, RegressionError> {
        let (mut fitted, rss) = self.reduced.coefficients(terms)?;
        let intercept = in_data_units(&self.centres, &self.lengths, &mut fitted)?;
        let mut coefficients = vec![0.0; self.reduced.response()];
        fitted.into_iter().for_each(|(column, coefficient)| coefficients[column] = coefficient);
        Ok(Fit { intercept, coefficients, rss: rss * self.total_sum_of_squares() })
    }

    /// The criterion's value for a model of this problem. An exact fit is scored at the RSS that
    /// rounding could leave, so that the score is finite and the smallest exact fit wins.
    pub fn score(&self, criterion: Criterion, model: &Model) -> f64 {
        let size = model.terms.len().saturating_sub(self.reduced.forced.len());
        let extra = model.columns.saturating_sub(self.reduced.forced_columns() + size);
        let scoring = self.scoring(criterion, size);
        let rss = model.rss.max(self.reduced.exact_rss * self.total_sum_of_squares());
        scoring.misfit.of(rss) + scoring.penalty(size, extra)
    }

    /// Searches for [`Query::best_by`].
    ///
    /// # Errors
    /// As for [`search`](Self::search).
    pub fn best_by(
        &self,
        criterion: Criterion,
        max_size: usize,
        limits: &Limits,
    ) -> Result<Outcome, RegressionError> {
        self.search(&Query::best_by(criterion, max_size), limits)
    }

    /// Searches for [`Query::best_of_each_size`].
    ///
    /// # Errors
    /// As for [`search`](Self::search).
    pub fn best_of_each_size(
        &self,
        sizes: RangeInclusive<usize>,
        limits: &Limits,
    ) -> Result<Outcome, RegressionError> {
        self.search(&Query::best_of_each_size(sizes), limits)
    }

    /// Finds the best models, and proves them unless a limit is reached. There is at least one.
    ///
    /// The largest sizes are left out if the search was stopped before it came to them, or if
    /// overlapping blocks or `max_columns` leave them no model.
    ///
    /// # Errors
    /// If a parameter is out of range, the sizes go below the forced terms or past
    /// [`largest_size`](Self::largest_size), or none of them has a model by the time that the search ends.
    pub fn search(&self, query: &Query, limits: &Limits) -> Result<Outcome, RegressionError> {
        if !(0.0..1.0).contains(&limits.gap) {
            return Err(RegressionError::InvalidGap(limits.gap));
        }
        let goal = self.goal(query)?;
        let report = |best: &Measured, gap, nodes| {
            if let Some(observer) = &limits.progress {
                observer(&self.progress(query.criterion, best, gap, nodes));
            }
        };
        let Found { findings, nodes, stopped } = search::run(&self.reduced, &goal, limits, &report);
        if findings.is_empty() {
            return Err(stopped
                .map_or(self.no_model(*query.sizes.start(), query), RegressionError::Stopped));
        }
        let tolerance = findings.iter().map(|f| f.model.tolerance).fold(LEAST_TOLERANCE, f64::max);
        let solutions = findings.iter().map(|finding| Solution {
            model: self.model(&finding.model),
            rank: finding.rank,
            rss_lower_bound: finding.rss_lower_bound * self.total_sum_of_squares(),
            gap: finding.gap,
            status: finding.status,
        });
        Ok(Outcome { solutions: solutions.collect(), nodes, tolerance })
    }

    /// The query in the search's terms, which leave out all that is forced.
    fn goal(&self, query: &Query) -> Result<Goal, RegressionError> {
        query.criterion.map(Criterion::validate).transpose()?;
        let (low, high) = (*query.sizes.start(), *query.sizes.end());
        let forced = self.reduced.forced.len();
        let needed = if query.criterion.is_some() { high..=low } else { low..=high };
        if !(1..=MAX_TOP).contains(&query.top) {
            return Err(RegressionError::InvalidTop(query.top));
        } else if low > high {
            return Err(RegressionError::NoSizes(low, high));
        } else if *needed.start() < forced {
            return Err(RegressionError::SizeBelowForced { size: *needed.start(), forced });
        } else if *needed.end() > self.largest_size() {
            return Err(RegressionError::SizeExceedsRank {
                size: *needed.end(),
                rank: self.rank(),
            });
        }
        let columns = query.max_columns.min(self.rank()).checked_sub(self.reduced.forced_columns());
        let max_columns = columns.ok_or_else(|| self.no_model(forced, query))?;
        let largest = (high - forced).min(self.reduced.most_free_terms(max_columns));
        if low > forced + largest {
            return Err(self.no_model(low, query));
        }
        let scoring = |c| self.scoring(c, largest).in_units_of(self.response_length());
        let sizes = low.saturating_sub(forced)..=largest;
        Ok(Goal { sizes, scoring: query.criterion.map(scoring), max_columns, top: query.top })
    }

    fn no_model(&self, size: usize, query: &Query) -> RegressionError {
        match query.max_columns < self.rank() {
            true => RegressionError::SizeExceedsColumns { size, max_columns: query.max_columns },
            false => RegressionError::SizeExceedsRank { size, rank: self.rank() },
        }
    }

    fn response_length(&self) -> f64 {
        self.lengths[self.reduced.response()]
    }

    fn scoring(&self, criterion: Criterion, largest: usize) -> Scoring {
        let counts = Counts {
            rows: self.rows,
            intercept_columns: self.rows - self.reduced.dimension,
            forced_terms: self.reduced.forced.len(),
            forced_columns: self.reduced.forced_columns(),
            candidates: self.reduced.candidates.len(),
        };
        criterion.scoring(counts, largest)
    }

    fn model(&self, measured: &Measured) -> Model {
        let mut terms = [&self.reduced.forced[..], &measured.terms].concat();
        terms.sort_unstable();
        Model {
            terms,
            columns: self.reduced.forced_columns() + measured.columns,
            rss: measured.rss * self.total_sum_of_squares(),
            ridge_penalty: measured.ridge_penalty * self.total_sum_of_squares(),
            exact_fit: measured.rss <= self.reduced.exact_rss,
        }
    }

    fn progress(
        &self,
        criterion: Option<Criterion>,
        best: &Measured,
        gap: f64,
        nodes: u64,
    ) -> Progress {
        let model = self.model(best);
        let Some(criterion) = criterion else {
            return Progress { nodes, gap, best: model.rss, bound: model.rss * (1.0 - gap) };
        };
        let best = self.score(criterion, &model);
        Progress { nodes, gap, best, bound: self.scoring(criterion, 0).least_score(best, gap) }
    }
}
