//! A call's options by name. `None` leaves the choice to the library.

use std::fmt::Display;

use clap::ValueEnum;
use pyo3::exceptions::{PyKeyError, PyOverflowError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{IntoPyDict, PyDict, PyString};
use sparsebound::parse_count;
use sparsebound::rules::Weights;

use crate::errors::{refused, respelt};

/// The items of a dict. Searching these few costs less than making a string to look each one up.
pub(crate) struct Keywords<'py> {
    py: Python<'py>,
    items: Vec<(PyBackedStr, Bound<'py, PyAny>)>,
}

impl<'py> FromPyObject<'_, 'py> for Keywords<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let dict = object.cast::<PyDict>()?;
        let mut items = Vec::with_capacity(dict.len());
        for (name, value) in dict.iter() {
            items.push((name.cast_into::<PyString>()?.try_into()?, value));
        }
        Ok(Self { py: object.py(), items })
    }
}

impl<'py> Keywords<'py> {
    /// For a job whose caller has no say in its threads.
    pub(crate) fn every_core(py: Python<'py>) -> PyResult<Self> {
        [(intern!(py, "n_jobs"), -1)].into_py_dict(py)?.extract()
    }

    pub(crate) fn py(&self) -> Python<'py> {
        self.py
    }

    fn find(&self, name: &str) -> Option<&Bound<'py, PyAny>> {
        self.items.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    pub(crate) fn object(&self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        let value = self.find(name).ok_or_else(|| PyKeyError::new_err(name.to_owned()))?;
        Ok((!value.is_none()).then(|| value.clone()))
    }

    /// Whom to tell of progress. Only the calls that can tell of any have this keyword.
    pub(crate) fn progress(&self) -> Option<Py<PyAny>> {
        self.find("progress").filter(|show| !show.is_none()).map(|show| show.clone().unbind())
    }

    pub(crate) fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let named = |error: PyErr| {
            let message = format!("{name}: {}", error.value(self.py()));
            match error.is_instance_of::<PyOverflowError>(self.py()) {
                true => refused(message),
                false => PyTypeError::new_err(message),
            }
        };
        self.object(name)?
            .map(|value| value.extract().map_err(Into::into).map_err(named))
            .transpose()
    }

    /// What `read` gives for an option that has no default.
    pub(crate) fn needed<T>(
        &self,
        name: &str,
        read: fn(&Self, &str) -> PyResult<Option<T>>,
    ) -> PyResult<T> {
        read(self, name)?.ok_or_else(|| PyTypeError::new_err(format!("{name} cannot be None")))
    }

    pub(crate) fn flag(&self, name: &str) -> PyResult<bool> {
        Ok(self.get(name)?.unwrap_or(false))
    }

    /// A number, as the type that `new` checks it for.
    pub(crate) fn checked<T, E: Display>(
        &self,
        name: &str,
        new: impl FnOnce(f64) -> Result<T, E>,
    ) -> PyResult<Option<T>> {
        self.get(name)?.map(new).transpose().map_err(refused)
    }

    /// One value or several.
    pub(crate) fn several<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Vec<T>> {
        let is_one =
            |value: Bound<PyAny>| value.is_instance_of::<PyString>() || value.len().is_err();
        if self.object(name)?.is_none_or(is_one) {
            return Ok(Vec::from_iter(self.get::<T>(name)?));
        }
        let values = self.get::<Vec<T>>(name)?.filter(|values| !values.is_empty());
        values.ok_or_else(|| refused(format!("{name} is empty")))
    }

    /// The value if it is text, for an option that may be numeric too.
    pub(crate) fn word(&self, name: &str) -> PyResult<Option<String>> {
        let word = self.object(name)?.filter(|value| value.is_instance_of::<PyString>());
        word.map(|word| word.extract()).transpose()
    }

    pub(crate) fn slope_weights(&self) -> PyResult<Option<Weights>> {
        match self.word("slope_weights")? {
            Some(word) => word.parse().map(Some).map_err(respelt),
            None => Ok(self.get("slope_weights")?.map(Weights::Given)),
        }
    }

    /// A whole number, which may be written `1e9`.
    pub(crate) fn count<T: TryFrom<u64, Error: Display>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.object(name)? else { return Ok(None) };
        let named = |error: &dyn Display| refused(format!("{name}: {error}"));
        let count = parse_count(&value.str()?.to_cow()?).map_err(|error| named(&error))?;
        count.try_into().map(Some).map_err(|error| named(&error))
    }

    /// One of the words that the command takes for the same option.
    pub(crate) fn choice<T: ValueEnum>(&self, name: &str) -> PyResult<Option<T>> {
        self.get::<String>(name)?.map(|word| chosen(name, &word)).transpose()
    }

    pub(crate) fn choices<T: ValueEnum>(&self, name: &str) -> PyResult<Vec<T>> {
        self.several::<String>(name)?.iter().map(|word| chosen(name, word)).collect()
    }
}

fn chosen<T: ValueEnum>(name: &str, word: &str) -> PyResult<T> {
    T::from_str(&word.replace('_', "-"), true).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let words = Vec::from_iter(values.map(|value| value.get_name().to_owned()));
        refused(format!("{name} must be one of {}, got {word:?}", words.join(", ")))
    })
}
