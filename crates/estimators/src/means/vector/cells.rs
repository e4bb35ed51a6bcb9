//! A fine histogram of keys, which gives the rank of each to within a few.

use std::ops::Range;

use sparsebound_core::{Cancel, Cancelled};

use super::scan::fetch_ahead;
use super::sort::sort_falling;
use super::{Key, SHIFT, sample};

pub(crate) const STRETCH: usize = 128;

/// Cells of one width, from the largest keys down. The two at the ends are open, and NaN has one
/// more after them.
#[derive(Clone, Copy)]
pub(crate) struct Cells {
    high: f64,
    per_unit: f64,
    count: u32,
}

impl Cells {
    /// `None` if there are too few values to gain from it, too many to count in 32 bits, or they
    /// are too close together for doubles to tell the cells apart.
    pub(crate) fn new(
        values: &[f64],
        key: Key,
        cancel: &Cancel,
    ) -> Result<Option<Self>, Cancelled> {
        /// Their counts then stay in the cache.
        const MOST: usize = 1 << 19;
        if !(1 << 15..u32::MAX as usize).contains(&values.len()) {
            return Ok(None);
        }
        let mut keys = sample(values, key, 1 << 11);
        sort_falling(&mut keys, cancel)?;
        let &[_, high, .., low, _] = &keys[..] else { return Ok(None) };
        let count = (values.len() / 12).min(MOST) as u32;
        let per_unit = f64::from(count) / (high - low);
        let is_usable = per_unit.is_normal() && per_unit * high.abs().max(low.abs()) < 1e12;
        Ok(is_usable.then_some(Self { high, per_unit, count }))
    }

    /// All but the cell of NaN.
    pub(crate) fn all(&self) -> Range<usize> {
        0..self.count as usize
    }

    /// Gives `visit` each stretch of `values` with the cells of their keys. Finding many at once
    /// takes vector instructions, and lets the look-ups that follow overlap.
    pub(crate) fn each(
        &self,
        values: &[f64],
        key: Key,
        cancel: &Cancel,
        mut visit: impl FnMut(&[f64], &[u32]),
    ) -> Result<(), Cancelled> {
        let Self { high, per_unit, count } = *self;
        let (last, missing, mut cells) = (f64::from(count - 1), f64::from(count), [0; STRETCH]);
        for stretch in values.chunks(STRETCH) {
            cancel.check()?;
            stretch.as_chunks().0.iter().for_each(fetch_ahead);
            let cells = &mut cells[..stretch.len()];
            let slots = &mut *cells;
            pulp::Arch::new().dispatch(
                #[inline(always)]
                move || {
                    // Copied, or each store could seem to change them.
                    let (key, [high, per_unit, last, missing]) =
                        (key, [high, per_unit, last, missing]);
                    for (cell, &value) in slots.iter_mut().zip(stretch) {
                        let position = ((high - key.of(value)) * per_unit).clamp(0.0, last);
                        let position = if position.is_nan() { missing } else { position };
                        *cell = (position + SHIFT).to_bits() as u32;
                    }
                },
            );
            visit(stretch, cells);
        }
        Ok(())
    }

    /// Keys that enclose those in `cells`, with room for rounding.
    pub(crate) fn ends(&self, cells: &Range<usize>) -> [f64; 2] {
        const REACH: f64 = 0.51;
        let edge = |position: f64| self.high - position / self.per_unit;
        [
            if cells.start == 0 { f64::INFINITY } else { edge(cells.start as f64 - REACH) },
            if cells.end == self.all().end {
                f64::NEG_INFINITY
            } else {
                edge((cells.end - 1) as f64 + REACH)
            },
        ]
    }

    /// For each cell, that of NaN included, and one more: how many keys are in the cells before it.
    pub(crate) fn starts(
        &self,
        values: &[f64],
        key: Key,
        cancel: &Cancel,
    ) -> Result<Vec<u32>, Cancelled> {
        let mut starts = vec![0; self.count as usize + 2];
        let tally =
            |_: &_, cells: &[u32]| cells.iter().for_each(|&cell| starts[cell as usize] += 1);
        self.each(values, key, cancel, tally)?;
        starts.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
        Ok(starts)
    }
}
