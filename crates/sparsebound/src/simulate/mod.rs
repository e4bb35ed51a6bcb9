//! Monte Carlo studies in the means model and in regression, with the bounds beside each cell.
//!
//! ```
//! use sparsebound::rules::RuleName;
//! use sparsebound::simulate::{RuleSet, Study, simulate};
//!
//! let study = Study {
//!     p: vec![1_000_000, 1_000_000_000_000],
//!     s: vec![100],
//!     a: vec![7.0],
//!     rule: vec![RuleSet::new([RuleName::Minimax, RuleName::Scaled])],
//!     ..Study::default()
//! };
//! let risk = simulate(&study)?.results[3].risk;
//! assert!((risk.mean - risk.exact.unwrap()).abs() < 4.5 * risk.se.unwrap());
//! # Ok::<(), sparsebound::simulate::SimulateError>(())
//! ```
//! A cell's figures depend on its setting, its rule and the seed. They do not depend on the threads,
//! on how the work was shared or interrupted, or on the other cells.

mod error;
mod extent;
mod folder;
mod forecast;
mod grid;
mod measure;
mod outline;
mod result;
mod run;
mod setting;
mod share;
mod show;
mod study;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use sparsebound_core::Cancel;
pub use sparsebound_experiments::{Estimator, MeansSample, Outcome, RegressionSample};

pub use error::SimulateError;
pub use forecast::Forecast;
pub use measure::Measure;
pub use result::{Cell, Failure, Metric, Parameters, Simulation};
pub use run::Progress;
pub use setting::{Method, Setting};
pub use share::{Shard, share_list};
pub use study::{
    Lines, Model, OwnEstimator, PlotOptions, Procedure, Quantity, RuleSet, Study, Tuning, Until,
};

use folder::{Checkpoints, Folder, Recovered};
use grid::Grid;
use outline::Outline;
use run::{Run, Task};

/// Where and how a study runs. None of it changes the figures.
#[derive(Clone, Default)]
pub struct Extras {
    /// Where to keep checkpoints and results. A study that finds its own there goes on from them.
    pub folder: Option<PathBuf>,
    /// Runs this share of the work alone, into the folder.
    pub shard: Option<Shard>,
    /// Lets the folder's study be given more replicates.
    pub extend: bool,
    /// Stops the work, and leaves the figures so far.
    pub cancel: Option<Cancel>,
    /// Whom to tell of progress.
    pub progress: Option<Observer>,
}

/// Is told of progress, on any thread, every few milliseconds.
pub type Observer = Arc<dyn Fn(&Progress) + Send + Sync>;

/// Runs `study` on the caller's rayon pool.
///
/// # Errors
/// If a key is missing or unused, or a cell is impossible or beyond the engine's limits.
pub fn simulate(study: &Study) -> Result<Simulation, SimulateError> {
    simulate_with(study, &Extras::default())
}

/// [`simulate`], with a folder, a share, a way to cancel, or an observer of progress.
///
/// # Errors
/// As for [`simulate`], and if the folder is not this study's or cannot be written.
pub fn simulate_with(study: &Study, extras: &Extras) -> Result<Simulation, SimulateError> {
    let (grid, mut outline, shard) = prepare(study, extras)?;
    let run = |outline, checkpoints, books| {
        let observer = extras.progress.as_ref();
        Run { grid: &grid, outline, shard, observer, checkpoints }.fill(books)
    };
    let Some(path) = &extras.folder else {
        grid.add_theory(&mut outline)?;
        return Ok(Simulation::new(&outline, &run(&outline, None, outline.empty_books())?, shard));
    };
    let folder = Folder::claim(path, &grid, &mut outline, extras.extend)?;
    let mut found = folder.recover(&outline, shard)?;
    let is_resumed = found.has_work();
    if !Task::all(&outline, &found.books, shard).is_empty() {
        found.join(&outline);
        let checkpoints = Mutex::new(Checkpoints::new(&folder, &outline, shard, &found)?);
        found.books = run(&outline, Some(checkpoints), found.books)?;
    }
    let mut simulation = conclude(&folder, &outline, &found, shard)?;
    if shard != Shard::WHOLE && !Task::all(&outline, &found.books, shard).is_empty() {
        simulation.notes.push("Interrupted: the share is not finished.".to_owned());
    }
    simulation.notes.extend(is_resumed.then(|| format!("Resumed from {}.", path.display())));
    Ok(simulation)
}

