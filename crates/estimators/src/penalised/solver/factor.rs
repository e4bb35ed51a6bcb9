//! A Cholesky factor that gains a last row, or loses any, in quadratic time.

use pulp::Simd;

use crate::regression::linalg::{LANES, Lanes, add_scaled, dot, dots, flat, flat_mut};

/// The vectors that share one pass over the factor.
pub(super) const BATCH: usize = 4;

/// `L`, where `L L′` is the matrix. Vectors given to it have room for at least its order.
#[derive(Default)]
pub(super) struct Factor {
    /// Each row up to the diagonal, without it, and padded with zeros.
    rows: Vec<Vec<Lanes>>,
    /// The reciprocals of the diagonal.
    inverses: Vec<f64>,
}

impl Factor {
    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.rows.truncate(len);
        self.inverses.truncate(len);
    }

    /// Adds a row, given `L⁻¹` times the matrix's new column, and the positive pivot that is left.
    pub(super) fn push(&mut self, solved: &[Lanes], pivot: f64) {
        let mut row = solved[..self.len().div_ceil(LANES)].to_vec();
        flat_mut(&mut row)[self.len()..].fill(0.0);
        self.rows.push(row);
        self.inverses.push(pivot.sqrt().recip());
    }

    /// Removes the rows that are `None`. Where that is much work, it also drops the others after
    /// them, from `rows` too, since adding those again costs less.
    pub(super) fn retain<T>(&mut self, rows: &mut Vec<Option<T>>) {
        // In multiplications at vector speed: the saving from cutting at each row.
        let (mut saving, mut most, mut cut) = (0.0, 0.0, rows.len());
        for (index, row) in rows.iter().enumerate().rev() {
            saving += match row {
                Some(_) => -(index as f64 + 100.0) * index as f64,
                None => 8.0 * ((rows.len() - index) as f64).powi(2),
            };
            if saving > most {
                (most, cut) = (saving, index);
            }
        }
        rows.truncate(cut);
        self.truncate(cut);
        (0..cut).rev().filter(|&index| rows[index].is_none()).for_each(|index| self.remove(index));
    }

    /// Takes a row and its column out of the matrix.
    pub(super) fn remove(&mut self, index: usize) {
        self.rows.remove(index);
        self.inverses.remove(index);
        // Each later row has an entry too many, which rotations pass along to its diagonal.
        let mut rotations: Vec<(f64, f64)> = Vec::with_capacity(self.len() - index);
        let later =
            self.rows[index..].chunks_mut(BATCH).zip(self.inverses[index..].chunks_mut(BATCH));
        for (rows, inverses) in later {
            let (shared, mut spare) = (rotations.len(), [0.0; BATCH]);
            spare.iter_mut().zip(&*rows).for_each(|(spare, row)| *spare = flat(row)[index]);
            // The rotations of one row wait for each other, so several rows go together.
            let together = if let Some(rows) = rows.first_chunk_mut::<BATCH>() {
                rotate(
                    rows.each_mut().map(|row| &mut flat_mut(row)[index..]),
                    &mut spare,
                    &rotations,
                );
                shared
            } else {
                0
            };
            for ((row, inverse), spare) in rows.iter_mut().zip(inverses).zip(&mut spare) {
                let entries = &mut flat_mut(row)[index + together..];
                rotate([entries], std::array::from_mut(spare), &rotations[together..]);
                let (len, diagonal) = (index + rotations.len(), inverse.recip());
                flat_mut(row)[len] = 0.0;
                row.truncate(len.div_ceil(LANES));
                *inverse = (diagonal * diagonal + *spare * *spare).sqrt().recip();
                rotations.push((diagonal * *inverse, *spare * *inverse));
            }
        }
    }

    /// `vector ← L⁻¹ vector`, where that is already so before the row `first`.
    pub(super) fn forward(&self, vector: &mut [Lanes], first: usize) {
        forward(self, vector, first);
    }

    /// The same for several, from the start.
    pub(super) fn forward_together(&self, vectors: &mut [Vec<Lanes>; BATCH]) {
        forward_together(self, vectors);
    }

    /// `vector ← L′⁻¹ vector`.
    pub(super) fn backward(&self, vector: &mut [Lanes]) {
        backward(self, vector);
    }
}

/// Rotates each entry after the first with the row's spare one, and moves it up a place.
#[inline(always)]
fn rotate<const N: usize>(rows: [&mut [f64]; N], spare: &mut [f64; N], rotations: &[(f64, f64)]) {
    let mut rows = rows.map(|row| &mut row[..=rotations.len()]);
    for (i, &(cosine, sine)) in rotations.iter().enumerate() {
        for (row, spare) in rows.iter_mut().zip(spare.iter_mut()) {
            let entry = row[i + 1];
            row[i] = cosine * entry + sine * *spare;
            *spare = cosine * *spare - sine * entry;
        }
    }
}

#[pulp::with_simd(forward = pulp::Arch::new())]
#[inline(always)]
fn forward_with<S: Simd>(simd: S, this: &Factor, vector: &mut [Lanes], first: usize) {
    for (i, (row, inverse)) in this.rows.iter().zip(&this.inverses).enumerate().skip(first) {
        let known = dot(simd, row, &vector[..row.len()]);
        let entry = &mut flat_mut(vector)[i];
        *entry = (*entry - known) * inverse;
    }
}

#[pulp::with_simd(forward_together = pulp::Arch::new())]
#[inline(always)]
fn forward_together_with<S: Simd>(simd: S, this: &Factor, vectors: &mut [Vec<Lanes>; BATCH]) {
    for (i, (row, inverse)) in this.rows.iter().zip(&this.inverses).enumerate() {
        let [known] = dots(simd, [&row[..]], vectors.each_ref().map(Vec::as_slice));
        for (vector, known) in vectors.iter_mut().zip(known) {
            let entry = &mut flat_mut(vector)[i];
            *entry = (*entry - known) * inverse;
        }
    }
}

#[pulp::with_simd(backward = pulp::Arch::new())]
#[inline(always)]
fn backward_with<S: Simd>(simd: S, this: &Factor, vector: &mut [Lanes]) {
    for (i, (row, inverse)) in this.rows.iter().zip(&this.inverses).enumerate().rev() {
        let entry = flat(vector)[i] * inverse;
        add_scaled(simd, vector, -entry, row);
        flat_mut(vector)[i] = entry;
    }
}
