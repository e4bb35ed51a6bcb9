//! The criterion against size, over a grid of which terms are in.

use std::cmp::Reverse;
use std::collections::HashSet;

use sparsebound_report::{Axis, Plot, Series};

use super::tables::terms_by_entry;
use crate::select::{Ranked, Selection, Status};

/// The grid has no more rows than this, unless the selected model does.
const MOST_ROWS: usize = 40;

impl Selection {
    /// The score of the best model of each size, and which terms those models have.
    ///
    /// Other sizes than the selected one are known with [`Models::OfEachSize`](crate::select::Models)
    /// or [`Options::survey`](crate::select::Options).
    pub fn plot(&self) -> Plot {
        let profile = self.profile();
        let point = |model: &Ranked| Some((model.size as f64, model.score?));
        let mut terms = terms_by_entry(&profile);
        let sizes_with = |term: &String| -> Vec<usize> {
            profile
                .iter()
                .filter(|m| m.terms.contains(term) && self.is_drawn(m))
                .map(|m| m.size)
                .collect()
        };
        let (all, shown) = (terms.len(), MOST_ROWS.max(self.selected.size));
        let mut title = format!("Best model of each size for {}", self.response);
        if all > shown {
            let mut commonest = terms.clone();
            commonest.sort_by_cached_key(|term| {
                Reverse((self.selected.terms.contains(term), sizes_with(term).len()))
            });
            let kept: HashSet<&String> = commonest.into_iter().take(shown).collect();
            terms.retain(|term| kept.contains(term));
            title += &format!(" (the commonest {shown} of {all} terms)");
        }

        let drawn = || profile.iter().filter(|model| self.is_drawn(model));
        let curve = match &self.size_errors {
            Some(errors) => Series::estimates(
                "with one standard error",
                errors.sizes.iter().map(|entry| {
                    (entry.size as f64, entry.error.mse, entry.error.se.unwrap_or(0.0))
                }),
            ),
            None => Series::points("best found", drawn().filter_map(|model| point(model))),
        };
        let axes =
            (Axis::integer("size"), Axis::linear(format!("{} (lower is better)", self.criterion)));
        let mut plot = Plot::new(title, axes.0, axes.1).series(curve.joined());
        let unproved: Vec<_> =
            drawn().filter(|m| m.status != Status::Optimal).filter_map(|m| point(m)).collect();
        if !unproved.is_empty() {
            plot = plot.series(Series::points("not proved", unproved));
        }
        plot = plot
            .series(Series::rings("selected", point(&self.selected)))
            .vertical("", self.selected.size as f64);
        terms.into_iter().fold(plot, |plot, term| plot.grid_row(term, sizes_with(term)))
    }

    /// A size has one column in the grid, and the selected model takes that of its own.
    fn is_drawn(&self, model: &Ranked) -> bool {
        model.size != self.selected.size || self.is_selected(model)
    }
}
