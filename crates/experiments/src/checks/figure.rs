//! What a check offers for a picture. Drawing it is left to the caller.

use super::Measured;

/// How many standard errors an error bar reaches to each side.
pub const ERROR_BAR: f64 = 2.0;

/// Series on a pair of axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// A stable name, fit for a file.
    pub id: &'static str,
    /// What it shows, in a line.
    pub title: String,
    /// How to read it.
    pub caption: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The data, in the order of the legend.
    pub series: Vec<Series>,
    /// Reference marks, each with its label.
    pub guides: Vec<(String, Guide)>,
}

/// The label and scale of an axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// What it measures.
    pub label: String,
    /// Whether it is logarithmic.
    pub log: bool,
    /// Its ends. An infinite one follows the data.
    pub ends: [f64; 2],
}

/// One entry of a legend.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its name, or nothing to leave it out of the legend.
    pub label: String,
    /// Its values.
    pub marks: Marks,
    /// Whether it describes the same thing as the series before it, and so shares its colour.
    pub same_colour: bool,
}

/// The values of a [`Series`], by how they are drawn.
#[derive(Clone, Debug, PartialEq)]
pub enum Marks {
    /// Markers, with bars of [`ERROR_BAR`] standard errors.
    Simulated(Vec<(f64, Measured)>),
    /// Markers alone.
    Points(Vec<(f64, f64)>),
    /// A line.
    Line(Vec<(f64, f64)>),
    /// A dashed line.
    Dashed(Vec<(f64, f64)>),
    /// Shading, as `(x, low, high)`. An infinite limit reaches the edge.
    Band(Vec<(f64, f64, f64)>),
}

/// A reference mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guide {
    /// A line at this `x`.
    Vertical(f64),
    /// A line at this `y`.
    Horizontal(f64),
    /// The full height between two values of `x`, which may be infinite.
    Region(f64, f64),
    /// The label alone, centred on this point.
    Text(f64, f64),
}

impl Axis {
    pub(super) fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), log: false, ends: [f64::NEG_INFINITY, f64::INFINITY] }
    }

    pub(super) fn log(label: impl Into<String>) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    pub(super) fn range(self, low: f64, high: f64) -> Self {
        Self { ends: [low, high], ..self }
    }
}

impl Figure {
    pub(super) fn new(id: &'static str, title: impl Into<String>, x: Axis, y: Axis) -> Self {
        let (caption, series, guides) = Default::default();
        Self { id, title: title.into(), caption, x, y, series, guides }
    }

    pub(super) fn caption(&mut self, text: impl Into<String>) -> &mut Self {
        self.caption = text.into();
        self
    }

    /// Adds a series in a new colour.
    pub(super) fn series(&mut self, label: impl Into<String>, marks: Marks) -> &mut Self {
        self.series.push(Series { label: label.into(), marks, same_colour: false });
        self
    }

    /// Adds a series in the colour of the last.
    pub(super) fn companion(&mut self, label: impl Into<String>, marks: Marks) -> &mut Self {
        self.series.push(Series { label: label.into(), marks, same_colour: true });
        self
    }

    pub(super) fn guide(&mut self, label: impl Into<String>, guide: Guide) -> &mut Self {
        self.guides.push((label.into(), guide));
        self
    }
}
