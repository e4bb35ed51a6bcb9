//! What the engine asks of an estimator.

/// An estimator that a study can run, on a [`MeansSample`](crate::MeansSample) or a
/// [`RegressionSample`](crate::RegressionSample).
///
/// Closures with the signature of [`estimate`](Self::estimate) are estimators:
/// ```
/// # use sparsebound_experiments::*;
/// let one_sided = |sample: &MeansSample, beta: &mut [f64]| {
///     for (beta, &y) in beta.iter_mut().zip(&sample.y) {
///         *beta = if y > 3.0 { y } else { 0.0 };
///     }
///     Outcome::Solved
/// };
/// let signal = Signal::constant(Sparsity::new(1000, 10)?, SignalStrength::new(5.0)?)?;
/// let study = MeansStudy::new(MeansModel::new(signal, NoiseLevel::UNIT)?, LossPower::SQUARED)?
///     .with_estimator(one_sided)
///     .with_rule(&Rule::Hard(Threshold::new(3.0)?))?;
/// let results = study.run(1, 100)?;
/// assert!(results[0].fp.mean() < results[1].fp.mean());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Estimator<Sample>: Send + Sync {
    /// Writes the estimate into `beta`, which comes as `p` zeros. Non-zero entries are the picks.
    ///
    /// The sample shows the truth, for oracles. The estimate must depend on the sample alone, or
    /// the study will depend on the order in which threads reach the replicates.
    fn estimate(&self, sample: &Sample, beta: &mut [f64]) -> Outcome;
}

impl<Sample, F: Fn(&Sample, &mut [f64]) -> Outcome + Send + Sync> Estimator<Sample> for F {
    fn estimate(&self, sample: &Sample, beta: &mut [f64]) -> Outcome {
        self(sample, beta)
    }
}

/// How an estimator ended on one replicate. Every replicate is scored, however it ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    /// The estimate is the one that the method defines.
    #[default]
    Solved,
    /// A search was not proved, or an iteration did not converge. The estimate is scored as it is.
    Unproved,
    /// There is no estimate, for the reason given. The zero vector is scored in its place.
    Failed(String),
}

/// An error is a failure, for the reason that it gives.
impl<E: std::error::Error> From<Result<Self, E>> for Outcome {
    fn from(attempt: Result<Self, E>) -> Self {
        attempt.unwrap_or_else(|error| Self::Failed(error.to_string()))
    }
}
