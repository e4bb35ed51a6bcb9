//! Adjusted p-values with almost no sorting, where most tests are nulls.
//!
//! The adjusted value is a step function of the key, and among nulls the steps are few. A histogram
//! shows which cells could hold one, and only their keys are sorted.

use std::ops::Range;

use sparsebound_core::{Cancel, Cancelled};

use super::walk::Walk;
use crate::means::vector::{Cells, Key, STRETCH, sort_falling};

pub(super) struct Steps {
    cells: Cells,
    /// The least key of each step but the last, falling.
    edges: Vec<f64>,
    /// The adjusted value on each step.
    heights: Vec<f64>,
    /// How many edges come before each cell.
    starts: Vec<u32>,
}

impl Steps {
    /// `None` if so many keys need sorting that there is no gain, or they take too much memory.
    pub(super) fn find(
        values: &[f64],
        key: Key,
        mut walk: Walk<'_>,
        cancel: &Cancel,
    ) -> Result<Option<Self>, Cancelled> {
        /// The memory for this many is of no account.
        const AFFORDABLE: usize = 1 << 18;
        let Some(cells) = Cells::new(values, key, cancel)? else { return Ok(None) };
        let ranks = cells.starts(values, key, cancel)?;
        let is_open = vec![false; ranks.len()];
        let mut search = Search {
            cells,
            ranks,
            walk,
            is_open,
            open: Vec::new(),
            keys: 0,
            most: (values.len() / 6).max(AFFORDABLE.min(values.len() / 2)),
        };
        if search.visit(cells.all()).is_none() {
            return Ok(None);
        }
        let Search { ranks, is_open, open, keys, .. } = search;
        let (mut sorted, mut found) = (vec![0.0; keys + 1], 0);
        cells.each(values, key, cancel, |stretch, cells| {
            let (room, mut next) = (&mut sorted[..], found);
            for (&value, &cell) in stretch.iter().zip(cells) {
                room[next] = value;
                next += usize::from(is_open[cell as usize]);
            }
            found = next;
        })?;
        sorted.iter_mut().for_each(|value| *value = key.of(*value));
        sorted.truncate(keys);
        sort_falling(&mut sorted, cancel)?;

        // A step starts at each key that moves the running value, and lasts until the next.
        let (mut edges, mut heights) = (Vec::new(), vec![walk.running.0]);
        let (mut rest, mut adjusted, is_falling) = (&sorted[..], Vec::new(), walk.steps_down());
        for cell in open {
            let length = (ranks[cell + 1] - ranks[cell]) as usize;
            let keys = if is_falling {
                rest.split_off(..length)
            } else {
                rest.split_off(rest.len() - length..)
            };
            let keys = keys.unwrap_or_default();
            keys.clone_into(&mut adjusted);
            walk.adjust(&mut adjusted, ranks[cell] as usize);
            for index in (0..keys.len()).map(|i| if is_falling { i } else { keys.len() - 1 - i }) {
                if heights.last() != Some(&adjusted[index]) {
                    edges.push(if is_falling { keys[index].next_up() } else { keys[index] });
                    heights.push(adjusted[index]);
                }
            }
        }
        if !is_falling {
            edges.reverse();
            heights.reverse();
        }
        let starts = cells.starts(&edges, Key::VALUE, cancel)?;
        Ok(Some(Self { cells, edges, heights, starts }))
    }

    /// The adjusted value of each of `values`, and NaN for NaN.
    pub(super) fn apply(
        &self,
        values: &[f64],
        key: Key,
        cancel: &Cancel,
    ) -> Result<Vec<f64>, Cancelled> {
        let Self { cells, edges, heights, starts } = self;
        let steps = |cell: u32| starts[cell as usize] as usize..starts[cell as usize + 1] as usize;
        let mut adjusted = Vec::with_capacity(values.len());
        cells.each(values, key, cancel, |stretch, cells| {
            // Few cells hold an edge. They are listed and done again, which spares a branch.
            let (mut found, mut unsure, mut count) = ([0.0; STRETCH], [0; STRETCH], 0);
            for (index, (found, &cell)) in found.iter_mut().zip(cells).enumerate() {
                let steps = steps(cell);
                (*found, unsure[count % STRETCH]) = (heights[steps.start], index);
                count += usize::from(!steps.is_empty());
            }
            for &index in &unsure[..count] {
                let (steps, key) = (steps(cells[index]), key.of(stretch[index]));
                found[index] =
                    heights[steps.start + edges[steps].partition_point(|&edge| edge > key)];
            }
            let or_missing =
                |(&value, found): (&f64, f64)| if value.is_nan() { value } else { found };
            adjusted.extend(stretch.iter().zip(found).map(or_missing));
        })?;
        Ok(adjusted)
    }
}

/// Finds the open cells, which could hold a step, in the order of the walk.
struct Search<'a> {
    cells: Cells,
    ranks: Vec<u32>,
    /// It lags behind the true walk, since it knows keys only by their cells.
    walk: Walk<'a>,
    is_open: Vec<bool>,
    open: Vec<usize>,
    /// How many keys the open cells hold, and may.
    keys: usize,
    most: usize,
}

impl Search<'_> {
    fn visit(&mut self, cells: Range<usize>) -> Option<()> {
        let ranks = self.ranks[cells.start] as usize..self.ranks[cells.end] as usize;
        let ends = self.cells.ends(&cells);
        if ranks.is_empty() || self.walk.bound(ends, ranks.clone()) == self.walk.running {
            return Some(());
        } else if cells.len() == 1 {
            self.keys += ranks.len();
            self.walk.assume(ends, ranks);
            self.is_open[cells.start] = true;
            self.open.push(cells.start);
            return (self.keys <= self.most).then_some(());
        }
        let middle = cells.start.midpoint(cells.end);
        let mut halves = [middle..cells.end, cells.start..middle];
        if self.walk.steps_down() {
            halves.reverse();
        }
        halves.into_iter().try_for_each(|half| self.visit(half))
    }
}
