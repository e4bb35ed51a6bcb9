//! A selection as people read it: text, a plot and a page.

mod plot;
mod sentences;
mod tables;

use std::fmt;

use sparsebound_report::{Page, Table, printable};

use super::{Models, Ranked, Selection};
use crate::regression::show::with_notes;

/// The width, in characters, at which the table of terms is folded.
const TEXT_WIDTH: usize = 100;

impl Selection {
    /// The plot, the tables and the assessment as one HTML page.
    pub fn page(&self) -> Page {
        let mut page = Page::new(format!("Best subset for {}", self.response))
            .paragraph(self.headline())
            .paragraph(self.verdict().join(" "))
            .list(self.errors())
            .heading("Coefficients")
            .table(&self.coefficient_table())
            .paragraph(sentences::AFTER_SELECTION)
            .heading("The best of each size")
            .plot(&self.plot());
        let mut lists = vec![self.profile()];
        if self.models.iter().any(|model| model.rank > 1) {
            lists.push(self.with_selected(&self.models));
        }
        for (index, models) in lists.iter().enumerate() {
            if index > 0 {
                page = page.heading("Runners-up");
            }
            page = page.table(&self.figure_table(models)).paragraph(self.legend());
            page = tables::membership(models, usize::MAX).iter().fold(page, Page::table);
        }
        with_notes(self.assessment.iter().fold(page, |p, a| a.on(p, &self.forced)), &self.notes)
    }

    fn coefficient_table(&self) -> Table {
        self.selected.table(self.has_intercept, |_| true)
    }

    /// The best model known of each size, and the selected one.
    fn profile(&self) -> Vec<&Ranked> {
        let models = if self.asked == Models::OfEachSize { &self.models } else { &self.survey };
        let mut profile = self.with_selected(models);
        profile.retain(|model| model.rank == 1);
        profile
    }

    /// `models`, with the selected one put in its place if they lack it.
    fn with_selected<'a>(&'a self, models: &'a [Ranked]) -> Vec<&'a Ranked> {
        let mut rows: Vec<&Ranked> = models.iter().collect();
        if !rows.iter().any(|model| self.is_selected(model)) {
            rows.insert(
                rows.partition_point(|model| model.size < self.selected.size),
                &self.selected,
            );
        }
        rows
    }

    fn is_selected(&self, model: &Ranked) -> bool {
        model.terms == self.selected.terms
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.asked == Models::OfEachSize || self.models.len() > 1 {
            let models = self.with_selected(&self.models);
            for table in tables::membership(&models, TEXT_WIDTH) {
                writeln!(f, "{table}")?;
            }
            writeln!(f, "{}{}\n", self.figure_table(&models), self.legend())?;
        }
        if let Some(table) = self.size_error_table().filter(|_| self.asked == Models::Best) {
            writeln!(f, "{table}{}\n", self.legend())?;
        }
        writeln!(f, "{}\n\n{}", self.headline(), self.coefficient_table())?;
        if let Some(assessment) = &self.assessment {
            writeln!(f, "{}", assessment.text(&self.forced))?;
        }
        self.errors()
            .iter()
            .chain(&self.verdict())
            .try_for_each(|line| writeln!(f, "{}", printable(line)))
    }
}
