//! A study's result as text, tables, plots and a page.

mod plots;
mod tables;

use std::fmt;

use sparsebound_report::{Page, printable, significant};

use super::{Cell, Method, Setting, Simulation};

const DIGITS: usize = 6;
/// A longer table is left to the CSV.
const MOST_ROWS_ON_A_PAGE: usize = 2000;
const WHAT_THE_BOUND_IS: &str = "The lower bound is on any rule's worst risk, over at most s signals no \
    smaller than these. The risk at the one vector simulated may be lower.";

impl Simulation {
    /// The report: the plots, a table of every cell, and the notes.
    pub fn page(&self) -> Page {
        let page = Page::new(self.title.as_deref().unwrap_or("Simulation study"))
            .paragraph(self.overview().replace('\n', " "))
            .list(&self.notes);
        let (plots, left_out) = self.plots_and_rest();
        let mut page = page
            .heading("Plots")
            .paragraph(format!("Bars reach two standard errors each way. {WHAT_THE_BOUND_IS}"));
        page = plots.iter().fold(page, Page::plot);
        if left_out > 0 {
            page = page
                .paragraph(format!("{left_out} more combinations of the grid are not plotted."));
        }
        page = page.heading("Cells");
        if self.results.len() > MOST_ROWS_ON_A_PAGE {
            return page.paragraph(format!("The {} cells are in the CSV.", self.results.len()));
        }
        page.table(&self.brief_table())
            .paragraph("The CSV has every metric, with its exact value where there is one.")
    }

    /// What all the cells share.
    fn overview(&self) -> String {
        let varying = self.varying();
        let mut first = self.results[0].setting.clone();
        first.design.take_if(|_| self.varies(|cell| cell.setting.design.clone()));
        let shared = first.describe(|quantity| !varying.contains(&quantity));
        let comma = if shared.is_empty() { "" } else { ", " };
        let most = self.results.iter().map(|cell| cell.replicates).max().unwrap_or(0);
        let which = match (self.only_replicate, self.replicates) {
            (Some(number), _) => format!("Replicate {number}"),
            (_, least) if least < most => format!("{least} to {most} replicates"),
            (_, 1) => "1 replicate".to_owned(),
            (_, count) => format!("{count} replicates"),
        };
        let drawn = match first.method {
            _ if first.n.is_some() || self.varies(|cell| cell.setting.method) => "",
            Method::Tail => ", drawing only the values that a rule could pick",
            Method::All => ", drawing every value",
        };
        format!(
            "{shared}{comma}q = {}.\n{which} with seed {}{drawn}.",
            significant(self.q, DIGITS),
            self.seed
        )
    }

    fn varies<T: PartialEq>(&self, value: impl Fn(&Cell) -> T) -> bool {
        self.results.iter().any(|cell| value(cell) != value(&self.results[0]))
    }

    fn varying(&self) -> Vec<super::Quantity> {
        let quantities = super::Quantity::LISTED.into_iter();
        quantities.filter(|&quantity| self.varies(|cell| cell.setting.value(quantity))).collect()
    }

    /// Every metric of each rule at the one setting.
    fn fmt_in_full(&self, setting: &Setting, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for cell in self.results.iter().filter(|cell| cell.replicates > 0) {
            let show = |(key, value): (&String, &serde_json::Value)| match value.as_f64() {
                Some(number) => format!("{key} = {}", significant(number, DIGITS)),
                None => format!("{key} = {}", value.as_str().unwrap_or_default()),
            };
            let colon = if cell.parameters.is_empty() { "" } else { ": " };
            let parameters = Vec::from_iter(cell.parameters.iter().map(show)).join(", ");
            write!(f, "\n{}{colon}{parameters}\n{}", printable(&cell.rule), cell.table())?;
            if cell.unproved + cell.failed > 0 || self.until.is_some() {
                let Cell { replicates, unproved, failed, .. } = cell;
                writeln!(
                    f,
                    "{replicates} replicates, of which {unproved} unproved and {failed} failed."
                )?;
            }
        }
        let [oracle, lower] = [setting.oracle_risk, setting.lower_bound]
            .map(|risk| risk.map(|risk| significant(risk, DIGITS)));
        let Some(lower) = lower else { return Ok(()) };
        writeln!(f)?;
        oracle.iter().try_for_each(|risk| {
            writeln!(f, "Least squares on a known support of size s has the risk {risk}.")
        })?;
        writeln!(
            f,
            "No rule's worst risk is under {lower}, over at most s signals no smaller than these."
        )?;
        writeln!(f, "The risk at the one vector simulated here may be lower.")
    }
}

impl fmt::Display for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.title.iter().try_for_each(|title| writeln!(f, "{}", printable(title)))?;
        writeln!(f, "{}", self.overview())?;
        match &self.setting {
            Some(setting) => self.fmt_in_full(setting, f),
            None => writeln!(f, "\n{}\n{WHAT_THE_BOUND_IS}", self.brief_table()),
        }
    }
}
