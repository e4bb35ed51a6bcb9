//! Sparse estimators.

pub mod means;
pub mod subset;
