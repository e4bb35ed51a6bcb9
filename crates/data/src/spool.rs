//! The cells of a column that is only passed through, which a long file would not leave room for.

use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use tempfile::SpooledTempFile;

use crate::Located;

/// A longer column goes to a temporary file, which has no name and vanishes with the process.
const BYTES_IN_MEMORY: usize = 1 << 22;
/// UTF-8 never has this byte.
const END: u8 = 0xff;

/// Text cells, written and then read in order.
#[derive(Debug)]
pub(crate) struct Spool {
    cells: BufWriter<SpooledTempFile>,
    /// The first cell that is neither a number nor missing, if that was looked for.
    pub(crate) first_word: Option<Located>,
}

impl Default for Spool {
    fn default() -> Self {
        Self { cells: BufWriter::new(SpooledTempFile::new(BYTES_IN_MEMORY)), first_word: None }
    }
}

impl Spool {
    pub(crate) fn push(&mut self, cell: &str) -> io::Result<()> {
        let written = self.cells.write_all(cell.as_bytes());
        written.and_then(|()| self.cells.write_all(&[END])).map_err(in_temporary_file)
    }

    /// NaN is an empty cell, and whole numbers, which may be identifiers, have no point.
    #[cfg(any(feature = "numpy", feature = "parquet", feature = "xlsx"))]
    pub(crate) fn push_number(&mut self, value: f64) -> io::Result<()> {
        let text = if value.is_nan() { String::new() } else { format!("{value:?}") };
        self.push(text.strip_suffix(".0").unwrap_or(&text))
    }

    /// The cells from the first on.
    pub(crate) fn reader(&mut self) -> io::Result<Cells<'_>> {
        self.cells.rewind().map_err(in_temporary_file)?;
        Ok(Cells { bytes: BufReader::new(self.cells.get_mut()), cell: Vec::new() })
    }
}

pub(crate) struct Cells<'a> {
    bytes: BufReader<&'a mut SpooledTempFile>,
    cell: Vec<u8>,
}

impl Cells<'_> {
    /// The cell after the next `skipped`.
    pub(crate) fn after(&mut self, skipped: usize) -> io::Result<&str> {
        (0..skipped).try_for_each(|_| self.bytes.skip_until(END).map(drop))?;
        self.cell.clear();
        self.bytes.read_until(END, &mut self.cell)?;
        self.cell.pop();
        str::from_utf8(&self.cell).map_err(io::Error::other)
    }
}

fn in_temporary_file(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    let message = format!("its other columns could not be held in {}: {error}", folder.display());
    io::Error::new(error.kind(), message)
}
