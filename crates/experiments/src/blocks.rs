//! Sharing replicates among threads without letting the threads change the result.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use sparsebound_models::{Stream, stream};

use crate::{Average, StudyError};

/// Replicates in one block. Few, so that a short study of slow replicates still fills the cores.
const BLOCK: u64 = 8;

/// Blocks whose tallies are held at once, which bounds the memory.
const WAVE: u64 = 4096;

/// What a run of replicates adds up to.
pub(crate) trait Tally: Clone + Send + Sync {
    fn merge(&mut self, later: &Self);
}

impl Tally for Average {
    fn merge(&mut self, later: &Self) {
        Average::merge(self, later);
    }
}

/// Adds each replicate to a copy of `empty`, in fixed blocks that are then merged in order.
/// An error is that of the earliest replicate to give one. The tally ends before the earliest
/// replicate that `proceed` refused.
pub(crate) fn tally<T: Tally, Scratch: Default>(
    replicates: Range<u64>,
    empty: &[T],
    proceed: impl Fn() -> bool + Sync,
    add: impl Fn(u64, &mut Scratch, &mut [T]) -> Result<(), StudyError> + Sync,
) -> Result<Vec<T>, StudyError> {
    if replicates.is_empty() {
        return Err(StudyError::NoReplicates);
    }
    let earliest_error = AtomicU64::new(u64::MAX);
    let run_block = |scratch: &mut Scratch, start: u64| {
        let mut block = empty.to_vec();
        for replicate in start..start.saturating_add(BLOCK).min(replicates.end) {
            if replicate > earliest_error.load(Relaxed) || !proceed() {
                return Ok((block, false));
            }
            add(replicate, scratch, &mut block).inspect_err(|_| {
                earliest_error.fetch_min(replicate, Relaxed);
            })?;
        }
        Ok((block, true))
    };
    let mut total = empty.to_vec();
    for wave in replicates.clone().step_by((BLOCK * WAVE) as usize) {
        let count = (replicates.end - wave).div_ceil(BLOCK).min(WAVE) as usize;
        let starts = (0..count).into_par_iter().map(|block| wave + BLOCK * block as u64);
        // Short runs of blocks, so that no thread is left with a long one at the end of a wave.
        let blocks: Vec<Result<_, StudyError>> =
            starts.with_max_len(1 + count / 128).map_init(Scratch::default, run_block).collect();
        for block in blocks {
            let (block, whole) = block?;
            total.iter_mut().zip(&block).for_each(|(total, block)| total.merge(block));
            if !whole {
                return Ok(total);
            }
        }
    }
    Ok(total)
}

pub(crate) fn average_each<const N: usize, Scratch: Default>(
    replicates: u64,
    values: impl Fn(u64, &mut Scratch) -> Result<[f64; N], StudyError> + Sync,
) -> Result<[Average; N], StudyError> {
    let empty = [Average::default(); N];
    let total = tally(
        0..replicates,
        &empty,
        || true,
        |replicate, scratch, averages| {
            let values = values(replicate, scratch)?;
            averages.iter_mut().zip(values).for_each(|(average, value)| average.add(value));
            Ok(())
        },
    )?;
    Ok(std::array::from_fn(|i| total[i]))
}

/// Averages any `N` random quantities, as a [`Study`](crate::Study) averages its scores.
///
/// ```
/// use rand::RngExt;
/// let [inside] = sparsebound_experiments::average(1, 10_000, |rng| {
///     Ok([f64::from(rng.random::<f64>().hypot(rng.random()) < 1.0)])
/// })?;
/// assert!((inside.mean() - std::f64::consts::FRAC_PI_4).abs() < 4.5 * inside.se());
/// # Ok::<(), sparsebound_experiments::StudyError>(())
/// ```
///
/// # Errors
/// If there are no replicates, or `draw` fails.
pub fn average<const N: usize>(
    seed: u64,
    replicates: u64,
    draw: impl Fn(&mut Stream) -> Result<[f64; N], StudyError> + Sync,
) -> Result<[Average; N], StudyError> {
    average_each(replicates, |replicate, (): &mut ()| draw(&mut stream(seed, replicate)))
}
