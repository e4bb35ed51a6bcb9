//! Cross-validation: of each size, to choose one, and of the whole selection, to give its error.

use std::convert::identity;
use std::iter;

use serde::Serialize;

use sparsebound_estimators::subset::{Model, Problem, RegressionError, Solution};

use super::plan::Plan;
use super::sample::Sample;
use super::search::{Run, unasked};
use super::shape::Shape;
use super::{Models, Options, SelectError, Status, Tally};
use crate::regression::{Clock, Estimate, Loss};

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
        let best = Estimate::first_lowest(self.sizes.iter().map(|entry| &entry.error));
        self.sizes[best.unwrap_or(0)].size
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
        let folds = self.folds.expect("folds are made for whatever needs them");
        let attempt = |index: usize, clock: &Clock| {
            let (whole, held_out) = (self.sample, folds.rows(index));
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
