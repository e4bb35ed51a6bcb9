//! A set of models: some terms forced in, some still free, and a range of sizes.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::cutoffs::Cutoffs;
use super::relaxation::{Relaxation, Side};
use super::space::Space;
use super::watch::Watch;
use crate::regression::linalg::{Panel, Triangle};

#[derive(Clone, Copy, Debug)]
pub(super) struct Column {
    pub(super) term: usize,
    /// Its place in the space's panel.
    index: usize,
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
    /// No model of the node is under its cutoff by more than this share.
    pub(super) gap: f64,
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

/// A node without its matrices, which would take too much memory.
pub(super) struct Parked {
    pub(super) node: Node,
    /// The height of its line.
    pub(super) height: f64,
    duals: Vec<(f64, f64)>,
}

impl Column {
    fn new(space: &Space, index: usize) -> Self {
        Self {
            term: space.term_of[index],
            index,
            slot: index,
            noise: space.noise[index],
            share: 1.0,
        }
    }
}

impl Parked {
    /// Whether it came from a search of this space. The outer search runs several at once.
    pub(super) fn belongs_to(&self, space: &Space) -> bool {
        Arc::ptr_eq(&self.node.residuals, &space.panel)
    }

    /// The memory taken, in columns.
    pub(super) fn weight(&self) -> usize {
        self.node.columns() + 8
    }

    /// `None` if the node turns out to have no models.
    pub(super) fn wake(self, watch: &Watch) -> Option<Node> {
        let mut node = self.node;
        if !self.duals.is_empty() {
            node.update_residuals()?;
            // The worker deals with dependent columns, as for any node with no relaxation.
            let _ = node.rebuild(&self.duals, watch);
        }
        Some(node)
    }
}

impl Node {
    pub(super) fn root(space: &Space, sizes: RangeInclusive<usize>, price: f64) -> Self {
        Self {
            forced: Vec::new(),
            forced_columns: 0,
            free: (0..space.response()).map(|index| Column::new(space, index)).collect(),
            free_terms: space.candidates.len(),
            low: *sizes.start(),
            high: *sizes.end(),
            floor: 0.0,
            gap: 1.0,
            price,
            sweeps: 0,
            relaxation: None,
            residuals: Arc::clone(&space.panel),
            waiting: Vec::new(),
        }
    }

    /// A copy, which reuses the storage of one of the `spares` if there is any.
    pub(super) fn fork(&mut self, spares: &mut Vec<Relaxation>) -> Self {
        Self {
            forced: self.forced.clone(),
            free: self.free.clone(),
            relaxation: self
                .relaxation
                .as_mut()
                .map(|own| own.fork(spares.pop().unwrap_or_default())),
            residuals: Arc::clone(&self.residuals),
            waiting: self.waiting.clone(),
            ..*self
        }
    }

    pub(super) fn park(mut self, space: &Space) -> Parked {
        let height = self.price_columns(0.0);
        let duals = self.take_duals();
        let forced = self.forced.iter().flat_map(|&term| space.columns(term));
        self.waiting = forced.map(|index| Column::new(space, index)).collect();
        self.free.iter_mut().for_each(|column| column.slot = column.index);
        self.residuals = Arc::clone(&space.panel);
        Parked { node: self, height, duals }
    }

    /// About the memory that parking it would free.
    pub(super) fn matrix_bytes(&self) -> usize {
        let inverse = self.relaxation.as_ref().map_or(0, |_| self.free.len().pow(2) / 2);
        size_of::<f64>() * (self.residuals.rows() * self.residuals.columns() + inverse)
    }

    /// Gives up the relaxation, keeping only what a rebuild starts from.
    pub(super) fn take_duals(&mut self) -> Vec<(f64, f64)> {
        self.relaxation.take().map(|relaxation| relaxation.duals()).unwrap_or_default()
    }

    pub(super) fn has_sound_relaxation(&self) -> bool {
        self.relaxation.as_ref().is_some_and(Relaxation::is_sound)
    }

    /// The forced terms' columns after their first.
    pub(super) fn extra_columns(&self) -> usize {
        self.forced_columns - self.forced.len()
    }

