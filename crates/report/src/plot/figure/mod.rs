//! The layout of a plot, from its title down to its notes.

mod panels;

use super::Plot;
use super::axis::Scale;
use super::canvas::{Canvas, END, FONT, LINE, MIDDLE, START, shortened, width, wrapped};
use super::marks::{Pen, pens};
use super::ticks::Tick;

/// The size of the axes in pixels. The picture grows around them to hold its text.
const WIDTH: f64 = 600.0;
const HEIGHT: f64 = 340.0;
const MARGIN: f64 = 16.0;
/// The widest text beside the axes.
const NAME: f64 = 360.0;
const TITLE_FONT: f64 = 16.0;

const OUTLINE: &str = r##"fill="none" stroke="#555""##;

struct Figure<'a> {
    plot: &'a Plot,
    canvas: Canvas,
    x: Scale<'a>,
    y: Scale<'a>,
    x_ticks: Vec<Tick>,
    y_ticks: Vec<Tick>,
    /// The left and right edges of the axes.
    sides: [f64; 2],
    /// How far down the picture has been drawn.
    cursor: f64,
}

pub(super) fn draw(plot: &Plot) -> String {
    let figures = Vec::from_iter([plot].into_iter().chain(&plot.below).map(Figure::new));
    let room = |side: usize| figures.iter().map(|figure| figure.room()[side]).fold(0.0, f64::max);
    let left = (MARGIN + room(0)).ceil();
    let full_width = (left + WIDTH + room(1) + MARGIN).ceil();
    let (mut canvas, mut cursor) = (Canvas::default(), MARGIN);
    for figure in figures {
        let mut figure = Figure { canvas, sides: [left, left + WIDTH], cursor, ..figure };
        figure.draw();
        (canvas, cursor) = (figure.canvas, (figure.cursor + MARGIN).ceil());
    }
    canvas.finish(&plot.title, full_width, cursor)
}

fn widest(widths: impl Iterator<Item = f64>) -> f64 {
    widths.fold(0.0, f64::max).min(NAME)
}

fn tick_width(tick: &Tick) -> f64 {
    width(&tick.text) + tick.exponent.map_or(0.0, |exponent| width(&exponent.to_string()))
}

fn y_title_height(plot: &Plot) -> f64 {
    LINE * wrapped(&plot.y.label, HEIGHT).len() as f64
}

/// The most ticks whose labels fit side by side.
fn spaced_ticks(x: &Scale) -> Vec<Tick> {
    let fits = |ticks: &Vec<Tick>| {
        let labelled: Vec<&Tick> = ticks.iter().filter(|tick| !tick.text.is_empty()).collect();
        labelled.windows(2).all(|pair| {
            let gap = WIDTH * (x.share(pair[1].value) - x.share(pair[0].value));
            gap >= (tick_width(pair[0]) + tick_width(pair[1])) / 2.0 + 8.0
        })
    };
    (4..=11).rev().map(|count| x.ticks(count)).find(fits).unwrap_or_else(|| x.ticks(3))
}

impl<'a> Figure<'a> {
    /// A figure that has yet to be placed.
    fn new(plot: &'a Plot) -> Self {
        let (x, y) = (plot.x.scale(plot.x_values()), plot.y.scale(plot.y_values()));
        let (x_ticks, y_ticks) = (spaced_ticks(&x), y.ticks(8));
        let canvas = Canvas::default();
        Self { plot, canvas, x, y, x_ticks, y_ticks, sides: [0.0; 2], cursor: 0.0 }
    }

    fn y_labels_width(&self) -> f64 {
        widest(self.y_ticks.iter().map(tick_width)) + 16.0 + y_title_height(self.plot)
    }

    /// The room that text needs to the left and to the right of the axes.
    fn room(&self) -> [f64; 2] {
        let overhang = widest(self.x_ticks.iter().map(tick_width)) / 2.0;
        let row_names = widest(self.plot.rows.iter().map(|(name, _)| width(name))) + 8.0;
        let references = widest(self.plot.horizontals.iter().map(|(label, _)| width(label))) + 8.0;
        [self.y_labels_width().max(row_names).max(overhang), references.max(overhang)]
    }

    fn draw(&mut self) {
        let pens = pens(&self.plot.series);
        self.title();
        self.legend(&pens);
        self.labels_above();
        self.y_axis(self.sides[0] - self.y_labels_width());
        self.labels_beside();
        let missing = self.axes(&pens);
        self.x_axis();
        self.grid();
        self.note(missing);
    }

    fn across(&self, x: f64) -> f64 {
        self.sides[0] + WIDTH * self.x.share(x)
    }

    /// The height of `y` on axes whose top is at the cursor.
    fn down(&self, y: f64) -> f64 {
        self.cursor + HEIGHT * (1.0 - self.y.share(y))
    }

    /// The part of an interval of x that lies on the axis, in pixels.
    fn span(&self, ends: [f64; 2]) -> Option<[f64; 2]> {
        let [from, to] = ends.map(|end| self.across(end).clamp(self.sides[0], self.sides[1]));
        ((to - from).abs() > 0.0).then_some([from, to])
    }

    /// Moves the cursor down by `height`, and returns the middle of what it passed.
    fn advance(&mut self, height: f64) -> f64 {
        self.cursor += height;
        self.cursor - height / 2.0
    }

