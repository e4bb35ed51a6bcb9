//! The best models so far, shared between threads.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Goal;
use crate::subset::reduced::{LEAST_TOLERANCE, Measured, Reduced};

/// However uncertain an RSS is, a model this much worse than it does not tie.
const WIDEST_TIE: f64 = 1e-6;

/// The best model of a contest, as much of it as a cutoff needs.
#[derive(Clone, Copy)]
pub(super) struct Leader {
    /// No lower than the RSS of an exact fit.
    rss: f64,
    penalty: f64,
    tolerance: f64,
}

pub(super) struct Incumbents<'a> {
    reduced: &'a Reduced,
    pub(super) goal: &'a Goal,
    /// For each contest (each size, or the criterion) its leader, then the models that tie with it
    /// and might still be returned.
    contests: Mutex<Vec<Vec<Measured>>>,
    /// Counts changes of leader.
    version: AtomicU64,
    saturated_offers: AtomicU64,
}

impl<'a> Incumbents<'a> {
    pub(super) fn new(reduced: &'a Reduced, goal: &'a Goal) -> Self {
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
    /// ends its contest, since its supersets, which can be countless, all tie with it.
    pub(super) fn saturated_rss(&self) -> f64 {
        self.reduced.full_rss.max(self.reduced.exact_rss) * (1.0 + LEAST_TOLERANCE / 4.0)
    }

    pub(super) fn saturated_offers(&self) -> u64 {
        self.saturated_offers.load(Ordering::Relaxed)
    }

    pub(super) fn leaders(&self) -> Vec<Option<Leader>> {
        self.contests().iter().map(|models| models.first().map(|m| self.leader(m))).collect()
    }

    fn leader(&self, model: &Measured) -> Leader {
        let penalty = self.penalty(model.size(), model.extra_columns());
        Leader { rss: model.rss.max(self.reduced.exact_rss), penalty, tolerance: model.tolerance }
    }

    fn penalty(&self, size: usize, extra_columns: usize) -> f64 {
        self.goal.scoring.as_ref().map_or(0.0, |scoring| scoring.penalty(size, extra_columns))
    }

    /// The RSS at which a model of this shape equals `leader`, and the tolerance on that.
    pub(super) fn rss_to_equal(&self, leader: Leader, size: usize, extra: usize) -> (f64, f64) {
        let rss = self.goal.scoring.as_ref().map_or(leader.rss, |scoring| {
            scoring.misfit.raise(leader.rss, leader.penalty - self.penalty(size, extra))
        });
        (rss, leader.tolerance * rss.max(leader.rss))
    }

    /// How far `model` is behind `leader`, in tolerances.
    fn lag(&self, leader: Leader, model: &Measured) -> f64 {
        let (rss, tolerance) = self.rss_to_equal(leader, model.size(), model.extra_columns());
        (model.rss.max(self.reduced.exact_rss) - rss) / tolerance
    }

    /// Measures a subset and keeps it if it leads or ties. Returns whether it took the lead.
    pub(super) fn offer(&self, mut terms: Vec<usize>) -> bool {
        terms.sort_unstable();
        let contest = self.contest_of(terms.len());
        if !self.goal.sizes.contains(&terms.len())
            || self.contests()[contest].iter().any(|known| known.terms == terms)
        {
            return false;
        }
        let Some(model) = self.reduced.measure(terms) else { return false };
        if model.rss <= self.saturated_rss() {
            self.saturated_offers.fetch_add(1, Ordering::Relaxed);
        }
        let models = &mut self.contests()[contest];
        let leads = models.first().is_none_or(|first| self.lag(self.leader(first), &model) < 0.0);
        models.insert(if leads { 0 } else { 1 }, model);
        self.discard_losers(models);
        if leads {
            self.version.fetch_add(1, Ordering::Release);
        }
        leads
    }

    /// Keeps the leader, and each tie that comes in order before all the better models.
    fn discard_losers(&self, models: &mut Vec<Measured>) {
        let leader = self.leader(&models[0]);
        let tie = (WIDEST_TIE / leader.tolerance).min(0.25);
        let mut ties = models.split_off(1);
        ties.sort_by(|a, b| self.lag(leader, a).total_cmp(&self.lag(leader, b)));
        for model in ties.into_iter().filter(|model| self.lag(leader, model) <= tie) {
            if models.iter().all(|kept| (model.size(), &model.terms) < (kept.size(), &kept.terms)) {
                models.push(model);
            }
        }
    }

    /// From each contest that has a model, the first in order of those that tie for the lead.
    pub(super) fn winners(&self) -> Vec<Measured> {
        self.contests().iter().filter_map(|models| models.last().cloned()).collect()
    }
}
