//! What a study found.

use std::collections::BTreeMap;

use serde::Serialize;
use sparsebound_experiments::{Ledger, Summary};

use super::outline::{Books, Entrant, Outline};
use super::{Measure, Model, PlotOptions, Setting, Shard, Until};

/// The values that a rule ran with, defaults included: numbers, and names as strings.
pub type Parameters = BTreeMap<String, serde_json::Value>;

/// The result of a study. `Display` gives it as text for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Simulation {
    /// The study's title.
    pub title: Option<String>,
    /// The setting, if there is only one. In JSON its keys are among these.
    #[serde(flatten)]
    pub setting: Option<Setting>,
    /// The power of the loss.
    pub q: f64,
    /// The seed of the draws.
    pub seed: u64,
    /// The fewest replicates that any cell has.
    pub replicates: u64,
    /// The precision that was asked for.
    pub until: Option<Until>,
    /// The replicate that was run alone, if one was.
    pub only_replicate: Option<u64>,
    /// The share that the figures are from, if not the whole study.
    pub shard: Option<Shard>,
    /// Whether the figures are those of the whole study, run to its end.
    pub finished: bool,
    /// One for each rule at each setting.
    pub results: Vec<Cell>,
    /// Whatever the reader should know besides.
    pub notes: Vec<String>,
    /// What [`plots`](Self::plots) shows.
    #[serde(skip)]
    pub plot: PlotOptions,
}

/// How one rule did at one setting.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// The problem. In JSON its keys are among these.
    #[serde(flatten)]
    pub setting: Setting,
    /// The name of the rule, or of the user's estimator.
    pub rule: String,
    /// The name, with the options that tell it from the study's other rules.
    pub label: String,
    /// The values that it ran with.
    pub parameters: Parameters,
    /// How many replicates are in the figures.
    pub replicates: u64,
    /// In how many a search was not proved or a fit did not converge. They are scored as they are.
    pub unproved: u64,
    /// In how many there was no estimate. They are scored as if it were zero.
    pub failed: u64,
    /// The first of those.
    pub first_failure: Option<Failure>,
    /// The mean loss.
    pub risk: Metric,
    /// In a regression, `E (xᵀ(β̂ − β))²` at a new row `x`.
    pub prediction_error: Option<Metric>,
    /// The number of picks.
    pub picks: Metric,
    /// The number of nulls picked.
    pub fp: Metric,
    /// The number of signals picked.
    pub tp: Metric,
    /// The false discovery rate.
    pub fdr: Metric,
    /// The chance that any null is picked.
    pub fwer: Metric,
    /// The number of nulls picked and signals missed.
    pub hamming: Metric,
    /// The chance that the picks are exactly the signals.
    pub exact_recovery: Metric,
    /// The exact worst risk over the class of [`Setting::lower_bound`], if a formula gives it.
    pub worst_risk: Option<f64>,
}

/// A replicate on which a rule had no estimate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// Its number, from 1.
    pub replicate: u64,
    /// Why.
    pub reason: String,
}

/// A mean over replicates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Metric {
    /// The mean; NaN if there are no replicates.
    pub mean: f64,
    /// Its standard error, given two replicates or more.
    pub se: Option<f64>,
    /// What it estimates, if a formula gives that.
    pub exact: Option<f64>,
}

impl Cell {
    fn new(setting: &Setting, entrant: &Entrant, summary: &Summary) -> Self {
        let metric = |measure: Measure| {
            let (average, exact) = (measure.of(summary), entrant.exact.get(&measure).copied());
            Metric { mean: average.mean(), se: (average.count() > 1).then(|| average.se()), exact }
        };
        let failure = |(replicate, reason): (u64, _)| Failure { replicate: replicate + 1, reason };
        Self {
            setting: setting.clone(),
            rule: entrant.rule.clone(),
            label: entrant.label.clone(),
            parameters: entrant.parameters.clone(),
            replicates: summary.risk.count(),
            unproved: summary.unproved,
            failed: summary.failed,
            first_failure: summary.first_failure.clone().map(failure),
            risk: metric(Measure::Risk),
            prediction_error: (setting.model == Model::Regression)
                .then(|| metric(Measure::PredictionError)),
            picks: metric(Measure::Picks),
            fp: metric(Measure::Fp),
            tp: metric(Measure::Tp),
            fdr: metric(Measure::Fdr),
            fwer: metric(Measure::Fwer),
            hamming: metric(Measure::Hamming),
            exact_recovery: metric(Measure::ExactRecovery),
            worst_risk: entrant.worst_risk,
        }
    }

