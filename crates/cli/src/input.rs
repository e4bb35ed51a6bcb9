//! Files and values named on the command line.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, anyhow};
use sparsebound::data::{DataError, TableFile};

/// The file at `path`, or standard input for `-`.
pub(crate) fn open(path: &Path) -> anyhow::Result<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?))
}

/// The table at `path`, or on standard input for `-`. `book.xlsx#Sales` names a sheet.
pub(crate) fn table(path: &Path) -> anyhow::Result<TableFile<'static>> {
    if path == "-" {
        return Ok(open(path)?.into());
    }
    // Either name may have a # of its own.
    let text = path.to_str().filter(|_| !path.exists()).unwrap_or_default();
    let mut splits = text.rmatch_indices('#').map(|(at, _)| (&text[..at], &text[at + 1..]));
    match splits.find(|(file, _)| Path::new(file).is_file()) {
        Some((file, sheet)) => TableFile::open(file).map(|file| file.sheet(sheet)),
        None => TableFile::open(path),
    }
    .with_context(|| format!("cannot open {}", path.display()))
}

/// A count, such as `1000` or `1e3`, of things held in memory.
pub(crate) fn parse_size(text: &str) -> anyhow::Result<usize> {
    Ok(sparsebound::parse_count(text)?.try_into()?)
}

/// As [`with_remedy`], for a file whose columns a model has already fixed.
pub(crate) fn with_remedy_for_new_data(error: DataError) -> anyhow::Error {
    match error {
        DataError::Io(_) | DataError::Missing { .. } => with_remedy(error),
        _ => error.into(),
    }
}

/// Adds the option, if there is one, that gets past `error`.
pub(crate) fn with_remedy(error: DataError) -> anyhow::Error {
    let remedy = match error {
        DataError::Io(_) => return anyhow!("cannot read the input: {error}"),
        DataError::Missing { .. } => "--drop-missing drops them",
        DataError::NotANumber(_) | DataError::NumberAmongText(_) => {
            "correct the file, or name the column in --factor or --exclude"
        }
        DataError::ForcedSetAside(_) => "to use text as categories, name it in --factor too",
        DataError::SimilarLevels(..) => "make them agree, or keep them apart with --factor",
        DataError::NestedColumn(_)
        | DataError::NoCompleteRows(_)
        | DataError::TooManyLevels { .. } => "--exclude leaves it out",
        _ => return error.into(),
    };
    anyhow!("{error}; {remedy}")
}
