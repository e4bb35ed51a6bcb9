//! One thread's work on a node: close it, shrink it, or divide it.
//!
//! `None` means throughout that the node is closed. That always takes a comparison that is true,
//! so that a NaN can never close one.

use super::cutoffs::Cutoffs;
use super::dropping::{self, Dropping};
use super::node::Node;
use super::relaxation::{Relaxation, Side, Sweep};
use super::schedule::Threads;
use super::{Search, enumerate, local};

/// The weight of the barrier in the first sweeps of a relaxation. A strong one keeps `D` from all
/// going to the first few columns.
const WARM_UP: [f64; 6] = [1.0, 1.0, 0.3, 0.3, 0.1, 0.1];
const BARRIER: f64 = 0.04;
/// How far past its best each step of a sweep goes while the price is steady.
const STRIDE: f64 = 1.4;
/// Sweep again while the last closed over this share of the slack that is left.
const WORTHWHILE: f64 = 0.2;
/// Start afresh once the margin for rounding exceeds this share of the price.
const MOST_ERROR: f64 = 0.01;

/// The closed nodes whose storage a worker keeps.
const MOST_SPARES: usize = 16;

/// What became of a node.
#[expect(clippy::large_enum_variant, reason = "it is only returned, and a box would allocate")]
pub(super) enum Step {
    /// None of its models can matter any more.
    Closed,
    /// It keeps the more promising part of its models, and this is the rest.
    Divided(Node),
    /// A limit was reached first.
    Stopped,
}

pub(super) struct Worker<'a> {
    search: &'a Search<'a>,
    /// What a large enumeration may use.
    pub(super) threads: Threads,
    cutoffs: Cutoffs<'a>,
    moves: Vec<(usize, Side)>,
    /// Those of closed nodes, kept for their storage.
    spares: Vec<Relaxation>,
    dropping: Dropping,
}

impl<'a> Worker<'a> {
    pub(super) fn new(search: &'a Search<'a>, threads: Threads) -> Self {
        Self {
            search,
            threads,
            cutoffs: Cutoffs::new(search.incumbents),
            moves: Vec::new(),
            spares: Vec::new(),
            dropping: Dropping::default(),
        }
    }

    pub(super) fn visit(&mut self, node: &mut Node) -> Step {
        if node.relaxation.as_ref().is_some_and(|r| r.accumulated_error() > MOST_ERROR * node.price)
        {
            node.relaxation = None;
        }
        self.work_on(node).unwrap_or_else(|| {
            if self.spares.len() < MOST_SPARES {
                self.spares.extend(node.relaxation.take());
            }
            Step::Closed
        })
    }

    /// Brings the node's gap up to date, and returns it.
    pub(super) fn update_gap(&mut self, node: &mut Node) -> f64 {
        self.cutoffs.refresh(node.extra_columns());
        let height = node.price_columns(0.0);
        node.gap =
            node.live_bounds(height, &self.cutoffs).map(|(_, _, gap)| gap).fold(0.0, f64::max);
        node.gap
    }

    fn work_on(&mut self, node: &mut Node) -> Option<Step> {
        let watch = &self.search.watch;
        let mut last_slack = f64::INFINITY;
        loop {
            let slack = self.tighten(node)?;
            if node.free.len() > 64 && watch.must_stop() {
                return Some(Step::Stopped);
            }
            if enumerate::is_cheaper(node) {
                node.update_residuals()?;
                enumerate::offer_all(self.search, node, &mut self.cutoffs, self.threads);
                return watch.stop_reason().map(|_| Step::Stopped);
            }
            if !node.has_sound_relaxation() {
                match self.rebuild(node)? {
                    Some(term) => return node.branch_on(term, &mut self.spares).map(Step::Divided),
                    None => continue,
                }
            }
            if dropping::suits(node) {
                node.update_residuals()?;
                if self.dropping.offer_all(self.search, node, &mut self.cutoffs) {
                    return watch.stop_reason().map(|_| Step::Stopped);
                }
            }
            if let Some(middle) = node.sizes().split(&self.cutoffs) {
                return Some(Step::Divided(node.split_sizes(middle, &mut self.spares)));
            }
            if node.sweeps >= WARM_UP.len() && !(last_slack - slack > WORTHWHILE * slack.abs()) {
                return node.branch_on(node.strongest_term(), &mut self.spares).map(Step::Divided);
            }
            last_slack = slack;
            self.sweep(node);
        }
    }

    fn fall_per_column(&self, node: &Node) -> f64 {
        match node.free_extra_columns() {
            0 => 0.0,
            available => self.cutoffs.fall_per_column(node.low, node.high, available, node.floor),
        }
    }

