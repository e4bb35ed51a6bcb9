//! What [`select`](crate::select) and [`fit`](crate::fit) have in common: statuses, errors, folds,
//! the time limit, and the description of the model that they choose.

mod assessment;
mod clock;
mod error;
mod folds;
mod loss;
pub(crate) mod notes;
mod rows;
mod selected;
pub(crate) mod show;
mod status;

use std::sync::Arc;

use sparsebound_core::{Cancel, InvalidParameter, require};
use sparsebound_data::{Dataset, NewData};
use sparsebound_estimators::subset::Intercept;

pub use assessment::{Assessment, DEFAULT_REPEATS, TermFrequency};
pub use clock::Progress;
pub use error::JobError;
pub use loss::{Estimate, TestError};
pub use selected::Selected;
pub use status::{Status, Tally};

pub(crate) use assessment::repeat_selection;
pub(crate) use clock::Clock;
pub(crate) use folds::Folds;
pub(crate) use loss::Loss;
pub(crate) use rows::Rows;

const MOST_REPEATS: usize = 100_000;

/// What a job may be given besides its data and options.
#[derive(Clone, Default)]
pub struct Extras<'a> {
    /// Rows on which to measure the error, read with the data set's `encoding` and `test_reading`.
    pub test: Option<&'a NewData>,
    /// Stops the work, and leaves the best result so far.
    pub cancel: Option<Cancel>,
    /// Whom to tell of progress.
    pub progress: Option<Observer>,
}

/// Is told of progress, on any thread and possibly very often.
pub type Observer = Arc<dyn Fn(&Progress) + Send + Sync>;

impl Extras<'_> {
    /// Checks that there is something to select from, and that the test data suit it.
    pub(crate) fn check(&self, data: &Dataset) -> Result<(), JobError> {
        if data.terms.is_empty() {
            return Err(JobError::NoCandidates);
        }
        if self.test.is_some_and(|test| test.y.is_none() || test.encoding() != &data.encoding) {
            return Err(JobError::ForeignTest);
        }
        Ok(())
    }
}

pub(crate) fn intercept(is_fitted: bool) -> Intercept {
    if is_fitted { Intercept::Fitted } else { Intercept::Absent }
}

/// Checks an option, if it was given.
pub(crate) fn check(
    name: &'static str,
    requirement: &'static str,
    value: Option<f64>,
    is_valid: impl Fn(f64) -> bool,
) -> Result<(), InvalidParameter> {
    value.map_or(Ok(()), |value| require(is_valid(value), name, requirement, value))
}

/// Checks the time limit, and the repeats of an assessment.
pub(crate) fn check_effort(
    seconds: Option<f64>,
    repeats: Option<usize>,
) -> Result<(), InvalidParameter> {
    check("the time limit", "at least 0 seconds", seconds, |time| time >= 0.0)?;
    let (repeats, allowed) = (repeats.map(|count| count as f64), 1.0..=MOST_REPEATS as f64);
    check("the number of repeats", "from 1 to 100000", repeats, |r| allowed.contains(&r))
}
