//! A path as people read it: text, a plot and a page.

mod plot;
mod sentences;

use std::collections::HashSet;
use std::fmt;

use sparsebound_report::{Cell, Page, Table, printable};

use super::{Estimate, Fit, Point, Selected, Summary};
use crate::regression::show::{Column, mark, table_of, with_notes};

/// The text lists about this many points of the path, and this many coefficients.
const MOST_POINTS: usize = 12;
const MOST_COEFFICIENTS: usize = 40;

impl Fit {
    /// The plot, the tables and any assessment as one HTML page.
    pub fn page(&self) -> Page {
        let mut page = Page::new(format!("Fit of {} by {}", self.response, self.method()))
            .paragraph(self.headline())
            .paragraph(self.verdict().join(" "))
            .list(self.errors())
            .plot(&self.plot());
        if let Some(selected) = &self.selected {
            page = (page.heading("Coefficients"))
                .table(&selected.table(self.has_intercept, |_| true))
                .paragraph(sentences::AFTER_SELECTION);
        }
        let points = Vec::from_iter(&self.path);
        page = page.heading("The path").table(&self.table_for(&points)).list(self.legend());
        with_notes(self.assessment.iter().fold(page, |p, a| a.on(p, &self.forced)), &self.notes)
    }

    /// The figures of every point of the path.
    pub fn table(&self) -> Table {
        self.table_for(&Vec::from_iter(&self.path))
    }

    fn table_for(&self, points: &[&Point]) -> Table {
        let lowest = self.lowest().and_then(|point| point.cv);
        let is_near = |point: &Point| point.cv.zip(lowest).is_some_and(|(a, b)| a.is_near(&b));
        let rounded = |value: f64, digits: usize| {
            Cell::from(format!("{value:.0$e}", digits - 1).parse::<f64>().ok())
        };
        let warning = |point: &Point| (!point.status.is_complete()).then_some("NOT CONVERGED");
        let columns: [Column<Point>; 12] = [
            ("", &|point| mark(self.is_selected(point), is_near(point))),
            ("alpha", &|point| point.alpha.into()),
            ("blend", &|point| point.blend.into()),
            ("size", &|point| point.size.into()),
            ("adds", &|point| self.added_by(point).into()),
            ("RSS", &|point| point.rss.into()),
            ("R2", &|point| ((point.r_squared * 1e4).round() / 1e4 + 0.0).into()),
            ("CV error", &|point| point.cv.map(|cv| cv.mse).into()),
            ("s.e.", &|p| p.cv.and_then(|cv| cv.se).map(|e| rounded(e, 3)).into()),
            ("test MSE", &|point| point.test_mse.into()),
            ("gap", &|point| point.duality_gap.map(|gap| rounded(gap, 2)).into()),
            ("", &|point| warning(point).into()),
        ];
        table_of(&columns, points)
    }

    /// The term that a step of forward selection adds.
    fn added_by<'a>(&self, point: &'a Point) -> Option<&'a str> {
        let before = self.path[point.index.checked_sub(1)?].terms.indices();
        let added = point.terms.indices().iter().find(|term| before.binary_search(term).is_err());
        added.filter(|_| point.alpha.is_none()).map(|&term| point.terms.names.of(term))
    }

    fn is_selected(&self, point: &Summary) -> bool {
        self.selected.as_ref().is_some_and(|selected| selected.index == point.index)
    }

    /// The point with the lowest cross-validated error.
    fn lowest(&self) -> Option<&Point> {
        Estimate::first_lowest(self.path.iter().flat_map(|p| &p.cv)).map(|index| &self.path[index])
    }

    /// One point for each alpha or size: of a relaxed path, those with the selected blend.
    fn profile(&self) -> Vec<&Point> {
        let shown = self.selected.as_ref().map(|s| s.blend).or(self.path.last().map(|p| p.blend));
        self.path.iter().filter(|point| Some(point.blend) == shown).collect()
    }

    /// Evenly spaced points of the path, with the selected one, the best and the loosest.
    fn digest(&self) -> Vec<&Point> {
        if self.path.len() <= 2 * MOST_POINTS {
            return self.path.iter().collect();
        }
        let profile = self.profile();
        let spaced = (0..MOST_POINTS).map(|i| profile[i * (profile.len() - 1) / (MOST_POINTS - 1)]);
        let loosest = (self.path.iter().filter(|point| !point.status.is_complete()))
            .max_by(|a, b| a.duality_gap.unwrap_or(0.0).total_cmp(&b.duality_gap.unwrap_or(0.0)));
        let selected = self.selected.as_ref().map(|selected| &self.path[selected.index]);
        let mut points: Vec<_> =
            spaced.chain(selected).chain(self.lowest()).chain(loosest).collect();
        points.sort_by_key(|point| point.index);
        points.dedup_by_key(|point| point.index);
        points
    }

    /// The columns of `point`, from that with the largest standardised coefficient.
    fn by_influence(&self, point: &Point) -> Vec<usize> {
        let mut values = point.coefficients.by_column().to_vec();
        let influence = |&(column, value): &(usize, f64)| (value * self.scales[column]).abs();
        values.sort_by(|a, b| influence(b).total_cmp(&influence(a)));
        values.into_iter().map(|(column, _)| column).collect()
    }

    fn write_coefficients(&self, selected: &Selected, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let point = &self.path[selected.index];
        let columns = self.by_influence(point);
        let names = columns.iter().map(|&column| point.coefficients.names.of(column));
        let shown: HashSet<&str> = names.take(MOST_COEFFICIENTS).collect();
        write!(f, "{}", selected.table(self.has_intercept, |name| shown.contains(name)))?;
        if columns.len() > MOST_COEFFICIENTS {
            writeln!(
                f,
                "These are the {MOST_COEFFICIENTS} of {} that are largest on standardised columns. \
                 The JSON, the report and a saved model have them all.",
                columns.len()
            )?;
        }
        writeln!(f)
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.len() > usize::from(self.selected.is_some()) {
            let points = self.digest();
            write!(f, "{}", self.table_for(&points))?;
            let part = (points.len() < self.path.len())
                .then(|| format!("{} of {} points are shown", points.len(), self.path.len()));
            let legend = Vec::from_iter(self.legend().into_iter().chain(part));
            writeln!(f, "{}{}", legend.join("; "), if legend.is_empty() { "" } else { "\n" })?;
        }
        writeln!(f, "{}", printable(&self.headline()))?;
        if let Some(selected) = &self.selected {
            writeln!(f)?;
            self.write_coefficients(selected, f)?;
        }
        if let Some(assessment) = &self.assessment {
            writeln!(f, "{}", assessment.text(&self.forced))?;
        }
        (self.entries().iter().chain(&self.errors()).chain(&self.verdict()))
            .try_for_each(|line| writeln!(f, "{}", printable(line)))
    }
}
