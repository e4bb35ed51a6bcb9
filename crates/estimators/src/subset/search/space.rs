//! The candidate columns as the search sees them.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pulp::Simd;

use crate::subset::linalg::{Lanes, Panel, compress, dot, flat_mut, zeros};
use crate::subset::reduced::Reduced;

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
    pub(super) fn new(reduced: &'a Reduced<'a>, mut candidates: Vec<usize>) -> Self {
        candidates.sort_unstable();
        candidates.dedup();
        let (columns, term_of): (Vec<_>, Vec<_>) =
            reduced.columns_of(&candidates).into_iter().unzip();
        let mut noise: Vec<f64> = columns.iter().map(|&column| reduced.noise[column]).collect();
        let forced = reduced.columns_of(&reduced.forced);
        let all = forced.iter().map(|&(column, _)| column).chain(columns);
        let mut panel = reduced.source.gather(&Vec::from_iter(all), reduced.ridge);
        if !forced.is_empty() {
            (0..forced.len()).for_each(|column| panel.regress_out(column));
            panel = panel.gather(forced.len()..panel.columns());
        }
        let mut start = 0;
        for block in term_of.chunk_by(|a, b| a == b) {
            if block.len() > 1 {
                orthonormalise(&mut panel, &mut noise, start..start + block.len());
            }
            start += block.len();
        }
        let gram_rows = vec![OnceLock::new(); term_of.len() + 1];
        Self { reduced, candidates, panel: Arc::new(panel), term_of, noise, gram_rows }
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
        self.gram_rows[column].get_or_init(|| products_with(&self.panel, column))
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
fn products<S: Simd>(simd: S, panel: &Panel, column: usize) -> Vec<Lanes> {
    let mut row = zeros(panel.columns());
    for (other, product) in flat_mut(&mut row)[..panel.columns()].iter_mut().enumerate() {
        *product = dot(simd, panel.column(column), panel.column(other));
    }
    row
}
