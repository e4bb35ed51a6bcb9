//! Every quantity against values computed in high precision.

use std::collections::BTreeSet;

use sparsebound_bounds::{Inputs, Quantity};

const TOLERANCE: f64 = 1e-10;

/// Checks each row of a table, and returns the quantity of each.
fn check(table: &str) -> Vec<&str> {
    let mut failures = Vec::new();
    let mut names = Vec::new();
    for line in table.lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        let columns = Inputs::NAMES.into_iter().zip(cells[1..7].iter().copied());
        let extras = cells[7].split(';').filter_map(|pair| pair.split_once('='));
        let mut inputs = Inputs::default();
        for (name, text) in columns.chain(extras).filter(|(_, text)| !text.is_empty()) {
            inputs.parse(name, text).expect(line);
        }
        let quantity = Quantity::named(cells[0]).expect(line);
        assert_eq!(quantity.inputs().collect::<BTreeSet<_>>(), inputs.given().collect(), "{line}");

        let result = quantity.evaluate(&inputs).expect(line);
        let value: f64 = cells[8].parse().expect(line);
        let (actual, expected) = if value.is_normal() {
            (result.get(), value)
        } else {
            (result.ln(), cells[9].parse().expect(line))
        };
        if !approx::relative_eq!(actual, expected, epsilon = 0.0, max_relative = TOLERANCE) {
            failures.push(format!("{line}: got {actual:e}"));
        }
        names.push(cells[0]);
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    names
}

#[test]
fn all_reference_rows_hold() {
    let names = check(include_str!("data/reference.csv"));
    assert_eq!((names.len(), BTreeSet::from_iter(names).len()), (408, 42));
}
