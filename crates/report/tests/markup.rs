//! Plots and pages, read back with an independent XML parser.

use std::collections::BTreeSet;

use roxmltree::{Document, Node, ParsingOptions};
use sparsebound_report::{Axis, Page, Plot, Series, Table};

const INF: f64 = f64::INFINITY;

fn parse(markup: &str) -> Document<'_> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(markup, options).expect("well-formed XML")
}

fn number(node: Node, name: &str) -> f64 {
    node.attribute(name).and_then(|text| text.parse().ok()).expect("a numeric attribute")
}

/// Each piece of text, with `^` before an exponent, and where it is anchored.
fn texts(svg: &str) -> Vec<(String, [f64; 2])> {
    let read = |node: Node| {
        let parts = node.descendants().filter(Node::is_text).filter_map(|part| part.text());
        (parts.collect::<Vec<_>>().join("^"), [number(node, "x"), number(node, "y")])
    };
    parse(svg).descendants().filter(|node| node.has_tag_name("text")).map(read).collect()
}

fn place(svg: &str, text: &str) -> [f64; 2] {
    texts(svg).into_iter().find(|(found, _)| found == text).expect("the text is drawn").1
}

/// The numbers of each subpath that has this attribute, in the order drawn.
fn subpaths(svg: &str, name: &str, value: &str) -> Vec<Vec<f64>> {
    let numbers = |outline: &str| {
        let outline = outline.replace('-', " -");
        let fields = outline.split(|c: char| c == ' ' || c.is_alphabetic());
        fields.filter_map(|field| field.parse().ok()).collect()
    };
    (parse(svg).descendants().filter(|node| node.attribute(name) == Some(value)))
        .filter_map(|node| node.attribute("d"))
        .flat_map(|outline| outline.split('M').skip(1).map(numbers))
        .collect()
}

/// Axes from 0 to 10, whose ticks are named `x0`, `y0`, `x1` and so on.
fn ruled() -> Plot {
    let axis = |name: &str| {
        Axis::linear("").range(0.0, 10.0).ticks((0..=10).map(|i| (i.into(), format!("{name}{i}"))))
    };
    Plot::new("", axis("x"), axis("y"))
}

/// The pixel at which the labels of a `ruled` plot put a point. Text sits a little below its place.
fn pixel(svg: &str, x: u8, y: u8) -> [f64; 2] {
    [place(svg, &format!("x{x}"))[0], place(svg, &format!("y{y}"))[1] - 4.55]
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len(), "{found:?} is not {expected:?}");
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.2);
    assert!(near, "{found:?} is not {expected:?}");
}

const BLUE: &str = "#0072b2";

#[test]
fn markers_and_error_bars_lie_where_the_ticks_say() {
    let svg = ruled().series(Series::estimates("", [(2.0, 7.0, 1.0), (11.0, 1.0, 0.0)])).to_svg();
    let markers = subpaths(&svg, "fill", BLUE);
    assert_eq!(markers.len(), 1, "the point beyond the range has no marker");
    assert_near(&markers[0][..2], &pixel(&svg, 2, 7));
    let bar = &subpaths(&svg, "stroke", BLUE)[0];
    assert_near(&[bar[0], bar[1]], &pixel(&svg, 2, 6));
    assert_near(&[bar[0], bar[7]], &pixel(&svg, 2, 8));
    assert!(pixel(&svg, 2, 8)[1] < pixel(&svg, 2, 6)[1], "larger values are higher");
}

#[test]
fn a_band_is_the_polygon_between_its_limits() {
    let svg = ruled().series(Series::band("", [(1.0, 2.0, 3.0), (5.0, 4.0, 9.0)])).to_svg();
    let corners = [(1, 2), (5, 4), (5, 9), (1, 3)].map(|(x, y)| pixel(&svg, x, y));
    assert_near(&subpaths(&svg, "fill", BLUE)[0], corners.as_flattened());
}

#[test]
fn a_line_far_beyond_the_range_keeps_its_slope() {
    let svg = ruled().series(Series::line("", [(0.0, 0.0), (2e9, 1e9)])).to_svg();
    let line = &subpaths(&svg, "stroke", BLUE)[0];
    let ([x0, y0], [x1, y1]) = (pixel(&svg, 0, 0), pixel(&svg, 10, 5));
    assert_near(&line[..2], &[x0, y0]);
    assert_near(&[y0 + (line[3] - y0) / (line[2] - x0) * (x1 - x0)], &[y1]);
}

