//! The one model that a job chooses.

use std::ops::Deref;

use serde::{Serialize, Serializer};
use sparsebound_data::Dataset;

/// The selected model, whose terms and figures are an `S`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Selected<S> {
    /// Its terms and its figures.
    #[serde(flatten)]
    pub summary: S,
    /// `√(RSS / (n − c))`, unless the fit is exact. Selection makes it too small.
    pub residual_sd: Option<f64>,
    /// The intercept, or 0 if none was fitted.
    pub intercept: f64,
    /// The coefficient of each selected column, in the data's units.
    #[serde(serialize_with = "as_map")]
    pub coefficients: Vec<(String, f64)>,
}

impl<S> Deref for Selected<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.summary
    }
}

impl<S> Selected<S> {
    pub(crate) fn new(
        data: &Dataset,
        summary: S,
        residual_sd: Option<f64>,
        intercept: f64,
        by_column: &[(usize, f64)],
    ) -> Self {
        let named = by_column.iter().map(|&(j, value)| (data.column_names[j].clone(), value));
        Self { summary, residual_sd, intercept, coefficients: named.collect() }
    }
}

fn as_map<S: Serializer>(pairs: &[(String, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}
