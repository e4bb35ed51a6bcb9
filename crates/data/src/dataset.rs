//! The design matrix, with factors expanded.

use std::collections::HashSet;
use std::io::Read;

use nalgebra::DMatrix;
use sparsebound_core::Terms;

use crate::cell::number;
use crate::column::Variable;
use crate::table::Table;
use crate::{DataError, Schema};

/// The most levels that a factor may have, since each takes a dense column.
const MOST_LEVELS: usize = 1000;

/// A regression's data, all finite.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dataset {
    /// The candidate columns, in the file's order and units, without an intercept.
    pub x: DMatrix<f64>,
    /// The response.
    pub y: Vec<f64>,
    /// Which columns of `x` belong together.
    pub terms: Terms,
    /// The name of each term, as in the header.
    pub term_names: Vec<String>,
    /// The name of each column of `x`; for a factor with several, `name=level`.
    pub column_names: Vec<String>,
    /// Whether the factors were coded for a model with an intercept.
    pub intercept: bool,
    /// What was skipped, dropped or recoded, in sentences.
    pub notes: Vec<String>,
}

/// A variable and the columns that it will take.
struct Block {
    variable: Variable,
    /// For a factor, the code of each level that gets an indicator.
    indicators: Vec<usize>,
}

impl Dataset {
    /// Reads delimited text: UTF-8, or UTF-16 with a byte-order mark.
    ///
    /// A column of text becomes a factor: an indicator for each level but the first in sorted
    /// order. One in which over half the values differ is set aside as a row label.
    ///
    /// # Errors
    /// If `schema` names a column that is not there, or a cell cannot be read without guessing.
    pub fn read(input: impl Read, schema: &Schema) -> Result<Self, DataError> {
        let Table { response, candidates, mut notes } = Table::read(input, schema)?;
        let blocks = plan_blocks(candidates, schema.intercept, &mut notes)?;
        let terms = Terms::from_widths(blocks.iter().map(|block| block.indicators.len().max(1)))
            .expect("every block has a column");
        let term_names = blocks.iter().map(|block| block.variable.name.clone()).collect();
        let column_names: Vec<String> = blocks.iter().flat_map(Block::column_names).collect();
        let mut seen = HashSet::new();
        if let Some(name) = column_names.iter().find(|&name| !seen.insert(name)) {
            return Err(DataError::DuplicateName(name.clone()));
        }
        let y = response.values;
        let x = fill_matrix(blocks, y.len(), column_names.len())?;
        Ok(Self { x, y, terms, term_names, column_names, intercept: schema.intercept, notes })
    }
}

impl Block {
    fn column_names(&self) -> Vec<String> {
        let Variable { name, levels, .. } = &self.variable;
        if self.indicators.len() <= 1 {
            return vec![name.clone()];
        }
        self.indicators.iter().map(|&code| format!("{name}={}", levels[code].text)).collect()
    }
}

fn plan_blocks(
    candidates: Vec<Variable>,
    mut has_baseline: bool,
    notes: &mut Vec<String>,
) -> Result<Vec<Block>, DataError> {
    let mut blocks = Vec::with_capacity(candidates.len());
    for variable in candidates {
        let mut indicators = sorted_levels(&variable);
        let (name, levels) = (&variable.name, indicators.len());
        match levels {
            0 => {}
            1 => {
                notes.push(format!("{name} is constant text, and was set aside."));
                continue;
            }
            2..=MOST_LEVELS if has_baseline => {
                let text = |code: usize| &variable.levels[code].text;
                let baseline = text(indicators.remove(0));
                notes.push(match indicators[..] {
                    [other] => format!("{name} is 1 for {:?} and 0 for {baseline:?}.", text(other)),
                    _ => format!(
                        "{name} is a factor with {levels} levels, compared with {baseline:?}."
                    ),
                });
            }
            2..=MOST_LEVELS => {
                has_baseline = true;
                notes.push(format!(
                    "{name} is a factor with {levels} levels, each with its own coefficient since \
                     there is no intercept."
                ));
            }
            _ => {
                let column = variable.name;
                return Err(DataError::TooManyLevels { column, levels, limit: MOST_LEVELS });
            }
        }
        blocks.push(Block { variable, indicators });
    }
    Ok(blocks)
}

/// The codes of the levels in the rows used, sorted so that the order of rows does not matter.
fn sorted_levels(variable: &Variable) -> Vec<usize> {
    if variable.levels.is_empty() {
        return Vec::new();
    }
    let mut used = vec![false; variable.levels.len()];
    variable.values.iter().for_each(|&code| used[code as usize] = true);
    let mut codes: Vec<usize> = (0..used.len()).filter(|&code| used[code]).collect();
    let text = |code: usize| &variable.levels[code].text;
    let value = |code: usize| number(text(code).as_bytes()).unwrap_or(f64::INFINITY);
    codes.sort_by(|&a, &b| value(a).total_cmp(&value(b)).then_with(|| text(a).cmp(text(b))));
    codes
}

/// Each variable is freed once it is copied, so the numbers are never all held twice.
fn fill_matrix(blocks: Vec<Block>, rows: usize, columns: usize) -> Result<DMatrix<f64>, DataError> {
    crate::check_matrix(rows, columns)?;
    let mut entries = Vec::new();
    entries
        .try_reserve_exact(rows.saturating_mul(columns))
        .map_err(|_| DataError::TooLarge(rows, columns))?;
    for Block { variable, indicators } in blocks {
        if indicators.is_empty() {
            entries.extend_from_slice(&variable.values);
        }
        for level in indicators {
            entries.extend(variable.values.iter().map(|&code| f64::from(code as usize == level)));
        }
    }
    Ok(DMatrix::from_vec(rows, columns, entries))
}
