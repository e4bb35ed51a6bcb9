//! Who explores which node, and when to stop.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::Scope;

use super::Search;
use super::node::Node;
use super::worker::{Step, Worker};
use crate::subset::outcome::{Limits, Status};

/// A search of fewer nodes is over before another thread would wake.
const NODES_BEFORE_SHARING: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Threads {
    One,
    All,
}

pub(super) struct Schedule {
    limits: Limits,
    nodes: AtomicU64,
    stopped: OnceLock<Status>,
    /// The nodes that were never closed.
    open: Mutex<Vec<Node>>,
    /// Workers that are running or waiting to.
    workers: AtomicUsize,
    parallel: AtomicBool,
    repeatable: AtomicBool,
}

impl Schedule {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            limits: *limits,
            nodes: 0.into(),
            stopped: OnceLock::new(),
            open: Mutex::default(),
            workers: 1.into(),
            parallel: false.into(),
            repeatable: true.into(),
        }
    }

    pub(super) fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    pub(super) fn stop_reason(&self) -> Option<Status> {
        self.stopped.get().copied()
    }

    /// Looks at the clock.
    pub(super) fn must_stop(&self) -> bool {
        if self.limits.deadline.is_some_and(|deadline| std::time::Instant::now() >= deadline) {
            self.stopped.get_or_init(|| Status::TimeLimit);
        }
        self.stop_reason().is_some()
    }

    /// Whether work may now be handed to other threads.
    pub(super) fn is_parallel(&self) -> bool {
        self.parallel.load(Relaxed)
    }

    /// False if threads raced to a saturated model: the first one found ends its contest, so
    /// another run could return another.
    pub(super) fn is_repeatable(&self) -> bool {
        self.repeatable.load(Relaxed) || self.stop_reason().is_some()
    }

    pub(super) fn leave_open(&self, nodes: impl IntoIterator<Item = Node>) {
        self.open.lock().unwrap_or_else(PoisonError::into_inner).extend(nodes);
    }

    pub(super) fn take_open(&self) -> Vec<Node> {
        std::mem::take(&mut self.open.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Counts a node, unless they have run out.
    fn admit_node(&self) -> bool {
        let admitted = self.limits.nodes.is_none_or(|limit| self.nodes() < limit);
        if admitted {
            self.nodes.fetch_add(1, Relaxed);
        } else {
            self.stopped.get_or_init(|| Status::NodeLimit);
        }
        admitted
    }
}

/// Explores the nodes depth first, from the last, until all are closed or a limit is reached.
pub(super) fn explore(search: &Search, mut stack: Vec<Node>, threads: Threads) {
    let schedule = &search.schedule;
    let mut worker = Worker::new(search);
    let is_small = || schedule.nodes() < NODES_BEFORE_SHARING && search.space.response() <= 256;
    while !stack.is_empty()
        && (threads == Threads::One || is_small() || rayon::current_num_threads() == 1)
    {
        advance(search, &mut worker, &mut stack);
    }
    if !stack.is_empty() {
        let saturated_offers = search.incumbents.saturated_offers();
        schedule.parallel.store(true, Relaxed);
        rayon::scope(|scope| explore_and_share(search, stack, scope));
        schedule
            .repeatable
            .store(search.incumbents.saturated_offers() == saturated_offers, Relaxed);
    }
}

fn explore_and_share<'s>(search: &'s Search<'s>, mut stack: Vec<Node>, scope: &Scope<'s>) {
    let workers = &search.schedule.workers;
    let threads = rayon::current_num_threads();
    let mut worker = Worker::new(search);
    while !stack.is_empty() {
        advance(search, &mut worker, &mut stack);
        if stack.len() > 1 && workers.load(Relaxed) < threads {
            workers.fetch_add(1, Relaxed);
            // The oldest node is likely to have the largest subtree.
            let oldest = stack.remove(0);
            scope.spawn(move |scope| explore_and_share(search, vec![oldest], scope));
        }
    }
    workers.fetch_sub(1, Relaxed);
}

/// Visits the top node of the stack.
fn advance(search: &Search, worker: &mut Worker, stack: &mut Vec<Node>) {
    let Some(node) = stack.last_mut() else { return };
    match if search.schedule.admit_node() { worker.visit(node) } else { Step::Stopped } {
        Step::Closed => drop(stack.pop()),
        Step::Divided(rest) => stack.insert(stack.len() - 1, rest),
        Step::Stopped => search.schedule.leave_open(stack.drain(..)),
    }
}
