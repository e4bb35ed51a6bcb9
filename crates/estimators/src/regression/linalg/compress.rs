//! The triangular factor `R` of a tall matrix, computed without copying the matrix.

use std::ops::Range;

use super::panel::Panel;

/// Rows absorbed at a time: few enough for a hundred columns to stay in the first-level cache.
const BLOCK_ROWS: usize = 64;

/// An upper triangle, by rows, each starting at the diagonal.
type Rows = Vec<Vec<f64>>;

/// The square factor of a `rows` by `columns` matrix, whose columns have the same inner products.
/// `read(column, first_row, out)` fills `out` from that matrix. The order of the arithmetic depends
/// only on the shape, never on the threads.
///
/// # Errors
/// What `proceed` returns, which is asked now and then.
pub(crate) fn compress<E: Send>(
    rows: usize,
    columns: usize,
    read: &(impl Fn(usize, usize, &mut [f64]) + Sync),
    proceed: &(impl Fn() -> Result<(), E> + Sync),
) -> Result<Panel, E> {
    let factor = factorise(0..rows, columns, read, proceed)?;
    let mut panel = Panel::zeros(columns, columns);
    for column in 0..columns {
        read_factor(&factor, column, 0, &mut panel.values_mut(column)[..columns]);
    }
    Ok(panel)
}

/// Halving long ranges shares the work, and keeps rounding errors from piling up in one factor.
fn factorise<E: Send>(
    rows: Range<usize>,
    columns: usize,
    read: &(impl Fn(usize, usize, &mut [f64]) + Sync),
    proceed: &(impl Fn() -> Result<(), E> + Sync),
) -> Result<Rows, E> {
    if rows.len() <= (8 * columns).max(4096) {
        proceed()?;
        let factor = (0..columns).map(|row| vec![0.0; columns - row]).collect();
        return absorb(factor, rows, read, proceed);
    }
    let middle = rows.start + (rows.len() / 2).next_multiple_of(BLOCK_ROWS);
    let (upper, lower) = rayon::join(
        || factorise(rows.start..middle, columns, read, proceed),
        || factorise(middle..rows.end, columns, read, proceed),
    );
    let lower = lower?;
    absorb(
        upper?,
        0..columns,
        &|column, first, out| read_factor(&lower, column, first, out),
        proceed,
    )
}

fn absorb<E>(
    mut factor: Rows,
    rows: Range<usize>,
    read: &impl Fn(usize, usize, &mut [f64]),
    proceed: &impl Fn() -> Result<(), E>,
) -> Result<Rows, E> {
    let mut block = Panel::zeros(BLOCK_ROWS, factor.len());
    for first in rows.clone().step_by(BLOCK_ROWS) {
        for column in 0..factor.len() {
            let count = BLOCK_ROWS.min(rows.end - first);
            let (filled, padding) = block.values_mut(column).split_at_mut(count);
            read(column, first, filled);
            padding.fill(0.0);
        }
        for (pivot, head) in factor.iter_mut().enumerate() {
            if pivot % 256 == 0 {
                proceed()?;
            }
            block.reflect(pivot, head);
        }
    }
    Ok(factor)
}

fn read_factor(factor: &Rows, column: usize, first_row: usize, out: &mut [f64]) {
    for (row, value) in (first_row..).zip(out) {
        *value = if row <= column { factor[row][column - row] } else { 0.0 };
    }
}
