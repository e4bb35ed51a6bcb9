//! A matrix whose numbers may be the caller's own.

use std::borrow::Cow;
use std::ops::Index;

use nalgebra::{DMatrix, DMatrixView};

/// Columns of one height, end to end, either owned or borrowed.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix<'a> {
    entries: Cow<'a, [f64]>,
    rows: usize,
    columns: usize,
}

impl<'a> Matrix<'a> {
    /// Takes a vector or a slice of `entries`, column after column, without copying it.
    ///
    /// # Panics
    /// If there are not `rows` times `columns` of them.
    pub fn new(rows: usize, columns: usize, entries: impl Into<Cow<'a, [f64]>>) -> Self {
        let entries = entries.into();
        assert_eq!(Some(entries.len()), rows.checked_mul(columns), "entries must fill the matrix");
        Self { entries, rows, columns }
    }

    /// The same numbers, not copied.
    pub fn borrowed(&self) -> Matrix<'_> {
        Matrix::new(self.rows, self.columns, self.as_slice())
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn ncols(&self) -> usize {
        self.columns
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The entries, column after column.
    pub fn as_slice(&self) -> &[f64] {
        &self.entries
    }

    pub(crate) fn into_entries(self) -> Cow<'a, [f64]> {
        self.entries
    }

    /// The same numbers as nalgebra sees them.
    pub fn as_view(&self) -> DMatrixView<'_, f64> {
        DMatrixView::from_slice(&self.entries, self.rows, self.columns)
    }

    /// One column.
    ///
    /// # Panics
    /// If there is no such column.
    pub fn column(&self, column: usize) -> &[f64] {
        &self.entries[column * self.rows..][..self.rows]
    }

    /// Each column in turn.
    pub fn column_iter(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        (0..self.columns).map(|column| self.column(column))
    }

    /// A copy of the given columns.
    ///
    /// # Panics
    /// If there is no such column.
    pub fn select_columns(&self, columns: &[usize]) -> Matrix<'static> {
        let columns = Vec::from_iter(columns.iter().map(|&column| self.column(column)));
        Matrix::new(self.rows, columns.len(), columns.concat())
    }
}

impl Index<(usize, usize)> for Matrix<'_> {
    type Output = f64;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.column(column)[row]
    }
}

impl From<Matrix<'_>> for DMatrix<f64> {
    fn from(matrix: Matrix<'_>) -> Self {
        Self::from_vec(matrix.rows, matrix.columns, matrix.entries.into_owned())
    }
}
