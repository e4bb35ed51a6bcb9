//! The Lasso by coordinate descent.

use nalgebra::{DMatrixView, DVector, DVectorView};
use sparsebound_core::InvalidParameter;

/// The most passes over the non-zero coefficients between two looks at every column.
const ACTIVE_PASSES: u32 = 20;

/// Minimises `‖y − Xβ‖²/2 + λ ‖β‖₁`, with no intercept and the columns as they are given.
///
/// It stops on a duality gap, which bounds how far the fit is from the minimum.
/// ```
/// use nalgebra::DMatrix;
/// use sparsebound_estimators::penalised::{Lasso, LassoStatus};
///
/// // With orthonormal columns the Lasso is soft thresholding.
/// let fit = Lasso::new(1.0)?.fit(DMatrix::identity(3, 3).as_view(), &[3.0, -0.5, -2.0])?;
/// assert_eq!((fit.coefficients, fit.status), (vec![2.0, 0.0, -1.0], LassoStatus::Converged));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lasso {
    lambda: f64,
    tolerance: f64,
    max_passes: u32,
}

/// Why the descent stopped. Reaching the limit is an outcome, not an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LassoStatus {
    /// The duality gap is within the tolerance.
    Converged,
    /// Rounding stopped the descent first, as it can when `λ` is under a millionth of `‖X′y‖∞`.
    Stalled,
    /// The passes ran out first.
    PassLimit,
}

/// A fit, and a certificate of how good it is.
#[derive(Clone, Debug, PartialEq)]
pub struct LassoFit {
    /// One for each column, exactly zero where it is not selected.
    pub coefficients: Vec<f64>,
    /// `‖y − Xβ‖²/2 + λ ‖β‖₁`, recomputed from the data.
    pub objective: f64,
    /// No coefficients have an objective below `objective − duality_gap`, under every status.
    pub duality_gap: f64,
    /// The passes made, over all columns or over the selected ones.
    pub passes: u32,
    /// Whether the gap was closed.
    pub status: LassoStatus,
}

/// Data that the Lasso cannot be fitted to. Columns count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LassoError {
    /// The design and the response differ in length.
    #[error("the design has {rows} rows, but the response has {responses}")]
    Shape {
        /// The rows of the design.
        rows: usize,
        /// The length of the response.
        responses: usize,
    },
    /// The response cannot be squared.
    #[error("the response must be finite, and zero or of a length between 1e-100 and 1e100")]
    Response,
    /// This column cannot be squared.
    #[error("column {0} must be finite, and zero or of a length between 1e-100 and 1e100")]
    Column(usize),
}

impl Lasso {
    /// The Lasso at penalty `lambda`, with a tolerance of 1e-10 and at most 100000 passes.
    ///
    /// # Errors
    /// Unless `lambda` is finite and positive.
    pub fn new(lambda: f64) -> Result<Self, InvalidParameter> {
        Ok(Self {
            lambda: positive("the penalty lambda", lambda)?,
            tolerance: 1e-10,
            max_passes: 100_000,
        })
    }

    /// Stops once the duality gap is at most `tolerance` times the objective.
    ///
    /// # Errors
    /// Unless `tolerance` is finite and positive.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self, InvalidParameter> {
        Ok(Self { tolerance: positive("the tolerance", tolerance)?, ..self })
    }

    /// Stops after `max_passes` whatever the gap.
    #[must_use]
    pub fn with_max_passes(self, max_passes: u32) -> Self {
        Self { max_passes, ..self }
    }

    /// Fits `y` on the columns of `x`, starting from zero.
    ///
    /// # Errors
    /// If the shapes differ, or the data are not finite or of an extreme scale.
    pub fn fit(&self, x: DMatrixView<'_, f64>, y: &[f64]) -> Result<LassoFit, LassoError> {
        let mut descent = Descent::start(x, y, self.lambda)?;
        let rounding = (4.0 * f64::EPSILON).powi(2) * descent.residual.norm_squared();
        let (mut passes, mut stalled) = (0, false);
        loop {
            let Certificate { objective, duality_gap, mut candidates } = descent.certify();
            let status = if duality_gap <= self.tolerance * objective {
                LassoStatus::Converged
            } else if stalled {
                LassoStatus::Stalled
            } else if passes == self.max_passes {
                LassoStatus::PassLimit
            } else {
                for round in 0..ACTIVE_PASSES.min(self.max_passes - passes) {
                    passes += 1;
                    if descent.pass(&candidates) <= rounding {
                        stalled = round == 0;
                        break;
                    }
                    candidates.retain(|&j| descent.beta[j] != 0.0);
                }
                continue;
            };
            let coefficients = descent.beta;
            return Ok(LassoFit { coefficients, objective, duality_gap, passes, status });
        }
    }
}

