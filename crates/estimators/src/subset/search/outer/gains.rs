//! The bound that one residual gives on all the models of a node.
//!
//! For any vector `r`, the penalised RSS of a subset `S` is at least
//! `2 r'y − r'r − Σ_{j∈S} (x_j'r)² / ridge`. The best case takes the free terms that gain most.

use crate::subset::search::cutoffs::Cutoffs;
use crate::subset::search::price::Sizes;

/// The relative error allowed for in the sums.
const ROUNDING: f64 = 1e-11;

pub(super) struct Gains {
    /// At least the gain of each free term, in the node's order.
    pub(super) of_term: Vec<f64>,
    /// The largest of them in falling order, followed by zeros.
    largest: Vec<f64>,
    /// The bound for each number of free terms taken.
    bounds: Vec<f64>,
}

impl Gains {
    /// `base` has the forced terms' gains taken off. A model takes at most `most` free terms.
    pub(super) fn new(base: f64, of_term: Vec<f64>, most: usize) -> Self {
        let mut largest = of_term.clone();
        if most < largest.len() {
            largest.select_nth_unstable_by(most, |a, b| b.total_cmp(a));
        }
        largest.resize(most + 1, 0.0);
        largest.sort_unstable_by(|a, b| b.total_cmp(a));
        let mut bounds = vec![base - ROUNDING * (1.0 + base.abs())];
        for (taken, gain) in largest[..most].iter().enumerate() {
            bounds.push(bounds[taken] - gain * (1.0 + ROUNDING));
        }
        Self { of_term, largest, bounds }
    }

    pub(super) fn bound(&self, taken: usize) -> f64 {
        self.bounds[taken]
    }

    /// Those of the `free` terms that a model of one of these sizes could hold, and their gains.
    pub(super) fn survivors(
        &self,
        free: &[usize],
        sizes: Sizes,
        cutoffs: &Cutoffs,
    ) -> (Vec<usize>, Vec<f64>) {
        // A term must make up for the last one that it displaces, less the slack.
        let needed = |size: usize| match size - sizes.forced {
            0 => f64::INFINITY,
            taken => self.largest[taken - 1] - (cutoffs[size] - self.bounds[taken]),
        };
        // A NaN must rule nothing out, and `min` would lose it.
        let lower = |a: f64, b: f64| if b.is_nan() { f64::MIN } else { a.min(b) };
        let least = (sizes.low..=sizes.high).map(needed).fold(f64::INFINITY, lower);
        free.iter().zip(&self.of_term).filter(|&(_, &gain)| !(gain < least)).unzip()
    }
}
