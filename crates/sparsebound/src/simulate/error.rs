//! Why a study cannot be run or merged.

use std::io;
use std::path::{Path, PathBuf};

use sparsebound_data::OverLimit;
use sparsebound_experiments::StudyError;

/// Why a study cannot be run or merged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimulateError {
    /// The study is misspelt or impossible. No work was done.
    #[error("{}{reason}", line.map_or(String::new(), |line| format!("line {line}: ")))]
    Invalid {
        /// The line of its file that is at fault, if it has one.
        line: Option<usize>,
        /// What is wrong. The study's keys appear between backquotes.
        reason: String,
    },
    /// A replicate was beyond the engine's limits.
    #[error("at {setting}: {error}")]
    Replicate {
        /// Its setting, in words.
        setting: String,
        /// Which limit.
        error: StudyError,
    },
    /// Not even one replicate fits in the memory that is left.
    #[error(transparent)]
    Memory(#[from] OverLimit),
    /// A file cannot be read or written.
    #[error("cannot {action} {}: {error}", path.display())]
    Io {
        /// What was tried.
        action: &'static str,
        /// On what.
        path: PathBuf,
        /// Why it failed.
        error: io::Error,
    },
    /// The folder is not this study's. Nothing in it was touched.
    #[error("{} {reason}", path.display())]
    Folder {
        /// The folder.
        path: PathBuf,
        /// What it is instead.
        reason: String,
    },
    /// There is work left, so there is nothing to merge yet. The text names the shares.
    #[error("the study is not finished: {0}")]
    Unfinished(String),
    /// The study was cancelled before any replicate was run.
    #[error("the study was cancelled before it began")]
    Cancelled,
}

impl SimulateError {
    pub(super) fn invalid(reason: impl ToString) -> Self {
        Self::Invalid { line: None, reason: reason.to_string() }
    }

    pub(super) fn io(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Io { action, path: path.to_owned(), error }
    }

    pub(super) fn folder(path: &Path, reason: impl ToString) -> Self {
        Self::Folder { path: path.to_owned(), reason: reason.to_string() }
    }

    pub(super) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Io { action, error, .. } => Self::io(action, path)(error),
            other => other,
        }
    }
}
