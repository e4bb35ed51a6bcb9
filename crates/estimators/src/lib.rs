//! Sparse estimators.

pub mod means;
pub mod penalised;
pub mod subset;