#[test]
fn a_point_with_no_place_breaks_the_line_and_is_counted() {
    let heights = [1.0, 2.0, 0.0, 3.0, 4.0, f64::NAN, -1.0, INF];
    let line = Series::line("", (0..).map(f64::from).zip(heights));
    let svg = Plot::new("", Axis::linear(""), Axis::log("")).series(line).to_svg();
    let lengths: Vec<usize> = subpaths(&svg, "stroke", BLUE).iter().map(Vec::len).collect();
    assert_eq!(lengths, [4, 4]);
    assert!(svg.contains(">4 points are not drawn"));
}

#[test]
fn grid_cells_lie_under_their_size_and_beside_their_name() {
    let rows =
        |plot: Plot, j: usize| plot.grid_row(format!("{}{j}", "long ".repeat(4)), [j % 9 + 1]);
    let svg = (0..100).fold(ruled(), rows).to_svg();
    let names: Vec<_> =
        texts(&svg).into_iter().filter(|(text, _)| text.starts_with("long")).collect();
    let cells = subpaths(&svg, "fill", BLUE);
    assert_eq!((names.len(), cells.len()), (100, 100));
    for (j, ((name, [_, y]), cell)) in names.iter().zip(cells).enumerate() {
        assert!(name.ends_with(&format!(" {j}")));
        assert_near(&[cell[0].midpoint(cell[2])], &pixel(&svg, (j % 9 + 1) as u8, 0)[..1]);
        assert!(
            cell[1] < *y && *y < cell[3] && cell[3] < number(parse(&svg).root_element(), "height")
        );
    }
}

#[test]
fn long_names_are_wrapped_and_only_endless_ones_shortened() {
    let name = format!("{0}:middle:{0}", "größe_".repeat(9));
    let svg = ruled().grid_row(&name, [1]).grid_row("z".repeat(100_000), [2]).to_svg();
    let lines = |letter| {
        texts(&svg).into_iter().map(|(text, _)| text).filter(move |text| text.contains(letter))
    };
    assert!(lines('e').count() > 1);
    assert_eq!(lines('e').collect::<String>(), name);
    assert!(lines('z').count() <= 4 && lines('…').count() == 1);
}

#[test]
fn an_integer_axis_names_no_count_beyond_the_data() {
    let sizes = Series::points("", [(0.0, 1.0), (19.0, 1.0)]);
    let plot = Plot::new("", Axis::integer(""), Axis::linear("")).series(sizes);
    let svg = plot.grid_row("", [0, 19]).to_svg();
    assert!(svg.contains(">19<") && !svg.contains(">20<") && !svg.contains(">−1<"));
}

#[test]
fn the_legend_and_crowded_labels_stay_off_the_data_and_each_other() {
    let named = |plot: Plot, i| plot.series(Series::points(format!("series {i}"), [(5.0, 5.0)]));
    let plot = (0..20).fold(ruled(), named).vertical("first", 5.0).vertical("second", 5.1);
    let svg = plot.horizontal("upper", 0.1).horizontal("lower", 0.0).to_svg();
    let [right, top] = pixel(&svg, 10, 10);
    let heights = ["series 19", "second", "first"].map(|text| place(&svg, text)[1]);
    assert!(heights[0] + 13.0 < heights[1] && heights[1] + 13.0 < heights[2] && heights[2] < top);
    let (upper, lower) = (place(&svg, "upper"), place(&svg, "lower"));
    assert!(upper[0] > right && upper[1] + 13.0 < lower[1]);
}

#[test]
fn series_differ_without_their_colour() {
    let points = [(1.0, 1.0), (2.0, 2.0)];
    let lines = (0..6).fold(ruled(), |plot, _| plot.series(Series::line("", points))).to_svg();
    let lines = parse(&lines);
    let strokes = lines.descendants().filter(|node| node.attribute("stroke-width") == Some("1.8"));
    let dashes: BTreeSet<_> = strokes.map(|node| node.attribute("stroke-dasharray")).collect();
    assert_eq!(dashes.len(), 6);

    let dots = (0..6).fold(ruled(), |plot, _| plot.series(Series::points("", points))).to_svg();
    let dots = parse(&dots);
    let filled = dots.descendants().filter(|node| node.attribute("fill") != Some("none"));
    assert_eq!(filled.filter_map(|node| node.attribute("d")).collect::<BTreeSet<_>>().len(), 6);
}

