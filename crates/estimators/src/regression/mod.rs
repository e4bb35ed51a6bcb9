//! What the exact search and the penalised fits share: prepared columns, kernels and errors.

mod error;
pub(crate) mod linalg;
mod prepare;
mod rounded;
mod source;
mod standardise;
mod status;

pub use error::RegressionError;
pub use prepare::{Data, Intercept};
pub(crate) use prepare::{Prepared, check_response_length, columns_per_task, in_data_units};
pub(crate) use rounded::Rounded;
pub(crate) use source::Source;
pub use status::Status;
