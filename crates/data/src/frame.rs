//! A table that is already in memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::iter;

use sparsebound_core::Cancel;

use crate::cell::unpadded;
use crate::column::Column;
use crate::decimal::DecimalMarks;
use crate::error::proceed;
use crate::grid::Grid;
use crate::schema::{Role, tidy};
use crate::store::{Store, all_finite};
use crate::table::Table;
use crate::{DataError, Matrix, check_matrix};

/// How many cells are looked at between two looks at the `Cancel`.
const STRETCH: usize = 1 << 16;

/// Named columns in memory: those of a matrix, and any more beside it. NaN is a missing value.
///
/// A matrix of plain, complete candidates becomes the data set's own without being copied. If rows
/// or columns have to be dropped or added, an owned matrix is changed in place, and a borrowed one
/// is copied once.
/// ```
/// use sparsebound_data::{Cancel, Dataset, Frame, Labels, Matrix, Schema};
///
/// let x = [0.5, 1.0, 1.5, 2.0, 1.0, 0.0, 1.0, 0.0];
/// let frame = Frame::new(["dose", "soil"], Matrix::new(4, 2, &x))
///     .with_labels(1, Labels::Categories(vec!["sand".into(), "clay".into()]))
///     .with_column("yield", &[3.0, 4.0, 6.0, 7.0])?;
/// let data = Dataset::from_frame(frame, &Schema::new("yield"), &Cancel::new())?;
/// assert_eq!(data.notes, [r#"soil is 1 for "sand" and 0 for "clay"."#]);
/// assert_eq!(data.x.column(1), [0.0, 1.0, 0.0, 1.0]);
/// # Ok::<(), sparsebound_data::DataError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    pub(crate) names: Vec<String>,
    pub(crate) matrix: Matrix<'a>,
    beside: Vec<&'a [f64]>,
    labels: BTreeMap<usize, Labels>,
}

/// What the numbers 0, 1, 2, ... stand for in a column of a [`Frame`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Labels {
    /// Cells of text, which are judged as those of a file are.
    Text(Vec<String>),
    /// The levels of a factor, whatever they look like.
    Categories(Vec<String>),
}

