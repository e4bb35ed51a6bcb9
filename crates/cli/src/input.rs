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

/// Adds what `remedy` has to say about the error, if anything.
pub(crate) fn with_remedy(
    remedy: fn(&DataError) -> Option<&'static str>,
) -> impl Fn(DataError) -> anyhow::Error {
    move |error| match (remedy(&error), &error) {
        (Some(remedy), _) => anyhow!("{error}; {remedy}"),
        (None, DataError::Io(_)) => anyhow!("cannot read the input: {error}"),
        (None, _) => error.into(),
    }
}
