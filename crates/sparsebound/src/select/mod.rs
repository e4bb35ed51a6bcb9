//! The best subset of a table's columns, and how much of that is proved.
//!
//! With `n` rows, `p` candidate terms, `k` terms chosen and `c` coefficients, intercept included:
//! ```text
//! bic      n ln(RSS/n) + c ln n           aic   n ln(RSS/n) + 2c
//! ebic     bic + 2 g ln C(p, k)           cp    RSS/σ² + 2c − n
//! minimax  RSS/σ² + γ Σ_{i≤k} ln(p/i), plus 2 for each column of a factor after its first
//! ```

mod notes;
mod options;
mod plan;
mod result;
mod search;

use sparsebound_core::InvalidParameter;
use sparsebound_data::Dataset;
use sparsebound_estimators::subset::{Intercept, Problem, SubsetError};

pub use options::{Criterion, Models, Options};
pub use result::{Ranked, Selected, Selection, Status};

use plan::{Clock, Plan};

/// Why no model was selected.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SelectError {
    /// The search cannot be run on these data.
    #[error(transparent)]
    Search(#[from] SubsetError),
    /// An option is outside its range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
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
    /// The criterion needs sigma, and the model named has no residuals to estimate it from.
    #[error("sigma cannot be estimated from the {0} model, which leaves no residuals")]
    SigmaNeeded(&'static str),
    /// The coefficient of this column overflows or underflows.
    #[error("the coefficient of {0} is beyond the range of a double: change the column's unit")]
    CoefficientScale(String),
}

/// Searches `data` for the best model, on the caller's rayon pool.
///
/// Running out of time is not an error: the result's [`Status`] says what is proved.
///
/// # Errors
/// If an option is out of range, a size is above the rank, or sigma is needed and unknown.
pub fn select(data: &Dataset, options: &Options) -> Result<Selection, SelectError> {
    let clock = Clock::start(options.time_limit)?;
    if data.terms.is_empty() {
        return Err(SelectError::NoCandidates);
    }
    let intercept = if data.schema.intercept { Intercept::Fitted } else { Intercept::Absent };
    let problem = Problem::new(data.x.as_view(), &data.y, &data.terms, intercept)?;
    let mut notes = data.notes.clone();
    notes.extend(notes::about_columns(data, &problem));
    let plan = Plan::new(data, &problem, options, clock, &mut notes)?;
    let found = search::run(&problem, &data.terms, &plan, clock)?;
    notes.extend(notes::about_result(data, &problem, &plan, &found));
    Selection::new(data, &problem, &plan, &found, notes).map_err(|error| match error {
        SubsetError::CoefficientScale(column) => {
            SelectError::CoefficientScale(data.column_names[column].clone())
        }
        _ => error.into(),
    })
}
