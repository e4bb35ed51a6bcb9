//! Penalised paths: the Lasso and the elastic net, the relaxed Lasso, SLOPE, MCP, SCAD and forward
//! selection.
//!
//! With residuals `r`, weights `w`, and coefficients `b` on columns of variance 1, each fit
//! minimises `Σ w r² / (2 Σ w)` plus
//! ```text
//! lasso    α (ρ |b|₁ + (1 − ρ) |b|²/2), where ρ is the l1 ratio
//! slope    α Σ λᵢ |b|₍ᵢ₎, where λᵢ is the upper q i/(2p) quantile of the normal law
//! mcp      Σ ∫₀^|bⱼ| (α − t/γ)₊ dt
//! scad     Σ ∫₀^|bⱼ| min(α, (γα − t)₊/(γ − 1)) dt
//! ```
//! The data set's forced terms are not penalised.
//! ```
//! use sparsebound::data::{Dataset, Schema};
//! use sparsebound::fit::{Options, Status, fit};
//!
//! // On orthogonal columns of variance 1, the Lasso takes alpha off each slope: 3 and 0.5.
//! let file = "a,b,y\n1,1,3.5\n1,-1,2.5\n-1,1,-2.5\n-1,-1,-3.5\n";
//! let data = Dataset::read(file.as_bytes(), &Schema::new("y"))?;
//! let result = fit(&data, &Options { alpha: vec![1.0], ..Options::default() })?;
//! assert_eq!(result.status, Status::Converged);
//! let coefficients = result.selected.unwrap().coefficients;
//! assert!(matches!(&coefficients[..], [(name, b)] if name == "a" && (b - 2.0).abs() < 1e-9));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod describe;
mod memory;
mod names;
mod options;
mod result;
mod run;
mod show;

use sparsebound_core::NoiseLevel;
use sparsebound_data::Dataset;

pub use names::{Coefficients, TermNames};
pub use options::{Choice, Options, Penalty};
pub use result::{Fit, Point, Selected, Summary};

pub use crate::regression::{
    Assessment, DEFAULT_REPEATS, Estimate, Extras, JobError as FitError, Observer, Progress,
    Status, Tally, TermFrequency, TestError,
};

use crate::regression::Clock;
use run::Run;

/// Fits a path to `data` and, if the options say how, selects one of its fits.
///
/// Folds run on the caller's rayon pool. Running out of time is not an error: the result's
/// [`Status`] says so.
///
/// # Errors
/// If an option is out of range or does not apply, or the data allow no regression.
pub fn fit(data: &Dataset, options: &Options) -> Result<Fit, FitError> {
    fit_with(data, options, &Extras::default())
}

/// [`fit`], with test data, a way to cancel, or an observer of progress.
///
/// # Errors
/// As for [`fit`], and if the test data have a level that the selected fit has not seen.
pub fn fit_with(data: &Dataset, options: &Options, extras: &Extras) -> Result<Fit, FitError> {
    options.check()?;
    let clock = Clock::start(data, options.time_limit.unwrap_or(f64::INFINITY), extras);
    extras.check(data)?;
    run_phases(data, options, extras, &clock).map_err(|error| error.named(data))
}

fn run_phases(
    data: &Dataset,
    options: &Options,
    extras: &Extras,
    clock: &Clock,
) -> Result<Fit, FitError> {
    let needs_model = options.needs_model || options.assess.is_some() || extras.test.is_some();
    let run = Run::new(data, options, needs_model, clock)?;
    let share = if options.assess.is_some() { 0.5 } else { 1.0 };
    let found = run.fit(None, &clock.phase(share))?;
    let mut fit = describe::describe(&run, found);
    if let Some(test) = extras.test {
        fit.add_test(data, test, clock)?;
    }
    if let (Some(repeats), Some(selected)) = (options.assess, &fit.selected) {
        let Some(sigma) = selected.residual_sd.map(NoiseLevel::new).transpose()? else {
            let note = "The fit leaves no residuals, so an assessment has no noise to draw.";
            fit.notes.push(note.to_owned());
            return Ok(fit);
        };
        let (picks, tally) = run.redraw(&fit.path[selected.index], (sigma, repeats), clock)?;
        fit.assessment = Assessment::new(data, selected.terms.indices(), sigma, &picks, tally);
        tally.record("repeats of the assessment", &mut fit.status, &mut fit.notes);
    }
    Ok(fit)
}
