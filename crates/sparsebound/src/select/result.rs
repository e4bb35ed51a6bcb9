//! A selection by name, in the shape of its JSON.

use serde::Serialize;
use sparsebound_data::{Dataset, NewData};
use sparsebound_estimators::subset::{self, Fit, Model, Problem, Solution};

use super::search::Found;
use super::{
    Assessment, Criterion, CrossValidation, Models, Options, SelectError, SizeErrors, Status,
    TestError, notes,
};
use crate::predict;
use crate::regression::{self, Clock, notes::about_test};

/// Scores closer than this are little evidence for one model over another.
const CLOSE_SCORES: f64 = 2.0;

/// The outcome of [`select`](super::select). `Display` gives it as text for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Selection {
    /// The weakest status of any model here, or what cut some of the work short.
    pub status: Status,
    /// The column that is predicted.
    pub response: String,
    /// The number of rows fitted.
    pub rows_used: usize,
    /// The number of terms that could be in a model; constant columns do not count.
    pub candidates: usize,
    /// The terms that every model has.
    pub forced: Vec<String>,
    /// The criterion of every `score`.
    pub criterion: Criterion,
    /// The noise level, given or estimated, if the criterion has one.
    pub sigma: Option<f64>,
    /// The ridge, which is in every `rss`; 0 for none.
    pub ridge: f64,
    /// The charge for each term, if one was given.
    pub l0: Option<f64>,
    /// The largest size that was searched.
    pub max_size: usize,
    /// The most columns that the selected model could have, if they were capped.
    pub max_columns: Option<usize>,
    /// The largest share by which the RSS of a model not ruled out could be under what it needs.
    pub gap: f64,
    /// The relative difference in RSS below which models count as tied.
    pub tolerance: f64,
    /// The number of nodes that the searches for `selected` and `models` visited.
    pub nodes: u64,
    /// The best model by the criterion, or of the size asked for.
    pub selected: Selected,
    /// The best of each size from 1, if they were asked for, or else the selected model and its
    /// runners-up.
    pub models: Vec<Ranked>,
    /// What chose the size, under [`Criterion::Cv`].
    pub size_errors: Option<SizeErrors>,
    /// The error of the whole selection, if folds were asked for and any was run.
    pub cross_validation: Option<CrossValidation>,
    /// The error of the selected model on the test data.
    pub test: Option<TestError>,
    /// How far to trust the choice, if that was asked for and any repeat was run.
    pub assessment: Option<Assessment>,
    /// Whatever was dropped, estimated, found dependent or left undone, in sentences.
    pub notes: Vec<String>,
    /// The selected model, to save or to predict with.
    #[serde(skip)]
    pub model: predict::Model,
    #[serde(skip)]
    pub(super) asked: Models,
    #[serde(skip)]
    pub(super) has_intercept: bool,
    #[serde(skip)]
    pub(super) survey: Vec<Ranked>,
}

/// The selected model.
pub type Selected = regression::Selected<Ranked>;

/// One model in the list.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ranked {
    /// The number of terms; a factor is one.
    pub size: usize,
    /// Its place from 1, under the criterion or among the models of its size.
    pub rank: usize,
    /// The names of the terms, in the file's order.
    pub terms: Vec<String>,
    /// The residual sum of squares, weighted if there are weights, plus any ridge penalty.
    pub rss: f64,
    /// No model that competes with this one for its rank has a lower RSS, whatever the status.
    pub rss_lower_bound: f64,
    /// The value of the criterion; lower is better. `None` for a size that some fold lacked.
    pub score: Option<f64>,
    /// Whether the score is within 2 of the selected model's, or for cross-validation within one
    /// standard error.
    pub near_best: bool,
    /// `1 − RSS/TSS`, where the TSS is about zero if there is no intercept.
    pub r_squared: f64,
    /// The same with each sum of squares over its degrees of freedom, if any are left.
    pub adjusted_r_squared: Option<f64>,
    /// Mallows' Cp, if the full model has residuals or sigma was given.
    pub cp: Option<f64>,
    /// The BIC, unless there is a ridge.
    pub bic: Option<f64>,
    /// The mean squared error on the test data.
    pub test_mse: Option<f64>,
    /// Whether this model is proved best.
    pub status: Status,
}

/// Puts names and figures to what was found.
pub(super) struct Describer<'a> {
    pub(super) data: &'a Dataset<'a>,
    pub(super) problem: &'a Problem<'a>,
    pub(super) options: &'a Options,
    pub(super) found: &'a Found,
}

