//! Where a problem's centred columns of length 1 come from.

use std::sync::Arc;

use nalgebra::DMatrixView;

use super::linalg::Panel;
use super::standardise::{Centring, Sample};

#[derive(Clone, Debug)]
enum Columns<'a> {
    /// The triangular factor of tall data. Its last row is all that the columns do not span.
    Factor(Panel),
    /// The caller's own columns. Wide data have no smaller form, and may be too large to copy.
    InPlace { sample: Sample, x: DMatrixView<'a, f64>, centrings: Vec<Centring> },
}

#[derive(Clone, Debug)]
pub(super) struct Source<'a> {
    columns: Arc<Columns<'a>>,
    pub(super) response: Vec<f64>,
}

impl<'a> Source<'a> {
    /// Takes the factor of the columns and the response, and returns the lengths that they had.
    pub(super) fn from_factor(mut factor: Panel) -> (Self, Vec<f64>) {
        let count = factor.columns();
        let lengths = (0..count).map(|column| factor.normalise(column)).collect();
        let response = factor.values(count - 1)[..count].to_vec();
        (Self { columns: Arc::new(Columns::Factor(factor)), response }, lengths)
    }

    /// Returns the lengths that the columns and last the response had.
    pub(super) fn in_place(
        sample: Sample,
        x: DMatrixView<'a, f64>,
        y: &[f64],
        centrings: &[Centring],
    ) -> (Self, Vec<f64>) {
        let mut scratch = Panel::zeros(sample.len(), 1);
        let length = |(values, &centring): (&[f64], &Centring)| {
            sample.read(centring, values, 0, &mut scratch.values_mut(0)[..sample.len()]);
            scratch.squared_length(0).sqrt()
        };
        let lengths: Vec<f64> = (0..x.ncols())
            .map(|j| x.column(j).data.into_slice())
            .chain([y])
            .zip(centrings)
            .map(length)
            .collect();
        let scale = |j: usize| if lengths[j] > 0.0 { lengths[j].recip() } else { 0.0 };
        let centrings = (0..x.ncols()).map(|j| centrings[j].times(scale(j))).collect();
        scratch.normalise(0);
        let response = scratch.values(0)[..sample.len()].to_vec();
        (Self { columns: Arc::new(Columns::InPlace { sample, x, centrings }), response }, lengths)
    }

    pub(super) fn rows(&self) -> usize {
        self.response.len()
    }

    /// Fills the first [`rows`](Self::rows) of `out`.
    pub(super) fn read(&self, column: usize, out: &mut [f64]) {
        let out = &mut out[..self.rows()];
        match &*self.columns {
            Columns::Factor(factor) => out.copy_from_slice(&factor.values(column)[..out.len()]),
            Columns::InPlace { sample, x, centrings } => {
                sample.read(centrings[column], x.column(column).as_slice(), 0, out);
            }
        }
    }

    /// The columns, then the response. A `ridge` gives each column a row of its own below the data.
    pub(super) fn gather(&self, columns: &[usize], ridge: f64) -> Panel {
        let rows = self.rows();
        let mut panel =
            Panel::zeros(rows + if ridge > 0.0 { columns.len() } else { 0 }, columns.len() + 1);
        for (place, &column) in columns.iter().enumerate() {
            self.read(column, panel.values_mut(place));
            if ridge > 0.0 {
                panel.values_mut(place)[rows + place] = ridge.sqrt();
            }
        }
        panel.values_mut(columns.len())[..rows].copy_from_slice(&self.response);
        panel
    }

    /// Standard normal noise in these coordinates, for data of this `dimension`: their rows, less
    /// the intercept.
    pub(super) fn draw_noise(&self, dimension: usize, mut normal: impl FnMut() -> f64) -> Vec<f64> {
        let mut noise: Vec<f64> = (0..self.rows()).map(|_| normal()).collect();
        match &*self.columns {
            Columns::Factor(_) => {
                let beyond: f64 = (self.rows()..dimension).map(|_| normal().powi(2)).sum();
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
