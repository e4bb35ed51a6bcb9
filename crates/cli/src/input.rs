//! Files and values named on the command line.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Context;

/// The file at `path`, or standard input for `-`.
pub(crate) fn open(path: &Path) -> anyhow::Result<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?))
}

/// A count, such as `1000` or `1e3`, of things held in memory.
pub(crate) fn parse_size(text: &str) -> anyhow::Result<usize> {
    Ok(sparsebound::parse_count(text)?.try_into()?)
}
