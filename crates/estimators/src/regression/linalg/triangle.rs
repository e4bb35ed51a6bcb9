//! Least squares built up one column at a time, noticing those that depend on earlier ones.

use pulp::Simd;

use super::lanes::{LANES, Lanes, add_scaled, flat, flat_mut};
use super::panel::Panel;

/// A QR factorisation of some of a panel's columns, the last of which is the response.
pub(crate) struct Triangle {
    panel: Panel,
    /// The columns taken, in increasing order.
    basis: Vec<usize>,
    /// How far rounding may have moved each column of `basis`.
    noise: Vec<f64>,
    /// Column `i` is row `i` of `R`, indexed like the panel's columns.
    factor_rows: Panel,
    /// `R⁻¹`, with one spare column to work in.
    inverse: Panel,
}

impl Triangle {
    pub(crate) fn new(panel: Panel) -> Self {
        let most = panel.rows().min(panel.columns() - 1);
        Self {
            basis: Vec::with_capacity(most),
            noise: Vec::with_capacity(most),
            factor_rows: Panel::zeros(panel.columns(), most),
            inverse: Panel::zeros(most + 1, most + 1),
            panel,
        }
    }

    pub(crate) fn rank(&self) -> usize {
        self.basis.len()
    }

    /// Takes `column`, which comes after those taken and is uncertain by `noise` in length.
    ///
    /// # Errors
    /// If its residual is no longer than the noise in it and in the columns that explain it. The
    /// error lists the columns that take part, with their coefficients in the relation.
    pub(crate) fn push(&mut self, column: usize, noise: f64) -> Result<(), Vec<(usize, f64)>> {
        let rank = self.rank();
        let length = self.panel.squared_length(column).sqrt();
        let uncertainty = noise + self.regress_on_basis(column);
        if !(length > uncertainty) || rank == self.factor_rows.columns() {
            let coefficients = self.inverse.values(rank).iter().copied();
            let others = self.basis.iter().copied().zip(coefficients);
            let telling = others.filter(|(_, x)| x.abs() > (1e3 * uncertainty).min(1e-3));
            return Err(telling.chain([(column, -1.0)]).collect());
        }
        let entries = &mut self.inverse.values_mut(rank)[..=rank];
        entries[rank] = -1.0;
        let scale = -length.recip();
        entries.iter_mut().for_each(|entry| *entry *= scale);
        let head = &mut self.factor_rows.values_mut(rank)[column..self.panel.columns()];
        self.panel.reflect(column, head);
        self.basis.push(column);
        self.noise.push(noise);
        Ok(())
    }

    /// Leaves the coefficients of `column` in the spare column of the inverse, and returns the
    /// noise that they carry into its residual.
    fn regress_on_basis(&mut self, column: usize) -> f64 {
        let rank = self.rank();
        let (taken, spare) = self.inverse.split_at_column(rank);
        multiply(taken, &self.factor_rows, column, spare);
        flat(spare).iter().zip(&self.noise).map(|(x, noise)| x.abs() * noise).sum()
    }

    /// Column `index` of `R⁻¹`, up to the [`Lanes`] that hold its diagonal.
    #[inline(always)]
    pub(crate) fn inverse_column(&self, index: usize) -> &[Lanes] {
        &self.inverse.column(index)[..=index / LANES]
    }

    /// Row `index` of `R`, indexed like the panel's columns.
    pub(crate) fn factor_row(&self, index: usize) -> &[f64] {
        self.factor_rows.values(index)
    }

    pub(crate) fn rss(&self) -> f64 {
        self.panel.squared_length(self.panel.columns() - 1)
    }

    /// How far the factorisation's rounding may have moved the length of the residual.
    pub(crate) fn residual_error(&self) -> f64 {
        2.0 * f64::EPSILON * (1.0 + self.coefficients().iter().map(|x| x.abs()).sum::<f64>())
    }

    /// A lower bound on the RSS of any subset of the panel's columns, when all before `next` were
    /// taken. Later columns are regressed out even if dependent, which can only lower it.
    pub(crate) fn least_rss(mut self, next: usize) -> f64 {
        (next..self.panel.columns() - 1).for_each(|column| self.panel.regress_out(column));
        (self.rss().sqrt() - self.residual_error()).max(0.0).powi(2)
    }

    /// The response's coefficients on the columns taken. Back substitution is backward stable,
    /// which multiplying by the inverse is not.
    pub(crate) fn coefficients(&self) -> Vec<f64> {
        let response = self.panel.columns() - 1;
        let mut x = vec![0.0; self.rank()];
        for (i, &column) in self.basis.iter().enumerate().rev() {
            let row = self.factor_rows.values(i);
            let later = self.basis[i + 1..].iter().zip(&x[i + 1..]);
            let explained: f64 = later.rev().map(|(&other, x)| row[other] * x).sum();
            x[i] = (row[response] - explained) / row[column];
        }
        x
    }

    /// How far rounding in the columns taken may have moved the fitted values.
    pub(crate) fn noise_in_fit(&self) -> f64 {
        self.coefficients().iter().zip(&self.noise).map(|(x, noise)| x.abs() * noise).sum()
    }
}

/// `product = R⁻¹ r`, where `r` is the part of `R` above the diagonal in `column`.
#[pulp::with_simd(multiply = pulp::Arch::new())]
#[inline(always)]
fn multiply_with<S: Simd>(
    simd: S,
    inverse: &[Lanes],
    factor_rows: &Panel,
    column: usize,
    product: &mut [Lanes],
) {
    flat_mut(product).fill(0.0);
    for (i, source) in inverse.chunks_exact(product.len()).enumerate() {
        add_scaled(simd, product, factor_rows.values(i)[column], &source[..=i / LANES]);
    }
}
