//! From a matrix and a response to a [`Problem`].

use nalgebra::DMatrixView;
use rayon::prelude::*;
use sparsebound_core::{NoiseLevel, Terms};

use super::error::SubsetError;
use super::limits::Limits;
use super::linalg::compress;
use super::problem::Problem;
use super::reduced::{Reduced, Structure};
use super::source::Source;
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
    /// Adds this times `‖β‖²` to every RSS, with the columns centred and of length 1. Either 0,
    /// or from 1e-16 to 1e12.
    pub ridge: f64,
}

impl<'a> Problem<'a> {
    /// A problem with no weights and no forced terms.
    ///
    /// # Errors
    /// As for [`with`](Self::with).
    pub fn new(
        x: DMatrixView<'a, f64>,
        y: &[f64],
        terms: &Terms,
        intercept: Intercept,
    ) -> Result<Self, SubsetError> {
        Self::with(x, y, terms, &Setup { intercept, ..Setup::default() }, &Limits::default())
    }

    /// Factorises `[x y]` if it is tall. The matrix is read in place.
    ///
    /// # Errors
    /// If the shapes disagree, a value is not finite, a weight or the ridge is out of range, the response is
    /// constant or its sum of squares is out of range, the forced terms are unknown or dependent,
    /// both dimensions exceed [`MAX_ORDER`], or `limits` stop a long factorisation.
    pub fn with(
        x: DMatrixView<'a, f64>,
        y: &[f64],
        terms: &Terms,
        setup: &Setup,
        limits: &Limits,
    ) -> Result<Self, SubsetError> {
        let sample = Sample::new(x.nrows(), setup.weights)?;
        // A smaller ridge is lost in rounding, and would not make dependent columns independent.
        if setup.ridge != 0.0 && !(1e-16..=1e12).contains(&setup.ridge) {
            return Err(SubsetError::InvalidRidge(setup.ridge));
        }
        let (rows, count) = (sample.len(), x.ncols());
        let intercept_columns = usize::from(setup.intercept == Intercept::Fitted);
        check_shape(x.shape(), y.len(), terms, rows, intercept_columns)?;
        let proceed = permission(rows, count, limits);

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

        let unit = sample.unit();
        let (source, mut lengths) = if rows > count + 1 {
            let read = |j: usize, first, out: &mut [f64]| {
                sample.read(centrings[j], columns[j], first, out)
            };
            Source::from_factor(compress(rows, count + 1, &read, &proceed)?)
        } else {
            Source::in_place(sample, x, y, &centrings)
        };
        let mut noise = Vec::new();
        for (length, centring) in lengths.iter_mut().zip(&centrings) {
            noise.push(centring.noise(*length, total_weight));
            *length = centring.unscale(*length * unit);
        }
        if noise[count] >= 1.0 {
            return Err(SubsetError::ConstantResponse);
        }
        check_response_length(lengths[count])?;
        let structure = Structure {
            terms: terms.clone(),
            noise,
            forced: setup.forced.to_vec(),
            dimension: rows - intercept_columns,
            ridge: setup.ridge,
        };
        Ok(Self {
            reduced: Reduced::new(source, structure, &proceed)?,
            rows,
            centres: centrings.iter().map(|centring| centring.centre()).collect(),
            lengths,
        })
    }

    /// The same design with a new response: the fit of `terms`, plus Gaussian noise of standard
    /// deviation `sigma/√weight`. `normal` must give independent standard normal draws.
    ///
    /// The data are not factorised again. The noise's mean, which moves only the intercept, is
    /// not drawn.
    ///
    /// # Errors
    /// If a term is unknown, the terms are dependent, the new response is out of range, or
    /// `limits` stop a long computation.
    pub fn redrawn(
        &self,
        terms: &[usize],
        sigma: NoiseLevel,
        normal: impl FnMut() -> f64,
        limits: &Limits,
    ) -> Result<Self, SubsetError> {
        let old = &self.reduced;
        let response = old.response();
        let mut source = old.source.clone();
        let scale = sigma.get() / self.lengths[response];
        source.response =
            source.draw_noise(old.dimension, normal).iter().map(|z| z * scale).collect();
        let source_rows = source.rows();
        let mut values = vec![0.0; source_rows];
        for (column, x) in old.coefficients(terms)?.0 {
            source.read(column, &mut values);
            source.response.iter_mut().zip(&values).for_each(|(y, value)| *y += x * value);
        }
        let length = source.response.iter().map(|y| y * y).sum::<f64>().sqrt();
        source.response.iter_mut().for_each(|y| *y /= length);
        let mut lengths = self.lengths.clone();
        lengths[response] *= length;
        check_response_length(lengths[response])?;
        let reduced = Reduced::new(
            source,
            old.structure.clone(),
            &permission(source_rows, response, limits),
        )?;
        Ok(Self { reduced, rows: self.rows, centres: self.centres.clone(), lengths })
    }
}

/// What long work on a matrix of this shape asks before it goes on.
fn permission(
    rows: usize,
    columns: usize,
    limits: &Limits,
) -> impl Fn() -> Result<(), SubsetError> + Sync {
    let is_long = rows as f64 * columns as f64 * rows.min(columns).max(16) as f64 > QUICK_WORK;
    move || match is_long.then(|| limits.stop_reason()).flatten() {
        Some(status) => Err(SubsetError::Stopped(status)),
        None => Ok(()),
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
