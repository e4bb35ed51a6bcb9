//! The findings as one page, with their figures.

use sparsebound_experiments::checks::{self, ERROR_BAR, Figure, Finding, Guide, Marks};
use sparsebound_report::{Axis, Page, Plot, Series, Table};

use super::text;

/// `outcome` is the run's result in a few sentences.
pub(super) fn page(findings: &[Finding], outcome: &[String]) -> Page {
    let mut page = Page::new("The papers' results, tested")
        .paragraph(outcome.join(" "))
        .table(&overview(findings))
        .list(text::key(findings));
    for figure in findings.iter().flat_map(|finding| &finding.figures) {
        page = page.plot(&plot(figure)).paragraph(caption(figure));
    }
    for finding in findings {
        page = page
            .heading(text::heading(finding))
            .paragraph(finding.check.statement)
            .table(&text::rows(finding))
            .list(text::stopped(finding));
    }
    page
}

fn overview(findings: &[Finding]) -> Table {
    let mut table = Table::new(["result", "kind", "check", "comparisons", "verdict"]);
    for finding in findings {
        table.push([
            finding.check.result.into(),
            finding.check.kind.letter().to_string().into(),
            finding.check.id.into(),
            finding.rows.len().into(),
            text::verdict(finding).into(),
        ]);
    }
    table
}

fn caption(figure: &Figure) -> String {
    if figure.series.iter().any(|series| matches!(series.marks, Marks::Simulated(_))) {
        format!("{} Error bars reach {ERROR_BAR} standard errors to each side.", figure.caption)
    } else {
        figure.caption.clone()
    }
}

pub(super) fn plot(figure: &Figure) -> Plot {
    let empty = Plot::new(&figure.title, axis(&figure.x), axis(&figure.y));
    let plot = figure.series.iter().map(series).fold(empty, Plot::series);
    figure.guides.iter().fold(plot, |plot, (label, guide)| match *guide {
        Guide::Vertical(x) => plot.vertical(label, x),
        Guide::Horizontal(y) => plot.horizontal(label, y),
        Guide::Region(from, to) => plot.region(label, from, to),
        Guide::Text(x, y) => plot.label(label, x, y),
    })
}

fn axis(axis: &checks::Axis) -> Axis {
    let scale = if axis.log { Axis::log } else { Axis::linear };
    scale(&axis.label).range(axis.ends[0], axis.ends[1])
}

fn series(series: &checks::Series) -> Series {
    let label = &series.label;
    let drawn = match series.marks.clone() {
        Marks::Simulated(points) => {
            Series::estimates(label, points.iter().map(|(x, y)| (*x, y.mean, ERROR_BAR * y.se)))
        }
        Marks::Points(points) => Series::points(label, points),
        Marks::Line(points) => Series::line(label, points),
        Marks::Dashed(points) => Series::line(label, points).dashed(),
        Marks::Band(limits) => Series::band(label, limits),
    };
    if series.same_colour { drawn.same_colour() } else { drawn }
}
