//! The columns that every format is read into.

use std::iter;

use crate::column::Column;
use crate::decimal::DecimalMarks;
use crate::schema::Role;
use crate::{DataError, memory};

/// Gives the role of each name in a header, or refuses the header. A workbook may try several.
pub(crate) type Roles<'a> = &'a dyn Fn(&[String]) -> Result<Vec<Role>, DataError>;

/// A table's columns, in the file's order.
pub(crate) struct Grid {
    pub(crate) header: Vec<String>,
    pub(crate) columns: Vec<Column>,
    pub(crate) marks: DecimalMarks,
    /// How many rows have been read.
    pub(crate) rows: usize,
    /// How many lines above the header were skipped.
    pub(crate) title_lines: usize,
    /// What else was skipped, in sentences.
    pub(crate) notes: Vec<String>,
    /// How many rows there is room for.
    capacity: usize,
}

impl Grid {
    pub(crate) fn new(header: Vec<String>, roles: Vec<Role>) -> Result<Self, DataError> {
        Self::check_width(header.len())?;
        let label = |index: usize, name: &String| {
            if name.is_empty() { (index + 1).to_string() } else { name.clone() }
        };
        let columns = iter::zip(&header, roles)
            .enumerate()
            .map(|(index, (name, role))| Column::new(label(index, name), role))
            .collect();
        Ok(Self {
            header,
            columns,
            marks: DecimalMarks::default(),
            rows: 0,
            title_lines: 0,
            notes: Vec::new(),
            capacity: 0,
        })
    }

    /// Checks that there is memory for this many columns, rows apart.
    pub(crate) fn check_width(columns: usize) -> Result<(), DataError> {
        /// A `Column`, copies of its name, and the allocator's share.
        const BYTES_EACH: f64 = 500.0;
        memory::check(columns as f64 * BYTES_EACH, || format!("a table of {columns} columns"))
    }

    /// Makes room for `rows` in all, if the matrix that they will be copied into fits as well.
    pub(crate) fn reserve(&mut self, rows: usize) -> Result<(), DataError> {
        if rows <= self.capacity {
            return Ok(());
        }
        let kept = || self.columns.iter().filter(|column| !column.is_ignored());
        let (width, bytes_per_row) =
            (kept().count(), kept().map(Column::bytes_per_row).sum::<f64>());
        let matrix = rows as f64 * (width * size_of::<f64>()) as f64;
        memory::check(matrix + (rows - self.capacity) as f64 * bytes_per_row, || {
            format!("reading about {rows} rows of {width} columns")
        })?;
        for column in self.columns.iter_mut().filter(|column| !column.is_ignored()) {
            column.reserve(rows).map_err(|_| DataError::TooLarge(rows, width))?;
        }
        self.capacity = rows;
        Ok(())
    }

    /// Makes room for `more` rows, when `expected` is the best guess at their final number.
    pub(crate) fn grow(&mut self, more: usize, expected: Option<usize>) -> Result<(), DataError> {
        let rows = self.rows + more;
        if rows <= self.capacity {
            return Ok(());
        }
        // Doubling would leave up to half of the address space unused.
        let roomy = |expected: usize| expected.saturating_add(expected / 32).max(rows);
        self.reserve(expected.map_or(rows + rows / 4, roomy))
    }
}
