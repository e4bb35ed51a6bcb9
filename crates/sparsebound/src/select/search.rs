//! One run of the selection, which folds and assessments repeat.

use std::ops::RangeInclusive;

use sparsebound_estimators::subset::{self, Limits, Model, Outcome, Problem, Query, Solution};

use super::folds::SizeErrors;
use super::plan::Plan;
use super::sample::Sample;
use super::shape::Shape;
use super::{Criterion, Models, Options, SelectError, Status};
use crate::regression::{Clock, Folds};

/// The nodes of a brief search, times the square of its columns: up to about a second of work.
const SURVEY_EFFORT: f64 = 1e8;
/// The same where there is no bound, and nodes can prove little.
const UNBOUNDED_EFFORT: f64 = 1e6;

pub(super) struct Found {
    pub(super) plan: Plan,
    pub(super) selected: Solution,
    /// The selected model and its runners-up, or the best of each size from 1.
    pub(super) listed: Outcome,
    /// The best of the sizes that were searched only for a plot.
    pub(super) survey: Vec<Solution>,
    /// What cross-validation chose the size by.
    pub(super) size_errors: Option<SizeErrors>,
}

/// What one run works on.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    /// The problem's own rows, or fewer that stand for them.
    pub(super) sample: &'a Sample<'a>,
    pub(super) problem: &'a Problem<'a>,
    pub(super) options: &'a Options,
    /// Needed by the criterion of cross-validation.
    pub(super) folds: Option<&'a Folds>,
}

