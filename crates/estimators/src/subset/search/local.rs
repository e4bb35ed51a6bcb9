//! Finding good models early, by local search. Nothing here is trusted: it decides how soon the
//! cutoffs fall, and never what is proved.

use std::collections::HashSet;

use super::walk::Walk;
use super::{Goal, Search};
use crate::subset::reduced::Reduced;

/// How many sizes a first walk strays from those that matter.
const REACH: usize = 2;
/// The rounds of a thorough search.
const SHAKES: usize = 7;
/// A stopped search tries this many more terms, one by one, to have some model to return.
const TRIES_PAST_A_LIMIT: usize = 32;
/// The most models of a contest around which runners-up are sought.
const MOST_VISITS: usize = 32;

/// Gives every contest a leader if it can, and returns a first price for the largest size.
///
/// The effort is greater where the tree is unlikely to make up for a poor start, above all where
/// some sizes will get no tree (`unaided`).
pub(super) fn start(search: &Search, unaided: bool) -> f64 {
    let (low, high) = (*search.goal.sizes.start(), *search.goal.sizes.end());
    let (columns, rows) = (search.space.response(), search.space.reduced.dimension);
    let has_ridge = search.space.reduced.ridge > 0.0;
    search.incumbents.offer(Vec::new());
    let mut walk = Walk::new(search);
    walk.forward_to(low);
    if let Some(scoring) = &search.goal.scoring {
        walk.seek_best_score(scoring, true);
        walk.improve(walk.size(), walk.size(), REACH);
        // With few rows to spare, the score often has a second minimum near the full model.
        if 4 * columns > 3 * rows && high == search.space.candidates.len() && !has_ridge {
            walk.forward_to(high);
            walk.seek_best_score(scoring, false);
            walk.improve(walk.size(), walk.size(), REACH);
        }
    } else {
        walk.improve(low, high, REACH);
    }
    walk.fill_missing_sizes();
    let price = walk.last_step;
    if unaided || (columns > 100 && 2 * columns > rows && !has_ridge) {
        walk.shake();
    }
    if unaided && search.goal.top > 1 {
        walk.collect_runners_up();
    }
    price
}

/// The candidates from which a search that has stopped before its start makes a model.
pub(super) fn last_resort(reduced: &Reduced, goal: &Goal) -> Vec<usize> {
    let mut terms = reduced.candidates.clone();
    terms.sort_by_key(|&term| reduced.terms.width(term));
    terms.truncate(goal.sizes.start() + TRIES_PAST_A_LIMIT);
    terms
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

impl Walk<'_> {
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

    /// Offers the neighbours of each contest's top models, best first. With no tree, the runners-up
    /// would otherwise be only those that the walks happened to pass.
    fn collect_runners_up(&mut self) {
        let Search { incumbents, watch, .. } = self.search;
        let mut visited = HashSet::new();
        for _ in 0..MOST_VISITS {
            for models in incumbents.winners() {
                if watch.must_stop() {
                    return;
                }
                if let Some(model) =
                    models.into_iter().find(|model| !visited.contains(&model.terms))
                {
                    if self.go_to(&model.terms) {
                        self.offer_neighbours();
                    }
                    visited.insert(model.terms);
                }
            }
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
