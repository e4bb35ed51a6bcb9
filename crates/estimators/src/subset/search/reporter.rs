//! Telling the observer how far a search has come.

use std::time::{Duration, Instant};

use super::Search;

const INTERVAL: Duration = Duration::from_millis(100);

/// One worker's part in that. Each says how wide a gap its own nodes have.
pub(super) struct Reporter<'a> {
    search: &'a Search<'a>,
    pub(super) worker: usize,
    next: Instant,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(search: &'a Search<'a>, gap: f64) -> Self {
        Self { search, worker: search.frontier.enlist(gap), next: Instant::now() + INTERVAL }
    }

    pub(super) fn is_due(&self) -> bool {
        self.search.watch.limits.progress.is_some() && Instant::now() >= self.next
    }

    pub(super) fn report(&mut self, own_gap: f64) {
        let Search { frontier, incumbents, watch, report, .. } = self.search;
        let gap = frontier.update_gap(self.worker, own_gap);
        if let Some(best) = incumbents.last_leader() {
            report(&best, gap, watch.nodes());
        }
        self.next = Instant::now() + INTERVAL;
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        self.search.frontier.dismiss(self.worker);
    }
}
