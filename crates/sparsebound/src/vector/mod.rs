//! What [`denoise`](crate::denoise) and [`fdr`](crate::fdr) share: faults in a vector, the check
//! of its null, and the picks as rows.

mod fault;
mod null;
mod rows;

pub(crate) use fault::{Checked, missing_note};
pub use fault::{Fault, FaultKind};
pub(crate) use null::NullCheck;
pub use null::{Null, OtherNull};
pub(crate) use rows::{as_rows, identifier_table, write_rows};
pub use sparsebound_estimators::means::Support;
