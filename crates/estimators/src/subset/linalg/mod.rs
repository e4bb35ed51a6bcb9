//! The dense kernels of the search.
//!
//! They are written here because the search makes millions of calls on matrices of a few dozen
//! columns, where a general library spends its time outside the arithmetic.

mod compress;
mod lanes;
mod panel;
mod symmetric;
mod triangle;

pub(super) use compress::compress;
pub(super) use lanes::{
    LANES, Lanes, Vectors, add_scaled, dot, dots, flat, flat_mut, product, zeros,
};
pub(super) use panel::Panel;
pub(super) use symmetric::{Symmetric, move_last};
pub(super) use triangle::Triangle;
