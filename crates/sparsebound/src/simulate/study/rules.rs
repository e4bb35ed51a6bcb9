//! The rules of a study, and estimators of the user's own.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::de::value::{Error as NameError, MapAccessDeserializer};
use serde::de::{Error, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sparsebound_experiments::{Estimator, MeansSample, RegressionSample};

use super::Model;
use super::file::with_suggestion;
use super::values::{counts, list};
use crate::rules::{RuleName, Weights};
use crate::select::Criterion;

/// Rules and their options. Each rule runs once for every combination of the values that it uses,
/// and an empty list stands for the default. An option that none of them uses is an error.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RuleSet {
    /// By default minimax alone.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub name: Vec<Procedure>,
    /// For minimax, consistent, and slope with log weights. By default 2.1.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub gamma: Vec<f64>,
    /// For bh, and slope with its weights. By default 0.05, or 0.1 in a regression.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub level: Vec<f64>,
    /// For hard, soft, mcp and scad on means. By default `σ √(2 ln p)`.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub threshold: Vec<f64>,
    /// For mcp and scad. By default 3 and 3.7.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub concavity: Vec<f64>,
    /// The most picks, for minimax and every rule of regression.
    #[serde(deserialize_with = "counts", skip_serializing_if = "Vec::is_empty")]
    pub max_size: Vec<u64>,
    /// For slope on means. By default Benjamini and Hochberg's.
    #[serde(with = "weights", skip_serializing_if = "Option::is_none")]
    pub slope_weights: Option<Weights>,
    /// The `s` that scaled, adaptive and top are told. By default the setting's.
    #[serde(deserialize_with = "counts", skip_serializing_if = "Vec::is_empty")]
    pub assumed_s: Vec<u64>,
    /// The `a` that scaled is told. By default the size of the setting's smallest signal.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub assumed_a: Vec<f64>,
    /// Subset chooses by each of these. Given no way to choose, it takes the default of
    /// [`select`](crate::select).
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub criterion: Vec<Criterion>,
    /// The weight of EBIC's extra penalty. By default 1.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub ebic_gamma: Vec<f64>,
    /// Subset and forward take each of these sizes.
    #[serde(deserialize_with = "counts", skip_serializing_if = "Vec::is_empty")]
    pub size: Vec<u64>,
    /// A penalised fit takes each of these weights.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub alpha: Vec<f64>,
    /// A rule of regression chooses its size or weight in each of these ways. Given no way to
    /// choose, all but subset use cross-validation.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub tuning: Vec<Tuning>,
    /// The folds of cross-validation. By default 10.
    #[serde(deserialize_with = "counts", skip_serializing_if = "Vec::is_empty")]
    pub folds: Vec<u64>,
    /// Below 1, the default, it makes lasso the elastic net.
    #[serde(deserialize_with = "list", skip_serializing_if = "Vec::is_empty")]
    pub l1_ratio: Vec<f64>,
    /// The nodes after which a search ends unproved. By default 1e5, or fewer if `p > n`.
    #[serde(deserialize_with = "counts", skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<u64>,
}

impl RuleSet {
    /// The keys of a rule besides its `name`.
    pub const OPTIONS: &[&str] = &[
        "gamma",
        "level",
        "threshold",
        "concavity",
        "max_size",
        "slope_weights",
        "assumed_s",
        "assumed_a",
        "criterion",
        "ebic_gamma",
        "size",
        "alpha",
        "tuning",
        "folds",
        "l1_ratio",
        "nodes",
    ];

