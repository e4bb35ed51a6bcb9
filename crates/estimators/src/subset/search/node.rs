//! A set of models: some terms forced in, some still free, and a range of sizes.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::relaxation::{Relaxation, Side};
use super::space::Space;
use crate::subset::linalg::{Panel, Triangle};

#[derive(Clone, Copy, Debug)]
pub(super) struct Column {
    pub(super) term: usize,
    /// Its place in the node's residuals.
    pub(super) slot: usize,
    pub(super) noise: f64,
    /// Its part of its term's price, up to a common factor.
    pub(super) share: f64,
}

pub(super) struct Node {
    pub(super) forced: Vec<usize>,
    forced_columns: usize,
    /// In the order of the relaxation's columns.
    pub(super) free: Vec<Column>,
    pub(super) free_terms: usize,
    /// The sizes still alive are `low..=high`.
    pub(super) low: usize,
    pub(super) high: usize,
    /// No model of the node has a lower RSS.
    pub(super) floor: f64,
    /// What the relaxation charges for a term.
    pub(super) price: f64,
    /// The sweeps since the relaxation was last started from nothing.
    pub(super) sweeps: usize,
    /// Absent until the free columns are found to be independent.
    pub(super) relaxation: Option<Relaxation>,
    /// Columns, and last the response, with all the forced columns but `waiting` regressed out.
    /// Many nodes close without needing them, so they are brought up to date on demand.
    residuals: Arc<Panel>,
    waiting: Vec<Column>,
}

/// Why a node has no relaxation: its free columns are dependent.
pub(super) struct Dependent {
    /// The columns of one relation, by position, with their coefficients in it.
    pub(super) relation: Vec<(usize, f64)>,
}

impl Node {
    pub(super) fn root(space: &Space, sizes: RangeInclusive<usize>, price: f64) -> Self {
        let column = |slot| Column {
            term: space.term_of[slot],
            slot,
            noise: space.noise[slot],
            share: price,
        };
        Self {
            forced: Vec::new(),
            forced_columns: 0,
            free: (0..space.response()).map(column).collect(),
            free_terms: space.reduced.candidates.len(),
            low: *sizes.start(),
            high: *sizes.end(),
            floor: 0.0,
            price,
            sweeps: 0,
            relaxation: None,
            residuals: Arc::clone(&space.panel),
            waiting: Vec::new(),
        }
    }

    pub(super) fn fork(&mut self) -> Self {
        Self {
            forced: self.forced.clone(),
            free: self.free.clone(),
            relaxation: self.relaxation.as_mut().map(Relaxation::fork),
            residuals: Arc::clone(&self.residuals),
            waiting: self.waiting.clone(),
            ..*self
        }
    }

    /// The forced terms' columns after their first.
    pub(super) fn extra_columns(&self) -> usize {
        self.forced_columns - self.forced.len()
    }

    /// The free terms' columns after their first.
    pub(super) fn free_extra_columns(&self) -> usize {
        self.free.len() - self.free_terms
    }

    /// Whether the forced and free columns together outnumber `rank`.
    pub(super) fn exceeds(&self, rank: usize) -> bool {
        self.forced_columns + self.free.len() > rank
    }

    /// Cuts the range of sizes to those that the terms can make.
    pub(super) fn limit_sizes(&mut self, rank: usize) {
        self.low = self.low.max(self.forced.len());
        let most =
            (self.forced.len() + self.free_terms).min(rank.saturating_sub(self.extra_columns()));
        self.high = self.high.min(most);
    }

    /// Forces a free term in, or drops it.
    pub(super) fn fix(&mut self, term: usize, side: Side) {
        for position in (0..self.free.len()).rev() {
            if self.free[position].term != term {
                continue;
            }
            let column = self.free.swap_remove(position);
            if let Some(relaxation) = &mut self.relaxation {
                relaxation.remove(position, side);
            }
            if side == Side::In {
                self.waiting.push(column);
                self.forced_columns += 1;
            }
        }
        self.free_terms -= 1;
        if side == Side::In {
            self.forced.push(term);
        }
    }

    /// Regresses out the forced columns. Returns `false` if they are plainly dependent.
    #[must_use]
    pub(super) fn update_residuals(&mut self) -> bool {
        if self.waiting.is_empty() {
            return true;
        }
        let mut panel = self.gather(&self.waiting);
        for (slot, column) in self.waiting.iter().enumerate() {
            if panel.squared_length(slot) <= column.noise * column.noise {
                return false;
            }
            panel.regress_out(slot);
        }
        for (column, slot) in self.free.iter_mut().zip(self.waiting.len()..) {
            column.slot = slot;
        }
        self.waiting.clear();
        self.residuals = Arc::new(panel);
        true
    }

    /// The residuals of `first`, of the free columns and of the response.
    pub(super) fn gather(&self, first: &[Column]) -> Panel {
        let slots = first.iter().chain(&self.free).map(|column| column.slot);
        self.residuals.gather(slots.chain([self.residuals.columns() - 1]))
    }

    /// Needs the residuals to be up to date.
    pub(super) fn residuals(&self) -> &Panel {
        debug_assert!(self.waiting.is_empty());
        &self.residuals
    }

    /// The RSS of the forced terms alone. Needs the residuals to be up to date.
    pub(super) fn forced_rss(&self) -> f64 {
        self.residuals().squared_length(self.residuals.columns() - 1)
    }

    /// Computes the floor and the relaxation afresh from the residuals, which must be up to date.
    /// A relaxation that is still there lends its `w` and `D`.
    ///
    /// # Errors
    /// If the free columns are dependent, when only the floor is raised.
    pub(super) fn rebuild(&mut self) -> Result<(), Dependent> {
        let previous = self.relaxation.take();
        let mut triangle = Triangle::new(self.gather(&[]));
        for (position, column) in self.free.iter().enumerate() {
            if let Err(relation) = triangle.push(position, column.noise) {
                self.floor = self.floor.max(triangle.least_rss(position));
                return Err(Dependent { relation });
            }
        }
        self.relaxation = Some(Relaxation::new(&triangle, previous.as_ref()));
        self.floor = self.floor.max(triangle.least_rss(self.free.len()));
        Ok(())
    }

    /// Each live size, with a lower bound on the RSS of the node's models of that size.
    pub(super) fn lower_bounds(mut self) -> impl Iterator<Item = (usize, f64)> {
        let height = self.price_columns(0.0);
        self.limit_sizes(usize::MAX);
        (self.low..=self.high).map(move |size| (size, self.bound_at(height, size)))
    }

    /// The bound for `size`, given the `height` that [`Self::price_columns`] returned.
    pub(super) fn bound_at(&self, height: f64, size: usize) -> f64 {
        self.floor.max(height - self.price * (size - self.forced.len()) as f64)
    }
}
