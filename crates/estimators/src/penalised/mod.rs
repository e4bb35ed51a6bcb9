//! Penalised least squares.

mod lasso;

pub use lasso::{Lasso, LassoError, LassoFit, LassoStatus};
pub use sparsebound_core::InvalidParameter;
