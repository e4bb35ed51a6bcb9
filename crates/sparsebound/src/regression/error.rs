//! Why no model was selected.

use sparsebound_core::InvalidParameter;
use sparsebound_data::{DataError, Dataset, OverLimit};
use sparsebound_estimators::subset::RegressionError;

use super::notes::list;

/// Why no model was selected.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JobError {
    /// The search or the solver cannot be run on these data.
    #[error(transparent)]
    Search(#[from] RegressionError),
    /// An option is outside its range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// A charge for each term was given beside another criterion.
    #[error("an l0 charge is a criterion of its own, and cannot be combined with the {0}")]
    TwoCriteria(&'static str),
    /// The criterion's formula counts a whole degree of freedom for each coefficient.
    #[error(
        "the {0} does not allow for a ridge: choose the size with an l0 charge, by cv, or by number"
    )]
    RidgeUnder(&'static str),
    /// Nothing but the ridge limits the model.
    #[error(
        "a ridge alone would keep every term: choose the size with an l0 charge, by cv, or by number"
    )]
    RidgeAlone,
    /// An option was given that would have no effect.
    #[error("{option} does not apply to {to}")]
    DoesNotApply {
        /// The option, in words.
        option: &'static str,
        /// What rules it out.
        to: &'static str,
    },
    /// Even the largest alpha keeps more terms than this, the most allowed.
    #[error("every fit has more terms than the maximum size, {0}: start from a larger alpha")]
    NoFitWithin(usize),
    /// Forward selection ended below the size asked for.
    #[error("the size {size} is out of reach: no term lowers the RSS after size {reached}")]
    SizeNotReached {
        /// The size asked for.
        size: usize,
        /// The size of the last step.
        reached: usize,
    },
    /// A copy of the data, or what a solver holds, does not fit in memory.
    #[error(transparent)]
    Memory(Box<DataError>),
    /// The coefficients of a path would not fit in memory.
    #[error(
        "there is no memory for {fits} fits of up to {kept} coefficients: ask for fewer points"
    )]
    PathTooLong {
        /// The number of fits.
        fits: usize,
        /// The number of coefficients that each may have.
        kept: usize,
    },
    /// Only the response is left.
    #[error("there are no candidate columns besides the response")]
    NoCandidates,
    /// The size asked for is above the largest allowed.
    #[error("the size {size} is above the maximum size {max_size}")]
    SizeAboveMaximum {
        /// The size asked for.
        size: usize,
        /// The largest allowed.
        max_size: usize,
    },
    /// The size asked for, or the largest allowed, leaves no room for what is forced in.
    #[error("the size {size} is below the {forced} forced columns, which count in the size")]
    SizeBelowForced {
        /// The size.
        size: usize,
        /// The number of forced terms.
        forced: usize,
    },
    /// No model can have all of these forced terms.
    #[error("the forced columns are constant or linearly dependent: {0}")]
    DependentForced(String),
    /// The criterion needs sigma, and the model named has no residuals to estimate it from.
    #[error("sigma cannot be estimated from the {0} model, which leaves no residuals")]
    SigmaNeeded(&'static str),
    /// The coefficient of this column overflows or underflows.
    #[error("the coefficient of {0} is beyond the range of a double: change the column's unit")]
    CoefficientScale(String),
    /// Too few folds, or too many.
    #[error("cross-validation needs from 2 folds to one for each of the {rows} rows, got {folds}")]
    FoldCount {
        /// The number of folds.
        folds: usize,
        /// The number of rows.
        rows: usize,
    },
    /// A number of folds that the column of folds does not have.
    #[error("{asked} folds were asked for, but the column of folds has {given}")]
    FoldsDiffer {
        /// The number asked for.
        asked: usize,
        /// The number in the column.
        given: usize,
    },
    /// The rows that are left when this fold, from 1, is held out allow no selection.
    #[error("with fold {0} held out, {1}")]
    InFold(usize, Box<JobError>),
    /// The selected model cannot be applied to the test data.
    #[error("in the test data, {0}")]
    Test(Box<DataError>),
    /// The test data lack a response, or were read for another data set.
    #[error("the test data must be read with the encoding and the test reading of the data set")]
    ForeignTest,
}

impl JobError {
    /// The same error, with names in place of the search's indices.
    pub(crate) fn named(self, data: &Dataset) -> Self {
        match self {
            Self::Search(RegressionError::CoefficientScale(column)) => {
                Self::CoefficientScale(data.column_names[column].clone())
            }
            Self::Search(RegressionError::DependentTerms(terms)) => {
                Self::DependentForced(list(data, &terms))
            }
            Self::Search(RegressionError::SizeBelowForced { size, forced }) => {
                Self::SizeBelowForced { size, forced }
            }
            other => other,
        }
    }
}

impl From<OverLimit> for JobError {
    fn from(error: OverLimit) -> Self {
        Self::Memory(Box::new(error.into()))
    }
}
