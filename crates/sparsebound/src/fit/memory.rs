//! The memory that a path needs.

use sparsebound_data::{Dataset, check_matrix};
use sparsebound_estimators::penalised::{Method, Penalty};

use super::FitError;
use crate::room::Room;

/// Refuses a path that would not fit, and otherwise says how many would.
pub(super) fn room_for_paths(data: &Dataset, method: &Method) -> Result<Room, FitError> {
    check_coefficients(data, method)?;
    let (rows, columns) = data.x.shape();
    let what = || format!("a path on {rows} rows and {columns} columns");
    Ok(Room::new(method.bytes_held(rows, columns), what)?)
}

/// Refuses a path whose coefficients would fill the memory.
fn check_coefficients(data: &Dataset, method: &Method) -> Result<(), FitError> {
    /// A coefficient, its column and its term.
    const NUMBERS_EACH: usize = 3;
    let (rows, columns) = data.x.shape();
    let (fits, kept) = match &method.penalty {
        Penalty::Lasso { l1_ratio: 0.0 } => (method.grid.points(), columns),
        Penalty::Relaxed { blends } => (method.grid.points() * blends.len(), columns.min(rows)),
        _ => (method.grid.points(), columns.min(rows)),
    };
    let kept = method.max_size.map_or(kept, |most| kept.min(most));
    check_matrix(NUMBERS_EACH * fits, kept).map_err(|_| FitError::PathTooLong { fits, kept })
}
