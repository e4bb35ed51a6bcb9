//! The findings as tables for people.

use std::io::{self, Write};

use sparsebound_experiments::checks::{Bound, Finding, Kind, Role, Row, Settings, TOLERANCE};
use sparsebound_report::{Table, significant};

const DIGITS: usize = 5;

pub(super) fn write_finding(output: &mut impl Write, finding: &Finding) -> io::Result<()> {
    write!(output, "{}\n{}\n{}", heading(finding), finding.check.statement, rows(finding))?;
    if let Some(reason) = stopped(finding) {
        writeln!(output, "{reason}")?;
    }
    writeln!(output)
}

pub(super) fn verdict(finding: &Finding) -> &'static str {
    if finding.passed() { "passed" } else { "FAILED" }
}

pub(super) fn heading(finding: &Finding) -> String {
    let check = finding.check;
    format!("{} [{}] ({}): {}", check.result, check.kind.letter(), check.id, verdict(finding))
}

pub(super) fn stopped(finding: &Finding) -> Option<String> {
    finding.error.as_ref().map(|error| format!("Stopped early: {error}"))
}

pub(super) fn rows(finding: &Finding) -> Table {
    let header = ["quantity", "setting", "simulated", "se", "exact", "bound", "verdict"];
    let mut table = Table::new(header).with_digits(DIGITS);
    for row in &finding.rows {
        table.push([
            row.quantity.as_str().into(),
            row.setting.as_str().into(),
            row.simulated.map(|value| value.mean).into(),
            row.simulated.map(|value| significant(value.se, 2)).into(),
            row.exact.into(),
            row.bound.map(describe).into(),
            row_verdict(row).into(),
        ]);
    }
    table
}

/// What the letters and the verdicts mean.
pub(super) fn key(findings: &[Finding]) -> Vec<String> {
    let tolerance = format!(
        "Simulation may be off by {TOLERANCE} standard errors. Controls are wrong on purpose."
    );
    [Kind::Finite, Kind::Asymptotic, Kind::UpToConstant]
        .into_iter()
        .filter(|&kind| findings.iter().any(|finding| finding.check.kind == kind))
        .map(|kind| format!("[{}] {}", kind.letter(), kind.meaning()))
        .chain([tolerance])
        .collect()
}

/// The run's result in a few sentences.
pub(super) fn outcome(findings: &[Finding], settings: &Settings, seconds: f64) -> Vec<String> {
    let failed: Vec<_> = findings.iter().filter(|f| !f.passed()).map(|f| f.check.id).collect();
    let (passed, count, seed) = (findings.len() - failed.len(), findings.len(), settings.seed);
    let sizes = if settings.full { " and the large sizes" } else { "" };
    let mut sentences = vec![
        format!("{passed} of {count} checks passed, with seed {seed}{sizes}, in {seconds:.1} s."),
        match super::false_alarm(findings) {
            Some(chance) => {
                format!("The chance of a false alarm is about {}.", significant(chance, 2))
            }
            None => format!("Failed: {}.", failed.join(", ")),
        },
    ];
    sentences.extend(settings.fault.map(|_| "This run made an error on purpose.".to_owned()));
    sentences
}

fn describe(bound: Bound) -> String {
    let show = |value| significant(value, DIGITS);
    match bound {
        Bound::AtLeast(least) => format!(">= {}", show(least)),
        Bound::AtMost(most) => format!("<= {}", show(most)),
        Bound::Above(floor) => format!("> {}", show(floor)),
        Bound::Target(least, f64::INFINITY) => format!("target >= {}", show(least)),
        Bound::Target(least, most) => format!("target {} to {}", show(least), show(most)),
        Bound::Between(least, most) if show(least) == show(most) => format!("= {}", show(least)),
        Bound::Between(least, most) => format!("{} to {}", show(least), show(most)),
    }
}

fn row_verdict(row: &Row) -> &'static str {
    match (row.role, row.as_expected()) {
        (Role::Claim, true) => "holds",
        (Role::Claim, false) => "FAILS",
        (Role::Control, true) => "control rejected",
        (Role::Control, false) => "CONTROL NOT REJECTED",
    }
}