    /// The field for `measure`, if the model has it.
    pub fn metric(&self, measure: Measure) -> Option<Metric> {
        match measure {
            Measure::Risk => Some(self.risk),
            Measure::PredictionError => self.prediction_error,
            Measure::Picks => Some(self.picks),
            Measure::Fp => Some(self.fp),
            Measure::Tp => Some(self.tp),
            Measure::Fdr => Some(self.fdr),
            Measure::Fwer => Some(self.fwer),
            Measure::Hamming => Some(self.hamming),
            Measure::ExactRecovery => Some(self.exact_recovery),
        }
    }
}

impl Simulation {
    pub(super) fn new(outline: &Outline, books: &Books, shard: Shard) -> Self {
        let (extent, shard) = (outline.extent, Some(shard).filter(|&shard| shard != Shard::WHOLE));
        // Replicates past a gap are left out, since it is the quick ones that finish early.
        let total = |ledger: &Ledger| match shard {
            Some(_) => ledger.total(),
            None => ledger.total_before(ledger.reach(extent.least().start)),
        };
        let (mut results, mut imprecise) = (Vec::new(), 0);
        for (entry, ledgers) in outline.entries.iter().zip(books) {
            for (entrant, summary) in entry.cells.iter().zip(ledgers.iter().map(total)) {
                imprecise += usize::from(extent.shortfall(&summary) > 1.0);
                results.push(Cell::new(&entry.setting, entrant, &summary));
            }
        }
        let mut simulation = Self {
            title: outline.title.clone(),
            setting: (outline.entries.len() == 1).then(|| outline.entries[0].setting.clone()),
            q: outline.q,
            seed: outline.seed,
            replicates: results.iter().map(|cell| cell.replicates).min().unwrap_or(0),
            until: extent.until,
            only_replicate: extent.only_replicate,
            shard,
            finished: shard.is_none() && outline.is_finished(books),
            results,
            notes: outline.notes.clone(),
            plot: outline.plot.clone(),
        };
        simulation.note_extent(outline, imprecise);
        simulation.note_outcomes();
        simulation
    }

    fn note_extent(&mut self, Outline { extent, .. }: &Outline, imprecise: usize) {
        let (cells, asked) =
            (self.results.len(), extent.only_replicate.map_or(extent.replicates, |_| 1));
        self.notes.push(match self.shard {
            Some(shard) => format!("These figures are from share {shard} alone. Merge the folder for the study's."),
            None if !self.finished && self.setting.is_some() && self.until.is_none() => {
                format!("Interrupted: the figures are from the first {} of {asked} replicates.", self.replicates)
            }
            None if !self.finished => "Interrupted: each cell's figures are from the replicates that it shows.".to_owned(),
            None if imprecise > 0 => {
                format!("{imprecise} of the {cells} cells had not reached the standard error after {} replicates.", extent.most())
            }
            None => return,
        });
    }

    fn note_outcomes(&mut self) {
        let sum = |count: fn(&Cell) -> u64| self.results.iter().map(count).sum::<u64>();
        let (all, unproved, failed) =
            (sum(|cell| cell.replicates), sum(|cell| cell.unproved), sum(|cell| cell.failed));
        if unproved > 0 {
            self.notes.push(format!("{unproved} of the {all} fits were not proved or did not converge. Each is scored as it is."));
        }
        if let Some((cell, first)) =
            self.results.iter().find_map(|cell| Some((cell, cell.first_failure.as_ref()?)))
        {
            self.notes.push(format!(
                "{failed} of the {all} fits failed, and are scored as if the estimate were zero. The \
                 first was {} at {}, in replicate {}: {}.",
                cell.label, cell.setting, first.replicate, first.reason.trim_end_matches('.'),
            ));
        }
    }
}
