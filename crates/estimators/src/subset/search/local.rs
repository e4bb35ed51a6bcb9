//! Finding good models early, by adding, removing and swapping terms. Nothing here is trusted:
//! it decides how soon the cutoffs fall, and never what is proved.

use super::Search;
use super::cutoffs::Cutoffs;
use super::tableau::Tableau;
use crate::subset::criterion::Scoring;

/// Stepwise selection under a criterion goes this far past its best size.
const PATIENCE: usize = 8;
/// How many sizes a first walk strays from those that matter.
const REACH: usize = 2;

/// The rounds of a thorough search.
const SHAKES: usize = 7;
/// A stopped search tries this many more terms, one by one, to have some model to return.
const TRIES_PAST_A_LIMIT: usize = 32;
/// A change in RSS smaller than this may be the tableau's rounding.
const LEAST_CHANGE: f64 = 1e-14;

/// Gives every contest a leader if it can, and returns a first price for the largest size.
///
/// The effort is greater where the tree is unlikely to make up for a poor start, above all where
/// some sizes will get no tree (`unaided`).
pub(super) fn start(search: &Search, unaided: bool) -> f64 {
    let (low, high) = (*search.goal.sizes.start(), *search.goal.sizes.end());
    search.incumbents.offer(Vec::new());
    let mut walk = Walk::new(search);
    walk.forward_to(low);
    if let Some(scoring) = &search.goal.scoring {
        walk.seek_best_score(scoring, true);
        walk.improve(walk.size(), walk.size(), REACH);
        // With few rows to spare, the score often has a second minimum near the full model.
        let is_tight = 4 * search.space.response() > 3 * search.space.reduced.dimension;
        if is_tight && high == search.space.candidates.len() && search.space.reduced.ridge == 0.0 {
            walk.forward_to(high);
            walk.seek_best_score(scoring, false);
            walk.improve(walk.size(), walk.size(), REACH);
        }
    } else {
        walk.improve(low, high, REACH);
    }
    walk.fill_missing_sizes();
    let price = walk.last_step;
    let columns = search.space.response();
    if unaided
        || (columns > 100
            && 2 * columns > search.space.reduced.dimension
            && search.space.reduced.ridge == 0.0)
    {
        walk.shake();
    }
    price
}

/// Offers a model and, if it takes the lead, the good models around it.
pub(super) fn offer_and_improve(search: &Search, terms: Vec<usize>) {
    if search.incumbents.offer(terms.clone()) {
        let mut walk = Walk::new(search);
        if walk.go_to(&terms) {
            walk.improve(terms.len(), terms.len(), 1);
        }
    }
}

struct Walk<'a> {
    search: &'a Search<'a>,
    tableau: Tableau<'a>,
    cutoffs: Cutoffs<'a>,
    /// Terms that may not be added for now.
    barred: Vec<usize>,
    /// What the latest term added within the goal's sizes took off the RSS.
    last_step: f64,
}

impl<'a> Walk<'a> {
    fn new(search: &'a Search<'a>) -> Self {
        let cutoffs = Cutoffs::new(search.incumbents);
        let tableau = Tableau::empty(search.space, search.goal.max_columns);
        Self { search, tableau, cutoffs, barred: Vec::new(), last_step: LEAST_CHANGE }
    }

