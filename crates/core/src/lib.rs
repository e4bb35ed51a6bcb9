//! The vocabulary that the sparsebound crates share.

mod terms;

pub use terms::{EmptyTerm, Terms};