/// Checks `study` as [`simulate_with`] would, and estimates its time from a few replicates, in a
/// second or so. Work that the folder holds is left out, and nothing is written.
///
/// # Errors
/// As for [`simulate_with`].
pub fn forecast(study: &Study, extras: &Extras) -> Result<Forecast, SimulateError> {
    let (grid, outline, shard) = prepare(study, extras)?;
    let found = extras.folder.as_ref().map(|path| Folder::find(path, &outline, extras.extend));
    let books = match found.transpose()?.flatten() {
        Some((folder, _)) => folder.recover(&outline, shard)?.books,
        None => outline.empty_books(),
    };
    Forecast::new(&grid, &outline, &books, shard)
}

/// Sets up the folder for a study to be run elsewhere in so many `shares`, and gives those that
/// have work left. Each can then run [`Study::from_folder`], whatever becomes of the study's files.
///
/// # Errors
/// As for [`simulate_with`].
pub fn split(study: &Study, extras: &Extras, shares: u64) -> Result<Vec<u64>, SimulateError> {
    let first = Shard::new(0, shares)?;
    let (grid, mut outline, _) = prepare(study, &Extras { shard: Some(first), ..extras.clone() })?;
    let path = extras.folder.as_ref().ok_or_else(needs_folder)?;
    let folder = Folder::claim(path, &grid, &mut outline, extras.extend)?;
    let found = folder.recover(&outline, Shard::WHOLE)?;
    if !found.splits.contains(&shares) {
        // An empty checkpoint, so that merging can name the shares even if none of them runs.
        let nothing = folder.recover(&outline, first)?;
        Checkpoints::new(&folder, &outline, first, &nothing)?.save(nothing.books.iter())?;
    }
    Ok(outline.open_shares(&found.books, shares).into_iter().map(|(share, _)| share).collect())
}

/// Combines the shares in the folder at `path`, and writes the results there.
///
/// # Errors
/// If it is not a study's folder, or work is missing from it.
pub fn merge(path: &Path) -> Result<Simulation, SimulateError> {
    let (folder, outline) = Folder::open(path)?;
    let found = folder.recover(&outline, Shard::WHOLE)?;
    if !outline.is_finished(&found.books) {
        return Err(SimulateError::Unfinished(found.what_is_missing(&outline)));
    }
    conclude(&folder, &outline, &found, Shard::WHOLE)
}

fn prepare<'a>(
    study: &'a Study,
    extras: &Extras,
) -> Result<(Grid<'a>, Outline, Shard), SimulateError> {
    let (grid, outline) = Grid::new(study, extras.cancel.clone().unwrap_or_default())?;
    let refuse = |key, reason| Err(study.refusal(study::Key::Top(key), reason));
    if extras.shard.is_some() && study.until.is_some() {
        refuse(
            "until",
            "running to a standard error is for one machine: give shares a fixed number of `replicates`",
        )
    } else if extras.folder.is_some() && study.only_replicate.is_some() {
        refuse("only_replicate", "`only_replicate` is not kept in a folder")
    } else if extras.folder.is_none() && (extras.shard.is_some() || extras.extend) {
        Err(needs_folder())
    } else {
        Ok((grid, outline, extras.shard.unwrap_or(Shard::WHOLE)))
    }
}

fn needs_folder() -> SimulateError {
    SimulateError::invalid("a study that is shared or extended needs a folder: give `out`")
}

/// The result, which is written to the folder if it is the whole study's.
fn conclude(
    folder: &Folder,
    outline: &Outline,
    found: &Recovered,
    shard: Shard,
) -> Result<Simulation, SimulateError> {
    let mut simulation = Simulation::new(outline, &found.books, shard);
    simulation.notes.extend(found.note_on_builds());
    if simulation.finished {
        folder.publish(&simulation)?;
    }
    simulation.notes.extend(found.notes_on_damage());
    Ok(simulation)
}
