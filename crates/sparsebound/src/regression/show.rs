//! The tables and sentences that either job may show.

use sparsebound_report::{Cell, Page, Table, significant};

use super::{Assessment, Selected};

/// An assessment shows this many unselected terms at most, and only those chosen this often.
const MOST_OUTSIDERS: usize = 10;
const LEAST_FREQUENCY: f64 = 0.05;

/// A heading, and the cell of each row.
pub(crate) type Column<'a, T> = (&'a str, &'a dyn Fn(&T) -> Cell);

/// A column with nothing in it is left out.
pub(crate) fn table_of<T>(columns: &[Column<T>], rows: &[&T]) -> Table {
    let filled = columns.iter().filter(|(_, cell)| rows.iter().any(|row| cell(row) != Cell::Empty));
    let columns: Vec<_> = filled.collect();
    let mut table = Table::new(columns.iter().map(|(name, _)| *name)).with_digits(7);
    rows.iter().for_each(|row| table.push(columns.iter().map(|(_, cell)| cell(row))));
    table
}

pub(crate) fn mark(selected: bool, near: bool) -> Cell {
    selected.then_some(">").or(near.then_some("~")).into()
}

pub(crate) fn with_notes(page: Page, notes: &[String]) -> Page {
    if notes.is_empty() { page } else { page.heading("Notes").list(notes) }
}

impl<S> Selected<S> {
    /// The intercept, if there is one, and the coefficients whose names are `shown`.
    pub(crate) fn table(&self, has_intercept: bool, shown: impl Fn(&str) -> bool) -> Table {
        let mut table = Table::new(["term", "coefficient"]).with_digits(7);
        if has_intercept {
            table.push(["(intercept)".into(), self.intercept.into()]);
        }
        for (name, value) in self.coefficients.iter().filter(|(name, _)| shown(name)) {
            table.push([name.as_str().into(), Cell::Number(*value)]);
        }
        table
    }
}

impl Assessment {
    pub(crate) fn text(&self, forced: &[String]) -> String {
        format!("{}\n\n{}\n{}\n", self.method(), self.table(forced), self.findings().join("\n"))
    }

    /// Adds the assessment to `page`.
    pub(crate) fn on(&self, page: Page, forced: &[String]) -> Page {
        (page.heading("How far to trust the choice"))
            .paragraph(self.method())
            .table(&self.table(forced))
            .list(self.findings())
    }

    fn method(&self) -> String {
        format!(
            "The selection was repeated on {} responses drawn from this model, with sigma {}.",
            self.repeats.run,
            significant(self.sigma, 4),
        )
    }

    fn findings(&self) -> Vec<String> {
        let Self { same_model, false_picks, doubtful_picks, .. } = self;
        let mut lines = vec![
            format!("The same model came back in {:.0}% of the repeats.", 100.0 * same_model),
            format!(
                "Likely false picks: a repeat took {false_picks:.2} terms from outside the model, \
                 and lost {doubtful_picks:.2} of its terms, on average."
            ),
            "Neither is a bound. Both take the model for the truth, so most false picks come back."
                .to_owned(),
        ];
        lines.extend(self.repeats.shortfall("repeats"));
        lines
    }

    fn table(&self, forced: &[String]) -> Table {
        let mut table = Table::new(["term", "selected", "chosen, %", "stand-ins"]);
        let selected = self.terms.iter().filter(|term| term.selected);
        let others =
            self.terms.iter().filter(|term| !term.selected && term.frequency >= LEAST_FREQUENCY);
        for term in selected.chain(others.take(MOST_OUTSIDERS)) {
            let role = match term.selected {
                true if forced.contains(&term.term) => "forced",
                true => "yes",
                false => "no",
            };
            let percent = (100.0 * term.frequency).round();
            table.push([
                term.term.as_str().into(),
                role.into(),
                percent.into(),
                term.stand_ins.join(", ").into(),
            ]);
        }
        table
    }
}
