//! The ink of a series: its colour, dashes and markers.

use super::canvas::{Canvas, rectangle};
use super::series::{Series, Shape};

/// Okabe and Ito's palette for colour-blind readers, without the yellow, which is faint on white.
pub(super) const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#222222", "#cc79a7", "#e69f00", "#56b4e9"];
const FAINT: &str = "#c8c8c8";
const DASHES: [&str; 5] = ["7 4", "2 3", "9 3 2 3", "14 4", "7 3 2 3 2 3"];
/// Outlines about the current point. Six of them with seven colours give 42 distinct pairs.
const MARKERS: [&str; 6] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0z",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-5l4.4 7.6h-8.8z",
    "m0-4.6l4.6 4.6l-4.6 4.6l-4.6-4.6z",
    "m0 5l4.4-7.6h-8.8z",
    "m-1.4-4.5h2.8v3.1h3.1v2.8h-3.1v3.1h-2.8v-3.1h-3.1v-2.8h3.1z",
];
const RINGS: [&str; 3] =
    ["m-8 0a8 8 0 1 0 16 0a8 8 0 1 0-16 0z", "m-6.5-6.5h13v13h-13z", "m0-9l9 9l-9 9l-9-9z"];
/// The largest coordinate written, since renderers overflow on paths that go very far outside.
const REACH: f64 = 1e5;

/// A sample in pixels.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) interval: Option<[f64; 2]>,
}

/// A series, and the style that it was dealt.
pub(super) struct Pen<'a> {
    pub(super) series: &'a Series,
    colour: &'static str,
    dashes: &'static str,
    marker: &'static str,
}

/// Deals each series its style.
pub(super) fn pens(all: &[Series]) -> Vec<Pen<'_>> {
    let (mut colour, mut dashes, mut markers, mut rings) = (0, 0, 0, 0);
    let mut solid_taken = false;
    let deal = |styles: &[&'static str], dealt: &mut usize| {
        *dealt += 1;
        styles[(*dealt - 1) % styles.len()]
    };
    let mut pens: Vec<Pen> = Vec::new();
    for series in all {
        if series.faint {
            let marker = if series.shape == Shape::Nothing { "" } else { MARKERS[0] };
            pens.push(Pen { series, colour: FAINT, dashes: "none", marker });
            continue;
        }
        let plain_line = series.shape == Shape::Nothing && !series.same_colour && !series.dashed;
        let dashed = series.dashed || (plain_line && solid_taken);
        solid_taken |= plain_line;
        pens.push(Pen {
            series,
            colour: match pens.last() {
                Some(previous) if series.same_colour => previous.colour,
                _ => deal(&COLOURS, &mut colour),
            },
            dashes: if dashed { deal(&DASHES, &mut dashes) } else { "none" },
            marker: match series.shape {
                Shape::Ring => deal(&RINGS, &mut rings),
                Shape::Marker => deal(&MARKERS, &mut markers),
                Shape::Nothing | Shape::Band => "",
            },
        });
    }
    pens
}

