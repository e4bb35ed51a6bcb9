//! The statistical defaults: from what was asked to what is searched for.

use sparsebound_core::{NoiseLevel, PenaltyWeight, require};
use sparsebound_estimators::subset::{self, Model, Problem, Query};
use sparsebound_report::significant;

use super::sample::Sample;
use super::search::Run;
use super::shape::Shape;
use super::{Criterion, Models, Options, SelectError, Status};
use crate::regression::Clock;

const DEFAULT_EBIC_GAMMA: f64 = 1.0;
/// A model is put down to chance if noise would give this many as good, on average.
const MATCHES_BY_CHANCE: f64 = 0.1;

/// The options with every default filled in.
pub(super) struct Plan {
    pub(super) shape: Shape,
    pub(super) criterion: Criterion,
    /// `None` for cross-validation.
    pub(super) objective: Option<subset::Criterion>,
    pub(super) max_size: usize,
    /// The most columns that the criterion may take.
    pub(super) max_columns: Option<usize>,
    /// What cut short the pilot search, the folds or the list of sizes, if anything did.
    pub(super) cut: Option<Status>,
    pub(super) notes: Vec<String>,
}

impl Plan {
    pub(super) fn new(
        sample: &Sample,
        problem: &Problem,
        options: &Options,
        clock: &Clock,
    ) -> Result<Self, SelectError> {
        let shape = Shape::new(sample, problem);
        let mut notes = Vec::new();
        let criterion = options.criterion.unwrap_or_else(|| {
            if options.l0.is_some() || options.ridge > 0.0 {
                return Criterion::L0;
            }
            if shape.is_wide() {
                notes.push(format!(
                    "{}, where BIC overfits, so the criterion is EBIC.",
                    shape.why_wide()
                ));
            }
            shape.criterion()
        });
        let max_size = max_size(problem, &shape, options, &mut notes)?;
        let by_formula = criterion != Criterion::Cv && !matches!(options.models, Models::OfSize(_));
        let is_capped = by_formula && !options.needs_no_cap();
        let max_columns = options.max_columns.or(shape.column_cap(max_size).filter(|_| is_capped));
        notes.extend(unused_options(criterion, options));
        let mut plan =
            Self { shape, criterion, objective: None, max_size, max_columns, cut: None, notes };
        plan.objective = match criterion {
            Criterion::Bic => Some(subset::Criterion::Bic),
            Criterion::Aic => Some(subset::Criterion::Aic),
            Criterion::Ebic => Some(subset::Criterion::Ebic {
                gamma: options.ebic_gamma.unwrap_or(DEFAULT_EBIC_GAMMA),
            }),
            Criterion::Cp => {
                Some(subset::Criterion::Cp { sigma: plan.find_sigma(problem, options, clock)? })
            }
            Criterion::Minimax => Some(subset::Criterion::Minimax {
                sigma: plan.find_sigma(problem, options, clock)?,
                gamma: options.gamma.unwrap_or(PenaltyWeight::DEFAULT).get(),
            }),
            Criterion::L0 => Some(subset::Criterion::L0 { per_term: options.l0.unwrap_or(0.0) }),
            Criterion::Cv => None,
        };
        Ok(plan)
    }

    /// The noise level, if the criterion has one.
    pub(super) fn sigma(&self) -> Option<f64> {
        match self.objective? {
            subset::Criterion::Cp { sigma } | subset::Criterion::Minimax { sigma, .. } => {
                Some(sigma.get())
            }
            _ => None,
        }
    }

    /// With a few dozen rows, the best fit of noise often beats EBIC's penalty within the default
    /// cap. If that may be all that `model` is, this puts the cap below it and returns `true`.
    pub(super) fn lower_cap(&mut self, run: Run, model: &Model) -> Result<bool, SelectError> {
        let Options { models, max_size, max_columns, ebic_gamma, .. } = run.options;
        let size = model.terms.len();
        let by_default = self.criterion == Criterion::Ebic
            && !matches!(models, Models::OfSize(_))
            && (max_size, max_columns, ebic_gamma) == (&None, &None, &None);
        if !by_default || !self.shape.is_wide() || size == self.shape.forced_terms {
            return Ok(false);
        }
        let matches = self.shape.matches_by_chance(model, run.problem.fit(&run.sample.forced)?.rss);
        if matches > MATCHES_BY_CHANCE {
            self.max_size = size - 1;
            self.notes.push(format!(
                "EBIC's choice, of size {size}, may be chance: pure noise would give {} models of \
                 that size as good. The cap is lowered to {}.",
                significant(matches, 2),
                self.max_size,
            ));
        }
        Ok(matches > MATCHES_BY_CHANCE)
    }

