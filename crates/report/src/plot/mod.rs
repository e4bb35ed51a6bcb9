//! What a plot shows.

mod axis;
mod canvas;
mod figure;
mod marks;
mod series;
mod ticks;

pub use axis::Axis;
pub use series::Series;

/// Series on a pair of axes, drawn as SVG on a white background.
///
/// The legend, and the labels of regions and reference lines, lie outside the axes and so cover no
/// data. A point that has no place on the axes (not finite, or not positive on a logarithmic one)
/// leaves a gap, and a note under the plot counts such points. All text is plain text. What is
/// too long is wrapped, or else shortened in the middle.
/// ```
/// use sparsebound_report::{Axis, Plot, Series};
///
/// let svg = Plot::new("Error falls with effort", Axis::log("samples"), Axis::linear("error"))
///     .series(Series::estimates("measured", [(1e2, 0.31, 0.04), (1e4, 0.12, 0.01)]))
///     .series(Series::line("predicted", [(1e2, 0.3), (1e4, 0.1)]).same_colour().dashed())
///     .horizontal("target", 0.05)
///     .to_svg();
/// assert!(svg.starts_with("<svg") && svg.contains(">predicted<"));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Plot {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    verticals: Vec<(String, f64)>,
    horizontals: Vec<(String, f64)>,
    regions: Vec<(String, [f64; 2])>,
    labels: Vec<(String, [f64; 2])>,
    rows: Vec<(String, Vec<usize>)>,
    below: Vec<Plot>,
}

impl Plot {
    /// A plot with nothing on its axes.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            title: title.into(),
            x,
            y,
            series: Vec::new(),
            verticals: Vec::new(),
            horizontals: Vec::new(),
            regions: Vec::new(),
            labels: Vec::new(),
            rows: Vec::new(),
            below: Vec::new(),
        }
    }

    /// Adds a series in the next colour, over the earlier ones. Bands lie under all others.
    pub fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Adds a vertical reference line, labelled above the axes. It also crosses the grid.
    pub fn vertical(mut self, label: impl Into<String>, x: f64) -> Self {
        self.verticals.push((label.into(), x));
        self
    }

    /// Adds a horizontal reference line, labelled to the right of the axes.
    pub fn horizontal(mut self, label: impl Into<String>, y: f64) -> Self {
        self.horizontals.push((label.into(), y));
        self
    }

    /// Shades the full height between two values of x, and labels it above the axes.
    ///
    /// Either end may be infinite: a region does not widen the axis. Regions alternate between two
    /// greys, so that neighbours can be told apart.
    pub fn region(mut self, label: impl Into<String>, from: f64, to: f64) -> Self {
        self.regions.push((label.into(), [from, to]));
        self
    }

    /// Writes text centred on a point.
    pub fn label(mut self, text: impl Into<String>, x: f64, y: f64) -> Self {
        self.labels.push((text.into(), [x, y]));
        self
    }

    /// Adds a named row to a grid under the axes, with a filled cell at each of these values of x.
    /// ```
    /// # use sparsebound_report::{Axis, Plot, Series};
    /// let plot = Plot::new("Best of each size", Axis::integer("size"), Axis::linear("score"))
    ///     .series(Series::line("", [(1.0, 9.0), (2.0, 4.0), (3.0, 5.0)]).marked())
    ///     .series(Series::rings("chosen", [(2.0, 4.0)]))
    ///     .grid_row("age", [1, 3])
    ///     .grid_row("height", [2, 3])
    ///     .grid_row("weight", [2, 3]);
    /// assert!(plot.to_svg().contains(">weight<"));
    /// ```
    pub fn grid_row(
        mut self,
        name: impl Into<String>,
        filled: impl IntoIterator<Item = usize>,
    ) -> Self {
        self.rows.push((name.into(), filled.into_iter().collect()));
        self
    }

    /// Puts another plot under this one, in the same picture and with the sides of their axes in line.
    /// ```
    /// # use sparsebound_report::{Axis, Plot};
    /// let plot = |title| Plot::new(title, Axis::linear("x"), Axis::linear("y"));
    /// let svg = plot("Upper").over(plot("Lower")).to_svg();
    /// assert!(svg.rfind(">Upper<").unwrap() < svg.find(">Lower<").unwrap());
    /// ```
    pub fn over(mut self, mut other: Self) -> Self {
        let further = std::mem::take(&mut other.below);
        self.below.extend([other].into_iter().chain(further));
        self
    }

    /// One `svg` element, which serves as a whole file or as part of an HTML page.
    pub fn to_svg(&self) -> String {
        figure::draw(self)
    }

    /// The values of x that the axis should reach.
    fn x_values(&self) -> impl Iterator<Item = f64> {
        let cells = self.rows.iter().flat_map(|(_, filled)| filled);
        (self.samples().map(|sample| sample.x))
            .chain(self.verticals.iter().map(|&(_, x)| x))
            .chain(self.labels.iter().map(|&(_, [x, _])| x))
            .chain(cells.flat_map(|&x| [x as f64 - 0.5, x as f64 + 0.5]))
    }

    /// The values of y that the axis should reach.
    fn y_values(&self) -> impl Iterator<Item = f64> {
        (self.samples().filter(|sample| self.x.admits(sample.x)))
            .flat_map(|sample| [sample.y, sample.low, sample.high])
            .chain(self.horizontals.iter().map(|&(_, y)| y))
            .chain(self.labels.iter().map(|&(_, [_, y])| y))
    }

    fn samples(&self) -> impl Iterator<Item = &series::Sample> {
        self.series.iter().flat_map(|series| &series.samples)
    }
}
