//! Trying every way to add up to three more columns.
//!
//! This works from the Gram matrix, which loses half the digits. So it only screens: whatever comes
//! within its rounding of a cutoff is measured properly.

use pulp::Simd;
use rayon::prelude::*;

use super::cutoffs::Cutoffs;
use super::node::Node;
use super::schedule::Threads;
use super::watch::Watch;
use super::{Search, local};
use crate::regression::linalg::{LANES, Lanes, Panel, Vectors, dot, dots, flat, flat_mut, zeros};

/// With more free columns than this, the work is shared between threads and watches the clock.
const MANY_COLUMNS: usize = 128;
/// Half the Gram matrix of this many columns takes 270 MB.
const MOST_COLUMNS: usize = 8192;
/// A squared length under this has no correct digits.
const LEAST_PIVOT: f64 = 1e-13;

/// Whether to enumerate the node's models rather than bound them.
pub(super) fn is_cheaper(node: &Node) -> bool {
    let left = node.high - node.forced.len();
    node.free_extra_columns() == 0 && (left == 1 || (left <= 3 && node.free.len() <= MOST_COLUMNS))
}

/// Offers each of the node's models that may reach its cutoff, unless the search stops first.
pub(super) fn offer_all(search: &Search, node: &Node, cutoffs: &mut Cutoffs, threads: Threads) {
    let Some(gram) = gram(node, search.watch) else { return };
    let count = gram.terms.len();
    let scan = Scan { search, node, gram: &gram };
    if count > MANY_COLUMNS && gram.has_rows() && threads == Threads::All {
        let state = || (Cutoffs::new(search.incumbents), Residuals::new(count));
        (0..count).into_par_iter().for_each_init(state, |(cutoffs, residuals), first| {
            starting_at(&scan, first..first + 1, cutoffs, residuals);
        });
    } else {
        starting_at(&scan, 0..count, cutoffs, &mut Residuals::new(count));
    }
}

/// The products of the free columns' residuals, scaled to length 1.
struct Gram {
    terms: Vec<usize>,
    /// Row `i` holds the products with the columns before it; absent for a choice of one.
    rows: Vec<Lanes>,
    with_response: Vec<Lanes>,
    rss: f64,
    /// The error in one product.
    rounding: f64,
}

impl Gram {
    fn has_rows(&self) -> bool {
        !self.rows.is_empty()
    }

    #[inline(always)]
    fn row_span(i: usize) -> std::ops::Range<usize> {
        let (block, lane) = (i / LANES, i % LANES);
        let start = (block + 1) * (block * LANES / 2 + lane);
        start..start + block + 1
    }

    #[inline(always)]
    fn row(&self, i: usize) -> &[Lanes] {
        &self.rows[Self::row_span(i)]
    }
}

#[pulp::with_simd(gram = pulp::Arch::new())]
#[inline(always)]
fn gram_with<S: Simd>(simd: S, node: &Node, watch: &Watch<'_>) -> Option<Gram> {
    let panel: &Panel = node.residuals();
    let response = panel.column(panel.columns() - 1);
    let mut terms = Vec::with_capacity(node.free.len());
    let mut columns = Vec::with_capacity(node.free.len());
    let mut with_response = zeros(node.free.len());
    for column in &node.free {
        let values = panel.column(column.slot);
        let length = dot(simd, values, values).sqrt();
        if !(length <= column.noise) {
            flat_mut(&mut with_response)[terms.len()] = dot(simd, values, response) / length;
            terms.push(column.term);
            columns.push((values, length.recip()));
        }
    }
    let mut rows = Vec::new();
    if node.high > node.forced.len() + 1 {
        rows = vec![Lanes::default(); Gram::row_span(terms.len().next_multiple_of(4)).start];
        // As many sums at a time as the registers can hold.
        if S::F64_LANES == LANES {
            fill_rows::<S, 4>(simd, &columns, &mut rows, watch)?;
        } else {
            fill_rows::<S, 2>(simd, &columns, &mut rows, watch)?;
        }
    }
    let rounding = f64::EPSILON * (16 + panel.rows() / LANES) as f64;
    Some(Gram { terms, rows, with_response, rss: dot(simd, response, response), rounding })
}

/// Takes columns with their scales. Fills whole squares, which run a little past the diagonal.
#[inline(always)]
fn fill_rows<S: Simd, const N: usize>(
    simd: S,
    columns: &[(&[Lanes], f64)],
    rows: &mut [Lanes],
    watch: &Watch,
) -> Option<()> {
    let group = |first: usize| -> [_; N] {
        std::array::from_fn(|i| columns[(first + i).min(columns.len() - 1)])
    };
    for i in (0..columns.len()).step_by(N) {
        if watch.must_stop_at(i) {
            return None;
        }
        let left = group(i);
        for j in (0..=i).step_by(N) {
            let right = group(j);
            let square = dots(simd, left.map(|column| column.0), right.map(|column| column.0));
            for (row, products) in square.iter().enumerate() {
                let out = &mut flat_mut(&mut rows[Gram::row_span(i + row)])[j..j + N];
                for (column, out) in out.iter_mut().enumerate() {
                    *out = products[column] * left[row].1 * right[column].1;
                }
            }
        }
    }
    Some(())
}

