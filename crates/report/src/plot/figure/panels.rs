//! What lies inside a figure's frames: the data, and the grid under it.

use super::{Figure, HEIGHT, MARGIN, NAME, OUTLINE, WIDTH};
use crate::plot::canvas::{Canvas, END, LINE, MIDDLE, rectangle, shortened, width, wrapped};
use crate::plot::marks::{COLOURS, Pen, Spot};
use crate::plot::series::{Sample, Shape};
use crate::plot::ticks::Tick;

/// The height of a row of the grid.
const ROW: f64 = 16.0;
const GUIDE: &str = r##"fill="none" stroke="#000" stroke-opacity="0.08""##;
const REFERENCE: &str = r##"fill="none" stroke="#555" stroke-dasharray="4 3""##;

impl Figure<'_> {
    /// Draws the outline of a panel, and the guides and reference lines that run down it.
    fn panel(&mut self, [top, bottom]: [f64; 2]) {
        let line = |x: f64| format!("M{:.1} {top}V{bottom}", self.across(x));
        let guides: String = labelled(&self.x_ticks).map(line).collect();
        let verticals = self.plot.verticals.iter().map(|&(_, x)| x);
        let references: String = verticals.filter(|&x| self.x.shows(x)).map(line).collect();
        self.canvas.path(&guides, GUIDE);
        self.canvas.path(&references, REFERENCE);
        self.canvas.path(&rectangle(self.sides, [top, bottom]), OUTLINE);
    }

    /// Draws everything between the axes, and counts the samples that have no place there.
    pub(super) fn axes(&mut self, pens: &[Pen]) -> usize {
        let heights = [self.cursor, self.cursor + HEIGHT];
        for ((_, ends), grey) in self.plot.regions.iter().zip(["#f0f0f0", "#fafafa"].iter().cycle())
        {
            if let Some(span) = self.span(*ends) {
                self.canvas.path(&rectangle(span, heights), &format!(r#"fill="{grey}""#));
            }
        }
        let line = |y: f64| format!("M{} {:.1}h{WIDTH}", self.sides[0], self.down(y));
        let guides: String = labelled(&self.y_ticks).map(line).collect();
        let horizontals = self.plot.horizontals.iter().map(|&(_, y)| y);
        let references: String = horizontals.filter(|&y| self.y.shows(y)).map(line).collect();
        self.canvas.path(&guides, GUIDE);
        self.canvas.path(&references, REFERENCE);
        self.panel(heights);

        let missing = self.data(pens);
        for (text, [x, y]) in &self.plot.labels {
            if self.x.shows(*x) && self.y.shows(*y) {
                let text = shortened(text, WIDTH - 8.0);
                let half = width(&text) / 2.0 + 2.0;
                let x = self.across(*x).clamp(self.sides[0] + half, self.sides[1] - half);
                let y = self.down(*y).clamp(heights[0] + LINE / 2.0, heights[1] - LINE / 2.0);
                self.canvas.text(&text, [x, y], MIDDLE);
            }
        }
        self.advance(HEIGHT);
        missing
    }

    fn data(&mut self, pens: &[Pen]) -> usize {
        let mut layers: Vec<(&Pen, Vec<Option<Spot>>)> = Vec::new();
        for pen in pens {
            let spot = |sample| self.spot(sample, pen.series.shape);
            layers.push((pen, pen.series.samples.iter().map(spot).collect()));
        }
        layers.sort_by_key(|(pen, _)| pen.series.shape != Shape::Band);
        let mut strokes = Canvas::default();
        for (pen, spots) in &layers {
            for run in spots.split(Option::is_none) {
                pen.strokes(&mut strokes, &run.iter().flatten().copied().collect::<Vec<_>>());
            }
        }
        self.canvas.clipped(&strokes, self.sides, [self.cursor, self.cursor + HEIGHT]);
        // Markers are not clipped, so that one on the edge is seen whole.
        for (pen, spots) in &layers {
            let shown = (pen.series.samples.iter().zip(spots))
                .filter(|(sample, _)| self.x.shows(sample.x) && self.y.shows(sample.y));
            pen.markers(&mut self.canvas, shown.filter_map(|(_, spot)| *spot));
        }
        layers.iter().flat_map(|(_, spots)| spots).filter(|spot| spot.is_none()).count()
    }

    fn spot(&self, sample: &Sample, shape: Shape) -> Option<Spot> {
        let limits = [sample.low, sample.high].map(|limit| self.down(limit));
        let interval = limits.iter().all(|limit| limit.is_finite()).then_some(limits);
        let has_height =
            if shape == Shape::Band { interval.is_some() } else { self.y.axis.admits(sample.y) };
        (self.x.axis.admits(sample.x) && has_height).then(|| Spot {
            x: self.across(sample.x),
            y: self.down(sample.y),
            interval,
        })
    }

    pub(super) fn grid(&mut self) {
        if self.plot.rows.is_empty() {
            return;
        }
        self.advance(10.0);
        let top = self.cursor;
        let mut cells = Canvas::default();
        for (index, (name, filled)) in self.plot.rows.iter().enumerate() {
            // Wrapping comes before shortening, as long names may differ only in the middle.
            let lines = wrapped(&shortened(name, 3.0 * NAME), NAME);
            let upper = self.cursor;
            self.advance(ROW * lines.len().max(1) as f64);
            if index % 2 == 1 {
                let stripe = rectangle([MARGIN, self.sides[1]], [upper, self.cursor]);
                self.canvas.path(&stripe, r##"fill="#f3f3f3""##);
            }
            for (index, line) in lines.iter().enumerate() {
                let at = [self.sides[0] - 8.0, upper + ROW * (index as f64 + 0.5)];
                self.canvas.text(line, at, END);
            }
            let outline: String = (filled.iter())
                .filter_map(|&x| self.span([x as f64 - 0.5, x as f64 + 0.5]))
                .map(|[left, right]| {
                    let gap = (0.08 * (right - left)).min(1.5);
                    rectangle([left + gap, right - gap], [upper + 1.5, self.cursor - 1.5])
                })
                .collect();
            cells.path(&outline, &format!(r#"fill="{}" fill-opacity="0.8""#, COLOURS[0]));
        }
        self.panel([top, self.cursor]);
        self.canvas.clipped(&cells, self.sides, [top, self.cursor]);
        // The foot of a tall grid is too far from the first axis to be read against it.
        if self.cursor - top > HEIGHT / 2.0 {
            self.x_axis();
        }
    }
}

fn labelled(ticks: &[Tick]) -> impl Iterator<Item = f64> {
    ticks.iter().filter(|tick| !tick.text.is_empty()).map(|tick| tick.value)
}
