//! A file's cells as text, for jobs whose rows are requests and not observations.

use crate::cell::{is_missing, number};
use crate::column::{Variable, Verdict};
use crate::grid::Grid;
use crate::schema::Role;
use crate::{DataError, TableFile, formats};

/// A table's header and cells, found as for a [`Dataset`](crate::Dataset) and held as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sheet {
    /// The columns' names.
    pub names: Vec<String>,
    /// The rows, each with one unpadded cell for each name.
    pub rows: Vec<Vec<String>>,
    /// How many lines above the header were skipped.
    pub title_lines: usize,
}

impl Sheet {
    /// Reads `input`. In the columns that `is_input` picks by name, missing cells become empty, and
    /// numbers are respelt as Rust reads them with every digit kept.
    ///
    /// # Errors
    /// If the file is not a table with at least one row, or its decimal mark is in doubt.
    pub fn read<'a>(
        input: impl Into<TableFile<'a>>,
        is_input: impl Fn(&str) -> bool,
    ) -> Result<Self, DataError> {
        let Grid { header: names, columns, store, mut marks, rows, title_lines, .. } =
            formats::read(input.into(), &|names| Ok(vec![Role::Verbatim; names.len()]))?;
        let mut rows = vec![Vec::new(); rows];
        for (column, name) in columns.into_iter().zip(&names) {
            let Verdict::Used(Variable { slot, mut levels, .. }) = column.finish(&store)? else {
                unreachable!("a verbatim column is never set aside");
            };
            for level in levels.iter_mut().filter(|_| is_input(name)) {
                let cell = level.text.as_bytes();
                if is_missing(cell) {
                    level.text.clear();
                } else if number(cell).is_some() {
                    marks.see(cell, name, level.first_row);
                    level.text = level.text.replace(',', ".").replace('−', "-");
                }
            }
            for (row, &code) in rows.iter_mut().zip(&store[slot]) {
                row.push(levels[code as usize].text.clone());
            }
        }
        marks.check()?;
        Ok(Self { names, rows, title_lines })
    }
}