    /// These rules, with every default.
    pub fn new(names: impl IntoIterator<Item = impl Into<Procedure>>) -> Self {
        Self { name: names.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// The name of a rule. It parses from the name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Procedure {
    /// The best subset of a regression's columns.
    Subset,
    /// The Lasso, or the elastic net.
    Lasso,
    /// The relaxed Lasso.
    Relaxed,
    /// Forward selection.
    Forward,
    /// A rule for means. Minimax, slope, mcp and scad are rules of regression too.
    #[serde(untagged)]
    Means(RuleName),
}

impl From<RuleName> for Procedure {
    fn from(name: RuleName) -> Self {
        Self::Means(name)
    }
}

impl FromStr for Procedure {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let regression = [Self::Subset, Self::Lasso, Self::Relaxed, Self::Forward];
        if let Some(found) = regression.into_iter().find(|each| each.to_string() == name) {
            return Ok(found);
        }
        RuleName::deserialize(name.into_deserializer()).map(Self::Means).map_err(
            |error: NameError| {
                with_suggestion(
                    &regression
                        .iter()
                        .fold(error.to_string(), |all, each| format!("{all}, `{each}`")),
                )
            },
        )
    }
}

impl<'de> Deserialize<'de> for Procedure {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(Error::custom)
    }
}

impl fmt::Display for Procedure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How a rule of regression chooses among its sizes or weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Tuning {
    /// By cross-validation
    Cv,
    /// By the error on as many rows again, which every rule shares
    Validation,
    /// By the true prediction error, which no real method can
    Oracle,
}

/// An estimator of your own, with the name that its cells get.
///
/// A study's folder knows it by that name alone, so change the name when you change what it does.
#[derive(Clone)]
pub struct OwnEstimator {
    pub(in crate::simulate) name: String,
    pub(in crate::simulate) fitter: Fitter,
}

#[derive(Clone)]
pub(in crate::simulate) enum Fitter {
    Means(Arc<dyn Estimator<MeansSample>>),
    Regression(Arc<dyn Estimator<RegressionSample>>),
}

impl OwnEstimator {
    /// One for the means model. It is shown all `p` values, so the study draws them for every rule.
    pub fn means(
        name: impl Into<String>,
        estimator: impl Estimator<MeansSample> + 'static,
    ) -> Self {
        Self { name: name.into(), fitter: Fitter::Means(Arc::new(estimator)) }
    }

    /// One for regression.
    pub fn regression(
        name: impl Into<String>,
        estimator: impl Estimator<RegressionSample> + 'static,
    ) -> Self {
        Self { name: name.into(), fitter: Fitter::Regression(Arc::new(estimator)) }
    }

    /// The model that it is for.
    pub fn model(&self) -> Model {
        match self.fitter {
            Fitter::Means(_) => Model::Means,
            Fitter::Regression(_) => Model::Regression,
        }
    }
}

impl fmt::Debug for OwnEstimator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OwnEstimator").field(&self.name).field(&self.model()).finish()
    }
}

/// Reads rules, each of which is a name or a table.
pub(super) fn sets<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<RuleSet>, D::Error> {
    Ok(list(deserializer)?.into_iter().map(|NameOrTable(set)| set).collect())
}

#[derive(Default)]
struct NameOrTable(RuleSet);

impl<'de> Deserialize<'de> for NameOrTable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for NameOrTable {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a rule, or a table with its name and options")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self, E> {
        Ok(Self(RuleSet::new([name.parse::<Procedure>().map_err(E::custom)?])))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self, A::Error> {
        RuleSet::deserialize(MapAccessDeserializer::new(table)).map(Self)
    }
}

mod weights {
    use super::*;

    #[derive(Deserialize, Serialize)]
    #[serde(untagged, expecting = "expected \"bh\", \"log\" or a list of weights")]
    enum Written {
        Name(String),
        List(Vec<f64>),
    }

    pub(super) fn serialize<S: Serializer>(
        weights: &Option<Weights>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        let written = weights.as_ref().map(|weights| match weights {
            Weights::Bh => Written::Name("bh".into()),
            Weights::Log => Written::Name("log".into()),
            Weights::Given(given) => Written::List(given.clone()),
        });
        written.serialize(to)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Weights>, D::Error> {
        let read = |written| match written {
            Written::Name(name) => name.parse().map_err(Error::custom),
            Written::List(given) => Ok(Weights::Given(given)),
        };
        Option::deserialize(from)?.map(read).transpose()
    }
}
