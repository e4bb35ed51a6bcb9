//! A matrix stored by columns, and the Householder reflection that regresses one out of the rest.

use pulp::Simd;

use super::lanes::{LANES, Lanes, add_scaled, dot, dots, flat, flat_mut, product};

/// Columns are of length about 1, so a squared length below this is nothing. Reflecting on it
/// would lead into subnormal numbers.
const NEGLIGIBLE: f64 = 1e-100;

/// Columns padded with zeros to whole [`Lanes`].
#[derive(Clone, Debug)]
pub(crate) struct Panel {
    data: Vec<Lanes>,
    /// The [`Lanes`] in a column; at least one.
    height: usize,
}

impl Panel {
    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        let height = rows.div_ceil(LANES).max(1);
        Self { data: vec![Lanes::default(); height * columns], height }
    }

    /// No columns yet, but room for these. Their memory is not touched until they are pushed.
    pub(crate) fn with_capacity(rows: usize, columns: usize) -> Self {
        let height = rows.div_ceil(LANES).max(1);
        Self { data: Vec::with_capacity(height * columns), height }
    }

    /// Adds a column of zeros, and returns it.
    pub(crate) fn push(&mut self) -> &mut [f64] {
        let start = self.data.len();
        self.data.resize(start + self.height, Lanes::default());
        flat_mut(&mut self.data[start..])
    }

    pub(crate) fn remove_first(&mut self, columns: usize) {
        self.data.drain(..columns * self.height);
    }

    /// The number of rows, padding included.
    pub(crate) fn rows(&self) -> usize {
        self.height * LANES
    }

    pub(crate) fn columns(&self) -> usize {
        self.data.len() / self.height
    }

    #[inline(always)]
    pub(crate) fn column(&self, index: usize) -> &[Lanes] {
        &self.data[index * self.height..][..self.height]
    }

    pub(crate) fn values(&self, column: usize) -> &[f64] {
        flat(self.column(column))
    }

    pub(crate) fn values_mut(&mut self, column: usize) -> &mut [f64] {
        flat_mut(&mut self.data[column * self.height..][..self.height])
    }

    /// The columns before `index`, end to end, and that column.
    pub(super) fn split_at_column(&mut self, index: usize) -> (&[Lanes], &mut [Lanes]) {
        let (before, after) = self.data.split_at_mut(index * self.height);
        (before, &mut after[..self.height])
    }

    /// A copy of the given columns, in that order.
    pub(crate) fn gather(&self, columns: impl Iterator<Item = usize>) -> Self {
        let mut data = Vec::with_capacity(columns.size_hint().0 * self.height);
        columns.for_each(|index| data.extend_from_slice(self.column(index)));
        Self { data, height: self.height }
    }

    pub(crate) fn squared_length(&self, column: usize) -> f64 {
        self.product(column, column)
    }

    pub(crate) fn product(&self, left: usize, right: usize) -> f64 {
        product(self.column(left), self.column(right))
    }

    /// Scales a column to length 1, unless it is zero, and returns the length that it had.
    pub(crate) fn normalise(&mut self, column: usize) -> f64 {
        let length = self.squared_length(column).sqrt();
        if length > 0.0 {
            let scale = length.recip();
            self.values_mut(column).iter_mut().for_each(|value| *value *= scale);
        }
        length
    }

    /// Replaces each column after `pivot` by its residual on that one.
    ///
    /// This is a step of modified Gram-Schmidt, which is backward stable for least squares since
    /// it equals a reflection of the panel under a row of zeros (Björck and Paige, 1992).
    pub(crate) fn regress_out(&mut self, pivot: usize) {
        self.reflect(pivot, &mut vec![0.0; self.columns() - pivot]);
    }

    /// Stacks `head` on the columns from `pivot` on, and reflects the first of them into
    /// `head[0]`, which stays non-negative. That column's own storage is left as it was.
    pub(super) fn reflect(&mut self, pivot: usize, head: &mut [f64]) {
        let (column, rest) = self.data[pivot * self.height..].split_at_mut(self.height);
        reflect(column, rest, head);
    }
}

#[pulp::with_simd(reflect = pulp::Arch::new())]
#[inline(always)]
fn reflect_with<S: Simd>(simd: S, pivot: &[Lanes], rest: &mut [Lanes], head: &mut [f64]) {
    let height = pivot.len();
    // Columns of a triangular factor end in zeros, which change nothing.
    let used = pivot.iter().rposition(|lanes| lanes.0 != [0.0; LANES]).map_or(0, |last| last + 1);
    let pivot = &pivot[..used];
    let below = dot(simd, pivot, pivot);
    if below < NEGLIGIBLE {
        return;
    }
    let length = (head[0] * head[0] + below).sqrt();
    let top = head[0] + length;
    let reflector = Reflector { top, pivot, scale: (length * top).recip() };
    head[0] = length;

    let (fours, ones) = head[1..].as_chunks_mut::<4>();
    let (under_fours, under_ones) = rest.split_at_mut(4 * fours.len() * height);
    for (i, heads) in fours.iter_mut().enumerate() {
        reflector.apply(simd, heads, &mut under_fours[4 * i * height..], height);
    }
    for (i, head) in ones.iter_mut().enumerate() {
        reflector.apply(simd, std::array::from_mut(head), &mut under_ones[i * height..], height);
    }
}

/// `I − scale · u u'` with `u = (top, pivot)`, followed by a change of the head's sign.
struct Reflector<'a> {
    top: f64,
    pivot: &'a [Lanes],
    scale: f64,
}

impl Reflector<'_> {
    /// Takes `N` columns together, so that their sums overlap in the pipeline.
    #[inline(always)]
    fn apply<S: Simd, const N: usize>(
        &self,
        simd: S,
        heads: &mut [f64; N],
        columns: &mut [Lanes],
        height: usize,
    ) {
        let sources: [_; N] = std::array::from_fn(|i| &columns[i * height..]);
        let [products] = dots(simd, [self.pivot], sources);
        for (i, (head, product)) in heads.iter_mut().zip(products).enumerate() {
            let multiple = (product + self.top * *head) * self.scale;
            *head = multiple * self.top - *head;
            add_scaled(simd, &mut columns[i * height..][..self.pivot.len()], -multiple, self.pivot);
        }
    }
}
