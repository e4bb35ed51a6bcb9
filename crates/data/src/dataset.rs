//! A regression's data, from a file or a frame.

use std::collections::{HashMap, HashSet};
use std::iter;

use sparsebound_core::{Cancel, Terms};

use crate::cell::number;
use crate::design::Design;
use crate::encoding::Input;
use crate::levels::sort_levels;
use crate::products::added_columns;
use crate::schema::{tidy, unknown};
use crate::table::Table;
use crate::{DataError, Encoding, Frame, Matrix, Reading, Schema, TableFile};

/// A regression's data, all finite.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dataset<'a> {
    /// The candidate columns, in the file's order and units and then their products, without an
    /// intercept.
    pub x: Matrix<'a>,
    /// The response.
    pub y: Vec<f64>,
    /// The precision of each row, all positive.
    pub weights: Option<Vec<f64>>,
    /// The fold of each row, from 0, if a column gave them.
    pub folds: Option<Vec<usize>>,
    /// Which columns of `x` belong together.
    pub terms: Terms,
    /// The terms that every model has, in increasing order.
    pub forced: Vec<usize>,
    /// The name of each term, as in the header.
    pub term_names: Vec<String>,
    /// The name of each column of `x`; for a factor with several, `name=level`.
    pub column_names: Vec<String>,
    /// How to build the columns of `x` from another file.
    pub encoding: Encoding,
    /// What was asked for.
    pub schema: Schema,
    /// What was skipped, dropped or recoded, in sentences.
    pub notes: Vec<String>,
}

