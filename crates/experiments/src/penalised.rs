//! The penalised fits and forward selection as estimators in a study.

use nalgebra::DVector;
use sparsebound_core::Terms;
use sparsebound_estimators::penalised::{
    Convergence, Data, Intercept, Method, Point, RegressionError,
};
use sparsebound_models::RegressionSample;

use crate::{Estimator, Outcome};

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

/// How one fit is chosen from a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tuning {
    /// The last, for a path that ends where it is wanted.
    Last,
    /// The best by cross-validation with this many folds, to which the rows are dealt in turn.
    Folds(usize),
    /// The one whose fitted values are nearest the truth, which no real method can know.
    Oracle,
}

impl Penalised {
    fn fit(&self, sample: &RegressionSample, beta: &mut [f64]) -> Result<Outcome, RegressionError> {
        let terms = Terms::single_columns(beta.len());
        let data = Data {
            intercept: Intercept::Absent,
            ..Data::new(sample.x.as_view(), &sample.y, &terms)
        };
        let path = self.method.path(&data, &|_| true)?;
        let mut is_loose = path.points.iter().any(|point| point.status == Convergence::Unconverged);
        let chosen = match self.tuning {
            Tuning::Last => path.points.last(),
            Tuning::Folds(count) => {
                let folds: Vec<usize> = (0..sample.y.len()).map(|row| row % count.max(1)).collect();
                self.method.cross_validate(&data, &path, &folds, &|_| true)?.map(|validation| {
                    is_loose |= validation.unconverged > 0;
                    &path.points[validation.best()]
                })
            }
            Tuning::Oracle => nearest_to_truth(sample, &path.points),
        };
        let Some(point) = chosen else {
            return Ok(Outcome::Failed("no point of the path is within the size".to_owned()));
        };
        point.coefficients.iter().for_each(|&(column, value)| beta[column] = value);
        Ok(if is_loose { Outcome::Unproved } else { Outcome::Solved })
    }
}

fn nearest_to_truth<'a>(sample: &RegressionSample, points: &'a [Point]) -> Option<&'a Point> {
    let fitted = |coefficients: &mut dyn Iterator<Item = (usize, f64)>| {
        let mut values = DVector::zeros(sample.y.len());
        coefficients.for_each(|(column, value)| values.axpy(value, &sample.x.column(column), 1.0));
        values
    };
    let truth = fitted(&mut sample.truth.entries());
    let distance = |point: &'a Point| {
        ((fitted(&mut point.coefficients.iter().copied()) - &truth).norm(), point)
    };
    points.iter().map(distance).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
}

impl Estimator<RegressionSample> for Penalised {
    fn estimate(&self, sample: &RegressionSample, beta: &mut [f64]) -> Outcome {
        self.fit(sample, beta).unwrap_or_else(|error| Outcome::Failed(error.to_string()))
    }
}
