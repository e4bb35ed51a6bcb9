//! The best models so far, shared between threads.
//!
//! Models compete in *contests*: one for each size, or a single one under a criterion.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Goal;
use crate::subset::reduced::{LEAST_TOLERANCE, Measured, Reduced};

/// A cutoff above any RSS, which is a share of the total sum of squares.
const ANY_MODEL: f64 = 2.0;
/// A cutoff below any RSS.
pub(super) const NO_MODEL: f64 = -1.0;
/// However uncertain an RSS is, a model this much worse than it does not tie.
const WIDEST_TIE: f64 = 1e-6;

/// A model to beat, as much of it as a cutoff needs.
#[derive(Clone, Copy)]
pub(super) struct Leader {
    /// No lower than the RSS of an exact fit.
    rss: f64,
    penalty: f64,
    tolerance: f64,
}

pub(super) struct Incumbents<'a> {
    reduced: &'a Reduced<'a>,
    pub(super) goal: &'a Goal,
    /// For each contest, best first: the top models, then any ties that might yet be returned.
    contests: Mutex<Vec<Vec<Measured>>>,
    /// Counts changes among the top models.
    version: AtomicU64,
    saturated_offers: AtomicU64,
}

/// The order in which ties are broken.
fn comes_before(a: &Measured, b: &Measured) -> bool {
    (a.size(), &a.terms) < (b.size(), &b.terms)
}

impl<'a> Incumbents<'a> {
    pub(super) fn new(reduced: &'a Reduced<'a>, goal: &'a Goal) -> Self {
        let count = if goal.scoring.is_some() { 1 } else { goal.sizes.end() + 1 };
        let contests = Mutex::new(vec![Vec::new(); count]);
        Self { reduced, goal, contests, version: 0.into(), saturated_offers: 0.into() }
    }

    fn contests(&self) -> MutexGuard<'_, Vec<Vec<Measured>>> {
        self.contests.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn contest_of(&self, size: usize) -> usize {
        if self.goal.scoring.is_some() { 0 } else { size }
    }

    pub(super) fn version(&self) -> u64 {
        self.version.load(Ordering::Acquire)
    }

    /// No model can be more than a tie under this RSS. A model that reaches it is *saturated*: it
    /// needs no rivals ruled out, which matters since all of its supersets tie with it.
    fn saturated_rss(&self) -> f64 {
        self.reduced.full_rss.max(self.reduced.exact_rss) * (1.0 + LEAST_TOLERANCE / 4.0)
    }

    pub(super) fn saturated_offers(&self) -> u64 {
        self.saturated_offers.load(Ordering::Relaxed)
    }

    /// For each contest, the last of the top models, once there are enough.
    pub(super) fn models_to_beat(&self) -> Vec<Option<Leader>> {
        let last = |models: &Vec<Measured>| models.get(self.goal.top - 1).map(|m| self.leader(m));
        self.contests().iter().map(last).collect()
    }

    /// The best model under the criterion, or of the largest size that has one.
    pub(super) fn last_leader(&self) -> Option<Measured> {
        self.contests().iter().rev().find_map(|models| models.first().cloned())
    }

    pub(super) fn leader(&self, model: &Measured) -> Leader {
        let penalty = self.penalty(model.size(), model.extra_columns());
        Leader { rss: model.rss.max(self.reduced.exact_rss), penalty, tolerance: model.tolerance }
    }

    fn penalty(&self, size: usize, extra_columns: usize) -> f64 {
        self.goal.scoring.as_ref().map_or(0.0, |scoring| scoring.penalty(size, extra_columns))
    }

    /// The RSS at which a model of this shape equals `leader`, and the tolerance on that.
    fn rss_to_equal(&self, leader: Leader, size: usize, extra_columns: usize) -> (f64, f64) {
        let rss = self.goal.scoring.as_ref().map_or(leader.rss, |scoring| {
            scoring.misfit.raise(leader.rss, leader.penalty - self.penalty(size, extra_columns))
        });
        (rss, leader.tolerance * rss.max(leader.rss))
    }

    /// The RSS above which a model of this shape cannot matter. Ties stay under it.
    pub(super) fn cutoff(&self, leader: Option<Leader>, size: usize, extra_columns: usize) -> f64 {
        match leader.map(|leader| self.rss_to_equal(leader, size, extra_columns)) {
            None => ANY_MODEL,
            Some((rss, _)) if rss <= self.saturated_rss() => NO_MODEL,
            Some((rss, tolerance)) => (rss + tolerance).min(f64::MAX),
        }
    }

    /// How far `model` is behind `other`; up to 1, they tie.
    fn lag(&self, model: &Measured, other: &Measured) -> f64 {
        let (rss, tolerance) =
            self.rss_to_equal(self.leader(other), model.size(), model.extra_columns());
        let tie = tolerance * (WIDEST_TIE / other.tolerance).min(0.25);
        (model.rss.max(self.reduced.exact_rss) - rss) / tie.min(f64::MAX)
    }

    /// Measures a subset and keeps it if it may be returned. Returns whether it took the lead.
    pub(super) fn offer(&self, mut terms: Vec<usize>) -> bool {
        terms.sort_unstable();
        let contest = self.contest_of(terms.len());
        let holds = |models: &[Measured], terms: &[usize]| models.iter().any(|m| m.terms == terms);
        if !self.goal.sizes.contains(&terms.len()) || holds(&self.contests()[contest], &terms) {
            return false;
        }
        let measured = self.reduced.measure(terms).filter(|m| m.columns <= self.goal.max_columns);
        let Some(model) = measured else { return false };
        if model.rss <= self.saturated_rss() {
            self.saturated_offers.fetch_add(1, Ordering::Relaxed);
        }
        let models = &mut self.contests()[contest];
        // Another thread may have offered it meanwhile.
        if holds(models, &model.terms) {
            return false;
        }
        let place = models.partition_point(|other| self.lag(&model, other) >= 0.0);
        models.insert(place, model);
        self.discard_losers(models);
        if place < self.goal.top {
            self.version.fetch_add(1, Ordering::Release);
        }
        place == 0
    }

    /// Past the top, keeps only ties that enough better models do not also come before.
    fn discard_losers(&self, models: &mut Vec<Measured>) {
        let top = self.goal.top;
        for model in models.split_off(top.min(models.len())) {
            if self.lag(&model, &models[top - 1]) <= 1.0
                && models.iter().filter(|better| comes_before(better, &model)).count() < top
            {
                models.push(model);
            }
        }
    }

    /// The top models of each contest. Each rank goes to the first in order of those that tie with
    /// the best that is left, so the order in which they were found does not matter.
    pub(super) fn winners(&self) -> Vec<Vec<Measured>> {
        let rank = |models: &Vec<Measured>| {
            let mut left = models.clone();
            let next = || {
                let best = left.first()?;
                let ties = (0..left.len()).take_while(|&i| self.lag(&left[i], best) <= 1.0);
                let first =
                    ties.fold(0, |a, b| if comes_before(&left[b], &left[a]) { b } else { a });
                Some(left.remove(first))
            };
            std::iter::from_fn(next).take(self.goal.top).collect()
        };
        self.contests().iter().map(rank).collect()
    }
}
