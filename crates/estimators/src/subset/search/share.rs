//! Spreading a depth-first search over the caller's rayon pool.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::Scope;

/// A worker with a stack of nodes.
pub(super) trait Explorer: Send + Sized {
    /// Takes one step, and returns whether there may be more.
    fn advance(&mut self) -> bool;

    /// A new worker with the oldest node, which is likely to have the largest subtree, unless that
    /// is the only one.
    fn split(&mut self) -> Option<Self>;
}

/// Runs `first` to its end, splitting it and its offspring whenever a thread is idle.
pub(super) fn share(first: impl Explorer) {
    let workers = AtomicUsize::new(1);
    rayon::scope(|scope| run(first, &workers, scope));
}

/// `workers` counts those that are running or waiting to.
fn run<'s>(mut explorer: impl Explorer + 's, workers: &'s AtomicUsize, scope: &Scope<'s>) {
    let threads = rayon::current_num_threads();
    while explorer.advance() {
        if workers.load(Relaxed) < threads
            && let Some(helper) = explorer.split()
        {
            workers.fetch_add(1, Relaxed);
            scope.spawn(move |scope| run(helper, workers, scope));
        }
    }
    workers.fetch_sub(1, Relaxed);
}
