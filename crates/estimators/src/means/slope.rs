//! SLOPE's fit: the falling isotonic regression of the sorted magnitudes less their weights.

use sparsebound_core::{Cancel, Cancelled};

use super::vector::{Band, Bands, Key};
use super::weights::Weights;

/// Appends SLOPE's fit to falling magnitudes, as far as it is positive. Ranks count from 0.
pub(crate) fn sorted_prox(sorted: &[f64], weight: impl Fn(usize) -> f64, fitted: &mut Vec<f64>) {
    let start = fitted.len();
    fitted.extend_from_slice(sorted);
    pool(&mut fitted[start..], weight, || true);
    fitted.truncate(start + fitted[start..].partition_point(|&value| value > 0.0));
}

/// Replaces `sorted` by its fit, negative part included, unless it is told not to `go_on`.
fn pool(sorted: &mut [f64], weight: impl Fn(usize) -> f64, go_on: impl Fn() -> bool) {
    // The stack of blocks is held in place. A block's mean is in its last slot and, if it is longer
    // than one, its length is in the slot before.
    let mut is_long = Vec::new();
    let length = |slots: &[f64], is_long| if is_long { slots[slots.len() - 2] as usize } else { 1 };
    for last in (0..sorted.len()).take_while(|_| go_on()) {
        let (mut mean, mut first) = (sorted[last] - weight(last), last);
        while let Some(was_long) = is_long.pop_if(|_| sorted[first - 1] < mean) {
            let (count, more) = (last + 1 - first, length(&sorted[..first], was_long));
            let total = (count + more) as f64;
            mean = mean * (count as f64 / total) + sorted[first - 1] * (more as f64 / total);
            first -= more;
        }
        is_long.push(first < last);
        if first < last {
            sorted[last - 1] = (last + 1 - first) as f64;
        }
        sorted[last] = mean;
    }
    let mut end = sorted.len();
    for is_long in is_long.into_iter().rev().take_while(|_| go_on()) {
        let (first, mean) = (end - length(&sorted[..end], is_long), sorted[end - 1]);
        sorted[first..end].fill(mean);
        end = first;
    }
}

/// What it takes to find the fit again, for magnitudes in any order and one band at a time: on a
/// range of ranks, an isotonic regression is that of the range alone, clamped to its own ends.
///
/// Moving the fit itself from the order of rank to that of place would need it twice in memory.
pub(super) struct Limits {
    bands: Bands,
    /// The least and the greatest fit in each band.
    ends: Vec<[f64; 2]>,
}

impl Limits {
    /// Leaves the fit in `sorted`.
    pub(super) fn new(
        sorted: &mut [f64],
        weights: &Weights,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        let bands = Bands::new(sorted, Key::VALUE, cancel)?;
        let ranks = bands.ranks(sorted);
        pool(sorted, |rank| weights.at(rank as u64 + 1), || !cancel.is_cancelled());
        let ends = ranks.into_iter().map(|ranks| {
            [sorted[ranks.clone()].last(), sorted[ranks].first()].map(|end| *end.unwrap_or(&0.0))
        });
        cancel.check().map(|()| Self { bands, ends: ends.collect() })
    }

    /// Replaces the same `magnitudes`, in any order, by their fits.
    pub(super) fn fit(
        &self,
        magnitudes: &mut [f64],
        weights: &Weights,
        cancel: &Cancel,
    ) -> Result<(), Cancelled> {
        self.bands.rewrite(magnitudes, true, cancel, |Band { index, ranks, sorted }| {
            let [least, greatest] = self.ends[index];
            if least < greatest {
                pool(sorted, |rank| weights.at((ranks.start + rank) as u64 + 1), || true);
            }
            sorted.iter_mut().for_each(|value| *value = value.max(least).min(greatest));
        })
    }
}
