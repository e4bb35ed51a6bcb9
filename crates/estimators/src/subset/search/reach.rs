//! Which sizes to attempt where columns outnumber rows, and only enumeration can prove anything.

use std::ops::RangeInclusive;
use std::time::Instant;

use super::Goal;
use crate::subset::limits::Limits;
use crate::subset::reduced::Reduced;

/// A criterion needs every size, so it is attempted only if that is all but free.
const SECONDS_FOR_A_CRITERION: f64 = 0.2;
const SECONDS_WITH_NO_DEADLINE: f64 = 86_400.0;

/// The ranges of sizes to search, in order, and the range to leave unproved.
pub(super) fn plan(
    reduced: &Reduced,
    goal: &Goal,
    limits: &Limits,
) -> (Vec<RangeInclusive<usize>>, Option<RangeInclusive<usize>>) {
    let sizes = goal.sizes.clone();
    if !reduced.is_wide() {
        return (vec![sizes], None);
    }
    let seconds = |size| estimated_seconds(reduced, size);
    if goal.scoring.is_some() {
        let is_cheap = sizes.clone().map(seconds).sum::<f64>() <= SECONDS_FOR_A_CRITERION;
        return if is_cheap { (vec![sizes], None) } else { (Vec::new(), Some(sizes)) };
    }
    let mut left = limits.deadline.map_or(SECONDS_WITH_NO_DEADLINE, |deadline| {
        deadline.saturating_duration_since(Instant::now()).as_secs_f64()
    });
    let fits = |&size: &usize| {
        left -= seconds(size);
        left >= 0.0
    };
    let within: Vec<_> = sizes.clone().take_while(fits).map(|size| size..=size).collect();
    let beyond = sizes.start() + within.len()..=*sizes.end();
    (within, Some(beyond).filter(|beyond| !beyond.is_empty()))
}

/// A rough time for one thread to try every subset of a size.
fn estimated_seconds(reduced: &Reduced, size: usize) -> f64 {
    let count = reduced.candidates.len();
    let subsets = |size: usize| -> f64 {
        (0..size.min(count - size)).map(|i| (count - i) as f64 / (i + 1) as f64).product()
    };
    let per_node = 2e-6 + 2e-10 * (count * reduced.dimension) as f64;
    if reduced.terms.column_count() > reduced.terms.len() {
        // Blocks are branched on, never enumerated.
        return subsets(size) * per_node;
    }
    let products = subsets(size.saturating_sub(1)) * (reduced.dimension as f64 + 32.0) * 2e-10;
    subsets(size) * 1e-9 + products + subsets(size.saturating_sub(2)) * per_node
}
