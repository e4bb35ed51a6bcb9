//! The repeats of an [`Assessment`](super::Assessment).

use sparsebound_core::NoiseLevel;
use sparsebound_estimators::subset::{Problem, RegressionError};

use super::sample::Sample;
use super::search::{Found, Run};
use super::{SelectError, Tally};
use crate::regression::{Clock, Rows, repeat_selection};

impl Run<'_> {
    /// The terms that each repeat chose.  The sample must be that of `rows`.
    pub(super) fn redraw(
        &self,
        found: &Found,
        (sigma, total): (NoiseLevel, usize),
        rows: &Rows,
        clock: &Clock,
    ) -> Result<(Vec<Vec<usize>>, Tally), SelectError> {
        let (truth, options) = (&found.selected.model.terms, &found.plan.to_repeat(self.options));
        let select = |sample: &Sample, problem: Result<Problem, _>, clock: &Clock| {
            let problem = &match problem {
                Err(RegressionError::Stopped(_)) => return Ok(None),
                other => other?,
            };
            let found = Run { sample, problem, options, ..*self }.select(clock)?;
            let status = found.overall_status();
            Ok(Some((found.selected.model.terms, status)))
        };
        // Folds are made of rows, so they need the response itself and not only its factorisation.
        if found.size_errors.is_some() {
            let fit = self.problem.fit(truth)?;
            let fitted = rows.fitted(fit.intercept, fit.coefficients.into_iter().enumerate());
            return repeat_selection(total, options.seed, clock, |noise, clock| {
                let sample = &self.sample.with_response(rows.draw(&fitted, sigma, noise));
                select(sample, sample.problem(clock), clock)
            });
        }
        let nothing = || Ok((Vec::new(), Tally::new(total, &[], clock)));
        let Some(sample) = &self.sample.reordered(&rows.order, clock)? else { return nothing() };
        let problem = match sample.problem(clock) {
            Err(RegressionError::Stopped(_)) => return nothing(),
            other => other?,
        };
        repeat_selection(total, options.seed, clock, |noise, clock| {
            select(sample, problem.redrawn(truth, sigma, noise, &clock.for_setup()), clock)
        })
    }
}
