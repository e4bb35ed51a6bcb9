//! Penalised least squares.

mod lasso;

pub use crate::regression::{Data, Intercept, RegressionError};
pub use lasso::{Lasso, LassoError, LassoFit, LassoStatus};
pub use sparsebound_core::InvalidParameter;
