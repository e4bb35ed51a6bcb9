//! Python's arrays as the library's frames.

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use sparsebound::data::{Frame, Labels, Matrix, check_matrix};

use crate::errors::refused;

/// The one copy of data that cannot be read in place. NumPy converts it a tile at a time, and the
/// library then takes the allocation over.
#[pyclass(module = "sparsebound._native")]
pub(crate) struct Block {
    cells: Vec<f64>,
    shape: (usize, usize),
}

#[pymethods]
impl Block {
    #[new]
    fn new(rows: usize, columns: usize) -> PyResult<Self> {
        check_matrix(rows, columns).map_err(refused)?;
        Ok(Self { cells: vec![0.0; rows * columns], shape: (rows, columns) })
    }

    /// Copies in a tile, whose first row is `row` and whose columns go to `columns`.
    fn put(
        &mut self,
        row: usize,
        columns: Vec<usize>,
        tile: PyReadonlyArray2<f64>,
    ) -> PyResult<()> {
        let (rows, tile) = (self.shape.0, tile.as_array());
        for (column, values) in columns.into_iter().zip(tile.columns()) {
            let cells = self.cells.get_mut(column * rows..(column + 1) * rows);
            let cells = cells.and_then(|cells| cells.get_mut(row..row + values.len()));
            values.assign_to(cells.ok_or_else(|| refused("a column is longer than its table"))?);
        }
        Ok(())
    }
}

/// The fields of `sparsebound._data.Columns`.
#[derive(FromPyObject)]
pub(crate) struct Columns<'py>(
    /// `None` stands for `x0`, `x1`, ...
    Option<Vec<String>>,
    Values<'py>,
    /// For each column of codes: its place, whether it is categorical, and its labels.
    Vec<(usize, bool, Vec<String>)>,
    /// The columns of a matrix in place that the names belong to, unless they are all named.
    Option<Vec<usize>>,
);

enum Values<'py> {
    InPlace(PyReadonlyArray2<'py, f64>),
    Copied(PyRefMut<'py, Block>),
}

// Derived, it would format an exception for the variant that does not match.
impl<'py> FromPyObject<'_, 'py> for Values<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(match object.cast::<Block>() {
            Ok(block) => Self::Copied(block.try_borrow_mut()?),
            Err(_) => Self::InPlace(object.extract()?),
        })
    }
}

impl Columns<'_> {
    pub(crate) fn is_unnamed(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn has_labels(&self) -> bool {
        !self.2.is_empty()
    }

    pub(crate) fn cells(&self) -> usize {
        match &self.1 {
            Values::InPlace(array) => array.len(),
            Values::Copied(block) => block.cells.len(),
        }
    }

    /// Takes everything out, so it can be called only once.
    pub(crate) fn frame(&mut self) -> PyResult<Frame<'_>> {
        let Self(names, values, labels, places) = self;
        let matrix = match values {
            Values::Copied(block) => {
                let (rows, columns) = std::mem::take(&mut block.shape);
                Matrix::new(rows, columns, std::mem::take(&mut block.cells))
            }
            Values::InPlace(array) => {
                debug_assert!(array.is_fortran_contiguous());
                let (rows, entries) = (array.shape()[0], array.as_slice()?);
                if let Some((places, names)) = places.take().zip(names.as_ref()) {
                    let none = Frame::new([""; 0], Matrix::new(rows, 0, Vec::new()));
                    return places.into_iter().zip(names).try_fold(none, |frame, (place, name)| {
                        frame.with_column(name, &entries[place * rows..][..rows]).map_err(refused)
                    });
                }
                Matrix::new(rows, array.shape()[1], entries)
            }
        };
        let frame = match names.take() {
            Some(names) => Frame::new(names, matrix),
            None => Frame::new((0..matrix.ncols()).map(|column| format!("x{column}")), matrix),
        };
        Ok(labels.drain(..).fold(frame, |frame, (column, is_categorical, labels)| {
            let kind = if is_categorical { Labels::Categories } else { Labels::Text };
            frame.with_labels(column, kind(labels))
        }))
    }
}
