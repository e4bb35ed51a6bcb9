//! A file's variables.

use std::io::Read;
use std::iter;

use crate::DataError;
use crate::column::{Column, Variable, Verdict};
use crate::decimal::DecimalMarks;
use crate::records::Records;
use crate::schema::Role;

/// Gives the role of each name in a header.
pub(crate) type Roles<'a> = &'a (dyn Fn(&[String]) -> Result<Vec<Role>, DataError> + Sync);

pub(crate) struct Table {
    /// The columns in use, in the file's order.
    pub(crate) variables: Vec<Variable>,
    pub(crate) rows: usize,
    pub(crate) notes: Vec<String>,
}

impl Table {
    /// Reads every row of `input`, complete or not.
    pub(crate) fn read(input: impl Read, roles: Roles<'_>) -> Result<Self, DataError> {
        let mut records = Records::open(input)?;
        let columns = read_columns(&mut records, roles)?;
        let (mut variables, mut notes) = (Vec::new(), Vec::new());
        match records.layout.title_records {
            0 => {}
            1 => notes.push("Skipped 1 line above the header.".to_owned()),
            lines => notes.push(format!("Skipped {lines} lines above the header.")),
        }
        for column in columns {
            match column.finish()? {
                Verdict::Used(variable) => variables.push(variable),
                Verdict::SetAside(note) => notes.push(note),
                Verdict::Ignored => {}
            }
        }
        let table = Self { variables, rows: records.rows, notes };
        if table.ends_with_totals() {
            return Err(DataError::TotalsRow(records.rows));
        }
        Ok(table)
    }

    /// Whether every number in the last row is the sum of its column, as in a spreadsheet's footer.
    fn ends_with_totals(&self) -> bool {
        /// In a shorter table it can happen by chance, as with 1, 2, 3.
        const FEWEST_ROWS: usize = 8;
        let mut totals = 0;
        for variable in self.variables.iter().filter(|variable| variable.levels.is_empty()) {
            let Some((last, above)) = variable.values.split_last() else { continue };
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

fn read_columns(
    records: &mut Records<impl Read>,
    roles: Roles<'_>,
) -> Result<Vec<Column>, DataError> {
    let roles = roles(&records.names)?;
    let mut columns: Vec<Column> = iter::zip(&records.names, roles)
        .enumerate()
        .map(|(index, (name, role))| {
            Column::new(if name.is_empty() { (index + 1).to_string() } else { name.clone() }, role)
        })
        .collect();
    let mut marks = DecimalMarks::default();
    while let Some((row, cells)) = records.next_row()? {
        for (column, cell) in iter::zip(&mut columns, cells) {
            column.push(cell, row, &mut marks)?;
        }
    }
    if records.rows == 0 {
        return Err(DataError::NoRows);
    }
    marks.check(records.layout.separator)?;
    Ok(columns)
}
