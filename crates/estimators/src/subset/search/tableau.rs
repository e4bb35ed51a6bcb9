//! A model that can gain or lose a term in `O(kp)`, for the local search.
//!
//! It sweeps rows of the Gram matrix, so its RSS is only a guide to what is worth measuring.

use pulp::Simd;

use super::space::Space;
use crate::regression::linalg::{LANES, Lanes, Vectors, add_scaled, flat, flat_mut, zeros};

/// A residual's squared length under this is rounding.
const LEAST_PIVOT: f64 = 1e-14;

pub(super) struct Tableau<'a> {
    space: &'a Space<'a>,
    max_columns: usize,
    pub(super) terms: Vec<usize>,
    /// For each column in the model, its row: the inverse Gram matrix at the model's columns, and
    /// elsewhere its coefficient in the regression of that column, or of the response.
    rows: Vec<(usize, Vec<Lanes>)>,
    /// The squared length of each residual; infinite for the model's columns.
    squared_lengths: Vec<Lanes>,
    /// The product of each residual with the response.
    with_response: Vec<Lanes>,
    /// Scratch: what each column would take off the RSS.
    gains: Vec<Lanes>,
}

impl<'a> Tableau<'a> {
    pub(super) fn empty(space: &'a Space<'a>, max_columns: usize) -> Self {
        let mut squared_lengths = zeros(space.response() + 1);
        flat_mut(&mut squared_lengths).fill(f64::INFINITY);
        for (column, length) in
            flat_mut(&mut squared_lengths)[..space.response()].iter_mut().enumerate()
        {
            *length = space.panel.squared_length(column);
        }
        Self {
            space,
            max_columns,
            terms: Vec::new(),
            rows: Vec::new(),
            gains: zeros(space.response() + 1),
            squared_lengths,
            with_response: space.gram_row(space.response()).to_vec(),
        }
    }

    pub(super) fn rss(&self) -> f64 {
        flat(&self.with_response)[self.space.response()]
    }

    pub(super) fn extra_columns(&self) -> usize {
        self.rows.len() - self.terms.len()
    }

    /// Returns `false`, with the model unchanged, if the term is too wide or looks dependent on it.
    pub(super) fn add(&mut self, term: usize) -> bool {
        let before = self.rows.len();
        for column in self.space.columns(term) {
            if !(flat(&self.squared_lengths)[column] > LEAST_PIVOT)
                || self.rows.len() == self.max_columns
            {
                (before..self.rows.len()).rev().for_each(|row| remove_row(self, row));
                return false;
            }
            self.space.prepare_gram_row(column, &flat(&self.gains)[..self.space.response()]);
            add_column(self, column);
        }
        self.terms.push(term);
        true
    }

    pub(super) fn remove(&mut self, term: usize) {
        for row in (0..self.rows.len()).rev() {
            if self.space.term_of[self.rows[row].0] == term {
                remove_row(self, row);
            }
        }
        self.terms.retain(|&other| other != term);
    }

    /// About what removing a term of the model would add to the RSS; exactly, for one column.
    pub(super) fn loss(&self, term: usize) -> f64 {
        let of_term = self.rows.iter().filter(|(column, _)| self.space.term_of[*column] == term);
        of_term.map(|(j, row)| flat(row)[self.space.response()].powi(2) / flat(row)[*j]).sum()
    }

    /// The term that would take most off the RSS, less `charge` for each extra column, and about
    /// how much, if that is over `least`. With `replaced`, as if that term's first column were out.
    pub(super) fn best_addition(
        &mut self,
        replaced: Option<usize>,
        charge: f64,
        barred: &[usize],
        least: f64,
    ) -> Option<(usize, f64)> {
        let term_of = &self.space.term_of;
        let row = replaced.and_then(|term| self.rows.iter().position(|row| term_of[row.0] == term));
        let mut highest = compute_gains(self, row);
        if !self.space.has_blocks() {
            if !barred.is_empty() {
                barred.iter().for_each(|&term| {
                    flat_mut(&mut self.gains)[self.space.columns(term).start] = 0.0
                });
                highest = largest(&self.gains);
            }
            (highest > least.max(0.0)).then_some(())?;
            let block = self.gains.iter().position(|lanes| lanes.0.contains(&highest))?;
            let lane = self.gains[block].0.iter().position(|&gain| gain == highest)?;
            return Some((*term_of.get(block * LANES + lane)?, highest));
        }
        let gains = flat(&self.gains);
        let mut rest = gains;
        let totals = self.space.candidates.iter().map(|&term| {
            let own;
            (own, rest) = rest.split_at(self.space.width(term));
            (term, own.iter().sum::<f64>() - charge * (own.len() - 1) as f64)
        });
        let open = totals.filter(|(term, _)| !self.terms.contains(term) && !barred.contains(term));
        open.reduce(|best, next| if next.1 > best.1 { next } else { best })
            .filter(|best| best.1 > least)
    }
}