fn positive(name: &'static str, value: f64) -> Result<f64, InvalidParameter> {
    let invalid = InvalidParameter { name, requirement: "finite and positive", value };
    (value.is_finite() && value > 0.0).then_some(value).ok_or(invalid)
}

struct Descent<'a> {
    x: DMatrixView<'a, f64>,
    y: &'a [f64],
    lambda: f64,
    squared_lengths: Vec<f64>,
    beta: Vec<f64>,
    residual: DVector<f64>,
}

struct Certificate {
    objective: f64,
    duality_gap: f64,
    /// The columns that are selected, or that break the condition for staying out.
    candidates: Vec<usize>,
}

impl<'a> Descent<'a> {
    fn start(x: DMatrixView<'a, f64>, y: &'a [f64], lambda: f64) -> Result<Self, LassoError> {
        if x.nrows() != y.len() {
            return Err(LassoError::Shape { rows: x.nrows(), responses: y.len() });
        }
        let residual = DVector::from_column_slice(y);
        squared_length(residual.as_view()).ok_or(LassoError::Response)?;
        let squared_lengths = (0..x.ncols())
            .map(|j| squared_length(x.column(j)).ok_or(LassoError::Column(j)))
            .collect::<Result<_, _>>()?;
        Ok(Self { x, y, lambda, squared_lengths, beta: vec![0.0; x.ncols()], residual })
    }

    /// Minimises over each of `columns` in turn, and gives the largest squared move of the fit.
    fn pass(&mut self, columns: &[usize]) -> f64 {
        let mut largest_move: f64 = 0.0;
        for &j in columns {
            let (column, length, old) = (self.x.column(j), self.squared_lengths[j], self.beta[j]);
            let pull = column.dot(&self.residual) + length * old;
            let new = (pull - pull.clamp(-self.lambda, self.lambda)) / length;
            if new != old {
                self.residual.axpy(old - new, &column, 1.0);
                self.beta[j] = new;
                largest_move = largest_move.max(length * (new - old) * (new - old));
            }
        }
        largest_move
    }

    /// Compares the objective with the dual's at `θ = c r`, for the largest `c ≤ 1` that keeps
    /// `‖X′θ‖∞ ≤ λ`. The gap is summed as `(1 − c)² ‖r‖²/2 + Σ (λ|βⱼ| − c βⱼ Xⱼ′r)`, whose terms
    /// are each non-negative, so it does not cancel.
    fn certify(&mut self) -> Certificate {
        // Updates let the residual drift, and the certificate must not rest on that.
        self.residual.copy_from_slice(self.y);
        for (j, &beta) in self.beta.iter().enumerate().filter(|(_, beta)| **beta != 0.0) {
            self.residual.axpy(-beta, &self.x.column(j), 1.0);
        }
        let pulls = self.x.tr_mul(&self.residual);
        let c = self.lambda / pulls.iter().fold(self.lambda, |most, pull| most.max(pull.abs()));
        let half_rss = 0.5 * self.residual.norm_squared();
        let (mut objective, mut duality_gap) = (half_rss, (1.0 - c).powi(2) * half_rss);
        let mut candidates = Vec::new();
        for (j, (&beta, &pull)) in self.beta.iter().zip(&pulls).enumerate() {
            objective += self.lambda * beta.abs();
            duality_gap += (self.lambda * beta.abs() - c * beta * pull).max(0.0);
            if beta != 0.0 || pull.abs() > self.lambda {
                candidates.push(j);
            }
        }
        Certificate { objective, duality_gap, candidates }
    }
}

/// `‖v‖²`, if it is far enough from overflow and underflow for every product in the descent.
fn squared_length(v: DVectorView<'_, f64>) -> Option<f64> {
    let squared = v.dot(&v);
    ((1e-200..=1e200).contains(&squared) || v.iter().all(|&entry| entry == 0.0)).then_some(squared)
}
