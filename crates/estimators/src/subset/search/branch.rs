//! How to divide a node, or shrink one whose columns are dependent.

use super::Search;
use super::node::{Column, Node};
use super::relaxation::{Relaxation, Side};

/// Two residuals within this squared angle of each other are the same column.
const SAME_COLUMN: f64 = 1e-26;

impl Node {
    /// Keeps the sizes up to `middle`, and returns the rest.
    pub(super) fn split_sizes(&mut self, middle: usize, spares: &mut Vec<Relaxation>) -> Self {
        let mut upper = self.fork(spares);
        self.high = middle;
        upper.low = self.high + 1;
        upper
    }

    /// Keeps the models with `term`, and returns those without. `None` if there are neither.
    pub(super) fn branch_on(&mut self, term: usize, spares: &mut Vec<Relaxation>) -> Option<Self> {
        // Done now, so that both children share the work.
        self.update_residuals()?;
        let mut without = self.fork(spares);
        without.fix(term, Side::Out);
        self.fix(term, Side::In);
        Some(without)
    }

    /// The term that the relaxation leans on most.
    pub(super) fn strongest_term(&self) -> usize {
        self.best_term(self.relaxation.iter().flat_map(|relaxation| relaxation.branching_scores()))
    }

    /// About the term that would lower the RSS most. Needs the residuals to be up to date.
    pub(super) fn best_single_term(&self) -> usize {
        let residuals = self.residuals();
        let gain = |column: &Column| {
            let product = residuals.product(column.slot, residuals.columns() - 1);
            product * product / (residuals.squared_length(column.slot) + column.noise)
        };
        self.best_term(self.free.iter().map(gain))
    }

    /// The term whose columns have the highest total score.
    fn best_term(&self, scores: impl Iterator<Item = f64>) -> usize {
        let scored = self.free.iter().map(|column| column.term).zip(scores);
        let highest =
            |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
        let first = (self.free[0].term, 0.0);
        if self.free_extra_columns() == 0 {
            return scored.fold(first, highest).0;
        }
        let mut scored: Vec<_> = scored.collect();
        scored.sort_unstable_by_key(|&(term, _)| term);
        let total =
            |block: &[(usize, f64)]| (block[0].0, block.iter().map(|column| column.1).sum());
        scored.chunk_by(|a, b| a.0 == b.0).map(total).fold(first, highest).0
    }

    /// A term of the `relation` that no winning model of the node holds: one that the forced terms
    /// explain, or the later of two that stand in for each other exactly.
    pub(super) fn redundant_term(
        &self,
        search: &Search,
        relation: &[(usize, f64)],
    ) -> Option<usize> {
        let last = self.free[relation.last()?.0];
        if self.residuals().squared_length(last.slot) <= last.noise * last.noise {
            return Some(last.term);
        }
        let [(first, _), _] = *relation else { return None };
        let pair = [self.free[first], last];
        // The later one's models tie with the earlier's, so they can be runners-up.
        if search.goal.top > 1 || pair.iter().any(|column| search.space.width(column.term) > 1) {
            return None;
        }
        let mut panel = self.residuals().gather(pair.iter().map(|column| column.slot));
        panel.normalise(1);
        panel.regress_out(0);
        (panel.squared_length(1) <= SAME_COLUMN).then_some(pair[0].term.max(pair[1].term))
    }
}
