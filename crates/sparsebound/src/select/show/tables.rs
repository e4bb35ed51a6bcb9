//! The tables of a selection.

use std::collections::HashSet;

use sparsebound_report::{Cell, Table, printable, significant};

use crate::regression::show::{Column, mark, table_of};
use crate::select::{Criterion, Ranked, Selection, Status};

/// With more terms than this, a column for each is harder to read than a list.
const MOST_ACROSS: usize = 64;
/// The terms of `models`, in the order in which they first appear.
pub(super) fn terms_by_entry<'a>(models: &[&'a Ranked]) -> Vec<&'a String> {
    let mut seen = HashSet::new();
    models.iter().flat_map(|model| &model.terms).filter(|&term| seen.insert(term)).collect()
}

fn has_ranks(models: &[&Ranked]) -> bool {
    models.iter().any(|model| model.rank > 1)
}

/// Which terms each model has, with sizes down and terms across, in parts of at most `width`.
pub(super) fn membership(models: &[&Ranked], width: usize) -> Vec<Table> {
    let leading = &["size", "rank"][..1 + usize::from(has_ranks(models))];
    let place =
        |model: &Ranked| [model.size, model.rank].into_iter().take(leading.len()).map(Cell::from);
    let terms = terms_by_entry(models);
    if terms.len() > MOST_ACROSS {
        let mut table = Table::new(leading.iter().copied().chain(["terms"]));
        models
            .iter()
            .for_each(|model| table.push(place(model).chain([model.terms.join(", ").into()])));
        return vec![table];
    }
    let (mut parts, mut rest) = (Vec::new(), &terms[..]);
    while !rest.is_empty() {
        let mut used = leading.join("  ").len();
        let fits = |term: &&&String| {
            used += 2 + printable(term).chars().count();
            used <= width
        };
        let part;
        (part, rest) = rest.split_at(rest.iter().take_while(fits).count().max(1));
        let mut table =
            Table::new(leading.iter().copied().chain(part.iter().map(|term| term.as_str())));
        for model in models {
            let has = || part.iter().map(|term| model.terms.contains(term));
            if parts.is_empty() || has().any(|has| has) {
                table.push(place(model).chain(has().map(|has| Cell::from(has.then_some("*")))));
            }
        }
        parts.push(table);
    }
    parts
}

impl Selection {
    /// The figures of each model.
    pub(super) fn figure_table(&self, models: &[&Ranked]) -> Table {
        let (criterion, ranks) = (self.criterion, has_ranks(models));
        let rounded = |value: f64, scale: f64| {
            if value.abs() < 1e9 { (value * scale).round() / scale } else { value }
        };
        let proof = |model: &Ranked| match model.status {
            Status::Optimal => "optimal".to_owned(),
            _ => format!("RSS >= {}", significant(model.rss_lower_bound, 7)),
        };
        let score = |model: &Ranked| match criterion {
            Criterion::Bic | Criterion::Cp => None,
            Criterion::Cv | Criterion::L0 => model.score,
            _ => model.score.map(|score| rounded(score, 1e2)),
        };
        let name = criterion.to_string();
        let columns: [Column<Ranked>; 11] = [
            ("", &|model| mark(self.is_selected(model), model.near_best)),
            ("size", &|model| model.size.into()),
            ("rank", &|model| ranks.then_some(model.rank).into()),
            ("RSS", &|model| model.rss.into()),
            ("R2", &|model| rounded(model.r_squared, 1e4).into()),
            ("adj. R2", &|model| model.adjusted_r_squared.map(|r| rounded(r, 1e4)).into()),
            ("Cp", &|model| model.cp.map(|cp| rounded(cp, 1e2)).into()),
            ("BIC", &|model| model.bic.map(|bic| rounded(bic, 1e2)).into()),
            (&name, &|model| score(model).into()),
            ("test MSE", &|model| model.test_mse.into()),
            ("proof", &|model| proof(model).into()),
        ];
        table_of(&columns, models)
    }

    pub(super) fn size_error_table(&self) -> Option<Table> {
        let errors = self.size_errors.as_ref()?;
        let best = errors.of(self.selected.size)?;
        let mut table = Table::new(["", "size", "CV error", "standard error"]);
        for entry in &errors.sizes {
            let (mse, spread) = (entry.error.mse, entry.error.se);
            let near = entry.error.is_near(&best);
            table.push([
                mark(entry.size == self.selected.size, near),
                entry.size.into(),
                mse.into(),
                spread.into(),
            ]);
        }
        Some(table)
    }
}
