//! A symmetric matrix under a long run of rank-one updates.
//!
//! One update at a time is bound by memory traffic. So updates are held back and applied together,
//! a tile at a time in registers, and a column is corrected for them when it is read.

use pulp::Simd;

use super::lanes::{LANES, Lanes, Vectors, flat_mut, zeros};

const MOST_HELD: usize = 16;

type Tile = [Lanes; LANES];

/// Entries past the order are zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symmetric {
    order: usize,
    /// The lower triangle of tiles, by rows, without the held updates.
    tiles: Vec<Tile>,
    /// With the held updates.
    diagonal: Vec<Lanes>,
    /// Each held update `α v v'` as `v` and then `α v`, both as long as `diagonal`.
    held: Vec<Lanes>,
    held_count: usize,
}

fn tile_index(row: usize, column: usize) -> usize {
    row * (row + 1) / 2 + column
}

impl Symmetric {
    pub(crate) fn zeros(order: usize) -> Self {
        let tiles = vec![Tile::default(); tile_index(order.div_ceil(LANES), 0)];
        Self { order, tiles, diagonal: zeros(order), held: Vec::new(), held_count: 0 }
    }

    /// Applies the held updates, which would otherwise be applied twice over, and makes `copy` equal.
    #[inline(always)]
    pub(crate) fn copy_into<S: Simd>(&mut self, simd: S, copy: &mut Self) {
        self.apply_held(simd);
        copy.tiles.clone_from(&self.tiles);
        self.diagonal().clone_into(&mut copy.diagonal);
        (copy.order, copy.held_count) = (self.order, 0);
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.order.div_ceil(LANES)
    }

    #[inline(always)]
    pub(crate) fn diagonal(&self) -> &[Lanes] {
        &self.diagonal[..self.width()]
    }

    /// Makes room for one more update, and returns where it starts in `held`.
    #[inline(always)]
    fn next_update<S: Simd>(&mut self, simd: S) -> usize {
        let limit = if self.order < 128 { MOST_HELD / 2 } else { MOST_HELD };
        if self.held_count >= limit {
            self.apply_held(simd);
        }
        let size = 2 * self.diagonal.len();
        if self.held.len() < limit * size {
            self.held.resize(limit * size, Lanes::default());
        }
        self.held_count * size
    }

    /// Adds `v v'`, where `v` is `vector` followed by zeros.
    #[inline(always)]
    pub(crate) fn add_square<S: Simd>(&mut self, simd: S, vector: &[Lanes]) {
        let start = self.next_update(simd);
        let (given, rest) = self.held[start..][..self.diagonal.len()].split_at_mut(vector.len());
        given.copy_from_slice(vector);
        rest.fill(Lanes::default());
        self.hold_column(simd, 1.0);
    }

    /// The current column `j`, valid until the matrix is next read or changed.
    #[inline(always)]
    pub(crate) fn read_column<S: Simd>(&mut self, simd: S, j: usize) -> &[Lanes] {
        let start = self.next_update(simd);
        let (width, stride) = (self.width(), self.diagonal.len());
        let (block, lane) = (j / LANES, j % LANES);
        let (earlier, column) = self.held.split_at_mut(start);
        let column = &mut column[..width];
        let mut weights = [0.0; MOST_HELD];
        for (update, weight) in weights[..self.held_count].iter_mut().enumerate() {
            *weight = earlier[(2 * update + 1) * stride + block].0[lane];
        }
        for (i, out) in column.iter_mut().enumerate() {
            let stored = if i <= block {
                self.tiles[tile_index(block, i)][lane]
            } else {
                let tile = &self.tiles[tile_index(i, block)];
                Lanes(std::array::from_fn(|row| tile[row].0[lane]))
            };
            let mut entries = simd.load(&stored);
            for (update, &weight) in weights[..self.held_count].iter().enumerate() {
                let vector = simd.load(&earlier[2 * update * stride + i]);
                entries = simd.splat(weight).mul_add(vector, entries);
            }
            *out = entries.lanes;
        }
        column
    }