/// The columns before a first choice, with that one regressed out.
struct Residuals {
    squared_lengths: Vec<Lanes>,
    with_response: Vec<Lanes>,
}

impl Residuals {
    fn new(count: usize) -> Self {
        Self { squared_lengths: zeros(count + 1), with_response: zeros(count + 1) }
    }
}

struct Scan<'a> {
    search: &'a Search<'a>,
    node: &'a Node,
    gram: &'a Gram,
}

impl Scan<'_> {
    /// The cutoff for adding this many columns, if the node has that size.
    #[inline(always)]
    fn cutoff(&self, cutoffs: &Cutoffs, added: usize) -> Option<f64> {
        let size = self.node.forced.len() + added;
        (self.node.low..=self.node.high).contains(&size).then(|| cutoffs[size])
    }

    #[inline(never)]
    fn offer(&self, added: &[usize], cutoffs: &mut Cutoffs) {
        let added = added.iter().map(|&i| self.gram.terms[i]);
        if !self.search.watch.must_stop() {
            local::offer_and_improve(
                self.search,
                self.node.forced.iter().copied().chain(added).collect(),
            );
            cutoffs.refresh(self.node.extra_columns());
        }
    }
}

/// Row `n` leaves the first `n` lanes alone when added, and sinks the rest.
const BEFORE: [Lanes; LANES] = {
    let mut masks = [Lanes([0.0; LANES]); LANES];
    let mut entry = 0;
    while entry < LANES * LANES {
        if entry % LANES >= entry / LANES {
            masks[entry / LANES].0[entry % LANES] = f64::MIN;
        }
        entry += 1;
    }
    masks
};

/// Scans the choices `i > j > k` for each `i` in `firsts`. A column with squared length `e` and
/// product `t` with the response lowers the RSS by `t²/e`, which is tested without dividing.
#[pulp::with_simd(starting_at = pulp::Arch::new())]
#[inline(always)]
fn starting_at_with<S: Simd>(
    simd: S,
    scan: &Scan<'_>,
    firsts: std::ops::Range<usize>,
    cutoffs: &mut Cutoffs<'_>,
    after: &mut Residuals,
) {
    let gram = scan.gram;
    let margin = 16.0 * gram.rounding * gram.rss;
    cutoffs.refresh(scan.node.extra_columns());
    for i in firsts {
        let t_i = flat(&gram.with_response)[i];
        let rss_i = gram.rss - t_i * t_i;
        if scan.cutoff(cutoffs, 1).is_some_and(|cutoff| !(rss_i - margin > cutoff)) {
            scan.offer(&[i], cutoffs);
        }
        if !gram.has_rows() {
            continue;
        }
        if i > MANY_COLUMNS && scan.search.watch.must_stop() {
            return;
        }
        let row_i = gram.row(i);
        for (block, g) in row_i.iter().enumerate() {
            let g = simd.load(g);
            after.squared_lengths[block] = (simd.splat(1.0) - g * g).lanes;
            let t = g.mul_add(simd.splat(-t_i), simd.load(&gram.with_response[block]));
            after.with_response[block] = t.lanes;
        }
        let (lengths, products) = (&after.squared_lengths[..], &after.with_response[..]);
        for j in 0..i {
            let (e_j, t_j) = (flat(lengths)[j], flat(products)[j]);
            let reaches = |cutoff: f64| !(t_j * t_j + margin < (rss_i - cutoff) * e_j.max(0.0));
            if scan.cutoff(cutoffs, 2).is_some_and(reaches) {
                scan.offer(&[i, j], cutoffs);
            }
            let Some(cutoff) = scan.cutoff(cutoffs, 3) else { continue };
            if !(e_j > LEAST_PIVOT) {
                (0..j).for_each(|k| scan.offer(&[i, j, k], cutoffs));
                continue;
            }
            let inverse = e_j.recip();
            // Kept from being positive, when it would magnify a squared length rounded below zero.
            let minus_needed = simd.splat((cutoff - (rss_i - t_j * t_j * inverse)).min(0.0));
            let (minus_g_ij, minus_x_j) = (simd.splat(-flat(row_i)[j]), simd.splat(-t_j * inverse));
            let (minus_inverse, margin) = (simd.splat(-inverse), margin * inverse);
            let row_j = gram.row(j);
            let last = row_j.len() - 1;
            let (row_i, lengths, products) =
                (&row_i[..=last], &lengths[..=last], &products[..=last]);
            macro_rules! surplus {
                ($block:expr) => {{
                    let g =
                        simd.load(&row_i[$block]).mul_add(minus_g_ij, simd.load(&row_j[$block]));
                    let e = (g * minus_inverse).mul_add(g, simd.load(&lengths[$block]));
                    let t = g.mul_add(minus_x_j, simd.load(&products[$block]));
                    t.mul_add(t, minus_needed * e)
                }};
            }
            let mut highest = surplus!(last) + simd.load(&BEFORE[j % LANES]);
            for block in 0..last {
                highest = highest.max(surplus!(block));
            }
            if !(highest.largest() < -margin) {
                for k in 0..j {
                    if !(surplus!(k / LANES).lanes.0[k % LANES] < -margin) {
                        scan.offer(&[i, j, k], cutoffs);
                    }
                }
            }
        }
    }
}
