//! What was found, what is proved and what is not, in plain words.

use sparsebound_report::significant;

use crate::select::{Criterion, Models, Selection, Status};

pub(super) const AFTER_SELECTION: &str = "These coefficients are in the data's own \
    units. The same rows chose the terms, so the coefficients are likely too far from zero, and \
    ordinary standard errors and p-values would overstate the evidence.";

impl Selection {
    pub(super) fn headline(&self) -> String {
        let Self { selected, candidates, rows_used, criterion, .. } = self;
        let score = selected.score.map(|score| format!(", {criterion} {}", significant(score, 7)));
        format!(
            "Selected {} of {candidates} terms on {rows_used} rows: RSS {}, R-squared {}{}",
            selected.size,
            significant(selected.rss, 7),
            significant(selected.r_squared, 4),
            score.unwrap_or_default(),
        )
    }

    pub(super) fn legend(&self) -> String {
        match self.criterion {
            Criterion::Cv => "> selected; ~ within one standard error of its CV error".to_owned(),
            Criterion::L0 => "> selected".to_owned(),
            criterion => format!("> selected; ~ within 2 of its {criterion}"),
        }
    }

    /// The error on new rows.
    pub(super) fn errors(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(validation) = &self.cross_validation {
            let (folds, error) = (validation.folds.run, validation.error);
            lines
                .push(format!("Error of the whole selection, repeated in {folds} folds: {error}."));
        }
        lines.extend(self.test.map(|test| test.to_string()));
        if self.size_errors.as_ref().is_some_and(|errors| errors.sizes.len() > 1) {
            let advice = match self.cross_validation {
                Some(_) => "",
                None => " Ask for folds to get the error of the whole selection.",
            };
            lines.push(format!(
                "The CV error of the selected size is the lowest of many, so it is likely too low.{advice}"
            ));
        }
        lines
    }

    pub(super) fn verdict(&self) -> Vec<String> {
        let Self { selected, size_errors, .. } = self;
        let mut lines = vec![match selected.status {
            Status::Optimal => format!("Proved optimal: {}.", self.claim()),
            Status::WithinGap => {
                format!("Proved to within the gap asked for: {}, that gap apart.", self.claim())
            }
            status => format!("Not proved: {}. A better model may exist.", status.cause()),
        }];
        if let Some(errors) = size_errors {
            lines.extend(errors.folds.shortfall("folds that chose the size"));
        }
        if selected.status != Status::Optimal && self.gap > 0.0 {
            lines.push(self.bound());
        }
        let others = self.models.iter().filter(|model| !self.is_selected(model));
        if let Some(status) =
            others.map(|model| model.status).max().filter(|&s| s > Status::Optimal)
        {
            lines.push(format!("The models that show a bound are not proved: {}.", status.cause()));
        } else if self.status > selected.status {
            lines.push(format!(
                "Some work was cut short, as the notes say: {}.",
                self.status.cause()
            ));
        }
        lines
    }

    fn claim(&self) -> String {
        let Self { criterion, max_size, selected, .. } = self;
        let forced = if self.forced.is_empty() { "" } else { " with the forced terms" };
        let columns =
            self.max_columns.map(|most| format!(" and {most} columns")).unwrap_or_default();
        match (self.asked, criterion) {
            (Models::OfSize(_), _) | (_, Criterion::Cv) => {
                let columns = columns.replace("and", "and at most");
                format!("no model of size {}{columns}{forced} has a lower RSS", selected.size)
            }
            _ => format!("no model up to size {max_size}{columns}{forced} has a lower {criterion}"),
        }
    }

    fn bound(&self) -> String {
        let gap = match significant(100.0 * self.gap, 3).as_str() {
            "100" => "The gap is 100%: some rivals have no useful bound.".to_owned(),
            gap => format!(
                "The gap is {gap}%: a rival not yet ruled out could be that far under the RSS it needs."
            ),
        };
        match significant(self.selected.rss_lower_bound, 7).as_str() {
            "0" => gap,
            bound => {
                format!("No model with as many terms and columns has an RSS below {bound}. {gap}")
            }
        }
    }
}
