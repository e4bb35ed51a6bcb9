//! The page on the papers' results names every check, and only checks and functions that exist.

use std::collections::BTreeSet;

use sparsebound_bounds::{Quantity, regime};
use sparsebound_estimators::penalised::Method;
use sparsebound_estimators::subset::Problem;
use sparsebound_experiments::{Criterion, Rule, checks};
use sparsebound_models::TailSample;

const PAGE: &str = include_str!("../../../docs/theory.md");

/// The names of items, which compile only if the items exist.
macro_rules! names {
    (functions: $($function:path),*; others: $($other:path),*) => {{
        $(let _ = $function;)*
        $({ #[expect(unused_imports)] use $other as _; })*
        [$(stringify!($function),)* $(stringify!($other)),*]
    }};
}

/// The cells "Function", "Check" and "Kind" of each row of the tables that have them.
fn rows() -> Vec<[&'static str; 3]> {
    let tables = PAGE.split("\n\n").filter(|block| block.starts_with("| Result |"));
    let cells = |line: &'static str| match line.split('|').map(str::trim).collect::<Vec<_>>()[..] {
        ["", _, _, functions, check, kind, ""] => [functions, check.trim_matches('`'), kind],
        _ => panic!("not a row of five cells: {line}"),
    };
    tables.flat_map(|table| table.lines().skip(2).map(cells)).collect()
}

#[test]
fn the_page_lists_the_checks_with_their_kinds() {
    let listed: BTreeSet<_> = rows().iter().map(|&[_, id, kind]| (id, kind.to_owned())).collect();
    let existing = checks::all().map(|check| (check.id, check.kind.letter().to_string())).collect();
    let differences: Vec<_> = listed.symmetric_difference(&existing).collect();
    assert!(differences.is_empty(), "{differences:?}");
}

#[test]
fn the_functions_on_the_page_exist() {
    let outside_the_catalogue = names!(
        functions: regime, Method::path, Problem::best_by;
        others: TailSample, Criterion::Minimax, Rule::Adaptive, Rule::BenjaminiHochberg,
        Rule::Consistent, Rule::Hard, Rule::Minimax, Rule::Scaled, Rule::Slope, Rule::Soft, Rule::Top
    );
    let spans = |[functions, ..]: [&'static str; 3]| functions.split('`').skip(1).step_by(2);
    let named = rows().into_iter().flat_map(spans);
    let others: BTreeSet<_> = named.filter(|name| Quantity::named(name).is_err()).collect();
    assert_eq!(others, BTreeSet::from(outside_the_catalogue));
}
