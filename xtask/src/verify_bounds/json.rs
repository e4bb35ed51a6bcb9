//! The findings as JSON for scripts.

use serde_json::{Value, json};
use sparsebound_experiments::checks::{
    Bound, Figure, Finding, Marks, Role, Row, Series, Settings, TOLERANCE,
};

pub(super) fn report(findings: &[Finding], settings: &Settings, seconds: f64) -> Value {
    json!({
        "passed": findings.iter().all(Finding::passed),
        "seed": settings.seed,
        "full": settings.full,
        "tolerance": TOLERANCE,
        "false_alarm": super::false_alarm(findings),
        "seconds": seconds,
        "checks": Value::from_iter(findings.iter().map(finding)),
    })
}

fn finding(finding: &Finding) -> Value {
    json!({
        "id": finding.check.id,
        "result": finding.check.result,
        "kind": finding.check.kind.letter(),
        "statement": finding.check.statement,
        "passed": finding.passed(),
        "control_rejected": finding.control_rejected(),
        "error": finding.error,
        "rows": Value::from_iter(finding.rows.iter().map(row)),
        "figures": Value::from_iter(finding.figures.iter().map(figure)),
    })
}

fn row(row: &Row) -> Value {
    json!({
        "control": row.role == Role::Control,
        "quantity": row.quantity,
        "setting": row.setting,
        "simulated": row.simulated.map(|value| json!({"mean": value.mean, "se": value.se})),
        "exact": row.exact,
        "bound": row.bound.map(|bound| match bound {
            Bound::AtLeast(least) => json!({"at_least": least}),
            Bound::AtMost(most) => json!({"at_most": most}),
            Bound::Between(least, most) => json!({"at_least": least, "at_most": most}),
            Bound::Target(least, most) => json!({"target_from": least, "target_to": most}),
            Bound::Above(floor) => json!({"above": floor}),
        }),
        "as_expected": row.as_expected(),
    })
}

fn figure(figure: &Figure) -> Value {
    json!({
        "id": figure.id,
        "title": figure.title,
        "x": figure.x.label,
        "y": figure.y.label,
        "series": Value::from_iter(figure.series.iter().map(series)),
    })
}

fn series(series: &Series) -> Value {
    let points: Value = match &series.marks {
        Marks::Simulated(points) => {
            points.iter().map(|(x, y)| json!({"x": x, "y": y.mean, "se": y.se})).collect()
        }
        Marks::Points(points) | Marks::Line(points) | Marks::Dashed(points) => {
            points.iter().map(|(x, y)| json!({"x": x, "y": y})).collect()
        }
        Marks::Band(limits) => {
            limits.iter().map(|(x, low, high)| json!({"x": x, "low": low, "high": high})).collect()
        }
    };
    json!({"label": series.label, "points": points})
}
