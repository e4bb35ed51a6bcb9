//! From a matrix and a response to a [`Problem`].

use nalgebra::DMatrixView;
use rayon::prelude::*;
use sparsebound_core::{NoiseLevel, Terms};

use super::error::SubsetError;
use super::limits::Limits;
use super::linalg::{Panel, compress};
use super::problem::Problem;
use super::reduced::Reduced;
use super::standardise::Sample;

/// The rows or the columns must number at most this. The search's memory grows with the square of
/// the smaller, and its time with the cube.
pub const MAX_ORDER: usize = 5000;

/// A factorisation of fewer operations takes milliseconds, and is finished whatever the limits.
const QUICK_WORK: f64 = 2e8;
/// A thread is given columns that hold at least this many values.
const VALUES_PER_TASK: usize = 1 << 18;

/// Whether every model has a constant term. It never counts in a model's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Intercept {
    /// Columns and response are centred.
    #[default]
    Fitted,
    /// The fit passes through the origin.
    Absent,
}

/// What every model of a problem has in common.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setup<'a> {
    /// Whether there is a constant term.
    pub intercept: Intercept,
    /// The rows' precisions: the RSS is `Σ wᵢ rᵢ²`. Rows of weight 0 do not count at all.
    pub weights: Option<&'a [f64]>,
    /// Terms that every model holds.
    pub forced: &'a [usize],
}

/// What the rows of a problem's panel stand for.
#[derive(Clone, Debug)]
pub(super) enum Coordinates {
    /// A triangular factor, whose last row is all that the columns do not span.
    Triangular,
    /// The data's own rows, orthogonal to this column if it is not zero.
    Rows { constant: Vec<f64> },
}

impl Problem {
    /// A problem with no weights and no forced terms.
    ///
    /// # Errors
    /// As for [`with`](Self::with).
    pub fn new(
        x: DMatrixView<'_, f64>,
        y: &[f64],
        terms: &Terms,
        intercept: Intercept,
    ) -> Result<Self, SubsetError> {
        Self::with(x, y, terms, &Setup { intercept, ..Setup::default() }, &Limits::default())
    }

    /// Factorises `[x y]`, reading `x` in place.
    ///
    /// # Errors
    /// If the shapes disagree, a value is not finite, a weight is negative, the response is
    /// constant or its sum of squares is out of range, the forced terms are unknown or dependent,
    /// both dimensions exceed [`MAX_ORDER`], or `limits` stop a long factorisation.
    pub fn with(
        x: DMatrixView<'_, f64>,
        y: &[f64],
        terms: &Terms,
        setup: &Setup,
        limits: &Limits,
    ) -> Result<Self, SubsetError> {
        let sample = Sample::new(x.nrows(), setup.weights)?;
        let (rows, count) = (sample.len(), x.ncols());
        let intercept_columns = usize::from(setup.intercept == Intercept::Fitted);
        check_shape(x.shape(), y.len(), terms, rows, intercept_columns)?;
        let is_long = rows as f64 * count as f64 * rows.min(count).max(16) as f64 > QUICK_WORK;
        let proceed = || match limits.stop_reason().filter(|_| is_long) {
            Some(status) => Err(SubsetError::Stopped(status)),
            None => Ok(()),
        };

        let in_place = |j| x.column(j).data.into_slice();
        let columns: Vec<&[f64]> = (0..count).map(in_place).chain([y]).collect();
        let total_weight = sample.total_weight();
        let centring = |(column, values): (usize, &&[f64])| {
            proceed()?;
            let centred = (intercept_columns > 0).then_some(total_weight);
            sample.centring(values, centred).map_err(|row| match column < count {
                true => SubsetError::NonFiniteMatrix { row, column, value: values[row] },
                false => SubsetError::NonFiniteResponse { row, value: values[row] },
            })
        };
        // Collected twice, so that the first bad column is named whatever the threads.
        let centrings: Vec<_> = columns
            .par_iter()
            .enumerate()
            .with_min_len(VALUES_PER_TASK / rows)
            .map(centring)
            .collect();
        let centrings = centrings.into_iter().collect::<Result<Vec<_>, _>>()?;

        let read =
            |j: usize, first, out: &mut [f64]| sample.read(centrings[j], columns[j], first, out);
        let (mut panel, coordinates) = if rows > count + 1 {
            (compress(rows, count + 1, &read, &proceed)?, Coordinates::Triangular)
        } else {
            let mut panel = Panel::zeros(rows, count + 1);
            (0..=count).for_each(|j| read(j, 0, &mut panel.values_mut(j)[..rows]));
            let mut constant = sample.constant();
            let scale = intercept_columns as f64 / total_weight.sqrt();
            constant.iter_mut().for_each(|value| *value *= scale);
            (panel, Coordinates::Rows { constant })
        };
        let (mut lengths, mut noise) = (Vec::new(), Vec::new());
        for (column, &centring) in centrings.iter().enumerate() {
            let length = panel.normalise(column);
            lengths.push(sample.true_length(centring, length));
            noise.push(centring.noise(length, total_weight));
        }
        if noise[count] >= 1.0 {
            return Err(SubsetError::ConstantResponse);
        }
        check_response_length(lengths[count])?;
        let dimension = rows - intercept_columns;
        Ok(Self {
            reduced: Reduced::new(panel, noise, terms.clone(), dimension, setup.forced, &proceed)?,
            rows,
            centres: centrings.iter().map(|centring| centring.centre()).collect(),
            lengths,
            coordinates,
        })
    }

