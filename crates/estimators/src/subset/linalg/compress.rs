//! The triangular factor `R` of a tall matrix, computed without copying the matrix.

use std::ops::Range;

use super::panel::Panel;

/// Rows absorbed at a time: few enough for a hundred columns to stay in the first-level cache.
const BLOCK_ROWS: usize = 64;

/// An upper triangle, by rows, each starting at the diagonal.
type Rows = Vec<Vec<f64>>;

/// A panel of at most `columns` rows whose columns have the same inner products as those of a
/// `rows` by `columns` matrix. `read(column, first_row, out)` fills `out` from that matrix.
///
/// The order of the arithmetic depends only on the shape, never on the threads.
pub(crate) fn compress(
    rows: usize,
    columns: usize,
    read: &(impl Fn(usize, usize, &mut [f64]) + Sync),
) -> Panel {
    let mut panel = Panel::zeros(rows.min(columns), columns);
    if rows <= columns {
        (0..columns).for_each(|column| read(column, 0, &mut panel.values_mut(column)[..rows]));
    } else {
        let factor = factorise(0..rows, columns, read);
        for column in 0..columns {
            read_factor(&factor, column, 0, &mut panel.values_mut(column)[..columns]);
        }
    }
    panel
}

/// Halving long ranges shares the work, and keeps rounding errors from piling up in one factor.
fn factorise(
    rows: Range<usize>,
    columns: usize,
    read: &(impl Fn(usize, usize, &mut [f64]) + Sync),
) -> Rows {
    if rows.len() <= (8 * columns).max(4096) {
        let mut factor = (0..columns).map(|row| vec![0.0; columns - row]).collect();
        absorb(&mut factor, rows, read);
        return factor;
    }
    let middle = rows.start + (rows.len() / 2).next_multiple_of(BLOCK_ROWS);
    let (mut upper, lower) = rayon::join(
        || factorise(rows.start..middle, columns, read),
        || factorise(middle..rows.end, columns, read),
    );
    absorb(&mut upper, 0..columns, &|column, first, out| read_factor(&lower, column, first, out));
    upper
}

fn absorb(factor: &mut Rows, rows: Range<usize>, read: &impl Fn(usize, usize, &mut [f64])) {
    let mut block = Panel::zeros(BLOCK_ROWS, factor.len());
    for first in rows.clone().step_by(BLOCK_ROWS) {
        for column in 0..factor.len() {
            let count = BLOCK_ROWS.min(rows.end - first);
            let (filled, padding) = block.values_mut(column).split_at_mut(count);
            read(column, first, filled);
            padding.fill(0.0);
        }
        for (pivot, head) in factor.iter_mut().enumerate() {
            block.reflect(pivot, head);
        }
    }
}

fn read_factor(factor: &Rows, column: usize, first_row: usize, out: &mut [f64]) {
    for (row, value) in (first_row..).zip(out) {
        *value = if row <= column { factor[row][column - row] } else { 0.0 };
    }
}
