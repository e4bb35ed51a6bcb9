//! Sparse estimation that shows its evidence: the jobs that users run, by column name.
//!
//! Defaults and validation live here, so that every front end gives the same answer.
//! ```
//! use sparsebound::data::{Dataset, Schema};
//! use sparsebound::generate::{Coefficients, Recipe, Regression, generate};
//!
//! let recipe = Recipe {
//!     regression: Some(Regression::new(200)),
//!     ..Recipe::new(Coefficients::Given(vec![0.0, 2.0, 0.0, -1.0]))
//! };
//! let mut file = Vec::new();
//! generate(&recipe)?.write_data(&mut file)?;
//!
//! let data = Dataset::read(file.as_slice(), &Schema::new("y"))?;
//! assert_eq!(data.term_names, ["x1", "x2", "x3", "x4"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod generate;

pub use sparsebound_core::{InvalidParameter, NoiseLevel, PenaltyWeight, parse_count};
pub use sparsebound_data as data;
pub use sparsebound_report as report;
