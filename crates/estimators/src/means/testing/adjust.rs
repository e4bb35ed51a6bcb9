//! Adjusted p-values: the least level at which each test would be a discovery.

use sparsebound_core::{Cancel, Cancelled};

use super::line::Line;
use super::probability::Probability;
use super::{Method, Procedure};
use crate::means::vector::{Band, Bands};

/// An adjusted p-value for each value, in their order, and NaN for a missing one.
#[derive(Clone, Debug, PartialEq)]
pub struct Adjusted(Vec<f64>);

impl Adjusted {
    /// The one at `place`.
    ///
    /// # Panics
    /// If there is no such place.
    pub fn at(&self, place: usize) -> Probability {
        Probability(self.0[place])
    }

    /// Each in turn.
    pub fn iter(&self) -> impl Iterator<Item = Probability> + '_ {
        self.0.iter().copied().map(Probability)
    }

    /// All of them, with 0 for those below the smallest double. Nothing is copied.
    pub fn into_values(self) -> Vec<f64> {
        self.map(Probability::get)
    }

    /// Their natural logarithms, which do not underflow. Nothing is copied.
    pub fn into_logs(self) -> Vec<f64> {
        self.map(Probability::ln)
    }

    fn map(mut self, map: impl Fn(Probability) -> f64) -> Vec<f64> {
        self.0.iter_mut().for_each(|value| *value = map(Probability(*value)));
        self.0
    }
}

/// What the decisions leave behind, from which the adjusted p-values can be had later.
#[derive(Clone, Copy, Debug)]
pub struct Adjuster {
    pub(super) line: Line,
    pub(super) discoveries: usize,
}

impl Adjuster {
    /// The procedure that decided.
    pub fn procedure(&self) -> Procedure {
        self.line.procedure
    }

    /// Storey's estimate of the share of nulls, if that was the method.
    pub fn null_share(&self) -> Option<f64> {
        (self.line.procedure.method == Method::Storey).then_some(self.line.weight)
    }

    /// The adjusted p-values of `values`, which must be those that were decided. One is at most the
    /// level exactly if its test is a discovery.
    ///
    /// # Errors
    /// If it is cancelled.
    pub fn adjusted(&self, values: &[f64], cancel: &Cancel) -> Result<Adjusted, Cancelled> {
        let key = self.line.procedure.statistic.key();
        let mut keys = Vec::with_capacity(values.len());
        for chunk in values.chunks(1 << 16) {
            cancel.check()?;
            keys.extend(chunk.iter().map(|&value| key.of(value)));
        }
        let mut walk = Walk::new(self.line, self.discoveries, cancel);
        let bands = Bands::new(values, key, cancel)?;
        bands.rewrite(&mut keys, walk.steps_down(), cancel, |Band { ranks, sorted, .. }| {
            // One key that stands for a tie takes the rank at which the walk meets the tie.
            walk.adjust(
                sorted,
                if walk.steps_down() { ranks.start } else { ranks.end - sorted.len() },
            );
        })?;
        Ok(Adjusted(keys))
    }
}

/// The running minimum of the scaled p-values from the largest down, or for Holm the running
/// maximum from the smallest up.
pub(super) struct Walk<'a> {
    line: Line,
    discoveries: usize,
    running: Probability,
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

    /// The scaled p-value of `key` at `rank`, were it that of the test at rank `of`. Rounding cannot
    /// put it on the other side of the level from that test's decision.
    fn scaled(&self, key: f64, rank: usize, of: usize) -> Probability {
        let procedure = &self.line.procedure;
        let level = Probability::new(procedure.level.get());
        let value = procedure.statistic.p_of_key(key).times(self.line.factor(rank as u64));
        if of <= self.discoveries {
            value.min(level)
        } else {
            value.max(Probability(level.0.next_up())).min(Probability::ONE)
        }
    }

    /// Replaces `sorted`, which has `above` keys before it, by their adjusted p-values. Most
    /// stretches cannot move the running value, and one p-value shows it. If it is cancelled it
    /// stops part way.
    pub(super) fn adjust(&mut self, sorted: &mut [f64], above: usize) {
        let (&[largest, .., smallest] | &[largest @ smallest]) = &*sorted else { return };
        let (first, last) = (above + 1, above + sorted.len());
        let bound = if self.steps_down() {
            self.running.max(self.scaled(smallest, first, last))
        } else {
            self.running.min(self.scaled(largest, last, first))
        };
        if bound == self.running || sorted.len() == 1 {
            self.running = bound;
            return sorted.fill(bound.0);
        } else if self.cancel.is_cancelled() {
            return;
        }
        let (front, back) = sorted.split_at_mut(sorted.len() / 2);
        let mut halves = [(above + front.len(), back), (above, front)];
        if self.steps_down() {
            halves.reverse();
        }
        halves.into_iter().for_each(|(above, half)| self.adjust(half, above));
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
