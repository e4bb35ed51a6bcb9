//! The catalogue of bounds, on numbers and on arrays.

use numpy::{
    PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyTuple};
use rayon::prelude::*;
use sparsebound::bounds::{
    self, Batch, EvaluationError, Inputs, LossPower, NoiseLevel, PenaltyWeight, Scale, Setting,
    SignalStrength, Sparsity, Threshold,
};

use crate::errors::{guarded, refused};
use crate::job;
use crate::keywords::Keywords;
use crate::output::Output;

/// The most items that a thread takes at once.
const MOST_SHARED: usize = 1 << 12;

#[pyclass(module = "sparsebound._native", frozen)]
pub(crate) struct Quantity(&'static bounds::Quantity);

#[pyfunction]
pub(crate) fn quantities() -> Vec<Quantity> {
    bounds::Quantity::all().iter().map(Quantity).collect()
}

#[pymethods]
impl Quantity {
    /// Its name, kind, summary and source.
    fn about(&self) -> (&str, String, &str, &str) {
        (self.0.name, self.0.kind.to_string(), self.0.summary, self.0.source)
    }

    /// The name of each input, and its usual value if it has one.
    fn inputs(&self) -> Vec<(&str, Option<f64>)> {
        self.0.inputs().map(|name| (name, usual(name))).collect()
    }

    /// Its value, or an array of them, at `values` for its inputs in order. It is `None` unless
    /// each is `None`, a number or a [plain](plain_array) array, all but `norms` of one shape.
    fn evaluate<'py>(
        &self,
        values: &Bound<'py, PyTuple>,
        keywords: Keywords<'py>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (mut fixed, mut arrays) = (Inputs::default(), Vec::new());
        for (name, value) in self.0.inputs().zip(values) {
            let is_number = value.is_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>();
            if value.is_none() {
                usual(name).map(|usual| fixed.set(name, usual)).transpose().map_err(refused)?;
            } else if is_number
                && name != "norms"
                && let Ok(number) = value.extract()
            {
                fixed.set(name, number).map_err(refused)?;
            } else {
                match plain_array(&value) {
                    Some(array) if name != "norms" => arrays.push((name, array)),
                    Some(norms) if norms.ndim() == 1 => drop(fixed.set_norms(norms.to_vec()?)),
                    _ => return Ok(None),
                }
            }
        }
        let scale = if keywords.flag("log")? { Scale::Ln } else { Scale::Plain };
        let mut batch = Batch::new(self.0, &fixed);
        let Some(shape) = arrays.first().map(|(_, array)| array.shape()) else {
            let mut one = [0.0];
            guarded(|| {
                batch.fill(0, &mut one, scale).map_err(|(_, error)| self.refusal(&error, ""))
            })?;
            return Ok(Some(PyFloat::new(values.py(), one[0]).into_any()));
        };
        for (name, array) in &arrays {
            if array.shape() != shape {
                return Ok(None);
            }
            batch = batch.vary(name, array.as_slice()?).map_err(refused)?;
        }
        let found = PyArrayDyn::zeros(values.py(), shape, false);
        self.fill(&batch, found.try_readwrite()?.as_slice_mut()?, scale, &keywords)?;
        Ok(Some(found.into_any()))
    }
}

fn usual(input: &str) -> Option<f64> {
    match input {
        "sigma" => Some(NoiseLevel::UNIT.get()),
        "q" => Some(LossPower::SQUARED.get()),
        "gamma" => Some(PenaltyWeight::DEFAULT.get()),
        _ => None,
    }
}

/// Doubles with at least one axis, in C order, that no subclass gives another meaning.
fn plain_array<'py>(value: &Bound<'py, PyAny>) -> Option<PyReadonlyArrayDyn<'py, f64>> {
    let is_bare = value.get_type().is(value.py().get_type::<PyUntypedArray>());
    let array = value.cast::<PyArrayDyn<f64>>().ok().filter(|_| is_bare)?.try_readonly().ok()?;
    (array.ndim() > 0 && array.is_c_contiguous() && array.as_slice().is_ok()).then_some(array)
}

impl Quantity {
    fn fill(
        &self,
        batch: &Batch,
        values: &mut [f64],
        scale: Scale,
        keywords: &Keywords,
    ) -> PyResult<()> {
        let fill = |first, values: &mut [f64]| {
            let refusal = |(item, error)| self.refusal(&error, &format!(" (at flat index {item})"));
            batch.fill(first, values, scale).map_err(refusal)
        };
        let done =
            job::start_here(keywords, values.len(), |items| fill(items.start, &mut values[items]))?;
        if done == values.len() {
            return Ok(());
        }
        // So many are worth a thread's while, and short enough to wait for after Ctrl-C.
        let share = done.min(MOST_SHARED);
        job::run(keywords, |job| {
            let error = values[done..].par_chunks_mut(share).enumerate().find_map_first(
                |(index, values)| {
                    job.cancel
                        .check()
                        .map_err(refused)
                        .and_then(|()| fill(done + index * share, values))
                        .err()
                },
            );
            error.map_or(Ok(()), Err)
        })
    }

    fn refusal(&self, error: &EvaluationError, place: &str) -> PyErr {
        match error {
            EvaluationError::Missing(_) => PyTypeError::new_err(format!("{} {error}", self.0.name)),
            EvaluationError::Domain(_) => refused(format!("{} {error}{place}", self.0.name)),
            _ => refused(format!("{error}{place}")),
        }
    }
}

#[pyfunction]
pub(crate) fn survey(keywords: Keywords) -> PyResult<Output> {
    let (p, s) = (keywords.needed("p", Keywords::count)?, keywords.needed("s", Keywords::count)?);
    let setting = Setting {
        sparsity: Sparsity::new(p, s).map_err(refused)?,
        a: keywords.checked("a", SignalStrength::new)?,
        sigma: keywords.checked("sigma", NoiseLevel::new)?,
        q: keywords.checked("q", LossPower::new)?,
        f: keywords.get("f")?,
        n: keywords.count("n")?,
        t: keywords.checked("t", Threshold::new)?,
    };
    job::run(&keywords, |_| bounds::survey(&setting).map(Output::new).map_err(refused))
}
