//! Passes over long vectors: finding, counting and ranking values by a key, in bounded memory.

mod bands;
mod block;
mod cells;
mod checksum;
mod median;
mod scan;
mod sort;
mod sorter;
mod support;

pub(super) use bands::{Band, Bands};
pub(super) use block::{Block, Key, Tally};
pub(super) use cells::{Cells, STRETCH};
pub(super) use checksum::Checksum;
pub(super) use median::{median_of, order_statistics};
pub(super) use scan::{Gathered, Pass, sample};
pub(super) use sort::{move_to_front, ordered, select_falling, sort_falling};
pub use support::Support;

/// Adding this rounds a small number, and leaves it in the low bits.
const SHIFT: f64 = (1_u64 << 52) as f64;
