//! The native half of the Python package `sparsebound`. It converts, calls the library, and
//! converts back; signatures and docstrings are in the Python half.
//!
//! It is empty without the feature `extension`, which maturin turns on.

#![cfg(feature = "extension")]

mod bounds;
mod columns;
mod denoise;
mod errors;
mod fdr;
mod fit;
mod job;
mod kept;
mod keywords;
mod model;
mod output;
mod plan;
mod pool;
mod regression;
mod select;
mod simulate;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        bounds::{Quantity, quantities, survey},
        columns::Block,
        denoise::{Denoised, denoise},
        fdr::{Discoveries, fdr},
        fit::fit,
        model::Model,
        output::{Output, draw_table, write_file},
        plan::plan,
        select::select,
        simulate::{merge, rule_options, run_study},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `sparsebound` command, and gives its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, args: Vec<OsString>) -> PyResult<u8> {
        let status = py.detach(|| crate::errors::guarded(|| Ok(sparsebound_cli::run(args))));
        // Python's exit knows nothing of Rust's buffer. The command reports its own failures.
        let _ = std::io::stdout().flush();
        status
    }
}
