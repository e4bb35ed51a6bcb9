//! One thread's work on a node: close it, shrink it, or divide it.

use super::cutoffs::Cutoffs;
use super::node::{Dependent, Node};
use super::relaxation::{Side, Sweep};
use super::{Search, enumerate, local};

/// The barrier in the first sweeps of a new relaxation, which keep `D` from going to a few columns.
const WARM_UP: [f64; 6] = [1.0, 1.0, 0.3, 0.3, 0.1, 0.1];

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
    cutoffs: Cutoffs<'a>,
    moves: Vec<(usize, Side)>,
}

impl<'a> Worker<'a> {
    pub(super) fn new(search: &'a Search<'a>) -> Self {
        Self { search, cutoffs: Cutoffs::new(&search.incumbents), moves: Vec::new() }
    }

    pub(super) fn visit(&mut self, node: &mut Node) -> Step {
        self.work_on(node).unwrap_or(Step::Closed)
    }

    /// `None` once the node is closed. Throughout, that takes a comparison that is true, so that a
    /// NaN can never close one.
    fn work_on(&mut self, node: &mut Node) -> Option<Step> {
        let mut last_slack = f64::INFINITY;
        loop {
            let slack = self.tighten(node)?;
            if self.search.schedule.must_stop() {
                return Some(Step::Stopped);
            }
            if enumerate::is_cheaper(node) && (node.free.len() as f64) < 1e9 {
                return self.enumerate(node);
            }
            let worn =
                |r: &super::relaxation::Relaxation| r.accumulated_error() > 0.01 * node.price;
            if last_slack.is_infinite() && node.relaxation.as_ref().is_some_and(worn) {
                node.relaxation = None;
            }
            if !node.relaxation.as_ref().is_some_and(|r| r.is_sound()) {
                let is_new = node.relaxation.is_none();
                if let Some(step) = self.rebuild(node)? {
                    return Some(step);
                }
                if is_new {
                    node.sweeps = 0;
                    last_slack = f64::MAX;
                }
                continue;
            }
            if node.needs_two_prices(&self.cutoffs) {
                return Some(Step::Divided(halve_sizes(node)));
            }
            let paid = last_slack - slack > 0.3 * slack;
            if node.sweeps >= WARM_UP.len() && !paid {
                if enumerate::is_cheaper(node) {
                    return self.enumerate(node);
                }
                return branch(node, strongest_term(node));
            }
            last_slack = slack.min(f64::MAX);
            self.sweep(node);
        }
    }

    fn fall_per_column(&self, node: &Node) -> f64 {
        match node.free_extra_columns() {
            0 => 0.0,
            available => self.cutoffs.fall_per_column(node.low, node.high, available, node.floor),
        }
    }

    /// Trims the sizes that the bound rules out. Returns how far it must rise to rule out the rest.
    fn trim(&mut self, node: &mut Node) -> Option<f64> {
        node.limit_sizes(self.search.space.reduced.rank);
        (node.low <= node.high).then_some(())?;
        self.cutoffs.refresh(node.extra_columns());
        let height = node.price_columns(self.fall_per_column(node));
        let is_dead = |size: &usize| node.bound_at(height, *size) > self.cutoffs[*size];
        let low = (node.low..=node.high).find(|size| !is_dead(size))?;
        node.high = (low..=node.high).rfind(|size| !is_dead(size))?;
        node.low = low;
        let forced = node.forced.len();
        let needed = |size: usize| self.cutoffs[size] + node.price * (size - forced) as f64;
        Some((node.low..=node.high).map(needed).fold(f64::NEG_INFINITY, f64::max) - height)
    }

    /// Trims the sizes, and fixes each term for which one side closes the node, until nothing
    /// changes. Returns the slack that is left.
    fn tighten(&mut self, node: &mut Node) -> Option<f64> {
        loop {
            let slack = self.trim(node)?;
            if slack.is_finite() && self.fix_terms(node, slack)? {
                continue;
            }
            if node.low == node.forced.len() {
                node.update_residuals().then_some(())?;
                if !(node.forced_rss() > self.cutoffs[node.low]) {
                    local::offer_and_improve(self.search, node.forced.clone());
                }
                node.low += 1;
            } else {
                return Some(slack);
            }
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
        if self.moves.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return None;
        }
        let forced = self.moves.iter().filter(|(_, closing)| *closing == Side::Out).count();
        (node.forced.len() + forced <= node.high).then_some(())?;
        for &(term, closing) in &self.moves {
            node.fix(term, if closing == Side::Out { Side::In } else { Side::Out });
        }
        Some(!self.moves.is_empty())
    }

