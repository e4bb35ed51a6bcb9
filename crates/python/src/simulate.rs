//! Monte Carlo studies, with Python functions among the estimators.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use pythonize::Depythonizer;
use sparsebound::data::Matrix;
use sparsebound::simulate::{
    self, Extras, MeansSample, Outcome, OwnEstimator, RegressionSample, RuleSet, SimulateError,
    Study, simulate_with,
};

use crate::errors::{about_file, refused};
use crate::job::{self, Job};
use crate::keywords::Keywords;
use crate::output::Output;

/// The keys of a study that belong to its rules.
#[pyfunction]
pub(crate) fn rule_options() -> &'static [&'static str] {
    RuleSet::OPTIONS
}

/// `keys` are those of a study's file. Each of `estimators` has a name, whether it is for
/// regression, and a function that [`Caller`] calls.
#[pyfunction]
pub(crate) fn run_study<'py>(
    keys: Bound<'py, PyDict>,
    design: Option<PyReadonlyArray2<'py, f64>>,
    estimators: Vec<(String, bool, Py<PyAny>)>,
    keywords: Keywords<'py>,
) -> PyResult<Output> {
    let mut study = match keywords.get::<PathBuf>("study")? {
        Some(path) => Study::read(&path).map_err(failure)?,
        None => study_from(&keys)?,
    };
    study.replicates = keywords.count("replicates")?.or(study.replicates);
    study.only_replicate = keywords.count("only_replicate")?.or(study.only_replicate);
    study.seed = keywords.count("seed")?.unwrap_or(study.seed);
    study.design_matrix = design.map(|design| {
        let design = design.as_array();
        let entries = Vec::from_iter(design.t().iter().copied());
        Arc::new(Matrix::new(design.nrows(), design.ncols(), entries).into())
    });
    let shard = keywords.get::<String>("shard")?.map(|shard| shard.parse().map_err(refused));
    let (folder, shard, extend) =
        (keywords.get("out")?, shard.transpose()?, keywords.flag("extend")?);
    job::run(&keywords, |job| {
        study.estimators.extend(estimators.into_iter().map(|(name, is_regression, function)| {
            let caller = Caller { function: Arc::new(function), job: job.clone() };
            if is_regression { caller.regression(name) } else { caller.means(name) }
        }));
        let (cancel, progress) = (Some(job.cancel.clone()), job.observer());
        let extras = Extras { folder, shard, extend, cancel, progress };
        simulate_with(&study, &extras).map(Output::new).map_err(failure)
    })
}

#[pyfunction]
pub(crate) fn merge(py: Python<'_>, folder: PathBuf) -> PyResult<Output> {
    job::run(&Keywords::every_core(py)?, |_| {
        simulate::merge(&folder).map(Output::new).map_err(failure)
    })
}

fn study_from(keys: &Bound<PyDict>) -> PyResult<Study> {
    let read =
        |keys: &Bound<PyDict>| Study::from_deserializer(&mut Depythonizer::from_object(keys));
    read(keys).map_err(|error| {
        // Serde's messages do not say which key they are about.
        let fails_alone = |item: &(Bound<PyAny>, Bound<PyAny>)| {
            [item.clone()].into_py_dict(keys.py()).is_ok_and(|alone| read(&alone).is_err())
        };
        match keys.iter().find(fails_alone) {
            Some((key, _)) => refused(format!("{key}: {error}")),
            None => refused(error),
        }
    })
}

fn failure(error: SimulateError) -> PyErr {
    match &error {
        SimulateError::Io { path, error, .. } => about_file(path, error),
        _ => refused(error),
    }
}

/// Calls `function(X, y, sigma, support, values)` on the thread that called `simulate`, so it need
/// not be safe for threads, and Ctrl-C stops it as it stops any Python code.
struct Caller {
    function: Arc<Py<PyAny>>,
    job: Job,
}

/// A sample's response, noise level, and the places and values of its signals.
type Draw = (Vec<f64>, f64, Vec<usize>, Vec<f64>);

impl Caller {
    fn means(self, name: String) -> OwnEstimator {
        OwnEstimator::means(name, move |sample: &MeansSample, beta: &mut [f64]| {
            let MeansSample { y, truth, noise, .. } = sample;
            self.call(
                None,
                (y.clone(), noise.get(), truth.support().to_vec(), truth.values().to_vec()),
                beta,
            )
        })
    }

    fn regression(self, name: String) -> OwnEstimator {
        OwnEstimator::regression(name, move |sample: &RegressionSample, beta: &mut [f64]| {
            let RegressionSample { x, y, truth, noise, .. } = sample;
            let draw = (y.clone(), noise.get(), truth.support().to_vec(), truth.values().to_vec());
            self.call(Some(x.as_slice().to_vec()), draw, beta)
        })
    }

    fn call(
        &self,
        x: Option<Vec<f64>>,
        (y, sigma, support, values): Draw,
        beta: &mut [f64],
    ) -> Outcome {
        let (function, p) = (self.function.clone(), beta.len());
        let estimate = self.job.in_python(move |py| {
            let by_columns =
                x.map(|x| PyArray1::from_vec(py, x).reshape([p, y.len()])).transpose()?;
            let x = by_columns.map(|x| x.transpose()).transpose()?;
            let arguments = (x, PyArray1::from_vec(py, y), sigma, support, values);
            let estimate: PyReadonlyArray1<f64> = function.bind(py).call1(arguments)?.extract()?;
            Ok(estimate.to_vec()?)
        });
        match estimate {
            Some(estimate) => {
                beta.copy_from_slice(&estimate);
                Outcome::Solved
            }
            // The study is cancelled by now, and will not count this replicate.
            None => Outcome::Failed("its function was stopped".into()),
        }
    }
}
