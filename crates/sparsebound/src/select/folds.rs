//! Cross-validation: of each size, to choose one, and of the whole selection, to give its error.

use std::convert::identity;
use std::iter;

use rand::seq::SliceRandom;
use serde::Serialize;
use sparsebound_data::Dataset;
use sparsebound_estimators::subset::{Model, Problem, RegressionError, Solution};
use sparsebound_models::stream;

use super::clock::Clock;
use super::loss::{Estimate, Loss};
use super::plan::Plan;
use super::sample::Sample;
use super::search::{Run, unasked};
use super::shape::Shape;
use super::{Models, Options, SelectError, Status, Tally};

const DEFAULT_FOLDS: usize = 10;

/// The error of the whole selection on rows that it did not see.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CrossValidation {
    /// How many folds were run, and proved.
    pub folds: Tally,
    /// The error over those that were run.
    #[serde(flatten)]
    pub error: Estimate,
}

/// The cross-validated error of the best model of each size.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SizeErrors {
    /// How many folds were run, and proved.
    pub folds: Tally,
    /// The sizes that every fold reached, in increasing order.
    pub sizes: Vec<SizeError>,
}

/// The cross-validated error of the best model of one size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SizeError {
    /// The number of terms.
    pub size: usize,
    /// Its error.
    #[serde(flatten)]
    pub error: Estimate,
}

impl SizeErrors {
    pub(super) fn of(&self, size: usize) -> Option<Estimate> {
        self.sizes.iter().find(|entry| entry.size == size).map(|entry| entry.error)
    }

    /// The smallest of the sizes whose error is lowest, rounding apart.
    pub(super) fn best_size(&self) -> usize {
        let lowest = self.sizes.iter().map(|entry| entry.error.mse).fold(f64::INFINITY, f64::min);
        let enough = lowest * (1.0 + 1e-9) + 1e-18 * self.sizes[0].error.mse;
        self.sizes.iter().find(|entry| entry.error.mse <= enough).unwrap_or(&self.sizes[0]).size
    }
}

/// The rows of each fold.
pub(super) struct Folds(Vec<Vec<usize>>);

impl Folds {
    /// The number of folds that `data` and `options` call for.
    pub(super) fn count_for(data: &Dataset, options: &Options) -> Result<usize, SelectError> {
        let rows = data.y.len();
        let given = data.folds.as_ref().and_then(|labels| Some(labels.iter().max()? + 1));
        match (given, options.folds) {
            (Some(given), Some(asked)) if given != asked => {
                Err(SelectError::FoldsDiffer { asked, given })
            }
            (given, asked) => match given.or(asked).unwrap_or(DEFAULT_FOLDS.min(rows)) {
                folds if (2..=rows).contains(&folds) => Ok(folds),
                folds => Err(SelectError::FoldCount { folds, rows }),
            },
        }
    }

    /// The data set's own folds, or else random ones whose sizes differ by at most one.
    pub(super) fn new(data: &Dataset, order: &[usize], count: usize, seed: u64) -> Self {
        let mut folds = vec![Vec::new(); count];
        if let Some(labels) = &data.folds {
            labels.iter().enumerate().for_each(|(row, &label)| folds[label].push(row));
        } else {
            let mut order = order.to_vec();
            order.shuffle(&mut stream(seed, 0));
            order.iter().enumerate().for_each(|(place, &row)| folds[place % count].push(row));
        }
        Self(folds)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The same folds, for a copy of the data whose rows are in this order.
    pub(super) fn reordered(&self, order: &[usize]) -> Self {
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        Self(self.0.iter().map(|rows| rows.iter().map(|&row| places[row]).collect()).collect())
    }

    /// The other folds, merged into no more than the usual number to bound the work.
    fn without(&self, fold: usize) -> Self {
        let count = DEFAULT_FOLDS.min(self.len() - 1);
        let mut folds = vec![Vec::new(); count];
        for (place, rows) in self.0[..fold].iter().chain(&self.0[fold + 1..]).enumerate() {
            folds[place % count].extend(rows);
        }
        Self(folds)
    }
}

/// One fold: a problem without its rows, and the means to measure a model on them.
struct Fold<'a> {
    index: usize,
    whole: &'a Sample<'a>,
    training: &'a Sample<'a>,
    problem: &'a Problem<'a>,
    held_out: &'a [usize],
}

impl Fold<'_> {
    fn loss(&self, Model { terms, .. }: &Model) -> Result<Loss, SelectError> {
        let fitted = self.training.fitted(terms, &self.problem.fit(terms)?, self.held_out);
        Ok(self.whole.loss(self.held_out, fitted))
    }
}

