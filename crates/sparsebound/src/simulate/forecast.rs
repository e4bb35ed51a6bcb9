//! How long a study would take.

use std::fmt;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::Serialize;
use sparsebound_experiments::Ledger;
use sparsebound_report::significant;

use super::grid::{Grid, Scratch};
use super::outline::{Books, Outline};
use super::run::Task;
use super::{Shard, SimulateError};
use crate::words::counted;

const MOST_PILOTS: usize = 48;
/// The time that the pilots share. Each runs at least one replicate.
const PILOT_TIME: Duration = Duration::from_secs(1);
/// No pilot starts after this.
const LAST_START: Duration = Duration::from_secs(3);

/// The size of a study, and an estimate of its time. `Display` gives it for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The problems in the grid.
    pub settings: usize,
    /// The rules at all the settings.
    pub cells: usize,
    /// The share that the rest is about, if not the whole study.
    pub shard: Option<Shard>,
    /// The replicates still to run, over all settings. With a standard error to reach, an estimate.
    pub replicates: u64,
    /// The threads of the pool.
    pub threads: usize,
    /// The time that they would take.
    pub estimated_seconds: f64,
    /// Whatever the reader should know besides.
    pub notes: Vec<String>,
}

/// What a few replicates of a setting showed.
#[derive(Clone, Copy)]
struct Pilot {
    /// Seconds for each unit of the setting's cost.
    pace: f64,
    /// The replicates that its least precise cell would need.
    needed: u64,
}

impl Forecast {
    pub(super) fn new(
        grid: &Grid,
        outline: &Outline,
        books: &Books,
        shard: Shard,
    ) -> Result<Self, SimulateError> {
        let (tasks, threads) = (Task::all(outline, books, shard), rayon::current_num_threads());
        let pilots = grid.room(outline, &tasks)?.run(|| pilots(grid, outline, &tasks))?;
        let (mut replicates, mut seconds, mut longest) = (0_u64, 0.0, 0.0_f64);
        for (place, task) in tasks.iter().enumerate() {
            let nearest = pilots.iter().min_by_key(|(its, _)| its.abs_diff(place));
            let Some(&(_, Pilot { pace, needed })) = nearest else { break };
            let held = books[task.setting][task.cells[0]].reach(0);
            let count = task.replicates().max(needed.saturating_sub(held));
            let each = pace * outline.entries[task.setting].cost as f64;
            replicates = replicates.saturating_add(count);
            (seconds, longest) = (seconds + each * count as f64, longest.max(each));
        }
        Ok(Self {
            settings: outline.entries.len(),
            cells: outline.entries.iter().map(|entry| entry.cells.len()).sum(),
            shard: Some(shard).filter(|&shard| shard != Shard::WHOLE),
            replicates,
            threads,
            estimated_seconds: longest.max(seconds / threads as f64),
            notes: outline.notes.clone(),
        })
    }
}

/// Times some of `tasks`, spread over the grid, and gives each with its place.
fn pilots(
    grid: &Grid,
    outline: &Outline,
    tasks: &[Task],
) -> Result<Vec<(usize, Pilot)>, SimulateError> {
    let mut places: Vec<usize> = (0..tasks.len()).step_by(1 + tasks.len() / MOST_PILOTS).collect();
    // In this order, any first few are spread out too.
    places.sort_by_key(|place| place.reverse_bits());
    let rounds = places.len().div_ceil(rayon::current_num_threads()).max(1);
    let (start, time) = (Instant::now(), PILOT_TIME / rounds as u32);
    let in_time =
        places.into_iter().take_while(|&place| place == 0 || start.elapsed() < LAST_START);
    in_time
        .par_bridge()
        .map(|place| Ok((place, pilot(grid, outline, &tasks[place], time)?)))
        .collect()
}

fn pilot(
    grid: &Grid,
    outline: &Outline,
    task: &Task,
    time: Duration,
) -> Result<Pilot, SimulateError> {
    let (entry, extent) = (&outline.entries[task.setting], &outline.extent);
    let engine = grid.engine(&entry.setting, &task.cells)?;
    let (mut ledgers, scratch) =
        (vec![Ledger::default(); task.cells.len()], &mut Scratch::default());
    let (start, mut count) = (Instant::now(), 0);
    while count == 0 || (start.elapsed() < time && count < extent.most()) {
        let block = count..count + 1 + count / 4;
        count = block.end;
        let found = engine.run_block(outline.seed, block, scratch, || !grid.is_cancelled())?;
        if grid.is_cancelled() {
            return Err(SimulateError::Cancelled);
        }
        ledgers.iter_mut().zip(found).for_each(|(ledger, found)| ledger.absorb(found));
    }
    let pace = start.elapsed().as_secs_f64() / count as f64 / entry.cost.max(1) as f64;
    let shortfalls =
        ledgers.iter().filter(|_| count > 1).map(|ledger| extent.shortfall(&ledger.total()));
    let needed = count as f64 * shortfalls.fold(0.0, f64::max).powi(2);
    Ok(Pilot { pace, needed: extent.most().min(needed as u64) })
}

impl fmt::Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} at {}.",
            counted(self.cells, "cell", "cells"),
            counted(self.settings, "setting", "settings")
        )?;
        let who = self.shard.map_or("The study".to_owned(), |shard| format!("Share {shard}"));
        let units = [(86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
        let fits = |&(seconds, _): &(f64, _)| self.estimated_seconds >= 2.0 * seconds;
        let (seconds, unit) = units.into_iter().find(fits).unwrap_or((1.0, "seconds"));
        let (time, threads) = (
            significant(self.estimated_seconds / seconds, 2),
            counted(self.threads, "thread", "threads"),
        );
        writeln!(
            f,
            "{who} has {} replicates to run: about {time} {unit} on {threads}.",
            self.replicates
        )
    }
}
