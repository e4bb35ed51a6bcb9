//! Sharing the work between proximal steps and the exact fit of their pattern.
//!
//! The steps alone do best on large, well-conditioned fits, and the exact fit alone is unharmed by
//! correlation. Neither is known beforehand, so each gets a fixed share of the multiplications.

use super::proximal::Counts;

/// What the exact fit may spend for each multiplication in the steps.
const EAGERNESS: f64 = 0.5;
/// What sorting and pooling add to a step, for each column.
const PER_COLUMN: f64 = 300.0;

pub(super) struct Budget {
    credit: f64,
    /// Without a Gram matrix, the length of a column, which every product then has.
    rows: Option<f64>,
}

impl Budget {
    pub(super) fn new(rows: Option<usize>) -> Self {
        Self { credit: 0.0, rows: rows.map(|rows| rows as f64) }
    }

    /// Counts a step over the working set's `columns`.
    pub(super) fn add_step(&mut self, columns: usize, counts: Counts) {
        self.add(columns, self.rows.map_or(counts.active, |rows| 2.0 * rows));
    }

    /// Counts a step over a sketch, which reads a quarter of the bytes.
    pub(super) fn add_sketched_step(&mut self, columns: usize) {
        self.add(columns, columns as f64 / 4.0);
    }

    fn add(&mut self, columns: usize, depth: f64) {
        self.credit += EAGERNESS * columns as f64 * (depth + PER_COLUMN);
    }

    pub(super) fn affords(&self, counts: Counts) -> bool {
        self.credit >= self.cost(counts)
    }

    /// Pays for an exact fit in which so many clusters merged.
    pub(super) fn spend(&mut self, counts: Counts, merges: usize) {
        self.credit -= self.cost(counts) + 2.0 * merges as f64 * counts.clusters.powi(2);
    }

    fn cost(&self, Counts { active, clusters }: Counts) -> f64 {
        4.0 * active * self.rows.unwrap_or(active)
            + clusters * clusters * (clusters / 6.0 + self.rows.unwrap_or(0.0))
    }
}