    /// How far a line of this height must rise to rule out all of the node's sizes.
    fn slack(&self, node: &Node, height: f64) -> f64 {
        // Rounded up: near an exact fit, a whole cutoff can be less than the price's last digit.
        let price = node.price * (1.0 + 8.0 * f64::EPSILON);
        let needed = |size: usize| self.cutoffs[size] + price * (size - node.forced.len()) as f64;
        (node.low..=node.high).map(needed).fold(f64::NEG_INFINITY, f64::max) - height
    }

    /// Trims the sizes that the bound rules out, and returns the slack.
    fn trim(&mut self, node: &mut Node) -> Option<f64> {
        node.limit_sizes(self.search.goal.max_columns);
        (node.low <= node.high).then_some(())?;
        self.cutoffs.refresh(node.extra_columns());
        let height = node.price_columns(self.fall_per_column(node));
        let is_dead = |size: &usize| node.bound_at(height, *size) > self.cutoffs[*size];
        let low = (node.low..=node.high).find(|size| !is_dead(size))?;
        node.high = (low..=node.high).rfind(|size| !is_dead(size))?;
        node.low = low;
        Some(self.slack(node, height))
    }

    /// Trims the sizes, and fixes each term for which one side closes the node, until nothing
    /// changes. Returns the slack that is left.
    fn tighten(&mut self, node: &mut Node) -> Option<f64> {
        loop {
            let slack = self.trim(node)?;
            if slack.is_finite() && self.fix_terms(node, slack)? {
                continue;
            }
            if node.low > node.forced.len() {
                return Some(slack);
            }
            node.update_residuals()?;
            if !(node.least_forced_rss() > self.cutoffs[node.low]) {
                local::offer_and_improve(self.search, node.forced.clone());
            }
            node.low += 1;
        }
    }

    /// Returns whether any term was fixed.
    fn fix_terms(&mut self, node: &mut Node, slack: f64) -> Option<bool> {
        self.moves.clear();
        if let Some(relaxation) = &node.relaxation {
            relaxation.closing_moves(slack, node.price, &mut self.moves);
        }
        // Dropping a block raises the bound at least as much as dropping one of its columns, but
        // one column says nothing of forcing it in.
        self.moves.retain_mut(|(index, side)| {
            *index = node.free[*index].term;
            *side == Side::Out || self.search.space.width(*index) == 1
        });
        self.moves.sort_unstable_by_key(|&(term, _)| term);
        self.moves.dedup();
        let both_sides_close = self.moves.windows(2).any(|pair| pair[0].0 == pair[1].0);
        let forced = self.moves.iter().filter(|(_, closing)| *closing == Side::Out).count();
        if both_sides_close || node.forced.len() + forced > node.high {
            return None;
        }
        for &(term, closing) in &self.moves {
            node.fix(term, if closing == Side::Out { Side::In } else { Side::Out });
        }
        Some(!self.moves.is_empty())
    }

    fn sweep(&mut self, node: &mut Node) {
        let fall_per_column = self.fall_per_column(node);
        let steady = node.choose_price(&self.cutoffs, fall_per_column);
        node.adjust_shares();
        let height = node.price_columns(fall_per_column);
        let warm_up = WARM_UP.get(node.sweeps).copied();
        let how = Sweep {
            barrier: warm_up.unwrap_or(BARRIER),
            stride: if steady && warm_up.is_none() { STRIDE } else { 1.0 },
            // A little over, since the margin for rounding grows too.
            enough: self.slack(node, height) + 1e-3 * node.price,
        };
        node.sweeps += 1;
        if let Some(relaxation) = &mut node.relaxation {
            relaxation.sweep(how, self.search.watch);
        }
    }

    /// Gives the node a sound relaxation, or drops a term that is in the way. Failing both, names a
    /// term to branch on: one of those that make the columns dependent.
    fn rebuild(&mut self, node: &mut Node) -> Option<Option<usize>> {
        node.update_residuals()?;
        let duals = node.take_duals();
        // With too many columns any of them is involved, and their RSS is zero.
        if node.columns() <= self.search.space.reduced.free_dimension() + 1
            && let Err(relation) = node.rebuild(&duals, self.search.watch)
        {
            self.trim(node)?;
            if let Some(term) = node.redundant_term(self.search, &relation) {
                node.fix(term, Side::Out);
                return Some(None);
            }
            let heaviest = relation.iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
            return Some(heaviest.map(|&(position, _)| node.free[position].term));
        }
        if !node.has_sound_relaxation() {
            node.relaxation = None;
            return Some(Some(node.best_single_term()));
        }
        Some(None)
    }
}
