//! Counting nodes, and noticing when a limit is reached.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::regression::Status;
use crate::subset::limits::Limits;

pub(super) struct Watch<'a> {
    pub(super) limits: &'a Limits,
    nodes: AtomicU64,
    stopped: OnceLock<Status>,
}

impl<'a> Watch<'a> {
    pub(super) fn new(limits: &'a Limits) -> Self {
        Self { limits, nodes: 0.into(), stopped: OnceLock::new() }
    }

    pub(super) fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    /// The limit that was noticed first. Work may have been cut short ever since.
    pub(super) fn stop_reason(&self) -> Option<Status> {
        self.stopped.get().copied()
    }

    /// Looks at the clock.
    pub(super) fn must_stop(&self) -> bool {
        if let Some(status) = self.limits.stop_reason() {
            self.stopped.get_or_init(|| status);
        }
        self.stop_reason().is_some()
    }

    /// Looks at the clock now and then in a loop, never in a short one.
    #[inline(always)]
    pub(super) fn must_stop_at(&self, turn: usize) -> bool {
        turn >= 256 && turn.is_multiple_of(16) && self.must_stop()
    }

    /// Counts a node, unless the search must stop.
    pub(super) fn admit_node(&self) -> bool {
        if self.limits.nodes.is_some_and(|limit| self.nodes() >= limit) {
            self.stopped.get_or_init(|| Status::NodeLimit);
        }
        let admitted = !self.must_stop();
        self.nodes.fetch_add(u64::from(admitted), Relaxed);
        admitted
    }
}
