//! Why a model cannot be made or drawn from.

use sparsebound_core::{InvalidParameter, InvalidSparsity};

/// Why a model cannot be made or drawn from.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A parameter is outside its range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// The dimension or the number of signals is outside its range.
    #[error(transparent)]
    Sparsity(#[from] InvalidSparsity),
    /// More numbers would be held in memory than the limit allows.
    #[error("this needs {needed:e} {what} in memory, and the limit is {limit:e}")]
    TooLarge {
        /// What would be held.
        what: &'static str,
        /// How many.
        needed: u128,
        /// The most allowed.
        limit: u64,
    },
    /// A design has no entries.
    #[error("a design needs at least one row and one column, got {rows} by {columns}")]
    EmptyDesign {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
    },
    /// More orthogonal columns were asked for than there are rows.
    #[error("{columns} orthogonal columns need at least as many rows, got {rows}")]
    TooFewRows {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
    },
    /// A given vector or matrix holds NaN or an infinity.
    #[error("the {what} must be finite, but row {}, column {} is {value}", row + 1, column + 1)]
    NotFinite {
        /// Which vector or matrix.
        what: &'static str,
        /// The entry's row, from 0.
        row: usize,
        /// The entry's column, from 0.
        column: usize,
        /// The entry.
        value: f64,
    },
    /// A covariance matrix lacks the property named.
    #[error("the covariance matrix must be {0}")]
    Covariance(&'static str),
    /// The signal and the design disagree about `p`.
    #[error("the design has {columns} columns, but the signal has {dimension} coordinates")]
    DimensionMismatch {
        /// The design's `p`.
        columns: usize,
        /// The signal's `p`.
        dimension: u64,
    },
    /// A signal-to-noise ratio was asked for, and `Xβ` is zero.
    #[error("the signal explains no variance, so it cannot be scaled to a signal-to-noise ratio")]
    NoSignal,
    /// The response would be infinite.
    #[error("the response overflows: use a smaller signal, design or noise level")]
    Overflow,
    /// The draw was cancelled.
    #[error("the draw was cancelled")]
    Cancelled,
}

pub(crate) fn check_size(what: &'static str, needed: u128, limit: u64) -> Result<(), ModelError> {
    if needed > limit.into() { Err(ModelError::TooLarge { what, needed, limit }) } else { Ok(()) }
}

/// Checks `entries`, which are a matrix of `rows` rows in column-major order.
pub(crate) fn check_finite(
    what: &'static str,
    entries: &[f64],
    rows: usize,
) -> Result<(), ModelError> {
    entries.iter().position(|entry| !entry.is_finite()).map_or(Ok(()), |at| {
        Err(ModelError::NotFinite { what, row: at % rows, column: at / rows, value: entries[at] })
    })
}
