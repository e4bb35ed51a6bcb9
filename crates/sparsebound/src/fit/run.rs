//! One run of the whole procedure, which an assessment repeats: the path, its folds and the choice.

use std::iter;

use sparsebound_core::NoiseLevel;
use sparsebound_data::Dataset;
use sparsebound_estimators::penalised::{Convergence, Data, Method, Path};

use super::memory::room_for_paths;
use super::{Choice, Estimate, FitError, Options, Point, Status, Tally};
use crate::regression::{Clock, Folds, Loss, canonical_order, intercept, repeat_selection};
use crate::room::Room;

/// A path is not cut shorter than this to leave time for its folds.
const FEWEST_POINTS: usize = 10;

/// The options with every default filled in.
pub(super) struct Run<'a> {
    pub(super) data: &'a Dataset<'a>,
    pub(super) options: &'a Options,
    pub(super) method: Method,
    pub(super) choice: Option<Choice>,
    /// The number of folds, and the fold of each row.
    pub(super) folds: Option<(usize, Vec<usize>)>,
    room: Room,
}

pub(super) struct Found {
    pub(super) path: Path,
    /// What stopped the path short of its end.
    pub(super) cut: Option<Status>,
    pub(super) folds: Option<Tally>,
    /// The cross-validated error of each point, or none.
    pub(super) errors: Vec<Estimate>,
    pub(super) selected: Option<usize>,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        data: &'a Dataset<'a>,
        options: &'a Options,
        needs_model: bool,
        clock: &Clock,
    ) -> Result<Self, FitError> {
        let forced = data.forced.len();
        if let Some(size) = options.size.or(options.max_size).filter(|&size| size < forced) {
            return Err(FitError::SizeBelowForced { size, forced });
        }
        let has_folds = options.folds.is_some() || data.folds.is_some();
        let choice = options.choice(has_folds || needs_model);
        let tunes = choice.is_some_and(Choice::needs_folds);
        let mut folds = None;
        if has_folds || tunes {
            let count = Folds::count_for(data, options.folds)?;
            let labels =
                Folds::new(data, &canonical_order(data, clock), count, options.seed).labels();
            folds = Some((count, labels));
        }
        let method = options.method(data.terms.len().min(data.y.len()), tunes)?;
        let room = room_for_paths(data, &method)?;
        Ok(Self { data, options, method, choice, folds, room })
    }

    /// Runs on the response `y`. Folds that choose nothing are run only if it `reports` them.
    pub(super) fn fit(&self, y: &[f64], reports: bool, clock: &Clock) -> Result<Found, FitError> {
        let Self { data, method, .. } = self;
        let numbers = &Data {
            intercept: intercept(data.schema.intercept),
            weights: data.weights.as_deref(),
            unpenalised: &data.forced,
            ..Data::new(data.x.as_view(), y, &data.terms)
        };
        let tunes = self.choice.is_some_and(Choice::needs_folds);
        let folds = self.folds.as_ref().filter(|_| reports || tunes);
        // A short path that its folds can follow is worth more than a long one that they cannot.
        let for_path = match folds {
            Some((count, _)) if tunes && reports => clock.phase(1.0 / (count + 1) as f64),
            _ => clock.clone(),
        };
        let may_go_on = clock.proceed("fitting the path");
        let has_time = |points| points < FEWEST_POINTS || for_path.stop_reason().is_none();
        let path = method.path(numbers, &|points| may_go_on(points) && has_time(points))?;
        let cut = path.stopped.then(|| clock.stop_reason().unwrap_or(Status::TimeLimit));
        let mut found = Found { path, cut, folds: None, errors: Vec::new(), selected: None };
        if let Some((count, labels)) = folds {
            self.cross_validate(numbers, (*count, labels), &mut found, clock)?;
        }
        found.selected = self.choose(&found)?;
        Ok(found)
    }

    fn cross_validate(
        &self,
        numbers: &Data,
        (count, labels): (usize, &[usize]),
        found: &mut Found,
        clock: &Clock,
    ) -> Result<(), FitError> {
        let (path, proceed) = (&found.path, &clock.proceed("fitting a fold's path"));
        let validate = || self.method.cross_validate(numbers, path, labels, proceed);
        let mut statuses = Vec::new();
        if let Some(status) = path.points.iter().map(|point| Status::from(point.status)).min()
            && let Some(validation) = self.room.run(validate)?
        {
            let error = |point: usize| {
                let losses =
                    validation.folds.iter().map(|fold| Loss::new(fold.mse[point], fold.weight));
                Estimate::pooled(&Vec::from_iter(losses))
            };
            found.errors = (0..path.points.len()).map(error).collect();
            statuses = vec![status; count];
            statuses.iter_mut().take(validation.unconverged).for_each(|s| *s = Status::Unconverged);
        }
        found.folds = Some(Tally::new(count, &statuses, clock));
        Ok(())
    }

    fn choose(&self, found: &Found) -> Result<Option<usize>, FitError> {
        let Found { path, errors, .. } = found;
        let mut sizes = path.points.iter().map(|point| point.terms.len());
        if let Some(max_size) = self.options.max_size
            && path.points.is_empty()
            && !path.stopped
        {
            return Err(FitError::NoFitWithin(max_size));
        }
        Ok(match self.choice {
            None => None,
            Some(Choice::Alpha) => path.points.len().checked_sub(1),
            Some(Choice::Size) => match (self.options.size, sizes.clone().max()) {
                (Some(size), Some(reached)) if size > reached && !path.stopped => {
                    return Err(FitError::SizeNotReached { size, reached });
                }
                (size, _) => sizes.position(|other| Some(other) == size),
            },
            Some(Choice::Cv) => Estimate::first_lowest(errors.iter()),
            Some(Choice::OneSe) => Estimate::first_lowest(errors.iter())
                .and_then(|best| errors.iter().position(|error| error.is_near(&errors[best]))),
        })
    }

    /// The terms that each repeat chose, on responses drawn from the fit `truth`.
    pub(super) fn redraw(
        &self,
        truth: &Point,
        (sigma, total): (NoiseLevel, usize),
        clock: &Clock,
    ) -> Result<(Vec<Vec<usize>>, Tally), FitError> {
        let (data, order) = (self.data, canonical_order(self.data, clock));
        let mut means = vec![truth.intercept; order.len()];
        for &(column, coefficient) in truth.coefficients.by_column() {
            iter::zip(&mut means, data.x.column(column)).for_each(|(m, x)| *m += coefficient * x);
        }
        repeat_selection(total, self.options.seed, clock, |normal, clock| {
            let mut y = means.clone();
            for &row in &order {
                let weight = data.weights.as_ref().map_or(1.0, |weights| weights[row]);
                y[row] += sigma.get() / weight.sqrt() * normal();
            }
            let found = self.fit(&y, false, clock)?;
            let status = found.status();
            Ok(found.selected.map(|point| (found.path.points[point].terms.clone(), status)))
        })
    }
}

impl Found {
    /// The weakest status of any fit, or what cut the work short.
    pub(super) fn status(&self) -> Status {
        let points = self.path.points.iter().map(|point| point.status.into());
        let others = self.cut.into_iter().chain(self.folds.map(|folds| folds.status));
        points.chain(others).fold(Status::Converged, Status::max)
    }
}

impl Choice {
    pub(super) fn needs_folds(self) -> bool {
        matches!(self, Self::Cv | Self::OneSe)
    }
}

impl From<Convergence> for Status {
    fn from(status: Convergence) -> Self {
        match status {
            Convergence::Converged => Self::Converged,
            Convergence::Stationary => Self::Stationary,
            Convergence::Greedy => Self::Greedy,
            Convergence::Unconverged => Self::Unconverged,
        }
    }
}
