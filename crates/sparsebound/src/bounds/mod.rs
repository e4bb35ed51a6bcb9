//! The theory as numbers: every bound that applies to one setting, or a table of requests.
//!
//! The functions themselves are re-exported here.
//! ```
//! use sparsebound::bounds::{Regime, Setting, SignalStrength, Sparsity, survey};
//!
//! let sparsity = Sparsity::new(1_000_000, 1000)?;
//! let found = survey(&Setting { a: Some(SignalStrength::new(7.0)?), ..Setting::new(sparsity) })?;
//! assert_eq!(found.regime, Some(Regime::HardEstimation));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod survey;
mod table;

pub use sparsebound_bounds::*;
pub use survey::{Entry, Setting, Survey, survey};
pub use table::{FilledTable, TableError, fill_table};
