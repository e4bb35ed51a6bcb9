//! What the outer search leaves to the dense one: finding good models, and finishing small nodes.

use std::ops::RangeInclusive;

use super::gains::Gains;
use super::{Branch, FEW_COLUMNS, Outer};
use crate::subset::search::node::Node;
use crate::subset::search::price::Sizes;
use crate::subset::search::relaxation::Side;
use crate::subset::search::space::Space;
use crate::subset::search::{Search, local, schedule};

/// One, two or three more terms are enumerated out of at most this many columns.
const ENUMERABLE: [usize; 3] = [4000, 350, 250];
/// The most pools that the first local search tries.
const MOST_POOLS: usize = 8;

impl Outer<'_> {
    /// Searches locally among the leader's terms and those that gain most beside them, while that
    /// finds a new leader. Returns a first price.
    pub(super) fn find_leaders(&self) -> f64 {
        let incumbents = self.search.incumbents;
        let size = FEW_COLUMNS.max(2 * self.search.goal.sizes.start());
        let (mut leader, mut price) = (Vec::new(), 0.0);
        let columns = self.reduced.columns_of(&self.reduced.candidates);
        let (columns, terms): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        for _ in 0..MOST_POOLS {
            let mut descent = self.descent(&leader, &[]);
            descent.solve(1e-6, 30);
            let products = self.rounded.product_bounds(&columns, descent.residual());
            let mut ranked: Vec<_> = products.into_iter().zip(terms.iter().copied()).collect();
            if size < ranked.len() {
                ranked.select_nth_unstable_by(size, |a, b| b.0.total_cmp(&a.0));
                ranked.truncate(size);
            }
            let pool = ranked.into_iter().map(|(_, term)| term).chain(leader).collect();
            let version = incumbents.version();
            let space = Space::new(self.reduced, pool);
            price = local::start(&Search { space: &space, ..*self.search }, false);
            leader = incumbents.last_leader().map(|model| model.terms).unwrap_or_default();
            if incumbents.version() == version || self.search.watch.must_stop() {
                break;
            }
        }
        // The relaxation charges for the ridge's part of a term's gain alone.
        price * self.reduced.ridge / (1.0 + self.reduced.ridge)
    }

    /// Searches the branch's models of these sizes that take only these free terms.
    pub(super) fn hand_over(&self, branch: &Branch, free: &[usize], sizes: RangeInclusive<usize>) {
        let mut space = Space::new(self.reduced, [&branch.forced[..], free].concat());
        if sizes.end() - branch.forced.len() > 2 {
            space.compress();
        }
        let mut root = Node::root(&space, sizes.clone(), branch.price);
        root.floor = sizes.map(|size| branch.bounds[size]).fold(f64::INFINITY, f64::min);
        branch.forced.iter().for_each(|&term| root.fix(term, Side::In));
        schedule::explore(&Search { space: &space, ..*self.search }, vec![root], self.threads);
    }

    /// Settles the branch's smallest size if that is cheap, and returns whether it did. The bound
    /// is weakest there, since the relaxation can spread one term over many columns.
    pub(super) fn enumerate_smallest_size(&self, branch: &Branch, gains: &Gains) -> bool {
        let (size, left) = (branch.low, branch.low - branch.forced.len());
        let Some(&most) = ENUMERABLE.get(left - 1) else { return false };

        let (free, _) =
            gains.survivors(&branch.free, Sizes { high: size, ..branch.sizes() }, &self.cutoffs);
        if self.reduced.count_columns(&free) > most {
            return false;
        }
        let part = if left == 1 { FEW_COLUMNS } else { most };
        free.chunks(part).for_each(|free| self.hand_over(branch, free, size..=size));
        true
    }
}
