//! One-dimensional integration and maximisation.

mod maximum;
mod quadrature;

pub(crate) use maximum::{FINEST, maximise, maximise_from_grid};
pub(crate) use quadrature::Integral;
