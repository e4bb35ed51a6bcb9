//! The RSS that a model of each size must get under to matter. Every task is one such vector.

use std::ops::Index;

use super::incumbents::{Incumbents, Leader, NO_MODEL};
use crate::subset::criterion::Misfit;

/// One thread's copy. It may lag behind the incumbents, which only keeps more nodes alive.
pub(super) struct Cutoffs<'a> {
    incumbents: &'a Incumbents<'a>,
    version: Option<u64>,
    leaders: Vec<Option<Leader>>,
    extra_columns: usize,
    by_size: Vec<f64>,
}

impl<'a> Cutoffs<'a> {
    pub(super) fn new(incumbents: &'a Incumbents<'a>) -> Self {
        let by_size = vec![NO_MODEL; incumbents.goal.sizes.end() + 1];
        Self { incumbents, version: None, leaders: Vec::new(), extra_columns: 0, by_size }
    }

    /// Updates the cutoffs, for models with this many more columns than terms. Returns whether they
    /// may have changed.
    pub(super) fn refresh(&mut self, extra_columns: usize) -> bool {
        let incumbents = self.incumbents;
        let extra_columns = if incumbents.goal.scoring.is_some() { extra_columns } else { 0 };
        let version = Some(incumbents.version());
        if version != self.version {
            self.leaders = incumbents.models_to_beat();
        } else if extra_columns == self.extra_columns {
            return false;
        }
        (self.version, self.extra_columns) = (version, extra_columns);
        for size in incumbents.goal.sizes.clone() {
            let leader = self.leaders[incumbents.contest_of(size)];
            self.by_size[size] = incumbents.cutoff(leader, size, extra_columns);
        }
        true
    }

    /// The size, the bound and the share by which that is under the cutoff, unless it is above.
    /// A gap must hold for all later cutoffs, and a contest's first leader may set any.
    pub(super) fn open_bound(&self, size: usize, bound: f64) -> Option<(usize, f64, f64)> {
        let gap = match self.leaders[self.incumbents.contest_of(size)] {
            Some(_) => (1.0 - bound / self[size]).max(f64::MIN_POSITIVE),
            None => 1.0,
        };
        (!(bound > self[size])).then_some((size, bound, gap))
    }

    /// The cutoffs of sizes `low..=high` fall by at least this for each further column of a block,
    /// up to `available` columns or until they reach `floor`.
    pub(super) fn fall_per_column(
        &self,
        low: usize,
        high: usize,
        available: usize,
        floor: f64,
    ) -> f64 {
        let Some(scoring) = &self.incumbents.goal.scoring else { return 0.0 };
        let least = self.by_size[low..=high].iter().copied().fold(f64::INFINITY, f64::min);
        let charge = scoring.per_extra_column;
        if !(self.leaders[0].is_some() && least > floor && charge > 0.0 && available > 0) {
            return 0.0;
        }
        // A cutoff is convex in the number of columns, so it lies under its chord.
        let span = match scoring.misfit {
            Misfit::Logarithm { rows } => {
                (rows * (least / floor).ln() / charge).min(available as f64)
            }
            Misfit::Ratio { .. } => 1.0,
        }
        .max(1.0);
        // The shortfall covers the tolerance, which shrinks more slowly than the cutoff.
        0.999 * (least - scoring.misfit.raise(least, -charge * span)) / span
    }
}

impl Index<usize> for Cutoffs<'_> {
    type Output = f64;

    fn index(&self, size: usize) -> &f64 {
        &self.by_size[size]
    }
}
