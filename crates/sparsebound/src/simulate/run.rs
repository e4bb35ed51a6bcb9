//! Running the replicates that a study still lacks.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sparsebound_experiments::{Ledger, blocks, share_out};

use super::extent::block;
use super::folder::Checkpoints;
use super::grid::{Grid, Scratch};
use super::outline::{Books, Outline};
use super::{Observer, Shard, SimulateError};

/// How far a study has come. `Display` gives one line for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The replicates that this run has finished, over all settings.
    pub done: u64,
    /// How many it has to run. With a standard error to reach, this grows.
    pub total: u64,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} replicates", self.done, self.total)
    }
}

/// What some cells of one setting need next.
pub(super) struct Task {
    pub(super) setting: usize,
    pub(super) cells: Vec<usize>,
    gaps: Vec<Range<u64>>,
    block: u64,
}

impl Task {
    /// One for each setting at which `shard` has work.
    pub(super) fn all(outline: &Outline, books: &Books, shard: Shard) -> Vec<Self> {
        let deal = (shard != Shard::WHOLE).then(|| outline.deal(shard.count()));
        let task = |(setting, ledgers): (usize, &Vec<Ledger>)| {
            let own = deal.as_ref().map(|deal| deal.replicates(setting, shard.index()));
            let lacks = |ledger: &Ledger| {
                let wanted = outline.extent.wanted(ledger);
                let block = block(wanted.end - wanted.start, outline.entries[setting].cost);
                (ledger.gaps(own.clone().unwrap_or(wanted)), block)
            };
            let needs: Vec<_> = ledgers.iter().map(lacks).collect();
            let (gaps, block) = needs.iter().find(|(gaps, _)| !gaps.is_empty())?.clone();
            let cells = (0..needs.len()).filter(|&cell| needs[cell].0 == gaps).collect();
            Some(Self { setting, cells, gaps, block })
        };
        books.iter().enumerate().filter_map(task).collect()
    }

    pub(super) fn replicates(&self) -> u64 {
        self.gaps.iter().map(|gap| gap.end - gap.start).sum()
    }
}

pub(super) struct Run<'a> {
    pub(super) grid: &'a Grid<'a>,
    pub(super) outline: &'a Outline,
    pub(super) shard: Shard,
    pub(super) observer: Option<&'a Observer>,
    pub(super) checkpoints: Option<Mutex<Checkpoints<'a>>>,
}

impl Run<'_> {
    /// Adds to `books` until nothing is lacking, or the study is cancelled.
    pub(super) fn fill(&self, mut books: Books) -> Result<Books, SimulateError> {
        let (done, mut total, mut failure) = (AtomicU64::new(0), 0_u64, None);
        let room = self.grid.room(self.outline, &Task::all(self.outline, &books, self.shard))?;
        while failure.is_none() && !self.grid.is_cancelled() {
            let tasks = Task::all(self.outline, &books, self.shard);
            if tasks.is_empty() {
                break;
            }
            total = tasks.iter().map(Task::replicates).fold(total, u64::saturating_add);
            let shared: Vec<_> = books.into_iter().map(Mutex::new).collect();
            let report = |count| {
                let done = done.fetch_add(count, Relaxed) + count;
                self.observer.iter().for_each(|observer| observer(&Progress { done, total }));
            };
            failure = room.run(|| self.round(&tasks, &shared, report));
            books = shared
                .into_iter()
                .map(|each| each.into_inner().unwrap_or_else(PoisonError::into_inner))
                .collect();
        }
        let saved = self
            .checkpoints
            .iter()
            .filter(|_| total > 0)
            .try_for_each(|each| locked(each).save(books.iter()));
        failure.map_or(saved, Err).map(|()| books)
    }

    /// Runs `tasks`, and gives the earliest error.
    fn round(
        &self,
        tasks: &[Task],
        books: &[Mutex<Vec<Ledger>>],
        report: impl Fn(u64) + Sync,
    ) -> Option<SimulateError> {
        // An engine may be large, so each lives only while its blocks are being run.
        let jobs = tasks.iter().flat_map(|task| {
            let engine = self.grid.engine(&self.outline.entries[task.setting].setting, &task.cells);
            // Every cell was checked, but there may be less memory left now.
            let (engine, failure) = match engine {
                Ok(engine) => (Some(Arc::new(engine)), None),
                Err(error) => (None, Some(Err(error))),
            };
            let blocks = task.gaps.iter().flat_map(|gap| blocks(gap.clone(), task.block));
            blocks.map_while(move |block| Some(Ok((task, engine.clone()?, block)))).chain(failure)
        });
        let proceed = || !self.grid.is_cancelled();
        let outcome = share_out(jobs.take_while(|_| proceed()), |job, scratch: &mut Scratch| {
            let (task, engine, block) = job?;
            let found = engine.run_block(self.outline.seed, block.clone(), scratch, proceed)?;
            let mut ledgers = locked(&books[task.setting]);
            task.cells.iter().zip(found).for_each(|(&cell, found)| ledgers[cell].absorb(found));
            drop(ledgers);
            report(block.end - block.start);
            self.save_if_due(books)
        });
        outcome.err()
    }

    /// The other threads work on while one saves.
    fn save_if_due(&self, books: &[Mutex<Vec<Ledger>>]) -> Result<(), SimulateError> {
        match self.checkpoints.as_ref().map(Mutex::try_lock) {
            Some(Ok(mut free)) if free.is_due() => {
                free.save(books.iter().map(|each| locked(each).clone()))
            }
            _ => Ok(()),
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