    fn title(&mut self) {
        let style = format!(r#"font-size="{TITLE_FONT}" font-weight="bold""#);
        // Bold letters are about a tenth wider.
        for line in wrapped(&self.plot.title, WIDTH * FONT / TITLE_FONT / 1.1) {
            let y = self.advance(22.0);
            self.canvas.text(&line, [self.sides[0], y], &style);
        }
        self.advance(6.0);
    }

    fn legend(&mut self, pens: &[Pen]) {
        let (mut x, mut y) = (f64::INFINITY, 0.0);
        for pen in pens.iter().filter(|pen| !pen.series.name.is_empty()) {
            let indent = pen.key_width() + 6.0;
            let name = shortened(&pen.series.name, WIDTH - indent);
            let length = indent + width(&name);
            if x + length > self.sides[1] {
                (x, y) = (self.sides[0], self.advance(20.0));
            }
            pen.key(&mut self.canvas, x, y);
            self.canvas.text(&name, [x + indent, y], START);
            x += length + 14.0;
        }
        self.advance(8.0);
    }

    /// Labels the vertical lines and regions, each in the lowest line of text with room for it.
    fn labels_above(&mut self) {
        let lines = (self.plot.verticals.iter().filter(|(_, x)| self.x.shows(*x)))
            .map(|(label, x)| (label, self.across(*x)));
        let regions = (self.plot.regions.iter())
            .filter_map(|(label, ends)| self.span(*ends).map(|[a, b]| (label, a.midpoint(b))));
        let mut levels: Vec<Vec<(String, f64, f64)>> = Vec::new();
        for (label, x) in lines.chain(regions).filter(|(label, _)| !label.is_empty()) {
            let label = shortened(label, NAME);
            let half = width(&label) / 2.0;
            let x = x.clamp(self.sides[0] + half - MARGIN, self.sides[1] - half + MARGIN);
            let clear = |(_, at, other): &(String, f64, f64)| (x - at).abs() > half + other + 4.0;
            match levels.iter_mut().find(|level| level.iter().all(clear)) {
                Some(level) => level.push((label, x, half)),
                None => levels.push(vec![(label, x, half)]),
            }
        }
        for level in levels.iter().rev() {
            let y = self.advance(LINE);
            for (label, x, _) in level {
                self.canvas.text(label, [*x, y - 1.0], MIDDLE);
            }
        }
    }

    /// Labels the horizontal lines, moving apart the labels that would overlap.
    fn labels_beside(&mut self) {
        let mut labels: Vec<(&String, f64)> = (self.plot.horizontals.iter())
            .filter(|(label, y)| !label.is_empty() && self.y.shows(*y))
            .map(|(label, y)| (label, self.down(*y)))
            .collect();
        labels.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut free = self.cursor;
        for (index, &(label, y)) in labels.iter().enumerate() {
            let lowest = self.cursor + HEIGHT - (FONT + 2.0) * (labels.len() - 1 - index) as f64;
            let y = y.min(lowest).max(free);
            self.canvas.text(&shortened(label, NAME), [self.sides[1] + 8.0, y], START);
            free = y + FONT + 2.0;
        }
    }

    fn y_axis(&mut self, title_left: f64) {
        let left = self.sides[0];
        for (index, line) in wrapped(&self.plot.y.label, HEIGHT).iter().enumerate() {
            let at = [-self.cursor - HEIGHT / 2.0, title_left + LINE * (index as f64 + 0.5)];
            self.canvas.text(line, at, &format!(r#"{MIDDLE} transform="rotate(-90)""#));
        }
        let mut marks = String::new();
        for tick in &self.y_ticks {
            let y = self.down(tick.value);
            marks += &format!("M{left} {y:.1}h-{}", tick_length(tick));
            self.canvas.power(&shortened(&tick.text, NAME), tick.exponent, [left - 8.0, y], END);
        }
        self.canvas.path(&marks, OUTLINE);
    }

    fn x_axis(&mut self) {
        let mut marks = String::new();
        for tick in &self.x_ticks {
            let x = self.across(tick.value);
            marks += &format!("M{x:.1} {}v{}", self.cursor, tick_length(tick));
            let at = [x, self.cursor + 17.0];
            self.canvas.power(&shortened(&tick.text, NAME), tick.exponent, at, MIDDLE);
        }
        self.canvas.path(&marks, OUTLINE);
        self.advance(28.0);
        for line in wrapped(&self.plot.x.label, WIDTH) {
            let y = self.advance(LINE);
            self.canvas.text(&line, [self.sides[0] + WIDTH / 2.0, y], MIDDLE);
        }
    }

    fn note(&mut self, missing: usize) {
        if missing > 0 {
            let points = if missing == 1 { "point is" } else { "points are" };
            let note = format!(
                "{missing} {points} not drawn: not finite, or not positive on a logarithmic axis."
            );
            let y = self.advance(LINE + 8.0);
            self.canvas.text(&note, [self.sides[0], y], r##"font-size="11" fill="#555""##);
        }
    }
}

fn tick_length(tick: &Tick) -> f64 {
    if tick.text.is_empty() { 3.0 } else { 5.0 }
}
