//! A selection as people read it.

use std::io::{self, Write};

use sparsebound::report::{Cell, Table, significant};
use sparsebound::select::{Models, Selection, Status};

pub(super) fn write(
    out: &mut dyn Write,
    selection: &Selection,
    models: Models,
    intercept: bool,
) -> io::Result<()> {
    let Selection { selected, criterion, .. } = selection;
    if models == Models::OfEachSize {
        writeln!(out, "{}* selected   ~ within 2 of its {criterion}\n", sizes(selection))?;
    }
    writeln!(
        out,
        "Selected {} of {} terms on {} rows: RSS {}, {criterion} {}\n",
        selected.size,
        selection.candidates,
        selection.rows_used,
        significant(selected.rss, 7),
        significant(selected.score, 7),
    )?;
    let mut coefficients = Table::new(["term", "coefficient"]);
    if intercept {
        coefficients.push(["(intercept)".into(), selected.intercept.into()]);
    }
    for (name, value) in &selected.coefficients {
        coefficients.push([name.as_str().into(), Cell::Number(*value)]);
    }
    writeln!(out, "{coefficients}\n{}", verdict(selection, models))
}

fn sizes(selection: &Selection) -> Table {
    let criterion = selection.criterion.to_string();
    let mut table = Table::new(["", "size", "RSS", &criterion, "proof", "terms"]).with_digits(7);
    for model in &selection.models {
        let unselected_mark = if model.near_best { "~" } else { "" };
        let mark = if model.terms == selection.selected.terms { "*" } else { unselected_mark };
        let proof = match model.status {
            Status::Optimal => "optimal".to_owned(),
            _ => format!("RSS >= {}", significant(model.rss_lower_bound, 7)),
        };
        table.push([
            mark.into(),
            model.size.into(),
            model.rss.into(),
            model.score.into(),
            proof.into(),
            model.terms.join(", ").into(),
        ]);
    }
    table
}

/// What is proved and what is not, in plain words.
fn verdict(selection: &Selection, models: Models) -> String {
    let Selection { criterion, max_size, .. } = selection;
    let claim = match models {
        Models::OfSize(size) => format!("no model of size {size} has a lower RSS"),
        _ => format!("no model up to size {max_size} has a lower {criterion}"),
    };
    let cause = |status| match status {
        Status::TimeLimit => "time ran out",
        _ => "a proof is out of reach for these data",
    };
    match (selection.selected.status, selection.status) {
        (Status::Optimal, Status::Optimal) => format!("Proved optimal: {claim}."),
        (Status::Optimal, others) => format!(
            "Proved optimal: {claim}.\nThe sizes that show a bound are not proved: {}.",
            cause(others),
        ),
        (status, _) => format!(
            "Not proved: {}. This is the best model found, and a better one may exist.\n\
             The gap is {}%: a model not yet ruled out could be that far under the RSS it needs.",
            cause(status),
            significant(100.0 * selection.gap, 3),
        ),
    }
}
