//! Puts names, figures and notes to what was found.

use std::mem;

use sparsebound_data::{Dataset, NewData};
use sparsebound_estimators::penalised::{self, Grid, Path};
use sparsebound_report::significant;

use super::names::Names;
use super::run::{Found, Run};
use super::{
    Choice, Coefficients, Estimate, Fit, FitError, Penalty, Point, Selected, Status, Summary,
    TermNames, TestError,
};
use crate::predict::Model;
use crate::regression::{Clock, notes};

/// A share of the total sum of squares under which an RSS is only rounding.
const EXACT: f64 = 1e-24;

pub(super) fn describe(run: &Run, mut found: Found) -> Fit {
    use penalised::Penalty as Kind;
    let Run { data, options, method, .. } = run;
    let (status, notes) = (found.status(), about(run, &found));
    let path = points(data, &mut found.path, &found.errors);
    let unusable = &found.path.unusable_columns;
    let is_usable = |term: &usize| {
        data.terms.columns(*term).any(|column| unusable.binary_search(&column).is_err())
    };
    let mut fit = Fit {
        status,
        response: data.schema.response.clone(),
        rows_used: data.y.len(),
        candidates: (0..data.terms.len()).filter(is_usable).count(),
        forced: data.forced.iter().map(|&term| data.term_names[term].clone()).collect(),
        penalty: options.penalty,
        l1_ratio: None,
        level: None,
        concavity: None,
        standardize: method.standardize,
        gap: path.iter().filter_map(|point| point.duality_gap).reduce(f64::max),
        tolerance: (options.penalty != Penalty::Forward).then_some(method.gap),
        chosen_by: run.choice,
        selected: None,
        path,
        folds: found.folds,
        test: None,
        assessment: None,
        notes,
        model: None,
        has_intercept: data.schema.intercept,
        scales: found.path.scales,
    };
    match method.penalty {
        Kind::Lasso { l1_ratio } => fit.l1_ratio = Some(l1_ratio),
        Kind::Slope { level } => fit.level = Some(level.get()),
        Kind::Mcp { concavity } | Kind::Scad { concavity } => fit.concavity = Some(concavity),
        _ => {}
    }
    if let Some(point) = found.selected.map(|index| &fit.path[index]) {
        let (intercept, columns) = (point.intercept, point.coefficients.by_column());
        let freedom = fit.rows_used.saturating_sub(columns.len() + usize::from(fit.has_intercept));
        let residual_sd = (freedom > 0 && point.rss > EXACT * found.path.total_sum_of_squares)
            .then(|| (point.rss / freedom as f64).sqrt());
        fit.model = Some(Model::new(data, fit.origin(point), intercept, columns));
        let summary = point.summary.clone();
        fit.selected = Some(Selected::new(data, summary, residual_sd, intercept, columns));
    }
    fit
}

/// Moves the points out of `path`.
fn points(data: &Dataset, path: &mut Path, errors: &[Estimate]) -> Vec<Point> {
    let points = mem::take(&mut path.points);
    let terms = Names::new(&data.term_names, points.iter().flat_map(|p| &p.terms).copied());
    let columns = points.iter().flat_map(|point| &point.coefficients).map(|&(column, _)| column);
    let columns = Names::new(&data.column_names, columns);
    let named = |(index, point): (usize, penalised::Point)| Point {
        summary: Summary {
            index,
            alpha: point.alpha,
            blend: point.blend,
            size: point.terms.len(),
            terms: TermNames { terms: point.terms, names: terms.clone() },
            rss: point.rss,
            r_squared: 1.0 - point.rss / path.total_sum_of_squares,
            objective: point.objective,
            duality_gap: point.duality_gap,
            cv: errors.get(index).copied(),
            test_mse: None,
            status: point.status.into(),
        },
        intercept: point.intercept,
        coefficients: Coefficients { values: point.coefficients, names: columns.clone() },
    };
    points.into_iter().enumerate().map(named).collect()
}

fn about(run: &Run, found: &Found) -> Vec<String> {
    let Run { data, options, .. } = run;
    let mut all = data.notes.clone();
    let unusable = found.path.unusable_columns.iter().map(|&j| data.column_names[j].as_str());
    let others = if data.forced.is_empty() { "" } else { " or explained by the forced terms" };
    all.extend(notes::unusable(data, unusable, others));
    if let (Some(Choice::Cv), Some((count, _))) = (run.choice, &run.folds)
        && options.folds.is_none()
        && data.folds.is_none()
    {
        all.push(format!("One fit is needed, so cross-validation in {count} folds chooses it."));
    }
    if let (Some(status), points) = (found.cut, found.path.points.len()) {
        all.push(format!("The path was stopped after {points} points: {}.", status.cause()));
    }
    all.extend(found.folds.and_then(|folds| folds.shortfall("folds")));
    all.extend(about_end(run, found));
    all
}

/// Says so if the path ends where its cross-validated error is still falling.
fn about_end(run: &Run, Found { path, errors, .. }: &Found) -> Option<String> {
    let (best, last) = (&path.points[Estimate::first_lowest(errors.iter())?], path.points.last()?);
    let is_last = best.alpha == last.alpha && best.terms == last.terms;
    let could_go_on = match (&run.method.grid, last.alpha) {
        (Grid::Given(alphas), _) => alphas.len() > 1,
        (_, Some(_)) => true,
        // Forward selection may have ended because no term was left that helps.
        (&Grid::Spaced { points, .. }, None) => {
            let is_capped =
                path.points.len() == points || Some(last.terms.len()) == run.method.max_size;
            is_capped && last.terms.len() < run.data.terms.len()
        }
    };
    (run.choice?.needs_folds() && is_last && could_go_on).then(|| {
        let further = last.alpha.map_or("a larger size".to_owned(), |alpha| {
            format!("an alpha below {}", significant(alpha, 4))
        });
        format!("The CV error is lowest at the end of the path, so {further} may do better.")
    })
}

impl Fit {
    /// How a saved model came to be.
    fn origin(&self, point: &Summary) -> String {
        let (fit, rows) = (self.name_of(point), self.rows_used);
        format!("Fitted by {fit}, on {rows} rows; {}.", self.status.cause())
    }

    /// Gives the selected fit its test error, and then every other while there is time.
    pub(super) fn add_test(
        &mut self,
        data: &Dataset,
        test: &NewData,
        clock: &Clock,
    ) -> Result<(), FitError> {
        let error = |p: &Point| TestError::new(p.intercept, p.coefficients.by_column(), test);
        self.notes.extend(notes::about_test(data, test));
        if let Some(Selected { summary, .. }) = &mut self.selected {
            let point = &mut self.path[summary.index];
            self.test = Some(error(point).map_err(|error| FitError::Test(error.into()))?);
            summary.test_mse = self.test.map(|test| test.error.mse);
            point.summary.test_mse = summary.test_mse;
        }
        let (mut untested, mut cause) = (0, None);
        for point in self.path.iter_mut().filter(|point| point.test_mse.is_none()) {
            let stop = clock.stop_reason();
            self.status = stop.into_iter().fold(self.status, Status::max);
            let outcome = match stop {
                Some(status) => Err(status.cause().to_owned()),
                None => error(point).map_err(|error| error.to_string()),
            };
            match outcome {
                Ok(test) => point.summary.test_mse = Some(test.error.mse),
                Err(reason) => (untested, cause) = (untested + 1, Some(reason)),
            }
        }
        self.notes
            .extend(cause.map(|cause| format!("{untested} fits have no test error: {cause}.")));
        Ok(())
    }
}
