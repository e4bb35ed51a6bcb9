//! Multiple testing.

use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use sparsebound::fdr::{Options, fdr_with};
use sparsebound::report::Page;

use crate::errors::{refused, respelt};
use crate::job;
use crate::kept::Kept;
use crate::keywords::Keywords;
use crate::output::{Moved, Output, Shown, indices};

const CHANGED: &str = "the values have changed since they were tested: read adjusted before \
    changing them, or pass a copy to fdr";

#[pyclass(module = "sparsebound._native", frozen)]
pub(crate) struct Discoveries {
    found: Arc<sparsebound::fdr::Discoveries>,
    options: Options,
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
    job::run(&keywords, |job| {
        let found = fdr_with(values, &options, &job.cancel).map_err(respelt)?;
        Ok(Discoveries { found: Arc::new(found), options, values: kept })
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
        job::run(&keywords, |job| {
            let adjust = |values: &[f64]| {
                // Testing costs little beside adjusting, and shows any edit that would disagree.
                let again = fdr_with(values, &self.options, &job.cancel).ok();
                again.filter(|again| {
                    again.leaders == self.found.leaders && again.support == self.found.support
                })?;
                let adjusted = self.found.adjusted(values, &job.cancel).ok()?;
                Some(if log { adjusted.into_logs() } else { adjusted.into_values() })
            };
            self.values.with(adjust).flatten().map(Moved).ok_or_else(|| refused(CHANGED))
        })
    }
}

impl Shown for sparsebound::fdr::Discoveries {
    fn text(&self) -> String {
        self.to_string()
    }

    fn notes(&self) -> &[String] {
        &self.notes
    }

    fn page(&self) -> Page {
        self.page()
    }
}
