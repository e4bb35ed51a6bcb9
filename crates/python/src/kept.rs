//! A caller's vector, kept for the parts of a result that are computed only on request.

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

/// Copying this many values takes a few microseconds.
const MOST_COPIED: usize = 1 << 13;
const SAMPLES: usize = 256;

pub(crate) enum Kept {
    Copy(Vec<f64>),
    /// The caller's own, with a sample by which to tell that it has been filled with other values.
    Original(Py<PyArray1<f64>>, Vec<u64>),
}

impl Kept {
    pub(crate) fn new(array: &PyReadonlyArray1<f64>) -> PyResult<Self> {
        let values = array.as_slice()?;
        Ok(match values.len() {
            ..=MOST_COPIED => Self::Copy(values.to_vec()),
            _ => Self::Original(array.as_unbound().clone_ref(array.py()), sample(values)),
        })
    }

    pub(crate) fn is_copy(&self) -> bool {
        matches!(self, Self::Copy(_))
    }

    /// Calls `work` on the values, without the GIL, unless the sample shows a change. One that
    /// it misses is for `work` to find.
    pub(crate) fn with<T: Send>(&self, work: impl FnOnce(&[f64]) -> T + Send) -> Option<T> {
        match self {
            Self::Copy(values) => Some(work(values)),
            Self::Original(array, sampled) => Python::try_attach(|py| {
                let array = array.bind(py).try_readonly().ok()?;
                let values = array.as_slice().ok().filter(|values| sample(values) == *sampled)?;
                Some(py.detach(|| work(values)))
            })?,
        }
    }
}

fn sample(values: &[f64]) -> Vec<u64> {
    let sample = values.iter().step_by(1 + values.len() / SAMPLES).map(|value| value.to_bits());
    sample.chain([values.len() as u64]).collect()
}
