//! The exact search as an estimator in a study.

use sparsebound_core::Terms;
use sparsebound_estimators::subset::{
    Criterion, Intercept, Limits, Problem, RegressionError, Setup, Status,
};
use sparsebound_models::RegressionSample;

use crate::{Estimator, Judge, Outcome};

/// Least squares, with no intercept, on the subset that the exact search finds best.
///
/// ```
/// # use sparsebound_experiments::*;
/// let signal = Signal::constant(Sparsity::new(12, 3)?, SignalStrength::new(2.0)?)?;
/// let model = RegressionModel::new(Design::ar1(60, 12, 0.5)?, signal, NoiseLevel::UNIT)?;
/// let bic = BestSubset { criterion: Criterion::Bic, max_size: 12, node_limit: None };
/// let results = RegressionStudy::new(model, LossPower::SQUARED)?.with_estimator(bic).run(1, 50)?;
/// assert_eq!((results[0].tp.mean(), results[0].unproved), (3.0, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BestSubset {
    /// What the search minimises; `Criterion::Minimax` gives Song and Cheng's (4.1).
    pub criterion: Criterion,
    /// The most columns that may be picked.
    pub max_size: usize,
    /// The work after which a search ends [`Outcome::Unproved`]. A limit in seconds would make
    /// the results depend on the machine's load.
    pub node_limit: Option<u64>,
}

impl BestSubset {
    fn search(
        &self,
        sample: &RegressionSample,
        beta: &mut [f64],
    ) -> Result<Outcome, RegressionError> {
        let terms = Terms::single_columns(beta.len());
        let problem = Problem::new(sample.x.as_view(), &sample.y, &terms, Intercept::Absent)?;
        let limits = Limits { nodes: self.node_limit, ..Limits::default() };
        let max_size = self.max_size.min(problem.largest_size());
        let best = &problem.best_by(self.criterion, max_size, &limits)?.solutions[0];
        beta.copy_from_slice(&problem.fit(&best.model.terms)?.coefficients);
        Ok(if best.status == Status::Optimal { Outcome::Solved } else { Outcome::Unproved })
    }
}

impl Estimator<RegressionSample> for BestSubset {
    fn estimate(&self, sample: &RegressionSample, beta: &mut [f64]) -> Outcome {
        self.search(sample, beta).into()
    }
}

/// Least squares, with no intercept, on the best subset of whichever size a judge prefers.
///
/// It ends [`Outcome::Unproved`] unless every size is proved.
#[derive(Clone, Debug)]
pub struct TunedSubset {
    /// Who chooses the size.
    pub judge: Judge,
    /// The largest size to try.
    pub max_size: usize,
    /// When the search of all the sizes ends. A deadline would make results depend on the load.
    pub limits: Limits,
}

impl TunedSubset {
    fn search(
        &self,
        sample: &RegressionSample,
        beta: &mut [f64],
    ) -> Result<Outcome, RegressionError> {
        let terms = Terms::single_columns(beta.len());
        let setup = Setup { intercept: Intercept::Absent, weights: None, forced: &[], ridge: 0.0 };
        let problem = Problem::with(sample.x.as_view(), &sample.y, &terms, &setup, &self.limits)?;
        let largest = self.max_size.min(problem.largest_size());
        let sizes = problem.best_of_each_size(0..=largest, &self.limits)?.solutions;
        let mut fits = Vec::new();
        for terms in sizes.iter().map(|best| &best.model.terms) {
            let coefficients = problem.fit(terms)?.coefficients;
            fits.push(Vec::from_iter(terms.iter().map(|&column| (column, coefficients[column]))));
        }
        let Some(fit) = self.judge.best(sample, fits.iter().map(Vec::as_slice)) else {
            return Ok(Outcome::Failed("no size could be judged".to_owned()));
        };
        fit.iter().for_each(|&(column, value)| beta[column] = value);
        let proved = sizes.iter().filter(|best| best.status == Status::Optimal).count();
        Ok(if proved > largest { Outcome::Solved } else { Outcome::Unproved })
    }
}

impl Estimator<RegressionSample> for TunedSubset {
    fn estimate(&self, sample: &RegressionSample, beta: &mut [f64]) -> Outcome {
        self.search(sample, beta).into()
    }
}
