//! Finishing a node of a few columns with the plain bound: the RSS of all that are left.
//!
//! There a sweep costs more than it saves, above all on collinear data. Columns are dropped from a
//! triangular factor by Gentleman's (1973) rotations, which need no square roots and lose no digits.
//! The eight lanes hold the eight ways to keep or drop the three weakest columns.

use pulp::Simd;

use super::cutoffs::Cutoffs;
use super::incumbents::NO_MODEL;
use super::node::Node;
use super::{Search, local};
use crate::regression::linalg::{LANES, Lanes, Triangle, Vectors};

/// The columns that the lanes decide.
const LANE_COLUMNS: usize = LANES.ilog2() as usize;
const MOST_COLUMNS: usize = 18;

pub(super) fn suits(node: &Node) -> bool {
    node.free_extra_columns() == 0 && (LANE_COLUMNS..=MOST_COLUMNS).contains(&node.free.len())
}

/// Columns count from 1, and from the end of the factor, so that the factor of the last `j` is the
/// start of that of the last `j + 1`. Row `a` is `[response, column 1, …, column a − 1, weight]`,
/// with an entry of 1 in column `a` understood.
const fn row_start(a: usize) -> usize {
    a * (a + 1) / 2 - 1
}

/// Where the factor of `j` columns is kept. A dive holds at most one of each order.
const fn factor_start(j: usize) -> usize {
    j * (j + 1) * (j + 2) / 6
}

/// A model, and the columns at its end that may yet be dropped.
#[derive(Clone, Copy, Default)]
struct Frame {
    rss: Lanes,
    /// Bit `a` is set if column `a` is dropped.
    dropped: u32,
    /// The columns that it holds besides the lanes'.
    held: usize,
    droppable: usize,
    /// The column dropped last by a child.
    tried: usize,
}

/// Storage that one worker reuses.
#[derive(Default)]
pub(super) struct Dropping {
    factors: Vec<Lanes>,
    /// Entry `(least, most)` is the highest cutoff of the models that hold from `least` to `most`
    /// columns besides the lanes'.
    cutoffs: Vec<Lanes>,
    /// The term of each column, after one unused entry.
    terms: Vec<usize>,
    residual_error: f64,
}

impl Dropping {
    /// Offers each of the node's models that may reach its cutoff. Returns `false`, having done
    /// nothing, if it has no relaxation or its columns are dependent.
    pub(super) fn offer_all(
        &mut self,
        search: &Search,
        node: &Node,
        cutoffs: &mut Cutoffs,
    ) -> bool {
        let Some(relaxation) = &node.relaxation else { return false };
        let (count, rises) = (node.free.len(), relaxation.rises());
        // Strong columns go early, where dropping one soon rules out many models.
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_unstable_by(|&i, &j| rises[j].total_cmp(&rises[i]));
        order.rotate_right(LANE_COLUMNS);
        let residuals = node.residuals();
        let slots = order.iter().map(|&j| node.free[j].slot).chain([residuals.columns() - 1]);
        let mut triangle = Triangle::new(residuals.gather(slots));
        if order
            .iter()
            .enumerate()
            .any(|(place, &j)| triangle.push(place, node.free[j].noise).is_err())
        {
            return false;
        }
        self.terms.clear();
        self.terms.extend([0].into_iter().chain(order.iter().rev().map(|&j| node.free[j].term)));
        self.residual_error = 2.0 * triangle.residual_error();
        if self.factors.len() < factor_start(count + 1) {
            self.factors.resize(factor_start(count + 1), Lanes::default());
        }
        for a in 1..=count {
            let source = triangle.factor_row(count - a);
            let (diagonal, row) =
                (source[count - a], &mut self.factors[factor_start(count) + row_start(a)..]);
            let scale = diagonal.recip();
            (0..a).for_each(|column| row[column] = Lanes([source[count - column] * scale; LANES]));
            row[a] = Lanes([diagonal * diagonal; LANES]);
        }
        self.tabulate(node, cutoffs);
        descend(self, search, node, cutoffs, triangle.rss());
        true
    }

    fn columns(&self) -> usize {
        self.terms.len() - 1
    }

    fn tabulate(&mut self, node: &Node, cutoffs: &Cutoffs) {
        let mut by_count = [NO_MODEL; MOST_COLUMNS + 1];
        for size in (node.low..=node.high).filter(|&size| !(cutoffs[size] < 0.0)) {
            by_count[size - node.forced.len()] =
                (cutoffs[size].sqrt() + self.residual_error).powi(2);
        }
        let stride = self.columns() - LANE_COLUMNS + 1;
        self.cutoffs.resize(stride * stride, Lanes::default());
        for most in 0..stride {
            let own = |lane: usize| by_count[most + LANE_COLUMNS - lane.count_ones() as usize];
            let own = Lanes(std::array::from_fn(own));
            for least in 0..most {
                let before = self.cutoffs[(most - 1) * stride + least].0;
                let higher = |lane: usize| {
                    if before[lane] > own.0[lane] { before[lane] } else { own.0[lane] }
                };
                self.cutoffs[most * stride + least] = Lanes(std::array::from_fn(higher));
            }
            self.cutoffs[most * stride + most] = own;
        }
    }

