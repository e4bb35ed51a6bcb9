//! The data with the threshold and the picks, over a normal quantile plot.
//!
//! Points that would fall on one another are drawn once, so the size does not grow with the data.

use std::collections::BTreeMap;

use sparsebound_core::normal;
use sparsebound_report::{Axis, Plot, Series};

use super::Denoised;

/// The grid of which each cell holds at most one marker of a series.
const COLUMNS: usize = 100;
const HEIGHTS: f64 = 60.0;
/// With more values than this, those that are not picked are drawn as their range.
const MOST_MARKED: usize = 2000;
/// The quantile plot reaches this many sigma, which noise never does and large signals would hide.
const REACH: f64 = 10.0;
const QUANTILE_CELLS: usize = 400;

impl Denoised {
    /// Draws the values `y` and the standard `errors` that the result came from.
    pub fn plot(&self, y: &[f64], errors: Option<&[f64]>) -> Plot {
        let shown = |place: usize| errors.map_or(y[place], |e| (y[place] - self.center) / e[place]);
        let points = (0..y.len()).map(|place| (place, shown(place))).filter(|(_, v)| !v.is_nan());
        let (center, label) = match errors {
            Some(_) => (0.0, "(value - center) / standard error"),
            None => (self.center, "value"),
        };
        let scores = points.clone().map(|(_, value)| (value - center) / self.sigma);
        let title = format!("{} of {} values picked", self.count, self.rows_used);
        let mut plot = Plot::new(title, Axis::integer("row"), Axis::linear(label));
        for (name, side) in [("threshold", 1.0), ("", -1.0)] {
            plot = self
                .threshold
                .into_iter()
                .fold(plot, |plot, t| plot.horizontal(name, center + side * t));
        }
        self.with_values(plot, points, y.len()).over(self.quantile_plot(scores))
    }

    fn with_values(
        &self,
        plot: Plot,
        points: impl Iterator<Item = (usize, f64)> + Clone,
        rows: usize,
    ) -> Plot {
        let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
        let nothing = [f64::INFINITY, f64::NEG_INFINITY];
        let [low, high] = points.clone().fold(nothing, |range, (_, value)| widen(range, value));
        let width = rows.div_ceil(COLUMNS);
        let mut cells = [BTreeMap::new(), BTreeMap::new()];
        let mut ranges = vec![nothing; COLUMNS];
        for (place, value) in points {
            let is_pick = self.support.contains(place);
            if is_pick || rows <= MOST_MARKED {
                // Halved, so that the range cannot overflow.
                let height = (0.5 * value - 0.5 * low) / (0.5 * high - 0.5 * low) * HEIGHTS;
                let cell = (place / width, height as usize);
                cells[usize::from(is_pick)].entry(cell).or_insert(((place + 1) as f64, value));
            } else {
                ranges[place / width] = widen(ranges[place / width], value);
            }
        }
        let filled = ranges.into_iter().enumerate().filter(|(_, [low, high])| low <= high);
        let steps = filled.flat_map(|(column, [low, high])| {
            [column * width + 1, rows.min((column + 1) * width)].map(|row| (row as f64, low, high))
        });
        let [others, picks] = cells.map(BTreeMap::into_values);
        let others = match rows {
            ..=MOST_MARKED => Series::points("not picked", others),
            _ => Series::band("range of those not picked", steps),
        };
        plot.series(others).series(Series::points("picked", picks))
    }

    /// The largest score in each narrow cell is an exact order statistic, and takes no sorting.
    fn quantile_plot(&self, scores: impl Iterator<Item = f64>) -> Plot {
        let mut cells = [(0, f64::NEG_INFINITY); QUANTILE_CELLS];
        let (mut rank, mut above) = (0, 0);
        for z in scores {
            if z.abs() <= REACH {
                let cell = ((z + REACH) / (2.0 * REACH) * QUANTILE_CELLS as f64) as usize;
                let (count, largest) = &mut cells[cell.min(QUANTILE_CELLS - 1)];
                (*count, *largest) = (*count + 1, largest.max(z));
            } else {
                *(if z < 0.0 { &mut rank } else { &mut above }) += 1;
            }
        }
        let title = match rank + above {
            0 => "Normal quantile plot".to_owned(),
            beyond => format!("Normal quantile plot, less {beyond} beyond {REACH} sigma"),
        };
        let quantile = |rank: usize| -normal::isf((rank as f64 - 0.5) / self.rows_used as f64);
        let points = cells.into_iter().filter(|&(count, _)| count > 0).map(|(count, largest)| {
            rank += count;
            (quantile(rank), largest)
        });
        let ends = [1, self.rows_used].map(|rank| (quantile(rank), quantile(rank)));
        Plot::new(
            title,
            Axis::linear("normal quantile"),
            Axis::linear("distance from the center, in sigma"),
        )
        .series(Series::points("data", points))
        .series(Series::line("Gaussian noise", ends))
    }
}
