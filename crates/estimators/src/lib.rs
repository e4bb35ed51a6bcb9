//! Sparse estimators.

pub mod subset;
