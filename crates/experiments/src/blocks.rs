//! Sharing replicates among threads without letting the threads change the result.

use std::iter;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use sparsebound_models::{Stream, stream};

use crate::{Average, Ledger, StudyError, Tally};

/// Even a short study has this many blocks, so that slow replicates fill the cores.
const FEWEST_BLOCKS: u64 = 128;

/// The replicates in a block, when there are so many in all and a block should have at most `most`.
pub fn block_size(replicates: u64, most: u64) -> u64 {
    1 << (replicates / FEWEST_BLOCKS).min(most).max(1).ilog2()
}

/// `replicates`, cut at the multiples of `size`.
pub fn blocks(replicates: Range<u64>, size: u64) -> impl Iterator<Item = Range<u64>> {
    let mut start = replicates.start;
    iter::from_fn(move || {
        let end = (start - start % size).saturating_add(size).min(replicates.end);
        Some(std::mem::replace(&mut start, end)..end).filter(|block| !block.is_empty())
    })
}

/// Hands `jobs` in order to the threads of the caller's pool, each with scratch space of its own,
/// until one fails.
///
/// # Errors
/// That of the earliest job to fail.
pub fn share_out<Job: Send, Scratch: Default, E: Send>(
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job, &mut Scratch) -> Result<(), E> + Send + Sync,
) -> Result<(), E> {
    let stopped = AtomicBool::new(false);
    let jobs = jobs.take_while(|_| !stopped.load(Relaxed)).enumerate().par_bridge();
    let errors = jobs.map_init(Scratch::default, |scratch, (place, job)| {
        let error = work(job, scratch).err()?;
        stopped.store(true, Relaxed);
        Some((place, error))
    });
    errors.flatten_iter().min_by_key(|&(place, _)| place).map_or(Ok(()), |(_, error)| Err(error))
}

/// A ledger for each of the `width` values of a replicate. It ends before the first replicate after
/// which `proceed` refused, since that one may have been cut short.
pub(crate) fn tally_block<T: Tally, Values: IntoIterator<Item = T>>(
    replicates: Range<u64>,
    width: usize,
    proceed: impl Fn() -> bool,
    mut values: impl FnMut(u64) -> Result<Values, StudyError>,
) -> Result<Vec<Ledger<T>>, StudyError> {
    let mut ledgers: Vec<_> = iter::repeat_with(Ledger::default).take(width).collect();
    for replicate in replicates {
        let values = values(replicate);
        if !proceed() {
            break;
        }
        for (ledger, value) in iter::zip(&mut ledgers, values?) {
            ledger.push(replicate..replicate + 1, value);
        }
    }
    Ok(ledgers)
}

/// The totals of `run_block` over `replicates`, up to the first that a block left out. An error is
/// that of the earliest replicate to give one.
pub(crate) fn tally<T: Tally, Scratch: Default>(
    replicates: Range<u64>,
    width: usize,
    run_block: impl Fn(Range<u64>, &mut Scratch) -> Result<Vec<Ledger<T>>, StudyError> + Sync,
) -> Result<Vec<T>, StudyError> {
    const LONGEST_BLOCK: u64 = 1024;
    if replicates.is_empty() {
        return Err(StudyError::NoReplicates);
    }
    let totals = Mutex::new(Vec::from_iter(iter::repeat_with(Ledger::default).take(width)));
    let size = block_size(replicates.end - replicates.start, LONGEST_BLOCK);
    let stop = share_out(blocks(replicates.clone(), size), |block, scratch| {
        let ledgers = run_block(block.clone(), scratch).map_err(Some)?;
        let is_whole = ledgers.first().is_some_and(|first| first.reach(block.start) == block.end);
        let mut totals = totals.lock().unwrap_or_else(PoisonError::into_inner);
        iter::zip(&mut *totals, ledgers).for_each(|(total, ledger)| total.absorb(ledger));
        if is_whole { Ok(()) } else { Err(None) }
    });
    if let Err(Some(error)) = stop {
        return Err(error);
    }
    let totals = totals.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(totals.iter().map(|total| total.total_before(total.reach(replicates.start))).collect())
}

pub(crate) fn average_each<const N: usize, Scratch: Default>(
    replicates: u64,
    values: impl Fn(u64, &mut Scratch) -> Result<[f64; N], StudyError> + Sync,
) -> Result<[Average; N], StudyError> {
    let totals = tally(0..replicates, N, |block, scratch| {
        tally_block(block, N, || true, |replicate| Ok(values(replicate, scratch)?.map(Average::of)))
    })?;
    Ok(std::array::from_fn(|i| totals[i]))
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
