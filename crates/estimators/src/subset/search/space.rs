//! The candidate columns as the search sees them.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pulp::Simd;

use crate::regression::linalg::{Lanes, Panel, compress, dots, flat_mut, zeros};
use crate::subset::limits::Limits;
use crate::subset::reduced::Reduced;

/// About what a second-level cache holds.
const CACHED_ENTRIES: usize = 100_000;
/// Copying this many takes some milliseconds.
const QUICK_ENTRIES: usize = 1 << 20;

pub(super) struct Space<'a> {
    pub(super) reduced: &'a Reduced<'a>,
    /// In increasing order.
    pub(super) candidates: Vec<usize>,
    /// The candidates' columns, then the response, with the forced terms regressed out. Each block
    /// is orthonormal, which changes no model's fit and lets the relaxation charge more for it.
    pub(super) panel: Arc<Panel>,
    /// The term of each of those columns.
    pub(super) term_of: Vec<usize>,
    /// How far rounding may have moved each of them.
    pub(super) noise: Vec<f64>,
    /// Rows of the Gram matrix, computed when first needed: for wide data it would not fit.
    gram_rows: Vec<OnceLock<Vec<Lanes>>>,
}

impl<'a> Space<'a> {
    pub(super) fn new(reduced: &'a Reduced<'a>, candidates: Vec<usize>) -> Self {
        let Ok(space) = Self::try_new(reduced, candidates, || Ok::<_, Infallible>(()));
        space
    }

    /// The space of all the candidates, unless it is large and a limit is reached first.
    pub(super) fn whole(reduced: &'a Reduced<'a>, limits: &Limits) -> Option<Self> {
        let is_large = reduced.source.rows() * reduced.terms.column_count() > QUICK_ENTRIES;
        let proceed = || is_large.then(|| limits.stop_reason()).flatten().map_or(Ok(()), Err);
        Self::try_new(reduced, reduced.candidates.clone(), proceed).ok()
    }

    fn try_new<E>(
        reduced: &'a Reduced<'a>,
        mut candidates: Vec<usize>,
        proceed: impl Fn() -> Result<(), E>,
    ) -> Result<Self, E> {
        candidates.sort_unstable();
        candidates.dedup();
        let (columns, term_of): (Vec<_>, Vec<_>) =
            reduced.columns_of(&candidates).into_iter().unzip();
        let mut noise: Vec<f64> = columns.iter().map(|&column| reduced.noise[column]).collect();
        let forced = reduced.columns_of(&reduced.forced);
        let all = forced.iter().map(|&(column, _)| column).chain(columns);
        let mut panel = reduced.source.try_gather(&Vec::from_iter(all), reduced.ridge, &proceed)?;
        for column in 0..forced.len() {
            proceed()?;
            panel.regress_out(column);
        }
        panel.remove_first(forced.len());
        let mut start = 0;
        for block in term_of.chunk_by(|a, b| a == b) {
            if block.len() > 1 {
                proceed()?;
                orthonormalise(&mut panel, &mut noise, start..start + block.len());
            }
            start += block.len();
        }
        let gram_rows = vec![OnceLock::new(); term_of.len() + 1];
        Ok(Self { reduced, candidates, panel: Arc::new(panel), term_of, noise, gram_rows })
    }

    /// Replaces a tall panel by its triangular factor, which makes each node cheaper.
    pub(super) fn compress(&mut self) {
        let panel = &self.panel;
        let read = |column, first, out: &mut [f64]| {
            out.copy_from_slice(&panel.values(column)[first..][..out.len()])
        };
        if panel.rows() > 2 * panel.columns() {
            let Ok(factor) =
                compress(panel.rows(), panel.columns(), &read, &|| Ok::<_, Infallible>(()));
            self.panel = Arc::new(factor);
        }
    }

    /// The response's place in the panel, which is also the number of columns.
    pub(super) fn response(&self) -> usize {
        self.term_of.len()
    }

    pub(super) fn has_blocks(&self) -> bool {
        self.term_of.len() > self.candidates.len()
    }

    pub(super) fn width(&self, term: usize) -> usize {
        self.reduced.terms.width(term)
    }

    /// Where a candidate's columns are in the panel.
    pub(super) fn columns(&self, term: usize) -> Range<usize> {
        let start = self.term_of.partition_point(|&other| other < term);
        start..start + self.width(term)
    }

    pub(super) fn gram_row(&self, column: usize) -> &[Lanes] {
        self.gram_rows[column].get_or_init(|| {
            let [row] = products_with(&self.panel, [column]);
            row
        })
    }

    /// Where the panel is too large for the cache, several rows cost little more than one. So
    /// along with that of `column`, this computes those of the columns that `promise` most.
    pub(super) fn prepare_gram_row(&self, column: usize, promise: &[f64]) {
        let is_missing = |other: usize| self.gram_rows[other].get().is_none();
        if !is_missing(column) || self.panel.rows() * self.panel.columns() < CACHED_ENTRIES {
            return;
        }
        let mut batch = [(f64::NEG_INFINITY, column); 4];
        batch[0].0 = f64::INFINITY;
        for (other, &merit) in promise.iter().enumerate() {
            if merit > batch[3].0 && other != column && is_missing(other) {
                batch[3] = (merit, other);
                batch.sort_by(|a, b| b.0.total_cmp(&a.0));
            }
        }
        let columns = batch.map(|(_, column)| column);
        for (column, row) in columns.into_iter().zip(products_with(&self.panel, columns)) {
            self.gram_rows[column].get_or_init(|| row);
        }
    }
}

fn orthonormalise(panel: &mut Panel, noise: &mut [f64], columns: Range<usize>) {
    let mut block = panel.gather(columns.clone());
    for (index, column) in columns.enumerate() {
        // Scaling a column up scales its rounding too.
        noise[column] /= block.normalise(index);
        block.regress_out(index);
        panel.values_mut(column).copy_from_slice(block.values(index));
    }
}

#[pulp::with_simd(products_with = pulp::Arch::new())]
#[inline(always)]
fn products<S: Simd, const N: usize>(
    simd: S,
    panel: &Panel,
    columns: [usize; N],
) -> [Vec<Lanes>; N] {
    let mut rows = columns.map(|_| zeros(panel.columns()));
    let (left, last) = (columns.map(|column| panel.column(column)), panel.columns() - 1);
    for other in (0..=last).step_by(2) {
        let pair = [other, last.min(other + 1)];
        for (row, products) in rows.iter_mut().zip(dots(simd, left, pair.map(|j| panel.column(j))))
        {
            (flat_mut(row)[pair[0]], flat_mut(row)[pair[1]]) = (products[0], products[1]);
        }
    }
    rows
}
