//! A study's result as plots: each metric against one quantity, with a line for each rule.

use std::collections::HashMap;
use std::hash::Hash;

use sparsebound_report::{Axis, Plot, Series, significant};

use super::super::{Cell, Measure, Quantity, Simulation};

/// The most combinations of the other quantities that are plotted.
const MOST_PANELS: usize = 12;
/// Positive values that span this ratio get a logarithmic axis.
const WIDE: f64 = 30.0;

impl Simulation {
    /// A plot of each metric in [`plot`](Self::plot), for each of the first 12 combinations of the
    /// quantities that are not on its axis.
    pub fn plots(&self) -> Vec<Plot> {
        self.plots_and_rest().0
    }

    /// The plots, and how many combinations were left out.
    pub(super) fn plots_and_rest(&self) -> (Vec<Plot>, usize) {
        let values = |quantity| {
            let value = |cell: &Cell| cell.setting.listed(quantity).map(f64::to_bits);
            groups(self.results.iter().filter(|cell| value(cell).is_some()), value).len()
        };
        let longest = Quantity::LISTED.into_iter().max_by_key(|&quantity| values(quantity));
        // A quantity that follows from others changes along the longest list.
        let along = self.plot.x.filter(|&x| values(x) > 1).or(longest).filter(|&x| values(x) > 1);
        let is_other = |each| Some(each) != along && values(each) > 1;
        let others: Vec<Quantity> =
            Quantity::LISTED.into_iter().filter(|&each| is_other(each)).collect();
        let cells = self.results.iter().filter(|cell| cell.replicates > 0);
        let panels = groups(cells, |cell| cell.setting.describe(|each| others.contains(&each)));

        let (measures, mut plots) = (self.measures(), Vec::new());
        for (name, cells) in panels.iter().take(MOST_PANELS) {
            let x = along.map(|along| self.plot.x.unwrap_or(along));
            let x = x.filter(|&x| cells[0].setting.value(x).is_some());
            for &measure in measures.iter().filter(|&&each| cells[0].metric(each).is_some()) {
                let mut title = measure.in_words().to_owned();
                title[..1].make_ascii_uppercase();
                title += &if name.is_empty() { String::new() } else { format!(": {name}") };
                let panel = Panel { title, cells, measure, log: self.plot.log };
                plots.push(match x {
                    Some(x) => panel.against(x),
                    None => panel.by_rule(),
                });
            }
        }
        (plots, panels.len().saturating_sub(MOST_PANELS))
    }

    pub(super) fn measures(&self) -> Vec<Measure> {
        let usual = [Measure::PredictionError, Measure::Risk, Measure::Fdr, Measure::Tp];
        let mut measures =
            if self.plot.metrics.is_empty() { usual.into() } else { self.plot.metrics.clone() };
        measures.extend(
            self.until.map(|until| until.metric).filter(|metric| !measures.contains(metric)),
        );
        measures.retain(|&measure| self.results.iter().any(|cell| cell.metric(measure).is_some()));
        measures
    }
}

struct Panel<'a> {
    title: String,
    cells: &'a [&'a Cell],
    measure: Measure,
    log: bool,
}

impl Panel<'_> {
    fn against(&self, quantity: Quantity) -> Plot {
        let x = |cell: &Cell| cell.setting.value(quantity).unwrap_or(f64::NAN);
        let mut cells = self.cells.to_vec();
        cells.sort_by(|a, b| x(a).total_cmp(&x(b)));
        let x_axis = self.axis(quantity.to_string(), cells.iter().map(|cell| x(cell)));
        let mut plot = Plot::new(&self.title, x_axis, self.y_axis());
        let rules = groups(self.cells.iter().copied(), |cell| cell.label.clone());
        for (label, _) in &rules {
            let own = cells.iter().filter(|cell| cell.label == *label);
            let points: Vec<_> = own.map(|cell| self.estimate(x(cell), cell)).collect();
            let slope = log_slope(&points).filter(|_| self.log);
            let name = slope.map_or(label.clone(), |slope| {
                format!("{label} (slope {})", significant(slope, 3))
            });
            plot = plot.series(Series::estimates(name, points).joined());
        }
        let mut floor: Vec<_> =
            cells.iter().filter_map(|cell| Some((x(cell), self.floor(cell)?))).collect();
        floor.dedup();
        if floor.is_empty() {
            plot
        } else {
            plot.series(Series::line("lower bound", floor).dashed())
        }
    }

    fn by_rule(&self) -> Plot {
        let x_axis =
            Axis::integer("")
                .range(0.5, self.cells.len() as f64 + 0.5)
                .ticks(Vec::<(f64, &str)>::new());
        let mut plot = Plot::new(&self.title, x_axis, self.y_axis());
        for (place, cell) in (1..).zip(self.cells) {
            plot = plot
                .series(Series::estimates(&cell.label, [self.estimate(f64::from(place), cell)]));
        }
        self.floor(self.cells[0])
            .into_iter()
            .fold(plot, |plot, floor| plot.horizontal("lower bound", floor))
    }

    fn estimate(&self, x: f64, cell: &Cell) -> (f64, f64, f64) {
        let metric = cell.metric(self.measure);
        let (mean, se) = (metric.map(|metric| metric.mean), metric.and_then(|metric| metric.se));
        (x, mean.unwrap_or(f64::NAN), 2.0 * se.unwrap_or(f64::NAN))
    }

    fn floor(&self, cell: &Cell) -> Option<f64> {
        cell.setting.lower_bound.filter(|_| self.measure == Measure::Risk)
    }

    fn y_axis(&self) -> Axis {
        self.axis(
            self.measure.in_words().into(),
            self.cells.iter().map(|cell| self.estimate(0.0, cell).1),
        )
    }

    fn axis(&self, label: String, values: impl Iterator<Item = f64>) -> Axis {
        let (least, most) = values
            .fold((f64::INFINITY, 0.0), |(least, most), value| (value.min(least), value.max(most)));
        if self.log || (least > 0.0 && most >= WIDE * least) {
            Axis::log(label)
        } else {
            Axis::linear(label)
        }
    }
}

/// The cells with each value of `key`, in the order in which those first appear.
fn groups<'a, K: Clone + Eq + Hash>(
    cells: impl Iterator<Item = &'a Cell>,
    key: impl Fn(&Cell) -> K,
) -> Vec<(K, Vec<&'a Cell>)> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for cell in cells {
        let place = *places.entry(key(cell)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(cell);
    }
    groups
}

/// The least-squares slope of `ln y` on `ln x`, if every point has a place.
fn log_slope(points: &[(f64, f64, f64)]) -> Option<f64> {
    let centre = points.iter().map(|point| point.0.ln()).sum::<f64>() / points.len() as f64;
    let sums = |(xy, xx), &(x, y, _): &(f64, f64, f64)| {
        let x = x.ln() - centre;
        (xy + x * y.ln(), xx + x * x)
    };
    let (xy, xx) = points.iter().fold((0.0, 0.0), sums);
    Some(xy / xx).filter(|slope| slope.is_finite())
}
