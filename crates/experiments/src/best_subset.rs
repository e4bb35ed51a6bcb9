//! The exact search as an estimator in a study.

use sparsebound_core::Terms;
use sparsebound_estimators::subset::{
    Criterion, Intercept, Limits, Problem, RegressionError, Setup, Solution, Status,
};
use sparsebound_models::RegressionSample;

use crate::{Estimator, Judge, Outcome};

/// Least squares, with no intercept, on the subset that the exact search finds best.
///
/// ```
/// # use sparsebound_experiments::*;
/// let signal = Signal::constant(Sparsity::new(12, 3)?, SignalStrength::new(2.0)?)?;
/// let model = RegressionModel::new(Design::ar1(60, 12, 0.5)?, signal, NoiseLevel::UNIT)?;
/// let bic = BestSubset { criterion: Criterion::Bic, max_size: 12, limits: Limits::default() };
/// let results = RegressionStudy::new(model, LossPower::SQUARED)?.with_estimator(bic).run(1, 50)?;
/// assert_eq!((results[0].tp.mean(), results[0].unproved), (3.0, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct BestSubset {
    /// What the search minimises; `Criterion::Minimax` gives Song and Cheng's (4.1).
    pub criterion: Criterion,
    /// The most columns that may be picked.
    pub max_size: usize,
    /// When a search ends [`Outcome::Unproved`]. A deadline would make results depend on the load.
    pub limits: Limits,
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
    /// As for [`BestSubset`], but for the one search of all the sizes.
    pub limits: Limits,
}

impl Estimator<RegressionSample> for BestSubset {
    fn estimate(&self, sample: &RegressionSample, beta: &mut [f64]) -> Outcome {
        with_problem(sample, &self.limits, |problem| {
            let largest = self.max_size.min(problem.largest_size());
            let best = problem.best_by(self.criterion, largest, &self.limits)?.solutions;
            beta.copy_from_slice(&problem.fit(&best[0].model.terms)?.coefficients);
            Ok(outcome(&best, 1))
        })
    }
}

impl Estimator<RegressionSample> for TunedSubset {
    fn estimate(&self, sample: &RegressionSample, beta: &mut [f64]) -> Outcome {
        with_problem(sample, &self.limits, |problem| {
            let largest = self.max_size.min(problem.largest_size());
            let sizes = problem.best_of_each_size(0..=largest, &self.limits)?.solutions;
            let mut fits = Vec::new();
            for terms in sizes.iter().map(|best| &best.model.terms) {
                let fit = problem.fit(terms)?.coefficients;
                fits.push(Vec::from_iter(terms.iter().map(|&column| (column, fit[column]))));
            }
            let Some(fit) = self.judge.best(sample, fits.iter().map(Vec::as_slice)) else {
                return Ok(Outcome::Failed("no size could be judged".to_owned()));
            };
            fit.iter().for_each(|&(column, value)| beta[column] = value);
            Ok(outcome(&sizes, largest + 1))
        })
    }
}

fn with_problem(
    sample: &RegressionSample,
    limits: &Limits,
    solve: impl FnOnce(Problem) -> Result<Outcome, RegressionError>,
) -> Outcome {
    let terms = Terms::single_columns(sample.x.ncols());
    let setup = Setup { intercept: Intercept::Absent, ..Setup::default() };
    Problem::with(sample.x.as_view(), &sample.y, &terms, &setup, limits).and_then(solve).into()
}

/// How a search for so many models ended.
fn outcome(found: &[Solution], sought: usize) -> Outcome {
    let proved = found.iter().filter(|best| best.status == Status::Optimal).count();
    if proved >= sought { Outcome::Solved } else { Outcome::Unproved }
}