    /// The same design with a new response: the fit of `terms`, plus Gaussian noise of standard
    /// deviation `sigma/√weight`. `normal` must give independent standard normal draws.
    ///
    /// The data are not factorised again. The noise's mean, which moves only the intercept, is
    /// not drawn.
    ///
    /// # Errors
    /// If a term is unknown, the terms are dependent, or the new response is out of range.
    pub fn redrawn(
        &self,
        terms: &[usize],
        sigma: NoiseLevel,
        mut normal: impl FnMut() -> f64,
    ) -> Result<Self, SubsetError> {
        let old = &self.reduced;
        let response = old.response();
        let mut values: Vec<f64> = match &self.coordinates {
            Coordinates::Triangular => {
                let mut values: Vec<f64> = (0..response).map(|_| normal()).collect();
                values
                    .push((response..old.dimension).map(|_| normal().powi(2)).sum::<f64>().sqrt());
                values
            }
            Coordinates::Rows { constant } => {
                let values: Vec<f64> = constant.iter().map(|_| normal()).collect();
                let along: f64 = values.iter().zip(constant).map(|(z, c)| z * c).sum();
                values.iter().zip(constant).map(|(z, c)| z - along * c).collect()
            }
        };
        let scale = sigma.get() / self.lengths[response];
        values.iter_mut().for_each(|value| *value *= scale);
        for (column, x) in old.coefficients(terms)?.0 {
            values
                .iter_mut()
                .zip(old.panel.values(column))
                .for_each(|(value, entry)| *value += x * entry);
        }
        let (mut panel, mut lengths) = (old.panel.clone(), self.lengths.clone());
        panel.values_mut(response)[..values.len()].copy_from_slice(&values);
        lengths[response] *= panel.normalise(response);
        check_response_length(lengths[response])?;
        let (noise, terms) = (old.noise.clone(), old.terms.clone());
        Ok(Self {
            reduced: Reduced::new(panel, noise, terms, old.dimension, &old.forced, &|| Ok(()))?,
            rows: self.rows,
            centres: self.centres.clone(),
            lengths,
            coordinates: self.coordinates.clone(),
        })
    }
}

fn check_response_length(length: f64) -> Result<(), SubsetError> {
    (1e-140..1e150).contains(&length).then_some(()).ok_or(SubsetError::ResponseScale(length))
}

fn check_shape(
    (matrix, columns): (usize, usize),
    response: usize,
    terms: &Terms,
    rows: usize,
    intercept_columns: usize,
) -> Result<(), SubsetError> {
    if matrix != response {
        Err(SubsetError::RowsDiffer { matrix, response })
    } else if columns != terms.column_count() {
        Err(SubsetError::ColumnsDiffer { matrix: columns, terms: terms.column_count() })
    } else if rows <= intercept_columns {
        Err(SubsetError::TooFewRows { rows, needed: intercept_columns + 1 })
    } else if rows.min(columns) > MAX_ORDER {
        Err(SubsetError::TooLarge { rows, columns })
    } else {
        Ok(())
    }
}
