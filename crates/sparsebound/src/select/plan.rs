//! The statistical defaults: from what was asked to what is searched for.

use std::time::{Duration, Instant};

use sparsebound_core::{InvalidParameter, NoiseLevel, PenaltyWeight};
use sparsebound_data::Dataset;
use sparsebound_estimators::subset::{self, Limits, Problem};
use sparsebound_report::significant;

use super::{Criterion, Models, Options, SelectError};

const DEFAULT_SECONDS: f64 = 60.0;
const DEFAULT_EBIC_GAMMA: f64 = 1.0;

/// The time limit, which the searches of one selection share.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    deadline: Option<Instant>,
}

impl Clock {
    pub(super) fn start(seconds: Option<f64>) -> Result<Self, InvalidParameter> {
        let value = seconds.unwrap_or(DEFAULT_SECONDS);
        if !(value >= 0.0) {
            let requirement = "at least 0 seconds";
            return Err(InvalidParameter { name: "the time limit", requirement, value });
        }
        let limit = Duration::try_from_secs_f64(value).ok();
        Ok(Self { deadline: limit.and_then(|limit| Instant::now().checked_add(limit)) })
    }

    /// All the time that is left.
    pub(super) fn rest(self) -> Limits {
        Limits { deadline: self.deadline, ..Limits::default() }
    }

    /// Half of it, for a search that another follows.
    pub(super) fn half(self) -> Limits {
        let now = Instant::now();
        let deadline = self.deadline.map(|end| now + end.saturating_duration_since(now) / 2);
        Self { deadline }.rest()
    }
}

/// The options with every default filled in.
pub(super) struct Plan {
    pub(super) criterion: Criterion,
    pub(super) objective: subset::Criterion,
    pub(super) models: Models,
    pub(super) max_size: usize,
    /// The number of terms that can be selected, `p`.
    pub(super) candidates: usize,
}

/// What the defaults depend on.
struct Shape {
    rows: usize,
    terms: usize,
    intercept: bool,
}

impl Shape {
    /// Past this, BIC and the full model's sigma break down.
    fn is_wide(&self) -> bool {
        2 * self.terms > self.rows
    }

    /// Even EBIC prefers a nearly saturated model of noise, unless sizes are capped.
    fn cap(&self) -> usize {
        let cap = self.rows as f64 / (self.terms as f64).ln();
        if self.is_wide() { self.terms.min(cap as usize) } else { self.terms }
    }

    fn why_wide(&self) -> String {
        format!("There are over half as many terms as rows (p = {}, n = {})", self.terms, self.rows)
    }
}

impl Plan {
    pub(super) fn new(
        data: &Dataset,
        problem: &Problem,
        options: &Options,
        clock: Clock,
        notes: &mut Vec<String>,
    ) -> Result<Self, SelectError> {
        let candidates = data.terms.len() - problem.unusable_terms().len();
        let shape =
            Shape { rows: data.y.len(), terms: candidates, intercept: data.schema.intercept };
        let criterion = match options.criterion {
            Some(criterion) => criterion,
            None if shape.is_wide() => {
                let why = shape.why_wide();
                notes.push(format!("{why}, where BIC overfits, so the criterion is EBIC."));
                Criterion::Ebic
            }
            None => Criterion::Bic,
        };
        let ebic_gamma = ebic_gamma(options)?;
        let max_size = max_size(problem, &shape, options, notes)?;
        notes.extend(unused_options(criterion, options));
        let mut sigma = || match options.sigma {
            Some(sigma) => scorable(problem, sigma).map_err(SelectError::from),
            None => estimate_sigma(problem, &shape, criterion, clock, notes),
        };
        let objective = match criterion {
            Criterion::Bic => subset::Criterion::Bic,
            Criterion::Aic => subset::Criterion::Aic,
            Criterion::Ebic => subset::Criterion::Ebic { gamma: ebic_gamma },
            Criterion::Cp => subset::Criterion::Cp { sigma: sigma()? },
            Criterion::Minimax => subset::Criterion::Minimax {
                sigma: sigma()?,
                gamma: options.gamma.unwrap_or(PenaltyWeight::DEFAULT).get(),
            },
        };
        Ok(Self { criterion, objective, models: options.models, max_size, candidates })
    }

