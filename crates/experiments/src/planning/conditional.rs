//! Simulating a [`Ladder`] with one value left out.
//!
//! The other values fix the bar that it has to clear, and its chance of doing so is a formula.
//! Averaging that chance, in place of counting events, measures an FDR of 1e-6 about as closely as
//! one of 0.1. Values are drawn largest first by inversion, each group from its own stream, so a
//! small change in the signal or the rule makes a small change in every replicate.

use rand::{RngExt, SeedableRng};
use sparsebound_core::normal;
use sparsebound_models::{Stream, binomial, rising_exponentials, stream};

use super::case::{Case, between, magnitude_between};
use super::ladder::{Entry, Ladder, Picks};
use super::window::Window;
use super::{Basis, Figure, Forecast, Result};
use crate::Average;
use crate::blocks::average_each;

/// A replicate costs about as much as drawing this many more values.
const OVERHEAD: u64 = 24;

struct Simulation<'a> {
    ladder: &'a Ladder,
    case: Case,
    depth: usize,
    /// The chance that a null, and that a signal, lies above the ceiling and below it.
    split: [(f64, f64); 2],
    /// Of the nulls, the signals with the right sign and those with the wrong one.
    bands: [Band; 3],
}

/// The law of a normal value between zero and the ceiling.
struct Band {
    mean: f64,
    above: f64,
    within: f64,
    below: f64,
}

/// One replicate.
#[derive(Default)]
struct Sample {
    head: Picks,
    /// Falling scores under the ceiling, and whether each is a null.
    scores: Vec<(f64, bool)>,
    /// From the head's last place on.
    prices: Vec<f64>,
    merged: Vec<(f64, bool)>,
}

pub(super) fn simulate(
    ladder: &Ladder,
    case: Case,
    window: &Window,
    seed: u64,
    effort: u64,
) -> Result<Forecast> {
    let ceiling = window.ceiling;
    let split = |mean| {
        [(ceiling, f64::INFINITY), (0.0, ceiling)]
            .map(|(low, high)| magnitude_between(mean, low, high))
            .into()
    };
    let simulation = Simulation {
        ladder,
        case,
        depth: window.depth as usize,
        split: [0.0, case.a()].map(split),
        bands: [0.0, case.a(), -case.a()].map(|mean| Band::new(mean, ceiling)),
    };
    // A power of two, so that nearby cases mostly run the very same replicates.
    let replicates = (effort / (window.depth + OVERHEAD) / 2).next_power_of_two().max(16);
    let [risk, fp, missed, fdr, any_false, any_error, saw_false, saw_none] =
        average_each(replicates, |replicate, sample| {
            Ok(simulation.replicate(&mut stream(seed, replicate), sample))
        })?;
    // An event that is not rare is better counted. One that was never seen may still happen.
    let counted = |seen: Average| Figure {
        value: seen.mean(),
        basis: Basis::Simulated(seen.se().max((replicates as f64).recip())),
    };
    let errors = fp.mean() + missed.mean() * case.s() as f64;
    let fwer = if fp.mean() < 1.0 { Figure::simulated(any_false) } else { counted(saw_false) };
    let exact_recovery =
        if errors < 1.0 { Figure::simulated(any_error).complement() } else { counted(saw_none) };
    let fdr = Figure::simulated(fdr);
    Ok(Forecast {
        risk: Some(Figure::simulated(risk)),
        fp: Figure::simulated(fp),
        power: Figure::simulated(missed).complement(),
        fdr: Figure { value: fdr.value.min(1.0), ..fdr },
        fwer,
        exact_recovery,
    })
}

impl Band {
    fn new(mean: f64, ceiling: f64) -> Self {
        let (above, below) = (normal::sf(ceiling - mean), normal::sf(mean));
        Self { mean, above, within: between(mean, 0.0, ceiling), below }
    }

    /// The value that leaves a share `exp(−time)` of the band under it.
    fn value(&self, time: f64) -> f64 {
        let upper = self.above - self.within * (-time).exp_m1();
        let lower = || self.below + self.within * (-time).exp();
        (self.mean + if upper < 0.5 { normal::isf(upper) } else { -normal::isf(lower()) }).max(0.0)
    }
}

impl Sample {
    /// Takes in falling `scores`, as far as they are among the `depth` highest.
    fn merge(&mut self, scores: impl Iterator<Item = f64>, null: bool, depth: usize) {
        let mut earlier = self.scores.drain(..).peekable();
        for score in scores {
            while let Some(higher) = earlier.next_if(|other| other.0 >= score) {
                self.merged.push(higher);
            }
            self.merged.push((score, null));
            if self.merged.len() >= depth {
                break;
            }
        }
        self.merged.extend(earlier);
        self.merged.truncate(depth);
        std::mem::swap(&mut self.scores, &mut self.merged);
    }
}

