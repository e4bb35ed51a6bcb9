//! When a search stops, and how it is watched.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use sparsebound_core::Cancel;

use crate::regression::Status;

/// Receives a search's progress about ten times a second, on any of its threads.
pub type Observer = Arc<dyn Fn(&Progress) + Send + Sync>;

/// When to stop short of a proof. The default is never.
#[derive(Clone, Default)]
pub struct Limits {
    /// Stop at this time.
    pub deadline: Option<Instant>,
    /// Stop after this many nodes. Such a search uses one thread, so that it can be repeated.
    pub nodes: Option<u64>,
    /// Stop once [`Solution::gap`](super::Solution::gap) is at most this, which is in `[0, 1)`.
    pub gap: f64,
    /// Stop when this is cancelled.
    pub cancel: Option<Cancel>,
    /// Whom to tell of progress.
    pub progress: Option<Observer>,
}

/// A running search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The nodes visited so far.
    pub nodes: u64,
    /// The widest gap of any model sought.
    pub gap: f64,
    /// The best score so far or, with no criterion, the best RSS of the largest size.
    pub best: f64,
    /// No model is below this, on the same scale. It may be minus infinity.
    pub bound: f64,
}

impl Limits {
    /// Why work must stop now, if the flag or the clock says so.
    pub fn stop_reason(&self) -> Option<Status> {
        if self.cancel.as_ref().is_some_and(Cancel::is_cancelled) {
            return Some(Status::Interrupted);
        }
        self.deadline.filter(|&deadline| Instant::now() >= deadline).map(|_| Status::TimeLimit)
    }
}

impl fmt::Debug for Limits {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Limits"))
            .field("deadline", &self.deadline)
            .field("nodes", &self.nodes)
            .field("gap", &self.gap)
            .field("cancel", &self.cancel)
            .finish_non_exhaustive()
    }
}
