//! The best subset of a table's columns, and how much of that is proved.
//!
//! With `n` rows, `p` candidate terms, `k` terms chosen and `c` coefficients, intercept included:
//! ```text
//! bic      n ln(RSS/n) + c ln n           aic   n ln(RSS/n) + 2c
//! ebic     bic + 2 g ln C(p, k)           cp    RSS/σ² + 2c − n
//! minimax  RSS/σ² + γ Σ_{i≤k} ln(p/i), plus 2 for each column of a factor after its first
//! cv       the mean squared error, on held-out folds, of the best model of size k in the others
//! ```
//! Forced terms are left out of `p` and `k`.

mod assess;
mod folds;

mod notes;
mod options;
mod plan;
mod replicate;
mod result;
mod sample;
mod search;
mod shape;
mod show;

use std::cell::LazyCell;

use sparsebound_core::NoiseLevel;
use sparsebound_data::Dataset;
use sparsebound_estimators::subset::{self, MAX_ORDER, Problem, RegressionError};

pub use folds::{CrossValidation, SizeError, SizeErrors};
pub use options::{Criterion, Models, Options};
pub use result::{Ranked, Selected, Selection};

pub use crate::regression::{
    Assessment, DEFAULT_REPEATS, Estimate, Extras, JobError as SelectError, Observer, Progress,
    Status, Tally, TermFrequency, TestError,
};

use crate::regression::{Clock, Folds, Rows};
use crate::room::Room;
pub(crate) use replicate::Selector;
use result::Describer;
use sample::Sample;
use search::{Found, Run};

const DEFAULT_SECONDS: f64 = 60.0;

/// Searches `data` for the best model, on the caller's rayon pool.
///
/// Running out of time is not an error: the result's [`Status`] says what is proved.
///
/// # Errors
/// If an option is out of range, a size is above the rank, or sigma is needed and unknown.
pub fn select(data: &Dataset, options: &Options) -> Result<Selection, SelectError> {
    select_with(data, options, &Extras::default())
}

/// [`select`], with test data, a way to cancel, or an observer of progress.
///
/// # Errors
/// As for [`select`], and if the test data have a level that the selected model has not seen.
pub fn select_with(
    data: &Dataset,
    options: &Options,
    extras: &Extras,
) -> Result<Selection, SelectError> {
    options.check()?;
    let seconds = options.time_limit.unwrap_or(DEFAULT_SECONDS);
    let clock = Clock::start(data, seconds, extras).with_gap(options.gap);
    extras.check(data)?;
    check_room(data, options.ridge)?;
    let sample = Sample::new(data, options.ridge);
    let selection = match sample.problem(&clock) {
        Ok(problem) => run_phases(data, &sample, &problem, options, extras, &clock),
        Err(RegressionError::Stopped(status)) => return unsearched(data, options, status),
        Err(error) => Err(error.into()),
    };
    selection.map_err(|error| error.named(data))
}

/// Refuses a search whose first matrices would not fit.
fn check_room(data: &Dataset, ridge: f64) -> Result<(), SelectError> {
    const BYTES_FOR_A_COLUMN: f64 = 512.0;
    let (rows, columns) = data.x.shape();
    let order = rows.min(columns);
    // The search refuses that on any machine, and says so.
    if order > MAX_ORDER {
        return Ok(());
    }
    // With a ridge, wide data are read in place and screened in 16 bits.
    let matrices = if ridge > 0.0 && columns > rows { 0.25 } else { 1.5 };
    let bytes = columns as f64 * (8.0 * matrices * order as f64 + BYTES_FOR_A_COLUMN);
    Room::new(bytes, || format!("a search on {rows} rows and {columns} columns"))?;
    Ok(())
}

/// The selection, its cross-validation and its assessment. Each may use half of the time that is
/// left if another follows.
fn run_phases(
    data: &Dataset,
    sample: &Sample,
    problem: &Problem,
    options: &Options,
    extras: &Extras,
    clock: &Clock,
) -> Result<Selection, SelectError> {
    let (validates, assesses) =
        (options.folds.is_some() || data.folds.is_some(), options.assess.is_some());
    let tunes = options.criterion == Some(Criterion::Cv);
    let count = (validates || tunes).then(|| Folds::count_for(data, options.folds)).transpose()?;
    // Made when first needed. If condensing takes most of the time, so would any one fold.
    let rows =
        LazyCell::new(|| Rows::new(data, count, options.seed, clock).condense(&clock.phase(0.8)));
    let resampled = LazyCell::new(|| sample.on(&rows));
    let plain = Run { sample, problem, options, folds: None };
    let resampling = || Run { sample: &resampled, folds: rows.folds.as_ref(), ..plain };
    let run = if tunes { resampling() } else { plain };

    let testing = if extras.test.is_some() { 0.95 } else { 1.0 };
    let found = &run.select(&clock.phase(if validates || assesses { 0.5 } else { testing }))?;
    let mut selection =
        Describer { data, problem, options, found }.selection(extras.test, clock)?;
    if validates {
        let run = resampling();
        add_validation(&mut selection, run, found, &clock.phase(if assesses { 0.5 } else { 1.0 }))?;
    }
    if let Some(repeats) = options.assess {
        let sigma = options.sigma.map(NoiseLevel::get).or(selection.selected.residual_sd);
        let Some(sigma) = sigma.map(NoiseLevel::new).transpose()? else {
            let note =
                "The fit is exact, so an assessment has no noise to draw unless sigma is given.";
            selection.notes.push(note.to_owned());
            return Ok(selection);
        };
        let (picks, tally) = resampling().redraw(found, (sigma, repeats), &rows, clock)?;
        let truth = &found.selected.model.terms;
        selection.assessment = Assessment::new(data, truth, sigma, &picks, tally);
        tally.record("repeats of the assessment", &mut selection.status, &mut selection.notes);
    }
    Ok(selection)
}

fn add_validation(
    selection: &mut Selection,
    run: Run,
    found: &Found,
    clock: &Clock,
) -> Result<(), SelectError> {
    if found.size_errors.is_some() && run.folds.is_some_and(|folds| folds.len() == 2) {
        let note =
            "Two folds can choose the size, but it takes three to give the error of choosing it.";
        selection.notes.push(note.to_owned());
        return Ok(());
    }
    let (validation, tally) = run.cross_validate(&found.plan, clock)?;
    selection.cross_validation = validation;
    tally.record("folds of the cross-validation", &mut selection.status, &mut selection.notes);
    Ok(())
}

/// What is known when even the factorisation was stopped: the model of the forced terms alone.
fn unsearched(
    data: &Dataset,
    options: &Options,
    status: subset::Status,
) -> Result<Selection, SelectError> {
    let forced = &data.forced_only();
    let Options { ridge, l0, .. } = *options;
    let options = &Options { ridge, l0, ..Options::default() };
    let (sample, extras) = (&Sample::new(forced, ridge), &Extras::default());
    let clock = &Clock::start(forced, f64::INFINITY, extras);
    let problem = &sample.problem(clock).map_err(|error| SelectError::from(error).named(forced))?;
    let mut found = Run { sample, problem, options, folds: None }.select(clock)?;
    for solution in found.listed.solutions.iter_mut().chain([&mut found.selected]) {
        (solution.status, solution.gap) = (status, 1.0);
    }
    let describer = Describer { data: forced, problem, options, found: &found };
    let mut selection = describer.selection(None, clock).map_err(|error| error.named(forced))?;
    selection.candidates = data.terms.len();
    selection.notes.push(format!(
        "Nothing was searched, tested or assessed: {} before the data were factorised.",
        selection.status.cause(),
    ));
    Ok(selection)
}
