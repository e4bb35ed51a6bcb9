//! The searches that a plan calls for.

use sparsebound_core::Terms;
use sparsebound_estimators::subset::{Outcome, Problem, Solution, Status, SubsetError};

use super::Models;
use super::plan::{Clock, Plan};

pub(super) struct Found {
    pub(super) selected: Solution,
    /// The models to list: the selected one, or one of each size from 1.
    pub(super) listed: Outcome,
}

pub(super) fn run(
    problem: &Problem,
    terms: &Terms,
    plan: &Plan,
    clock: Clock,
) -> Result<Found, SubsetError> {
    let listed = match plan.models {
        Models::Best => problem.best_by(plan.objective, plan.max_size, &clock.rest())?,
        Models::OfSize(size) => problem.best_of_each_size(size..=size, &clock.rest())?,
        Models::OfEachSize => return every_size(problem, terms, plan, clock),
    };
    Ok(Found { selected: listed.solutions[0].clone(), listed })
}

/// The criterion has a search of its own. That is often proved when the larger sizes cannot be,
/// and with factors its choice need not have the lowest RSS of its size.
fn every_size(
    problem: &Problem,
    terms: &Terms,
    plan: &Plan,
    clock: Clock,
) -> Result<Found, SubsetError> {
    let mut best = problem.best_by(plan.objective, plan.max_size, &clock.half())?;
    let mut listed = problem.best_of_each_size(0..=plan.max_size, &clock.rest())?;
    let mut selected = best.solutions.swap_remove(0);
    if selected.status != Status::Optimal {
        let score = |solution: &Solution| problem.score(plan.objective, &solution.model);
        let rival = listed.solutions.iter().min_by(|a, b| score(a).total_cmp(&score(b)));
        let sizes_decide = terms.len() == terms.column_count()
            && listed.solutions.iter().all(|solution| solution.status == Status::Optimal);
        match rival {
            Some(rival) if sizes_decide => selected = rival.clone(),
            // A better model only narrows the gap, so the old figure still holds.
            Some(rival) if score(rival) < score(&selected) => {
                selected = Solution { status: selected.status, gap: selected.gap, ..rival.clone() };
            }
            _ => {}
        }
    }
    listed.solutions.retain(|solution| !solution.model.terms.is_empty());
    listed.nodes += best.nodes;
    listed.tolerance = listed.tolerance.max(best.tolerance);
    Ok(Found { selected, listed })
}
