//! The files that results are written to, each whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sparsebound::Cancel;
use sparsebound::stored::{StagedFile, names_another_format};

use crate::output::{buffered, print};

/// Keeps the outputs of one command apart from each other, and from what it reads.
#[derive(Default)]
pub(crate) struct Outputs {
    inputs: Vec<PathBuf>,
    taken: Vec<PathBuf>,
    is_printing: bool,
}

impl Outputs {
    pub(crate) fn apart_from<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let inputs = inputs.into_iter().filter_map(|input| input.canonicalize().ok()).collect();
        Self { inputs, ..Self::default() }
    }

    /// Keeps standard output for the printed result, unless a file has taken its place.
    pub(crate) fn printing(self) -> Self {
        Self { is_printing: true, ..self }
    }

    /// The file that `option` names, if any, or standard output for `-`.
    pub(crate) fn open(
        &mut self,
        option: &str,
        path: Option<&Path>,
    ) -> anyhow::Result<Destination> {
        let Some(path) = path else { return Ok(Destination::Nowhere) };
        let name = path.display();
        if path == "-" || is_redirected_to(path) {
            ensure!(
                !self.is_printing,
                "{option} needs a file of its own, since standard output is in use"
            );
            self.is_printing = true;
            return Ok(Destination::Stdout);
        }
        ensure!(
            !names_another_format(path),
            "{option} cannot write {name}: plots are SVG, reports HTML, models JSON and tables CSV"
        );
        let file = StagedFile::create(path).with_context(|| failed(path))?;
        if let Some(target) = file.replaces().map(Path::to_owned) {
            ensure!(!self.inputs.contains(&target), "{name} is an input, and would be overwritten");
            ensure!(
                !self.taken.contains(&target),
                "{option} needs a file of its own, but {name} is in use"
            );
            self.taken.push(target);
        }
        Ok(Destination::File(file))
    }
}

/// Where a result is going. A file takes its place whole, on [`commit`](Self::commit), or not at all.
pub(crate) enum Destination {
    /// It was not asked for.
    Nowhere,
    Stdout,
    File(StagedFile),
}

impl Destination {
    /// Writes and commits. Join the outcomes of several with `and`, so that one output which fails
    /// does not cost the others.
    pub(crate) fn save(
        self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        self.write(write).and_then(|()| self.commit())
    }

    pub(crate) fn save_text(self, text: impl FnOnce() -> String) -> anyhow::Result<()> {
        self.save(|out| out.write_all(text().as_bytes()))
    }

    pub(crate) fn write(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        match self {
            Self::Nowhere => Ok(()),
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

/// An output that fails after Ctrl-C, since writing every row can take a minute.
pub(crate) struct Stoppable<'a>(pub(crate) &'a mut dyn Write, pub(crate) &'a Cancel);

impl Write for Stoppable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.is_cancelled() {
            Err(io::Error::other("interrupted"))
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Whether standard output goes to this file, which must then not be replaced under it.
fn is_redirected_to(path: &Path) -> bool {
    let [own, printed] = [path, Path::new("/dev/stdout")].map(|path| path.canonicalize().ok());
    own == printed && own.is_some_and(|file| file.is_file())
}

fn failed(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
