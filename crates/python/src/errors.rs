//! The library's errors as Python's exceptions.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use sparsebound::data::DataError;

/// A `ValueError` with the library's message.
pub(crate) fn refused(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// As [`refused`], for a message that may name the command's options: `--max-size` is `max_size`.
pub(crate) fn respelt(error: impl Display) -> PyErr {
    let respell = |word: &str| match word.strip_prefix("--") {
        Some(option) => option.replace('-', "_"),
        None => word.to_owned(),
    };
    refused(Vec::from_iter(error.to_string().split(' ').map(respell)).join(" "))
}

/// An `OSError` of the right kind, which names the file.
pub(crate) fn about_file(path: &Path, error: &io::Error) -> PyErr {
    io::Error::new(error.kind(), format!("{}: {error}", path.display())).into()
}

/// Adds the parameter, if there is one, that gets past `error`.
pub(crate) fn with_remedy(error: DataError) -> PyErr {
    let remedy = match error {
        DataError::NotANumber(_) | DataError::NumberAmongText(_) => {
            "correct the data, or name the column in factor or exclude"
        }
        DataError::ForcedSetAside(_) => "to use text as categories, name it in factor too",
        DataError::SimilarLevels(..) => "make them agree, or keep them apart with factor",
        DataError::NoCompleteRows(_) | DataError::TooManyLevels { .. } => "exclude leaves it out",
        _ => return with_remedy_for_new_data(error),
    };
    refused(format!("{error}; {remedy}"))
}

/// As [`with_remedy`], for data whose columns a model has already fixed.
pub(crate) fn with_remedy_for_new_data(error: DataError) -> PyErr {
    match error {
        DataError::Missing { .. } => {
            refused(format!("{error}; drop_missing=True leaves out the rows with NaN"))
        }
        _ => refused(error),
    }
}

/// Turns a panic into an ordinary exception. PyO3's own would get past `except Exception`.
pub(crate) fn guarded<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or(panic.downcast_ref().copied()).unwrap_or("its cause is unknown");
        Err(PyRuntimeError::new_err(format!("this is a bug in sparsebound: {cause}")))
    })
}
