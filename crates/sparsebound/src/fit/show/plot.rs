//! The coefficients along the path, over its error on new rows.

use std::collections::{BTreeSet, HashSet};

use sparsebound_report::{Axis, Plot, Series};

use crate::fit::{Fit, Penalty, Point, Summary};

/// This many columns get a colour and a name, and this many in all are drawn.
const MOST_NAMED: usize = 7;
const MOST_DRAWN: usize = 200;

impl Fit {
    /// The standardised coefficients against alpha or size and, under them, any cross-validated
    /// and test errors.
    pub fn plot(&self) -> Plot {
        let errors = self.error_series();
        if errors.is_empty() {
            return self.coefficient_plot();
        }
        let panel = self.panel("Error on new rows".to_owned(), "mean squared error");
        self.coefficient_plot().over(errors.into_iter().fold(panel, Plot::series))
    }

    fn panel(&self, title: String, y: &str) -> Plot {
        let x = match self.penalty {
            Penalty::Forward => Axis::integer("size"),
            _ => Axis::log("alpha"),
        };
        let plot = Plot::new(title, x, Axis::linear(y));
        let Some(selected) = &self.selected else { return plot };
        plot.vertical(format!("selected: size {}", selected.size), place(selected))
    }

    fn coefficient_plot(&self) -> Plot {
        let profile = self.profile();
        // The selected fit's columns come first, and then the others as they enter.
        let selected = self.selected.iter().map(|selected| &self.path[selected.index]);
        let mut seen = HashSet::new();
        let columns = selected.chain(profile.iter().copied()).flat_map(|p| self.by_influence(p));
        let mut columns: Vec<usize> = columns.filter(|&column| seen.insert(column)).collect();
        let mut title = format!("Coefficients for {} by {}", self.response, self.method());
        if let Some(blend) = profile.first().and_then(|point| point.blend) {
            title += &format!(", at blend {blend}");
        }
        if columns.len() > MOST_DRAWN {
            title += &format!(" ({MOST_DRAWN} of {} columns)", columns.len());
            columns.truncate(MOST_DRAWN);
        }
        let curve = |column: usize, name: &str| {
            let value = |point: &&Point| {
                let values = point.coefficients.by_column();
                let found = values.binary_search_by_key(&column, |&(column, _)| column);
                (place(point), found.map_or(0.0, |at| values[at].1 * self.scales[column]))
            };
            let draw = if profile.len() == 1 { Series::points } else { Series::line };
            draw(name, profile.iter().map(value))
        };
        let (named, others) = columns.split_at(columns.len().min(MOST_NAMED));
        let names = |column| self.path[0].coefficients.names.of(column);
        let curves = (others.iter().map(|&column| curve(column, "").faint()))
            .chain(named.iter().map(|&column| curve(column, names(column))));
        let plot = self.panel(title, "coefficient times its column's standard deviation");
        let loose = profile.iter().filter(|point| !point.status.is_complete());
        let loose = Vec::from_iter(loose.map(|point| (place(point), 0.0)));
        let loose = (!loose.is_empty()).then(|| Series::rings("not converged", loose));
        curves.chain(loose).fold(plot, Plot::series)
    }

    fn error_series(&self) -> Vec<Series> {
        let profile = self.profile();
        let errors = || profile.iter().filter_map(|point| Some((place(point), point.cv?)));
        let of_blend =
            |blend: Option<f64>| blend.map(|b| format!(", blend {b}")).unwrap_or_default();
        let shown = profile.first().and_then(|point| point.blend);
        let mut series = Vec::new();
        if errors().next().is_some() {
            let name = format!("CV error{}", of_blend(shown));
            let bars = || errors().map(|(x, cv)| (x, cv.mse, cv.se.unwrap_or(0.0)));
            if profile.len() == 1 {
                series.push(Series::estimates(name + ", with one standard error", bars()));
            } else {
                series.push(Series::line(name, bars().map(|(x, y, _)| (x, y))));
                let limits = bars().map(|(x, y, error)| (x, y - error, y + error));
                series.push(Series::band("one standard error", limits).same_colour());
            }
            // Blends are not negative, so their bits sort as they do.
            let blends =
                BTreeSet::from_iter(self.path.iter().flat_map(|p| p.blend).map(f64::to_bits));
            for blend in blends.into_iter().map(|b| Some(f64::from_bits(b))).filter(|&b| b != shown)
            {
                let points = self.path.iter().filter(|point| point.blend == blend);
                let curve = points.filter_map(|point| Some((place(point), point.cv?.mse)));
                series.push(Series::line(format!("CV error{}", of_blend(blend)), curve));
            }
        }
        let test = Vec::from_iter(profile.iter().filter_map(|p| Some((place(p), p.test_mse?))));
        if !test.is_empty() {
            series.push(Series::line(format!("test error{}", of_blend(shown)), test));
        }
        series
    }
}

/// Where a point is along the horizontal axis.
fn place(point: &Summary) -> f64 {
    point.alpha.unwrap_or(point.size as f64)
}
