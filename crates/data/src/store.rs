//! All of a table's numbers in one allocation, which in the end becomes its matrix.
//!
//! With a vector for each column they would be held twice: an allocator keeps small blocks that
//! are freed, and cannot use them for the large one.

use std::ops::{Index, IndexMut};

use sparsebound_core::Cancel;

use crate::DataError;
use crate::error::proceed;

/// Columns of one height, end to end. Indexing gives the column in a slot.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Store {
    cells: Vec<f64>,
    height: usize,
    width: usize,
}

impl Store {
    pub(crate) fn new(width: usize) -> Self {
        Self { cells: Vec::new(), height: 0, width }
    }

    /// Takes columns of a `height` that is not zero.
    pub(crate) fn from_cells(cells: Vec<f64>, height: usize) -> Self {
        Self { width: cells.len() / height, cells, height }
    }

    pub(crate) fn height(&self) -> usize {
        self.height
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// Lengthens every column to `height`. The new cells have no particular value.
    pub(crate) fn lengthen(&mut self, height: usize) -> Result<(), DataError> {
        let (length, too_large) =
            (height.saturating_mul(self.width), DataError::TooLarge(height, self.width));
        if length / 4 >= self.cells.len() {
            // Fresh pages cost nothing until they are written, and a header may have lied.
            let mut cells = bytemuck::try_zeroed_vec(length).map_err(|()| too_large)?;
            for slot in 0..self.width {
                cells[slot * height..][..self.height].copy_from_slice(&self[slot]);
            }
            self.cells = cells;
        } else {
            self.cells.try_reserve_exact(length - self.cells.len()).map_err(|_| too_large)?;
            self.cells.resize(length, 0.0);
            for slot in (1..self.width).rev() {
                let start = slot * self.height;
                self.cells.copy_within(start..start + self.height, slot * height);
            }
        }
        self.height = height;
        Ok(())
    }

    /// Keeps the top `height` cells of the columns in `slots`, which rise, and numbers them from 0.
    pub(crate) fn keep(&mut self, slots: impl IntoIterator<Item = usize>, height: usize) {
        self.width = 0;
        for slot in slots {
            let (from, to) = (slot * self.height, self.width * height);
            if from != to {
                self.cells.copy_within(from..from + height, to);
            }
            self.width += 1;
        }
        self.height = height;
        self.cells.truncate(height * self.width);
        self.cells.shrink_to_fit();
    }

    /// Keeps the rows for which `keep` is true, of which there are `height`.
    pub(crate) fn keep_rows(
        &mut self,
        keep: &[bool],
        height: usize,
        cancel: &Cancel,
    ) -> Result<(), DataError> {
        let mut to = 0;
        for slot in 0..self.width {
            proceed(cancel)?;
            for (from, &kept) in (slot * self.height..).zip(keep) {
                self.cells[to] = self.cells[from];
                to += usize::from(kept);
            }
        }
        self.cells.truncate(to);
        self.height = height;
        Ok(())
    }

    pub(crate) fn into_cells(self) -> Vec<f64> {
        self.cells
    }
}

/// Without an early exit, this is done in vector registers.
pub(crate) fn all_finite(values: &[f64]) -> bool {
    values.iter().fold(true, |all, value| all & value.is_finite())
}

impl Index<usize> for Store {
    type Output = [f64];

    #[inline]
    fn index(&self, slot: usize) -> &[f64] {
        &self.cells[slot * self.height..][..self.height]
    }
}

impl IndexMut<usize> for Store {
    #[inline]
    fn index_mut(&mut self, slot: usize) -> &mut [f64] {
        &mut self.cells[slot * self.height..][..self.height]
    }
}
