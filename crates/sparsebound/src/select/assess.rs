//! The repeats of an [`Assessment`](super::Assessment).

use std::iter;

use sparsebound_core::NoiseLevel;
use sparsebound_estimators::subset::RegressionError;

use super::search::{Found, Run};
use super::{SelectError, Tally};
use crate::regression::{Clock, repeat_selection};

impl Run<'_> {
    /// The terms that each repeat chose. `order` is the canonical order of the rows.
    pub(super) fn redraw(
        &self,
        found: &Found,
        (sigma, total): (NoiseLevel, usize),
        order: &[usize],
        clock: &Clock,
    ) -> Result<(Vec<Vec<usize>>, Tally), SelectError> {
        let nothing = || Ok((Vec::new(), Tally::new(total, &[], clock)));
        let Some(sample) = &self.sample.reordered(order, clock)? else { return nothing() };
        let problem = match sample.problem(clock) {
            Err(RegressionError::Stopped(_)) => return nothing(),
            other => other?,
        };
        let (truth, options) = (&found.selected.model.terms, &found.plan.to_repeat(self.options));
        // Folds are made of rows, so they need the response itself and not only its factorisation.
        let folds = self.folds.filter(|_| found.size_errors.is_some()).map(|f| f.reordered(order));
        let rows = Vec::from_iter(0..folds.as_ref().map_or(0, |_| order.len()));
        let means = sample.fitted(truth, &problem.fit(truth)?, &rows);

        repeat_selection(total, options.seed, clock, |normal, clock| {
            let noisy = |(row, mean)| mean + sigma.get() / sample.weight(row).sqrt() * normal();
            let redrawn =
                sample.with_response(iter::zip(0.., means.iter().copied()).map(noisy).collect());
            let (sample, problem) = match folds {
                Some(_) => (&redrawn, redrawn.problem(clock)),
                None => (sample, problem.redrawn(truth, sigma, normal, &clock.for_setup())),
            };
            let problem = &match problem {
                Err(RegressionError::Stopped(_)) => return Ok(None),
                other => other?,
            };
            let found = Run { sample, problem, options, folds: folds.as_ref() }.select(clock)?;
            let status = found.overall_status();
            Ok(Some((found.selected.model.terms, status)))
        })
    }
}
