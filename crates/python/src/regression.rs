//! What `select` and `fit` share: their data, and a model laid out as scikit-learn's are.

use std::collections::HashSet;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sparsebound::data::{Dataset, Frame, NewData, Schema};
use sparsebound::predict;
use sparsebound::remedy;
use sparsebound::select::{DEFAULT_REPEATS, Extras, SelectError, Status};

use crate::columns::Columns;
use crate::errors::{refused, with_remedy};
use crate::job;
use crate::keywords::Keywords;
use crate::model::Model;
use crate::output::Output;

/// Even trying every subset of this many columns is brief.
const FEW_COLUMNS: usize = 16;
const FEW_CELLS: usize = 1 << 14;

/// `X`, `y` and `sample_weight`.
#[derive(FromPyObject)]
pub(crate) struct Sample<'py>(
    Columns<'py>,
    PyReadonlyArray1<'py, f64>,
    Option<PyReadonlyArray1<'py, f64>>,
);

impl Sample<'_> {
    /// The frame, and the names that it has for the response and the weights.
    fn frame(&mut self, response: &str) -> PyResult<(Frame<'_>, String, Option<String>)> {
        let Self(columns, y, weights) = self;
        let (frame, response) = beside(columns.frame()?, response, y)?;
        let Some(weights) = weights else { return Ok((frame, response, None)) };
        let (frame, weights) = beside(frame, "sample_weight", weights)?;
        Ok((frame, response, Some(weights)))
    }
}

/// Adds a column under a name that no other has.
fn beside<'a>(
    frame: Frame<'a>,
    name: &str,
    values: &'a PyReadonlyArray1<f64>,
) -> PyResult<(Frame<'a>, String)> {
    let name = frame.unused_name(name);
    Ok((frame.with_column(&name, values.as_slice()?).map_err(refused)?, name))
}

/// The keyword `assess`, which is a count or a truth value.
pub(crate) fn repeats(keywords: &Keywords) -> PyResult<Option<usize>> {
    match keywords.object("assess")?.and_then(|value| value.extract::<bool>().ok()) {
        Some(wanted) => Ok(wanted.then_some(DEFAULT_REPEATS)),
        None => Ok(keywords.count("assess")?.filter(|&count| count > 0)),
    }
}

/// What a job found, before it is laid out.
pub(crate) struct Found {
    pub(crate) output: Output,
    /// A path has none unless one of its fits was selected.
    pub(crate) model: Option<predict::Model>,
    pub(crate) status: Status,
    pub(crate) gap: Option<f64>,
    pub(crate) rss: Option<f64>,
}

pub(crate) struct Fitted {
    found: Found,
    /// One for each of the names of [`layout`].
    coefficients: Vec<f64>,
    /// Those names, unless they are just `x0`, `x1`, ...
    names: Option<Vec<String>>,
    /// Which columns of `X` the model reads.
    support: Vec<bool>,
}

/// Prepares the data as the keywords say, and runs `solve` on them. Only if it solves one problem
/// (`is_single`) can that be brief.
pub(crate) fn regress<'py>(
    mut sample: Sample<'py>,
    mut test: Option<Sample<'py>>,
    keywords: &Keywords<'py>,
    is_single: bool,
    solve: impl FnOnce(&Dataset, &Extras) -> Result<Found, SelectError> + Send,
) -> PyResult<Fitted> {
    let is_unnamed = sample.0.is_unnamed();
    let is_small = sample.0.cells() <= FEW_CELLS && !sample.0.has_labels();
    let (frame, response, weights) =
        sample.frame(&keywords.needed::<String>("response", Keywords::get)?)?;
    let width = frame.names().len() - 1 - usize::from(weights.is_some());
    let schema = schema(response, weights, keywords)?;
    let test = test.as_mut().map(|test| test.frame(&schema.response)).transpose()?;
    let is_plain = schema.factor.is_empty() && !schema.interactions && !schema.squares;
    let is_single = is_single && schema.fold_column.is_none() && test.is_none();
    let is_brief = is_single && is_small && is_plain && width <= FEW_COLUMNS;
    job::run_unless_brief(is_brief, keywords, |job| {
        let features = frame.names()[..width].to_vec();
        let data = Dataset::from_frame(frame, &schema, &job.cancel)
            .map_err(with_remedy(remedy::for_dataset))?;
        let read = |(frame, _, weights): (Frame, _, Option<String>)| {
            let mut reading = data.test_reading();
            reading.weights = weights.as_deref().or(reading.weights);
            NewData::from_frame(frame, &data.encoding, reading, &job.cancel)
        };
        let test = test.map(read).transpose().map_err(with_remedy(remedy::for_new_data))?;
        let (cancel, progress) = (Some(job.cancel.clone()), job.observer());
        let found = solve(&data, &Extras { test: test.as_ref(), cancel, progress });
        Ok(Fitted::new(
            found.map_err(|error| with_notes(&error, &data))?,
            &features,
            is_unnamed,
            &data,
        ))
    })
}

