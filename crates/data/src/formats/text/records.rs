//! Rows of any shape that CSV allows, one at a time.

use std::io::Read;

use csv::ByteRecord;

use super::{LONGEST_ROW, is_line_end};
use crate::DataError;
use crate::cell::is_blank;
use crate::error::excerpt;
use crate::formats::layout::csv_reader;
use crate::grid::Grid;

/// Adds all the rows of `text` to `grid`.
pub(super) fn read(text: impl Read, separator: u8, grid: &mut Grid) -> Result<(), DataError> {
    let mut reader = csv_reader(text.take(LONGEST_ROW as u64), separator);
    let (mut record, expected) = (ByteRecord::new(), grid.columns.len());
    while reader.read_byte_record(&mut record)? {
        let (row, found) = (grid.rows + 1, record.len());
        if swallows_rows(&record, separator, expected) {
            return Err(DataError::UnclosedQuote(row));
        }
        if reader.get_ref().limit() == 0 {
            return Err(DataError::LongRow(LONGEST_ROW));
        }
        reader.get_mut().set_limit(LONGEST_ROW as u64);
        // The parser skips empty lines, so one empty cell was quoted: it is a missing value.
        let is_empty_cell = expected == 1 && found == 1 && record[0].is_empty();
        if !is_empty_cell && record.iter().all(is_blank) {
            continue;
        }
        if found < expected || !(expected..found).all(|surplus| is_blank(&record[surplus])) {
            return Err(DataError::RaggedRow { row, expected, found, start: excerpt(&record[0]) });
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
