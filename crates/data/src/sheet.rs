//! A file's cells as text, for jobs whose rows are requests and not observations.

use std::io::Read;

use crate::DataError;
use crate::cell::{is_missing, number};
use crate::decimal::DecimalMarks;
use crate::records::Records;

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
    pub fn read(input: impl Read, is_input: impl Fn(&str) -> bool) -> Result<Self, DataError> {
        let mut records = Records::open(input)?;
        let names = records.names.clone();
        let respelt: Vec<bool> = names.iter().map(|name| is_input(name)).collect();
        let (mut rows, mut marks) = (Vec::new(), DecimalMarks::default());
        while let Some((row, cells)) = records.next_row()? {
            let texts = cells.zip(&names).zip(&respelt).map(|((cell, name), &respelt)| {
                let text = str::from_utf8(cell)
                    .map_err(|_| DataError::Encoding(format!("row {row} of column {name:?}")))?;
                Ok(if respelt && is_missing(cell) {
                    String::new()
                } else if respelt && number(cell).is_some() {
                    marks.see(cell, name, row);
                    text.replace(',', ".").replace('−', "-")
                } else {
                    text.to_owned()
                })
            });
            rows.push(texts.collect::<Result<_, DataError>>()?);
        }
        if rows.is_empty() {
            return Err(DataError::NoRows);
        }
        marks.check(records.layout.separator)?;
        Ok(Self { names, rows, title_lines: records.layout.title_records })
    }
}
