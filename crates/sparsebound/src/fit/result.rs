//! A path by name, in the shape of its JSON.

use std::ops::Deref;

use serde::Serialize;

use super::{
    Assessment, Choice, Coefficients, Estimate, Penalty, Status, Tally, TermNames, TestError,
};
use crate::{predict, regression};

/// The outcome of [`fit`](super::fit). `Display` gives it as text for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// The weakest status of any fit, those in folds included, or what cut the work short.
    pub status: Status,
    /// The column that is predicted.
    pub response: String,
    /// The number of rows fitted.
    pub rows_used: usize,
    /// The number of terms that could be in a fit; constant columns do not count.
    pub candidates: usize,
    /// The terms that are not penalised.
    pub forced: Vec<String>,
    /// The penalty.
    pub penalty: Penalty,
    /// The Lasso's share of the elastic net, under [`Penalty::Lasso`].
    pub l1_ratio: Option<f64>,
    /// The level of SLOPE's weights.
    pub level: Option<f64>,
    /// The concavity of MCP or SCAD.
    pub concavity: Option<f64>,
    /// Whether the penalty acts on columns scaled to variance 1.
    pub standardize: bool,
    /// The largest duality gap on the path, if the penalty is convex.
    pub gap: Option<f64>,
    /// The duality gap, or the break of stationarity, within which a fit counts as finished.
    pub tolerance: Option<f64>,
    /// What was to pick the selected fit, if anything.
    pub chosen_by: Option<Choice>,
    /// That fit, unless nothing picks one or the work was stopped first.
    pub selected: Option<Selected>,
    /// The fits, from the largest alpha or the smallest size.
    pub path: Vec<Point>,
    /// How many folds were run, if any were called for.
    pub folds: Option<Tally>,
    /// The error of the selected fit on the test data.
    pub test: Option<TestError>,
    /// How far to trust the choice, if that was asked for and any repeat was run.
    pub assessment: Option<Assessment>,
    /// Whatever was dropped, chosen by default or left undone, in sentences.
    pub notes: Vec<String>,
    /// The selected fit, to save or to predict with.
    #[serde(skip)]
    pub model: Option<predict::Model>,
    #[serde(skip)]
    pub(super) has_intercept: bool,
    /// The standard deviation of each column.
    #[serde(skip)]
    pub(super) scales: Vec<f64>,
}

/// The selected fit.
pub type Selected = regression::Selected<Summary>;

/// One fit of the path.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Point {
    /// Its terms and its figures.
    #[serde(flatten)]
    pub summary: Summary,
    /// The intercept, or 0 if none was fitted.
    pub intercept: f64,
    /// The coefficients that are not zero.
    pub coefficients: Coefficients,
}

impl Deref for Point {
    type Target = Summary;

    fn deref(&self) -> &Summary {
        &self.summary
    }
}

/// The terms and the figures of one fit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Its place in the path, from 0.
    pub index: usize,
    /// The weight of the penalty; `None` for forward selection.
    pub alpha: Option<f64>,
    /// The Lasso's share of a relaxed fit.
    pub blend: Option<f64>,
    /// The number of terms; a factor is one.
    pub size: usize,
    /// The terms with a coefficient that is not zero, and those that are not penalised.
    pub terms: TermNames,
    /// The residual sum of squares, weighted if there are weights. It has no penalty in it.
    pub rss: f64,
    /// `1 − RSS/TSS`, where the TSS is about zero if there is no intercept.
    pub r_squared: f64,
    /// What was minimised: for a relaxed fit, by the Lasso under it. `None` for forward selection.
    pub objective: Option<f64>,
    /// No fit has an objective lower by more than this share, whatever the status. Only a convex
    /// penalty has one.
    pub duality_gap: Option<f64>,
    /// The error on each fold of the fit, at this alpha or size, to the other folds.
    pub cv: Option<Estimate>,
    /// The mean squared error on the test data.
    pub test_mse: Option<f64>,
    /// Whether this fit converged.
    pub status: Status,
}