    #[inline(never)]
    fn offer(&mut self, search: &Search, node: &Node, cutoffs: &mut Cutoffs, frame: &Frame) {
        let (count, stride) = (self.columns(), self.columns() - LANE_COLUMNS + 1);
        for lane in 0..LANES {
            if !(frame.rss.0[lane] > self.cutoffs[frame.held * (stride + 1)].0[lane])
                && !search.watch.must_stop()
            {
                let dropped = frame.dropped | (lane as u32) << stride;
                let kept = (1..=count).filter(|a| dropped >> a & 1 == 0).map(|a| self.terms[a]);
                local::offer_and_improve(search, node.forced.iter().copied().chain(kept).collect());
                if cutoffs.refresh(node.extra_columns()) {
                    self.tabulate(node, cutoffs);
                }
            }
        }
    }

    /// Drops column `a` of the factor of `order` columns, in the lanes where `mask` is 1. Leaves the
    /// factor of the columns after it, and returns the rise in RSS.
    #[inline(always)]
    fn drop_column<S: Simd>(
        &mut self,
        simd: S,
        order: usize,
        a: usize,
        mask: Lanes,
        row: &mut [Lanes],
    ) -> Lanes {
        let (lower, parent) = self.factors.split_at_mut(factor_start(order));
        let child = &mut lower[factor_start(a - 1)..];
        let own = &parent[row_start(a)..][..=a];
        let (mut weight, mut response) =
            (simd.load(&own[a]) * simd.load(&mask), simd.load(&own[0]));
        for i in (1..a).rev() {
            let (old, new) = (&parent[row_start(i)..][..=i], &mut child[row_start(i)..][..=i]);
            let is_first = i == a - 1;
            let pivot = simd.load(if is_first { &own[i] } else { &row[i] });
            let total = (weight * pivot).mul_add(pivot, simd.load(&old[i]));
            let inverse = simd.splat(1.0) / total;
            let (keep, take) = (simd.load(&old[i]) * inverse, weight * pivot * inverse);
            (new[i], weight) = (total.lanes, weight * keep);
            new[0] = take.mul_add(response, keep * simd.load(&old[0])).lanes;
            response = response - pivot * simd.load(&old[0]);
            for k in 1..i {
                let (entry, above) =
                    (simd.load(if is_first { &own[k] } else { &row[k] }), simd.load(&old[k]));
                new[k] = take.mul_add(entry, keep * above).lanes;
                row[k] = (entry - pivot * above).lanes;
            }
        }
        (weight * response * response).lanes
    }
}

#[pulp::with_simd(descend = pulp::Arch::new())]
#[inline(always)]
fn descend_with<S: Simd>(
    simd: S,
    this: &mut Dropping,
    search: &Search<'_>,
    node: &Node,
    cutoffs: &mut Cutoffs<'_>,
    rss_of_all: f64,
) {
    let (count, row) = (this.columns(), &mut [Lanes::default(); MOST_COLUMNS]);
    let (held, stride) = (count - LANE_COLUMNS, count - LANE_COLUMNS + 1);
    let mut rss = simd.splat(rss_of_all);
    for a in (stride..=count).rev() {
        let mask = Lanes(std::array::from_fn(|lane| (lane >> (a - stride) & 1) as f64));
        rss = rss + simd.load(&this.drop_column(simd, a, a, mask, row));
    }
    // Weights are positive and no entry passes 1e25, so nothing here is NaN.
    macro_rules! may_matter {
        ($rss:expr, $least:expr, $most:expr) => {
            !((simd.load(&this.cutoffs[$most * stride + $least]) - simd.load(&$rss)).largest()
                < 0.0)
        };
    }
    let mut stack = [Frame::default(); MOST_COLUMNS];
    let (mut frame, mut depth) =
        (Frame { rss: rss.lanes, dropped: 0, held, droppable: held, tried: 0 }, 0);
    if may_matter!(frame.rss, held, held) {
        this.offer(search, node, cutoffs, &frame);
    }
    loop {
        if frame.tried == frame.droppable {
            if depth == 0 {
                return;
            }
            depth -= 1;
            frame = stack[depth];
            continue;
        }
        frame.tried += 1;
        let (a, held) = (frame.tried, frame.held - 1);
        let least = frame.held - a;
        if !may_matter!(frame.rss, least, held) {
            continue;
        }
        let rise = this.drop_column(simd, frame.droppable, a, Lanes([1.0; LANES]), row);
        let rss = (simd.load(&frame.rss) + simd.load(&rise)).lanes;
        if may_matter!(rss, least, held) {
            let child =
                Frame { rss, dropped: frame.dropped | 1 << a, held, droppable: a - 1, tried: 0 };
            if may_matter!(rss, held, held) {
                this.offer(search, node, cutoffs, &child);
            }
            if a > 1 {
                (stack[depth], frame, depth) = (frame, child, depth + 1);
            }
        }
    }
}
