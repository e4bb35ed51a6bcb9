//! A table of quantities and inputs, with the values filled in.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sparsebound_bounds::{EvaluationError, Inputs, Quantity, Value};
use sparsebound_data::{DataError, Sheet, TableFile};
use sparsebound_report::{Cell, Table};

const RESULTS: [&str; 2] = ["value", "ln_value"];

/// The rows of a table, in order, with `value` and `ln_value` computed.
#[derive(Clone, Debug)]
pub struct FilledTable {
    /// The input's columns, and the two results wherever it had them or else at the end.
    pub table: Table,
    /// What in the input was not used.
    pub notes: Vec<String>,
}

/// Why a table could not be filled in. Rows count from 1, without the header.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The file is not a table.
    #[error(transparent)]
    Data(#[from] DataError),
    /// No column says what to compute.
    #[error("the table has no column named quantity; its columns are {0:?}")]
    NoQuantityColumn(Vec<String>),
    /// Two columns have the same role.
    #[error("the table has more than one column named {0}")]
    RepeatedColumn(String),
    /// A row cannot be evaluated.
    #[error("row {row}: {cause}")]
    Row {
        /// The first such row.
        row: usize,
        /// What is wrong with it.
        cause: String,
    },
}

/// Reads rows that each name a `quantity` and give its inputs, and evaluates them on the caller's
/// rayon pool.
///
/// An input is in the column of its name, or in `extra` as `name=value` pairs joined by `;`. Other
/// columns are passed through.
///
/// # Errors
/// If the file is not such a table, or any row lacks an input or is outside its quantity's domain.
pub fn fill_table<'a>(input: impl Into<TableFile<'a>>) -> Result<FilledTable, TableError> {
    let Sheet { mut names, rows, title_lines } = Sheet::read(input, |name| {
        Inputs::NAMES.iter().chain(&["extra"]).any(|input| name.eq_ignore_ascii_case(input))
    })?;
    let columns = Columns::find(&names)?;
    // Collected whole, so that the row reported is the first bad one for any number of threads.
    let answers: Vec<_> = rows.par_iter().map(|cells| columns.answer(cells)).collect();

    let mut place = |result: &str| -> Result<usize, TableError> {
        Ok(position(&names, result)?.unwrap_or_else(|| {
            names.push(result.to_owned());
            names.len() - 1
        }))
    };
    let (value_column, ln_column) = (place(RESULTS[0])?, place(RESULTS[1])?);
    let (mut table, mut ignored) = (Table::new(&names), BTreeMap::new());
    for (row, (texts, answer)) in (1..).zip(rows.into_iter().zip(answers)) {
        let Answer { quantity, value, unused } =
            answer.map_err(|cause| TableError::Row { row, cause })?;
        if !unused.is_empty() {
            ignored.entry(quantity).or_insert((row, unused));
        }
        let mut cells: Vec<Cell> = texts.into_iter().map(Cell::Text).collect();
        cells.resize(names.len(), Cell::Empty);
        cells[value_column] =
            if value.fits_f64() { value.get().into() } else { value.to_string().into() };
        cells[ln_column] = Some(value.ln()).filter(|ln| !ln.is_nan()).into();
        table.push(cells);
    }

    let mut notes = Vec::from_iter(
        (title_lines > 0).then(|| format!("Lines skipped above the header: {title_lines}.")),
    );
    notes.extend(ignored.into_iter().map(|(quantity, (row, unused))| {
        format!("{quantity} does not use {}, which row {row} gives.", unused.join(", "))
    }));
    Ok(FilledTable { table, notes })
}

/// Where a row's parts are.
struct Columns {
    quantity: usize,
    extra: Option<usize>,
    inputs: Vec<(&'static str, usize)>,
}

struct Answer {
    quantity: &'static str,
    value: Value,
    unused: Vec<&'static str>,
}

impl Columns {
    fn find(names: &[String]) -> Result<Self, TableError> {
        let quantity = position(names, "quantity")?
            .ok_or_else(|| TableError::NoQuantityColumn(names.to_vec()))?;
        let mut inputs = Vec::new();
        for name in Inputs::NAMES {
            inputs.extend(position(names, name)?.map(|column| (name, column)));
        }
        Ok(Self { quantity, extra: position(names, "extra")?, inputs })
    }

    fn answer(&self, cells: &[String]) -> Result<Answer, String> {
        let quantity = Quantity::named(&cells[self.quantity].to_ascii_lowercase())
            .map_err(|unknown| unknown.to_string())?;
        let inputs = self.inputs(cells)?;
        let value = quantity.evaluate(&inputs).map_err(|error| match error {
            EvaluationError::Missing(_) | EvaluationError::Domain(_) => {
                format!("{} {error}", quantity.name)
            }
            _ => error.to_string(),
        })?;
        let unused = inputs.given().filter(|name| quantity.inputs().all(|used| used != *name));
        Ok(Answer { quantity: quantity.name, value, unused: unused.collect() })
    }

    fn inputs(&self, cells: &[String]) -> Result<Inputs, String> {
        let in_columns = self.inputs.iter().map(|&(name, column)| (name, cells[column].as_str()));
        let mut pairs: Vec<_> = in_columns.filter(|(_, text)| !text.is_empty()).collect();
        let extra = self.extra.map_or("", |column| &cells[column]);
        for pair in extra.split(';').filter(|pair| !pair.trim().is_empty()) {
            let malformed = || format!("extra holds name=value pairs joined by ';', got {pair:?}");
            pairs.push(pair.split_once('=').ok_or_else(malformed)?);
        }
        let mut inputs = Inputs::default();
        for (name, text) in pairs {
            let name = name.trim().to_ascii_lowercase();
            if inputs.given().any(|given| given == name) {
                return Err(format!("{name} is given twice"));
            }
            inputs.parse(&name, text).map_err(|error| error.to_string())?;
        }
        Ok(inputs)
    }
}

fn position(names: &[String], wanted: &str) -> Result<Option<usize>, TableError> {
    let mut found = (0..names.len()).filter(|&column| names[column].eq_ignore_ascii_case(wanted));
    match (found.next(), found.next()) {
        (_, Some(_)) => Err(TableError::RepeatedColumn(wanted.to_owned())),
        (first, None) => Ok(first),
    }
}
