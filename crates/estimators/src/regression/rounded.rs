//! The columns in 16 bits, to bound their products with a vector at a quarter of the memory traffic.

use rayon::prelude::*;

use super::source::Source;

/// A vector of length 1 is scaled to this. Then its entries fit 16 bits and, by Cauchy-Schwarz,
/// any part of a product fits 32.
const SCALE: f64 = 32_000.0;
/// Entries in a vector register, at most.
const PADDING: usize = 32;
/// A thread is given columns that hold at least this many entries.
const ENTRIES_PER_TASK: usize = 1 << 20;

pub(crate) struct Rounded {
    entries: Vec<i16>,
    height: usize,
    /// The error in a product of two vectors of length 1.
    error: f64,
}

impl Rounded {
    pub(crate) fn new(source: &Source, columns: usize) -> Self {
        let height = source.rows().next_multiple_of(PADDING);
        let mut entries = vec![0; height * columns];
        let chunks =
            entries.par_chunks_mut(height).enumerate().with_min_len(ENTRIES_PER_TASK / height);
        chunks.for_each_init(
            || vec![0.0; source.rows()],
            |values, (column, out)| {
                source.read(column, values);
                round(values, SCALE, out);
            },
        );
        // Each entry moves by at most a half, and a little for the scaling.
        let moved = 0.501 * (source.rows() as f64).sqrt() / SCALE;
        Self { entries, height, error: moved * (2.0 + moved) }
    }

    /// For each of the `columns`, at least the size of its product with `vector`.
    pub(crate) fn product_bounds(&self, columns: &[usize], vector: &[f64]) -> Vec<f64> {
        let length = vector.iter().map(|value| value * value).sum::<f64>().sqrt();
        let mut rounded = vec![0; self.height];
        if length > 0.0 {
            round(vector, SCALE / length, &mut rounded);
        }
        let bound = |&column: &usize| {
            let product = product(&self.entries[column * self.height..][..self.height], &rounded);
            (f64::from(product).abs() * (SCALE * SCALE).recip() + self.error) * length
        };
        columns.par_iter().with_min_len(ENTRIES_PER_TASK / self.height).map(bound).collect()
    }
}

#[pulp::with_simd(round = pulp::Arch::new())]
#[inline(always)]
fn round_with<S: pulp::Simd>(_simd: S, values: &[f64], scale: f64, out: &mut [i16]) {
    // Adding this leaves the nearest integer in the low bits, which vectorises where `as` does not.
    const SHIFT: f64 = 1.5 * (1_u64 << 52) as f64;
    for (out, value) in out.iter_mut().zip(values) {
        *out = (value * scale + SHIFT).to_bits() as i16;
    }
}

#[pulp::with_simd(product = pulp::Arch::new())]
#[inline(always)]
fn product_with<S: pulp::Simd>(_simd: S, left: &[i16], right: &[i16]) -> i32 {
    let products = left.iter().zip(right).map(|(&a, &b)| i32::from(a) * i32::from(b));
    products.fold(0, i32::wrapping_add)
}
