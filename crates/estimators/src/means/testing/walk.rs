//! The running extreme that turns scaled p-values into adjusted ones.

use std::ops::Range;

use sparsebound_core::Cancel;

use super::Method;
use super::line::Line;
use super::probability::Probability;

/// The running minimum of the scaled p-values from the largest down, or for Holm the running
/// maximum from the smallest up.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    line: Line,
    discoveries: usize,
    pub(super) running: Probability,
    cancel: &'a Cancel,
}

impl<'a> Walk<'a> {
    pub(super) fn new(line: Line, discoveries: usize, cancel: &'a Cancel) -> Self {
        let is_holm = line.procedure.method == Method::Holm;
        // Tests that were not given have a p-value of 1, and the last of them has the last rank.
        let last = Probability::new(line.weight).min(Probability::ONE);
        Self { line, discoveries, running: if is_holm { Probability::ZERO } else { last }, cancel }
    }

    pub(super) fn steps_down(&self) -> bool {
        self.line.procedure.method == Method::Holm
    }

    /// The scaled p-value of `key` at `rank`, were it that of the test at rank `of`.
    fn scaled(&self, key: f64, rank: usize, of: usize) -> Probability {
        self.scale(self.line.procedure.statistic.p_of_key(key), rank, of)
    }

    /// Rounding cannot put the result on the other side of the level from the decision at rank `of`.
    #[inline]
    fn scale(&self, p: Probability, rank: usize, of: usize) -> Probability {
        let level = Probability::new(self.line.procedure.level.get());
        let value = p.times(self.line.factor(rank as u64));
        if of <= self.discoveries {
            value.min(level)
        } else {
            value.max(Probability(level.0.next_up())).min(Probability::ONE)
        }
    }

    /// The furthest that the running value could be moved by keys from `largest` to `smallest` at
    /// these `ranks`, which count from 0.
    pub(super) fn bound(&self, [largest, smallest]: [f64; 2], ranks: Range<usize>) -> Probability {
        let (first, last) = (ranks.start + 1, ranks.end);
        if self.steps_down() {
            self.running.max(self.scaled(smallest, first, last))
        } else {
            self.running.min(self.scaled(largest, last, first))
        }
    }

    /// Moves the running value as far as such keys are sure to.
    pub(super) fn assume(&mut self, [largest, smallest]: [f64; 2], ranks: Range<usize>) {
        let (key, rank) =
            if self.steps_down() { (largest, ranks.start) } else { (smallest, ranks.end - 1) };
        self.running = self.bound([key; 2], rank..rank + 1);
    }

    /// Replaces `sorted`, which has `above` keys before it, by their adjusted p-values. Most
    /// stretches cannot move the running value, and one p-value shows it. If it is cancelled it
    /// stops part way.
    pub(super) fn adjust(&mut self, sorted: &mut [f64], above: usize) {
        let (&[largest, .., smallest] | &[largest @ smallest]) = &*sorted else { return };
        let bound = self.bound([largest, smallest], above..above + sorted.len());
        if bound == self.running || sorted.len() == 1 {
            self.running = bound;
            return sorted.fill(bound.0);
        } else if sorted.len() <= self.line.procedure.statistic.batch() {
            return self.adjust_each(sorted, above);
        } else if self.cancel.is_cancelled() {
            return;
        }
        // A power of two leaves no remainder for the vector instructions, but in the last part.
        let (front, back) = sorted.split_at_mut(sorted.len().next_power_of_two() / 2);
        let mut halves = [(above + front.len(), back), (above, front)];
        if self.steps_down() {
            halves.reverse();
        }
        halves.into_iter().for_each(|(above, half)| self.adjust(half, above));
    }

    fn adjust_each(&mut self, sorted: &mut [f64], above: usize) {
        self.line.procedure.statistic.p_of_keys(sorted);
        let mut walk = *self;
        let step = |(value, rank): (&mut f64, usize)| {
            let scaled = walk.scale(Probability(*value), rank, rank);
            walk.running =
                if walk.steps_down() { walk.running.max(scaled) } else { walk.running.min(scaled) };
            *value = walk.running.0;
        };
        let ranks = above + 1..above + 1 + sorted.len();
        let ranked = sorted.iter_mut().zip(ranks);
        if self.steps_down() {
            ranked.for_each(step)
        } else {
            ranked.rev().for_each(step)
        }
        *self = walk;
    }

    /// Lowers the running minimum to that over `sorted`, in whatever order finds it soonest.
    pub(super) fn pass_over(&mut self, sorted: &[f64], above: usize) {
        let Some(&largest) = sorted.first() else { return };
        let bound = self.scaled(largest, above + sorted.len(), above + 1);
        if sorted.last() == Some(&largest) {
            self.running = self.running.min(bound);
        } else if bound < self.running && !self.cancel.is_cancelled() {
            let (front, back) = sorted.split_at(sorted.len() / 2);
            self.pass_over(front, above);
            self.pass_over(back, above + front.len());
        }
    }
}
