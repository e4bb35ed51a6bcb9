//! The cells of a sheet, a row at a time.

use std::borrow::Cow;
use std::io::{Read, Seek};

use calamine::{CellErrorType, DataRef, ExcelDateTime, XlsxCellReader};

use super::FORMAT;
use crate::DataError;
use crate::cell::is_blank;
use crate::formats::{damaged, dates};

pub(super) enum Cell<'a> {
    Number(f64),
    Text(Cow<'a, str>),
    /// An error such as `#DIV/0!`, which must not pass for a level of a factor.
    Error(String),
    /// A formula that its writer did not calculate, which must not pass for a missing value.
    Uncalculated,
}

impl Cell<'_> {
    pub(super) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Number(value) => value.to_string().into(),
            Self::Text(text) => Cow::Borrowed(text),
            Self::Error(text) => text.into(),
            Self::Uncalculated => "=...".into(),
        }
    }
}

/// A row that is not blank.
#[derive(Default)]
pub(super) struct Row<'a> {
    /// How many blank rows are right above it.
    pub(super) blank_above: usize,
    /// The cells that are not blank, each with its column's index.
    pub(super) cells: Vec<(usize, Cell<'a>)>,
}

pub(super) struct Rows<'a, R: Read + Seek> {
    reader: XlsxCellReader<'a, R>,
    /// The row being gathered, and its index.
    row: Row<'a>,
    index: u32,
    ended: bool,
}

impl<'a, R: Read + Seek> Rows<'a, R> {
    pub(super) fn new(reader: XlsxCellReader<'a, R>) -> Self {
        Self { reader, row: Row::default(), index: 0, ended: false }
    }

    fn next_row(&mut self) -> Result<Option<Row<'a>>, DataError> {
        /// Excel's own limit.
        const MOST_COLUMNS: u32 = 1 << 14;
        while !self.ended {
            let next = self.reader.next_cell_with_formula_metadata().map_err(damaged(FORMAT))?;
            let Some(record) = next else { break };
            let Some(cell) = cell(record.value, record.formula.is_some()) else { continue };
            let (index, column) = record.pos;
            let in_order = self
                .row
                .cells
                .last()
                .is_none_or(|&(last, _)| (self.index, last) < (index, column as usize));
            if !in_order || column >= MOST_COLUMNS {
                return Err(damaged(FORMAT)("a cell is out of place"));
            }
            let complete = (index != self.index).then(|| {
                let next =
                    Row { blank_above: (index - self.index - 1) as usize, cells: Vec::new() };
                std::mem::replace(&mut self.row, next)
            });
            self.index = index;
            self.row.cells.push((column as usize, cell));
            if let Some(row) = complete.filter(|row| !row.cells.is_empty()) {
                return Ok(Some(row));
            }
        }
        self.ended = true;
        Ok(Some(std::mem::take(&mut self.row)).filter(|row| !row.cells.is_empty()))
    }
}

impl<'a, R: Read + Seek> Iterator for Rows<'a, R> {
    type Item = Result<Row<'a>, DataError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().transpose()
    }
}

/// What `value` means in a table, unless it is blank.
fn cell(value: DataRef, is_formula: bool) -> Option<Cell> {
    let text: Cow<str> = match value {
        DataRef::Empty => return is_formula.then_some(Cell::Uncalculated),
        DataRef::Int(value) => return Some(Cell::Number(value as f64)),
        DataRef::Float(value) => return Some(Cell::Number(value)),
        DataRef::Bool(value) => return Some(Cell::Number(value.into())),
        DataRef::Error(CellErrorType::NA) => "NA".into(),
        DataRef::Error(error) => return Some(Cell::Error(error.to_string())),
        DataRef::DateTime(moment) => match date_text(moment) {
            Some(text) => text.into(),
            None => return Some(Cell::Error("####".into())),
        },
        DataRef::SharedString(text) => text.into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.into()
        }
    };
    (!is_blank(text.as_bytes())).then_some(Cell::Text(text))
}

/// The date, time or duration as a sheet shows it, unless it is too large for one.
fn date_text(moment: ExcelDateTime) -> Option<String> {
    let days = moment.as_f64();
    if moment.is_duration() || (0.0..1.0).contains(&days) {
        let (sign, seconds) =
            (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round() as u64);
        return Some(format!(
            "{sign}{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        ));
    }
    /// The day after 9999-12-31.
    const END_OF_CALENDAR: f64 = 2_958_466.0;
    (days.abs() < END_OF_CALENDAR).then(|| moment.as_datetime())?.map(dates::text)
}
