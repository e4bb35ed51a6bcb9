//! How much is proved, and how much was run.

use serde::Serialize;
use sparsebound_estimators::subset;

use super::clock::Clock;

/// How much is proved, from most to least. The first of a search is [`Optimal`](Self::Optimal), and
/// of a path [`Converged`](Self::Converged).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// No model does better, to within the tolerance.
    Optimal,
    /// The duality gap of a convex fit is within the tolerance.
    Converged,
    /// A fit that is not convex is stationary, to within the tolerance.
    Stationary,
    /// Each step of forward selection took the best term.
    Greedy,
    /// No model does better by more than the gap that was asked for.
    WithinGap,
    /// A proof was out of reach, and this is the best that a search of fixed effort found.
    Unproved,
    /// Rounding, or the cap on its work, stopped a fit short of the tolerance.
    Unconverged,
    /// Time ran out, and a better model may exist.
    TimeLimit,
    /// The work was cancelled, and a better model may exist.
    Interrupted,
}

impl Status {
    /// Whether the method got all the way to its answer.
    pub fn is_complete(self) -> bool {
        self <= Self::Greedy
    }

    pub(crate) fn was_stopped(self) -> bool {
        self >= Self::TimeLimit
    }

    /// What is proved, or why nothing is, as a clause.
    pub(crate) fn cause(self) -> &'static str {
        match self {
            Self::Optimal => "it is proved",
            Self::Converged => "it converged",
            Self::Stationary => "it is a stationary point",
            Self::Greedy => "each step took the best term",
            Self::Unconverged => "the solver stopped short of the tolerance",
            Self::WithinGap => "the search stopped at the gap asked for",
            Self::Unproved => "a proof is out of reach for these data",
            Self::TimeLimit => "time ran out",
            Self::Interrupted => "the run was interrupted",
        }
    }
}

impl From<subset::Status> for Status {
    fn from(status: subset::Status) -> Self {
        match status {
            subset::Status::Optimal => Self::Optimal,
            subset::Status::WithinGap => Self::WithinGap,
            subset::Status::NodeLimit | subset::Status::Unproved => Self::Unproved,
            subset::Status::TimeLimit => Self::TimeLimit,
            subset::Status::Interrupted => Self::Interrupted,
        }
    }
}

/// What became of a set of folds or repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// How many were asked for.
    pub asked: usize,
    /// How many were run. The figures rest on these alone.
    pub run: usize,
    /// How many of those were not proved optimal, or did not converge.
    pub unproved: usize,
    /// The weakest status among them, or what stopped the others.
    pub status: Status,
}

impl Tally {
    pub(crate) fn new(asked: usize, statuses: &[Status], clock: &Clock) -> Self {
        let stop =
            (statuses.len() < asked).then(|| clock.stop_reason().unwrap_or(Status::TimeLimit));
        Self {
            asked,
            run: statuses.len(),
            unproved: statuses.iter().filter(|status| !status.is_complete()).count(),
            status: statuses.iter().copied().chain(stop).fold(Status::Optimal, Status::max),
        }
    }

    /// Notes what was left undone and, if it was stopped, weakens the whole job's `status`.
    pub(crate) fn record(&self, what: &str, status: &mut Status, notes: &mut Vec<String>) {
        notes.extend(self.shortfall(what));
        if self.status.was_stopped() {
            *status = self.status.max(*status);
        }
    }

    /// What was left undone, if anything was. `what` is a plural noun.
    pub(crate) fn shortfall(&self, what: &str) -> Option<String> {
        let Self { asked, run, unproved, status } = self;
        let clause = |(count, fate): (usize, &str)| match count {
            0 => None,
            1 => Some(format!("1 was {fate}")),
            _ => Some(format!("{count} were {fate}")),
        };
        let fates = [(asked - run, "not run"), (*unproved, "not proved")];
        let undone = fates.into_iter().filter_map(clause).collect::<Vec<_>>().join(" and ");
        (!undone.is_empty())
            .then(|| format!("Of the {asked} {what}, {undone}: {}.", status.cause()))
    }
}
