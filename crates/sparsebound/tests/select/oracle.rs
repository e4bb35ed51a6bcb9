//! Weighted least squares on every subset, by the normal equations.

use nalgebra::{DMatrix, DVector};

use crate::tables::Table;

pub(crate) struct Oracle<'a> {
    pub(crate) table: &'a Table,
    pub(crate) weight: fn(usize) -> f64,
}

pub(crate) struct Fit {
    pub(crate) columns: Vec<usize>,
    /// The intercept comes first.
    pub(crate) coefficients: DVector<f64>,
    pub(crate) rss: f64,
    pub(crate) bic: f64,
}

impl Fit {
    pub(crate) fn terms(&self) -> Vec<String> {
        self.columns.iter().map(|column| format!("x{}", column + 1)).collect()
    }
}

impl Oracle<'_> {
    fn weighted(&self, columns: &[usize], rows: &[usize]) -> (DMatrix<f64>, DVector<f64>) {
        let root = |i: usize| (self.weight)(rows[i]).sqrt();
        let entry =
            |i: usize, j: usize| if j == 0 { 1.0 } else { self.table.x[columns[j - 1]][rows[i]] };
        let x = DMatrix::from_fn(rows.len(), columns.len() + 1, |i, j| root(i) * entry(i, j));
        (x, DVector::from_fn(rows.len(), |i, _| root(i) * self.table.y[rows[i]]))
    }

    /// Every subset, by increasing RSS.
    pub(crate) fn fits(&self, rows: &[usize]) -> Vec<Fit> {
        let (n, p) = (rows.len() as f64, self.table.x.len());
        let fit = |mask: usize| {
            let columns: Vec<usize> = (0..p).filter(|j| mask >> j & 1 == 1).collect();
            let (x, y) = self.weighted(&columns, rows);
            let factor = (x.transpose() * &x).cholesky().expect("independent columns");
            let coefficients = factor.solve(&(x.transpose() * &y));
            let rss = (y - x * &coefficients).norm_squared();
            let bic = n * (rss / n).ln() + (columns.len() + 1) as f64 * n.ln();
            Fit { columns, coefficients, rss, bic }
        };
        let mut fits: Vec<Fit> = (0..1 << p).map(fit).collect();
        fits.sort_by(|a, b| a.rss.total_cmp(&b.rss));
        fits
    }

    pub(crate) fn of_size(&self, size: usize, rows: &[usize]) -> Fit {
        self.fits(rows).into_iter().find(|fit| fit.columns.len() == size).expect("a possible size")
    }

    pub(crate) fn by_bic(&self, rows: &[usize]) -> Fit {
        self.fits(rows).into_iter().min_by(|a, b| a.bic.total_cmp(&b.bic)).expect("a subset")
    }

    /// `Σ w r²` on `rows`, over `Σ w` on `all`.
    pub(crate) fn error(&self, fit: &Fit, rows: &[usize], all: &[usize]) -> f64 {
        let (x, y) = self.weighted(&fit.columns, rows);
        (y - x * &fit.coefficients).norm_squared()
            / all.iter().map(|&i| (self.weight)(i)).sum::<f64>()
    }

    /// The error of `choose`, where a row's fold is its number modulo `folds`.
    pub(crate) fn cross_validated(
        &self,
        rows: &[usize],
        folds: usize,
        choose: impl Fn(&[usize]) -> Fit,
    ) -> f64 {
        let in_fold = |fold: usize| {
            let (held_out, training): (Vec<_>, Vec<_>) =
                rows.iter().partition(|&row| row % folds == fold);
            if held_out.is_empty() { 0.0 } else { self.error(&choose(&training), &held_out, rows) }
        };
        (0..folds).map(in_fold).sum()
    }
}
