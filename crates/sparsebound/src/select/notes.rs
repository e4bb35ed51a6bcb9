//! What a reader of the result ought to be told.

use sparsebound_core::normal;
use sparsebound_data::Dataset;
use sparsebound_estimators::subset::{self, Problem};
use sparsebound_report::significant;

use super::plan::Plan;
use super::search::Found;
use super::{Criterion, Models, Options, Status};
use crate::regression::notes::{self as shared, list};

/// The relative tolerance in RSS that "optimal" has, unless a note says otherwise.
const USUAL_TOLERANCE: f64 = 1e-9;

pub(super) fn about(
    data: &Dataset,
    problem: &Problem,
    options: &Options,
    found: &Found,
) -> Vec<String> {
    let mut notes = about_columns(data, problem);
    if options.ridge > 0.0 {
        notes.push(format!(
            "Each RSS includes the ridge penalty: {} times the sum of the squared coefficients, \
             on columns of length 1.",
            significant(options.ridge, 6),
        ));
    }
    notes.extend(found.plan.notes.iter().cloned());
    notes.extend(column_cap(data, found));
    notes.extend(about_result(data, problem, options.models, found));
    let folds = found.size_errors.as_ref().map(|errors| errors.folds);
    notes.extend(folds.and_then(|folds| folds.shortfall("folds that chose the size")));
    notes
}

/// How a saved model came to be.
pub(super) fn origin(plan: &Plan, options: &Options, status: Status) -> String {
    let rule = match options.models {
        Models::OfSize(size) => format!("of size {size}"),
        _ => format!("by the {}", plan.criterion),
    };
    format!("The best subset found {rule}, on {} rows; {}.", plan.shape.rows, status.cause())
}

fn column_cap(data: &Dataset, found: &Found) -> Option<String> {
    let cap = found.plan.max_columns?;
    let forced: usize = data.forced.iter().map(|&term| data.terms.width(term)).sum();
    let is_barred = |term: &usize| {
        forced + data.terms.width(*term) > cap && data.forced.binary_search(term).is_err()
    };
    let barred: Vec<usize> = (0..data.terms.len()).filter(is_barred).collect();
    let rule = format!("A model may have at most {cap} columns, lest factors use up the rows");
    Some(match barred[..] {
        [] => format!("{rule}."),
        _ => format!(
            "{rule}. That rules out {}: force it in, or raise the cap.",
            list(data, &barred)
        ),
    })
}

fn about_columns(data: &Dataset, problem: &Problem) -> Vec<String> {
    let mut notes = Vec::new();
    let (unusable, blocks): (Vec<usize>, Vec<usize>) =
        problem.unusable_terms().into_iter().partition(|&term| data.terms.width(term) == 1);
    if !blocks.is_empty() {
        let names = list(data, &blocks);
        notes.push(format!("{names} cannot be selected: the columns within each are dependent."));
    }
    let names = unusable.iter().map(|&term| data.term_names[term].as_str());
    notes.extend(shared::unusable(data, names, ""));
    notes.extend(problem.dependencies().iter().map(|group| match group[..] {
        [first, copy] if data.terms.width(first) + data.terms.width(copy) == 2 => format!(
            "{} duplicates {}, units apart: they are linearly dependent, and no model has both.",
            data.term_names[copy], data.term_names[first],
        ),
        _ => format!(
            "{} are linearly dependent. Each stays a candidate, but no model has them all.",
            list(data, group),
        ),
    }));
    notes
}

fn about_result(data: &Dataset, problem: &Problem, models: Models, found: &Found) -> Vec<String> {
    let (plan, by_criterion) = (&found.plan, !matches!(models, Models::OfSize(_)));
    let mut notes = Vec::from_iter(exact_fit(by_criterion, found));
    let size = found.selected.model.terms.len();
    if by_criterion && size == plan.max_size && size < problem.largest_size() {
        notes.push(format!(
            "The cap on the size, {size}, decided: a larger model may score better."
        ));
    }
    let (n, p, model) = (data.y.len(), plan.shape.terms, &found.selected.model);
    if by_criterion && 2 * model.columns > n && !model.exact_fit {
        notes.push(format!(
            "The model has {} columns for {n} rows. With so many, every criterion favours fitting \
             noise: consider a lower maximum size, or fewer levels.",
            model.columns,
        ));
    }
    if by_criterion && plan.criterion == Criterion::Bic && p > 0 && !model.exact_fit {
        let picks = significant(2.0 * p as f64 * normal::sf((n as f64).ln().sqrt()), 2);
        notes.push(format!(
            "At n = {n} and p = {p}, BIC takes about {picks} terms from pure noise, on average."
        ));
    }
    if found.listed.tolerance > USUAL_TOLERANCE {
        let tolerance = significant(found.listed.tolerance, 2);
        notes.push(format!("Rounding limits the proof to a relative {tolerance} in RSS."));
    }
    notes
}

fn exact_fit(by_criterion: bool, found: &Found) -> Option<String> {
    let solutions = found.listed.solutions.iter().chain([&found.selected]);
    let exact = solutions.filter(|s| s.model.exact_fit).min_by_key(|s| s.model.terms.len())?;
    let size = exact.model.terms.len();
    let smallest = exact.status == subset::Status::Optimal && by_criterion;
    Some(if found.plan.shape.freedom(exact.model.columns) == 0 {
        format!("The fit is exact at size {size} only because it has a coefficient for every row.")
    } else if smallest {
        format!("The fit is exact from size {size}.")
    } else {
        format!("The fit is exact at size {size}.")
    })
}
