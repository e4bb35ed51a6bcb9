//! Multiple testing.

use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use sparsebound::fdr::{FdrError, Options, TestError, fdr_with};

use crate::errors::{refused, respelt};
use crate::job;
use crate::kept::Kept;
use crate::keywords::Keywords;
use crate::output::{Moved, Output, indices};

#[pyclass(module = "sparsebound._native", frozen)]
pub(crate) struct Discoveries {
    found: Arc<sparsebound::fdr::Discoveries>,
    values: Kept,
}

#[pyfunction]
pub(crate) fn fdr<'py>(
    values: PyReadonlyArray1<'py, f64>,
    keywords: Keywords<'py>,
) -> PyResult<Discoveries> {
    let defaults = Options::default();
    let options = Options {
        kind: keywords.choice("kind")?.unwrap_or(defaults.kind),
        df: keywords.get("df")?,
        side: keywords.choice("side")?,
        null: keywords.choice("null")?.unwrap_or(defaults.null),
        level: keywords.get("level")?.unwrap_or(defaults.level),
        method: keywords.choice("method")?.unwrap_or(defaults.method),
        tests: keywords.count("tests")?,
        drop_missing: keywords.flag("drop_missing")?,
    };
    let (kept, values) = (Kept::new(&values)?, values.as_slice()?);
    job::run_unless_brief(values.len() <= job::BRIEF_TO_SCAN, &keywords, |job| {
        let found = fdr_with(values, &options, &job.cancel).map_err(respelt)?;
        Ok(Discoveries { found: Arc::new(found), values: kept })
    })
}

#[pymethods]
impl Discoveries {
    fn output(&self) -> Output {
        Output(self.found.clone())
    }

    fn count(&self) -> usize {
        self.found.count
    }

    fn indices<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<isize>> {
        indices(py, self.found.support.iter())
    }

    fn adjusted(&self, keywords: Keywords) -> PyResult<Moved> {
        let log = keywords.flag("log")?;
        job::run_unless_brief(self.values.is_copy(), &keywords, |job| {
            let adjust = |values: &[f64]| match self.found.adjusted(values, &job.cancel) {
                Ok(adjusted) if log => Ok(Moved(adjusted.into_logs())),
                Ok(adjusted) => Ok(Moved(adjusted.into_values())),
                Err(FdrError::Test(TestError::Changed)) => Err(changed()),
                Err(error) => Err(refused(error)),
            };
            self.values.with(adjust).unwrap_or_else(|| Err(changed()))
        })
    }
}

fn changed() -> PyErr {
    let remedy = "read adjusted before changing them, or pass a copy to fdr";
    refused(format!("{}: {remedy}", TestError::Changed))
}