    fn size(&self) -> usize {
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

    fn step_down(&mut self) {
        let charge = self.charge();
        let net_loss = |&term: &usize| {
            (term, self.tableau.loss(term) - charge * (self.search.space.width(term) - 1) as f64)
        };
        let weakest = self.tableau.terms.iter().map(net_loss).min_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((term, _)) = weakest {
            self.tableau.remove(term);
        }
    }

    fn forward_to(&mut self, size: usize) {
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
    fn seek_best_score(&mut self, scoring: &Scoring, forward: bool) {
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
    fn go_to(&mut self, terms: &[usize]) -> bool {
        for term in self.tableau.terms.clone().into_iter().filter(|term| !terms.contains(term)) {
            self.tableau.remove(term);
        }
        terms.iter().all(|&term| self.tableau.terms.contains(&term) || self.tableau.add(term))
    }

    /// Leaves the leader's neighbourhood several times, by overshooting in size and by barring a
    /// part of it. With few rows, the best model often needs several terms that do little alone.
    fn shake(&mut self) {
        let Search { goal, incumbents, watch, space, .. } = self.search;
        let (low, high) = goal.sizes.clone().into_inner();
        let rows = space.reduced.dimension;
        for round in (0..SHAKES).take_while(|_| !watch.must_stop()) {
            let Some(leader) = incumbents.last_leader() else { return };
            let size = leader.size();
            self.go_to(&leader.terms);
            self.bar_part(round);
            self.forward_to(size);
            self.barred.clear();
            let beyond = if round == 0 { high + high / 2 } else { size + size / 3 + 2 };
            self.forward_to(beyond.min(high.max(2 * rows / 3)));
            while self.size() > high && !watch.must_stop() {
                self.step_down();
            }
            if let Some(scoring) = &goal.scoring {
                self.swap();
                self.seek_best_score(scoring, false);
                self.improve(self.size(), self.size(), 1);
            } else {
                self.improve(low, high, 1);
            }
        }
    }

    /// Removes and bars nothing in round 0, then the weaker half, the stronger half, and parts
    /// taken evenly from both.
    fn bar_part(&mut self, round: usize) {
        let mut ranked: Vec<_> =
            self.tableau.terms.iter().map(|&term| (self.tableau.loss(term), term)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_barred = |&place: &usize| match round {
            0 => false,
            1 => 2 * place < ranked.len(),
            2 => 2 * place >= ranked.len(),
            3 | 4 => place % 2 == round % 2,
            _ => (place % 3 == round % 3) == (round / 3).is_multiple_of(2),
        };
        self.barred = (0..ranked.len()).filter(is_barred).map(|place| ranked[place].1).collect();
        self.barred.iter().for_each(|&term| self.tableau.remove(term));
    }

    /// Swaps one term for another while that helps.
    fn swap(&mut self) {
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
    fn improve(&mut self, mut low: usize, mut high: usize, reach: usize) {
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

    /// Extends the largest model to the sizes that the tableau did not reach, for lack of digits,
    /// of any gain or of time. Narrow terms go first, which leaves room for the most.
    fn fill_missing_sizes(&self) {
        let Search { incumbents, space, goal, watch, .. } = self.search;
        let (low, high) = (*goal.sizes.start(), *goal.sizes.end());
        let leader = incumbents.last_leader();
        let needed = if goal.scoring.is_some() { low } else { high };
        if leader.as_ref().is_some_and(|model| model.size() >= needed) {
            return;
        }
        let mut terms = leader.map_or_else(|| self.tableau.terms.clone(), |model| model.terms);
        let mut others = space.candidates.clone();
        others.retain(|term| !terms.contains(term));
        others.sort_by_key(|&term| space.width(term));
        // Measuring them one at a time is slow, and seldom needed.
        let wanted = low.saturating_sub(terms.len()).min(others.len());
        if wanted > 0 && incumbents.offer([&terms[..], &others[..wanted]].concat()) {
            terms.extend(others.drain(..wanted));
        }
        for (tried, term) in others.into_iter().enumerate() {
            let may_stop = terms.len() >= low || tried >= TRIES_PAST_A_LIMIT;
            if terms.len() >= needed || (may_stop && watch.must_stop()) {
                break;
            }
            terms.push(term);
            terms.sort_unstable();
            if !incumbents.offer(terms.clone())
                && (terms.len() >= low || space.reduced.measure(terms.clone()).is_none())
            {
                terms.retain(|&other| other != term);
            }
        }
    }
}
