//! Part of the working set, with half of its Gram matrix in single precision.
//!
//! A proximal step takes as long as reading that matrix does. Only changes in the coefficients are
//! multiplied by it, so the pulls' error is 1e-7 of their change, and not of their size.

use std::iter::zip;

use pulp::Simd;

use crate::penalised::solver::working::{Quadratic, Working};
use crate::regression::linalg::flat;

/// The numbers in the widest register.
const WIDTH: usize = 16;
/// The rows that share one pass over the vectors.
const ROWS: usize = 4;

type Run = [f32; WIDTH];

pub(super) struct Sketch {
    /// In the working set.
    places: Vec<usize>,
    /// The correlations below the diagonal, in bands of rows that are stored run by run.
    bands: Vec<Vec<[Run; ROWS]>>,
    squared_lengths: Vec<f64>,
    lengths: Vec<f64>,
    beta: Vec<f64>,
    pulls: Vec<f64>,
    rss: f64,
}

impl Sketch {
    /// Of the columns in the fit and those whose pull is above `threshold`, given a Gram matrix.
    pub(super) fn of(working: &Working, threshold: f64) -> Option<Self> {
        let (gram, beta, pulls) = (working.gram()?, working.beta(), working.pulls());
        let is_member = |&place: &usize| beta[place] != 0.0 || pulls[place].abs() > threshold;
        let places: Vec<usize> = (0..working.len()).filter(is_member).collect();
        let gather = |values: &[f64]| Vec::from_iter(places.iter().map(|&place| values[place]));
        let squared_lengths = gather(working.squared_lengths());
        let lengths = Vec::from_iter(squared_lengths.iter().map(|square| square.sqrt()));
        let inverses = Vec::from_iter(lengths.iter().map(|length| length.recip()));
        let band = |first: usize| {
            let mut band = vec![[[0.0; WIDTH]; ROWS]; first / WIDTH + 1];
            for row in first..places.len().min(first + ROWS) {
                let entries = flat(&gram[places[row]]);
                let runs = zip(places[..row].chunks(WIDTH), inverses.chunks(WIDTH));
                for (out, (places, own)) in zip(&mut band, runs) {
                    for (out, (&place, own)) in zip(&mut out[row - first], zip(places, own)) {
                        *out = (entries[place] * own * inverses[row]) as f32;
                    }
                }
            }
            band
        };
        let bands = (0..places.len()).step_by(ROWS).map(band).collect();
        let (beta, pulls, rss) = (gather(beta), gather(pulls), working.rss());
        Some(Self { places, bands, squared_lengths, lengths, beta, pulls, rss })
    }

    /// Gives the working set these coefficients.
    pub(super) fn apply(self, working: &mut Working) {
        working.update(|beta| zip(self.places, self.beta).for_each(|(place, b)| beta[place] = b));
    }
}

impl Quadratic for Sketch {
    fn squared_lengths(&self) -> &[f64] {
        &self.squared_lengths
    }

    fn beta(&self) -> &[f64] {
        &self.beta
    }

    fn pulls(&self) -> &[f64] {
        &self.pulls
    }

    fn rss(&self) -> f64 {
        self.rss.max(0.0)
    }

    fn update(&mut self, change: impl FnOnce(&mut [f64])) {
        let mut rises = self.beta.clone();
        change(&mut self.beta);
        zip(&mut rises, &self.beta).for_each(|(rise, new)| *rise = new - *rise);
        let mut vector = vec![[0.0; WIDTH]; rises.len().div_ceil(WIDTH)];
        for (entry, (rise, length)) in zip(vector.as_flattened_mut(), zip(&rises, &self.lengths)) {
            *entry = (rise * length) as f32;
        }
        let product = multiply(&self.bands, &vector);
        let falls = zip(product.as_flattened(), &self.lengths).map(|(&x, own)| f64::from(x) * own);
        for ((pull, fall), rise) in zip(zip(&mut self.pulls, falls), rises) {
            self.rss -= rise * (2.0 * *pull - fall);
            *pull -= fall;
        }
    }
}

/// The matrix of correlations times `vector`. Each entry serves its row and its column.
#[pulp::with_simd(multiply = pulp::Arch::new())]
#[inline(always)]
fn multiply_with<S: Simd>(simd: S, bands: &[Vec<[Run; ROWS]>], vector: &[Run]) -> Vec<Run> {
    let mut product = vector.to_vec();
    for (index, (band, own)) in zip(bands, vector.as_flattened().as_chunks::<ROWS>().0).enumerate()
    {
        let mut sums = [simd.splat_f32s(0.0); ROWS];
        for (runs, (outs, others)) in zip(band, zip(&mut product, vector)) {
            let registers = zip(S::as_mut_simd_f32s(outs).0, S::as_simd_f32s(others).0);
            for (register, (out, &other)) in registers.enumerate() {
                for row in 0..ROWS {
                    let entry = S::as_simd_f32s(&runs[row]).0[register];
                    sums[row] = simd.mul_add_e_f32s(entry, other, sums[row]);
                    *out = simd.mul_add_e_f32s(entry, simd.splat_f32s(own[row]), *out);
                }
            }
        }
        for (out, sum) in zip(&mut product.as_flattened_mut()[index * ROWS..], sums) {
            *out += simd.reduce_sum_f32s(sum);
        }
    }
    product
}
