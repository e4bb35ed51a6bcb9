//! The pulls of the columns outside the working set, known no better than they need be.
//!
//! A pull moves no further than the residual does, so an old bound serves until it nears the
//! threshold. It is then renewed in 16 bits, and only if still near is it computed in full.

use rayon::prelude::*;

use super::working::{Quadratic, Working};
use crate::penalised::design::Design;
use crate::regression::linalg::{Lanes, flat, product, subtract_scaled, zeros};
use crate::regression::{Rounded, columns_per_task};

/// Rounding the columns costs about as much as this many passes over them.
const PASSES_BEFORE_ROUNDING: usize = 2;
/// With more rows, the error of a rounded product is larger than most pulls.
const MOST_ROUNDED_ROWS: usize = 20_000;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Quality {
    Old,
    Rounded,
    Exact,
}

pub(super) struct Screen<'a> {
    design: &'a Design<'a>,
    residual: Vec<Lanes>,
    /// For each column, at least the size of its pull.
    bounds: Vec<(f64, Quality)>,
    rounded: Option<Rounded>,
    exact_products: usize,
}

impl<'a> Screen<'a> {
    /// For a working set whose coefficients are zero.
    pub(super) fn new(design: &'a Design<'a>, working: &Working) -> Self {
        let bounds = vec![(f64::INFINITY, Quality::Old); design.terms.column_count()];
        let residual = design.response.clone();
        let mut screen = Self { design, residual, bounds, rounded: None, exact_products: 0 };
        screen.tighten(0.0, Quality::Exact, working);
        screen
    }

    /// The size of every candidate's pull, before the first [`follow`](Self::follow).
    pub(super) fn all_pulls(&self, working: &Working) -> Vec<f64> {
        let pull = |&column: &usize| match working.place(column) {
            Some(place) => working.pulls()[place].abs(),
            None => self.bounds[column].0,
        };
        self.design.candidates.iter().map(pull).collect()
    }

    /// Moves to the working set's residual.
    pub(super) fn follow(&mut self, working: &Working) {
        if working.is_complete() {
            return;
        }
        let mut old = std::mem::replace(&mut self.residual, working.residual());
        subtract_scaled(&mut old, 1.0, &self.residual);
        let distance = product(&old, &old).sqrt();
        if distance > 0.0 {
            for (bound, scale) in self.bounds.iter_mut().zip(&self.design.scales) {
                *bound = (bound.0 + scale * distance, Quality::Old);
            }
        }
    }

    /// The outside columns whose pull is above `threshold`, with its size, the largest first.
    pub(super) fn above(&mut self, threshold: f64, working: &Working) -> Vec<(usize, f64)> {
        self.tighten(threshold, Quality::Rounded, working);
        self.tighten(threshold, Quality::Exact, working);
        self.listed(threshold, working)
    }

    /// The same with bounds in place of sizes, and so perhaps more columns.
    pub(super) fn perhaps_above(&mut self, threshold: f64, working: &Working) -> Vec<(usize, f64)> {
        self.tighten(threshold, Quality::Rounded, working);
        self.listed(threshold, working)
    }

    fn outside(&self, threshold: f64, working: &Working) -> impl Iterator<Item = usize> {
        let candidates = self.design.candidates.iter().copied();
        candidates.filter(move |&j| self.bounds[j].0 > threshold && working.place(j).is_none())
    }

    fn listed(&self, threshold: f64, working: &Working) -> Vec<(usize, f64)> {
        let mut listed: Vec<_> =
            self.outside(threshold, working).map(|j| (j, self.bounds[j].0)).collect();
        listed.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        listed
    }

    /// Brings the bounds above `threshold` to at least this quality.
    fn tighten(&mut self, threshold: f64, mut quality: Quality, working: &Working) {
        let (design, rows) = (self.design, self.design.rows());
        let is_poor = |&column: &usize| self.bounds[column].1 < quality;
        let columns: Vec<usize> = self.outside(threshold, working).filter(is_poor).collect();
        let budget = PASSES_BEFORE_ROUNDING * design.candidates.len();
        if self.exact_products > budget && rows <= MOST_ROUNDED_ROWS && self.rounded.is_none() {
            self.rounded = Some(Rounded::new(&design.prepared.source, self.bounds.len()));
        }
        let sizes: Vec<f64> = match &self.rounded {
            Some(rounded) if quality == Quality::Rounded => {
                let bounds = rounded.product_bounds(&columns, &flat(&self.residual)[..rows]);
                bounds.iter().zip(&columns).map(|(bound, &j)| bound * design.scales[j]).collect()
            }
            _ => {
                (quality, self.exact_products) =
                    (Quality::Exact, self.exact_products + columns.len());
                let size = |scratch: &mut Vec<Lanes>, &j: &usize| {
                    design.product(j, &self.residual, scratch).abs()
                };
                let tasks = columns.par_iter().with_min_len(columns_per_task(rows));
                tasks.map_init(|| zeros(rows), size).collect()
            }
        };
        columns.iter().zip(sizes).for_each(|(&column, size)| self.bounds[column] = (size, quality));
    }
}
