//! A job's result, which stays in Rust until Python asks for a part of it.

use std::convert::Infallible;
use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat};
use serde::Serialize;
use sparsebound::report::{Cell, Page, Plot, Table};
use sparsebound::stored::{StagedFile, names_another_format};
use sparsebound::{bounds, fdr, fit, plan, select, simulate};

use crate::errors::{about_file, guarded, refused};
use crate::job;
use crate::keywords::Keywords;

/// How a result is shown to people.
pub(crate) trait Shown: Display + Fields + Send + Sync + 'static {
    fn notes(&self) -> &[String];

    fn page(&self) -> Page;

    fn plots(&self) -> Vec<Plot>;
}

/// Implements [`Shown`] for results that have `notes` and `page`, given how to get their plots.
macro_rules! shown {
    ($($result:ty),+ => $plots:expr) => {$(
        impl Shown for $result {
            fn notes(&self) -> &[String] {
                &self.notes
            }

            fn page(&self) -> Page {
                self.page()
            }

            fn plots(&self) -> Vec<Plot> {
                let plots: fn(&Self) -> Vec<Plot> = $plots;
                plots(self)
            }
        }
    )+};
}

shown!(select::Selection, fit::Fit, plan::Plan => |result| vec![result.plot()]);
shown!(simulate::Simulation => Self::plots);
shown!(fdr::Discoveries, bounds::Survey => |_| Vec::new());

/// `Serialize`, in a form that a trait object can have.
pub(crate) trait Fields {
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>>;
}

impl<T: Serialize> Fields for T {
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize::pythonize(py, self)?)
    }
}

#[pyclass(module = "sparsebound._native", frozen)]
pub(crate) struct Output(pub(crate) Arc<dyn Shown>);

impl Output {
    pub(crate) fn new(result: impl Shown) -> Self {
        Self(Arc::new(result))
    }
}

#[pymethods]
impl Output {
    /// What the command prints as JSON.
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        guarded(|| self.0.fields(py))
    }

    fn text(&self) -> PyResult<String> {
        guarded(|| Ok(self.0.to_string()))
    }

    fn notes(&self) -> &[String] {
        self.0.notes()
    }

    /// The report, as a whole file and as a part of a notebook.
    fn html(&self, py: Python<'_>) -> PyResult<(String, String)> {
        job::run(&Keywords::every_core(py)?, |_| {
            let page = self.0.page();
            Ok((page.to_html(), page.body().to_owned()))
        })
    }

    fn svgs(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        job::run(&Keywords::every_core(py)?, |_| {
            Ok(self.0.plots().iter().map(Plot::to_svg).collect())
        })
    }
}

/// Numbers that become a NumPy array where they are.
pub(crate) struct Moved(pub(crate) Vec<f64>);

impl<'py> IntoPyObject<'py> for Moved {
    type Target = PyArray1<f64>;
    type Output = Bound<'py, PyArray1<f64>>;
    type Error = Infallible;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Infallible> {
        Ok(PyArray1::from_vec(py, self.0))
    }
}

/// Places as NumPy's own type of index.
pub(crate) fn indices(
    py: Python<'_>,
    places: impl Iterator<Item = usize> + Send,
) -> Bound<'_, PyArray1<isize>> {
    PyArray1::from_vec(py, py.detach(|| places.map(usize::cast_signed).collect()))
}

/// A table as text and as HTML.
#[pyfunction]
pub(crate) fn draw_table(
    header: Vec<String>,
    rows: Vec<Vec<Bound<'_, PyAny>>>,
) -> PyResult<(String, String)> {
    let cell = |value: &Bound<'_, PyAny>| match value {
        _ if value.is_none() => Cell::Empty,
        _ if value.is_instance_of::<PyBool>() => value.to_string().into(),
        _ if value.is_instance_of::<PyFloat>() => value.extract::<f64>().ok().into(),
        _ => value.extract().map_or_else(|_| value.to_string().into(), Cell::Count),
    };
    guarded(|| {
        let mut table = Table::new(header);
        rows.iter().for_each(|row| table.push(row.iter().map(cell)));
        Ok((table.to_string(), table.to_html()))
    })
}

/// Writes a file whole or not at all.
#[pyfunction]
pub(crate) fn write_file(py: Python<'_>, path: PathBuf, text: String, form: &str) -> PyResult<()> {
    if names_another_format(&path) {
        return Err(refused(format!("cannot write {}: this is {form}", path.display())));
    }
    let write = || {
        let staged = StagedFile::create(&path)?;
        staged.file().write_all(text.as_bytes())?;
        staged.commit()
    };
    py.detach(write).map_err(|error| about_file(&path, &error))
}
