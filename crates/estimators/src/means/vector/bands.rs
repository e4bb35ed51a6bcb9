//! Replacing each key by a function of its rank, in place and within the cache.
//!
//! Pivots divide the keys into bands. Each chunk of the vector is grouped by band; each band is
//! collected from the chunks, sorted, rewritten and put back; and each chunk is ungrouped. That
//! takes one more byte for each key, where sorting the places would take eight or more.

use std::ops::Range;

use sparsebound_core::{Cancel, Cancelled};

use super::sort::sort_falling;
use super::sorter::Sorter;
use super::{Key, sample};

const MOST_PIVOTS: usize = 127;
/// The band of NaN, which comes after all the others and is left alone.
const MISSING: u8 = u8::MAX;
const CHUNK: usize = 1 << 15;

/// Ranges of keys, from the largest down. Keys that equal a pivot have a band of their own, so
/// heavy ties make no large sort.
pub(crate) struct Bands {
    /// The pivots, falling. There are `2ᵈ − 1`, and the rest is NaN.
    pivots: [f64; MOST_PIVOTS + 1],
    depth: u32,
}

/// The keys of one band, for the caller to replace.
pub(crate) struct Band<'a> {
    pub(crate) index: usize,
    /// Their ranks among all the keys, from 0 for the largest.
    pub(crate) ranks: Range<usize>,
    /// Largest first. If they all equal a pivot, one stands for all.
    pub(crate) sorted: &'a mut [f64],
}

impl Bands {
    /// Bands of about equal size for the keys of `values`.
    pub(crate) fn new(values: &[f64], key: Key, cancel: &Cancel) -> Result<Self, Cancelled> {
        const SAMPLED_EACH: usize = 64;
        const SMALLEST_BAND: usize = 1 << 12;
        let mut pivots = [f64::NAN; MOST_PIVOTS + 1];
        if values.len() <= CHUNK {
            return Ok(Self { pivots, depth: 0 });
        }
        let depth = (values.len() / SMALLEST_BAND).min(MOST_PIVOTS + 1).ilog2();
        let mut keys = sample(values, key, SAMPLED_EACH << depth);
        sort_falling(&mut keys, cancel)?;
        for (index, pivot) in (1..1 << depth).zip(&mut pivots) {
            *pivot = keys.get((index * keys.len()) >> depth).copied().unwrap_or(0.0);
        }
        Ok(Self { pivots, depth })
    }

    /// The ranks of each band in `sorted`, which holds all the keys with the largest first.
    pub(crate) fn ranks(&self, sorted: &[f64]) -> Vec<Range<usize>> {
        let start = |band| sorted.partition_point(|&key| self.classify(&[key])[0] < band);
        (0..MISSING).map(|band| start(band)..start(band + 1)).collect()
    }

    /// The searches go in step, so that none waits for another.
    #[inline(always)]
    fn classify<const N: usize>(&self, keys: &[f64; N]) -> [u8; N] {
        let pivot = |index: usize| self.pivots[index % self.pivots.len()];
        let mut above = [0; N];
        for step in (0..self.depth).rev().map(|level| 1 << level) {
            for (above, &key) in above.iter_mut().zip(keys) {
                *above += step * usize::from(pivot(*above + step - 1) > key);
            }
        }
        std::array::from_fn(|i| {
            let band = 2 * above[i] as u8 + u8::from(pivot(above[i]) == keys[i]);
            if keys[i].is_nan() { MISSING } else { band }
        })
    }

    /// Has `rewrite` replace the keys of each band, starting with the largest if `falling`.
    pub(crate) fn rewrite(
        &self,
        keys: &mut [f64],
        falling: bool,
        cancel: &Cancel,
        mut rewrite: impl FnMut(Band<'_>),
    ) -> Result<(), Cancelled> {
        let mut sorter = Sorter::default();
        if self.depth == 0 && !keys.iter().fold(false, |any, key| any | key.is_nan()) {
            let ranks = 0..keys.len();
            sorter.rewrite(keys, |sorted| rewrite(Band { index: 0, ranks, sorted }));
            return cancel.check();
        }
        let mut labels = vec![0; keys.len()];
        let mut spare = vec![0.0; CHUNK.min(keys.len())];
        let mut starts = Vec::new();
        for (chunk, labels) in keys.chunks_mut(CHUNK).zip(labels.chunks_mut(CHUNK)) {
            cancel.check()?;
            starts.push(self.group(chunk, labels, &mut spare[..chunk.len()]));
        }

        let mut order: Vec<usize> = (0..MISSING.into()).collect();
        if !falling {
            order.reverse();
        }
        let mut band = Vec::new();
        for index in order {
            cancel.check()?;
            let rank = |band: usize| starts.iter().map(|starts| usize::from(starts[band])).sum();
            let ranks = rank(index)..rank(index + 1);
            if ranks.is_empty() {
                continue;
            }
            let mut runs: Vec<&mut [f64]> = (keys.chunks_mut(CHUNK).zip(&starts))
                .map(|(chunk, starts)| &mut chunk[starts[index].into()..starts[index + 1].into()])
                .collect();
            if index % 2 == 1 {
                let mut sorted = [self.pivots[index / 2]];
                rewrite(Band { index, ranks, sorted: &mut sorted });
                runs.iter_mut().try_for_each(|run| cancel.check().map(|()| run.fill(sorted[0])))?;
            } else {
                band.clear();
                runs.iter().for_each(|run| band.extend_from_slice(run));
                sorter.rewrite(&mut band, |sorted| rewrite(Band { index, ranks, sorted }));
                runs.iter_mut().fold(0, |done, run| {
                    run.copy_from_slice(&band[done..][..run.len()]);
                    done + run.len()
                });
            }
        }

        for ((chunk, labels), mut next) in
            keys.chunks_mut(CHUNK).zip(labels.chunks(CHUNK)).zip(starts)
        {
            cancel.check()?;
            spare[..chunk.len()].copy_from_slice(chunk);
            for (key, &label) in chunk.iter_mut().zip(labels) {
                *key = spare[take(&mut next[usize::from(label)])];
            }
        }
        Ok(())
    }

    /// Groups a chunk by band, keeping the order within each, and returns where each starts.
    fn group(&self, chunk: &mut [f64], labels: &mut [u8], spare: &mut [f64]) -> [u16; 256] {
        spare.copy_from_slice(chunk);
        let ((eights, rest), (label_eights, label_rest)) =
            (spare.as_chunks::<8>(), labels.as_chunks_mut::<8>());
        label_eights.iter_mut().zip(eights).for_each(|(to, keys)| *to = self.classify(keys));
        label_rest.iter_mut().zip(rest).for_each(|(to, &key)| [*to] = self.classify(&[key]));

        let mut starts = [0; 256];
        labels.iter().for_each(|&label| starts[usize::from(label)] += 1);
        starts.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
        let mut next = starts;
        for (&key, &label) in spare.iter().zip(&*labels) {
            chunk[take(&mut next[usize::from(label)])] = key;
        }
        starts
    }
}

fn take(next: &mut u16) -> usize {
    *next += 1;
    usize::from(*next - 1)
}
