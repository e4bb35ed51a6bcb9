//! Finding good models early, by adding, removing and swapping terms. Nothing here is trusted:
//! it decides how soon the cutoffs fall, and never what is proved.

use super::Search;
use super::cutoffs::Cutoffs;
use super::tableau::Tableau;

/// Forward selection under a criterion goes this far past its best size.
const FORWARD_PATIENCE: usize = 8;
/// How many sizes a first walk strays from those that matter.
const REACH: usize = 2;
/// The fresh starts of a thorough search.
const RESTARTS: usize = 8;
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
    if search.goal.scoring.is_some() {
        walk.forward_to_best_score();
        walk.improve(walk.size(), walk.size(), REACH);
    } else {
        walk.improve(low, high, REACH);
    }
    walk.fill_missing_sizes();
    let columns = search.space.response();
    if unaided
        || (columns > 100
            && 2 * columns > search.space.reduced.dimension
            && search.space.reduced.ridge == 0.0)
    {
        restart(search);
    }
    walk.last_step
}

/// Walks through all the sizes from several starts. With few rows, the best model often lies
/// beyond a run of worse ones, or needs several terms that do little alone.
fn restart(search: &Search) {
    let (low, high) = (*search.goal.sizes.start(), *search.goal.sizes.end());
    let mut opening = Vec::new();
    for round in (0..RESTARTS).take_while(|_| !search.watch.must_stop()) {
        let mut walk = Walk::new(search);
        // Each start does without the first choices of the starts before it, and every other one
        // without half of the leader as well.
        walk.barred = opening.clone();
        if let Some(leader) = search.incumbents.last_leader().filter(|_| round % 2 == 1) {
            walk.barred.extend(leader.terms.iter().skip(round / 2 % 2).step_by(2));
        }
        walk.forward_to(high);
        opening.extend(walk.tableau.terms.first());
        walk.barred.clear();
        walk.improve(low, high, REACH);
    }
}

/// Offers a model and, if it takes the lead, the good models around it.
pub(super) fn offer_and_improve(search: &Search, terms: Vec<usize>) {
    if search.incumbents.offer(terms.clone()) {
        let mut walk = Walk::new(search);
        if terms.iter().all(|&term| walk.tableau.add(term)) {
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
        while let Some((term, gain)) = self.tableau.best_addition(None, charge, &barred) {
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

    fn forward_to_best_score(&mut self) {
        let goal = self.search.goal;
        let Some(scoring) = &goal.scoring else { return };
        let score = |tableau: &Tableau| {
            scoring.misfit.of(tableau.rss().max(LEAST_CHANGE))
                + scoring.penalty(tableau.terms.len(), tableau.extra_columns())
        };
        let mut best = (self.size(), score(&self.tableau));
        while self.size() < (best.0 + FORWARD_PATIENCE).min(*goal.sizes.end())
            && !self.search.watch.must_stop()
            && self.step_up()
        {
            if score(&self.tableau) < best.1 {
                best = (self.size(), score(&self.tableau));
            }
        }
        (best.0..self.size()).for_each(|_| self.step_down());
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
        let Some((other, gain)) = self.tableau.best_addition(Some(term), charge, &[]) else {
            return false;
        };
        if !(gain > loss + least) {
            return false;
        }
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
        for term in others {
            if terms.len() >= needed || (terms.len() >= low && watch.must_stop()) {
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
