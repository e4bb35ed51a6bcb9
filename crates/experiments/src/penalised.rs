//! The penalised fits and forward selection as estimators in a study.

use sparsebound_core::{Cancel, Terms};
use sparsebound_estimators::penalised::{
    Convergence, Data, Intercept, Method, Proceed, RegressionError,
};
use sparsebound_models::RegressionSample;

use crate::{Estimator, Outcome, Tuning};

/// One point of a path that is fitted with no intercept.
///
/// ```
/// # use sparsebound_experiments::*;
/// let signal = Signal::constant(Sparsity::new(12, 3)?, SignalStrength::new(2.0)?)?;
/// let model = RegressionModel::new(Design::ar1(60, 12, 0.5)?, signal, NoiseLevel::UNIT)?;
/// let tuned = |penalty| Penalised { method: Method::new(penalty), tuning: Tuning::Folds(5) };
/// let results = RegressionStudy::new(model, LossPower::SQUARED)?
///     .with_estimator(tuned(Penalty::LASSO))
///     .with_estimator(tuned(Penalty::Mcp { concavity: 3.0 }))
///     .run(1, 50)?;
/// // The Lasso needs false picks to undo its own shrinkage.
/// assert!(results[0].fp.mean() > results[1].fp.mean());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Penalised {
    /// The path.
    pub method: Method,
    /// Which of its points is the estimate.
    pub tuning: Tuning,
}

impl Penalised {
    /// The same estimator, which fails soon after `cancel` is set.
    pub fn with_cancel(self, cancel: Cancel) -> impl Estimator<RegressionSample> {
        move |sample: &RegressionSample, beta: &mut [f64]| {
            self.fit(sample, beta, &|_| !cancel.is_cancelled()).into()
        }
    }

    fn fit(
        &self,
        sample: &RegressionSample,
        beta: &mut [f64],
        proceed: Proceed,
    ) -> Result<Outcome, RegressionError> {
        let terms = Terms::single_columns(beta.len());
        let data = Data {
            intercept: Intercept::Absent,
            ..Data::new(sample.x.as_view(), &sample.y, &terms)
        };
        let path = self.method.path(&data, proceed)?;
        let mut is_loose = path.points.iter().any(|point| point.status == Convergence::Unconverged);
        let mut fits = path.points.iter().map(|point| &point.coefficients[..]);
        let chosen = match self.tuning {
            _ if path.stopped => None,
            Tuning::Last => fits.next_back(),
            Tuning::Folds(count) => {
                let folds: Vec<usize> = (0..sample.y.len()).map(|row| row % count.max(1)).collect();
                self.method.cross_validate(&data, &path, &folds, proceed)?.map(|validation| {
                    is_loose |= validation.unconverged > 0;
                    &path.points[validation.best()].coefficients[..]
                })
            }
            Tuning::By(judge) => judge.best(sample, fits),
        };
        let Some(fit) = chosen else {
            return Ok(Outcome::Failed("no point of the path is within the size".to_owned()));
        };
        fit.iter().for_each(|&(column, value)| beta[column] = value);
        Ok(if is_loose { Outcome::Unproved } else { Outcome::Solved })
    }
}

impl Estimator<RegressionSample> for Penalised {
    fn estimate(&self, sample: &RegressionSample, beta: &mut [f64]) -> Outcome {
        self.fit(sample, beta, &|_| true).into()
    }
}
