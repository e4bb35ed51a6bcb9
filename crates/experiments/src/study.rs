//! Running a study, whatever its model.

use std::ops::Range;

use sparsebound_models::{Stream, stream};

use crate::blocks::{average_each, tally, tally_block};
use crate::{Average, Ledger, Score, StudyError, Summary};

/// A model, and estimators that all see the same draws from it.
///
/// Results come in the order in which the estimators were added.
pub trait Study: Sync {
    /// Memory that one thread reuses from replicate to replicate.
    type Scratch: Default;

    /// The number of estimators.
    fn estimator_count(&self) -> usize;

    /// Draws one replicate from `rng`, and scores each estimator on it.
    ///
    /// # Errors
    /// If the model cannot be drawn from within its limits, or a loss is out of range.
    fn score(
        &self,
        rng: &mut Stream,
        scratch: &mut Self::Scratch,
    ) -> Result<Vec<Score>, StudyError>;

    /// Reruns one replicate alone: the scores that [`run`](Self::run) saw for it, counting from 0.
    ///
    /// # Errors
    /// As for [`score`](Self::score).
    fn replicate(&self, seed: u64, replicate: u64) -> Result<Vec<Score>, StudyError> {
        self.score(&mut stream(seed, replicate), &mut Self::Scratch::default())
    }

    /// Summarises each estimator over `replicates` replicates.
    ///
    /// # Errors
    /// If there are no replicates, or as for [`score`](Self::score).
    fn run(&self, seed: u64, replicates: u64) -> Result<Vec<Summary>, StudyError> {
        self.run_while(seed, 0..replicates, || true)
    }

    /// As [`run`](Self::run) for these `replicates`, but asks `proceed` after each, on any thread.
    /// If it refuses one, the summaries hold just the replicates before that one, possibly none.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    fn run_while(
        &self,
        seed: u64,
        replicates: Range<u64>,
        proceed: impl Fn() -> bool + Sync,
    ) -> Result<Vec<Summary>, StudyError> {
        tally(replicates, self.estimator_count(), |block, scratch| {
            self.run_block(seed, block, scratch, &proceed)
        })
    }

    /// As [`run_while`](Self::run_while), but on this thread alone, and in a form that can be joined
    /// to other blocks without changing a bit.
    ///
    /// # Errors
    /// As for [`score`](Self::score).
    fn run_block(
        &self,
        seed: u64,
        replicates: Range<u64>,
        scratch: &mut Self::Scratch,
        proceed: impl Fn() -> bool,
    ) -> Result<Vec<Ledger>, StudyError> {
        tally_block(replicates, self.estimator_count(), proceed, |replicate| {
            let scores = self.score(&mut stream(seed, replicate), scratch)?;
            Ok(scores.into_iter().map(move |score| Summary::of(replicate, score)))
        })
    }

    /// Averages other statistics of a replicate's scores, such as the chance of an event, or a
    /// difference between two estimators, whose standard error gains from their common draws.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    fn average<const N: usize>(
        &self,
        seed: u64,
        replicates: u64,
        statistics: impl Fn(&[Score]) -> [f64; N] + Sync,
    ) -> Result<[Average; N], StudyError> {
        average_each(replicates, |replicate, scratch| {
            Ok(statistics(&self.score(&mut stream(seed, replicate), scratch)?))
        })
    }
}
