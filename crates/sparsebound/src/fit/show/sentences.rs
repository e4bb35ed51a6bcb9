//! What was fitted, and how exactly, in plain words.

use std::collections::HashSet;

use sparsebound_report::significant;

use crate::fit::{Choice, Fit, Penalty, Status, Summary};
use crate::words::counted;

pub(super) const AFTER_SELECTION: &str = "These coefficients are in the data's own units. The \
    same rows chose the terms, and a penalty pulls its coefficients towards zero, so ordinary \
    standard errors and p-values do not apply.";

/// The text names this many of the first terms to enter.
const MOST_ENTRIES: usize = 10;

impl Fit {
    /// The penalty, with its parameter.
    pub(super) fn method(&self) -> String {
        let with =
            |name: &str, value| format!("{} ({name} {})", self.penalty, significant(value, 15));
        match (self.l1_ratio, self.level, self.concavity) {
            (Some(0.0), ..) => "ridge regression".to_owned(),
            (Some(ratio), ..) if ratio < 1.0 => {
                format!("the elastic net (l1 ratio {})", significant(ratio, 15))
            }
            (_, Some(level), _) => with("level", level),
            (.., Some(concavity)) => with("concavity", concavity),
            _ => self.penalty.to_string(),
        }
    }

    /// The method, and where `point` is on its path.
    pub(in crate::fit) fn name_of(&self, point: &Summary) -> String {
        let alpha = point.alpha.map(|alpha| format!(" at alpha {}", significant(alpha, 7)));
        let blend = point.blend.map(|blend| format!(" and blend {blend}"));
        self.method() + &alpha.unwrap_or_default() + &blend.unwrap_or_default()
    }

    pub(super) fn headline(&self) -> String {
        let Self { candidates, rows_used, .. } = self;
        let Some(selected) = &self.selected else {
            let (method, points) = (self.method(), counted(self.path.len(), "fit", "fits"));
            let why = match self.chosen_by {
                Some(_) => format!("No fit was selected: {}.", self.status.cause()),
                None if self.penalty == Penalty::Forward => {
                    "Folds or a size select one.".to_owned()
                }
                None => "Folds or an alpha select one.".to_owned(),
            };
            return format!(
                "{points} by {method}, of {candidates} terms on {rows_used} rows. {why}"
            );
        };
        format!(
            "Selected {} of {candidates} terms on {rows_used} rows, by {}: RSS {}, R-squared {}",
            selected.size,
            self.name_of(selected),
            significant(selected.rss, 7),
            significant(selected.r_squared, 4),
        )
    }

    pub(super) fn legend(&self) -> Vec<String> {
        let selected = self.selected.as_ref().map(|_| "> selected");
        let near = self.lowest().map(|_| "~ within one standard error of the lowest CV error");
        selected.into_iter().chain(near).map(str::to_owned).collect()
    }

    /// The first terms to enter, where neither the table nor a selected fit names any.
    pub(super) fn entries(&self) -> Option<String> {
        let mut seen: HashSet<&str> = self.forced.iter().map(String::as_str).collect();
        let terms = self.path.iter().flat_map(|point| point.terms.iter());
        let first: Vec<_> = terms.filter(|&term| seen.insert(term)).take(MOST_ENTRIES).collect();
        (self.selected.is_none() && self.penalty != Penalty::Forward && !first.is_empty())
            .then(|| format!("The first terms to enter: {}.", first.join(", ")))
    }

    /// The error on new rows.
    pub(super) fn errors(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let (Some(error), Some(folds)) = (self.selected.as_ref().and_then(|s| s.cv), self.folds)
        {
            lines.push(format!("CV error in {} folds: {error}.", folds.run));
            let caveat = match self.chosen_by.filter(|_| self.path.len() > 1) {
                Some(Choice::Cv) => {
                    Some("That error is the lowest of many, so it is likely too low.")
                }
                Some(Choice::OneSe) => Some(
                    "That error is the first within one standard error of the lowest. The same folds chose \
                     it, so it may be too low.",
                ),
                _ => None,
            };
            lines.extend(caveat.map(str::to_owned));
        }
        lines.extend(self.test.map(|test| test.to_string()));
        lines
    }

    pub(super) fn verdict(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.convergence());
        if self.status.was_stopped() {
            lines.push(format!("Not finished, as the notes say: {}.", self.status.cause()));
        } else if self.folds.is_some_and(|folds| folds.status == Status::Unconverged) {
            lines.push("Not converged in every fold, so the CV errors are approximate.".to_owned());
        }
        lines
    }

    fn convergence(&self) -> Option<String> {
        let status = self.path.iter().map(|point| point.status).max()?;
        let loose = self.path.iter().filter(|point| !point.status.is_complete()).count();
        let gap = self.gap.map(|gap| significant(gap, 2));
        let so_far = if self.status.was_stopped() { " so far" } else { "" };
        Some(match (status, gap) {
            (Status::Converged, Some(gap)) => {
                format!("Converged{so_far}: no duality gap is over {gap} of its objective.")
            }
            (Status::Stationary, _) => format!(
                "Stationary{so_far}: the penalty is not convex, so a lower objective may exist."
            ),
            (Status::Greedy, _) => {
                "Greedy: another subset of the same size may have a lower RSS.".to_owned()
            }
            (_, gap) => {
                let among = match &self.selected {
                    Some(selected) if selected.status.is_complete() => ", but not the selected one",
                    Some(_) => ", the selected one among them",
                    None => "",
                };
                let gap =
                    gap.map(|gap| format!(" The largest duality gap is {gap} of its objective."));
                let (all, gap) = (self.path.len(), gap.unwrap_or_default());
                format!("NOT CONVERGED: {loose} of the {all} fits are loose{among}.{gap}")
            }
        })
    }
}