/// Fills in the gains, with one row's column out of the model if given, and returns the highest.
#[pulp::with_simd(compute_gains = pulp::Arch::new())]
#[inline(always)]
fn compute_gains_with<S: Simd>(simd: S, this: &mut Tableau<'_>, without: Option<usize>) -> f64 {
    let (row, inverse, x) = match without.map(|index| &this.rows[index]) {
        Some((j, row)) => (row, flat(row)[*j].recip(), flat(row)[this.space.response()]),
        None => (&this.with_response, 0.0, 0.0),
    };
    let mut highest = simd.splat(0.0);
    for (block, gain) in this.gains.iter_mut().enumerate() {
        let scaled = simd.load(&row[block]) * simd.splat(inverse);
        let e = scaled.mul_add(simd.load(&row[block]), simd.load(&this.squared_lengths[block]));
        let t = scaled.mul_add(simd.splat(x), simd.load(&this.with_response[block]));
        *gain = (t * t / e.max(simd.splat(LEAST_PIVOT))).lanes;
        highest = highest.max(simd.load(gain));
    }
    highest.largest()
}

#[pulp::with_simd(largest = pulp::Arch::new())]
#[inline(always)]
fn largest_with<S: Simd>(simd: S, values: &[Lanes]) -> f64 {
    let mut highest = simd.splat(0.0);
    for lanes in values {
        highest = highest.max(simd.load(lanes));
    }
    highest.largest()
}

#[pulp::with_simd(add_column = pulp::Arch::new())]
#[inline(always)]
fn add_column_with<S: Simd>(simd: S, this: &mut Tableau<'_>, j: usize) {
    let gram = this.space.gram_row(j);
    let mut row = gram.to_vec();
    this.rows.iter().for_each(|&(i, _)| flat_mut(&mut row)[i] = 0.0);
    for (i, other) in &this.rows {
        add_scaled(simd, &mut row, -flat(gram)[*i], other);
    }
    let inverse = flat(&this.squared_lengths)[j].recip();
    flat_mut(&mut row)[j] = 1.0;
    this.pivot(simd, j, &row, inverse, -1.0);
    flat_mut(&mut this.squared_lengths)[j] = f64::INFINITY;
    row.iter_mut().for_each(|lanes| lanes.0 = lanes.0.map(|value| value * inverse));
    this.rows.push((j, row));
}

#[pulp::with_simd(remove_row = pulp::Arch::new())]
#[inline(always)]
fn remove_row_with<S: Simd>(simd: S, this: &mut Tableau<'_>, index: usize) {
    let (j, mut row) = this.rows.remove(index);
    let inverse = flat(&row)[j].recip();
    flat_mut(&mut row)[j] = 1.0;
    flat_mut(&mut this.squared_lengths)[j] = 0.0;
    flat_mut(&mut this.with_response)[j] = 0.0;
    this.pivot(simd, j, &row, inverse, 1.0);
}

impl Tableau<'_> {
    /// Eliminates column `j` from the other rows by `row`, whose own entry is set to 1 and whose
    /// pivot is `1/inverse`. The residuals shrink or grow by `sign`.
    #[inline(always)]
    fn pivot<S: Simd>(&mut self, simd: S, j: usize, row: &[Lanes], inverse: f64, sign: f64) {
        for (_, other) in &mut self.rows {
            let entry = std::mem::take(&mut other[j / LANES].0[j % LANES]);
            add_scaled(simd, other, -entry * inverse, row);
        }
        let response = flat(row)[self.space.response()];
        add_scaled(simd, &mut self.with_response, sign * inverse * response, row);
        for (length, entries) in self.squared_lengths.iter_mut().zip(row) {
            let scaled = simd.load(entries) * simd.splat(sign * inverse);
            *length = scaled.mul_add(simd.load(entries), simd.load(length)).lanes;
        }
    }
}
