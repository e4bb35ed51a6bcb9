//! The nodes that no worker holds: parked for later, or given up with a bound.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Goal;
use super::cutoffs::Cutoffs;
use super::incumbents::Incumbents;
use super::node::{Node, Parked};
use super::space::Space;

/// Parked nodes may have this many free columns between them, which take about 130 MB.
const MOST_PARKED_COLUMNS: usize = 2_000_000;

/// What is known of one size's models that were never ruled out.
#[derive(Clone, Copy)]
pub(super) struct OpenBound {
    pub(super) rss: f64,
    /// Against the cutoffs of the time, which can only have fallen since.
    gap: f64,
}

impl OpenBound {
    /// Positive unless all of them are above `cutoff`.
    pub(super) fn gap_under(self, cutoff: f64) -> f64 {
        if self.rss > cutoff {
            0.0
        } else {
            self.gap.min(1.0 - self.rss / cutoff).max(f64::MIN_POSITIVE)
        }
    }
}

struct State {
    parked: Vec<Parked>,
    parked_columns: usize,
    /// The widest gap among each worker's nodes, when it last said.
    diving: HashMap<usize, f64>,
    next_worker: usize,
    resumed: usize,
    open: Vec<OpenBound>,
}

pub(super) struct Frontier {
    state: Mutex<State>,
    each_size: bool,
}

impl Frontier {
    pub(super) fn new(goal: &Goal) -> Self {
        let open = vec![OpenBound { rss: f64::INFINITY, gap: 0.0 }; goal.sizes.end() + 1];
        let (parked, diving) = Default::default();
        let state = State { parked, parked_columns: 0, diving, next_worker: 0, resumed: 0, open };
        Self { state: Mutex::new(state), each_size: goal.scoring.is_none() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Registers a worker whose nodes have at most this gap, and returns its number.
    pub(super) fn enlist(&self, gap: f64) -> usize {
        let state = &mut *self.state();
        state.next_worker += 1;
        state.diving.insert(state.next_worker, gap);
        state.next_worker
    }

    /// Notes a worker's gap, and returns that of the whole search.
    pub(super) fn update_gap(&self, worker: usize, gap: f64) -> f64 {
        let mut state = self.state();
        state.diving.insert(worker, gap);
        let parked = state.parked.iter().map(|parked| parked.node.gap);
        let open = state.open.iter().map(|bound| bound.gap);
        parked.chain(open).chain(state.diving.values().copied()).fold(0.0, f64::max)
    }

    pub(super) fn has_room(&self) -> bool {
        self.state().parked_columns < MOST_PARKED_COLUMNS
    }

    pub(super) fn park(&self, nodes: Vec<Parked>) {
        let mut state = self.state();
        state.parked_columns += nodes.iter().map(Parked::weight).sum::<usize>();
        state.parked.extend(nodes);
    }

    pub(super) fn dismiss(&self, worker: usize) {
        self.state().diving.remove(&worker);
    }

    /// Hands an idle worker the weakest parked node of its space.
    pub(super) fn resume(&self, worker: usize, space: &Space) -> Option<Parked> {
        let mut state = self.state();
        state.resumed += 1;
        // Some sizes proved are worth more than all of them half proved, so the small go first.
        let by_size = self.each_size && !state.resumed.is_multiple_of(4);
        let key = |parked: &Parked| (if by_size { parked.node.low } else { 0 }, -parked.node.gap);
        let own = state.parked.iter().enumerate().filter(|(_, parked)| parked.belongs_to(space));
        let keys = own.map(|(place, parked)| (place, key(parked)));
        let (weakest, _) = keys.reduce(|best, next| if next.1 < best.1 { next } else { best })?;
        let parked = state.parked.swap_remove(weakest);
        state.parked_columns -= parked.weight();
        state.diving.insert(worker, parked.node.gap);
        Some(parked)
    }

    /// Keeps only the bounds of these nodes.
    pub(super) fn give_up(&self, nodes: impl IntoIterator<Item = Node>, incumbents: &Incumbents) {
        let with_height = |mut node: Node| (node.price_columns(0.0), node);
        self.record(nodes.into_iter().map(with_height), incumbents);
    }

    pub(super) fn give_up_parked(&self, incumbents: &Incumbents) {
        let parked = std::mem::take(&mut self.state().parked);
        self.record(parked.into_iter().map(|parked| (parked.height, parked.node)), incumbents);
    }

    fn record(&self, nodes: impl Iterator<Item = (f64, Node)>, incumbents: &Incumbents) {
        let mut cutoffs = Cutoffs::new(incumbents);

        for (height, node) in nodes {
            cutoffs.refresh(node.extra_columns());
            self.leave_open(node.live_bounds(height, &cutoffs));
        }
    }

    /// Takes sizes with their bounds and gaps.
    pub(super) fn leave_open(&self, bounds: impl IntoIterator<Item = (usize, f64, f64)>) {
        let open = &mut self.state().open;
        for (size, rss, gap) in bounds {
            open[size] = OpenBound { rss: open[size].rss.min(rss), gap: open[size].gap.max(gap) };
        }
    }

    pub(super) fn open_bounds(&self) -> Vec<OpenBound> {
        self.state().open.clone()
    }
}