impl Pen<'_> {
    /// Draws the band, or the line and error bars, of samples that have no gap between them.
    pub(super) fn strokes(&self, canvas: &mut Canvas, run: &[Spot]) {
        let colour = self.colour;
        let intervals = || run.iter().filter_map(|spot| Some((spot.x, spot.interval?)));
        if self.series.shape == Shape::Band {
            let lower = intervals().map(|(x, [low, _])| [x, low]);
            let upper = intervals().rev().map(|(x, [_, high])| [x, high]);
            return canvas.path(&polyline(lower.chain(upper)), &self.shading());
        }
        let stroke = format!(r#"fill="none" stroke="{colour}" stroke-linejoin="round""#);
        match run {
            // A line through one point would be invisible.
            [Spot { x, y, .. }] if self.marker.is_empty() => {
                let [x, y] = [*x, *y].map(within_reach);
                let dot = rectangle([x - 1.5, x + 1.5], [y - 1.5, y + 1.5]);
                canvas.path(&dot, &format!(r#"fill="{colour}""#));
            }
            [_, _, ..] if self.series.joined => canvas.path(
                &polyline(run.iter().map(|spot| [spot.x, spot.y])),
                &format!(r#"{stroke} stroke-width="1.8" stroke-dasharray="{}""#, self.dashes),
            ),
            _ => {}
        }
        let bar = |(x, [low, high]): (f64, [f64; 2])| {
            let [x, low, high] = [x, low, high].map(within_reach);
            format!("M{x:.1} {low:.1}m-3.5 0h7m-3.5 0V{high:.1}m-3.5 0h7")
        };
        let bars: String = intervals().map(bar).collect();
        canvas.path(&bars, &format!(r#"{stroke} stroke-width="1.2""#));
    }

    pub(super) fn markers(&self, canvas: &mut Canvas, spots: impl Iterator<Item = Spot>) {
        let Self { colour, marker, .. } = self;
        let style = match self.series.shape {
            Shape::Marker => format!(r#"fill="{colour}""#),
            Shape::Ring => format!(r#"fill="none" stroke="{colour}" stroke-width="1.8""#),
            Shape::Nothing | Shape::Band => return,
        };
        let places = distinct(spots.map(|spot| [spot.x, spot.y]));
        // XML parsers limit the length of an attribute.
        for batch in places.chunks(1000) {
            let outline: String = batch.iter().map(|[x, y]| format!("M{x} {y}{marker}")).collect();
            canvas.path(&outline, &style);
        }
    }

    /// The width of the series' sample in the legend.
    pub(super) fn key_width(&self) -> f64 {
        match self.series.shape {
            _ if self.series.joined => 30.0,
            Shape::Marker => 10.0,
            _ => 18.0,
        }
    }

    /// Draws the series' sample for the legend, starting at `left`.
    pub(super) fn key(&self, canvas: &mut Canvas, left: f64, y: f64) {
        let right = left + self.key_width();
        let spot = |x| Spot { x, y, interval: None };
        if self.series.shape == Shape::Band {
            canvas.path(&rectangle([left, right], [y - 6.0, y + 6.0]), &self.shading());
        } else {
            self.strokes(canvas, &[spot(left), spot(right)]);
            self.markers(canvas, [spot(left.midpoint(right))].into_iter());
        }
    }

    fn shading(&self) -> String {
        format!(r#"fill="{}" fill-opacity="0.18""#, self.colour)
    }
}

/// The points to a tenth of a pixel, without those that then repeat the one before.
fn distinct(points: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
    let mut points: Vec<_> = points.map(|at| at.map(|v| (v * 10.0).round() / 10.0)).collect();
    points.dedup();
    points
}

fn within_reach(coordinate: f64) -> f64 {
    coordinate.clamp(-REACH, REACH)
}

fn polyline(points: impl Iterator<Item = [f64; 2]>) -> String {
    // A segment gets a corner wherever it goes out of reach, so that clamping keeps its slope.
    let mut corners: Vec<[f64; 2]> = Vec::new();
    for to in points {
        let from = corners.last().copied().unwrap_or(to);
        let mut crossings = [(0, -REACH), (0, REACH), (1, -REACH), (1, REACH)]
            .map(|(i, edge)| (edge - from[i]) / (to[i] - from[i]));
        crossings.sort_by(f64::total_cmp);
        let between = crossings.into_iter().filter(|t| (0.0..1.0).contains(t));
        corners.extend(between.map(|t| [0, 1].map(|i| from[i] + t * (to[i] - from[i]))));
        corners.push(to);
    }
    (distinct(corners.into_iter().map(|at| at.map(within_reach))).iter().enumerate())
        .map(|(index, [x, y])| format!("{}{x} {y}", if index == 0 { 'M' } else { 'L' }))
        .collect()
}
