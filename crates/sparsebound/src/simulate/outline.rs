//! All that is known of a study before it runs, and all that merging needs.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sparsebound_experiments::Ledger;

use super::extent::Extent;
use super::share::Deal;
use super::{Measure, Parameters, PlotOptions, Setting};

/// What has been run, by setting and cell.
pub(super) type Books = Vec<Vec<Ledger>>;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Outline {
    /// A digest of each part of what decides the figures.
    pub(super) identity: BTreeMap<String, String>,
    pub(super) title: Option<String>,
    pub(super) plot: PlotOptions,
    pub(super) q: f64,
    pub(super) seed: u64,
    pub(super) extent: Extent,
    pub(super) notes: Vec<String>,
    pub(super) entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Entry {
    pub(super) setting: Setting,
    /// Roughly the nanoseconds that a replicate takes, from its sizes alone.
    pub(super) cost: u64,
    pub(super) cells: Vec<Entrant>,
}

/// A cell without its figures.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub(super) struct Entrant {
    pub(super) rule: String,
    pub(super) label: String,
    pub(super) parameters: Parameters,
    pub(super) exact: BTreeMap<Measure, f64>,
    pub(super) worst_risk: Option<f64>,
}

impl Outline {
    pub(super) fn empty_books(&self) -> Books {
        self.entries.iter().map(|entry| vec![Ledger::default(); entry.cells.len()]).collect()
    }

    pub(super) fn is_finished(&self, books: &Books) -> bool {
        books.iter().flatten().all(|ledger| self.extent.is_finished(ledger))
    }

    pub(super) fn deal(&self, shares: u64) -> Deal {
        let costs: Vec<u64> = self.entries.iter().map(|entry| entry.cost).collect();
        Deal::new(shares, self.extent.replicates, &costs)
    }

    /// Of so many shares, those with work left, each with whether any of its work is done.
    pub(super) fn open_shares(&self, books: &Books, shares: u64) -> Vec<(u64, bool)> {
        let deal = self.deal(shares);
        let state = |share| {
            let (mut is_open, mut is_begun) = (false, false);
            for (setting, ledgers) in books.iter().enumerate() {
                let own = deal.replicates(setting, share);
                for gaps in ledgers
                    .iter()
                    .filter(|_| !own.is_empty())
                    .map(|ledger| ledger.gaps(own.clone()))
                {
                    is_open |= !gaps.is_empty();
                    is_begun |= gaps.first() != Some(&own);
                }
            }
            is_open.then_some((share, is_begun))
        };
        (0..shares).filter_map(state).collect()
    }
}

/// A short digest of `value` as JSON.
pub(super) fn digest(value: &(impl Serialize + ?Sized)) -> String {
    struct Hasher(Sha256);

    impl Write for Hasher {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut hasher = Hasher(Sha256::new());
    serde_json::to_writer(&mut hasher, value).expect("keys are strings, and hashing cannot fail");
    hasher.0.finalize()[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}