impl Simulation<'_> {
    fn draw(&self, rng: &mut Stream, sample: &mut Sample) {
        let [mut counts, mut more_counts, mut signs, first, second, third] =
            std::array::from_fn(|_| Stream::from_rng(rng));
        let under = |rng: &mut Stream, count: u64, (above, below): (f64, f64)| {
            if above < below {
                count - binomial(rng, count, above)
            } else {
                binomial(rng, count, below)
            }
        };
        let (all_nulls, all_signals) = (self.case.sparsity.nulls(), self.case.s());
        let nulls = under(&mut counts, all_nulls, self.split[0]);
        let signals = under(&mut more_counts, all_signals, self.split[1]);
        let wrong_share = self.bands[2].within / self.split[1].1.max(f64::MIN_POSITIVE);
        let wrong = binomial(&mut signs, signals, wrong_share);
        sample.head = Picks { nulls: all_nulls - nulls, signals: all_signals - signals };

        // No score under the lowest price in the window changes what is kept, or any bar.
        let head = (sample.head.nulls + sample.head.signals) as f64;
        let lowest = self.ladder.rung(head, (self.depth + 1) as f64);
        sample.scores.clear();
        // A group at a time, so that the processor need not wait for one value to choose the next.
        for (band, mut rng, count, null) in [
            (&self.bands[1], second, signals - wrong, false),
            (&self.bands[2], third, wrong, false),
            (&self.bands[0], first, nulls, true),
        ] {
            let values = rising_exponentials(&mut rng, count).map(|time| band.value(time));
            let scores =
                values.take_while(|&value| value >= lowest).map(|value| self.ladder.score(value));
            sample.merge(scores, null, self.depth);
        }

        sample.prices.clear();
        let places = 0..=sample.scores.len() + 1;
        sample.prices.extend(places.map(|place| self.ladder.price(head, place as f64)));
    }

    /// What becomes of a value if the one with this `index` among the nulls, or else the signals,
    /// is left out. The picks include the head.
    fn entry(&self, sample: &Sample, null: bool, index: u64) -> Entry {
        let mut head = sample.head;
        let in_head = if null { &mut head.nulls } else { &mut head.signals };
        let listed = index.checked_sub(*in_head);
        *in_head -= u64::from(listed.is_none());
        let prices = &sample.prices[usize::from(listed.is_some() || self.ladder.frees)..];
        let room = self.ladder.cap.saturating_sub(head.nulls + head.signals);
        let prices = &prices[..room.clamp(1, prices.len() as u64) as usize];

        let mut alike = 0;
        let others = sample.scores.iter().copied().filter(|other| {
            alike += u64::from(other.1 == null);
            other.1 != null || Some(alike - 1) != listed
        });
        let entry = self.ladder.entry(others, prices);
        let [with, without] = [entry.with, entry.without].map(|picks| Picks {
            nulls: picks.nulls + head.nulls,
            signals: picks.signals + head.signals,
        });
        Entry { with, without, ..entry }
    }

    fn replicate(&self, rng: &mut Stream, sample: &mut Sample) -> [f64; 8] {
        let [(nulls, _), (signals, a)] = self.case.groups();
        let [null_index, signal_index] =
            [nulls, signals].map(|count| (rng.random::<f64>() * count) as u64);
        self.draw(rng, sample);
        let errors = |picks: Picks| (picks.nulls + (self.case.s() - picks.signals)) as f64;
        let [mut risk, mut fp, mut fdr, mut any_false, mut any_error] = [0.0; 5];
        let mut missed = 1.0;
        if nulls > 0.0 {
            let Entry { bar, with, without } = self.entry(sample, true, null_index);
            fp = 2.0 * nulls * normal::sf(bar);
            risk = fp + 2.0 * nulls * bar * normal::pdf(bar);
            let free = if self.ladder.frees { fp.min(nulls * self.split[0].0) } else { 0.0 };
            // Each of the nulls picked bears an equal part of the event that any is.
            for (expected, others) in [(fp - free, with), (free, without)] {
                fdr += expected / (1 + others.nulls + others.signals) as f64;
                any_false += expected / (1 + others.nulls) as f64;
                any_error += expected / (1.0 + errors(others));
            }
        }
        if signals > 0.0 {
            let Entry { bar, without, .. } = self.entry(sample, false, signal_index);
            missed = between(a, -bar, bar);
            let kept_squares = |gap: f64| normal::sf(gap) + gap * normal::pdf(gap);
            risk += signals * (a * a * missed + kept_squares(bar - a) + kept_squares(bar + a));
            any_error += signals * missed / errors(without);
        }
        let picks = self.entry(sample, true, u64::MAX).without;
        let [saw_false, saw_none] = [picks.nulls > 0, errors(picks) == 0.0].map(f64::from);
        [risk, fp, missed, fdr, any_false, any_error, saw_false, saw_none]
    }
}
