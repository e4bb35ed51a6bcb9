//! Who explores which node.
//!
//! A worker dives depth first, which keeps its matrices warm and its memory small. Alone, that
//! would leave the bound at the root's value until the very end. So in a long search it parks its
//! nodes now and then, and starts again from the weakest one.

use super::Search;
use super::node::Node;
use super::reporter::Reporter;
use super::share::{Explorer, share};
use super::worker::{Step, Worker};

/// A search of fewer nodes is over before another thread would wake, unless it has many columns.
const NODES_BEFORE_SHARING: u64 = 32;
const MANY_COLUMNS: usize = 128;
const FIRST_DIVE: u64 = 8192;
/// Long enough for the rebuilding of parked nodes to cost little.
const SHORTEST_DIVE: u64 = 1024;
/// Dives are lengthened so that about this many take place while the nodes grow by a factor e.
const DIVES: u64 = 256;
/// The most that the matrices of waiting nodes may take, on all threads together.
const MOST_STACK_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Threads {
    One,
    All,
}

/// Explores the nodes, from the last, until all are closed or a limit is reached. Returns whether
/// the answer cannot have depended on the threads.
pub(super) fn explore(search: &Search, stack: Vec<Node>, threads: Threads) -> bool {
    let mut diver = Diver::new(search, stack, Threads::One);
    let is_small =
        || search.watch.nodes() < NODES_BEFORE_SHARING && search.space.response() <= MANY_COLUMNS;
    while threads == Threads::One || is_small() || rayon::current_num_threads() == 1 {
        if !diver.advance() {
            return true;
        }
    }
    let saturated_offers = search.incumbents.saturated_offers();

    diver.worker.threads = Threads::All;
    share(diver);
    search.incumbents.saturated_offers() == saturated_offers
}

struct Diver<'a> {
    search: &'a Search<'a>,
    worker: Worker<'a>,
    reporter: Reporter<'a>,
    stack: Vec<Node>,
    nodes_left: u64,
}

impl<'a> Diver<'a> {
    fn new(search: &'a Search<'a>, stack: Vec<Node>, threads: Threads) -> Self {
        let reporter = Reporter::new(search, stack.iter().map(|node| node.gap).fold(0.0, f64::max));
        Self {
            search,
            worker: Worker::new(search, threads),
            reporter,
            stack,
            nodes_left: FIRST_DIVE,
        }
    }

    fn dive_length(&self) -> u64 {
        SHORTEST_DIVE.max(self.search.watch.nodes() / DIVES)
    }

    fn end_dive(&mut self) {
        self.nodes_left = self.dive_length();
        // With no useful bound, no node is weaker than another.
        if !self.search.space.reduced.is_wide() && self.search.frontier.has_room() {
            self.park_oldest(self.stack.len());
        }
    }

    /// A dive among thousands of columns holds tens of megabytes at each of hundreds of levels.
    fn limit_memory(&mut self) {
        let space = self.search.space;
        // Wide data are searched only a few levels deep, and one size after another.
        if space.response() <= MANY_COLUMNS || space.reduced.is_wide() {
            return;
        }
        let threads = match self.worker.threads {
            Threads::One => 1,
            Threads::All => rayon::current_num_threads(),
        };
        let mut bytes = 0;
        let is_over = |node: &Node| {
            bytes += node.matrix_bytes();
            bytes > MOST_STACK_BYTES / threads
        };
        if let Some(last) = self.stack[..self.stack.len() - 1].iter().rposition(is_over) {
            self.park_oldest(last + 1);
        }
    }

    fn park_oldest(&mut self, count: usize) {
        let park = |mut node: Node| {
            self.worker.update_gap(&mut node);
            node.park(self.search.space)
        };
        self.search.frontier.park(self.stack.drain(..count).map(park).collect());
    }

    fn resume(&mut self) -> bool {
        let Some(parked) = self.search.frontier.resume(self.reporter.worker, self.search.space)
        else {
            return false;
        };
        self.nodes_left = self.dive_length();
        self.stack.extend(parked.wake(self.search.watch));
        true
    }
}

impl Explorer for Diver<'_> {
    fn advance(&mut self) -> bool {
        let Search { frontier, incumbents, watch, .. } = self.search;
        let Some(node) = self.stack.last_mut() else { return self.resume() };
        if watch.limits.gap > 0.0 && self.worker.update_gap(node) <= watch.limits.gap {
            frontier.give_up(self.stack.pop(), incumbents);
            return true;
        }
        match if watch.admit_node() { self.worker.visit(node) } else { Step::Stopped } {
            Step::Closed => drop(self.stack.pop()),
            Step::Divided(rest) => {
                self.stack.insert(self.stack.len() - 1, rest);
                self.limit_memory();
            }
            Step::Stopped => {
                frontier.give_up(self.stack.drain(..), incumbents);
                frontier.give_up_parked(incumbents);
                return false;
            }
        }
        self.nodes_left -= 1;
        if self.nodes_left == 0 {
            self.end_dive();
        }
        if self.reporter.is_due() {
            let gaps = self.stack.iter_mut().map(|node| self.worker.update_gap(node));
            self.reporter.report(gaps.fold(0.0, f64::max));
        }
        true
    }

    fn split(&mut self) -> Option<Self> {
        (self.stack.len() > 1)
            .then(|| Self::new(self.search, vec![self.stack.remove(0)], Threads::All))
    }
}
