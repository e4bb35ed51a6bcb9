//! Finding the table in a file: its separator and its header.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::Read;

use csv::ByteRecord;

use crate::DataError;
use crate::cell::{is_blank, number, unpadded};
use crate::error::excerpt;

/// In order of preference, should two fit alike: commas also occur inside numbers and names.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];

/// How many records the layout is judged on.
pub(crate) const SAMPLE_RECORDS: usize = 48;

pub(crate) struct Layout {
    pub(crate) separator: u8,
    /// The number of records above the header, blank ones not counted.
    pub(crate) title_records: usize,
    /// The header leaves out a first column of row names, as R's `write.table` does.
    pub(crate) implicit_row_names: bool,
}

pub(crate) fn csv_reader<R: Read>(input: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(1 << 16)
        .from_reader(input)
}

impl Layout {
    /// The layout of the file that starts with `sample`.
    pub(crate) fn find(sample: &[u8]) -> Result<Self, DataError> {
        let splits = SEPARATORS.into_iter().filter_map(|separator| Split::new(sample, separator));
        let Some(split) = splits.min_by_key(|split| Reverse(split.agreeing)) else {
            let is_content = |byte: &u8| !byte.is_ascii_whitespace() && !SEPARATORS.contains(byte);
            return Err(match sample.iter().position(is_content) {
                Some(start) => DataError::NoSeparator(excerpt(&sample[start..])),
                None => DataError::Empty,
            });
        };
        let header = split.header();
        let body = &split.records[header + 1..];
        let one_short = split.records[header].len() + 1 == split.width;
        Ok(Self {
            separator: split.separator,
            title_records: header,
            implicit_row_names: one_short && starts_with_row_names(body),
        })
    }
}

/// The sample as one separator would split it.
struct Split {
    separator: u8,
    records: Vec<ByteRecord>,
    /// The commonest number of cells, from two up.
    width: usize,
    /// How many records have that many.
    agreeing: usize,
}

impl Split {
    fn new(sample: &[u8], separator: u8) -> Option<Self> {
        if !sample.contains(&separator) {
            return None;
        }
        let records: Vec<ByteRecord> = csv_reader(sample, separator)
            .into_byte_records()
            .map_while(Result::ok)
            .filter(|record| !record.iter().all(is_blank))
            .take(SAMPLE_RECORDS)
            .collect();
        let widths = || records.iter().map(ByteRecord::len).filter(|&width| width > 1);
        let (agreeing, width) =
            widths().map(|width| (widths().filter(|&w| w == width).count(), width)).max()?;
        Some(Self { separator, records, width, agreeing })
    }

    /// The header is the fullest record above the first row of data. Where only titles are above
    /// that row, it is itself a header of numbers, such as wavelengths or years.
    fn header(&self) -> usize {
        let filled: Vec<usize> =
            self.records.iter().map(|r| r.iter().filter(|cell| !is_blank(cell)).count()).collect();
        let table_like = |&i: &usize| self.records[i].len() == self.width;
        let fullest = (0..filled.len()).filter(table_like).map(|i| filled[i]).max().unwrap_or(0);
        let is_value = |cell| number(cell).is_some() || cell == b"NA";
        let first_data = (0..filled.len()).filter(table_like).find(|&i| {
            2 * filled[i] > fullest && self.records[i].iter().map(unpadded).any(is_value)
        });
        let is_comment = |i: usize| self.records[i][0].starts_with(b"#");
        (0..first_data.unwrap_or(filled.len()))
            .filter(|&i| filled[i] > 1 && 2 * filled[i] >= fullest)
            .filter(|&i| table_like(&i) || !is_comment(i))
            .min_by_key(|&i| (is_comment(i), filled[i].abs_diff(fullest)))
            .or(first_data)
            .unwrap_or(0)
    }
}

/// Row names are distinct words or rising whole numbers. A surplus cell that is anything else,
/// such as half of a number split at its comma, must not shift the columns.
fn starts_with_row_names(body: &[ByteRecord]) -> bool {
    let names: Vec<&[u8]> = body.iter().map(|record| unpadded(&record[0])).collect();
    let numbers: Vec<f64> = names.iter().filter_map(|name| number(name)).collect();
    let trailing_separator =
        body.iter().all(|record| record.iter().next_back().is_some_and(is_blank));
    !trailing_separator
        && names.iter().collect::<HashSet<_>>().len() == names.len()
        && numbers.iter().all(|value| value.fract() == 0.0)
        && numbers.is_sorted()
}
