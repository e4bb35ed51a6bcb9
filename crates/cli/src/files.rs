//! The files that results are written to, each whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sparsebound::stored::{StagedFile, names_another_format};

use crate::output::{buffered, print};

/// Where a result is going. A file takes its place whole, on [`commit`](Self::commit), or not at all.
pub(crate) enum Destination {
    Stdout,
    File(StagedFile),
}

impl Destination {
    /// The file at `path`, or standard output for `-`.
    pub(crate) fn open(path: &Path) -> anyhow::Result<Self> {
        if path == "-" {
            return Ok(Self::Stdout);
        }
        StagedFile::create(path).map(Self::File).with_context(|| failed(path))
    }

    /// The same, unless it would replace one of the files that the command reads.
    pub(crate) fn open_apart(path: &Path, inputs: &[&Path]) -> anyhow::Result<Self> {
        let destination = Self::open(path)?;
        if let Self::File(file) = &destination {
            let mut inputs = inputs.iter().filter_map(|input| input.canonicalize().ok());
            let clash = inputs.any(|input| file.replaces() == Some(&input));
            ensure!(!clash, "{} is an input, and would be overwritten", path.display());
        }
        Ok(destination)
    }

    /// The same, for one of several outputs: it must also differ from those that are `taken`.
    pub(crate) fn open_own<'a>(
        option: &str,
        path: &Path,
        inputs: &[&Path],
        mut taken: impl Iterator<Item = &'a Self>,
    ) -> anyhow::Result<Self> {
        ensure!(
            !names_another_format(path),
            "{option} cannot write {}: plots are SVG, reports HTML, models JSON and tables CSV",
            path.display()
        );
        let file = Self::open_apart(path, inputs)?;
        let is_taken = taken.any(|other| other.is_same_as(&file));
        ensure!(!is_taken, "{option} needs a file of its own, but {} is in use", path.display());
        Ok(file)
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(other)) => {
                one.replaces().is_some() && one.replaces() == other.replaces()
            }
            _ => matches!((self, other), (Self::Stdout, Self::Stdout)),
        }
    }

    pub(crate) fn write(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        match self {
            Self::Stdout => print(write),
            Self::File(file) => buffered(file.file(), write).with_context(|| failed(file.path())),
        }
    }

    pub(crate) fn commit(self) -> anyhow::Result<()> {
        let Self::File(file) = self else { return Ok(()) };
        let failure = failed(file.path());
        file.commit().context(failure)
    }
}

/// Writes one form of a result, such as its plot.
pub(crate) type Writer<T> = fn(&T, &mut dyn Write) -> io::Result<()>;

/// The files that a result goes to, besides standard output.
pub(crate) struct Files<T>(Vec<(Destination, Writer<T>)>);

impl<T> Files<T> {
    /// Opens a file of its own for each option that has a path, apart from the `inputs`.
    pub(crate) fn open<const N: usize>(
        wanted: [(&str, &Option<PathBuf>, Writer<T>); N],
        inputs: &[&Path],
    ) -> anyhow::Result<Self> {
        let mut files: Vec<(Destination, Writer<T>)> = Vec::new();
        for (option, path, writer) in wanted {
            let Some(path) = path else { continue };
            let taken = files.iter().map(|(other, _)| other).chain([&Destination::Stdout]);
            let file = Destination::open_own(option, path, inputs, taken)?;
            files.push((file, writer));
        }
        Ok(Self(files))
    }

    /// One file that fails does not cost the others.
    pub(crate) fn write(self, result: &T) -> anyhow::Result<()> {
        let write = |(file, writer): (Destination, Writer<T>)| {
            file.write(|out| writer(result, out)).and_then(|()| file.commit())
        };
        self.0.into_iter().map(write).fold(Ok(()), Result::and)
    }
}

fn failed(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
