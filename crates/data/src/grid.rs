//! The columns that every format is read into.

use std::iter;

use crate::cell::{is_missing, number, unpadded};
use crate::column::Column;
use crate::decimal::DecimalMarks;
use crate::schema::Role;
use crate::store::Store;
use crate::{DataError, Located, memory};

/// Gives the role of each name in a header, or refuses the header. A workbook may try several.
pub(crate) type Roles<'a> = &'a dyn Fn(&[String]) -> Result<Vec<Role>, DataError>;

/// A table's columns, in the file's order.
pub(crate) struct Grid {
    pub(crate) header: Vec<String>,
    pub(crate) columns: Vec<Column>,
    /// While rows are being read, it has room for more.
    pub(crate) store: Store,
    pub(crate) marks: DecimalMarks,
    /// How many rows have been read.
    pub(crate) rows: usize,
    /// How many lines above the header were skipped.
    pub(crate) title_lines: usize,
    /// What else was skipped, in sentences.
    pub(crate) notes: Vec<String>,
    /// Whether a blank row was taken for a missing value.
    has_gaps: bool,
    /// The undecided column that had the first number.
    pub(crate) decided: Option<usize>,
}

impl Grid {
    pub(crate) fn new(header: Vec<String>, roles: Vec<Role>) -> Result<Self, DataError> {
        Self::check_width(header.len())?;
        let label = |index: usize, name: &String| {
            if name.is_empty() { (index + 1).to_string() } else { name.clone() }
        };
        let (mut columns, mut slots) = (Vec::with_capacity(header.len()), 0);
        for (index, (name, role)) in iter::zip(&header, roles).enumerate() {
            let column = Column::new(label(index, name), role, slots);
            slots += usize::from(!column.is_ignored() && column.spool.is_none());
            columns.push(column);
        }
        // The undecided columns share the last slot.
        slots += usize::from(columns.iter().any(|column| column.role == Role::Undecided));
        Ok(Self {
            header,
            columns,
            marks: DecimalMarks::default(),
            rows: 0,
            title_lines: 0,
            notes: Vec::new(),
            has_gaps: false,
            decided: None,
            store: Store::new(slots),
        })
    }

    /// Checks that there is memory for this many columns, rows apart.
    pub(crate) fn check_width(columns: usize) -> Result<(), DataError> {
        /// A `Column`, copies of its name, and the allocator's share.
        const BYTES_EACH: f64 = 500.0;
        memory::check(columns as f64 * BYTES_EACH, || format!("a table of {columns} columns"))
    }

    /// Sets the cell of column `index` in `row`, counting from 1, for which there must be room.
    #[inline]
    pub(crate) fn set_text(
        &mut self,
        index: usize,
        row: usize,
        cell: &[u8],
    ) -> Result<(), DataError> {
        let column = &mut self.columns[index];
        if column.spool.is_some() {
            return self.carry(index, row, unpadded(cell));
        } else if !column.is_ignored() {
            self.store[column.slot][row - 1] = column.read(unpadded(cell), row, &mut self.marks)?;
        }
        Ok(())
    }

    /// As [`Self::set_text`], for a number that the file holds as one.
    #[cfg(any(feature = "numpy", feature = "parquet", feature = "xlsx"))]
    #[inline]
    pub(crate) fn set_number(
        &mut self,
        index: usize,
        row: usize,
        value: f64,
    ) -> Result<(), DataError> {
        let column = &mut self.columns[index];
        if column.role == Role::Undecided && !value.is_nan() {
            self.decide(index, row)?;
            return self.set_number(index, row, value);
        } else if let Some(spool) = &mut column.spool {
            spool.push_number(value)?;
        } else if !column.is_ignored() {
            self.store[column.slot][row - 1] = column.read_number(value, row)?;
        }
        Ok(())
    }

    /// As [`Self::set_number`], for the rows that follow the first `above`.
    #[cfg(any(feature = "numpy", feature = "parquet"))]
    pub(crate) fn set_numbers(
        &mut self,
        index: usize,
        above: usize,
        values: impl ExactSizeIterator<Item = f64> + Clone,
    ) -> Result<(), DataError> {
        let column = &self.columns[index];
        if column.is_ignored() {
            return Ok(());
        } else if column.has_numbers() {
            let cells = &mut self.store[column.slot][above..][..values.len()];
            iter::zip(&mut *cells, values.clone()).for_each(|(cell, value)| *cell = value);
            if crate::store::all_finite(cells) {
                return Ok(());
            }
        }
        iter::zip(above + 1.., values)
            .try_for_each(|(row, value)| self.set_number(index, row, value))
    }

