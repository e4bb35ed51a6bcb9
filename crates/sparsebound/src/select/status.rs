//! How much is proved, and how much was run.

use serde::Serialize;
use sparsebound_estimators::subset;

use super::clock::Clock;

/// How much is proved, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// No model does better, to within the tolerance.
    Optimal,
    /// No model does better by more than the gap that was asked for.
    WithinGap,
    /// A proof was out of reach, and this is the best that a search of fixed effort found.
    Unproved,
    /// Time ran out, and a better model may exist.
    TimeLimit,
    /// The work was cancelled, and a better model may exist.
    Interrupted,
}

impl Status {
    pub(super) fn was_stopped(self) -> bool {
        self >= Self::TimeLimit
    }

    /// Why there is no proof, as a clause.
    pub(super) fn cause(self) -> &'static str {
        match self {
            Self::Optimal => "it is proved",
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
    /// How many of those were not proved optimal.
    pub unproved: usize,
    /// The weakest status among them, or what stopped the others.
    pub status: Status,
}

impl Tally {
    pub(super) fn new(asked: usize, statuses: &[Status], clock: &Clock) -> Self {
        let stop =
            (statuses.len() < asked).then(|| clock.stop_reason().unwrap_or(Status::TimeLimit));
        Self {
            asked,
            run: statuses.len(),
            unproved: statuses.iter().filter(|&&status| status != Status::Optimal).count(),
            status: statuses.iter().copied().chain(stop).fold(Status::Optimal, Status::max),
        }
    }

    /// What was left undone, if anything was. `what` is a plural noun.
    pub(super) fn shortfall(&self, what: &str) -> Option<String> {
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
