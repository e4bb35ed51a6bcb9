//! Where a problem's centred columns of length 1 come from.

use std::convert::Infallible;
use std::sync::Arc;

use nalgebra::DMatrixView;

use super::linalg::Panel;
use super::noise::Noise;
use super::standardise::{Centring, Sample};

#[derive(Clone, Debug)]
enum Columns<'a> {
    /// The triangular factor of tall data. Its last row is all that the columns do not span.
    Factor(Panel),
    /// The caller's own columns. Wide data have no smaller form, and may be too large to copy.
    InPlace { sample: Sample, x: DMatrixView<'a, f64>, centrings: Vec<Centring> },
}

#[derive(Clone, Debug)]
pub(crate) struct Source<'a> {
    columns: Arc<Columns<'a>>,
    pub(crate) response: Vec<f64>,
}

impl<'a> Source<'a> {
    /// Takes the factor of the columns and the response.
    pub(super) fn from_factor(factor: Panel) -> Self {
        let count = factor.columns();
        let response = factor.values(count - 1)[..count].to_vec();
        Self { columns: Arc::new(Columns::Factor(factor)), response }
    }

    /// The last of the `centrings` is the response's.
    pub(super) fn in_place(
        sample: Sample,
        x: DMatrixView<'a, f64>,
        y: &[f64],
        centrings: Vec<Centring>,
    ) -> Self {
        let mut response = vec![0.0; sample.len()];
        sample.read(centrings[x.ncols()], y, 0, &mut response);
        Self { columns: Arc::new(Columns::InPlace { sample, x, centrings }), response }
    }

    pub(crate) fn rows(&self) -> usize {
        self.response.len()
    }

    /// Fills the first [`rows`](Self::rows) of `out`.
    pub(crate) fn read(&self, column: usize, out: &mut [f64]) {
        self.read_rows(column, 0, &mut out[..self.rows()]);
    }

    /// Fills `out` from the row `first` on.
    pub(crate) fn read_rows(&self, column: usize, first: usize, out: &mut [f64]) {
        match &*self.columns {
            Columns::Factor(factor) => {
                out.copy_from_slice(&factor.values(column)[first..][..out.len()])
            }
            Columns::InPlace { sample, x, centrings } => {
                sample.read(centrings[column], x.column(column).as_slice(), first, out);
            }
        }
    }

    /// The columns, then the response. A `ridge` gives each column a row of its own below the data.
    pub(crate) fn gather(&self, columns: &[usize], ridge: f64) -> Panel {
        let Ok(panel) = self.try_gather(columns, ridge, || Ok::<_, Infallible>(()));
        panel
    }

    /// As [`gather`](Self::gather), asking before each column whether to `proceed`.
    pub(crate) fn try_gather<E>(
        &self,
        columns: &[usize],
        ridge: f64,
        proceed: impl Fn() -> Result<(), E>,
    ) -> Result<Panel, E> {
        let (rows, added) = (self.rows(), if ridge > 0.0 { columns.len() } else { 0 });
        let mut panel = Panel::with_capacity(rows + added, columns.len() + 1);
        for (place, &column) in columns.iter().enumerate() {
            proceed()?;
            let values = panel.push();
            self.read(column, values);
            if ridge > 0.0 {
                values[rows + place] = ridge.sqrt();
            }
        }
        panel.push()[..rows].copy_from_slice(&self.response);
        Ok(panel)
    }

    /// Standard normal noise in these coordinates, for data of this `dimension`: their rows, less
    /// the intercept.
    pub(crate) fn draw_noise(&self, dimension: usize, source: &mut impl Noise) -> Vec<f64> {
        let mut noise: Vec<f64> = (0..self.rows()).map(|_| source.normal()).collect();
        match &*self.columns {
            Columns::Factor(_) => {
                let beyond = source.chi_square(dimension.saturating_sub(self.rows()));
                noise.last_mut().into_iter().for_each(|last| *last = last.hypot(beyond.sqrt()));
            }
            Columns::InPlace { sample, .. } if dimension < self.rows() => {
                let constant = sample.constant();
                let along = noise.iter().zip(&constant).map(|(z, c)| z * c).sum::<f64>()
                    / sample.total_weight();
                noise.iter_mut().zip(constant).for_each(|(z, c)| *z -= along * c);
            }
            Columns::InPlace { .. } => {}
        }
        noise
    }
}
