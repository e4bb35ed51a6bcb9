//! What was assumed or left out, and how far to trust the rest.

use sparsebound_experiments::planning::Dial;
use sparsebound_report::significant;

use super::answer::Answer;
use super::options::{Question, USUAL_POWER};
use super::{Plan, dial_name};
use crate::rules::RuleName;

/// A figure whose standard error is over this share of it is called rough.
const ROUGH: f64 = 0.05;

pub(super) fn notes(
    plan: &Plan,
    question: &Question<'_>,
    answer: &Answer,
    unsuited: &[RuleName],
) -> Vec<String> {
    let mut notes = answer.notes.clone();
    if answer.goal.is_some() && question.goal.is_none() {
        notes.push(format!(
            "With no --a, --power or --recovery, this plans for power {USUAL_POWER}."
        ));
    }
    if question.defaults_to_top() {
        let note = "The rule is top, since no method recovers the signals more often. It has to \
                    be told s; --rule plans for another.";
        notes.push(note.to_owned());
    }
    if answer.rules.len() > 1 && !plan.solved.is_empty() {
        notes.push("The answer is for the first rule; the others are shown at it.".to_owned());
    }
    if let Some(((dial, value), fdr)) = Dial::of(&answer.rules[0].1).zip(question.fdr)
        && (value / dial.loosest() - 1.0).abs() < 1e-3
    {
        let (name, fdr) = (dial_name(dial), fdr.get());
        notes.push(format!("Any {name} holds the FDR under {fdr}; this is the loosest one tried."));
    }
    if plan.n > 1 {
        notes.push(on_rows(plan));
    }
    notes.extend(on_precision(plan));
    if !unsuited.is_empty() {
        let names: Vec<_> = unsuited.iter().map(RuleName::to_string).collect();
        notes.push(format!("Left out, as not defined for this s and p: {}.", names.join(", ")));
    }
    if plan.results.iter().any(|result| result.risk.is_none()) {
        notes.push(
            "A blank risk would take too long to find here; simulate can run longer.".to_owned(),
        );
    }
    notes
}

fn on_rows(plan: &Plan) -> String {
    let (p, s) = (plan.p as f64, plan.s.max(1) as f64);
    let start = "The figures are for means of n rows, or a regression on orthogonal columns. For a \
                 random design they are approximate and hopeful";
    let scale = 2.0 * s * (1.0 + (p / s).ln());
    if (plan.n as f64) < 10.0 * scale {
        let scale = significant(scale, 2);
        return format!("{start}, and here may be far off: n should be many times {scale}.");
    }
    format!("{start}.")
}

fn on_precision(plan: &Plan) -> Option<String> {
    let result = &plan.results[0];
    let (name, share) = (plan.targets.keys())
        .filter_map(|&name| {
            let (name, figure) = match name {
                "fdr" => (
                    "FDR",
                    plan.worst
                        .as_ref()
                        .filter(|_| plan.for_worst)
                        .map_or(result.fdr, |worst| worst.fdr),
                ),
                "power" => ("share missed", result.power?),
                _ => ("chance of an error", result.exact_recovery),
            };
            Some((name, figure.se? / if name == "FDR" { figure.value } else { 1.0 - figure.value }))
        })
        .find(|&(_, share)| share > ROUGH)?;
    Some(format!(
        "The {name} rests on rare events: its standard error is {:.0}% of it, and may be too low. \
         Check the answer with a long run of simulate.",
        100.0 * share
    ))
}