impl Run<'_> {
    pub(super) fn select(self, clock: &Clock) -> Result<Found, SelectError> {
        let Self { sample, problem, options, .. } = self;
        let mut plan = Plan::new(sample, problem, options, clock)?;
        let each_size = options.models == Models::OfEachSize;
        let mut size_errors = None;
        if plan.objective.is_none() {
            // The folds leave time for the final search, and their own searches leave time to measure.
            let for_folds = clock.phase(if each_size { 0.75 } else { 0.85 }).share(0.95);
            size_errors = self.size_errors(&plan, &for_folds)?;
            if size_errors.is_none() {
                plan = Plan::new(
                    sample,
                    problem,
                    &Options { criterion: None, ..options.clone() },
                    clock,
                )?;
                plan.cut = clock.stop_reason().or(Some(Status::TimeLimit));
                let criterion = plan.criterion;
                plan.notes.push(format!(
                    "No fold was finished, so the {criterion} stands in for cross-validation."
                ));
            }
        }
        // The selected model has a search of its own. That is often proved when the larger sizes
        // cannot be, and with factors it need not have the lowest RSS of its size.
        let share = if each_size {
            0.5
        } else if options.survey {
            0.9
        } else {
            1.0
        };
        let best_clock = &clock.share(share).with_grace();
        let mut listed = self.search_best(&plan, size_errors.as_ref(), best_clock)?;
        while plan.lower_cap(self, &listed.solutions[0].model)? {
            listed = self.search_best(&plan, None, best_clock)?;
        }
        if clock.stop_reason() == Some(Status::Interrupted) {
            // What ran out was the moment of grace, not the user's time.
            let stopped =
                listed.solutions.iter_mut().filter(|s| s.status == subset::Status::TimeLimit);
            stopped.for_each(|solution| solution.status = subset::Status::Interrupted);
        }
        let selected = listed.solutions[0].clone();
        let mut found = Found { plan, selected, listed, survey: Vec::new(), size_errors };
        if each_size {
            self.list_sizes(&mut found, clock)?;
        } else if options.survey && clock.stop_reason().is_none() {
            self.survey(&mut found, clock)?;
        }
        Ok(found)
    }

    pub(super) fn by_size(&self, sizes: RangeInclusive<usize>) -> Query {
        let max_columns = self.options.max_columns.unwrap_or(usize::MAX);
        Query { max_columns, ..Query::best_of_each_size(sizes) }
    }

    fn top(&self) -> usize {
        self.options.top.unwrap_or(1)
    }

    fn search_best(
        &self,
        plan: &Plan,
        errors: Option<&SizeErrors>,
        clock: &Clock,
    ) -> Result<Outcome, SelectError> {
        let (query, limits) = match (self.options.models, plan.objective) {
            (Models::OfSize(size), _) => (self.by_size(size..=size), clock.for_search(None)),
            (_, Some(objective)) => {
                let max_columns = plan.max_columns.unwrap_or(usize::MAX);
                let query = Query { max_columns, ..Query::best_by(objective, plan.max_size) };
                (query, clock.for_search(Some(plan.criterion.name())))
            }
            (_, None) => {
                let size = errors.map_or(plan.shape.forced_terms, SizeErrors::best_size);
                (self.by_size(size..=size), unasked(&plan.shape, clock))
            }
        };
        let top = if self.options.models == Models::OfEachSize { 1 } else { self.top() };
        Ok(self.problem.search(&Query { top, ..query }, &limits)?)
    }

    fn list_sizes(&self, found: &mut Found, clock: &Clock) -> Result<(), SelectError> {
        let Plan { max_size, shape, .. } = &found.plan;
        // Where the criterion has no cap, the list still needs one.
        let largest = self.options.max_size.unwrap_or(shape.cap()).min(*max_size);
        let query = Query { top: self.top(), ..self.by_size(shape.forced_terms..=largest) };
        let mut sizes = self.problem.search(&query, &clock.for_search(None))?;
        let reached = sizes.solutions.last().map_or(0, |last| last.model.terms.len());
        let all_proved = reached == *max_size
            && shape.terms == shape.columns
            && sizes.solutions.iter().all(|solution| solution.status == subset::Status::Optimal);
        if reached < largest {
            found.plan.cut = found.plan.cut.max(clock.stop_reason());
            found.plan.notes.push(format!("No model above size {reached} was found."));
        }
        self.improve(found, &sizes.solutions);
        if all_proved {
            let selected = &mut found.selected;
            (selected.status, selected.gap) = (subset::Status::Optimal, 0.0);
            selected.rss_lower_bound = selected.model.rss;
        }
        sizes.solutions.retain(|solution| !solution.model.terms.is_empty());
        sizes.nodes += found.listed.nodes;
        sizes.tolerance = sizes.tolerance.max(found.listed.tolerance);
        found.listed = sizes;
        Ok(())
    }

    fn survey(&self, found: &mut Found, clock: &Clock) -> Result<(), SelectError> {
        let Plan { max_size, shape, criterion, .. } = &found.plan;
        let around = 2 * found.selected.model.terms.len() + 5;
        let largest = match shape.is_wide() {
            false if *criterion == Criterion::Cv => *max_size,
            false => around.max(20).min(*max_size),
            true => around.min(*max_size),
        };
        let effort = if shape.outnumbers_rows() { UNBOUNDED_EFFORT } else { SURVEY_EFFORT };
        let query = self.by_size(shape.forced_terms..=largest);
        found.survey = self.problem.search(&query, &brief(shape, effort, clock))?.solutions;
        let survey = found.survey.clone();
        if self.improve(found, &survey) {
            let listed = &mut found.listed.solutions;
            listed.retain(|solution| solution.model.terms != found.selected.model.terms);
            listed.insert(0, found.selected.clone());
            listed.truncate(self.top());
            (1..).zip(listed).for_each(|(rank, solution)| solution.rank = rank);
        }
        found.survey.retain(|solution| !solution.model.terms.is_empty());
        Ok(())
    }

    /// Takes the best of `rivals` if it beats a model that was not proved. Returns whether it did.
    fn improve(&self, Found { plan, selected, .. }: &mut Found, rivals: &[Solution]) -> bool {
        let objective =
            plan.objective.filter(|_| !matches!(self.options.models, Models::OfSize(_)));
        let score = |model: &Model| objective.map_or(model.rss, |o| self.problem.score(o, model));
        let competes = |model: &Model| match objective {
            Some(_) => plan.max_columns.is_none_or(|most| model.columns <= most),
            None => model.terms.len() == selected.model.terms.len(),
        };
        let best = (rivals.iter().filter(|rival| competes(&rival.model)))
            .min_by(|a, b| score(&a.model).total_cmp(&score(&b.model)))
            .filter(|_| selected.status != subset::Status::Optimal)
            .filter(|best| score(&best.model) < score(&selected.model));
        // A better model only narrows the gap, so the old figure still holds.
        let better = best.map(|best| Solution {
            status: selected.status,
            gap: selected.gap,
            ..best.clone()
        });
        better.map(|better| *selected = better).is_some()
    }
}

impl Found {
    /// The same as [`status`](Self::status), unless other work was cut short.
    pub(super) fn overall_status(&self) -> Status {
        self.plan.cut.into_iter().fold(self.status(), Status::max)
    }

    /// How far the choice of the selected model is proved, the searches in its folds included.
    pub(super) fn status(&self) -> Status {
        let folds = self.size_errors.as_ref().map(|errors| errors.folds.status);
        folds.into_iter().fold(self.selected.status.into(), Status::max)
    }
}

/// Limits for sizes that the user did not ask for by number. Where only trying every subset could
/// prove them, they get a fixed effort in place of all the time there is.
pub(super) fn unasked(shape: &Shape, clock: &Clock) -> Limits {
    if shape.has_no_bound() {
        brief(shape, UNBOUNDED_EFFORT, clock)
    } else {
        clock.for_search(None)
    }
}

fn brief(shape: &Shape, effort: f64, clock: &Clock) -> Limits {
    let nodes = effort / (shape.columns as f64 + 1.0).powi(2);
    let limits = clock.for_search(None);
    Limits { nodes: Some(limits.nodes.unwrap_or(u64::MAX).min(nodes as u64)), ..limits }
}
