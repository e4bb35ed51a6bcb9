//! The branch and bound. `docs/search.md` gives the method and its guards.
//!
//! Terms forced into every model are regressed out beforehand: sizes here do not count them.

mod branch;
mod cutoffs;
mod dropping;
mod enumerate;
mod frontier;
mod incumbents;
mod local;
mod node;
mod outer;
mod price;
mod reach;
mod relaxation;
mod reporter;
mod schedule;
mod share;
mod space;
mod tableau;
mod walk;
mod watch;
mod worker;

use std::ops::RangeInclusive;

use self::frontier::Frontier;
use self::incumbents::Incumbents;
use self::node::Node;
use self::schedule::Threads;
use self::space::Space;
use self::watch::Watch;
use super::criterion::Scoring;
use super::limits::Limits;
use super::reduced::{Measured, Reduced};
use crate::regression::Status;

/// The `top` models under `scoring` or, with none, of each size.
pub(super) struct Goal {
    pub(super) sizes: RangeInclusive<usize>,
    pub(super) scoring: Option<Scoring>,
    /// At most the rank.
    pub(super) max_columns: usize,
    pub(super) top: usize,
}

/// A solution, with RSS as a share of the total sum of squares.
pub(super) struct Finding {
    pub(super) model: Measured,
    pub(super) rank: usize,
    pub(super) rss_lower_bound: f64,
    pub(super) gap: f64,
    pub(super) status: Status,
}

pub(super) struct Found {
    pub(super) findings: Vec<Finding>,
    pub(super) nodes: u64,
    pub(super) stopped: Option<Status>,
}

/// Is told the best model, the gap and the number of nodes.
type Report<'a> = &'a (dyn Fn(&Measured, f64, u64) + Sync);

/// What the workers of one search share.
struct Search<'a> {
    space: &'a Space<'a>,
    goal: &'a Goal,
    incumbents: &'a Incumbents<'a>,
    frontier: &'a Frontier,
    watch: &'a Watch<'a>,
    report: Report<'a>,
}

pub(super) fn run(reduced: &Reduced, goal: &Goal, limits: &Limits, report: Report) -> Found {
    // The outer search makes small spaces of its own.
    let is_outer = outer::suits(reduced);
    let space = if is_outer {
        Some(Space::new(reduced, Vec::new()))
    } else {
        Space::whole(reduced, limits)
    };
    let is_stopped = space.is_none();
    let space = &space.unwrap_or_else(|| Space::new(reduced, local::last_resort(reduced, goal)));
    let attempt = |threads| {
        let (incumbents, frontier) = (&Incumbents::new(reduced, goal), &Frontier::new(goal));
        let search =
            Search { space, goal, incumbents, frontier, watch: &Watch::new(limits), report };
        let is_repeatable = if is_outer {
            outer::explore(&search, threads);
            true
        } else if is_stopped {
            search.give_up();
            true
        } else {
            search.explore(threads)
        };
        let (nodes, stopped) = (search.watch.nodes(), search.watch.stop_reason());
        (Found { findings: search.findings(), nodes, stopped }, is_repeatable)
    };
    let (first, is_repeatable) =
        attempt(if limits.nodes.is_some() { Threads::One } else { Threads::All });
    if is_repeatable || first.stopped.is_some() {
        return first;
    }
    let (second, _) = attempt(Threads::One);
    let nodes = first.nodes + second.nodes;
    Found { nodes, ..if second.stopped.is_none() { second } else { first } }
}

impl Search<'_> {
    /// Returns `false` if threads raced to a saturated model. The first one found ends its
    /// contest, so another run could return another.
    fn explore(&self, threads: Threads) -> bool {
        let (roots, out_of_reach) = reach::plan(self.space.reduced, self.goal, self.watch.limits);
        let price = local::start(self, out_of_reach.is_some());
        let root = |sizes| Node::root(self.space, sizes, price);
        self.frontier.give_up(out_of_reach.map(root), self.incumbents);
        schedule::explore(self, roots.into_iter().rev().map(root).collect(), threads)
    }

    /// Finds some model and proves nothing, since the space lacks most of the candidates.
    fn give_up(&self) {
        let is_stopped = self.watch.must_stop();
        debug_assert!(is_stopped);
        local::start(self, false);
        let sizes = self.goal.sizes.clone().filter(|&size| size > 0);
        self.frontier.leave_open(sizes.map(|size| (size, 0.0, 1.0)));
    }

    fn findings(&self) -> Vec<Finding> {
        let open = self.frontier.open_bounds();
        let finding = |(rank, model): (usize, Measured)| {
            let rivals = match self.goal.scoring {
                Some(_) => self.goal.sizes.clone(),
                None => model.size()..=model.size(),
            };
            let cutoff =
                |size| self.incumbents.cutoff(Some(self.incumbents.leader(&model)), size, 0);
            let gap = rivals.map(|size| open[size].gap_under(cutoff(size))).fold(0.0, f64::max);
            let status = match gap {
                0.0 => Status::Optimal,
                _ if gap <= self.watch.limits.gap => Status::WithinGap,
                _ => self.watch.stop_reason().unwrap_or(Status::Unproved),
            };
            Finding {
                rank,
                rss_lower_bound: open[model.size()].rss.min(model.rss),
                gap,
                status,
                model,
            }
        };
        let ranked = |models: Vec<Measured>| (1..).zip(models).map(finding);
        self.incumbents.winners().into_iter().flat_map(ranked).collect()
    }
}
