//! What the exact search and the penalised fits share: data, their preparation, and errors.

mod condensed;
mod error;
pub(crate) mod linalg;
mod noise;
mod prepare;
mod rounded;
mod source;
mod standardise;
mod status;

pub use condensed::Condensed;
pub use error::RegressionError;
pub use noise::Noise;
pub use prepare::{Data, Intercept};
pub(crate) use prepare::{Prepared, check_response_length, columns_per_task, in_data_units};
pub(crate) use rounded::Rounded;
pub(crate) use source::Source;
pub use sparsebound_core::Terms;
pub use status::Status;