impl Run<'_> {
    /// The error of each size that the plan allows, unless there was no time for even one fold.
    pub(super) fn size_errors(
        &self,
        plan: &Plan,
        clock: &Clock,
    ) -> Result<Option<SizeErrors>, SelectError> {
        let smallest = match self.options.models {
            Models::OfSize(size) => size,
            _ => plan.shape.forced_terms,
        };
        let at_every_size = |loss| vec![loss; plan.max_size + 1 - smallest];
        let (losses, folds) =
            self.in_each_fold("choosing the size: fold", clock, at_every_size, |fold, clock| {
                // A fold has fewer rows, and so may lack the rank for the largest sizes.
                let largest = plan.max_size.min(fold.problem.largest_size()).max(smallest);
                let limits = unasked(&Shape::new(fold.training, fold.problem), clock);
                let solutions =
                    fold.problem.search(&self.by_size(smallest..=largest), &limits)?.solutions;
                let status =
                    solutions.iter().map(|s| s.status.into()).fold(Status::Optimal, Status::max);
                let mut losses = Vec::new();
                for (size, Solution { model, .. }) in iter::zip(smallest.., &solutions) {
                    if clock.stop_reason().is_some() {
                        return Ok(None);
                    } else if model.terms.len() == size {
                        losses.push(fold.loss(model)?);
                    }
                }
                Ok(Some((losses, status)))
            })?;
        let reached = losses.iter().map(Vec::len).min().unwrap_or(0);
        let sizes = (0..reached).map(|index| SizeError {
            size: smallest + index,
            error: Estimate::pooled(&Vec::from_iter(losses.iter().map(|fold| fold[index]))),
        });
        Ok((reached > 0).then(|| SizeErrors { folds, sizes: sizes.collect() }))
    }

    /// Repeats the whole selection in each fold. The estimate is `None` if none was run.
    pub(super) fn cross_validate(
        &self,
        plan: &Plan,
        clock: &Clock,
    ) -> Result<(Option<CrossValidation>, Tally), SelectError> {
        let options = plan.to_repeat(self.options);
        let (losses, folds) =
            self.in_each_fold("cross-validating: fold", clock, identity, |fold, clock| {
                let models = match options.models {
                    Models::OfSize(size) => Models::OfSize(size.min(fold.problem.largest_size())),
                    other => other,
                };
                let inner =
                    self.folds.filter(|_| plan.objective.is_none()).map(|f| f.without(fold.index));
                let options = &Options { models, ..options.clone() };
                let run = Run {
                    sample: fold.training,
                    problem: fold.problem,
                    options,
                    folds: inner.as_ref(),
                };
                let found = run.select(clock)?;
                let status = found.overall_status();
                // A search that was interrupted did not have its share of the time.
                let is_fair = status != Status::Interrupted;
                Ok(is_fair.then_some((fold.loss(&found.selected.model)?, status)))
            })?;
        let error = (!losses.is_empty()).then(|| Estimate::pooled(&losses));
        Ok((error.map(|error| CrossValidation { folds, error }), folds))
    }

    /// Runs `job` on each fold. Where the response is constant in the other rows, every model
    /// predicts that constant, and `if_constant` turns its loss into the result.
    fn in_each_fold<T: Send>(
        &self,
        what: &'static str,
        clock: &Clock,
        if_constant: impl Fn(Loss) -> T + Sync,
        job: impl Fn(&Fold, &Clock) -> Result<Option<(T, Status)>, SelectError> + Sync,
    ) -> Result<(Vec<T>, Tally), SelectError> {
        let folds = &self.folds.expect("folds are made for whatever needs them").0;
        let attempt = |index: usize, clock: &Clock| {
            let (whole, held_out) = (self.sample, &folds[index]);
            let outcome = whole.holding_out(held_out, clock, |training, problem| {
                job(&Fold { index, whole, training, problem, held_out }, clock)
            });
            match outcome {
                Err(SelectError::Search(RegressionError::ConstantResponse)) => {
                    let loss =
                        whole.loss(held_out, iter::repeat(whole.first_response_outside(held_out)));
                    Ok(Some((if_constant(loss), Status::Optimal)))
                }
                other => other.map(Option::flatten),
            }
        };
        let results = clock.repeat((what, folds.len()), u32::MAX, |index, clock| {
            attempt(index, clock).map_err(|error| SelectError::InFold(index + 1, Box::new(error)))
        })?;
        let (results, statuses): (Vec<T>, Vec<Status>) = results.into_iter().unzip();
        Ok((results, Tally::new(folds.len(), &statuses, clock)))
    }
}
