//! From a table, as people save them, to named terms and a matrix.
//!
//! A file gives the result that its clean form would, or an error that names the cause. Rows count
//! from 1, without the header or blank rows, though in a single column a blank row is a missing
//! value. The input is read once, so it may be a pipe.
//!
//! Delimited text and gzip are always read. The features `parquet`, `xlsx` and `numpy` (`.npy` and
//! `.npz`) add those formats. Text is parsed on the caller's rayon pool.
//! ```
//! use sparsebound_data::{Dataset, Schema};
//!
//! let file = "Field trial\ndose;soil;yield\n0,5;clay;3\n1;sand;4\n1,5;clay;6\n2;sand;7\n";
//! let data = Dataset::read(file.as_bytes(), &Schema::new("yield"))?;
//! assert_eq!(data.term_names, ["dose", "soil"]);
//! assert_eq!(data.column_names, ["dose", "soil"]);
//! assert_eq!(data.x.as_slice(), [0.5, 1.0, 1.5, 2.0, 0.0, 1.0, 0.0, 1.0]);
//! assert_eq!(data.y, [3.0, 4.0, 6.0, 7.0]);
//! # Ok::<(), sparsebound_data::DataError>(())
//! ```

mod cell;
mod column;
mod dataset;
mod decimal;
mod design;
mod encoding;
mod error;
mod file;
mod formats;
mod frame;
mod grid;
mod levels;
mod matrix;
mod memory;
mod new_data;
mod products;
mod rows;
mod schema;
mod sheet;
mod spool;
mod store;
mod table;
mod vector;

pub use dataset::Dataset;
pub use encoding::Encoding;
pub use error::{DataError, Located};
pub use file::TableFile;
pub use frame::{Frame, Labels};
pub use matrix::Matrix;
pub use memory::{OverLimit, check_matrix, how_many_fit};
pub use new_data::{NewData, Reading};
pub use schema::Schema;
pub use sheet::Sheet;
pub use sparsebound_core::{Cancel, Terms};
pub use vector::{Entry, Vector, VectorRequest};
