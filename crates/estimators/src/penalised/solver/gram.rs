//! Inner products of many columns with many, at the speed of the arithmetic.

use std::ops::Range;

use pulp::Simd;
use rayon::prelude::*;

use crate::penalised::design::Design;
use crate::penalised::method::Watch;
use crate::regression::RegressionError;
use crate::regression::linalg::{LANES, Lanes, dots, flat, flat_mut, zeros};

/// The [`Lanes`] of each column taken at a time, so that a few columns fill the first-level cache.
/// It is odd, or they would all fall on the same cache sets.
const DEPTH: usize = 95;
/// The columns whose pieces stay in the second-level cache together.
const TILE: usize = 60;
/// A thread is given at least this many multiplications.
const WORK_PER_TASK: usize = 1 << 22;

/// Adds to each of the last `rows.len()` rows of a Gram matrix of `columns`, at least up to the
/// diagonal.
pub(super) fn add_lower(
    rows: &mut [Vec<Lanes>],
    columns: &[Vec<Lanes>],
    watch: Watch,
) -> Result<(), RegressionError> {
    let first = columns.len() - rows.len();
    let work = TILE * columns.len() * columns.first().map_or(0, Vec::len) * LANES;
    let tiles = rows.par_chunks_mut(TILE).enumerate().with_min_len(WORK_PER_TASK / work.max(1));
    tiles.try_for_each(|(tile, rows)| {
        let own = first + tile * TILE..first + tile * TILE + rows.len();
        for start in (0..columns[0].len()).step_by(DEPTH) {
            watch()?;
            let depth = start..columns[0].len().min(start + DEPTH);
            add_tile(rows, &columns[own.clone()], &columns[..own.end], depth);
        }
        Ok(())
    })
}

/// Copies the rows from `first` on into the columns above the diagonal.
pub(super) fn mirror(gram: &mut [Vec<Lanes>], first: usize) {
    for start in (first..gram.len()).step_by(LANES) {
        let end = gram.len().min(start + LANES);
        for j in 0..end {
            let (above, below) = gram.split_at_mut(j + 1);
            let target = flat_mut(&mut above[j]);
            for i in start.max(j + 1)..end {
                target[i] = flat(&below[i - j - 1])[j];
            }
        }
    }
}

/// The lower triangle of the Gram matrix of the candidates and last the response, over some rows.
/// The design is never copied whole, and the order of the sums depends only on its shape.
pub(super) fn of_design(
    design: &Design,
    rows: Range<usize>,
    watch: Watch,
) -> Result<Vec<Vec<Lanes>>, RegressionError> {
    let order = design.candidates.len() + 1;
    if rows.len() > (16 * order).max(16 * DEPTH * LANES) {
        let middle = rows.start + (rows.len() / 2).next_multiple_of(DEPTH * LANES);
        let half = |rows| of_design(design, rows, watch);
        let (upper, lower) = rayon::join(|| half(rows.start..middle), || half(middle..rows.end));
        let mut gram = upper?;
        for (sums, more) in gram.iter_mut().zip(lower?) {
            flat_mut(sums).iter_mut().zip(flat(&more)).for_each(|(sum, more)| *sum += more);
        }
        return Ok(gram);
    }
    let (mut gram, mut block) = (vec![zeros(order); order], vec![Vec::new(); order]);
    for first in rows.clone().step_by(DEPTH * LANES) {
        let count = (rows.end - first).min(DEPTH * LANES);
        for (index, piece) in block.iter_mut().enumerate() {
            piece.resize(count.div_ceil(LANES), Lanes::default());
            let (values, padding) = flat_mut(piece).split_at_mut(count);
            match design.candidates.get(index) {
                Some(&column) => design.read(column, first, values),
                None => values.copy_from_slice(&flat(&design.response)[first..][..count]),
            }
            padding.fill(0.0);
        }
        add_lower(&mut gram, &block, watch)?;
    }
    Ok(gram)
}

#[pulp::with_simd(add_tile = pulp::Arch::new())]
#[inline(always)]
fn add_tile_with<S: Simd>(
    simd: S,
    rows: &mut [Vec<Lanes>],
    own: &[Vec<Lanes>],
    others: &[Vec<Lanes>],
    depth: Range<usize>,
) {
    // As many sums as there are registers for.
    if S::F64_LANES == LANES {
        add_blocks::<S, 4, 5>(simd, rows, own, others, depth);
    } else {
        add_blocks::<S, 2, 2>(simd, rows, own, others, depth);
    }
}

/// `own` are the last of `others`. Blocks that overhang the end repeat the last column.
#[inline(always)]
fn add_blocks<S: Simd, const M: usize, const N: usize>(
    simd: S,
    rows: &mut [Vec<Lanes>],
    own: &[Vec<Lanes>],
    others: &[Vec<Lanes>],
    depth: Range<usize>,
) {
    let first = others.len() - own.len();
    for j in (0..others.len()).step_by(N) {
        let right: [_; N] =
            std::array::from_fn(|n| &others[(j + n).min(others.len() - 1)][depth.clone()]);
        for i in (j.saturating_sub(first) / M * M..own.len()).step_by(M) {
            let left: [_; M] =
                std::array::from_fn(|m| &own[(i + m).min(own.len() - 1)][depth.clone()]);
            for (row, products) in rows[i..].iter_mut().zip(dots(simd, left, right)) {
                let entries = flat_mut(row)[j..others.len()].iter_mut();
                entries.zip(products).for_each(|(entry, product)| *entry += product);
            }
        }
    }
}
