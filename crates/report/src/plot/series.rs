//! The data of one entry in a plot's legend.

/// Points, a line or a band. It appears in the legend unless its name is empty.
///
/// Series take colours that colour-blind readers can tell apart. So that colour is never the only
/// cue, each also has its own marker, and plain lines after the first have their own dashes.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Series {
    pub(super) name: String,
    pub(super) samples: Vec<Sample>,
    pub(super) shape: Shape,
    pub(super) joined: bool,
    pub(super) dashed: bool,
    pub(super) same_colour: bool,
    pub(super) faint: bool,
}

/// What is drawn at each sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Nothing,
    Marker,
    Ring,
    Band,
}

/// A point and the interval around it. Whichever does not apply is NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sample {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Series {
    /// A marker at each `(x, y)`.
    pub fn points(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::estimates(name, points.into_iter().map(|(x, y)| (x, y, f64::NAN)))
    }

    /// A marker at each `(x, y, error)`, with a bar from `y - error` to `y + error`.
    ///
    /// A bar that reaches zero on a logarithmic axis runs off its edge.
    pub fn estimates(
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64, f64)>,
    ) -> Self {
        let sample = |(x, y, error)| Sample { x, y, low: y - error, high: y + error };
        Self::new(name.into(), Shape::Marker, points.into_iter().map(sample).collect())
    }

    /// A line through each `(x, y)` in the order given.
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { shape: Shape::Nothing, ..Self::points(name, points).joined() }
    }

    /// A ring around each `(x, y)`, to single out points of another series.
    pub fn rings(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { shape: Shape::Ring, ..Self::points(name, points) }
    }

    /// Shading between two curves, given as `(x, low, high)`. An infinite limit reaches the edge.
    pub fn band(
        name: impl Into<String>,
        limits: impl IntoIterator<Item = (f64, f64, f64)>,
    ) -> Self {
        let sample = |(x, low, high)| Sample { x, y: f64::NAN, low, high };
        Self::new(name.into(), Shape::Band, limits.into_iter().map(sample).collect())
    }

    /// The same points, with a line through them.
    pub fn joined(self) -> Self {
        Self { joined: true, ..self }
    }

    /// The same line, with a marker at each point.
    pub fn marked(self) -> Self {
        let shape = if self.shape == Shape::Nothing { Shape::Marker } else { self.shape };
        Self { shape, ..self }
    }

    /// The same series, with a dashed line through its points.
    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self.joined() }
    }

    /// The same series, in the colour of the one added before it: a curve fitted to points, say.
    pub fn same_colour(self) -> Self {
        Self { same_colour: true, ..self }
    }

    /// The same series in light grey, as a background to others. It uses up none of their styles.
    pub fn faint(self) -> Self {
        Self { faint: true, ..self }
    }

    fn new(name: String, shape: Shape, samples: Vec<Sample>) -> Self {
        Self {
            name,
            samples,
            shape,
            joined: false,
            dashed: false,
            same_colour: false,
            faint: false,
        }
    }
}
