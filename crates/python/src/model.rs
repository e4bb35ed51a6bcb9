//! A fitted model, applied to columns in memory.

use pyo3::prelude::*;
use sparsebound::predict::{self, PredictError};
use sparsebound::remedy;

use crate::columns::Columns;
use crate::errors::{refused, with_remedy};
use crate::job;
use crate::keywords::Keywords;
use crate::output::Moved;

#[pyclass(module = "sparsebound._native", frozen)]
pub(crate) struct Model(pub(crate) predict::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(json: &[u8]) -> PyResult<Self> {
        predict::Model::read(json).map(Self).map_err(refused)
    }

    fn to_json(&self) -> PyResult<String> {
        let mut json = Vec::new();
        self.0.write(&mut json)?;
        String::from_utf8(json).map_err(refused)
    }

    /// The same model, with these names for its inputs.
    fn renamed(&self, names: Vec<String>) -> PyResult<Self> {
        self.0.clone().with_input_names(&names).map(Self).map_err(refused)
    }

    fn intercept(&self) -> f64 {
        self.0.intercept()
    }

    fn coefficients(&self) -> Vec<(&str, f64)> {
        self.0.coefficients().collect()
    }

    fn inputs(&self) -> Vec<&str> {
        self.0.encoding().input_names().collect()
    }

    fn inputs_among(&self, names: Vec<String>) -> Vec<usize> {
        self.0.encoding().inputs_among(&names)
    }

    fn predict(&self, py: Python<'_>, mut columns: Columns, drop_missing: bool) -> PyResult<Moved> {
        let is_brief = columns.cells() <= job::BRIEF_TO_SCAN;
        let frame = columns.frame()?;
        job::run_unless_brief(is_brief, &Keywords::every_core(py)?, |job| {
            let values = self.0.predict_frame(frame, drop_missing, &job.cancel);
            values.map(Moved).map_err(|error| match error {
                PredictError::Data(error) => with_remedy(remedy::for_new_data)(error),
                _ => refused(error),
            })
        })
    }
}
