//! A file's variables, and which of its rows are used.

use std::io::Read;
use std::iter;

use crate::column::{Column, Variable, Verdict};
use crate::decimal::DecimalMarks;
use crate::records::Records;
use crate::{DataError, Schema};

pub(crate) struct Table {
    pub(crate) response: Variable,
    pub(crate) candidates: Vec<Variable>,
    pub(crate) notes: Vec<String>,
}

impl Table {
    /// Reads the complete rows of `input`.
    pub(crate) fn read(input: impl Read, schema: &Schema) -> Result<Self, DataError> {
        let mut records = Records::open(input)?;
        let columns = read_columns(&mut records, schema)?;
        let (mut response, mut candidates, mut notes) = (None, Vec::new(), Vec::new());
        match records.layout.title_records {
            0 => {}
            1 => notes.push("Skipped 1 line above the header.".to_owned()),
            lines => notes.push(format!("Skipped {lines} lines above the header.")),
        }
        for column in columns {
            match column.finish()? {
                Verdict::Response(variable) => response = Some(variable),
                Verdict::Candidate(variable) => candidates.push(variable),
                Verdict::SetAside(note) => notes.push(note),
                Verdict::Ignored => {}
            }
        }
        let response = response.expect("the schema gives one column the role of response");
        let mut table = Self { response, candidates, notes };
        if table.ends_with_totals() {
            return Err(DataError::TotalsRow(records.rows));
        }
        table.keep_complete_rows(schema.drop_missing)?;
        Ok(table)
    }

    fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.candidates.iter().chain(iter::once(&self.response))
    }

    /// Whether every number in the last row is the sum of its column, as in a spreadsheet's footer.
    fn ends_with_totals(&self) -> bool {
        /// In a shorter table it can happen by chance, as with 1, 2, 3.
        const FEWEST_ROWS: usize = 8;
        let mut totals = 0;
        for variable in self.variables().filter(|variable| variable.levels.is_empty()) {
            let Some((last, above)) = variable.values.split_last() else { continue };
            let sum: f64 = above.iter().filter(|value| !value.is_nan()).sum();
            // The tolerance allows for cells that were rounded on export.
            if (sum - last).abs() > 1e-3 * last.abs() {
                return false;
            }
            totals += usize::from(last.abs() > 0.0 && !above.contains(last));
        }
        totals >= 2 && self.response.values.len() >= FEWEST_ROWS
    }

    fn keep_complete_rows(&mut self, may_drop: bool) -> Result<(), DataError> {
        let rows = self.response.values.len();
        let mut complete = vec![true; rows];
        for variable in self.variables() {
            iter::zip(&mut complete, &variable.values).for_each(|(c, value)| *c &= !value.is_nan());
        }
        let Some(first) = complete.iter().position(|complete| !complete) else { return Ok(()) };
        let incomplete = complete.iter().filter(|&&complete| !complete).count();
        if !may_drop {
            let lacking = self.variables().find(|variable| variable.values[first].is_nan());
            let column = lacking.unwrap_or(&self.response).name.clone();
            return Err(DataError::Missing { column, row: first + 1, incomplete });
        }
        if incomplete == rows {
            let missing = |v: &&Variable| v.values.iter().filter(|value| value.is_nan()).count();
            let emptiest = self.variables().max_by_key(missing).unwrap_or(&self.response);
            return Err(DataError::NoCompleteRows(emptiest.name.clone()));
        }
        for variable in self.candidates.iter_mut().chain(iter::once(&mut self.response)) {
            let mut keep = complete.iter();
            variable.values.retain(|_| keep.next() == Some(&true));
        }
        self.notes.push(format!("{incomplete} of {rows} rows dropped for missing values."));
        Ok(())
    }
}

fn read_columns(
    records: &mut Records<impl Read>,
    schema: &Schema,
) -> Result<Vec<Column>, DataError> {
    let roles = schema.roles(&records.names)?;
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
