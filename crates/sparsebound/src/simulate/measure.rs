//! What is measured of each cell.

use std::fmt;

use serde::{Deserialize, Serialize};
use sparsebound_experiments::{Average, Summary};

/// One of the things that are averaged over a cell's replicates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum), value(rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The loss
    #[default]
    Risk,
    /// In a regression, the squared error of the fitted mean at a new row
    PredictionError,
    /// The number of picks
    Picks,
    /// The number of nulls picked
    Fp,
    /// The number of signals picked
    Tp,
    /// The share of the picks that are false
    Fdr,
    /// Whether any null is picked
    Fwer,
    /// The number of nulls picked and signals missed
    Hamming,
    /// Whether the picks are exactly the signals
    ExactRecovery,
}

impl Measure {
    /// All of them, in the order of a table's columns.
    pub const ALL: [Self; 9] = [
        Self::Risk,
        Self::PredictionError,
        Self::Picks,
        Self::Fp,
        Self::Tp,
        Self::Fdr,
        Self::Fwer,
        Self::Hamming,
        Self::ExactRecovery,
    ];

    pub(super) fn in_words(self) -> &'static str {
        match self {
            Self::Risk => "risk",
            Self::PredictionError => "prediction error",
            Self::Picks => "picks",
            Self::Fp => "false positives",
            Self::Tp => "true positives",
            Self::Fdr => "FDR",
            Self::Fwer => "FWER",
            Self::Hamming => "Hamming loss",
            Self::ExactRecovery => "exact recovery",
        }
    }

    pub(super) fn of(self, summary: &Summary) -> Average {
        *self.within(&mut Summary { first_failure: None, ..*summary })
    }

    pub(super) fn within(self, summary: &mut Summary) -> &mut Average {
        match self {
            Self::Risk => &mut summary.risk,
            Self::PredictionError => &mut summary.prediction_error,
            Self::Picks => &mut summary.picks,
            Self::Fp => &mut summary.fp,
            Self::Tp => &mut summary.tp,
            Self::Fdr => &mut summary.fdr,
            Self::Fwer => &mut summary.fwer,
            Self::Hamming => &mut summary.hamming,
            Self::ExactRecovery => &mut summary.exact_recovery,
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
