//! A study's folder: what it is of, how far it has come, and its results.
//!
//! ```text
//! study.json    the study and the outline of its cells
//! design.json   the user's own design, as it is used
//! progress/     checkpoints
//! results.csv, results.json, report.html
//! ```
//! Files take their place whole, by renaming, and no lock is needed.

mod checkpoint;
mod fingerprint;
mod record;
mod seal;

use std::fs;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nalgebra::DMatrix;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use self::seal::{seal, unseal};
use super::grid::{GIVEN, Grid};
use super::outline::{Outline, digest};
use super::{Shard, SimulateError, Simulation, Study};
use crate::stored::StagedFile;
pub(super) use checkpoint::{Checkpoints, Recovered};

/// The format of every file in the folder.
const FORMAT: u32 = 1;
const MANIFEST: &str = "study.json";
const DESIGN: &str = "design.json";
const TO_MEND: &str = "If it holds a study's work, run that study into it as at first";

pub(super) struct Folder {
    path: PathBuf,
    /// What marks the study's checkpoints.
    id: String,
}

#[derive(Serialize)]
struct Results<'a> {
    format: u32,
    #[serde(flatten)]
    simulation: &'a Simulation,
}

#[derive(Deserialize, Serialize)]
struct Manifest {
    id: String,
    /// Enough to run it again, which merging does not need to understand.
    study: serde_json::Value,
    outline: Outline,
}

#[derive(Deserialize, Serialize)]
struct StoredDesign<Entries> {
    rows: usize,
    /// Column by column.
    entries: Entries,
}

impl Folder {
    /// The folder of some study, and its outline.
    pub(super) fn open(path: &Path) -> Result<(Self, Outline), SimulateError> {
        let Manifest { id, outline, .. } = existing_manifest(path)?;
        Ok((Self { path: path.to_owned(), id }, outline))
    }

    /// The folder at `path` if it is that of the study with this outline, with the outline that it
    /// holds unless that was lost; `None` if it is absent or empty. Nothing is written.
    pub(super) fn find(
        path: &Path,
        outline: &Outline,
        extend: bool,
    ) -> Result<Option<(Self, Option<Outline>)>, SimulateError> {
        // Listed first, since another share may be making the folder at this moment.
        let stranger = first_stranger(path)?;
        let Manifest { id, outline: held, .. } = match (read(path, MANIFEST), stranger) {
            (Ok(Some(manifest)), _) => manifest,
            (Ok(None), None) => return Ok(None),
            (unread, stranger) => {
                // Each checkpoint says whose it is, so the work outlives the manifest.
                let folder = Self { path: path.to_owned(), id: digest(&outline.identity) };
                if folder.recover(outline, Shard::WHOLE).is_ok_and(|found| found.has_work()) {
                    return Ok(Some((folder, None)));
                }
                let name = unread.map(|_| stranger.unwrap_or_default())?;
                let reason =
                    format!("is not a study's folder, and is not empty: it holds {name:?}");
                return Err(SimulateError::folder(path, reason));
            }
        };
        let differs = |part: &&String| held.identity.get(*part) != outline.identity.get(*part);
        let mut parts: Vec<&str> =
            outline.identity.keys().filter(differs).map(String::as_str).collect();
        // A rule's parameters follow from the grid.
        if parts.contains(&"grid") {
            parts.retain(|&part| part != "rules");
        }
        let (has, asked) = (held.extent.replicates, outline.extent.replicates);
        let reason = if !parts.is_empty() {
            format!(
                "holds a different study, which differs in its {}: use another folder",
                parts.join(" and ")
            )
        } else if asked < has {
            format!(
                "holds a different study, with {has} replicates and not {asked}: use another folder"
            )
        } else if asked > has && !extend {
            format!(
                "holds a different study, with {has} replicates: raise them to {asked} with `extend`, or use another folder"
            )
        } else {
            return Ok(Some((Self { path: path.to_owned(), id }, Some(held))));
        };
        Err(SimulateError::folder(path, reason))
    }

