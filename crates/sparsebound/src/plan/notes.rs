//! What was assumed or left out, and how far to trust the rest.

use sparsebound_experiments::planning::Dial;
use sparsebound_report::significant;

use super::answer::Answer;
use super::options::{Question, USUAL_POWER};
use super::{Plan, dial_name};
use crate::rules::RuleName;

/// A standard error is large if it is over this share of the way from its target to 0 or 1.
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
    let start = "The figures are for means of n rows, or a regression on orthogonal columns of \
                 squared length n. For a random design they are only approximate, and optimistic";
    let scale = 2.0 * s * (1.0 + (p / s).ln());
    if (plan.n as f64) < 10.0 * scale {
        let scale = significant(scale, 2);
        return format!("{start}, and here may be far off: n should be many times {scale}.");
    }
    format!("{start}.")
}

/// Whether a target is measured too roughly to be sure that it is met.
fn on_precision(plan: &Plan) -> Option<String> {
    let result = &plan.results[0];
    let mut shares = plan.targets.iter().filter_map(|(&name, &target)| {
        let se = match (name, &plan.worst) {
            ("fdr", Some(worst)) if plan.for_worst => worst.fdr.se?,
            ("fdr", _) => result.fdr.se?,
            ("power", _) => result.power?.se?,
            _ => result.exact_recovery.se?,
        };
        Some((name, se, se / target.min(1.0 - target)))
    });
    let (name, se, _) = shares.find(|&(.., share)| share > ROUGH)?;
    Some(format!(
        "The answer for --{name} rests on rare events. Its standard error of {} is large for that \
         target, and may be too low: check it with a long run of simulate.",
        significant(se, 1)
    ))
}
