//! The dense kernels of the search and of the paths.
//!
//! They are written here because the search makes millions of calls on matrices of a few dozen
//! columns, where a general library spends its time outside the arithmetic.

mod compress;
mod lanes;
mod panel;
mod symmetric;
mod triangle;

pub(crate) use compress::compress;
pub(crate) use lanes::{
    LANES, Lanes, Vectors, add_scaled, dot, dots, flat, flat_mut, padded, product,
    subtract_combination, subtract_scaled, zeros,
};
pub(crate) use panel::Panel;
pub(crate) use symmetric::{Symmetric, move_last};
pub(crate) use triangle::Triangle;
