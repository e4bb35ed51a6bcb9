//! Results go to standard output or a file, and all else to standard error.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use serde::Serialize;
use sparsebound::report::printable;
use tempfile::NamedTempFile;

/// Writes a note or an error, which may quote the user's file, to standard error.
pub(crate) fn remark(kind: &str, text: &str) {
    // A closed standard error must not cost the result.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(text));
}

/// Writes to standard output. A reader that has seen enough and closed the pipe is no error.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Prints `result`, a struct, as JSON with the time that it took added as `seconds`.
pub(crate) fn print_json(
    result: &impl Serialize,
    read: Duration,
    compute: Duration,
) -> anyhow::Result<()> {
    #[derive(Serialize)]
    struct Timed<'a, T> {
        #[serde(flatten)]
        result: &'a T,
        seconds: serde_json::Value,
    }
    let seconds = serde_json::json!({"read": read.as_secs_f64(), "compute": compute.as_secs_f64()});
    print(|out| {
        serde_json::to_writer(&mut *out, &Timed { result, seconds })?;
        writeln!(out)
    })
}

fn buffered(
    output: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(1 << 16, output);
    write(&mut output)?;
    output.flush()
}

/// Where a result is going. A file takes its place whole, on [`commit`](Self::commit), or not at all.
pub(crate) enum Destination {
    Stdout,
    /// A device or a named pipe, which renaming would replace.
    Stream(File, PathBuf),
    Staged(NamedTempFile, PathBuf),
}

impl Destination {
    /// The file at `path`, or standard output for `-`.
    pub(crate) fn open(path: &Path) -> anyhow::Result<Self> {
        if path == "-" { Ok(Self::Stdout) } else { Self::file(path).with_context(|| failed(path)) }
    }

    fn file(path: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        let path = if let Ok(existing) = fs::metadata(path) {
            // Opening it also refuses a file that is read-only.
            let file = File::options().write(true).open(path)?;
            if !existing.is_file() {
                return Ok(Self::Stream(file, path.to_owned()));
            }
            builder.permissions(existing.permissions());
            path.canonicalize()?
        } else if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        } else {
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            let path = std::path::absolute(path)?;
            folder(&path).canonicalize()?.join(path.file_name().unwrap_or_default())
        };
        Ok(Self::Staged(builder.tempfile_in(folder(&path))?, path))
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Staged(_, one), Self::Staged(_, other)) => one == other,
            _ => matches!((self, other), (Self::Stdout, Self::Stdout)),
        }
    }

    pub(crate) fn write(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let (file, path) = match self {
            Self::Stdout => return print(write),
            Self::Stream(file, path) => (file, path),
            Self::Staged(staged, path) => (staged.as_file(), path),
        };
        buffered(file, write).with_context(|| failed(path))
    }

    pub(crate) fn commit(self) -> anyhow::Result<()> {
        if let Self::Staged(staged, path) = self {
            staged.as_file().sync_all().with_context(|| failed(&path))?;
            staged.persist(&path).map_err(io::Error::from).with_context(|| failed(&path))?;
        }
        Ok(())
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn failed(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
