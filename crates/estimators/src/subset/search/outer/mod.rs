//! The search with a ridge over more columns than a Gram matrix could hold.
//!
//! It bounds a node by the ridge alone, which needs only products of the columns with a residual,
//! drops the terms that this rules out, and hands what survives to the dense search.

mod descent;
mod gains;
mod handover;
mod relax;

use super::Search;
use super::cutoffs::Cutoffs;
use super::price::Sizes;
use super::reporter::Reporter;
use super::schedule::Threads;
use super::share::{Explorer, share};
use crate::regression::Rounded;
use crate::subset::reduced::Reduced;

/// The dense search takes over at this many columns.
const FEW_COLUMNS: usize = 128;
/// It also does, up to this many, where the ridge is too small to bound anything.
const MOST_DENSE_COLUMNS: usize = 2000;
/// Branching on a term whose squared coefficient is under this share of the price gains little.
const WEAK: f64 = 0.1;

/// Whether the dense search alone would be slow to start, or have a weak bound.
pub(super) fn suits(reduced: &Reduced) -> bool {
    let columns = reduced.count_columns(&reduced.candidates);
    reduced.ridge > 0.0 && columns > 2 * FEW_COLUMNS && 2 * columns > reduced.dimension
}

/// A node, with no matrices.
#[derive(Clone)]
struct Branch {
    forced: Vec<usize>,
    /// In increasing order.
    free: Vec<usize>,
    low: usize,
    high: usize,
    price: f64,
    /// The columns that the last relaxation took, with their coefficients.
    active: Vec<(usize, f64)>,
    /// By size, the best bound found here or above.
    bounds: Vec<f64>,
}

impl Branch {
    fn sizes(&self) -> Sizes {
        Sizes { forced: self.forced.len(), low: self.low, high: self.high }
    }

    fn is_free(&self, term: usize) -> bool {
        self.free.binary_search(&term).is_ok()
    }
}

struct Outer<'a> {
    search: &'a Search<'a>,
    reduced: &'a Reduced<'a>,
    threads: Threads,
    rounded: &'a Rounded,
    cutoffs: Cutoffs<'a>,
    /// The term of each column.
    term_of: &'a [usize],
    stack: Vec<Branch>,
    reporter: Reporter<'a>,
}

pub(super) fn explore(search: &Search, threads: Threads) {
    let reduced = search.space.reduced;
    let terms: Vec<usize> = (0..reduced.terms.len()).collect();
    let mut outer = Outer {
        search,
        reduced,
        threads,
        rounded: &Rounded::new(&reduced.source, reduced.response()),
        cutoffs: Cutoffs::new(search.incumbents),
        term_of: &Vec::from_iter(reduced.columns_of(&terms).into_iter().map(|(_, term)| term)),
        stack: Vec::new(),
        reporter: Reporter::new(search, 1.0),
    };
    let (low, high) = search.goal.sizes.clone().into_inner();
    let (free, price) = (reduced.candidates.clone(), outer.find_leaders());
    let (forced, active, bounds) = (Vec::new(), Vec::new(), vec![0.0; high + 1]);
    outer.stack.push(Branch { forced, free, low, high, price, active, bounds });
    match threads {
        Threads::One => while outer.advance() {},
        Threads::All => share(outer),
    }
}

impl Explorer for Outer<'_> {
    fn advance(&mut self) -> bool {
        let Search { frontier, watch, .. } = self.search;
        let Some(mut branch) = self.stack.pop() else { return false };
        if self.gap(&branch) <= watch.limits.gap || !watch.admit_node() {
            frontier.leave_open(self.live_bounds(&branch));
        } else if let Some(rest) = self.visit(&mut branch) {
            self.stack.extend(rest.into_iter().chain([branch]));
        }
        if self.reporter.is_due() {
            let stack = std::mem::take(&mut self.stack);
            let gap = stack.iter().map(|branch| self.gap(branch)).fold(0.0, f64::max);
            self.stack = stack;
            self.reporter.report(gap);
        }
        true
    }

    fn split(&mut self) -> Option<Self> {
        let oldest = (self.stack.len() > 1).then(|| self.stack.remove(0))?;
        let reporter = Reporter::new(self.search, self.gap(&oldest));
        let cutoffs = Cutoffs::new(self.search.incumbents);
        Some(Self { cutoffs, reporter, stack: vec![oldest], ..*self })
    }
}

impl Outer<'_> {
    /// Each size that is not ruled out, with its bound and its gap.
    fn live_bounds(&mut self, branch: &Branch) -> Vec<(usize, f64, f64)> {
        self.cutoffs.refresh(self.reduced.count_columns(&branch.forced) - branch.forced.len());
        let live = |size| self.cutoffs.open_bound(size, branch.bounds[size]);
        (branch.low..=branch.high).filter_map(live).collect()
    }

    fn gap(&mut self, branch: &Branch) -> f64 {
        self.live_bounds(branch).iter().map(|&(_, _, gap)| gap).fold(0.0, f64::max)
    }

    /// Trims the sizes that are ruled out. `None` if that is all of them.
    fn trim(&mut self, branch: &mut Branch) -> Option<()> {
        branch.low = branch.low.max(branch.forced.len());
        branch.high = branch.high.min(branch.forced.len() + branch.free.len());
        let live = self.live_bounds(branch);
        (branch.low, branch.high) = (live.first()?.0, live.last()?.0);
        Some(())
    }

    /// `None` once the branch is closed. Otherwise it goes on, less any part that is returned.
    fn visit(&mut self, branch: &mut Branch) -> Option<Option<Branch>> {
        self.trim(branch)?;
        if branch.low == branch.forced.len() {
            self.search.incumbents.offer(branch.forced.clone());
            branch.low += 1;
            self.trim(branch)?;
        }
        if let Some(middle) = branch.sizes().split(&self.cutoffs) {
            let upper = Branch { low: middle + 1, ..branch.clone() };
            branch.high = middle;
            return Some(Some(upper));
        }
        let gains = self.relax(branch)?;
        let columns = self.reduced.count_columns(&branch.free);
        let is_hopeless = 4 * branch.active.len() > 3 * self.reduced.dimension.min(columns);
        if columns <= FEW_COLUMNS || (is_hopeless && columns <= MOST_DENSE_COLUMNS) {
            self.hand_over(branch, &branch.free, branch.low..=branch.high);
            return None;
        }
        let by_term = branch.active.iter().map(|&(column, x)| (self.term_of[column], x * x));
        let strongest =
            by_term.filter(|&(term, _)| branch.is_free(term)).max_by(|a, b| a.1.total_cmp(&b.1));
        let (term, square) = strongest.unwrap_or((branch.free[0], 0.0));
        if (square < WEAK * branch.price || branch.high == branch.forced.len() + 1)
            && gains.is_some_and(|gains| self.enumerate_smallest_size(branch, &gains))
        {
            branch.low += 1;
            return Some(None);
        }
        branch.free.retain(|&other| other != term);
        let without = branch.clone();
        branch.forced.push(term);
        Some(Some(without))
    }
}
