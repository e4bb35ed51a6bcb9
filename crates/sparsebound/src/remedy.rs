//! The options that get past a fault in the data.
//!
//! They are spelt as the command spells them, as in every other message of this crate.

use sparsebound_data::DataError;

/// What to do about `error`, met in the data that a model is chosen from.
pub fn for_dataset(error: &DataError) -> Option<&'static str> {
    Some(match error {
        DataError::NotANumber(_) | DataError::NumberAmongText(_) => {
            "correct the data, or name the column in --factor or --exclude"
        }
        DataError::ForcedSetAside(_) => "to use text as categories, name it in --factor too",
        DataError::SimilarLevels(..) => "make them agree, or keep them apart with --factor",
        DataError::NestedColumn(_)
        | DataError::NoCompleteRows(_)
        | DataError::TooManyLevels { .. } => "--exclude leaves it out",
        _ => return for_new_data(error),
    })
}

/// The same for data whose columns a model has already fixed.
pub fn for_new_data(error: &DataError) -> Option<&'static str> {
    matches!(error, DataError::Missing { .. }).then_some(FOR_MISSING)
}

/// The same for one column of values.
pub fn for_vector(error: &DataError) -> Option<&'static str> {
    Some(match error {
        DataError::SeveralNumeric(_) => "name one with --column",
        DataError::DoubtfulHeader(_) => {
            "if it is a header name the column with --column, and if not, give its place, as in \
             --column x1"
        }
        _ => return for_new_data(error),
    })
}

/// What to do about a missing value.
pub const FOR_MISSING: &str = "--drop-missing leaves out the rows with a blank, NA or NaN";
