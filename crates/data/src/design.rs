//! Building the design matrix, with factors expanded.

use sparsebound_core::{Cancel, Terms};

use crate::column::Variable;
use crate::encoding::{Input, Part, Recipe};
use crate::error::proceed;
use crate::levels::sort_levels;
use crate::store::Store;
use crate::{DataError, Encoding, memory};

/// The most levels that a factor may have, since each takes a dense column.
const MOST_LEVELS: usize = 1000;

const BYTES_TO_DESCRIBE_A_COLUMN: f64 = 400.0;

/// A matrix being built, column by column.
#[derive(Default)]
pub(crate) struct Design {
    pub(crate) rows: usize,
    pub(crate) entries: Vec<f64>,
    pub(crate) widths: Vec<usize>,
    pub(crate) term_names: Vec<String>,
    pub(crate) encoding: Encoding,
    pub(crate) cancel: Cancel,
}

impl Design {
    pub(crate) fn terms(&self) -> Terms {
        Terms::from_widths(self.widths.iter().copied()).expect("every term has a column")
    }

    /// Decides on the columns of each variable. Leaves only the inputs in `store`.
    pub(crate) fn plan(
        &mut self,
        variables: Vec<Variable>,
        store: &mut Store,
        mut has_baseline: bool,
        notes: &mut Vec<String>,
    ) -> Result<(), DataError> {
        let mut inputs = Vec::with_capacity(variables.len());
        for variable in variables {
            proceed(&self.cancel)?;
            let levels = sort_levels(&mut store[variable.slot], &variable.levels);
            let (name, count) = (variable.name, levels.len());
            if count > MOST_LEVELS {
                let limit = MOST_LEVELS;
                return Err(DataError::TooManyLevels { column: name, levels: count, limit });
            }
            notes.extend(coding_note(&name, &levels, has_baseline));
            let indicators: Vec<Option<usize>> = match count {
                0 => vec![None],
                1 => continue,
                _ => (usize::from(std::mem::replace(&mut has_baseline, true))..count)
                    .map(Some)
                    .collect(),
            };
            self.add_input(Input { name, levels }, &indicators);
            inputs.push(variable.slot);
        }
        store.keep(inputs, self.rows);
        Ok(())
    }

    /// Adds a term with a column for each of `indicators`: a level, or `None` for the numbers.
    pub(crate) fn add_input(&mut self, input: Input, indicators: &[Option<usize>]) {
        let Input { name, levels } = &input;
        let place = self.encoding.inputs.len();
        self.encoding.columns.extend(indicators.iter().map(|&level| Recipe {
            name: match level {
                Some(level) if indicators.len() > 1 => format!("{name}={}", levels[level]),
                _ => name.clone(),
            },
            parts: vec![Part { input: place, level }],
        }));
        self.widths.push(indicators.len());
        self.term_names.push(name.clone());
        self.encoding.inputs.push(input);
    }

    /// Expands the factors in place, from the last, so that the numbers are never held twice.
    pub(crate) fn fill(&mut self, inputs: Store, spare_columns: usize) -> Result<(), DataError> {
        let (rows, columns) =
            (self.rows, self.encoding.columns.len().saturating_add(spare_columns));
        // Millions of products of a few rows take more room for their names than their numbers.
        let names = spare_columns as f64 * BYTES_TO_DESCRIBE_A_COLUMN;
        let added = columns - inputs.width();
        memory::check(rows as f64 * added as f64 * size_of::<f64>() as f64 + names, || {
            format!("a matrix of {rows} rows and {columns} columns")
        })?;
        self.entries = inputs.into_cells();
        (self.entries.try_reserve_exact(rows.saturating_mul(added)))
            .map_err(|_| DataError::TooLarge(rows, columns))?;
        while self.entries.len() < rows * self.encoding.columns.len() {
            proceed(&self.cancel)?;
            self.entries.resize(self.entries.len() + rows, 0.0);
        }
        for (column, recipe) in self.encoding.columns.iter().enumerate().rev() {
            proceed(&self.cancel)?;
            let part = recipe.parts[0];
            if part.input < column {
                self.entries.copy_within(part.input * rows..(part.input + 1) * rows, column * rows);
            }
            if part.level.is_some() {
                let values = &mut self.entries[column * rows..][..rows];
                values.iter_mut().for_each(|value| *value = part.of(*value));
            }
        }
        Ok(())
    }
}

fn coding_note(name: &str, levels: &[String], has_baseline: bool) -> Option<String> {
    let count = levels.len();
    Some(match levels {
        [] => return None,
        [_] => format!("{name} is constant text, and was set aside."),
        _ if !has_baseline => format!(
            "{name} is a factor with {count} levels, each with its own coefficient since there is \
             no intercept."
        ),
        [baseline, other] => format!("{name} is 1 for {other:?} and 0 for {baseline:?}."),
        [baseline, ..] => {
            format!("{name} is a factor with {count} levels, compared with {baseline:?}.")
        }
    })
}
