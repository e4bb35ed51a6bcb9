//! How far to trust the choice: the whole selection, repeated where the truth is known.
//!
//! New responses are drawn from the selected model, on the same design. Resampling the rows would
//! not do: a repeated row looks like a confirmed one, and far too many terms get selected.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};
use serde::Serialize;
use sparsebound_core::NoiseLevel;
use sparsebound_data::Dataset;
use sparsebound_estimators::regression::Noise;
use sparsebound_models::{Stream, stream};

use super::{Clock, JobError, Status, Tally};

/// The usual number of repeats of an assessment, which puts each frequency within about 0.1.
pub const DEFAULT_REPEATS: usize = 100;
/// With too little time for every repeat, each thread still runs this many.
const FEWEST_ROUNDS: u32 = 10;
const MOST_STAND_INS: usize = 3;

/// What repeating the selection showed. Neither count of false picks is a bound.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assessment {
    /// How many repeats were run, and proved.
    pub repeats: Tally,
    /// The noise level of the new responses.
    pub sigma: f64,
    /// The share of repeats that gave exactly the selected model.
    pub same_model: f64,
    /// The mean number of picks outside the selected model: what this procedure gets wrong on
    /// data like these.
    pub false_picks: f64,
    /// The sum, over the selected terms, of one minus their frequency: how many of them are weak.
    pub doubtful_picks: f64,
    /// The selected terms and then every other that was ever chosen, each by falling frequency.
    pub terms: Vec<TermFrequency>,
}

/// How often one term was chosen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TermFrequency {
    /// Its name.
    pub term: String,
    /// Whether it is in the selected model.
    pub selected: bool,
    /// The share of repeats that chose it.
    pub frequency: f64,
    /// For a selected term, the others that most often came in when it dropped out.
    pub stand_ins: Vec<String>,
}

/// The terms that a repeat chose and its status, unless it was stopped before it had any.
type Picks = Option<(Vec<usize>, Status)>;

/// The noise of one repeat.
pub(crate) struct Draws(Stream);

impl Noise for Draws {
    fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    fn chi_square(&mut self, freedom: usize) -> f64 {
        ChiSquared::new(freedom as f64).map_or(0.0, |law| self.0.sample(law))
    }
}

/// The terms that each of `total` runs of `select` chose.
pub(crate) fn repeat_selection(
    total: usize,
    seed: u64,
    clock: &Clock,
    select: impl Fn(&mut Draws, &Clock) -> Result<Picks, JobError> + Sync,
) -> Result<(Vec<Vec<usize>>, Tally), JobError> {
    let results = clock.repeat(("assessing: repeat", total), FEWEST_ROUNDS, |index, clock| {
        let picks = select(&mut Draws(stream(seed, 1 + index as u64)), clock)?;
        // One that the end of all the time cut short did not have its share.
        Ok(picks.filter(|(_, status)| !status.was_stopped() || clock.stop_reason().is_none()))
    })?;
    let (picks, statuses): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    Ok((picks, Tally::new(total, &statuses, clock)))
}

impl Assessment {
    /// Sums up the `picks` of repeats, if any, drawn from the model with the terms `truth`.
    pub(crate) fn new(
        data: &Dataset,
        truth: &[usize],
        sigma: NoiseLevel,
        picks: &[Vec<usize>],
        repeats: Tally,
    ) -> Option<Self> {
        if picks.is_empty() {
            return None;
        }
        let share = |count: usize| count as f64 / picks.len() as f64;
        let mut counts = count(picks.iter());
        truth.iter().for_each(|&term| *counts.entry(term).or_default() += 0);
        let mut terms: Vec<TermFrequency> = (counts.iter())
            .map(|(&term, &count)| {
                let selected = has(truth, term);
                let others =
                    if selected { stand_ins(term, truth, picks, &counts) } else { Vec::new() };
                TermFrequency {
                    term: data.term_names[term].clone(),
                    selected,
                    frequency: share(count),
                    stand_ins: others.iter().map(|&other| data.term_names[other].clone()).collect(),
                }
            })
            .collect();
        terms.sort_by(|a, b| b.selected.cmp(&a.selected).then(b.frequency.total_cmp(&a.frequency)));
        let outside = counts.iter().filter(|&(&term, _)| !has(truth, term)).map(|(_, count)| count);
        Some(Self {
            repeats,
            sigma: sigma.get(),
            same_model: share(picks.iter().filter(|terms| *terms == truth).count()),
            false_picks: share(outside.sum()),
            doubtful_picks: share(truth.iter().map(|term| picks.len() - counts[term]).sum()),
            terms,
        })
    }
}

fn has(terms: &[usize], term: usize) -> bool {
    terms.binary_search(&term).is_ok()
}

fn count<'a>(picks: impl Iterator<Item = &'a Vec<usize>>) -> BTreeMap<usize, usize> {
    let mut counts = BTreeMap::new();
    picks.flatten().for_each(|&term| *counts.entry(term).or_default() += 1);
    counts
}

/// The unselected terms that are chosen in at least a tenth of the repeats without `term`, and
/// more often there than in the others by over three standard errors.
fn stand_ins(
    term: usize,
    truth: &[usize],
    picks: &[Vec<usize>],
    counts: &BTreeMap<usize, usize>,
) -> Vec<usize> {
    let without = || picks.iter().filter(|terms| !has(terms, term));
    let (all, dropped) = (picks.len() as f64, without().count() as f64);
    let mut others: Vec<(usize, usize)> = count(without()).into_iter().collect();
    others.retain(|&(other, times)| {
        let rate = counts[&other] as f64 / all;
        let variance = dropped * (1.0 - dropped / all) * rate * (1.0 - rate);
        let is_often = times >= 3 && 10.0 * times as f64 >= dropped;
        !has(truth, other) && is_often && times as f64 - dropped * rate > 3.0 * variance.sqrt()
    });
    others.sort_by_key(|&(_, times)| Reverse(times));
    others.into_iter().take(MOST_STAND_INS).map(|(other, _)| other).collect()
}