fn schema(response: String, weights: Option<String>, keywords: &Keywords) -> PyResult<Schema> {
    let column_of_weights = keywords.get("weights")?;
    if weights.is_some() && column_of_weights.is_some() {
        return Err(refused("give either sample_weight or a column of weights, not both"));
    }
    Ok(Schema {
        response,
        include: keywords.get("include")?.unwrap_or_default(),
        exclude: keywords.get("exclude")?.unwrap_or_default(),
        factor: keywords.get("factor")?.unwrap_or_default(),
        weights: weights.or(column_of_weights),
        fold_column: keywords.get("fold_column")?,
        interactions: keywords.flag("interactions")?,
        squares: keywords.flag("squares")?,
        drop_missing: keywords.flag("drop_missing")?,
        intercept: keywords.needed("fit_intercept", Keywords::get)?,
    })
}

fn with_notes(error: &SelectError, data: &Dataset) -> PyErr {
    match error {
        SelectError::NoCandidates if !data.notes.is_empty() => {
            refused(format!("{error}. {}", data.notes.join(" ")))
        }
        // scikit-learn's checks look for these words.
        _ if data.y.len() == 1 => refused(format!("{error} (n_samples = 1)")),
        _ => refused(error),
    }
}

/// The name of each coefficient, and its column in `data`: those of each of the `features` in turn,
/// and then those of the products. A feature that is no candidate keeps one place, with no column.
fn layout<'a>(features: &'a [String], data: &'a Dataset) -> Vec<(&'a str, Option<usize>)> {
    let columns =
        |term| data.terms.columns(term).map(|column| (&*data.column_names[column], Some(column)));
    let mut terms = data.encoding.input_names().enumerate().peekable();
    let mut places = Vec::with_capacity(features.len());
    for feature in features {
        match terms.next_if(|(_, name)| name == feature) {
            Some((term, _)) => places.extend(columns(term)),
            None => places.push((&**feature, None)),
        }
    }
    places.extend((data.encoding.input_names().len()..data.terms.len()).flat_map(columns));
    places
}

impl Fitted {
    fn new(found: Found, features: &[String], is_unnamed: bool, data: &Dataset) -> Self {
        let places = layout(features, data);
        let mut selected = found.model.iter().flat_map(|model| model.coefficients()).peekable();
        let coefficient = |&(name, column): &(&str, Option<usize>)| {
            let chosen = selected.next_if(|&(chosen, _)| column.is_some() && chosen == name);
            chosen.map_or(0.0, |(_, coefficient)| coefficient)
        };
        let coefficients = places.iter().map(coefficient).collect();
        drop(selected);
        let is_numbered = is_unnamed && places.len() == features.len();
        let names =
            (!is_numbered).then(|| places.iter().map(|&(name, _)| name.to_owned()).collect());
        let inputs: HashSet<&str> =
            found.model.iter().flat_map(|model| model.encoding().input_names()).collect();
        let support = features.iter().map(|feature| inputs.contains(&**feature)).collect();
        Self { found, coefficients, names, support }
    }
}

impl<'py> IntoPyObject<'py> for Fitted {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let Self { found, coefficients, names, support } = self;
        let parts = PyDict::new(py);
        parts.set_item("output", found.output)?;
        parts.set_item("intercept", found.model.as_ref().map(predict::Model::intercept))?;
        parts.set_item("model", found.model.map(Model))?;
        parts.set_item("status", pythonize::pythonize(py, &found.status)?)?;
        parts.set_item("is_complete", found.status <= Status::WithinGap)?;
        parts.set_item("gap", found.gap)?;
        parts.set_item("rss", found.rss)?;
        parts.set_item("coefficients", PyArray1::from_vec(py, coefficients))?;
        parts.set_item("names", names)?;
        parts.set_item("support", PyArray1::from_vec(py, support))?;
        Ok(parts)
    }
}
