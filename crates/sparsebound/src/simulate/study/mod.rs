//! What a study is, as its author describes it.

mod file;
mod rules;
mod values;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use self::values::{count, counts, list, some_count};
use super::Measure;
use crate::generate::{Design, Placement};
pub(super) use file::Key;
pub use file::Lines;
pub(super) use rules::Fitter;
pub use rules::{OwnEstimator, Procedure, RuleSet, Tuning};

/// A grid of problems, and the rules to measure on each.
///
/// Every combination of the lists' values is a *setting*, and each rule at a setting is a *cell*.
/// An empty list stands for the default. In a file the keys are the names of these fields, and a
/// list of one may be written as its value.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Study {
    /// The title of the report.
    pub title: Option<String>,
    /// By default regression if `n` or a design is given, and otherwise means.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub model: Vec<Model>,
    /// The laws of `X`. By default independent entries, unless a design is given.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub design: Vec<Design>,
    /// A table whose columns are one more design, the same in every replicate.
    #[serde(skip_serializing)]
    pub design_file: Option<PathBuf>,
    /// Columns of that table to leave out.
    #[serde(deserialize_with = "list", skip_serializing)]
    pub design_exclude: Vec<String>,
    /// A design in memory, in place of `design_file`.
    #[serde(skip)]
    pub design_matrix: Option<Arc<DMatrix<f64>>>,
    /// Whether a given design's columns get mean 0 and variance 1. By default they do.
    #[serde(alias = "standardise", skip_serializing)]
    pub standardize: Option<bool>,
    /// The correlations of the designs that have one.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub rho: Vec<f64>,
    /// The numbers of rows in a regression.
    #[serde(deserialize_with = "counts", skip_serializing_if = "Vec::is_empty")]
    pub n: Vec<u64>,
    /// The numbers of means or of columns.
    #[serde(deserialize_with = "counts", skip_serializing_if = "Vec::is_empty")]
    pub p: Vec<u64>,
    /// The numbers of signals.
    #[serde(deserialize_with = "counts", skip_serializing_if = "Vec::is_empty")]
    pub s: Vec<u64>,
    /// In place of `s`: it is `p` to this power, rounded.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub s_power: Vec<f64>,
    /// The sizes of the signals. A file may also call it `signal`.
    #[serde(alias = "signal", deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub a: Vec<f64>,
    /// In place of `a`: it is this multiple of `σ √(2 ln(p/s))`, over `√n` in a regression.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub a_ratio: Vec<f64>,
    /// In place of `a`, in a regression: the variance of `Xβ` is this multiple of `σ²`.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub snr: Vec<f64>,
    /// The `i`-th signal is divided by `i` to this power. By default 0.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub decay: Vec<f64>,
    /// The noise levels, which the rules are told. By default 1.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub sigma: Vec<f64>,
    /// Where the signals lie. By default they come first.
    pub placement: Option<Placement>,
    /// Whether each signal's sign is flipped with chance one half.
    pub random_signs: bool,
    /// The power of the loss `Σ |β̂ⱼ − βⱼ|^q`. By default 2.
    pub q: Option<f64>,
    /// The rules, which all see the same draws. By default minimax alone. A file may also call it
    /// `rules`.
    #[serde(
        alias = "rules",
        deserialize_with = "rules::sets",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub rule: Vec<RuleSet>,
    /// Estimators of your own, which come after the rules.
    #[serde(skip)]
    pub estimators: Vec<OwnEstimator>,
    /// The replicates of each cell or, with `until`, the fewest. By default 1000.
    #[serde(deserialize_with = "some_count")]
    pub replicates: Option<u64>,
    /// Goes on until each cell is this precise.
    pub until: Option<Until>,
    /// Runs this replicate alone, counting from 1.
    #[serde(deserialize_with = "some_count")]
    pub only_replicate: Option<u64>,
    /// In the means model, draws all `p` values even where the largest would do.
    pub draw_all: bool,
    /// By default 0.
    #[serde(deserialize_with = "count")]
    pub seed: u64,
    /// What the report plots.
    pub plot: PlotOptions,
    /// Where the keys were in the study's file, for messages.
    #[serde(skip)]
    pub lines: Lines,
}

/// How the observations come about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Model {
    /// y = beta + sigma Z
    #[default]
    Means,
    /// y = X beta + sigma Z, with no intercept
    Regression,
}

/// The precision at which a cell stops. If both standard errors are given, either will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Until {
    /// Whose standard error counts. By default the risk's.
    pub metric: Measure,
    /// The standard error to reach.
    pub se: Option<f64>,
    /// The same, as a share of the mean.
    pub relative_se: Option<f64>,
    /// A cell stops here in any case. By default 1e8.
    #[serde(deserialize_with = "some_count")]
    pub max_replicates: Option<u64>,
}

/// What a report plots. It is no part of a study's identity.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlotOptions {
    /// By default the quantity with the most values.
    pub x: Option<Quantity>,
    /// By default the risk, the FDR and the true positives, and any prediction error.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<Measure>,
    /// Makes both axes logarithmic, and gives each rule's fitted slope.
    pub log: bool,
}

/// A number that describes a setting; see [`Study`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each is the field of `Study` with its name")]
pub enum Quantity {
    Rho,
    N,
    P,
    SPower,
    S,
    ARatio,
    A,
    Snr,
    Decay,
    Sigma,
    /// The share of the coordinates that are signals, spelt `s/p`.
    #[serde(rename = "s/p")]
    Density,
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The name of an enum's variant, as a study file spells it.
pub(super) fn name_of(variant: impl Serialize) -> String {
    fmt::from_fn(|f| variant.serialize(f)).to_string()
}