    /// The noise level, if the criterion has one.
    pub(super) fn sigma(&self) -> Option<f64> {
        match self.objective {
            subset::Criterion::Cp { sigma } | subset::Criterion::Minimax { sigma, .. } => {
                Some(sigma.get())
            }
            _ => None,
        }
    }
}

fn ebic_gamma(options: &Options) -> Result<f64, InvalidParameter> {
    let value = options.ebic_gamma.unwrap_or(DEFAULT_EBIC_GAMMA);
    let requirement = "finite and at least 0";
    let valid = (0.0..f64::INFINITY).contains(&value);
    valid.then_some(value).ok_or(InvalidParameter { name: "EBIC's gamma", requirement, value })
}

fn scorable(problem: &Problem, sigma: NoiseLevel) -> Result<NoiseLevel, InvalidParameter> {
    let (value, requirement) = (sigma.get(), "large enough for RSS / sigma^2 to be finite");
    let valid = (problem.total_sum_of_squares() / value / value).is_finite();
    valid.then_some(sigma).ok_or(InvalidParameter { name: "sigma", requirement, value })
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
        (Models::OfSize(size), _) => Ok(size),
        (_, Some(asked)) if asked > largest => {
            notes.push(format!("Sizes stop at {largest}, the most terms that are independent."));
            Ok(largest)
        }
        (_, Some(asked)) => Ok(asked),
        (_, None) if shape.cap() < largest => {
            let (why, cap) = (shape.why_wide(), shape.cap());
            notes.push(format!("{why}, so sizes are capped at n / ln p = {cap}."));
            Ok(cap)
        }
        (_, None) => Ok(largest),
    }
}

fn unused_options(criterion: Criterion, options: &Options) -> impl Iterator<Item = String> {
    use Criterion::{Cp, Ebic, Minimax};
    [
        ("Sigma", options.sigma.is_some() && !matches!(criterion, Cp | Minimax)),
        ("The minimax gamma", options.gamma.is_some() && criterion != Minimax),
        ("EBIC's gamma", options.ebic_gamma.is_some() && criterion != Ebic),
    ]
    .into_iter()
    .filter(|&(_, unused)| unused)
    .map(move |(option, _)| format!("{option} was given, but the {criterion} does not use it."))
}

fn estimate_sigma(
    problem: &Problem,
    shape: &Shape,
    criterion: Criterion,
    clock: Clock,
    notes: &mut Vec<String>,
) -> Result<NoiseLevel, SelectError> {
    let (model, estimate) = if criterion == Criterion::Minimax && shape.is_wide() {
        ("pilot", pilot_sigma(problem, shape, clock, notes)?)
    } else {
        ("full", problem.full_model_sigma())
    };
    let sigma = NoiseLevel::new(estimate.ok_or(SelectError::SigmaNeeded(model))?)?;
    let shown = significant(sigma.get(), 6);
    notes.push(format!("The noise level sigma was estimated from the {model} model as {shown}."));
    Ok(sigma)
}

/// Sigma from the residuals of one heavily penalised search. Searching again with that sigma, and
/// estimating again, would only shrink it.
fn pilot_sigma(
    problem: &Problem,
    shape: &Shape,
    clock: Clock,
    notes: &mut Vec<String>,
) -> Result<Option<f64>, SelectError> {
    let penalty = subset::Criterion::LogRss {
        per_column: (shape.rows as f64).ln(),
        per_term: 2.0 * (shape.terms as f64).ln(),
    };
    let cap = shape.cap().min(problem.largest_size());
    let pilot = problem.best_by(penalty, cap, &clock.half())?.solutions.swap_remove(0);
    let stopped = pilot.status == subset::Status::TimeLimit;
    notes.push(format!(
        "A pilot search for sigma, charging ln n + 2 ln p a term, {} a model of size {}.",
        if stopped { "ran out of time with" } else { "chose" },
        pilot.model.terms.len(),
    ));
    let freedom = shape.rows.saturating_sub(pilot.model.columns + usize::from(shape.intercept));
    let has_residuals = freedom > 0 && !pilot.model.exact_fit;
    Ok(has_residuals.then(|| (pilot.model.rss / freedom as f64).sqrt()))
}