    /// The free terms' columns after their first.
    pub(super) fn free_extra_columns(&self) -> usize {
        self.free.len() - self.free_terms
    }

    /// The forced and free columns together.
    pub(super) fn columns(&self) -> usize {
        self.forced_columns + self.free.len()
    }

    /// Cuts the range of sizes to those that the terms can make.
    pub(super) fn limit_sizes(&mut self, max_columns: usize) {
        self.low = self.low.max(self.forced.len());
        let most = (self.forced.len() + self.free_terms)
            .min(max_columns.saturating_sub(self.extra_columns()));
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

    /// Regresses out the forced columns. `None` if they are plainly dependent.
    #[must_use]
    pub(super) fn update_residuals(&mut self) -> Option<()> {
        if self.waiting.is_empty() {
            return Some(());
        }
        let mut panel = self.gather(&self.waiting);
        for (slot, column) in self.waiting.iter().enumerate() {
            if panel.squared_length(slot) <= column.noise * column.noise {
                return None;
            }
            panel.regress_out(slot);
        }
        for (column, slot) in self.free.iter_mut().zip(self.waiting.len()..) {
            column.slot = slot;
        }
        self.waiting.clear();
        self.residuals = Arc::new(panel);
        Some(())
    }

    /// The residuals of `first`, of the free columns and of the response.
    fn gather(&self, first: &[Column]) -> Panel {
        let slots = first.iter().chain(&self.free).map(|column| column.slot);
        self.residuals.gather(slots.chain([self.residuals.columns() - 1]))
    }

    /// Needs the residuals to be up to date.
    pub(super) fn residuals(&self) -> &Panel {
        debug_assert!(self.waiting.is_empty());
        &self.residuals
    }

    /// A little under the RSS of the forced terms alone, whose own rounding is not known here.
    /// Needs the residuals to be up to date.
    pub(super) fn least_forced_rss(&self) -> f64 {
        self.residuals().squared_length(self.residuals.columns() - 1) * (1.0 - 1e-6)
    }

    /// Computes the floor and the relaxation afresh from the residuals, which must be up to date,
    /// starting from any `duals` given. Leaves no sound relaxation if the search must stop.
    ///
    /// # Errors
    /// If the free columns are dependent, when only the floor is raised: the columns of one
    /// relation, by position, with their coefficients in it.
    pub(super) fn rebuild(
        &mut self,
        duals: &[(f64, f64)],
        watch: &Watch,
    ) -> Result<(), Vec<(usize, f64)>> {
        let mut triangle = Triangle::new(self.gather(&[]));
        for (position, column) in self.free.iter().enumerate() {
            if watch.must_stop_at(position) {
                return Ok(());
            }
            if let Err(relation) = triangle.push(position, column.noise) {
                self.floor = self.floor.max(triangle.least_rss(position));
                return Err(relation);
            }
        }
        self.relaxation = Some(Relaxation::new(&triangle, duals, watch));
        self.floor = self.floor.max(triangle.least_rss(self.free.len()));
        if duals.is_empty() {
            self.sweeps = 0;
        }
        Ok(())
    }

    /// Each size that is not ruled out, with a bound on its models' RSS and its gap. `height` is
    /// that of the line when blocks are given no more than the price.
    pub(super) fn live_bounds(
        &self,
        height: f64,
        cutoffs: &Cutoffs,
    ) -> impl Iterator<Item = (usize, f64, f64)> {
        // Rounded down, since a gap near 1 keeps few digits of the bound that it came from.
        let share = 1.0 - self.gap - f64::EPSILON;
        (self.low.max(self.forced.len())..=self.high).filter_map(move |size| {
            cutoffs.open_bound(size, self.bound_at(height, size).max(share * cutoffs[size]))
        })
    }

    /// The bound for `size`, given the `height` that [`Self::price_columns`] returned.
    pub(super) fn bound_at(&self, height: f64, size: usize) -> f64 {
        self.floor.max(height - self.price * (size - self.forced.len()) as f64)
    }
}
