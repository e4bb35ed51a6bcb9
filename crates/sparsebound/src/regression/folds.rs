//! Which rows are held out together.

use std::cmp::Ordering;
use std::iter;

use rand::seq::SliceRandom;

use sparsebound_data::Dataset;
use sparsebound_models::stream;

use super::{Clock, JobError, Status};

const DEFAULT_FOLDS: usize = 10;
/// Sorting this many rows takes a few milliseconds.
const SORTED_AT_ONCE: usize = 1 << 16;

/// The rows of each fold.
pub(crate) struct Folds(Vec<Vec<usize>>);

impl FromIterator<Vec<usize>> for Folds {
    fn from_iter<I: IntoIterator<Item = Vec<usize>>>(folds: I) -> Self {
        Self(Vec::from_iter(folds))
    }
}

impl Folds {
    /// The number of folds that `data` has, or that was `asked` for, or else the usual.
    pub(crate) fn count_for(data: &Dataset, asked: Option<usize>) -> Result<usize, JobError> {
        let rows = data.y.len();
        let given = data.folds.as_ref().and_then(|labels| Some(labels.iter().max()? + 1));
        match (given, asked) {
            (Some(given), Some(asked)) if given != asked => {
                Err(JobError::FoldsDiffer { asked, given })
            }
            (given, asked) => Self::count_in(rows, given.or(asked)),
        }
    }

    /// The number of folds that was `asked` for, or else the usual, among so many rows.
    pub(crate) fn count_in(rows: usize, asked: Option<usize>) -> Result<usize, JobError> {
        match asked.unwrap_or(DEFAULT_FOLDS.min(rows)) {
            folds if (2..=rows).contains(&folds) => Ok(folds),
            folds => Err(JobError::FoldCount { folds, rows }),
        }
    }

    /// Folds to which the rows are dealt in turn.
    pub(crate) fn in_turn(rows: usize, count: usize) -> Self {
        Self((0..count).map(|fold| (fold..rows).step_by(count).collect()).collect())
    }

    /// The data set's own folds, or else random ones whose sizes differ by at most one.
    pub(super) fn new(data: &Dataset, order: &[usize], count: usize, seed: u64) -> Self {
        let mut folds = vec![Vec::new(); count];
        if let Some(labels) = &data.folds {
            order.iter().for_each(|&row| folds[labels[row]].push(row));
        } else {
            let mut order = order.to_vec();
            order.shuffle(&mut stream(seed, 0));
            order.iter().enumerate().for_each(|(place, &row)| folds[place % count].push(row));
        }
        Self(folds)
    }

    /// The fold of each row.
    pub(crate) fn labels(&self) -> Vec<usize> {
        let mut labels = vec![0; self.0.iter().map(Vec::len).sum()];
        for (fold, rows) in self.0.iter().enumerate() {
            rows.iter().for_each(|&row| labels[row] = fold);
        }
        labels
    }

    /// The rows of one fold.
    pub(crate) fn rows(&self, fold: usize) -> &[usize] {
        &self.0[fold]
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn groups(&self) -> &[Vec<usize>] {
        &self.0
    }

    /// The other folds, merged into no more than the usual number to bound the work.
    pub(crate) fn without(&self, fold: usize) -> Self {
        let count = DEFAULT_FOLDS.min(self.len() - 1);
        let mut folds = vec![Vec::new(); count];
        for (place, rows) in self.0[..fold].iter().chain(&self.0[fold + 1..]).enumerate() {
            folds[place % count].extend(rows);
        }
        Self(folds)
    }
}

/// The rows, sorted by their contents. Whatever is random is dealt out in this order, so that
/// it depends on neither the file's order nor its units. After an interrupt it is any order.
pub(super) fn canonical_order(data: &Dataset, clock: &Clock) -> Vec<usize> {
    let weight = |row: usize| data.weights.as_ref().map_or(1.0, |weights| weights[row]);
    let compare = |a: f64, b: f64| a.partial_cmp(&b).unwrap_or(Ordering::Equal);
    let mut rows: Vec<(f64, usize)> = iter::zip(data.y.iter().copied(), 0..).collect();
    sort(&mut rows, clock, &|&(y_a, a), &(y_b, b)| {
        compare(y_a, y_b).then_with(|| {
            let columns = data.x.column_iter().map(|column| compare(column[a], column[b]));
            let weights = compare(weight(a), weight(b));
            columns.into_iter().find(|order| order.is_ne()).unwrap_or(weights)
        })
    });
    rows.into_iter().map(|(_, row)| row).collect()
}

/// Splits at medians, so that there are moments at which to notice an interrupt.
fn sort<T: Send>(items: &mut [T], clock: &Clock, order: &(impl Fn(&T, &T) -> Ordering + Sync)) {
    if items.len() <= SORTED_AT_ONCE {
        items.sort_unstable_by(order);
    } else if clock.stop_reason() != Some(Status::Interrupted) {
        let (lower, _, upper) = items.select_nth_unstable_by(items.len() / 2, order);
        rayon::join(|| sort(lower, clock, order), || sort(upper, clock, order));
    }
}

#[cfg(test)]
mod tests {
    use sparsebound_data::{Cancel, Frame, Matrix, Schema};

    use super::*;
    use crate::regression::Extras;

    #[test]
    fn many_rows_are_sorted_unless_the_work_is_cancelled() {
        let rows = 5 * SORTED_AT_ONCE + 1;
        let rank = |row: usize| row * 7919 % rows;
        let x = Vec::from_iter((0..rows).map(|row| (rank(row) % 10) as f64));
        let y = Vec::from_iter((0..rows).map(|row| (rank(row) / 10) as f64));
        let frame = Frame::new(["x"], Matrix::new(rows, 1, x)).with_column("y", &y).unwrap();
        let cancel = Cancel::new();
        let data = Dataset::from_frame(frame, &Schema::new("y"), &cancel).unwrap();
        let extras = Extras { cancel: Some(cancel.clone()), ..Extras::default() };
        let clock = Clock::start(&data, f64::INFINITY, &extras);
        assert!(canonical_order(&data, &clock).into_iter().map(rank).eq(0..rows));
        cancel.cancel();
        assert!(canonical_order(&data, &clock).into_iter().eq(0..rows));
    }
}