    /// Adds `weight · v v'`, where `v` is the column just read.
    #[inline(always)]
    pub(crate) fn hold_column<S: Simd>(&mut self, simd: S, weight: f64) {
        let (width, stride) = (self.width(), self.diagonal.len());
        let (vector, scaled) = self.held[2 * self.held_count * stride..].split_at_mut(stride);
        for ((diagonal, v), scaled) in self.diagonal[..width].iter_mut().zip(&*vector).zip(scaled) {
            let product = simd.splat(weight) * simd.load(v);
            *scaled = product.lanes;
            *diagonal = product.mul_add(simd.load(v), simd.load(diagonal)).lanes;
        }
        self.held_count += 1;
    }

    #[inline(always)]
    fn apply_held<S: Simd>(&mut self, simd: S) {
        if self.held_count == 0 {
            return;
        }
        // As many rows at a time as the registers can hold.
        if S::F64_LANES == LANES {
            self.apply_held_by::<S, LANES>(simd);
        } else {
            self.apply_held_by::<S, 4>(simd);
        }
        self.held_count = 0;
    }

    #[inline(always)]
    fn apply_held_by<S: Simd, const ROWS: usize>(&mut self, simd: S) {
        let stride = self.diagonal.len();
        let mut weights = [Lanes::default(); MOST_HELD];
        let weights = &mut weights[..self.held_count];
        for i in 0..self.width() {
            for (update, weight) in weights.iter_mut().enumerate() {
                *weight = self.held[(2 * update + 1) * stride + i];
            }
            for (j, tile) in self.tiles[tile_index(i, 0)..][..=i].iter_mut().enumerate() {
                for (part, rows) in tile.as_chunks_mut::<ROWS>().0.iter_mut().enumerate() {
                    let mut sums = [simd.splat(0.0); ROWS];
                    for (sum, row) in sums.iter_mut().zip(&*rows) {
                        *sum = simd.load(row);
                    }
                    for (update, weight) in weights.iter().enumerate() {
                        let vector = simd.load(&self.held[2 * update * stride + j]);
                        for (row, sum) in sums.iter_mut().enumerate() {
                            *sum = simd.splat(weight.0[part * ROWS + row]).mul_add(vector, *sum);
                        }
                    }
                    for (row, sum) in rows.iter_mut().zip(sums) {
                        *row = sum.lanes;
                    }
                }
            }
        }
    }

    /// Deletes row and column `j`; the last ones take their place.
    #[inline(always)]
    pub(crate) fn swap_remove(&mut self, j: usize) {
        let last = self.order - 1;
        let (block, lane) = (j / LANES, j % LANES);
        let (last_block, last_lane) = (last / LANES, last % LANES);
        let corner = self.tiles[tile_index(last_block, last_block)][last_lane].0[last_lane];
        for i in 0..=last_block {
            let source = &mut self.tiles[tile_index(last_block, i)];
            let mut moved = std::mem::take(&mut source[last_lane]);
            if i == last_block {
                source.iter_mut().for_each(|row| row.0[last_lane] = 0.0);
                moved.0[last_lane] = 0.0;
            }
            if j == last {
                continue;
            }
            if i <= block {
                self.tiles[tile_index(block, i)][lane] = moved;
            }
            if i >= block {
                let target = &mut self.tiles[tile_index(i, block)];
                target.iter_mut().zip(moved.0).for_each(|(row, entry)| row.0[lane] = entry);
            }
        }
        let stride = self.diagonal.len();
        for vector in 0..2 * self.held_count {
            move_last(flat_mut(&mut self.held[vector * stride..]), last, j);
        }
        move_last(flat_mut(&mut self.diagonal), last, j);
        self.order = last;
        self.tiles.truncate(tile_index(self.width(), 0));
        if j < last {
            self.tiles[tile_index(block, block)][lane].0[lane] = corner;
        }
    }
}

#[inline(always)]
pub(crate) fn move_last(values: &mut [f64], last: usize, to: usize) {
    values[to] = values[last];
    values[last] = 0.0;
}