impl<'a> Frame<'a> {
    /// The columns of `matrix`, all numeric.
    ///
    /// # Panics
    /// Unless there is one name for each column.
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>, matrix: Matrix<'a>) -> Self {
        let names = Vec::from_iter(names.into_iter().map(|name| tidy(name.as_ref())));
        assert_eq!(names.len(), matrix.ncols(), "each column needs one name");
        Self { names, matrix, beside: Vec::new(), labels: BTreeMap::new() }
    }

    /// Makes the numbers in this column, counting from 0, stand for `labels`.
    #[must_use]
    pub fn with_labels(mut self, column: usize, labels: Labels) -> Self {
        self.labels.insert(column, labels);
        self
    }

    /// Adds a column that is held apart from the matrix, as a response usually is.
    ///
    /// # Errors
    /// If it is not as long as the others.
    pub fn with_column(mut self, name: &str, values: &'a [f64]) -> Result<Self, DataError> {
        let (given, rows) = (values.len(), self.matrix.nrows());
        if given != rows {
            let cause = format!("{name} has {given} values, but the table has {rows} rows");
            return Err(DataError::UnusableArray(cause));
        }
        self.names.push(tidy(name));
        self.beside.push(values);
        Ok(self)
    }

    /// The name of each column, as data sets and models spell it.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// `name`, with as many underscores added as it takes to be no column's name, nor empty.
    pub fn unused_name(&self, name: &str) -> String {
        let mut name = tidy(name);
        while name.is_empty() || self.names.contains(&name) {
            name.push('_');
        }
        name
    }

    /// The values of a column, unless they stand for labels.
    pub(crate) fn numbers(&self, column: usize) -> Option<&[f64]> {
        (!self.labels.contains_key(&column)).then(|| {
            match column.checked_sub(self.matrix.ncols()) {
                Some(beside) => self.beside[beside],
                None => self.matrix.column(column),
            }
        })
    }

    /// Whether the matrix holds the candidates and nothing else, and every row is usable.
    pub(crate) fn is_plain(&self, roles: &[Role], cancel: &Cancel) -> Result<bool, DataError> {
        let (inside, beside) = roles.split_at(self.matrix.ncols());
        let is_usable = |(role, values): (&Role, &&[f64])| match role {
            Role::Response | Role::Labels => all_finite(values),
            Role::Numeric => values.iter().all(|&weight| weight > 0.0),
            _ => false,
        };
        if !self.labels.is_empty()
            || inside.iter().any(|&role| role != Role::Candidate)
            || !iter::zip(beside, &self.beside).all(is_usable)
        {
            return Ok(false);
        }
        for stretch in self.matrix.as_slice().chunks(STRETCH) {
            proceed(cancel)?;
            if !all_finite(stretch) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes out the columns that are beside the matrix.
    pub(crate) fn split_off_beside(&mut self) -> Self {
        Self {
            names: self.names.split_off(self.matrix.ncols()),
            matrix: Matrix::new(self.matrix.nrows(), 0, Vec::new()),
            beside: std::mem::take(&mut self.beside),
            labels: BTreeMap::new(),
        }
    }

    /// Judges the columns as those of a file are.
    pub(crate) fn into_table(
        self,
        mut roles: Vec<Role>,
        cancel: &Cancel,
    ) -> Result<Table, DataError> {
        let Self { names, matrix, beside, labels } = self;
        let rows = matrix.nrows();
        if rows == 0 {
            return Err(DataError::UnusableArray("the table has no rows".into()));
        }
        for (column, role) in roles.iter_mut().enumerate() {
            if matches!(role, Role::Candidate | Role::Factor | Role::Labels)
                && matches!(labels.get(&column), Some(Labels::Categories(_)))
            {
                *role = Role::Verbatim;
            }
        }
        let mut grid = Grid::new(names, roles)?;
        let used = (0..grid.columns.len()).filter(|&column| !grid.columns[column].is_ignored());
        (grid.store, grid.rows) = (gather(matrix, &beside, used.collect(), cancel)?, rows);
        let Grid { header, columns, store, marks, .. } = &mut grid;
        for (index, column) in columns.iter_mut().enumerate().filter(|(_, c)| !c.is_ignored()) {
            let stretches = store[column.slot].chunks_mut(STRETCH);
            for (first, stretch) in iter::zip((1..).step_by(STRETCH), stretches) {
                proceed(cancel)?;
                for (row, cell) in iter::zip(first.., stretch).filter(|(_, cell)| !cell.is_nan()) {
                    *cell = match labels.get(&index) {
                        Some(labels) => labels.read(*cell, (&header[index], row), column, marks)?,
                        // Adding zero keeps -0 from being a level of its own.
                        None => column.read_number(*cell + 0.0, row)?,
                    };
                }
            }
        }
        marks.check()?;
        Table::judge(grid, cancel.clone())
    }
}

impl Labels {
    fn read(
        &self,
        code: f64,
        (name, row): (&str, usize),
        column: &mut Column,
        marks: &mut DecimalMarks,
    ) -> Result<f64, DataError> {
        let (Self::Text(labels) | Self::Categories(labels)) = self;
        let Some(label) = labels.get(code as usize).filter(|_| code as usize as f64 == code) else {
            let cause = format!("{code} in column {name}, row {row} stands for no label");
            return Err(DataError::UnusableArray(cause));
        };
        let label = label.as_bytes();
        column.read(if let Self::Text(_) = self { unpadded(label) } else { label }, row, marks)
    }
}

/// The `used` columns end to end, in the matrix's own allocation if it has one.
fn gather(
    matrix: Matrix,
    beside: &[&[f64]],
    used: Vec<usize>,
    cancel: &Cancel,
) -> Result<Store, DataError> {
    let (rows, width) = matrix.shape();
    let (inside, outside) = used.split_at(used.partition_point(|&column| column < width));
    let (mut cells, mut to_copy) = (Vec::new(), Vec::new());
    match matrix.into_entries() {
        Cow::Borrowed(entries) => {
            to_copy.extend(inside.iter().map(|&column| &entries[column * rows..][..rows]));
        }
        Cow::Owned(entries) => {
            let mut store = Store::from_cells(entries, rows);
            store.keep(inside.iter().copied(), rows);
            cells = store.into_cells();
        }
    }
    to_copy.extend(outside.iter().map(|&column| beside[column - width]));
    check_matrix(rows, to_copy.len())?;
    (cells.try_reserve_exact(rows * to_copy.len()))
        .map_err(|_| DataError::TooLarge(rows, used.len()))?;
    for stretch in to_copy.into_iter().flat_map(|values| values.chunks(STRETCH)) {
        proceed(cancel)?;
        cells.extend_from_slice(stretch);
    }
    Ok(Store::from_cells(cells, rows))
}