impl<'a> Dataset<'a> {
    /// Reads a [`TableFile`], or a table from any reader.
    ///
    /// A column of text becomes a factor: an indicator for each level but the first in sorted
    /// order. One in which over half the values differ is set aside as a row label.
    ///
    /// # Errors
    /// If `schema` names a column that is not there, or a cell cannot be read without guessing.
    pub fn read<'f>(input: impl Into<TableFile<'f>>, schema: &Schema) -> Result<Self, DataError> {
        Self::new(Table::read(input.into(), &|names| schema.roles(names))?, None, schema)
    }

    /// Reads a table of candidates alone, leaving out the columns in `exclude`. `y` is empty.
    ///
    /// # Errors
    /// As for [`read`](Self::read), and if the first row is numbers, and so may not be a header.
    pub fn read_design<'f>(
        input: impl Into<TableFile<'f>>,
        exclude: &[String],
    ) -> Result<Self, DataError> {
        let schema = Schema { exclude: exclude.to_vec(), ..Schema::new("") };
        let roles = |names: &[String]| {
            let numbers: Option<Vec<f64>> =
                names.iter().map(|name| number(name.as_bytes())).collect();
            // A data frame with no names numbers its columns.
            let counts = |numbers: &Vec<f64>| {
                numbers[0].fract() == 0.0 && numbers.is_sorted_by(|a, b| a + 1.0 == *b)
            };
            match numbers.filter(|numbers| !numbers.is_empty() && !counts(numbers)) {
                Some(_) => Err(DataError::NoHeader),
                None => schema.roles_with(&[], names),
            }
        };
        Self::new(Table::read(input.into(), &roles)?, None, &schema)
    }

    /// As [`read`](Self::read), for columns in memory.
    ///
    /// # Errors
    /// As for `read`, and if `cancel` is set.
    pub fn from_frame(
        mut frame: Frame<'a>,
        schema: &Schema,
        cancel: &Cancel,
    ) -> Result<Self, DataError> {
        let mut roles = schema.roles(frame.names())?;
        if schema.interactions || schema.squares || !frame.is_plain(&roles, cancel)? {
            return Self::new(frame.into_table(roles, cancel)?, None, schema);
        }
        let roles = roles.split_off(frame.matrix.ncols());
        Self::new(frame.split_off_beside().into_table(roles, cancel)?, Some(frame), schema)
    }

    /// What to read from a file of test data, so that it is treated as these data were.
    pub fn test_reading(&self) -> Reading<'_> {
        let Schema { response, weights, drop_missing, .. } = &self.schema;
        Reading {
            response: Some(response),
            weights: weights.as_deref(),
            drop_missing: *drop_missing,
        }
    }

    /// A copy with no terms but the forced ones.
    #[must_use]
    pub fn forced_only(&self) -> Self {
        let columns: Vec<usize> = self.forced.iter().flat_map(|&t| self.terms.columns(t)).collect();
        let widths = self.forced.iter().map(|&term| self.terms.width(term));
        Self {
            x: self.x.select_columns(&columns),
            y: self.y.clone(),
            weights: self.weights.clone(),
            folds: self.folds.clone(),
            terms: Terms::from_widths(widths).expect("every term has a column"),
            forced: (0..self.forced.len()).collect(),
            term_names: self.forced.iter().map(|&term| self.term_names[term].clone()).collect(),
            column_names: columns.iter().map(|&column| self.column_names[column].clone()).collect(),
            encoding: self.encoding.restricted_to(columns),
            schema: self.schema.clone(),
            notes: self.notes.clone(),
        }
    }

    /// The candidates are those of `table`, unless there is a frame of `plain` ones.
    fn new(mut table: Table, plain: Option<Frame<'a>>, schema: &Schema) -> Result<Self, DataError> {
        table.keep_usable_rows(schema.weights.as_deref(), schema.drop_missing)?;
        let y = table.take(&schema.response).map_or(Vec::new(), |(_, y)| y);
        let weights = schema.weights.as_ref().and_then(|name| table.take(name)).map(|(_, w)| w);
        let folds = schema.fold_column.as_ref().and_then(|name| table.take(name)).map(
            |(folds, mut codes)| {
                sort_levels(&mut codes, &folds.levels);
                codes.iter().map(|&fold| fold as usize).collect()
            },
        );
        let Table { header, variables, mut store, rows, mut notes, cancel } = table;
        let mut design = Design { rows, cancel, ..Design::default() };
        let (x, excluded) = if let Some(Frame { names, matrix, .. }) = plain {
            for name in names {
                design.add_input(Input { name, levels: Vec::new() }, &[None]);
            }
            (matrix, Vec::new())
        } else {
            design.plan(variables, &mut store, schema.intercept, &mut notes)?;
            design.fill(store, added_columns(&design.widths, schema))?;
            let excluded = design.add_products(schema, &mut notes)?;
            let entries = std::mem::take(&mut design.entries);
            (Matrix::new(rows, design.encoding.columns.len(), entries), excluded)
        };
        let forced = forced_terms(&design.term_names, &header, &excluded, schema)?;
        let terms = design.terms();
        let Design { term_names, encoding, .. } = design;
        let column_names: Vec<String> = encoding.column_names().map(str::to_owned).collect();
        for names in [&term_names, &column_names] {
            let mut seen = HashSet::new();
            if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
                return Err(DataError::DuplicateName(name.clone()));
            }
        }
        let schema = schema.clone();
        Ok(Self {
            x,
            y,
            weights,
            folds,
            terms,
            forced,
            term_names,
            column_names,
            encoding,
            schema,
            notes,
        })
    }
}

/// The terms that `schema` forces in. The names of products can be checked only now.
fn forced_terms(
    names: &[String],
    header: &[String],
    excluded_products: &[String],
    schema: &Schema,
) -> Result<Vec<usize>, DataError> {
    let places: HashMap<&String, usize> = iter::zip(names, 0..).collect();
    let known: HashSet<&String> = header.iter().chain(excluded_products).collect();
    if let Some(name) = schema.exclude.iter().find(|name| !known.contains(&tidy(name))) {
        return Err(unknown(name, names));
    }
    let mut forced = Vec::new();
    for name in schema.include.iter().map(|name| tidy(name)) {
        match places.get(&name) {
            Some(&term) => forced.push(term),
            None if known.contains(&name) => return Err(DataError::ForcedSetAside(name)),
            None => return Err(unknown(&name, names)),
        }
    }
    forced.sort_unstable();
    forced.dedup();
    Ok(forced)
}
