//! The moves of the local search: adding, removing and swapping terms.

use super::Search;
use super::cutoffs::Cutoffs;
use super::tableau::Tableau;
use crate::subset::criterion::Scoring;

/// Stepwise selection under a criterion goes this far past its best size.
const PATIENCE: usize = 8;
/// A change in RSS smaller than this may be the tableau's rounding.
const LEAST_CHANGE: f64 = 1e-14;

pub(super) struct Walk<'a> {
    pub(super) search: &'a Search<'a>,
    pub(super) tableau: Tableau<'a>,
    cutoffs: Cutoffs<'a>,
    /// Terms that may not be added for now.
    pub(super) barred: Vec<usize>,
    /// What the latest term added within the goal's sizes took off the RSS.
    pub(super) last_step: f64,
}

impl<'a> Walk<'a> {
    pub(super) fn new(search: &'a Search<'a>) -> Self {
        let cutoffs = Cutoffs::new(search.incumbents);
        let tableau = Tableau::empty(search.space, search.goal.max_columns);
        Self { search, tableau, cutoffs, barred: Vec::new(), last_step: LEAST_CHANGE }
    }

    pub(super) fn size(&self) -> usize {
        self.tableau.terms.len()
    }

    /// What the criterion charges for a block's extra column, in RSS.
    fn charge(&self) -> f64 {
        let rss = self.tableau.rss().max(0.0);
        let scoring = self.search.goal.scoring.as_ref().filter(|_| self.search.space.has_blocks());
        scoring.map_or(0.0, |s| s.misfit.raise(rss, s.per_extra_column) - rss)
    }

    fn step_up(&mut self) -> bool {
        let (charge, mut barred) = (self.charge(), self.barred.clone());
        while let Some((term, gain)) = self.tableau.best_addition(None, charge, &barred, f64::MIN) {
            if self.tableau.add(term) {
                if self.size() <= *self.search.goal.sizes.end() {
                    self.last_step = gain.max(LEAST_CHANGE);
                }
                return true;
            }
            barred.push(term);
            if barred.len() > self.barred.len() + 16 {
                break;
            }
        }
        false
    }

    pub(super) fn step_down(&mut self) {
        let charge = self.charge();
        let net_loss = |&term: &usize| {
            (term, self.tableau.loss(term) - charge * (self.search.space.width(term) - 1) as f64)
        };
        let weakest = self.tableau.terms.iter().map(net_loss).min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((term, _)) = weakest {
            self.tableau.remove(term);
        }
    }

    pub(super) fn forward_to(&mut self, size: usize) {
        while self.size() < size && !self.search.watch.must_stop() && self.step_up() {}
    }

    /// The criterion's score of the model, or infinity if it has the wrong size.
    fn score(&self, scoring: &Scoring) -> f64 {
        match self.search.goal.sizes.contains(&self.size()) {
            true => {
                scoring.misfit.of(self.tableau.rss().max(LEAST_CHANGE))
                    + scoring.penalty(self.size(), self.tableau.extra_columns())
            }
            false => f64::INFINITY,
        }
    }

    /// Steps forward, or back, until the score has not fallen for a while, and returns to its best.
    pub(super) fn seek_best_score(&mut self, scoring: &Scoring, forward: bool) {
        let (low, high) = self.search.goal.sizes.clone().into_inner();
        let (mut best, mut terms) = (self.score(scoring), self.tableau.terms.clone());
        while self.size().abs_diff(terms.len()) < PATIENCE && !self.search.watch.must_stop() {
            if forward && self.size() < high && self.step_up() {
            } else if !forward && self.size() > low {
                self.step_down();
            } else {
                break;
            }
            if self.score(scoring) <= best {
                (best, terms) = (self.score(scoring), self.tableau.terms.clone());
            }
        }
        self.go_to(&terms);
    }

