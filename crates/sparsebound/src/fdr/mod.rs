//! Multiple testing, from p-values, z-scores, t statistics or log p-values.
//!
//! ```
//! use sparsebound::Cancel;
//! use sparsebound::fdr::{Kind, Options, fdr};
//!
//! let z = [0.3, -200.0, 0.9, -0.2, 4.0, 0.1, -1.7, 0.4];
//! let found = fdr(&z, &Options { kind: Kind::Z, ..Options::default() })?;
//! assert_eq!(found.support, [1, 4]);
//! let adjusted = found.adjusted(&z, &Cancel::new())?;
//! assert!(adjusted.at(4).get() < 0.05 && adjusted.at(6).get() > 0.05);
//! assert_eq!(adjusted.at(1).log10().round(), -8687.0);
//! # Ok::<(), sparsebound::fdr::FdrError>(())
//! ```

mod options;
mod result;
mod tiny;

use sparsebound_core::{Cancel, Level, NoiseLevel, StudentT};
use sparsebound_data::Vector;
pub use sparsebound_estimators::means::testing::{Adjusted, Probability, TestError};
use sparsebound_estimators::means::testing::{Decisions, Procedure, Statistic};
use sparsebound_estimators::means::{QUARTILE, Spread};

pub use self::options::{FdrError, Kind, Method, NullChoice, Options, Side};
pub use self::result::{Discoveries, Discovery};
use self::tiny::Tiny;
use crate::vector::{Checked, Null, NullCheck, OtherNull, missing_note};
use crate::words::counted;

/// Finds the discoveries among `values`, in which NaN is a missing value. Adjusted p-values for
/// all of them cost far more, and come from [`Discoveries::adjusted`].
///
/// # Errors
/// If an option or a value cannot be used.
pub fn fdr(values: &[f64], options: &Options) -> Result<Discoveries, FdrError> {
    fdr_with(values, options, &Cancel::new())
}

/// As [`fdr`].
///
/// # Errors
/// As for [`fdr`], or if it is cancelled.
pub fn fdr_with(
    values: &[f64],
    options: &Options,
    cancel: &Cancel,
) -> Result<Discoveries, FdrError> {
    test(values, Tiny::default(), options, cancel)
}

/// As [`fdr_with`], for a file's column. A p-value such as `1e-400` keeps its rank and its size.
///
/// # Errors
/// As for [`fdr_with`].
pub fn fdr_of_column(
    input: &Vector,
    options: &Options,
    cancel: &Cancel,
) -> Result<Discoveries, FdrError> {
    let tiny = input.tiny_logarithms().filter(|_| options.kind == Kind::P);
    test(input.values(), Tiny(tiny.collect()), options, cancel)
}

fn test(
    values: &[f64],
    tiny: Tiny,
    options: &Options,
    cancel: &Cancel,
) -> Result<Discoveries, FdrError> {
    options.check()?;
    let requirement = match options.kind {
        Kind::LogP => "the logarithm of a p-value is at most 0",
        _ => "a p-value must be between 0 and 1",
    };
    let range = statistic(options, Null::STANDARD)?.range();
    let checked = Checked { values, drop_missing: options.drop_missing, range, requirement };
    // Among packed values, a negative one would pass for a logarithm.
    if let Some(fault) = (!tiny.is_empty()).then(|| checked.first_fault()).flatten() {
        return Err(FdrError::Value(fault));
    }
    run(checked, tiny, options, cancel).map_err(|error| {
        let fault = (!cancel.is_cancelled()).then(|| checked.first_fault()).flatten();
        fault.map_or(error, FdrError::Value)
    })
}

fn run(
    checked: Checked<'_>,
    tiny: Tiny,
    options: &Options,
    cancel: &Cancel,
) -> Result<Discoveries, FdrError> {
    let (values, missing) = (checked.values, checked.missing(cancel)?);
    let present = values.len() - missing.len();
    let tests = options.tests.unwrap_or(present as u64);
    if present == 0 {
        return Err(FdrError::Empty);
    } else if tests < present as u64 {
        return Err(TestError::TooFewTests { present, tests }.into());
    }
    let (method, level) = (options.method.into(), Level::new(options.level)?);
    let decide = |null| -> Result<Decisions, FdrError> {
        let statistic = if tiny.is_empty() { statistic(options, null)? } else { Statistic::Packed };
        Ok(Procedure { statistic, method, level, tests }.decide(&tiny.pack(values), cancel)?)
    };
    let mut notes: Vec<String> = missing_note(&missing, values.len()).into_iter().collect();
    if !missing.is_empty() || tests > present as u64 {
        notes.push(match tests - present as u64 {
            0 => format!("The number of tests is {tests}: missing values do not count."),
            rest => format!("The number of tests is {tests}, of which {rest} count as p = 1."),
        });
    }

    // A file with fewer rows than tests is a selection of them, whose bulk says nothing of the null.
    let is_whole = tests <= values.len() as u64;
    if options.null == NullChoice::Empirical && !is_whole {
        return Err(FdrError::Conflict("an empirical null needs a row for every test"));
    }
    let (mut null, mut other_null) = (Null::STANDARD, None);
    if options.is_score() && is_whole {
        let quartile = options.df.map(StudentT::new).transpose()?.map_or(QUARTILE, |t| t.isf(0.25));
        let spread = Spread::measure(values, present, 0.0, quartile, cancel)?;
        let check = NullCheck::new(&spread, quartile, present);
        let other = match options.null {
            NullChoice::Theoretical => check.empirical,
            NullChoice::Empirical => std::mem::replace(&mut null, check.empirical),
        };
        if check.is_off_center(0.0) || options.kind == Kind::Z && check.is_off_scale(1.0) {
            other_null =
                decide(other).ok().map(|d| OtherNull { null: other, count: d.support.len() });
            notes.push(match (options.null, other_null) {
                (NullChoice::Empirical, Some(OtherNull { count, .. })) => {
                    format!("The theoretical null would give {}.", counted(count, NOUN[0], NOUN[1]))
                }
                _ => check.disagreement(other_null, NOUN),
            });
        }
    }

    let decisions = decide(null)?;
    if decisions.missing != missing.len() {
        // The caller finds the missing value, and names it.
        return Err(FdrError::Empty);
    }
    Ok(Discoveries::new(decisions, options, (values, tiny), missing, other_null, notes))
}

const NOUN: [&str; 2] = ["discovery", "discoveries"];

fn statistic(options: &Options, null: Null) -> Result<Statistic, FdrError> {
    Ok(match options.kind {
        Kind::P => Statistic::P,
        Kind::LogP => Statistic::LogP,
        Kind::Z | Kind::T => Statistic::Score {
            student: options.df.map(StudentT::new).transpose()?,
            tail: options.side.unwrap_or_default().into(),
            center: null.center,
            scale: NoiseLevel::new(null.sigma)
                .map_err(|_| FdrError::NoEmpiricalNull(null.sigma))?,
        },
    })
}
