//! A selection by name, in the shape of its JSON.

use serde::{Serialize, Serializer};
use sparsebound_data::Dataset;
use sparsebound_estimators::subset::{self, Model, Problem, SubsetError};

use super::Criterion;
use super::plan::Plan;
use super::search::Found;

/// Scores closer than this are little evidence for one model over another.
const CLOSE_SCORES: f64 = 2.0;

/// The outcome of [`select`](super::select).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Selection {
    /// The weakest status of any model here.
    pub status: Status,
    /// The number of rows fitted.
    pub rows_used: usize,
    /// The number of terms that could be selected; constant columns do not count.
    pub candidates: usize,
    /// The criterion of every `score`.
    pub criterion: Criterion,
    /// The noise level, given or estimated, if the criterion has one.
    pub sigma: Option<f64>,
    /// The largest size that was searched.
    pub max_size: usize,
    /// The largest share by which the RSS of a model not ruled out could be under what it needs.
    pub gap: f64,
    /// The relative difference in RSS below which models count as tied.
    pub tolerance: f64,
    /// The number of nodes that the search visited.
    pub nodes: u64,
    /// The best model by the criterion, or of the size asked for.
    pub selected: Selected,
    /// The best of each size from 1, if they were asked for, or else the selected model alone.
    pub models: Vec<Ranked>,
    /// Whatever was dropped, estimated or found dependent, in sentences.
    pub notes: Vec<String>,
}

/// How much is proved, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// No model does better, to within the tolerance.
    Optimal,
    /// A proof was out of reach, and this is the best that a local search found.
    Unproved,
    /// Time ran out, and a better model may exist.
    TimeLimit,
}

/// The selected model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Selected {
    /// The number of terms; a factor is one.
    pub size: usize,
    /// Their names, in the file's order.
    pub terms: Vec<String>,
    /// The residual sum of squares.
    pub rss: f64,
    /// The value of the criterion; lower is better.
    pub score: f64,
    /// Whether this model is proved best.
    pub status: Status,
    /// The intercept, or 0 if none was fitted.
    pub intercept: f64,
    /// The coefficient of each selected column, in the data's units.
    #[serde(serialize_with = "as_map")]
    pub coefficients: Vec<(String, f64)>,
}

/// One model in the list.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ranked {
    /// The number of terms; a factor is one.
    pub size: usize,
    /// Its place among the listed models of its size, from 1.
    pub rank: usize,
    /// The names of the terms, in the file's order.
    pub terms: Vec<String>,
    /// The residual sum of squares.
    pub rss: f64,
    /// No model that competes with this one has a lower RSS, whatever the status.
    pub rss_lower_bound: f64,
    /// The value of the criterion.
    pub score: f64,
    /// Whether the score is within 2 of the selected model's.
    pub near_best: bool,
    /// Whether this model is proved best.
    pub status: Status,
}

impl From<subset::Status> for Status {
    fn from(status: subset::Status) -> Self {
        match status {
            subset::Status::Optimal => Self::Optimal,
            subset::Status::TimeLimit => Self::TimeLimit,
            _ => Self::Unproved,
        }
    }
}

impl Selection {
    pub(super) fn new(
        data: &Dataset,
        problem: &Problem,
        plan: &Plan,
        Found { selected, listed }: &Found,
        notes: Vec<String>,
    ) -> Result<Self, SubsetError> {
        let names = |model: &Model| -> Vec<String> {
            model.terms.iter().map(|&term| data.term_names[term].clone()).collect()
        };
        let score = |model: &Model| problem.score(plan.objective, model);
        let best = &selected.model;
        let fit = problem.fit(&best.terms)?;
        let columns = best.terms.iter().flat_map(|&term| data.terms.columns(term));
        let coefficient = |j: usize| (data.column_names[j].clone(), fit.coefficients[j]);
        let models = listed.solutions.iter().map(|solution| Ranked {
            size: solution.model.terms.len(),
            rank: 1,
            terms: names(&solution.model),
            rss: solution.model.rss,
            rss_lower_bound: solution.rss_lower_bound,
            score: score(&solution.model),
            near_best: score(&solution.model) <= score(best) + CLOSE_SCORES,
            status: solution.status.into(),
        });
        Ok(Self {
            status: models.clone().map(|m| m.status).fold(selected.status.into(), Status::max),
            rows_used: data.y.len(),
            candidates: plan.candidates,
            criterion: plan.criterion,
            sigma: plan.sigma(),
            max_size: plan.max_size,
            gap: listed.solutions.iter().map(|solution| solution.gap).fold(selected.gap, f64::max),
            tolerance: listed.tolerance,
            nodes: listed.nodes,
            selected: Selected {
                size: best.terms.len(),
                terms: names(best),
                rss: best.rss,
                score: score(best),
                status: selected.status.into(),
                intercept: fit.intercept,
                coefficients: columns.map(coefficient).collect(),
            },
            models: models.collect(),
            notes,
        })
    }
}

fn as_map<S: Serializer>(pairs: &[(String, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}
