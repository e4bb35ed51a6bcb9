//! Studies in the regression model.

use sparsebound_core::{Cancel, LossPower};
use sparsebound_models::{RegressionModel, RegressionSample, Stream};

use crate::score::{Scorer, check_resolution};
use crate::{Estimator, Score, Study, StudyError};

/// Estimators compared in the regression model. The loss is on the coefficients.
pub struct RegressionStudy {
    model: RegressionModel,
    scorer: Scorer,
    cancel: Option<Cancel>,
    estimators: Vec<Box<dyn Estimator<RegressionSample>>>,
}

impl RegressionStudy {
    /// A study of `model` in the loss `Σ |β̂ⱼ − βⱼ|^q`, with no estimators yet.
    ///
    /// # Errors
    /// If `σ^q` is outside 1e-140 to 1e140.
    pub fn new(model: RegressionModel, q: LossPower) -> Result<Self, StudyError> {
        Ok(Self {
            scorer: Scorer::new(q, model.noise())?,
            model,
            cancel: None,
            estimators: Vec::new(),
        })
    }

    /// Lets `cancel` end a long draw with an error.
    #[must_use]
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel: Some(cancel), ..self }
    }

    /// Adds an estimator.
    #[must_use]
    pub fn with_estimator(mut self, estimator: impl Estimator<RegressionSample> + 'static) -> Self {
        self.estimators.push(Box::new(estimator));
        self
    }
}

impl Study for RegressionStudy {
    type Scratch = Vec<f64>;

    fn estimator_count(&self) -> usize {
        self.estimators.len()
    }

    fn score(&self, rng: &mut Stream, beta: &mut Vec<f64>) -> Result<Vec<Score>, StudyError> {
        let sample = self.model.draw_unless(self.cancel.as_ref(), rng)?;
        check_resolution(sample.y.iter().fold(0.0, |most, y| y.abs().max(most)), sample.noise)?;
        beta.resize(sample.x.ncols(), 0.0);
        let predict = |picks: &[_]| sample.prediction_error(picks);
        let estimators = self.estimators.iter();
        estimators
            .map(|each| self.scorer.estimator(&**each, &sample, &sample.truth, beta, predict))
            .collect()
    }
}
