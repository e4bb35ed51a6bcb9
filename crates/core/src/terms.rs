//! Which columns of a design belong together.

use std::ops::Range;

/// A partition of a matrix's columns into consecutive blocks that enter a model whole.
///
/// A numeric variable is a term of one column; a factor is a term of several.
/// ```
/// # use sparsebound_core::Terms;
/// let terms = Terms::from_widths([1, 3, 1])?;
/// assert_eq!((terms.len(), terms.column_count()), (3, 5));
/// assert_eq!(terms.columns(1), 1..4);
/// # Ok::<(), sparsebound_core::EmptyTerm>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms {
    /// The first column of each term, then the number of columns.
    starts: Vec<usize>,
}

/// A term, given by its index, that has no columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("every term needs at least one column, but term {0} has none")]
pub struct EmptyTerm(pub usize);

impl Terms {
    /// One term for each of `count` columns.
    pub fn single_columns(count: usize) -> Self {
        Self { starts: (0..=count).collect() }
    }

    /// Terms with the given numbers of columns, in order.
    ///
    /// # Errors
    /// If a width is zero.
    pub fn from_widths(widths: impl IntoIterator<Item = usize>) -> Result<Self, EmptyTerm> {
        let mut starts = vec![0];
        for (term, width) in widths.into_iter().enumerate() {
            if width == 0 {
                return Err(EmptyTerm(term));
            }
            starts.push(starts[term] + width);
        }
        Ok(Self { starts })
    }

    /// The number of terms.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no terms.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns in all the terms.
    pub fn column_count(&self) -> usize {
        self.starts[self.len()]
    }

    /// The columns of `term`, which must be below [`len`](Self::len).
    pub fn columns(&self, term: usize) -> Range<usize> {
        self.starts[term]..self.starts[term + 1]
    }

    /// The number of columns of `term`, which must be below [`len`](Self::len).
    pub fn width(&self, term: usize) -> usize {
        self.columns(term).len()
    }
}
