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
    refused(as_keywords(&error.to_string()))
}

fn as_keywords(message: &str) -> String {
    let respell = |word: &str| match word.strip_prefix("--") {
        Some("drop-missing") => "drop_missing=True".to_owned(),
        Some(option) => option.replace('-', "_"),
        None => word.to_owned(),
    };
    Vec::from_iter(message.split(' ').map(respell)).join(" ")
}

/// An `OSError` of the right kind, which names the file.
pub(crate) fn about_file(path: &Path, error: &io::Error) -> PyErr {
    io::Error::new(error.kind(), format!("{}: {error}", path.display())).into()
}

/// Adds what `remedy` has to say about the error, if anything.
pub(crate) fn with_remedy(
    remedy: fn(&DataError) -> Option<&'static str>,
) -> impl Fn(DataError) -> PyErr {
    move |error| match remedy(&error) {
        Some(remedy) => refused(format!("{error}; {}", as_keywords(remedy))),
        None => refused(error),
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
