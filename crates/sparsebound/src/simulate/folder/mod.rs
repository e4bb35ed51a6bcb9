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
mod record;

use std::fs;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nalgebra::DMatrix;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::outline::{Outline, digest};
use super::{SimulateError, Simulation, Study};
use crate::stored::StagedFile;
pub(super) use checkpoint::{Checkpoints, Recovered};

/// The format of every file in the folder.
const FORMAT: u32 = 1;
const MANIFEST: &str = "study.json";
const DESIGN: &str = "design.json";

pub(super) struct Folder {
    path: PathBuf,
    /// What marks the study's checkpoints.
    id: String,
}

#[derive(Serialize)]
struct Stored<T> {
    format: u32,
    #[serde(flatten)]
    contents: T,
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
    /// holds; `None` if it is absent or empty. Nothing is written.
    pub(super) fn find(
        path: &Path,
        outline: &Outline,
        extend: bool,
    ) -> Result<Option<(Self, Outline)>, SimulateError> {
        // Listed first, since another share may be making the folder at this moment.
        let stranger = first_stranger(path)?;
        let Some(Manifest { id, outline: held, .. }) = read(path, MANIFEST)? else {
            let refuse = |name| {
                SimulateError::folder(
                    path,
                    format!("is not a study's folder, and is not empty: it holds {name:?}"),
                )
            };
            return stranger.map(refuse).map_or(Ok(None), Err);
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
            return Ok(Some((Self { path: path.to_owned(), id }, held)));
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
            write(&path.join(MANIFEST), StagedFile::commit_if_new, |out| to_json(out, &manifest))?;
            // Another study may have got there first.
            found = Self::find(path, outline, extend)?;
        }
        let (folder, held) =
            found.ok_or_else(|| SimulateError::folder(path, "was emptied while in use"))?;
        let Outline { title, plot, extent, .. } = outline.clone();
        *outline = Outline { title, plot, extent, ..held.clone() };
        if *outline != held {
            folder.replace(MANIFEST, |out| to_json(out, &manifest(&folder.id, outline)))?;
        }
        if let Some(given) = grid.given.as_ref().filter(|_| !path.join(DESIGN).exists()) {
            let design = StoredDesign { rows: given.x.nrows(), entries: given.x.as_slice() };
            folder.replace(DESIGN, |out| to_json(out, &design))?;
        }
        StagedFile::sweep(path);
        Ok(folder)
    }

    pub(super) fn publish(&self, simulation: &Simulation) -> Result<(), SimulateError> {
        self.replace("results.json", |out| to_json(out, simulation))?;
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
        let mut study = Self::from_deserializer(existing_manifest(path)?.study)?;
        if let Some(StoredDesign::<Vec<f64>> { rows, entries }) = read(path, DESIGN)? {
            let columns =
                entries.len().checked_div(rows).filter(|columns| columns * rows == entries.len());
            let columns = columns
                .ok_or_else(|| SimulateError::folder(path, format!("has a damaged {DESIGN}")))?;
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

/// The name of something in the folder, other than what systems and killed writers leave.
fn first_stranger(path: &Path) -> Result<Option<String>, SimulateError> {
    let entries = match fs::read_dir(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        entries => entries.map_err(SimulateError::io("use the folder", path))?,
    };
    let is_litter = |name: &str| {
        name.starts_with(StagedFile::PREFIX) || matches!(name, "lost+found" | ".DS_Store")
    };
    let names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    Ok(names.filter(|name| !is_litter(name)).min())
}

/// The file of this name in `folder`, if there is one.
fn read<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<Option<T>, SimulateError> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let path = folder.join(name);
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(SimulateError::io("read", &path))?,
    };
    let foreign = |error| {
        SimulateError::folder(
            folder,
            format!("has a {name} that is damaged, or is not a study's: {error}"),
        )
    };
    check_format(folder, serde_json::from_slice::<Header>(&bytes).map_err(foreign)?.format)?;
    serde_json::from_slice(&bytes).map(Some).map_err(foreign)
}

fn check_format(folder: &Path, format: u32) -> Result<(), SimulateError> {
    let reason =
        || format!("has a file in format {format}, and this release reads format {FORMAT}");
    if format == FORMAT { Ok(()) } else { Err(SimulateError::folder(folder, reason())) }
}

fn to_json(out: &mut dyn Write, contents: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &Stored { format: FORMAT, contents })?;
    writeln!(out)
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