    /// Deals with blank rows that have a filled one below them. Only in a single column are they
    /// rows, since that is how a spreadsheet saves a missing value there.
    pub(crate) fn add_blank_rows(&mut self, count: usize) -> Result<(), DataError> {
        if self.columns.len() == 1 && count > 0 {
            self.grow(count, None)?;
            (1..=count).try_for_each(|below| self.set_text(0, self.rows + below, b""))?;
            (self.rows, self.has_gaps) = (self.rows + count, true);
        }
        Ok(())
    }

    fn carry(&mut self, index: usize, row: usize, cell: &[u8]) -> Result<(), DataError> {
        let Column { name, role, spool: Some(spool), .. } = &mut self.columns[index] else {
            return Ok(());
        };
        let here = || Located::new(name, row, cell);
        if *role == Role::Undecided {
            match number(cell) {
                Some(value) if !value.is_nan() => {
                    self.decide(index, row)?;
                    return self.set_text(index, row, cell);
                }
                None if !is_missing(cell) => _ = spool.first_word.get_or_insert_with(here),
                _ => {}
            }
        }
        Ok(spool
            .push(str::from_utf8(cell).map_err(|_| DataError::Encoding(here().to_string()))?)?)
    }

    /// Makes numeric an undecided column that has its first number in `row`.
    fn decide(&mut self, index: usize, row: usize) -> Result<(), DataError> {
        if let Some(other) = self.decided.replace(index) {
            let names = [other.min(index), other.max(index)].map(|i| self.columns[i].name.clone());
            return Err(DataError::SeveralNumeric(names));
        }
        let column = &mut self.columns[index];
        if let Some(word) = column.spool.take().and_then(|spool| spool.first_word) {
            return Err(DataError::NotANumber(word));
        }
        (column.role, column.slot) = (Role::Numeric, self.store.width() - 1);
        self.store[column.slot][..row - 1].fill(f64::NAN);
        Ok(())
    }

    /// The notes, with those on titles and blank lines.
    pub(crate) fn take_notes(&mut self) -> Vec<String> {
        let (count, mut notes) = (self.title_lines, std::mem::take(&mut self.notes));
        if count > 0 {
            let lines = if count == 1 { "line" } else { "lines" };
            notes.insert(0, format!("Skipped {count} {lines} above the header."));
        }
        if self.has_gaps {
            notes.push("In a single column, a blank line is a missing value.".into());
        }
        notes
    }

    /// Makes room for `rows` in all.
    pub(crate) fn reserve(&mut self, rows: usize) -> Result<(), DataError> {
        /// A word and its entry in a hash table that is about to double.
        const BYTES_PER_WORD: f64 = 200.0;
        /// In fewer rows the levels of a factor are all new, as labels always are.
        const TELLING_ROWS: usize = 1000;
        let (height, width) = (self.store.height(), self.store.width());
        if rows <= height {
            return Ok(());
        }
        let words: usize = self.columns.iter().map(Column::distinct_words).sum();
        let words_per_row = words as f64 / self.rows.max(TELLING_ROWS) as f64;
        let row_bytes = (width * size_of::<f64>()) as f64 + words_per_row * BYTES_PER_WORD;
        memory::check((rows - height) as f64 * row_bytes, || match self.rows {
            0 => format!("a table of {rows} rows and {width} columns"),
            read => format!("reading on from row {read} to about row {rows} of {width} columns"),
        })?;
        self.store.lengthen(rows)
    }

    /// Makes room for `more` rows, when `expected` is the best guess at their final number.
    pub(crate) fn grow(&mut self, more: usize, expected: Option<usize>) -> Result<(), DataError> {
        let rows = self.rows + more;
        if rows <= self.store.height() {
            return Ok(());
        }
        // Doubling could take all of twice the memory of the numbers.
        let roomy = |expected: usize| expected.saturating_add(expected / 32).max(rows);
        self.reserve(expected.map_or(rows + rows / 3, roomy))
    }
}
