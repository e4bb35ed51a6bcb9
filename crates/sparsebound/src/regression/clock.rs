//! Sharing the time limit and the threads among the parts of one job.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use sparsebound_core::Cancel;
use sparsebound_data::{Dataset, check_matrix};
use sparsebound_estimators::subset::{self, Limits};
use sparsebound_report::significant;

use super::{Extras, JobError, Observer, Status};

const REPORT_INTERVAL: Duration = Duration::from_millis(20);
const GRACE: Duration = Duration::from_millis(100);
/// A search holds about this many matrices with a column for each of the data's.
const MATRICES_IN_A_SEARCH: usize = 8;

/// What a job is doing. `Display` gives one line for people.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// A search is running.
    Search {
        /// What `best` and `bound` measure: a criterion, or the RSS of the largest size.
        measure: &'static str,
        /// The best so far.
        best: f64,
        /// No model is below this.
        bound: f64,
        /// The relative gap in RSS.
        gap: f64,
        /// The nodes visited.
        nodes: u64,
    },
    /// A path is being fitted.
    Path {
        /// Which, in words.
        what: &'static str,
        /// How many of its points are finished.
        points: usize,
    },
    /// Folds or repeats are running.
    Repeats {
        /// Which, in words.
        what: &'static str,
        /// How many are finished.
        done: usize,
        /// How many there are.
        total: usize,
    },
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Path { what, points } => write!(f, "{what}: {points} points done"),
            Self::Repeats { what, done, total } => write!(f, "{what} {done} of {total}"),
            Self::Search { measure, best, bound, gap, nodes } => {
                let [best, bound] = [best, bound].map(|value| significant(value, 7));
                let gap = significant(100.0 * gap, 3);
                write!(f, "best {measure} {best}, bound {bound}, gap {gap}%, {nodes} nodes")
            }
        }
    }
}

/// The time that a piece of work may take.
#[derive(Clone)]
pub(crate) struct Clock {
    limits: Limits,
    /// A factorisation cut short is worth nothing, so it may run past its share until this time.
    last_moment: Option<Instant>,
    observer: Option<Observer>,
    /// How many searches may run side by side.
    workers: usize,
}

impl Clock {
    pub(crate) fn start(data: &Dataset, seconds: f64, extras: &Extras) -> Self {
        let limit = Duration::try_from_secs_f64(seconds);
        let deadline = limit.ok().and_then(|limit| Instant::now().checked_add(limit));
        let (rows, columns) = data.x.shape();
        let mut workers = rayon::current_num_threads();
        while workers > 1
            && check_matrix(MATRICES_IN_A_SEARCH * workers * rows.min(columns), columns).is_err()
        {
            workers /= 2;
        }
        let cancel = extras.cancel.clone();
        let limits = Limits { deadline, cancel, ..Limits::default() };
        Self { limits, last_moment: deadline, observer: extras.progress.clone(), workers }
    }

    /// A clock for one thread, whose searches each end after so many nodes and never by the time.
    pub(crate) fn of_nodes(nodes: u64, cancel: Cancel) -> Self {
        let limits = Limits { nodes: Some(nodes), cancel: Some(cancel), ..Limits::default() };
        Self { limits, last_moment: None, observer: None, workers: 1 }
    }

    /// The same clock, for searches that stop once their gap is this small.
    pub(crate) fn with_gap(self, gap: f64) -> Self {
        Self { limits: Limits { gap, ..self.limits }, ..self }
    }

    /// This share of the time that is left, for work that other work follows.
    pub(crate) fn share(&self, share: f64) -> Self {
        self.lasting(self.left().map(|left| left.mul_f64(share.min(1.0))))
    }

    /// The same, for a phase that must leave the rest of the time to others whatever happens.
    pub(crate) fn phase(&self, share: f64) -> Self {
        let clock = self.share(share);
        Self { last_moment: clock.limits.deadline, ..clock }
    }

    fn left(&self) -> Option<Duration> {
        self.limits.deadline.map(|end| end.saturating_duration_since(Instant::now()))
    }

