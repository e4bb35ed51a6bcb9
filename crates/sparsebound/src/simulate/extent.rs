//! Which replicates a cell needs.

use std::iter;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sparsebound_experiments::{Ledger, StudyError, Summary, block_size};

use super::study::Key;
use super::{Measure, SimulateError, Study, Until};

const DEFAULT_REPLICATES: u64 = 1000;
const DEFAULT_MAX_REPLICATES: u64 = 100_000_000;
/// Up to here, sums of counts are exact.
const MOST_REPLICATES: u64 = 1 << 53;
/// The work in a block, in the nanoseconds of the model of costs.
const BLOCK_COST: u64 = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Extent {
    pub(super) replicates: u64,
    pub(super) until: Option<Until>,
    #[serde(skip)]
    pub(super) only_replicate: Option<u64>,
}

impl Extent {
    pub(super) fn new(study: &Study) -> Result<Self, SimulateError> {
        let &Study { until, only_replicate, .. } = study;
        let most = until.and_then(|until| until.max_replicates).unwrap_or(u64::MAX);
        let replicates = study.replicates.unwrap_or(DEFAULT_REPLICATES.min(most));
        let refuse = |key, reason: &str| Err(study.refusal(key, reason));
        if let Some(until) = until {
            let is_target = |se: &f64| *se > 0.0 && se.is_finite();
            if until.se.or(until.relative_se).is_none() {
                return refuse(
                    Key::Top("until"),
                    "give the standard error to reach, absolute or relative",
                );
            } else if !until.se.iter().chain(&until.relative_se).all(is_target) {
                return refuse(
                    Key::In("until", "se"),
                    "the standard error to reach must be finite and positive",
                );
            } else if most < replicates.max(2) {
                return refuse(
                    Key::In("until", "max_replicates"),
                    "`max_replicates` must be at least `replicates`, and at least 2",
                );
            } else if only_replicate.is_some() {
                return refuse(
                    Key::Top("only_replicate"),
                    "one replicate has no standard error to reach",
                );
            }
        }
        if replicates == 0 {
            Err(study.refusal(Key::Top("replicates"), StudyError::NoReplicates))
        } else if replicates > MOST_REPLICATES {
            refuse(Key::Top("replicates"), "the limit on `replicates` is 2^53")
        } else if only_replicate == Some(0) {
            refuse(Key::Top("only_replicate"), "a replicate's number must be at least 1")
        } else {
            Ok(Self { replicates, until, only_replicate })
        }
    }

    /// The replicates that every cell needs.
    pub(super) fn least(&self) -> Range<u64> {
        self.only_replicate.map_or(0..self.replicates, |number| number - 1..number)
    }

    pub(super) fn most(&self) -> u64 {
        let most = |until: Until| until.max_replicates.unwrap_or(DEFAULT_MAX_REPLICATES);
        self.until.map_or(0, most).clamp(self.replicates, MOST_REPLICATES)
    }

    /// The replicates that a cell needs, to judge by those that it has.
    ///
    /// Its precision is looked at only at counts fixed beforehand, each an eighth above the last, so
    /// it stops at the same one however it got there.
    pub(super) fn wanted(&self, ledger: &Ledger) -> Range<u64> {
        if self.until.is_none() {
            return self.least();
        }
        let (reach, most) = (ledger.reach(0), self.most());
        let next = |&look: &u64| (look < most).then(|| most.min(look + look.div_ceil(8)));
        let is_last = |&look: &u64| {
            look > reach || (look == reach && self.shortfall(&ledger.total_before(look)) <= 1.0)
        };
        0..iter::successors(Some(self.replicates), next).find(is_last).unwrap_or(most)
    }

    pub(super) fn is_finished(&self, ledger: &Ledger) -> bool {
        ledger.gaps(self.wanted(ledger)).is_empty()
    }

    /// The standard error over the one to be reached; 0 if there is none to reach.
    pub(super) fn shortfall(&self, summary: &Summary) -> f64 {
        let Some(Until { metric, se, relative_se, .. }) = self.until else { return 0.0 };
        let average = metric.of(summary);
        if average.count() < 2 {
            return f64::INFINITY;
        }
        // An event that has not happened yet is not impossible: reckon as if it had, once.
        let is_loss = matches!(metric, Measure::Risk | Measure::PredictionError);
        let step = if is_loss { average.mean() } else { 1.0 };
        let reached = if average.se() > 0.0 { average.se() } else { step / average.count() as f64 };
        let target = se.unwrap_or(0.0).max(relative_se.unwrap_or(0.0) * average.mean());
        if reached == 0.0 { 0.0 } else { reached / target }
    }
}

/// The size of the blocks in which so many replicates of this cost are run.
pub(super) fn block(replicates: u64, cost: u64) -> u64 {
    block_size(replicates, BLOCK_COST / cost.max(1))
}
