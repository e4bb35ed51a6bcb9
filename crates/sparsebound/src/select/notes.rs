//! What a reader of the result ought to be told.

use sparsebound_core::normal;
use sparsebound_data::Dataset;
use sparsebound_estimators::subset::{Problem, Status};
use sparsebound_report::significant;

use super::plan::Plan;
use super::search::Found;
use super::{Criterion, Models};

/// The relative tolerance in RSS that "optimal" has, unless a note says otherwise.
const USUAL_TOLERANCE: f64 = 1e-9;

pub(super) fn about_columns(data: &Dataset, problem: &Problem) -> Vec<String> {
    let mut notes = Vec::new();
    let unusable = problem.unusable_terms();
    if !unusable.is_empty() {
        let verb = if unusable.len() == 1 { "is" } else { "are" };
        let fault = if data.schema.intercept { "constant" } else { "all zero" };
        notes.push(format!("{} {verb} {fault}, and cannot be selected.", list(data, &unusable)));
    }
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

pub(super) fn about_result(
    data: &Dataset,
    problem: &Problem,
    plan: &Plan,
    found: &Found,
) -> Vec<String> {
    let mut notes = Vec::from_iter(exact_fit(data, plan, found));
    let by_criterion = !matches!(plan.models, Models::OfSize(_));
    let size = found.selected.model.terms.len();
    if by_criterion && size == plan.max_size && size < problem.largest_size() {
        notes.push(format!(
            "The cap on the size, {size}, decided: a larger model may score better."
        ));
    }
    let (n, p, model) = (data.y.len(), plan.candidates, &found.selected.model);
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

fn exact_fit(data: &Dataset, plan: &Plan, found: &Found) -> Option<String> {
    let solutions = found.listed.solutions.iter().chain([&found.selected]);
    let exact = solutions.filter(|s| s.model.exact_fit).min_by_key(|s| s.model.terms.len())?;
    let size = exact.model.terms.len();
    let smallest = exact.status == Status::Optimal && !matches!(plan.models, Models::OfSize(_));
    Some(if exact.model.columns + usize::from(data.schema.intercept) >= data.y.len() {
        format!("The fit is exact at size {size} only because it has a coefficient for every row.")
    } else if smallest {
        format!("The fit is exact from size {size}.")
    } else {
        format!("The fit is exact at size {size}.")
    })
}

/// The names of `terms`, as "a, b and c".
fn list(data: &Dataset, terms: &[usize]) -> String {
    let names: Vec<&str> = terms.iter().map(|&term| data.term_names[term].as_str()).collect();
    match &names[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
