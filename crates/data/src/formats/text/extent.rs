//! Guessing how many rows a text file has, so that memory is set aside or refused at once.

use std::io::{self, Read, Seek, SeekFrom};

use super::count_lines;
use crate::file::Source;

const WINDOWS: u64 = 64;
const WINDOW_BYTES: u64 = 1 << 14;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    bytes: u64,
    /// A generous estimate from windows all through the file, whose first rows may be its shortest.
    most_rows: usize,
}

impl Extent {
    /// `None` for a stream. A file is left at its start.
    pub(super) fn of(source: &mut Source) -> io::Result<Option<Self>> {
        let &mut Source::File(ref mut file, bytes) = source else { return Ok(None) };
        let step = bytes / WINDOWS;
        if step < WINDOW_BYTES {
            return Ok(Some(Self { bytes, most_rows: usize::MAX }));
        }
        let (mut window, mut lines) = (Vec::new(), 0.0);
        for index in 0..WINDOWS {
            window.clear();
            file.seek(SeekFrom::Start(index * step))?;
            file.take(WINDOW_BYTES).read_to_end(&mut window)?;
            lines += count_lines(&window) as f64;
        }
        file.rewind()?;
        // Three standard errors above the count, which matters when rows are long.
        let most_lines = (f64::sqrt(lines) + 1.5).powi(2);
        let most_rows = (most_lines * step as f64 / WINDOW_BYTES as f64) as usize;
        Ok(Some(Self { bytes, most_rows }))
    }

    /// The same, less a header of this many bytes.
    pub(super) fn after(self, header: usize) -> Self {
        Self { bytes: self.bytes.saturating_sub(header as u64), ..self }
    }

    /// The final number of rows, given that the first `bytes` held `rows`.
    pub(super) fn expected_rows(self, rows: usize, bytes: usize) -> usize {
        let at_this_rate = (self.bytes as f64 * rows as f64 / bytes as f64) as usize;
        if rows < self.most_rows { at_this_rate.min(self.most_rows) } else { at_this_rate }
    }
}