impl Describer<'_> {
    pub(super) fn selection(
        &self,
        test: Option<&NewData>,
        clock: &Clock,
    ) -> Result<Selection, SelectError> {
        let Self { data, problem, options, found } = *self;
        let Found { plan, selected, listed, size_errors, survey } = found;
        let best = &selected.model;
        let fit = problem.fit(&best.terms)?;
        let columns = &self.by_column(best, &fit);
        let error = test.map(|test| TestError::new(fit.intercept, columns, test));
        let error = error.transpose().map_err(|error| SelectError::Test(error.into()))?;
        let test_mse = error.map(|test| test.error.mse);
        let summary = Ranked { status: found.status(), test_mse, ..self.ranked(selected) };
        let mut notes = [data.notes.clone(), notes::about(data, problem, options, found)].concat();
        let mut models: Vec<Ranked> = listed.solutions.iter().map(|s| self.ranked(s)).collect();
        let mut cut = plan.cut;
        if let Some(test) = test {
            notes.extend(about_test(data, test));
            cut = cut.max(self.test_all(&mut models, test, test_mse, clock, &mut notes));
        }
        let origin = notes::origin(plan, options, summary.status);
        Ok(Selection {
            status: models.iter().map(|m| m.status).chain(cut).fold(summary.status, Status::max),
            response: data.schema.response.clone(),
            rows_used: data.y.len(),
            candidates: plan.shape.terms + plan.shape.forced_terms,
            forced: self.names(&data.forced),
            criterion: plan.criterion,
            sigma: plan.sigma(),
            ridge: options.ridge,
            l0: options.l0,
            max_size: plan.max_size,
            max_columns: plan.max_columns,
            gap: listed.solutions.iter().map(|solution| solution.gap).fold(selected.gap, f64::max),
            tolerance: listed.tolerance,
            nodes: listed.nodes,
            selected: Selected::new(
                data,
                summary,
                plan.shape.residual_sd(best),
                fit.intercept,
                columns,
            ),
            models,
            size_errors: size_errors.clone(),
            cross_validation: None,
            test: error,
            assessment: None,
            notes,
            model: predict::Model::new(data, origin, fit.intercept, columns),
            asked: options.models,
            has_intercept: data.schema.intercept,
            survey: survey.iter().map(|solution| self.ranked(solution)).collect(),
        })
    }

    /// Gives each listed model its test error. Returns what stopped that, if anything did.
    fn test_all(
        &self,
        models: &mut [Ranked],
        test: &NewData,
        of_selected: Option<f64>,
        clock: &Clock,
        notes: &mut Vec<String>,
    ) -> Option<Status> {
        let (mut stop, mut cause) = (None, None);
        for (ranked, Solution { model, .. }) in models.iter_mut().zip(&self.found.listed.solutions)
        {
            if model.terms == self.found.selected.model.terms {
                ranked.test_mse = of_selected;
            } else if let Some(status) = clock.stop_reason() {
                (stop, cause) = (Some(status), Some(status.cause().to_owned()));
            } else if let Ok(fit) = self.problem.fit(&model.terms) {
                match TestError::new(fit.intercept, &self.by_column(model, &fit), test) {
                    Ok(test) => ranked.test_mse = Some(test.error.mse),
                    Err(error) => cause = Some(error.to_string()),
                }
            }
        }
        let untested = models.iter().filter(|model| model.test_mse.is_none()).count();
        notes.extend(
            cause.map(|cause| format!("{untested} listed models have no test error: {cause}.")),
        );
        stop
    }

    /// The coefficients of the model's columns.
    fn by_column(&self, model: &Model, fit: &Fit) -> Vec<(usize, f64)> {
        let columns = model.terms.iter().flat_map(|&term| self.data.terms.columns(term));
        columns.map(|column| (column, fit.coefficients[column])).collect()
    }

    fn names(&self, terms: &[usize]) -> Vec<String> {
        terms.iter().map(|&term| self.data.term_names[term].clone()).collect()
    }

    /// The model's score, and how far above it another is still close.
    fn score(&self, model: &Model) -> Option<(f64, f64)> {
        let Found { plan, size_errors, .. } = self.found;
        if let Some(objective) = plan.objective {
            // A score in units of RSS has no scale on which to be close.
            let margin = if plan.criterion == Criterion::L0 { 0.0 } else { CLOSE_SCORES };
            return Some((self.problem.score(objective, model), margin));
        }
        let error = size_errors.as_ref()?.of(model.terms.len())?;
        Some((error.mse, error.se.unwrap_or(0.0)))
    }

    fn ranked(&self, Solution { model, rank, rss_lower_bound, status, .. }: &Solution) -> Ranked {
        let Self { problem, options, found, .. } = *self;
        let score = self.score(model).map(|(score, _)| score);
        let near = self.score(&found.selected.model).map(|(best, margin)| best + margin);
        // The formulas that count degrees of freedom do not allow for a ridge.
        let is_plain = options.ridge == 0.0;
        let unexplained = model.plain_rss() / problem.total_sum_of_squares();
        let [left, all] =
            [model.columns, 0].map(|columns| found.plan.shape.freedom(columns) as f64);
        let full = || sparsebound_core::NoiseLevel::new(problem.full_model_sigma()?).ok();
        let sigma = options.sigma.or_else(full).filter(|_| is_plain);
        Ranked {
            size: model.terms.len(),
            rank: *rank,
            terms: self.names(&model.terms),
            rss: model.rss,
            rss_lower_bound: *rss_lower_bound,
            score,
            near_best: score.is_some() && score <= near,
            r_squared: 1.0 - unexplained,
            adjusted_r_squared: (is_plain && left > 0.0).then(|| 1.0 - unexplained * all / left),
            cp: sigma.map(|sigma| problem.score(subset::Criterion::Cp { sigma }, model)),
            bic: is_plain.then(|| problem.score(subset::Criterion::Bic, model)),
            test_mse: None,
            status: (*status).into(),
        }
    }
}
