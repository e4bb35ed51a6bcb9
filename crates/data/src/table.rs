//! A file's variables.

use sparsebound_core::Cancel;

use crate::column::{Variable, Verdict};
use crate::grid::{Grid, Roles};
use crate::store::Store;
use crate::{DataError, TableFile, formats};

pub(crate) struct Table {
    /// The names of all the columns, in use or not.
    pub(crate) header: Vec<String>,
    /// The columns in use, in the file's order.
    pub(crate) variables: Vec<Variable>,
    pub(crate) store: Store,
    pub(crate) rows: usize,
    pub(crate) notes: Vec<String>,
    pub(crate) cancel: Cancel,
}

impl Table {
    /// Reads every row of `file`, complete or not.
    pub(crate) fn read(file: TableFile, roles: Roles) -> Result<Self, DataError> {
        let table = Self::judge(formats::read(file, roles)?, Cancel::new())?;
        if table.ends_with_totals() {
            return Err(DataError::TotalsRow(table.rows));
        }
        Ok(table)
    }

    /// Decides what kind of variable each column is.
    pub(crate) fn judge(mut grid: Grid, cancel: Cancel) -> Result<Self, DataError> {
        let mut notes = grid.take_notes();
        let Grid { header, columns, store, rows, .. } = grid;
        let mut variables = Vec::with_capacity(columns.len());
        for column in columns {
            match column.finish(&store)? {
                Verdict::Used(variable) => variables.push(variable),
                Verdict::SetAside(note) => notes.push(note),
                Verdict::Ignored => {}
            }
        }
        Ok(Self { header, variables, store, rows, notes, cancel })
    }

    /// Whether every number in the last row is the sum of its column, as in a spreadsheet's footer.
    fn ends_with_totals(&self) -> bool {
        /// In a shorter table it can happen by chance, as with 1, 2, 3.
        const FEWEST_ROWS: usize = 8;
        let mut totals = 0;
        for variable in self.variables.iter().filter(|variable| variable.levels.is_empty()) {
            let Some((last, above)) = self.store[variable.slot].split_last() else { continue };
            let sum: f64 = above.iter().filter(|value| !value.is_nan()).sum();
            // The tolerance allows for cells that were rounded on export.
            if (sum - last).abs() > 1e-3 * last.abs() {
                return false;
            }
            totals += usize::from(last.abs() > 0.0 && !above.contains(last));
        }
        totals >= 2 && self.rows >= FEWEST_ROWS
    }
}
