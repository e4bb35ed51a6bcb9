//! Rows of any shape that CSV allows, one at a time.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::{iter, mem};

use csv::ByteRecord;

use super::{LONGEST_ROW, is_line_end};
use crate::DataError;
use crate::cell::is_blank;
use crate::error::excerpt;
use crate::formats::layout::csv_reader;
use crate::grid::Grid;

/// Adds all the rows of `text` to `grid`.
pub(super) fn read(text: impl Read, separator: u8, grid: &mut Grid) -> Result<(), DataError> {
    let mut text = text.chain(&b"\n"[..]);
    match grid.columns.len() {
        1 => read_records(&mut EveryLine::new(text), separator, grid),
        _ => read_records(&mut text, separator, grid),
    }
}

fn read_records(text: &mut dyn Read, separator: u8, grid: &mut Grid) -> Result<(), DataError> {
    // The parser would drop a byte-order mark at its start, which is not that of the file.
    let text = b"\n".chain(text);
    let mut reader = csv_reader(text.take(LONGEST_ROW as u64), separator);
    let (mut record, expected, mut blank_rows) = (ByteRecord::new(), grid.columns.len(), 0);
    while reader.read_byte_record(&mut record)? {
        let found = record.len();
        // A lone cell that is empty was quoted, and so is a missing value wherever it is.
        let is_empty_cell = expected == 1 && found == 1 && record[0].is_empty();
        let is_blank_row = !is_empty_cell && record.iter().all(is_blank);
        if !is_blank_row {
            grid.add_blank_rows(mem::take(&mut blank_rows))?;
        }
        let row = grid.rows + 1;
        if swallows_rows(&record, separator, expected) {
            return Err(DataError::UnclosedQuote(row));
        }
        if reader.get_ref().limit() == 0 {
            return Err(DataError::LongRow(LONGEST_ROW));
        }
        reader.get_mut().set_limit(LONGEST_ROW as u64);
        if is_blank_row {
            blank_rows += 1;
            continue;
        }
        if found < expected || !(expected..found).all(|surplus| is_blank(&record[surplus])) {
            let start = excerpt(record[0].trim_ascii());
            return Err(DataError::RaggedRow { row, expected, found, start });
        }
        grid.grow(1, None)?;
        for (index, cell) in record.iter().take(expected).enumerate() {
            grid.set_text(index, row, cell)?;
        }
        grid.rows = row;
    }
    Ok(())
}

/// Whether a cell has a whole row inside it. The parser takes an open quote to run to the next
/// quote or the end of the file, and does not complain.
fn swallows_rows(record: &ByteRecord, separator: u8, width: usize) -> bool {
    let separators = |line: &[u8]| line.iter().filter(|&&byte| byte == separator).count();
    let holds_row =
        |cell: &[u8]| cell.split(is_line_end).skip(1).any(|line| separators(line) + 1 >= width);
    memchr::memchr2(b'\n', b'\r', record.as_slice()).is_some() && record.iter().any(holds_row)
}

/// Text with a space on each empty line, which the parser would otherwise skip unseen.
///
/// A line feed and any carriage returns before it are one line end, since Python's `csv` module
/// can write two on Windows.
struct EveryLine<R> {
    text: BufReader<R>,
    ready: VecDeque<u8>,
    /// Carriage returns that are line ends unless a line feed follows.
    returns: usize,
    is_line_empty: bool,
}

impl<R: Read> EveryLine<R> {
    fn new(text: R) -> Self {
        Self { text: BufReader::new(text), ready: VecDeque::new(), returns: 0, is_line_empty: true }
    }
}

impl<R: Read> Read for EveryLine<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() && !self.text.fill_buf()?.is_empty() {
            for &byte in self.text.buffer() {
                if byte == b'\r' {
                    self.returns += 1;
                    continue;
                }
                let returns = mem::take(&mut self.returns);
                let ends = if byte == b'\n' { 0 } else { returns };
                for byte in iter::repeat_n(b'\n', ends).chain([byte]) {
                    if byte == b'\n' && self.is_line_empty {
                        self.ready.push_back(b' ');
                    }
                    self.ready.push_back(byte);
                    self.is_line_empty = byte == b'\n';
                }
            }
            self.text.consume(self.text.buffer().len());
        }
        self.ready.read(buffer)
    }
}
