//! The findings as tables for people.

use std::io::{self, Write};

use sparsebound_experiments::checks::{Bound, Finding, Kind, Role, Row, Settings, TOLERANCE};
use sparsebound_report::{Table, significant};

const DIGITS: usize = 5;

pub(super) fn write_finding(output: &mut impl Write, finding: &Finding) -> io::Result<()> {
    let check = finding.check;
    let verdict = if finding.passed() { "passed" } else { "FAILED" };
    writeln!(output, "{} [{}] ({}): {verdict}", check.result, check.kind.letter(), check.id)?;
    writeln!(output, "{}", check.statement)?;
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
    write!(output, "{table}")?;
    if let Some(error) = &finding.error {
        writeln!(output, "Stopped early: {error}")?;
    }
    writeln!(output)
}

pub(super) fn write_summary(
    output: &mut impl Write,
    findings: &[Finding],
    settings: &Settings,
    seconds: f64,
) -> io::Result<()> {
    for kind in [Kind::Finite, Kind::Asymptotic, Kind::UpToConstant] {
        if findings.iter().any(|finding| finding.check.kind == kind) {
            writeln!(output, "[{}] {}", kind.letter(), kind.meaning())?;
        }
    }
    writeln!(
        output,
        "Simulation may be off by {TOLERANCE} standard errors. Controls are wrong on purpose.\n"
    )?;
    let failed: Vec<_> = findings.iter().filter(|f| !f.passed()).map(|f| f.check.id).collect();
    let (passed, count, seed) = (findings.len() - failed.len(), findings.len(), settings.seed);
    writeln!(output, "{passed} of {count} checks passed, with seed {seed}, in {seconds:.1} s.")?;
    match super::false_alarm(findings) {
        Some(chance) => {
            writeln!(output, "The chance of a false alarm is {}.", significant(chance, 2))
        }
        None => writeln!(output, "Failed: {}.", failed.join(", ")),
    }
}

fn describe(bound: Bound) -> String {
    let show = |value| significant(value, DIGITS);
    match bound {
        Bound::AtLeast(least) => format!(">= {}", show(least)),
        Bound::AtMost(most) => format!("<= {}", show(most)),
        Bound::Above(floor) => format!("> {}", show(floor)),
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
