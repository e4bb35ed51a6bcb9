//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

/// The names of what the caller's shell has opened.
const DESCRIPTORS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

/// Whether the name promises a format that nothing here writes, so the file would not open.
pub fn names_another_format(path: &Path) -> bool {
    const FORMATS: [&str; 11] =
        ["png", "pdf", "jpg", "jpeg", "tsv", "xls", "xlsx", "parquet", "npy", "npz", "gz"];
    path.extension()
        .is_some_and(|end| FORMATS.iter().any(|format| end.eq_ignore_ascii_case(format)))
}

/// A file that takes its place on [`commit`](Self::commit), and leaves no trace if it is dropped.
///
/// A device, a named pipe or an open descriptor, which renaming would replace, is written directly.
#[derive(Debug)]
pub struct StagedFile {
    target: Target,
    path: PathBuf,
}

#[derive(Debug)]
enum Target {
    Stream(File),
    Staged(NamedTempFile),
}

impl StagedFile {
    /// How the name of a staged file begins.
    pub(crate) const PREFIX: &str = ".sparsebound-";

    /// Starts a file for `path`. One that is already there keeps its permissions.
    ///
    /// # Errors
    /// If `path` is a folder or read-only, or its folder cannot be written.
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(Self::PREFIX);
        let existing = fs::metadata(path).ok();
        let path = if let Some(existing) = &existing {
            // Opening it also refuses a file that is read-only.
            let is_descriptor = DESCRIPTORS.iter().any(|start| path.starts_with(start));
            let file = File::options().write(true).append(is_descriptor).open(path)?;
            if is_descriptor || !existing.is_file() {
                return Ok(Self { target: Target::Stream(file), path: path.to_owned() });
            }
            path.canonicalize()?
        } else if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        } else {
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            let path = std::path::absolute(path)?;
            folder(&path).canonicalize()?.join(path.file_name().unwrap_or_default())
        };
        let staged = builder.tempfile_in(folder(&path))?;
        if let Some(existing) = existing {
            // The builder's would pass through the umask. Some file systems have none to set.
            let _ = staged.as_file().set_permissions(existing.permissions());
        }
        Ok(Self { target: Target::Staged(staged), path })
    }

    /// Where it is going.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file that committing would create or replace, with links resolved.
    pub fn replaces(&self) -> Option<&Path> {
        matches!(self.target, Target::Staged(_)).then_some(&self.path)
    }

    /// What to write to.
    pub fn file(&self) -> &File {
        match &self.target {
            Target::Stream(file) => file,
            Target::Staged(staged) => staged.as_file(),
        }
    }

    /// Puts the file in its place.
    ///
    /// # Errors
    /// If it cannot be flushed to the disk or renamed.
    pub fn commit(self) -> io::Result<()> {
        if let Target::Staged(staged) = self.target {
            staged.as_file().sync_all()?;
            staged.persist(&self.path)?;
        }
        Ok(())
    }

    /// The same, unless a file is there already, which then stays.
    pub(crate) fn commit_if_new(self) -> io::Result<()> {
        let Target::Staged(staged) = self.target else { return Ok(()) };
        staged.as_file().sync_all()?;
        match staged.persist_noclobber(&self.path) {
            Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => {
                Err(failure.error)
            }
            _ => Ok(()),
        }
    }

    /// Removes from `folder`, where it can, what killed writers staged over an hour ago.
    pub(crate) fn sweep(folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            let is_staged =
                entry.file_name().as_encoded_bytes().starts_with(Self::PREFIX.as_bytes());
            if is_staged && age() > Some(Duration::from_secs(3600)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
