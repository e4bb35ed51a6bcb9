//! Results for people: a [`Table`] as text or CSV, a [`Plot`] as SVG, and a [`Page`] of both as HTML.
//!
//! Text that came from a user's file stays text: it cannot drive a terminal, run as a formula or
//! become markup.
//! ```
//! use sparsebound_report::{Cell, Table};
//!
//! let mut table = Table::new(["term", "coefficient"]);
//! table.push([Cell::from("bmi"), Cell::from(675.069_774_4)]);
//! table.push([Cell::from("=1+1"), Cell::from(-0.5)]);
//! assert_eq!(table.to_string(), "term  coefficient\nbmi        675.07\n=1+1         -0.5\n");
//!
//! let mut csv = Vec::new();
//! table.write_csv(&mut csv)?;
//! assert_eq!(csv, b"term,coefficient\nbmi,675.0697744\n'=1+1,-0.5\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod cell;
mod delimited;
mod page;
mod plot;
mod table;
mod text;

pub use cell::Cell;
pub use delimited::{CsvWriter, push_csv_numbers};
pub use page::Page;
pub use plot::{Axis, Plot, Series};
pub use table::Table;
pub use text::{printable, significant};
