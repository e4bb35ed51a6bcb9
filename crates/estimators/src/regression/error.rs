//! What can be wrong with a problem or a request.

use sparsebound_core::InvalidParameter;

use super::status::Status;

/// Why a problem could not be set up or solved. Rows, columns and terms count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RegressionError {
    /// A parameter is out of range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// The response and the matrix differ in length.
    #[error("the matrix has {matrix} rows but the response has {response}")]
    RowsDiffer {
        /// The matrix's rows.
        matrix: usize,
        /// The response's rows.
        response: usize,
    },
    /// The weights and the matrix differ in length.
    #[error("the matrix has {matrix} rows but there are {weights} weights")]
    WeightsDiffer {
        /// The matrix's rows.
        matrix: usize,
        /// The number of weights.
        weights: usize,
    },
    /// A weight is negative, infinite or NaN.
    #[error("weights must be finite and not negative, but row {row} has {value}")]
    InvalidWeight {
        /// Its row.
        row: usize,
        /// The weight.
        value: f64,
    },
    /// The terms do not cover the matrix.
    #[error("the matrix has {matrix} columns but the terms have {terms}")]
    ColumnsDiffer {
        /// The matrix's columns.
        matrix: usize,
        /// The terms' columns.
        terms: usize,
    },
    /// Nothing is left to fit once the intercept is.
    #[error("a regression needs at least {needed} rows, got {rows}")]
    TooFewRows {
        /// The rows of positive weight.
        rows: usize,
        /// One more than the intercept takes.
        needed: usize,
    },
    /// Both dimensions are past [`MAX_ORDER`](crate::subset::MAX_ORDER).
    #[error(
        "{rows} rows by {columns} columns is too large: one of the two must be at most {}",
        crate::subset::MAX_ORDER
    )]
    TooLarge {
        /// The rows given.
        rows: usize,
        /// The columns given.
        columns: usize,
    },
    /// The matrix holds a NaN or an infinity.
    #[error("the matrix has the non-finite value {value} at row {row}, column {column}")]
    NonFiniteMatrix {
        /// Its row.
        row: usize,
        /// Its column.
        column: usize,
        /// The value.
        value: f64,
    },
    /// The response holds a NaN or an infinity.
    #[error("the response has the non-finite value {value} at row {row}")]
    NonFiniteResponse {
        /// Its row.
        row: usize,
        /// The value.
        value: f64,
    },
    /// Every model fits a response that never varies.
    #[error("the response is constant, so there is nothing to explain")]
    ConstantResponse,
    /// The response's sum of squares cannot be held in an `f64`.
    #[error("the response varies by {0:e}, whose square is out of range: change its unit")]
    ResponseScale(f64),
    /// A coefficient cannot be held in an `f64`.
    #[error("the coefficient of column {0} is out of range: change its unit")]
    CoefficientScale(usize),
    /// No subset of the size has independent columns.
    #[error("no {size} terms are linearly independent: the columns have rank {rank}")]
    SizeExceedsRank {
        /// The size asked for.
        size: usize,
        /// The rank of the columns, the intercept not counted.
        rank: usize,
    },
    /// No subset of the size has so few columns.
    #[error("no {size} independent terms have at most {max_columns} columns")]
    SizeExceedsColumns {
        /// The size asked for.
        size: usize,
        /// The most columns allowed.
        max_columns: usize,
    },
    /// The size leaves no room for the forced terms.
    #[error("the size {size} is below the {forced} forced terms")]
    SizeBelowForced {
        /// The size asked for.
        size: usize,
        /// The number of forced terms.
        forced: usize,
    },
    /// The number of models asked for is zero or past [`MAX_TOP`](crate::subset::MAX_TOP).
    #[error("the number of top models must be from 1 to {}, got {}", crate::subset::MAX_TOP, .0)]
    InvalidTop(usize),
    /// The ridge is negative, tiny, huge or NaN.
    #[error("the ridge must be 0, or from 1e-16 to 1e12, got {0:?}")]
    InvalidRidge(f64),
    /// The gap is outside `[0, 1)`.
    #[error("the gap must be at least 0 and below 1, got {0}")]
    InvalidGap(f64),
    /// A limit was reached before there was any model.
    #[error("the search was stopped before it had any model")]
    Stopped(Status),
    /// A range of sizes that runs backwards.
    #[error("there are no sizes from {0} to {1}")]
    NoSizes(usize, usize),
    /// A criterion's parameter is negative, infinite or NaN.
    #[error("the criterion's {name} must be finite and not negative, got {value}")]
    InvalidPenalty {
        /// The parameter.
        name: &'static str,
        /// Its value.
        value: f64,
    },
    /// EBIC's weight is above its limit.
    #[error("EBIC's gamma must be at most 1e6, got {0:e}")]
    HeavyEbic(f64),
    /// A term that the problem does not have.
    #[error("there is no term {term}: the problem has {count}")]
    UnknownTerm {
        /// The term asked for.
        term: usize,
        /// The number of terms.
        count: usize,
    },
    /// The terms to fit or to force in are constant, repeated or linearly dependent.
    #[error("the terms {0:?} are linearly dependent")]
    DependentTerms(Vec<usize>),
}
