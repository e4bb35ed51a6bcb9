//! The step-up screen: finding the few values that can reach a threshold which falls with the rank.
//!
//! If `N < K` keys reach the threshold at rank `K`, no rank in `N + 1 ..= K` reaches its own, so the
//! screen goes on from `K = N`. The first steps would copy much of the data. Instead a sample
//! foretells them, and one pass counts what is needed to prove them all.

use pulp::Simd;
use sparsebound_core::{Cancel, Cancelled};

use super::vector::{
    Block, Gathered, Key, Pass, Support, Tally, move_to_front, sample, sort_falling,
};

/// How many steps one pass can prove.
const RUNGS: usize = 4;

/// The values whose keys are not below a cut.
pub(super) struct Survivors {
    /// Their places, with those of NaN. Later steps leave this as it is.
    pub(super) places: Support,
    pub(super) keys: Vec<f64>,
    /// How many of all the values are NaN.
    pub(super) missing: usize,
}

impl Survivors {
    /// Those from `cut` up.
    pub(super) fn from_cut(
        values: &[f64],
        key: Key,
        cut: f64,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        Ok(pass(values, key, [], cut, (), cancel)?.0)
    }

    /// All that the last rank up to `start` whose key reaches its `threshold` can be among. The
    /// `rider` sees every block of keys too, and so costs no pass of its own.
    pub(super) fn step_up<R: Pass>(
        values: &[f64],
        key: Key,
        start: u64,
        threshold: &dyn Fn(u64) -> f64,
        rider: R,
        cancel: &Cancel,
    ) -> Result<(Self, R), Cancelled> {
        let (rungs, cut) = ladder(values, key, start, threshold);
        let (mut survivors, counts, rider) = pass(values, key, rungs, cut, rider, cancel)?;
        let mut reach = start;
        for (rung, count) in rungs.into_iter().zip(counts) {
            if threshold(reach) >= rung {
                reach = reach.min(count as u64).max(1);
            }
        }
        if threshold(reach) < cut {
            drop(survivors);
            survivors = Self::from_cut(values, key, threshold(reach), cancel)?;
        }
        loop {
            let before = survivors.keys.len();
            reach = reach.min(before as u64).max(1);
            let cut = threshold(reach);
            let after = move_to_front(&mut survivors.keys, cancel, |key| key >= cut)?;
            survivors.keys.truncate(after);
            // Leaving early is safe, and keeps the passes to linear time in all.
            if 10 * after >= 9 * before {
                return Ok((survivors, rider));
            }
        }
    }

    pub(super) fn sorted(mut self, cancel: &Cancel) -> Result<Self, Cancelled> {
        sort_falling(&mut self.keys, cancel)?;
        Ok(self)
    }

    /// The places of the first `kept` keys, which must be sorted; of equal ones, the earliest.
    pub(super) fn keep_places(
        &mut self,
        values: &[f64],
        key: Key,
        kept: usize,
        cancel: &Cancel,
    ) -> Result<(), Cancelled> {
        let Some(&last) = self.keys[..kept].last() else {
            self.places = Support::default();
            return Ok(());
        };
        let mut ties = kept - self.keys.partition_point(|&key| key > last);
        self.places.retain(cancel, |place| {
            let key = key.of(values[place]);
            let is_kept_tie = key == last && ties > 0;
            ties -= usize::from(is_kept_tie);
            key > last || is_kept_tie
        })
    }
}

/// The last rank whose key reaches its threshold, or 0.
pub(super) fn last_crossing(
    sorted: &[f64],
    threshold: &dyn Fn(u64) -> f64,
    cancel: &Cancel,
) -> Result<usize, Cancelled> {
    let mut rank = sorted.len();
    while rank > 0 {
        cancel.check()?;
        let threshold = threshold(rank as u64);
        if sorted[rank - 1] >= threshold {
            break;
        }
        rank = sorted[..rank].partition_point(|&key| key >= threshold);
    }
    Ok(rank)
}

/// The thresholds of the steps that a sample expects to hold, and the one that they lead to.
fn ladder(
    values: &[f64],
    key: Key,
    start: u64,
    threshold: &dyn Fn(u64) -> f64,
) -> ([f64; RUNGS], f64) {
    const DEVIATIONS: f64 = 3.5;
    let size = (values.len() / 256).min(1 << 14);
    let mut cut = threshold(start);
    let mut rungs = [cut; RUNGS];
    if size < 64 {
        return (rungs, cut);
    }
    let (mut keys, mut reach) = (sample(values, key, size), start);
    for rung in &mut rungs {
        *rung = cut;
        keys.retain(|&key| key >= cut);
        let most = ((keys.len() as f64).sqrt() + 0.5 * DEVIATIONS).powi(2);
        reach = reach.min((most * (values.len() / size + 1) as f64) as u64);
        cut = threshold(reach);
    }
    (rungs, cut)
}

/// Gathers the values from `cut` up, and counts those that reach each rung.
fn pass<const N: usize, R: Pass>(
    values: &[f64],
    key: Key,
    rungs: [f64; N],
    cut: f64,
    rider: R,
    cancel: &Cancel,
) -> Result<(Survivors, [usize; N], R), Cancelled> {
    let words = Vec::with_capacity(values.len().div_ceil(64));
    let sieve = Sieve {
        key,
        rungs,
        cut,
        counts: [Tally::default(); N],
        words,
        keys: Gathered::default(),
        rider,
    };
    let Sieve { counts, words, keys, rider, .. } = sieve.over(values, cancel)?;
    let mut keys = keys.into_vec();
    let present = move_to_front(&mut keys, cancel, |key| !key.is_nan())?;
    keys.truncate(present);
    let places = Support::from_words(words, values.len());
    Ok((
        Survivors { missing: places.len() - present, places, keys },
        counts.map(Tally::total),
        rider,
    ))
}

struct Sieve<const N: usize, R> {
    key: Key,
    rungs: [f64; N],
    cut: f64,
    counts: [Tally; N],
    words: Vec<u64>,
    keys: Gathered,
    rider: R,
}

impl<const N: usize, R: Pass> Pass for Sieve<N, R> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, block: &Block<'_, S>) {
        let keys = block.keys(self.key);
        for (total, &rung) in self.counts.iter_mut().zip(&self.rungs) {
            total.add(keys.at_least(rung));
        }
        let word = !keys.below(self.cut).bits();
        self.rider.visit(&keys);
        self.words.push(word);
        if word != 0 {
            self.keys.push(block.source, word, |value| self.key.of(value));
        }
    }
}
