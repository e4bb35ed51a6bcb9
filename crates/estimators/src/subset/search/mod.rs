//! The branch and bound. `docs/search.md` gives the method and its guards.

mod cutoffs;
mod enumerate;
mod incumbents;
mod local;
mod node;
mod price;
mod reach;
mod relaxation;
mod schedule;
mod space;
mod tableau;
mod worker;

use std::ops::RangeInclusive;

use self::cutoffs::Cutoffs;
use self::incumbents::Incumbents;
use self::node::Node;
use self::schedule::{Schedule, Threads};
use self::space::Space;
use super::criterion::Scoring;
use super::outcome::{Limits, Status};
use super::reduced::{Measured, Reduced};

/// The one best model under `scoring` or, with none, the best of each size.
pub(super) struct Goal {
    pub(super) sizes: RangeInclusive<usize>,
    pub(super) scoring: Option<Scoring>,
}

/// A solution, with RSS as a share of the total sum of squares.
pub(super) struct Finding {
    pub(super) best: Measured,
    pub(super) rss_lower_bound: f64,
    pub(super) gap: f64,
    pub(super) status: Status,
}

/// What the workers of one search share.
struct Search<'a> {
    space: &'a Space<'a>,
    incumbents: Incumbents<'a>,
    schedule: Schedule,
}

/// Returns the findings and the number of nodes.
pub(super) fn run(reduced: &Reduced, goal: &Goal, limits: &Limits) -> (Vec<Finding>, u64) {
    let space = Space::new(reduced);
    let threads = if limits.nodes.is_some() { Threads::One } else { Threads::All };
    let first = Search::complete(&space, goal, limits, threads);
    let nodes = first.schedule.nodes();
    if first.schedule.is_repeatable() {
        return (first.findings(), nodes);
    }
    let second = Search::complete(&space, goal, limits, Threads::One);
    let total = nodes + second.schedule.nodes();
    (if second.schedule.stop_reason().is_none() { second } else { first }.findings(), total)
}

impl<'a> Search<'a> {
    fn complete(space: &'a Space<'a>, goal: &'a Goal, limits: &Limits, threads: Threads) -> Self {
        let incumbents = Incumbents::new(space.reduced, goal);
        let search = Self { space, incumbents, schedule: Schedule::new(limits) };
        let price = local::start(&search);
        let root = |sizes| Node::root(space, sizes, price);
        let (roots, out_of_reach) = reach::plan(space.reduced, goal, limits);
        search.schedule.leave_open(out_of_reach.map(root));
        schedule::explore(&search, roots.into_iter().rev().map(root).collect(), threads);
        search
    }

    fn findings(&self) -> Vec<Finding> {
        let goal = self.incumbents.goal;
        let mut bounds = vec![f64::INFINITY; goal.sizes.end() + 1];
        let mut gaps = vec![0.0_f64; bounds.len()];
        let mut cutoffs = Cutoffs::new(&self.incumbents);
        for node in self.schedule.take_open() {
            cutoffs.refresh(node.extra_columns());
            for (size, bound) in node.lower_bounds().filter(|&(size, b)| b <= cutoffs[size]) {
                bounds[size] = bounds[size].min(bound);
                gaps[size] = gaps[size].max(1.0 - bound / cutoffs[size]).max(f64::MIN_POSITIVE);
            }
        }
        let widest_gap = gaps.iter().copied().fold(0.0, f64::max);
        let unproved = self.schedule.stop_reason().unwrap_or(Status::Unproved);
        let finding = |best: Measured| {
            let gap = if goal.scoring.is_some() { widest_gap } else { gaps[best.size()] };
            let status = if gap > 0.0 { unproved } else { Status::Optimal };
            Finding { rss_lower_bound: bounds[best.size()].min(best.rss), gap, status, best }
        };
        self.incumbents.winners().into_iter().map(finding).collect()
    }
}
