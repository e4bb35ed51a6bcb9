//! Where a table's bytes come from.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use crate::formats::Header;

/// A file or a stream that holds a table. Its format is told from its first bytes, not its name.
///
/// Any reader converts to one. Prefer [`TableFile::open`] for a file: its length lets a table that is
/// too large be refused at once, and Parquet and zip archives need no copy in memory.
pub struct TableFile<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) sheet: Option<String>,
    pub(crate) header: Header,
}

pub(crate) enum Source<'a> {
    /// A regular file and its length.
    File(File, u64),
    Stream(Box<dyn Read + 'a>),
}

impl TableFile<'_> {
    /// The file at `path`, which may be a pipe.
    ///
    /// # Errors
    /// If it cannot be opened.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Ok(file.into());
        }
        Ok(Self {
            source: Source::File(file, metadata.len()),
            sheet: None,
            header: Header::Required,
        })
    }

    /// Chooses the sheet of a workbook. By default it is the only one that has the columns asked for.
    #[must_use]
    pub fn sheet(self, name: impl Into<String>) -> Self {
        Self { sheet: Some(name.into()), ..self }
    }
}

impl<'a, R: Read + 'a> From<R> for TableFile<'a> {
    fn from(reader: R) -> Self {
        Self { source: Source::Stream(Box::new(reader)), sheet: None, header: Header::Required }
    }
}

impl Source<'_> {
    /// The first `count` bytes, or all if there are fewer. They are still there to be read.
    pub(crate) fn peek(&mut self, count: u64) -> io::Result<Vec<u8>> {
        let mut start = Vec::new();
        self.take(count).read_to_end(&mut start)?;
        match self {
            Self::File(file, _) => file.rewind()?,
            Self::Stream(stream) => {
                let rest = std::mem::replace(stream, Box::new(io::empty()));
                *stream = Box::new(Cursor::new(start.clone()).chain(rest));
            }
        }
        Ok(start)
    }

    #[cfg(feature = "numpy")]
    pub(crate) fn length(&self) -> Option<u64> {
        match self {
            Self::File(_, length) => Some(*length),
            Self::Stream(_) => None,
        }
    }

    /// All the bytes, for a format whose index is at its end.
    #[cfg(any(feature = "numpy", feature = "parquet", feature = "xlsx"))]
    pub(crate) fn into_bytes(mut self) -> Result<Vec<u8>, crate::DataError> {
        let mut bytes = Vec::new();
        loop {
            let step = (bytes.len() / 4).max(1 << 16);
            crate::memory::check(step as f64, || "holding more of the input".into())?;
            bytes.try_reserve_exact(step).map_err(io::Error::from)?;
            if self.by_ref().take(step as u64).read_to_end(&mut bytes)? < step {
                return Ok(bytes);
            }
        }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(file, _) => file.read(buffer),
            Self::Stream(stream) => stream.read(buffer),
        }
    }
}
