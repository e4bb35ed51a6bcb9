//! What the relaxation charges: the slope of the line that it sets under the models' RSS.

use super::cutoffs::Cutoffs;
use super::node::Node;

/// Far below any RSS that is not an exact fit, and far from underflow.
const LEAST_PRICE: f64 = 1e-40;
/// One line serves a range of sizes while their cutoffs are within this many prices of it.
const MOST_SAG: f64 = 0.12;
/// The factor by which one sweep may move the price away from the chord.
const LARGEST_STEP: f64 = 1.5;
/// A relative change in the price that hardly counts.
const STEADY: f64 = 0.05;

/// The sizes `low..=high` of a node with this many forced terms.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub(super) forced: usize,
    pub(super) low: usize,
    pub(super) high: usize,
}

impl Sizes {
    /// The slope between the cutoffs at the two ends, if there are two.
    fn chord(self, cutoffs: &Cutoffs) -> Option<f64> {
        let steps = (self.high - self.low) as f64;
        (steps > 0.0).then(|| (cutoffs[self.low] - cutoffs[self.high]) / steps)
    }

    /// The last size of the lower half, if the cutoffs sag too far for one line to serve them all.
    pub(super) fn split(self, cutoffs: &Cutoffs) -> Option<usize> {
        let slope = self.chord(cutoffs)?;
        let sag =
            |size: usize| cutoffs[self.low] - slope * (size - self.low) as f64 - cutoffs[size];
        let is_deep = (self.low + 1..self.high).any(|size| sag(size) > MOST_SAG * slope.abs());
        is_deep.then(|| self.low.midpoint(self.high))
    }

    /// The chord, unless the relaxation, which has `taken` terms at the `old` price, would then
    /// take a number outside the range. Away from the chord it moves by at most a factor `step`.
    pub(super) fn next_price(self, old: f64, taken: f64, cutoffs: &Cutoffs, step: f64) -> f64 {
        // The price at which the relaxation would about fill a model of this size.
        let filling =
            |size: usize| old * ((taken + 0.5) / ((size - self.forced) as f64 + 0.5)).sqrt();
        let at_least = filling(self.high).min(old * step);
        let price = match self.chord(cutoffs).filter(|&slope| slope > 0.0) {
            chord if !(taken > 0.0) => chord.unwrap_or(old),
            Some(slope) => slope.max(at_least).min(filling(self.low).max(old / step)),
            None => at_least.max(old / step),
        };
        price.clamp(LEAST_PRICE, 1.0)
    }
}

impl Node {
    pub(super) fn sizes(&self) -> Sizes {
        Sizes { forced: self.forced.len(), low: self.low, high: self.high }
    }

    /// Sets the price for the next sweep, and returns whether it has hardly changed.
    pub(super) fn choose_price(&mut self, cutoffs: &Cutoffs, fall_per_column: f64) -> bool {
        let old = self.price;
        let per_term =
            old + fall_per_column * self.free_extra_columns() as f64 / self.free_terms as f64;
        let taken = self.relaxation.as_ref().map_or(0.0, |r| r.spending()) / per_term;
        self.price = self.sizes().next_price(old, taken, cutoffs, LARGEST_STEP);
        (self.price - old).abs() <= STEADY * old
    }

    /// Hands the price to the columns, and returns the height of the line at the forced size.
    ///
    /// A block may gain the price, and `fall_per_column` for each column after its first, since a
    /// model that holds it has a cutoff that much lower. Its columns share that sum.
    pub(super) fn price_columns(&mut self, fall_per_column: f64) -> f64 {
        let has_blocks = self.free_extra_columns() > 0;
        let Some(relaxation) = &mut self.relaxation else { return f64::NEG_INFINITY };
        relaxation.set_all_prices(self.price);
        if has_blocks {
            let mut order: Vec<usize> = (0..self.free.len()).collect();
            order.sort_unstable_by_key(|&j| self.free[j].term);
            let blocks = order.chunk_by(|&i, &j| self.free[i].term == self.free[j].term);
            for block in blocks.filter(|block| block.len() > 1) {
                let budget = self.price + fall_per_column * (block.len() - 1) as f64;
                let total: f64 = block.iter().map(|&j| self.free[j].share).sum();
                block
                    .iter()
                    .for_each(|&j| relaxation.set_price(j, budget * self.free[j].share / total));
            }
        }
        relaxation.bound()
    }

    /// Shifts each block's budget towards those of its columns that the relaxation uses most.
    pub(super) fn adjust_shares(&mut self) {
        let Some(relaxation) = self.relaxation.as_ref().filter(|_| self.free_extra_columns() > 0)
        else {
            return;
        };
        for (j, column) in self.free.iter_mut().enumerate() {
            let used = relaxation.usage(j).filter(|usage| usage.is_finite());
            let share =
                used.map_or(1.0, |usage| relaxation.gain(j) / self.price * (usage + 0.05).sqrt());
            column.share = share.clamp(1e-3, 1e3);
        }
    }
}
