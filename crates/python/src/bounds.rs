//! The catalogue of bounds, on numbers and on arrays.

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use rayon::prelude::*;
use sparsebound::bounds::{
    self, EvaluationError, Inputs, LossPower, NoiseLevel, PenaltyWeight, Setting, SignalStrength,
    Sparsity, Threshold,
};

use crate::errors::{guarded, refused};
use crate::job;
use crate::keywords::Keywords;
use crate::output::{Moved, Output};

/// The cheapest quantities take too little time to be shared out one by one.
const LEAST_SHARE: usize = 16;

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
        let usual = |name| match name {
            "sigma" => Some(NoiseLevel::UNIT.get()),
            "q" => Some(LossPower::SQUARED.get()),
            "gamma" => Some(PenaltyWeight::DEFAULT.get()),
            _ => None,
        };
        self.0.inputs().map(|name| (name, usual(name))).collect()
    }

    fn at(&self, numbers: Vec<(String, f64)>, norms: Option<Vec<f64>>, log: bool) -> PyResult<f64> {
        let inputs = self.given(&numbers, norms)?;
        guarded(|| self.value(&inputs, log).map_err(|error| self.refusal(&error, "")))
    }

    /// The value for each item of `arrays`, which are of one length.
    fn over<'py>(
        &self,
        numbers: Vec<(String, f64)>,
        norms: Option<Vec<f64>>,
        arrays: Vec<(String, PyReadonlyArray1<'py, f64>)>,
        keywords: Keywords<'py>,
    ) -> PyResult<Moved> {
        let (mut inputs, log) = (self.given(&numbers, norms)?, keywords.flag("log")?);
        let arrays = Vec::from_iter(arrays.iter().map(|(name, array)| (name, array.as_array())));
        let evaluate = |inputs: &mut Inputs, item: usize| {
            arrays.iter().try_for_each(|(name, array)| inputs.set(name, array[item]).map(drop))?;
            self.value(inputs, log)
        };
        let refusal = |error, item| self.refusal(&error, &format!(" (at flat index {item})"));
        let mut values = vec![0.0; arrays.first().map_or(0, |(_, array)| array.len())];
        let done = job::start_here(&keywords, values.len(), |item| {
            values[item] = evaluate(&mut inputs, item).map_err(|error| refusal(error, item))?;
            Ok(())
        })?;
        if done == values.len() {
            return Ok(Moved(values));
        }
        job::run(&keywords, |job| {
            let items = values.par_iter_mut().enumerate().skip(done).with_min_len(LEAST_SHARE);
            let outcomes = items.map_with(inputs, |inputs, (item, value)| {
                if job.cancel.is_cancelled() {
                    return Some(refused("interrupted"));
                }
                let error = evaluate(inputs, item).map(|found| *value = found).err()?;
                Some(refusal(error, item))
            });
            outcomes.find_map_first(|error| error).map_or(Ok(Moved(values)), Err)
        })
    }
}

impl Quantity {
    fn given(&self, numbers: &[(String, f64)], norms: Option<Vec<f64>>) -> PyResult<Inputs> {
        let mut inputs = Inputs::default();
        for (name, value) in numbers {
            inputs.set(name, *value).map_err(refused)?;
        }
        norms.map(|norms| inputs.set_norms(norms));
        Ok(inputs)
    }

    fn value(&self, inputs: &Inputs, log: bool) -> Result<f64, EvaluationError> {
        self.0.evaluate(inputs).map(|value| if log { value.ln() } else { value.get() })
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