    /// Returns whether it got there.
    pub(super) fn go_to(&mut self, terms: &[usize]) -> bool {
        for term in self.tableau.terms.clone().into_iter().filter(|term| !terms.contains(term)) {
            self.tableau.remove(term);
        }
        terms.iter().all(|&term| self.tableau.terms.contains(&term) || self.tableau.add(term))
    }

    /// Swaps one term for another while that helps.
    pub(super) fn swap(&mut self) {
        let mut unimproved = 0;
        // The cap matters only when rounding makes the tableau cycle.
        for turn in 0..16 * self.size() {
            if unimproved >= self.size() || self.search.watch.must_stop_at(16 * turn) {
                return;
            }
            let improved = self.replace(self.tableau.terms[turn % self.size()]);
            unimproved = if improved { 0 } else { unimproved + 1 };
        }
    }

    fn replace(&mut self, term: usize) -> bool {
        let charge = self.charge();
        let cost = |tableau: &Tableau| tableau.rss() + charge * tableau.extra_columns() as f64;
        let before = cost(&self.tableau);
        let least = LEAST_CHANGE.max(1e-9 * before);
        let loss = self.tableau.loss(term) - charge * (self.search.space.width(term) - 1) as f64;
        let Some((other, _)) = self.tableau.best_addition(Some(term), charge, &[], loss + least)
        else {
            return false;
        };

        self.tableau.remove(term);
        if self.tableau.add(other) {
            if cost(&self.tableau) < before - least {
                return true;
            }
            self.tableau.remove(other);
        }
        self.tableau.add(term);
        false
    }

    /// Swaps, and offers the result. Returns whether it took the lead.
    fn settle(&mut self) -> bool {
        self.swap();
        self.cutoffs.refresh(self.tableau.extra_columns());
        self.search.goal.sizes.contains(&self.size())
            && self.tableau.rss() < self.cutoffs[self.size()] + LEAST_CHANGE
            && self.search.incumbents.offer(self.tableau.terms.clone())
    }

    /// Walks up and down through sizes `low..=high`, and `reach` beyond them or any new leader,
    /// until a round finds nothing.
    pub(super) fn improve(&mut self, mut low: usize, mut high: usize, reach: usize) {
        let top = self.search.goal.sizes.end() + reach;
        self.settle();
        loop {
            let mut leaders = Vec::new();
            // Each loop is counted, since a failed swap can lose a term to rounding.
            for size in self.size()..top {
                if size >= high + reach || self.search.watch.must_stop() || !self.step_up() {
                    break;
                }
                if self.settle() {
                    high = high.max(self.size());
                    leaders.push(self.size());
                }
            }
            let found_going_up = leaders.len();
            while self.size() > low.saturating_sub(reach) && !self.search.watch.must_stop() {
                self.step_down();
                if self.settle() {
                    low = low.min(self.size());
                    leaders.push(self.size());
                }
            }
            // The way down has already tried what the way up found.
            let new = &leaders[found_going_up..];
            let (Some(&largest), Some(&smallest)) = (new.first(), new.last()) else { return };
            (low, high) = (smallest, largest);
        }
    }

    /// Offers the models that are one removal, swap or addition away and may be runners-up.
    pub(super) fn offer_neighbours(&mut self) {
        self.offer_additions();
        for term in self.tableau.terms.clone() {
            self.tableau.remove(term);
            self.search.incumbents.offer(self.tableau.terms.clone());
            self.offer_additions();
            self.tableau.add(term);
        }
    }

    fn offer_additions(&mut self) {
        let Search { goal, incumbents, watch, .. } = self.search;
        let (size, charge, mut tried) = (self.size() + 1, self.charge(), Vec::new());
        while goal.sizes.contains(&size) && tried.len() <= goal.top && !watch.must_stop() {
            self.cutoffs.refresh(self.tableau.extra_columns());
            let needed = self.tableau.rss() - self.cutoffs[size];
            let Some((term, _)) = self.tableau.best_addition(None, charge, &tried, needed) else {
                return;
            };
            incumbents.offer([&self.tableau.terms[..], &[term]].concat());
            tried.push(term);
        }
    }
}
