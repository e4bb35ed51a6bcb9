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
mod clock;
mod error;
mod folds;
mod loss;
mod notes;
mod options;
mod plan;
mod result;
mod sample;
mod search;
mod shape;
mod show;
mod status;

use sparsebound_core::NoiseLevel;
use sparsebound_data::Dataset;
use sparsebound_estimators::subset::{self, Problem, RegressionError};

pub use assess::{Assessment, TermFrequency};
pub use clock::Progress;
pub use error::SelectError;
pub use folds::{CrossValidation, SizeError, SizeErrors};
pub use loss::{Estimate, TestError};
pub use options::{Criterion, DEFAULT_REPEATS, Extras, Models, Observer, Options};
pub use result::{Ranked, Selected, Selection};
pub use status::{Status, Tally};

use clock::Clock;
use folds::Folds;
use result::Describer;
use sample::Sample;
use search::{Found, Run};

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
    let clock = Clock::start(data, options, extras);
    if data.terms.is_empty() {
        return Err(SelectError::NoCandidates);
    }
    if extras.test.is_some_and(|test| test.y.is_none() || test.encoding() != &data.encoding) {
        return Err(SelectError::ForeignTest);
    }
    let sample = Sample::new(data, options.ridge);
    let selection = match sample.problem(&clock) {
        Ok(problem) => run_phases(data, &sample, &problem, options, extras, &clock),
        Err(RegressionError::Stopped(status)) => return unsearched(data, options, status),
        Err(error) => Err(error.into()),
    };
    selection.map_err(|error| error.named(data))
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
    let needs_folds = validates || options.criterion == Some(Criterion::Cv);
    let count = needs_folds.then(|| Folds::count_for(data, options)).transpose()?;
    let order = if needs_folds || assesses { sample.canonical_order() } else { Vec::new() };
    let folds = count.map(|count| Folds::new(data, &order, count, options.seed));
    let run = Run { sample, problem, options, folds: folds.as_ref() };

    let testing = if extras.test.is_some() { 0.95 } else { 1.0 };
    let found = &run.select(&clock.phase(if validates || assesses { 0.5 } else { testing }))?;
    let mut selection =
        Describer { data, problem, options, found }.selection(extras.test, clock)?;
    if validates {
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
        let (picks, tally) = run.redraw(found, (sigma, repeats), &order, clock)?;
        let truth = &found.selected.model.terms;
        selection.assessment =
            (tally.run > 0).then(|| Assessment::new(data, truth, sigma, &picks, tally));
        selection.record(tally, "repeats of the assessment");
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
    selection.record(tally, "folds of the cross-validation");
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
    let options = &Options { ridge, l0, time_limit: Some(f64::INFINITY), ..Options::default() };
    let (sample, extras) = (&Sample::new(forced, ridge), &Extras::default());
    let clock = &Clock::start(forced, options, extras);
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

impl Selection {
    fn record(&mut self, tally: Tally, what: &str) {
        self.notes.extend(tally.shortfall(what));
        if tally.status.was_stopped() {
            self.status = self.status.max(tally.status);
        }
    }
}
