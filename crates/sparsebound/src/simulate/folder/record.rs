//! One line of a checkpoint: what has been run of one setting.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sparsebound_experiments::{Average, Ledger, Summary};

use super::super::Measure;

#[derive(Deserialize, Serialize)]
pub(super) struct Record {
    pub(super) study: String,
    /// What the replicates were run by.
    pub(super) builds: Vec<String>,
    pub(super) setting: usize,
    cells: Vec<Vec<Run>>,
}

#[derive(Deserialize, Serialize)]
struct Run {
    replicates: Range<u64>,
    /// Each measure's sum, and sum of squared deviations.
    sums: BTreeMap<Measure, [f64; 2]>,
    unproved: u64,
    failed: u64,
    first_failure: Option<(u64, String)>,
}

impl Record {
    pub(super) fn new(
        study: String,
        builds: Vec<String>,
        setting: usize,
        ledgers: &[Ledger],
    ) -> Self {
        let run = |(replicates, summary): &(Range<u64>, Summary)| Run {
            replicates: replicates.clone(),
            sums: Measure::ALL.into_iter().map(|each| (each, each.of(summary).sums())).collect(),
            unproved: summary.unproved,
            failed: summary.failed,
            first_failure: summary.first_failure.clone(),
        };
        let cells = ledgers.iter().map(|ledger| ledger.runs().iter().map(run).collect()).collect();
        Self { study, builds, setting, cells }
    }

    pub(super) fn into_ledgers(self) -> Option<Vec<Ledger>> {
        let run = |Run { replicates, sums, unproved, failed, first_failure }| {
            let mut summary = Summary { unproved, failed, first_failure, ..Summary::default() };
            let count = replicates.end.saturating_sub(replicates.start);
            for (measure, sums) in sums {
                *measure.within(&mut summary) = Average::from_sums(count, sums);
            }
            (replicates, summary)
        };
        self.cells
            .into_iter()
            .map(|runs| Ledger::from_runs(runs.into_iter().map(run).collect()))
            .collect()
    }
}
