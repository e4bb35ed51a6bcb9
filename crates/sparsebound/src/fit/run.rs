//! One run of the whole procedure, which an assessment repeats: the path, its folds and the choice.

use sparsebound_core::NoiseLevel;
use sparsebound_data::{Dataset, Matrix};
use sparsebound_estimators::penalised::{Convergence, Data, Method, Path};

use super::memory::room_for_paths;
use super::{Choice, Estimate, FitError, Options, Point, Status, Tally};
use crate::regression::{Clock, Folds, Loss, Rows, intercept, repeat_selection};
use crate::room::Room;

/// A path is not cut shorter than this to leave time for its folds.
const FEWEST_POINTS: usize = 10;

/// Factorising the rows costs about one fit for each this many columns.
const COLUMNS_PER_FIT: usize = 32;

/// The options with every default filled in.
pub(super) struct Run<'a> {
    pub(super) data: &'a Dataset<'a>,
    pub(super) options: &'a Options,
    pub(super) method: Method,
    pub(super) choice: Option<Choice>,
    /// The number of folds, and the fold of each row.
    pub(super) folds: Option<(usize, Vec<usize>)>,
    /// What the folds and the repeats work on, if there are any.
    rows: Option<Rows<'a>>,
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
        let count =
            (has_folds || tunes).then(|| Folds::count_for(data, options.folds)).transpose()?;
        let method = options.method(data.terms.len().min(data.y.len()), tunes)?;
        let room = room_for_paths(data, &method)?;
        let refits = count.unwrap_or(0) + options.assess.unwrap_or(0);
        let mut rows = (refits > 0).then(|| Rows::new(data, count, options.seed, clock));
        if data.x.ncols() <= COLUMNS_PER_FIT * refits {
            rows = rows.map(|rows| rows.condense(&clock.phase(0.8)));
        }
        let folds = rows.as_ref().and_then(|rows| rows.folds.as_ref());
        let folds = folds.map(|folds| (folds.len(), folds.labels()));
        Ok(Self { data, options, method, choice, folds, rows, room })
    }

    /// Runs on the data's own response or, with no folds that choose nothing, on one `redrawn`.
    pub(super) fn fit(&self, redrawn: Option<&[f64]>, clock: &Clock) -> Result<Found, FitError> {
        let Self { data, method, .. } = self;
        let own = self.numbers(&data.x, &data.y, data.weights.as_deref());
        let rows = self.rows.as_ref().map(|rows| (rows.x(), rows));
        let resampled = rows
            .as_ref()
            .map_or(own, |(x, rows)| self.numbers(x, redrawn.unwrap_or(rows.y()), rows.weights()));
        let reports = redrawn.is_none();
        let tunes = self.choice.is_some_and(Choice::needs_folds);
        let folds = self.folds.as_ref().filter(|_| reports || tunes);
        // A short path that its folds can follow is worth more than a long one that they cannot.
        let is_condensed = self.rows.as_ref().is_some_and(Rows::is_condensed);
        let for_path = match folds {
            Some(_) if tunes && reports && is_condensed => clock.phase(0.5),
            Some((count, _)) if tunes && reports => clock.phase(1.0 / (count + 1) as f64),
            _ => clock.clone(),
        };
        let may_go_on = clock.proceed("fitting the path");
        let has_time = |points| points < FEWEST_POINTS || for_path.stop_reason().is_none();
        let numbers = if reports { &own } else { &resampled };
        let path = method.path(numbers, &|points| may_go_on(points) && has_time(points))?;
        let cut = path.stopped.then(|| clock.stop_reason().unwrap_or(Status::TimeLimit));
        let mut found = Found { path, cut, folds: None, errors: Vec::new(), selected: None };
        if let Some((count, labels)) = folds {
            self.cross_validate(&resampled, (*count, labels), &mut found, clock)?;
        }
        found.selected = self.choose(&found)?;
        Ok(found)
    }

    fn numbers<'b>(
        &'b self,
        x: &'b Matrix,
        y: &'b [f64],
        weights: Option<&'b [f64]>,
    ) -> Data<'b, 'b> {
        let Dataset { schema, forced, terms, .. } = self.data;
        Data {
            x: x.as_view(),
            y,
            terms,
            intercept: intercept(schema.intercept),
            weights,
            unpenalised: forced,
        }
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
        let rows = self.rows.as_ref().expect("an assessment has its rows");
        let fitted = rows.fitted(truth.intercept, truth.coefficients.by_column().iter().copied());
        repeat_selection(total, self.options.seed, clock, |noise, clock| {
            let found = self.fit(Some(&rows.draw(&fitted, sigma, noise)), clock)?;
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