    /// Makes `path` the study's folder unless it is already, and gives `outline` its bounds.
    pub(super) fn claim(
        path: &Path,
        grid: &Grid,
        outline: &mut Outline,
        extend: bool,
    ) -> Result<Self, SimulateError> {
        let manifest = |id: &str, outline: &Outline| {
            let study = serde_json::to_value(grid.study()).expect("its keys are strings");
            Manifest { id: id.to_owned(), study, outline: outline.clone() }
        };
        let mut found = Self::find(path, outline, extend)?;
        if found.is_none() {
            grid.add_theory(outline)?;
            fs::create_dir_all(path).map_err(SimulateError::io("create", path))?;
            let manifest = manifest(&digest(&outline.identity), outline);
            write(&path.join(MANIFEST), StagedFile::commit_if_new, |out| seal(out, &manifest))?;
            // Another study may have got there first.
            found = Self::find(path, outline, extend)?;
        }
        let (folder, held) =
            found.ok_or_else(|| SimulateError::folder(path, "was emptied while in use"))?;
        if let Some(held) = held.clone() {
            let Outline { title, plot, extent, .. } = outline.clone();
            *outline = Outline { title, plot, extent, ..held };
        } else {
            grid.add_theory(outline)?;
        }
        if held.as_ref() != Some(outline) {
            folder.replace(MANIFEST, |out| seal(out, &manifest(&folder.id, outline)))?;
        }
        if let Some(given) = &grid.given
            && !matches!(read::<IgnoredAny>(path, DESIGN), Ok(Some(_)))
        {
            let design = StoredDesign { rows: given.x.nrows(), entries: given.x.as_slice() };
            folder.replace(DESIGN, |out| seal(out, &design))?;
        }
        StagedFile::sweep(path);
        Ok(folder)
    }

    pub(super) fn publish(&self, simulation: &Simulation) -> Result<(), SimulateError> {
        self.replace("results.json", |out| {
            serde_json::to_writer(&mut *out, &Results { format: FORMAT, simulation })?;
            writeln!(out)
        })?;
        self.replace("results.csv", |out| simulation.table().write_csv(out))?;
        self.replace("report.html", |out| out.write_all(simulation.page().to_html().as_bytes()))
    }

    fn replace(
        &self,
        name: &str,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), SimulateError> {
        write(&self.path.join(name), StagedFile::commit, contents)
    }
}

impl Study {
    /// The study whose folder is at `path`, as it was when it last ran there. It lacks any
    /// estimators of the user's own.
    ///
    /// # Errors
    /// If that is not a study's folder.
    pub fn from_folder(path: &Path) -> Result<Self, SimulateError> {
        let Manifest { study, outline, .. } = existing_manifest(path)?;
        let mut study = Self::from_deserializer(study)?;
        if outline.entries.iter().any(|entry| entry.setting.design.as_deref() == Some(GIVEN)) {
            let lost = || SimulateError::folder(path, format!("has lost its {DESIGN}. {TO_MEND}"));
            let StoredDesign::<Vec<f64>> { rows, entries } =
                read(path, DESIGN)?.ok_or_else(lost)?;
            let columns =
                entries.len().checked_div(rows).filter(|columns| columns * rows == entries.len());
            let columns = columns.ok_or_else(lost)?;
            study.design_matrix = Some(Arc::new(DMatrix::from_vec(rows, columns, entries)));
            study.standardize = Some(false);
        }
        Ok(study)
    }
}

fn existing_manifest(path: &Path) -> Result<Manifest, SimulateError> {
    fs::metadata(path).map_err(SimulateError::io("open", path))?;
    read(path, MANIFEST)?.ok_or_else(|| {
        SimulateError::folder(path, format!("is not a study's folder: it has no {MANIFEST}"))
    })
}

/// The name of something in the folder, other than hidden files and what people keep beside a
/// study: its file, and the scripts and logs of its jobs. A study writes no such name.
fn first_stranger(path: &Path) -> Result<Option<String>, SimulateError> {
    let entries = match fs::read_dir(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        entries => entries.map_err(SimulateError::io("use the folder", path))?,
    };
    let is_litter = |name: &str| {
        let ending = name.rsplit_once('.').map(|(_, ending)| ending);
        name.starts_with('.')
            || name == "lost+found"
            || matches!(ending, Some("toml" | "sh" | "sbatch" | "log" | "out" | "err"))
    };
    let names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    Ok(names.filter(|name| !is_litter(name)).min())
}

/// The file of this name in `folder`, if there is one.
fn read<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<Option<T>, SimulateError> {
    let path = folder.join(name);
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(SimulateError::io("read", &path))?,
    };
    let record = unseal(&bytes).map_err(|other| other.refusal(folder))?;
    let reason = || format!("has a {name} that is damaged, or is not a study's. {TO_MEND}");
    record.map(Some).ok_or_else(|| SimulateError::folder(folder, reason()))
}

fn write(
    path: &Path,
    commit: fn(StagedFile) -> io::Result<()>,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), SimulateError> {
    let attempt = || {
        let staged = StagedFile::create(path)?;
        let mut out = BufWriter::new(staged.file());
        contents(&mut out)?;
        out.flush()?;
        drop(out);
        commit(staged)
    };
    attempt().map_err(SimulateError::io("write", path))
}
