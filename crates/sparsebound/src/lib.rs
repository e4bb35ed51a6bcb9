//! Sparse estimation that shows its evidence: the jobs that users run, by column name.
//!
//! Defaults and validation live here, so that every front end gives the same answer.
//! ```
//! use sparsebound::data::{Dataset, Schema};
//! use sparsebound::generate::{Coefficients, Recipe, Regression, generate};
//! use sparsebound::select::{Options, Status, select};
//!
//! let recipe = Recipe {
//!     regression: Some(Regression::new(200)),
//!     ..Recipe::new(Coefficients::Given(vec![0.0, 2.0, 0.0, -1.0]))
//! };
//! let mut file = Vec::new();
//! generate(&recipe)?.write_data(&mut file)?;
//!
//! let data = Dataset::read(file.as_slice(), &Schema::new("y"))?;
//! let selection = select(&data, &Options::default())?;
//! assert_eq!(selection.selected.terms, ["x2", "x4"]);
//! assert_eq!(selection.status, Status::Optimal);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod bounds;
pub mod denoise;
pub mod fdr;
pub mod fit;
pub mod generate;
pub mod plan;
pub mod predict;
pub mod regression;
pub mod remedy;
mod room;
pub mod rules;
pub mod select;
pub mod simulate;
pub mod stored;
pub mod vector;
mod words;

pub use sparsebound_core::{Cancel, InvalidParameter, NoiseLevel, PenaltyWeight, parse_count};
pub use sparsebound_data as data;
pub use sparsebound_report as report;