    fn sweep(&mut self, node: &mut Node) {
        let fall_per_column = self.fall_per_column(node);
        let steady = node.choose_price(&self.cutoffs, fall_per_column);
        if node.free_extra_columns() > 0 {
            node.adjust_shares();
        }
        let height = node.price_columns(fall_per_column);
        let forced = node.forced.len();
        let needed = |size: usize| self.cutoffs[size] + node.price * (size - forced) as f64;
        let slack = (node.low..=node.high).map(needed).fold(f64::NEG_INFINITY, f64::max) - height;
        let barrier = WARM_UP.get(node.sweeps).copied();
        let how = Sweep {
            barrier: barrier.unwrap_or(0.03),
            stride: if steady && barrier.is_none() { 1.6 } else { 1.0 },
            enough: slack + 1e-3 * node.price,
        };
        node.sweeps += 1;
        if let Some(relaxation) = &mut node.relaxation {
            relaxation.sweep(how);
        }
    }

    fn enumerate(&mut self, node: &mut Node) -> Option<Step> {
        node.update_residuals().then_some(())?;
        enumerate::offer_all(self.search, node, &mut self.cutoffs);
        self.search.schedule.stop_reason().map(|_| Step::Stopped)
    }

    /// Gives the node a sound relaxation or, while its columns are dependent, divides it on one of
    /// those involved. `Some(None)` means that work on the node goes on.
    fn rebuild(&mut self, node: &mut Node) -> Option<Option<Step>> {
        node.update_residuals().then_some(())?;
        if node.exceeds(self.search.space.reduced.dimension + 1) {
            // Any of them is involved, and their RSS is zero.
            node.relaxation = None;
            return branch(node, best_single_term(node)).map(Some);
        }
        let Err(Dependent { relation }) = node.rebuild() else { return Some(None) };
        self.trim(node)?;
        let term = |&(position, _): &(usize, f64)| node.free[position].term;
        if let Some(position) = redundant_column(self.search, node, &relation) {
            node.fix(node.free[position].term, Side::Out);
            return Some(None);
        }
        let heaviest = relation.iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).map(term)?;
        branch(node, heaviest).map(Some)
    }
}

/// A column that no winning model of the node holds: one that the forced columns explain, or the
/// later of two that stand in for each other exactly.
fn redundant_column(search: &Search, node: &Node, relation: &[(usize, f64)]) -> Option<usize> {
    let column = |position: usize| node.free[position];
    match *relation {
        [.., (last, _)]
            if node.residuals().squared_length(column(last).slot) <= column(last).noise.powi(2) =>
        {
            Some(last)
        }
        [(i, _), (j, _)] if [i, j].iter().all(|&k| search.space.width(column(k).term) == 1) => {
            let mut pair = node.residuals().gather([column(i).slot, column(j).slot].into_iter());
            pair.normalise(1);
            pair.regress_out(0);
            (pair.squared_length(1) <= 1e-26).then_some(if column(i).term > column(j).term {
                i
            } else {
                j
            })
        }
        _ => None,
    }
}

fn halve_sizes(node: &mut Node) -> Node {
    let mut upper = node.fork();
    node.high = node.low.midpoint(node.high);
    upper.low = node.high + 1;
    upper
}

fn branch(node: &mut Node, term: usize) -> Option<Step> {
    // Done now, so that both children share the work.
    node.update_residuals().then_some(())?;
    let mut without = node.fork();
    without.fix(term, Side::Out);
    node.fix(term, Side::In);
    Some(Step::Divided(without))
}

fn strongest_term(node: &Node) -> usize {
    best_term(node, node.relaxation.iter().flat_map(|relaxation| relaxation.branching_scores()))
}

fn best_single_term(node: &Node) -> usize {
    let residuals = node.residuals();
    let response = residuals.values(residuals.columns() - 1);
    let gain = |column: &super::node::Column| {
        let product: f64 =
            residuals.values(column.slot).iter().zip(response).map(|(x, y)| x * y).sum();
        product * product / (residuals.squared_length(column.slot) + column.noise)
    };
    best_term(node, node.free.iter().map(gain))
}

/// The term whose columns have the highest total score.
fn best_term(node: &Node, scores: impl Iterator<Item = f64>) -> usize {
    let scored = node.free.iter().map(|column| column.term).zip(scores);
    let highest =
        |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    let first = (node.free[0].term, 0.0);
    if node.free_extra_columns() == 0 {
        return scored.fold(first, highest).0;
    }
    let mut scored: Vec<_> = scored.collect();
    scored.sort_unstable_by_key(|&(term, _)| term);
    let total = |block: &[(usize, f64)]| (block[0].0, block.iter().map(|column| column.1).sum());
    scored.chunk_by(|a, b| a.0 == b.0).map(total).fold(first, highest).0
}
