//! Finding the table in a file or on a sheet: its separator and its header.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::Read;

use csv::ByteRecord;

use crate::DataError;
use crate::cell::{composed, is_blank, number, unpadded};

/// In order of preference, should two fit alike: commas also occur inside numbers and names.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];

/// How many records the layout is judged on.
pub(super) const SAMPLE_RECORDS: usize = 48;

pub(super) struct Layout {
    pub(super) separator: u8,
    /// The number of records above the header, blank ones not counted.
    pub(super) title_records: usize,
    /// The header leaves out a first column of row names, as R's `write.table` does.
    pub(super) implicit_row_names: bool,
}

pub(super) fn csv_reader<R: Read>(input: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(1 << 16)
        .from_reader(input)
}

impl Layout {
    /// The layout of the file that starts with `sample`.
    pub(super) fn find(sample: &[u8]) -> Result<Self, DataError> {
        let splits = SEPARATORS.into_iter().filter_map(|separator| Split::new(sample, separator));
        let split = splits.min_by_key(|split| Reverse(split.agreeing));
        let lines = filled_records(sample, SEPARATORS[0]);
        let title_records = single_header(&lines);
        let single = Self { separator: SEPARATORS[0], title_records, implicit_row_names: false };
        let Some(split) = split else {
            if sample.iter().all(|byte| byte.is_ascii_whitespace() || SEPARATORS.contains(byte)) {
                return Err(DataError::Empty);
            }
            return Ok(single);
        };
        let header = header(&split.records, split.width);
        let body = &split.records[header + 1..];
        let one_short = split.records[header].len() + 1 == split.width;
        let implicit_row_names = one_short && starts_with_row_names(body);
        // In a single column, the separators were decimal commas or a title's punctuation.
        let numbers = lines.iter().filter(|line| line.len() == 1 && is_value(&line[0])).count();
        let has_one_name = split.records.get(title_records).is_some_and(|names| names.len() == 1);
        if has_one_name && numbers >= split.agreeing && !(implicit_row_names && body.len() > 2) {
            return Ok(single);
        }
        Ok(Self { separator: split.separator, title_records: header, implicit_row_names })
    }
}

fn filled_records(sample: &[u8], separator: u8) -> Vec<ByteRecord> {
    let records = csv_reader(sample, separator).into_byte_records().map_while(Result::ok);
    records.filter(|record| !record.iter().all(is_blank)).take(SAMPLE_RECORDS).collect()
}

fn is_value(cell: &[u8]) -> bool {
    number(unpadded(cell)).is_some() || unpadded(cell) == b"NA"
}

/// The index of the header of a single column of numbers. The lines before the first number may be
/// titles, but may also be bad values, which must not be skipped. So a title has several words or a
/// `#`, and the header below it starts with a letter.
fn single_header(records: &[ByteRecord]) -> usize {
    let lines = || records.iter().map(|record| unpadded(record.as_slice()));
    let Some(words) = lines().position(is_value) else { return 0 };
    let is_title = |line: &[u8]| line.contains(&b' ') || line.starts_with(b"#");
    let is_name = |line: &[u8]| {
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
        line.starts_with(b"# ") || line.first().is_some_and(is_letter)
    };
    let titles = lines().take(words.saturating_sub(1)).take_while(|line| is_title(line)).count();
    if lines().nth(titles).is_some_and(is_name) { titles } else { 0 }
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
        let records = filled_records(sample, separator);
        let widths = || records.iter().map(ByteRecord::len).filter(|&width| width > 1);
        let (agreeing, width) =
            widths().map(|width| (widths().filter(|&w| w == width).count(), width)).max()?;
        Some(Self { separator, records, width, agreeing })
    }
}

/// The index of the header in a table of `width` columns: the fullest record above the first row of
/// data. Where only titles are above that row, it is itself a header of numbers, such as
/// wavelengths or years.
pub(super) fn header(records: &[ByteRecord], width: usize) -> usize {
    let filled: Vec<usize> =
        records.iter().map(|r| r.iter().filter(|cell| !is_blank(cell)).count()).collect();
    let table_like = |&i: &usize| records[i].len() == width;
    let fullest = (0..filled.len()).filter(table_like).map(|i| filled[i]).max().unwrap_or(0);
    if fullest < 2 {
        return single_header(records);
    }
    let has_values = |i: usize| records[i].iter().any(is_value);
    // Titles may hold numbers too, as in "Year, 2020". A fuller record of words ends them.
    let ends_titles = |&i: &usize| {
        !has_values(i) && (0..i).any(has_values) && filled[..i].iter().all(|&n| n < filled[i])
    };
    let top = (0..filled.len()).filter(table_like).find(ends_titles).unwrap_or(0);
    let first_data =
        (top..filled.len()).filter(table_like).find(|&i| 2 * filled[i] > fullest && has_values(i));
    let is_comment = |i: usize| records[i][0].starts_with(b"#");
    // R and pandas write one column after its row names, which have no name themselves.
    let names_one = |i: usize| width == 2 && table_like(&i) && is_blank(&records[i][0]);
    (0..first_data.unwrap_or(filled.len()))
        .filter(|&i| (filled[i] > 1 || names_one(i)) && 2 * filled[i] >= fullest)
        .filter(|&i| table_like(&i) || !is_comment(i))
        .min_by_key(|&i| (is_comment(i), filled[i].abs_diff(fullest)))
        .or(first_data)
        .unwrap_or(0)
}

/// The names in a header's `cells`, up to the last that has one. Others before it may be empty.
pub(super) fn names<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Result<Vec<String>, DataError> {
    let mut names = Vec::new();
    for cell in cells.map(unpadded) {
        let name = str::from_utf8(cell).ok().filter(|name| !name.contains('\0'));
        let name = name.ok_or_else(|| DataError::Encoding("the header".into()))?;
        names.push(composed(name).into_owned());
    }
    names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
    Ok(names)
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