    /// The options that repeat this selection on other data, without its extras.
    pub(super) fn to_repeat(&self, options: &Options) -> Options {
        let (criterion, models) = match options.models {
            // The criterion would only score the model.
            Models::OfSize(size) => (Criterion::Bic, Models::OfSize(size)),
            _ => (self.criterion, Models::Best),
        };
        Options { criterion: Some(criterion), models, top: None, survey: false, ..options.clone() }
    }

    fn find_sigma(
        &mut self,
        problem: &Problem,
        options: &Options,
        clock: &Clock,
    ) -> Result<NoiseLevel, SelectError> {
        if let Some(sigma) = options.sigma {
            let (value, requirement) = (sigma.get(), "large enough for RSS / sigma^2 to be finite");
            let valid = (problem.total_sum_of_squares() / value / value).is_finite();
            require(valid, "sigma", requirement, value)?;
            return Ok(sigma);
        }
        let (model, estimate) = if self.criterion == Criterion::Minimax && self.shape.is_wide() {
            let pilot = self.pilot(problem, clock)?;
            ("pilot", self.shape.residual_sd(&pilot))
        } else {
            ("full", problem.full_model_sigma())
        };
        let sigma = NoiseLevel::new(estimate.ok_or(SelectError::SigmaNeeded(model))?)?;
        let shown = significant(sigma.get(), 6);
        self.notes.push(format!(
            "The noise level sigma was estimated from the {model} model as {shown}."
        ));
        Ok(sigma)
    }

    /// One heavily penalised search, whose residuals give sigma. Searching again with that sigma,
    /// and estimating again, would only shrink it.
    fn pilot(&mut self, problem: &Problem, clock: &Clock) -> Result<Model, SelectError> {
        let shape = &self.shape;
        let penalty = subset::Criterion::LogRss {
            per_column: (shape.rows as f64).ln(),
            per_term: 2.0 * (shape.terms.max(1) as f64).ln(),
        };
        let max_columns = shape.column_cap(shape.cap()).unwrap_or(usize::MAX);
        let query = Query { max_columns, ..Query::best_by(penalty, shape.cap()) };
        let limits = clock.share(0.5).quiet().for_search(None);
        let pilot = problem.search(&query, &limits)?.solutions.swap_remove(0);
        self.cut = Some(Status::from(pilot.status)).filter(|status| status.was_stopped());
        self.notes.push(format!(
            "A pilot search for sigma, charging ln n + 2 ln p a term, {} a model of size {}.",
            if self.cut.is_some() { "was stopped with" } else { "chose" },
            pilot.model.terms.len(),
        ));
        Ok(pilot.model)
    }
}

fn max_size(
    problem: &Problem,
    shape: &Shape,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<usize, SelectError> {
    let largest = problem.largest_size();
    match (options.models, options.max_size) {
        (Models::OfSize(size), Some(max_size)) if size > max_size => {
            Err(SelectError::SizeAboveMaximum { size, max_size })
        }
        (Models::OfSize(size), _) | (_, Some(size)) if size < shape.forced_terms => {
            Err(SelectError::SizeBelowForced { size, forced: shape.forced_terms })
        }
        (Models::OfSize(size), _) if size > largest => {
            Err(subset::RegressionError::SizeExceedsRank { size, rank: problem.rank() }.into())
        }
        (Models::OfSize(size), _) => Ok(size),
        (_, Some(asked)) if asked > largest => {
            notes.push(format!("Sizes stop at {largest}, the most terms that are independent."));
            Ok(largest)
        }
        (_, Some(asked)) => Ok(asked),
        (_, None) if shape.cap() < largest && !options.needs_no_cap() => {
            let (why, cap) = (shape.why_wide(), shape.cap() - shape.forced_terms);
            let beyond = if shape.forced_terms > 0 { ", besides the forced terms" } else { "" };
            notes.push(format!("{why}, so sizes are capped at n / ln p = {cap}{beyond}."));
            Ok(shape.cap())
        }
        (_, None) => Ok(largest),
    }
}

fn unused_options(criterion: Criterion, options: &Options) -> impl Iterator<Item = String> {
    use Criterion::{Cp, Ebic, Minimax};
    let needs_sigma = matches!(criterion, Cp | Minimax) || options.assess.is_some();
    [
        ("Sigma", options.sigma.is_some() && !needs_sigma),
        ("The minimax gamma", options.gamma.is_some() && criterion != Minimax),
        ("EBIC's gamma", options.ebic_gamma.is_some() && criterion != Ebic),
    ]
    .into_iter()
    .filter(|&(_, unused)| unused)
    .map(move |(option, _)| format!("{option} was given, but the {criterion} does not use it."))
}