    fn lasting(&self, time: Option<Duration>) -> Self {
        let mut clock = self.clone();
        let end = time.and_then(|time| Instant::now().checked_add(time));
        clock.limits.deadline = self.limits.deadline.into_iter().chain(end).min();
        clock
    }

    /// After a cancellation, a moment in which to turn what is known into a model.
    pub(crate) fn with_grace(&self) -> Self {
        if self.stop_reason() != Some(Status::Interrupted) {
            return self.clone();
        }
        let mut clock = self.lasting(Some(GRACE));
        clock.limits.cancel = None;
        clock
    }

    /// Why nothing more should be started.
    pub(crate) fn stop_reason(&self) -> Option<Status> {
        self.for_setup().stop_reason().map(Status::from)
    }

    pub(crate) fn for_setup(&self) -> Limits {
        Limits { deadline: self.last_moment, ..self.limits.clone() }
    }

    /// Limits for a search by the named criterion, or by RSS.
    pub(crate) fn for_search(&self, criterion: Option<&'static str>) -> Limits {
        let measure = criterion.unwrap_or("RSS");
        let progress = self.observer.clone().map(|observer| -> subset::Observer {
            Arc::new(move |&subset::Progress { nodes, gap, best, bound }: &subset::Progress| {
                observer(&Progress::Search { measure, best, bound, gap, nodes });
            })
        });
        Limits { progress, ..self.limits.clone() }
    }

    /// What a path asks, with the points that it has finished, to know whether to go on.
    pub(crate) fn proceed(&self, what: &'static str) -> impl Fn(usize) -> bool + Sync {
        let (limits, start, last_report) =
            (self.for_setup(), Instant::now(), AtomicU64::new(u64::MAX));
        move |points| {
            if let Some(observer) = &self.observer {
                let tick = start.elapsed().div_duration_f64(REPORT_INTERVAL) as u64;
                if last_report.swap(tick, Relaxed) != tick {
                    observer(&Progress::Path { what, points });
                }
            }
            limits.stop_reason().is_none()
        }
    }

    /// The same clock, for searches that report no progress.
    pub(crate) fn quiet(&self) -> Self {
        Self { observer: None, ..self.clone() }
    }

    /// Runs `job` for each index below `total`, and returns the results in order. A job gets an
    /// even share of the time, but no less than one in `most_rounds`: many poor searches would
    /// say less than a few good ones. Jobs that return `None`, or that there is no time to start,
    /// are left out.
    pub(crate) fn repeat<T: Send>(
        &self,
        (what, total): (&'static str, usize),
        most_rounds: u32,
        job: impl Fn(usize, &Self) -> Result<Option<T>, JobError> + Sync,
    ) -> Result<Vec<T>, JobError> {
        let workers = self.workers.min(total);
        let mut inner = Self { workers: self.workers / workers, ..self.quiet() };
        if workers >= rayon::current_num_threads() {
            // A node limit keeps a search to one thread, and the jobs have a use for every one.
            inner.limits.nodes.get_or_insert(u64::MAX);
        }
        let least = self.left().map(|left| left / most_rounds);
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let report =
            |done| self.observer.iter().for_each(|o| o(&Progress::Repeats { what, done, total }));
        report(0);
        let work = |_| {
            let mut results = Vec::new();
            while let (index, None) = (next.fetch_add(1, Relaxed), self.stop_reason())
                && index < total
            {
                let rounds = (total - index).div_ceil(workers) as f64;
                let even = self.left().map(|left| left.div_f64(rounds));
                let result = job(index, &inner.lasting(even.max(least)));
                if result.is_err() {
                    next.store(total, Relaxed);
                }
                results.push((index, result));
                report(done.fetch_add(1, Relaxed) + 1);
            }
            results
        };
        let mut results: Vec<_> =
            (0..workers).into_par_iter().with_max_len(1).flat_map_iter(work).collect();
        results.sort_unstable_by_key(|&(index, _)| index);
        results.into_iter().filter_map(|(_, result)| result.transpose()).collect()
    }
}