#[test]
fn ticks_are_round_at_every_scale() {
    for (axis, expected) in [
        (Axis::linear("").range(-0.3, 0.3), "−0.3 −0.2 −0.1 0.0 0.1 0.2 0.3"),
        (
            Axis::linear("").range(0.0, 3e-12),
            "0 5×10^−13 1×10^−12 1.5×10^−12 2×10^−12 2.5×10^−12 3×10^−12",
        ),
        (Axis::linear("").range(0.0, 9e14), "0 2×10^14 4×10^14 6×10^14 8×10^14"),
        (Axis::integer("").range(0.5, 3.5), "1 2 3"),
        (Axis::integer("").range(0.2, 0.8), "0.2 0.3 0.4 0.5 0.6 0.7 0.8"),
        (
            Axis::log("").range(1e-12, 1e15),
            "10^−12 10^−9 10^−6 10^−3 10^0 10^3 10^6 10^9 10^12 10^15",
        ),
        (Axis::log("").range(0.01, 100.0), "0.01 0.1 1 10 100"),
        (Axis::log("").range(0.02, 0.5), "0.02 0.05 0.1 0.2 0.5"),
        (Axis::log("").range(0.11, 0.17), "0.11 0.12 0.13 0.14 0.15 0.16 0.17"),
    ] {
        let bare = Axis::linear("").ticks([(0.0, "")]);
        let labels = texts(&Plot::new("", bare, axis).to_svg()).into_iter().map(|(text, _)| text);
        assert_eq!(labels.collect::<Vec<_>>().join(" "), expected);
    }
}

fn everything(text: &str, axis: &Axis, [a, b]: [f64; 2]) -> Plot {
    Plot::new(text, axis.clone(), axis.clone())
        .series(Series::line(text, [(a, a), (b, b)]))
        .series(Series::estimates(text, [(a, b, 0.0), (b, a, f64::NAN)]))
        .series(Series::band(text, [(a, a, b), (b, b, a)]))
        .series(Series::rings(text, []))
        .vertical(text, a)
        .horizontal(text, b)
        .region(text, a, b)
        .label(text, a, b)
}

#[test]
fn any_two_numbers_give_a_sound_picture() {
    let sizes = [0.0, 5e-324, 1e-300, 1e-12, 1.0, 1.0 + 1e-15, 1.0 + 1e-11, 1e15, f64::MAX, INF];
    let values: Vec<f64> = sizes.iter().flat_map(|&v| [v, -v]).chain([f64::NAN]).collect();
    for ends in values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])) {
        for free in [Axis::linear(""), Axis::integer(""), Axis::log("")] {
            for axis in [free.clone().range(ends[0], ends[1]), free] {
                let svg = everything("", &axis, ends).to_svg();
                assert!(!svg.contains("NaN") && !svg.contains("inf"), "{ends:?} on {axis:?}");
                assert!(svg.len() < 20_000, "{ends:?} on {axis:?}");
                let ticks = texts(&svg).iter().filter(|(text, _)| !text.contains("drawn")).count();
                assert!(ticks >= 2, "{ends:?} on {axis:?}");
                if ends.iter().all(|end| end.is_finite() && *end > 0.0) {
                    assert_eq!(
                        subpaths(&svg, "fill", "#d55e00").len().min(1),
                        1,
                        "{ends:?} on {axis:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn users_text_stays_text() {
    for (text, shown) in [
        ("<b>&amp;\"']]>", "<b>&amp;\"']]>"),
        ("</title><script>", "</title><script>"),
        ("\0\u{b}\u{fffe}\u{ffff}", r"\u{0}\u{b}\u{fffe}\u{ffff}"),
        ("身長\u{202e}\n", r"身長\u{202e}\n"),
    ] {
        let axis = Axis::linear(text).ticks([(1.0, text)]);
        let plot = everything(text, &axis, [1.0, 2.0]).grid_row(text, [1]);
        let mut table = Table::new([text]);
        table.push([text.into()]);
        let page = Page::new(text).heading(text).paragraph(text).list([text]);
        let html = page.table(&table).plot(&plot).to_html();

        let document = parse(&html);
        let holders =
            document.descendants().filter(|node| node.is_element() && node.text() == Some(shown));
        let tags: Vec<&str> = holders.map(|node| node.tag_name().name()).collect();
        assert_eq!(tags[..8], ["title", "h1", "h2", "p", "li", "th", "td", "title"]);
        // The title, 4 series, 2 axes and a tick on each, 2 lines, a region, a label and a row.
        assert_eq!(tags[8..], ["text"; 14]);
        assert!(
            ["<script", "href", "src=", "url(", " id="].iter().all(|link| !html.contains(link))
        );
    }
}
