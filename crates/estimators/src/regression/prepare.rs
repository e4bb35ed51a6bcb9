//! From the caller's matrix and response to checked, centred columns of length 1.

use nalgebra::DMatrixView;
use rayon::prelude::*;
use sparsebound_core::Terms;

use super::error::RegressionError;
use super::linalg::compress;
use super::source::Source;
use super::standardise::Sample;

/// The fewest columns of this many `rows` that are worth giving to a thread.
pub(crate) fn columns_per_task(rows: usize) -> usize {
    const VALUES_PER_TASK: usize = 1 << 18;
    VALUES_PER_TASK / rows
}

/// Whether every model has a constant term. It never counts in a model's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Intercept {
    /// Columns and response are centred.
    #[default]
    Fitted,
    /// The fit passes through the origin.
    Absent,
}

/// A regression's data, which are read in place.
#[derive(Clone, Copy, Debug)]
pub struct Data<'a, 'b> {
    /// The columns.
    pub x: DMatrixView<'a, f64>,
    /// The response.
    pub y: &'b [f64],
    /// Which columns belong together.
    pub terms: &'b Terms,
    /// Whether there is a constant term.
    pub intercept: Intercept,
    /// The rows' precisions: the RSS is `Σ wᵢ rᵢ²`. Rows of weight 0 do not count at all.
    pub weights: Option<&'b [f64]>,
    /// Terms that every model holds, free of any penalty.
    pub unpenalised: &'b [usize],
}

/// Columns and response of length 1, and the way back to the data's units. Each list has an entry
/// for every column, and last for the response.
pub(crate) struct Prepared<'a> {
    pub(crate) source: Source<'a>,
    /// The rows of positive weight.
    pub(crate) rows: usize,
    /// The same, less the intercept.
    pub(crate) dimension: usize,
    /// The square root of the sum of the weights.
    pub(crate) root_weight: f64,
    /// The means that were taken off.
    pub(crate) centres: Vec<f64>,
    /// The lengths after that.
    pub(crate) lengths: Vec<f64>,
    /// How far rounding may have moved each; 1 or more if it is constant.
    pub(crate) noise: Vec<f64>,
}

impl<'a, 'b> Data<'a, 'b> {
    /// With an intercept, no weights and no unpenalised terms.
    pub fn new(x: DMatrixView<'a, f64>, y: &'b [f64], terms: &'b Terms) -> Self {
        Self { x, y, terms, intercept: Intercept::Fitted, weights: None, unpenalised: &[] }
    }

    /// The number of rows of positive weight.
    pub(crate) fn rows(&self) -> usize {
        self.weights
            .map_or(self.x.nrows(), |all| all.iter().filter(|&&weight| weight > 0.0).count())
    }

    /// With `factorise`, tall data are replaced by their triangular factor.
    pub(crate) fn prepare(
        &self,
        factorise: bool,
        proceed: &(impl Fn() -> Result<(), RegressionError> + Sync),
    ) -> Result<Prepared<'a>, RegressionError> {
        let Self { x, y, .. } = *self;
        let sample = Sample::new(x.nrows(), self.weights)?;
        let (rows, count) = (sample.len(), x.ncols());
        let intercept_columns = usize::from(self.intercept == Intercept::Fitted);
        self.check_shape(rows, intercept_columns)?;

        let in_place = |j| x.column(j).data.into_slice();
        let columns: Vec<&[f64]> = (0..count).map(in_place).chain([y]).collect();
        let total_weight = sample.total_weight();
        let centring = |(column, values): (usize, &&[f64])| {
            // Asking may read the clock, which takes longer than a short column.
            if column % (1 + 4096 / rows) == 0 {
                proceed()?;
            }
            let centred = (intercept_columns > 0).then_some(total_weight);
            sample.centring(values, centred).map_err(|row| match column < count {
                true => RegressionError::NonFiniteMatrix { row, column, value: values[row] },
                false => RegressionError::NonFiniteResponse { row, value: values[row] },
            })
        };
        // Collected twice, so that the first bad column is named whatever the threads.
        let centrings: Vec<_> = columns
            .par_iter()
            .enumerate()
            .with_min_len(columns_per_task(rows))
            .map(centring)
            .collect();
        let centrings = centrings.into_iter().collect::<Result<Vec<_>, _>>()?;

        let unit = sample.unit();
        let centres = centrings.iter().map(|centring| centring.centre()).collect();
        let lengths = centrings.iter().map(|centring| centring.length(unit)).collect();
        let noise = centrings.iter().map(|centring| centring.noise(total_weight)).collect();
        let source = if factorise && rows > count + 1 {
            let read = |j: usize, first, out: &mut [f64]| {
                sample.read(centrings[j], columns[j], first, out)
            };
            Source::from_factor(compress(rows, count + 1, &read, proceed)?)
        } else {
            Source::in_place(sample, x, y, centrings)
        };
        let (dimension, root_weight) = (rows - intercept_columns, total_weight.sqrt() * unit);
        Ok(Prepared { source, rows, dimension, root_weight, centres, lengths, noise })
    }

    fn check_shape(&self, rows: usize, intercept_columns: usize) -> Result<(), RegressionError> {
        let ((matrix, columns), response) = (self.x.shape(), self.y.len());
        let count = self.terms.len();
        if matrix != response {
            Err(RegressionError::RowsDiffer { matrix, response })
        } else if columns != self.terms.column_count() {
            Err(RegressionError::ColumnsDiffer {
                matrix: columns,
                terms: self.terms.column_count(),
            })
        } else if rows == 0 {
            Err(RegressionError::TooFewRows { rows, needed: intercept_columns + 1 })
        } else if let Some(&term) = self.unpenalised.iter().find(|&&term| term >= count) {
            Err(RegressionError::UnknownTerm { term, count })
        } else {
            Ok(())
        }
    }
}

impl Prepared<'_> {
    /// The response's place in the lists.
    pub(crate) fn response(&self) -> usize {
        self.lengths.len() - 1
    }

    pub(crate) fn check_response(&self) -> Result<(), RegressionError> {
        if self.dimension == 0 {
            return Err(RegressionError::TooFewRows { rows: self.rows, needed: self.rows + 1 });
        } else if self.noise[self.response()] >= 1.0 {
            return Err(RegressionError::ConstantResponse);
        }
        check_response_length(self.lengths[self.response()])
    }
}

pub(crate) fn check_response_length(length: f64) -> Result<(), RegressionError> {
    (1e-140..1e150).contains(&length).then_some(()).ok_or(RegressionError::ResponseScale(length))
}

/// The intercept and the coefficients in the data's units, from those of columns of length 1.
pub(crate) fn in_data_units(
    centres: &[f64],
    lengths: &[f64],
    coefficients: &mut [(usize, f64)],
) -> Result<f64, RegressionError> {
    let response = lengths.len() - 1;
    let mut intercept = centres[response];
    for (column, x) in coefficients {
        let coefficient = *x * lengths[response] / lengths[*column];
        if !coefficient.is_finite() || (*x != 0.0 && coefficient == 0.0) {
            return Err(RegressionError::CoefficientScale(*column));
        }
        *x = coefficient;
        intercept -= coefficient * centres[*column];
    }
    Ok(intercept)
}
