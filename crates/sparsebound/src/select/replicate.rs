//! The selection as an estimator in a study, with every default that it has on real data.

use sparsebound_core::{Cancel, Terms};
use sparsebound_experiments::{Estimator, Outcome, RegressionSample};

use super::sample::Sample;
use super::search::Run;
use super::shape::Shape;
use super::{Criterion, Options, SelectError, Status};
use crate::regression::{Clock, Folds};

/// Fits no intercept, and is limited by nodes, so that it does not depend on the machine's load.
pub(crate) struct Selector {
    /// Cross-validation, if it is the criterion, has their `folds`.
    pub(crate) options: Options,
    /// The most in each search.
    pub(crate) nodes: u64,
    pub(crate) cancel: Cancel,
}

impl Selector {
    /// The default criterion, and cap on the size, for so many rows and single columns.
    pub(crate) fn defaults(rows: usize, columns: usize) -> (Criterion, usize) {
        let shape = Shape::plain(rows, columns);
        (shape.criterion(), shape.cap())
    }

    fn select(&self, drawn: &RegressionSample, beta: &mut [f64]) -> Result<Outcome, SelectError> {
        let terms = Terms::single_columns(beta.len());
        let (sample, options) = (&Sample::drawn(drawn, &terms), &self.options);
        let clock = &Clock::of_nodes(self.nodes, self.cancel.clone());
        let problem = &sample.problem(clock)?;
        let folds = options.folds.map(|count| Folds::in_turn(drawn.y.len(), count));
        let found = Run { sample, problem, options, folds: folds.as_ref() }.select(clock)?;
        beta.copy_from_slice(&problem.fit(&found.selected.model.terms)?.coefficients);
        Ok(if found.status() == Status::Optimal { Outcome::Solved } else { Outcome::Unproved })
    }
}

impl Estimator<RegressionSample> for Selector {
    fn estimate(&self, sample: &RegressionSample, beta: &mut [f64]) -> Outcome {
        self.select(sample, beta).into()
    }
}
