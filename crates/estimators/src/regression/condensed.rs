//! A few rows that stand for many.

use std::iter::{self, zip};
use std::ops::Range;

use nalgebra::{DMatrix, DMatrixView};
use rayon::prelude::*;
use sparsebound_core::Terms;

use super::prepare::{Data, columns_per_task};
use super::{Noise, RegressionError, Status};

/// Adding a column's mean back rounds away more than this share of its spread only if the mean is
/// a billion times as large.
const MOST_NOISE: f64 = 1e-6;

/// Tall data in which each group of rows is replaced by `p + 2` weighted ones with the same total
/// weight, means, and sums of squares and products.
///
/// So least squares on any of the groups gives the same fit, with or without a penalty or an
/// intercept, and any fit has the same weighted squared error on each group. Cross-validation and
/// resampling then cost nothing more for each further row.
/// ```
/// use nalgebra::DMatrix;
/// use sparsebound_estimators::regression::{Condensed, Data, Terms};
///
/// let x = DMatrix::from_fn(1000, 1, |i, _| i as f64);
/// let (y, terms) = (vec![3.0; 1000], Terms::single_columns(1));
/// let halves = [Vec::from_iter(0..500), Vec::from_iter(500..1000)];
/// let few = Condensed::new(&Data::new(x.as_view(), &y, &terms), &halves, &|| true).unwrap();
/// let sum: f64 = few.rows_of(0).map(|row| few.weights[row] * few.x[(row, 0)]).sum();
/// assert_eq!((few.y.len(), sum.round()), (6, 499.0 * 250.0));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Condensed {
    /// The columns, group after group.
    pub x: DMatrix<f64>,
    /// The response.
    pub y: Vec<f64>,
    /// The weights, which are equal within a group.
    pub weights: Vec<f64>,
    /// The rows of positive weight that each group had.
    pub observations: Vec<usize>,
}

impl Condensed {
    /// Condenses the `groups` of rows, copying one at a time, on the caller's rayon pool.
    ///
    /// Returns `None` if a group is too small to gain by it, if digits would be lost, if the data
    /// or the groups are not valid, or if `proceed` says no. The data then serve as they are.
    pub fn new(
        data: &Data,
        groups: &[impl AsRef<[usize]>],
        proceed: &(dyn Fn() -> bool + Sync),
    ) -> Option<Self> {
        let (rows, count) = data.x.shape();
        let height = count + 2;
        let groups = || groups.iter().map(AsRef::as_ref);
        let suits = |group: &[usize]| {
            group.len() >= Self::least_group(count) && group.iter().all(|&row| row < rows)
        };
        let is_whole = data.y.len() == rows && data.weights.is_none_or(|all| all.len() == rows);
        (is_whole && groups().all(suits)).then_some(())?;
        let total = height * groups().len();
        let (x, y) = (DMatrix::zeros(total, count), vec![0.0; total]);
        let mut condensed = Self { x, y, weights: Vec::new(), observations: Vec::new() };
        let mut copy = Vec::with_capacity(count * groups().map(<[usize]>::len).max()?);
        groups().try_for_each(|group| condensed.push(data, group, &mut copy, proceed))?;
        let entries = condensed.x.iter().chain(&condensed.y);
        (entries.copied().all(f64::is_finite) && condensed.weights.iter().all(|w| w.is_normal()))
            .then_some(condensed)
    }

    /// The fewest rows in a group that are worth condensing, with so many columns.
    pub fn least_group(columns: usize) -> usize {
        4 * (columns + 2)
    }

    /// The rows that stand for one group.
    pub fn rows_of(&self, group: usize) -> Range<usize> {
        let height = self.x.ncols() + 2;
        group * height..(group + 1) * height
    }

    /// What would be added to the response here by noise of variance `1/weight` in each original
    /// row. It has that law when added to a linear function of the columns.
    pub fn noise(&self, source: &mut impl Noise) -> Vec<f64> {
        let (count, mut noise) = (self.x.ncols(), vec![0.0; self.y.len()]);
        for (group, observations) in self.observations.iter().enumerate() {
            let mut parts: Vec<f64> = (0..=count).map(|_| source.normal()).collect();
            parts.push(source.chi_square(observations - 1 - count).sqrt());
            let rows = self.rows_of(group);
            let unit = self.weights[rows.start].sqrt().recip();
            let mean = parts[0] * unit / (rows.len() as f64).sqrt();
            spread(mean, &parts[1..], unit, &mut noise[rows]);
        }
        noise
    }

    fn push(
        &mut self,
        data: &Data,
        group: &[usize],
        copy: &mut Vec<f64>,
        proceed: &(dyn Fn() -> bool + Sync),
    ) -> Option<()> {
        let (count, place) = (data.x.ncols(), self.rows_of(self.observations.len()));
        copy.resize(group.len() * count, 0.0);
        let columns = copy.par_chunks_mut(group.len()).enumerate();
        columns.with_min_len(columns_per_task(group.len())).try_for_each(|(column, out)| {
            let values = data.x.column(column).data.into_slice();
            zip(out, group).for_each(|(out, &row)| *out = values[row]);
            proceed().then_some(())
        })?;
        let pick = |values: &[f64]| Vec::from_iter(group.iter().map(|&row| values[row]));
        let (y, weights, terms) =
            (pick(data.y), data.weights.map(pick), Terms::single_columns(count));
        let x = DMatrixView::from_slice(copy, group.len(), count);
        let own = Data { weights: weights.as_deref(), ..Data::new(x, &y, &terms) };
        let stopped = || RegressionError::Stopped(Status::Interrupted);
        let own = own.prepare(true, &|| proceed().then_some(()).ok_or_else(stopped)).ok()?;
        let keeps_digits = own.noise.iter().all(|noise| !(MOST_NOISE..1.0).contains(noise));
        (keeps_digits && own.rows >= place.len()).then_some(())?;

        let root_weight = own.root_weight / (place.len() as f64).sqrt();
        let mut factor = vec![0.0; count + 1];
        let outs = self.x.as_mut_slice().chunks_mut(self.y.len()).chain([&mut self.y[..]]);
        for (column, out) in outs.enumerate() {
            own.source.read(column, &mut factor);
            let unit = own.lengths[column] / root_weight;
            spread(own.centres[column], &factor, unit, &mut out[place.clone()]);
        }
        self.weights.extend(iter::repeat_n(root_weight * root_weight, place.len()));
        self.observations.push(own.rows);
        Some(())
    }
}

/// Fills `out` with values about `mean` whose deviations have the products that `parts` have, times
/// `unit`. It is the reflection that takes the first axis to the constant, so `out` is one longer.
fn spread(mean: f64, parts: &[f64], unit: f64, out: &mut [f64]) {
    let (sum, len) = (parts.iter().sum::<f64>(), out.len() as f64);
    let others = parts.iter().map(|part| part - sum / (len - len.sqrt()));
    let deviations = iter::once(sum / len.sqrt()).chain(others);
    zip(out, deviations).for_each(|(out, deviation)| *out = mean + unit * deviation);
}
