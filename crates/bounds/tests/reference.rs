//! Every quantity against values computed in high precision.

use std::collections::BTreeSet;

use sparsebound_bounds::{
    Batch, EvaluationError, Inputs, LossPower, NoiseLevel, Quantity, Scale, SignalStrength,
    Sparsity, Value, best_lower, normal_sf,
};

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

/// From mpmath at 40 digits, at the corners of each domain: `q` next to 1 and up to 1000, `s` next
/// to `p/2` and to `p`, thresholds next to zero, and `n` from 1 to 1e15.
#[test]
fn rows_at_the_corners_of_the_domains_hold() {
    assert!(check(include_str!("data/corners.csv")).len() > 150);
}

#[test]
fn a_batch_gives_each_item_its_own_value_or_error() -> Result<(), Box<dyn std::error::Error>> {
    let (tail, fixed) = (Quantity::named("normal_sf")?, Inputs::default());
    let x = [f64::NAN, -50.0, -8.0, 0.0, 2.0, 38.0, 50.0, 1e101];
    let (batch, mut values) = (Batch::new(tail, &fixed).vary("x", &x)?, [0.0; 6]);
    for (scale, form) in [(Scale::Plain, Value::get as fn(_) -> _), (Scale::Ln, Value::ln)] {
        assert_eq!(batch.fill(1, &mut values, scale), Ok(()));
        for (&x, value) in x[1..].iter().zip(values) {
            assert_eq!(value, form(normal_sf(x)?));
        }
        assert!(matches!(batch.fill(2, &mut values, scale), Err((7, EvaluationError::Domain(_)))));
        assert_eq!(batch.fill(8, &mut values, scale), Err((8, EvaluationError::Missing("x"))));
    }
    assert!(batch.vary("norms", &x).is_err() && batch.vary("y", &x).is_err());
    Ok(())
}

/// A separate computation's values over `s`, to two decimals, at `p = 1e6`, `s = 1000`, `q = 2`.
#[test]
fn the_best_lower_bound_matches_a_separate_search() -> Result<(), Box<dyn std::error::Error>> {
    let sparsity = Sparsity::new(1_000_000, 1000)?;
    for (a, expected) in [(0.0, 4.46), (3.7167, 4.09), (4.827, 2.26), (5.358, 1.43), (6.171, 1.0)] {
        let a = SignalStrength::new(a)?;
        let actual = best_lower(sparsity, a, NoiseLevel::UNIT, LossPower::SQUARED)?.get() / 1000.0;
        assert!((actual - expected).abs() <= 0.005, "{a:?}: {actual}");
    }
    Ok(())
}

#[test]
fn each_violated_condition_is_named() -> Result<(), Box<dyn std::error::Error>> {
    for (name, given, condition) in [
        ("t_star", "s=5", "s < p/2"),
        ("phi", "s=0", "s >= 1"),
        ("psi", "s=10", "s < p"),
        ("psi", "a=0", "a > 0"),
        ("phi_o", "s=3", "p/s > 1 + e"),
        ("a_q", "eps=1.1", "eps <= 1"),
        ("eps_of_a", "a=1", "a >= t_star"),
        ("thm4_lower", "s_prime=2", "s_prime < s"),
        ("thm3_lower", "norms=1|2", "one norm for each"),
        ("two_point_lower", "w=1", "w < 1"),
        ("tail_upper", "x=-1", "x >= 0"),
        ("normal_isf", "ln_prob=0", "ln_prob < 0"),
        ("fwer_lower_gauss", "n=0", "n >= 1"),
        ("fwer", "t=1e101", "t/sigma <= 1e100"),
    ] {
        let mut inputs = Inputs::default();
        for pair in ["p=10", "s=2", "a=3", "sigma=1", "q=2", "f=1", given] {
            let (input, text) = pair.split_once('=').ok_or(pair)?;
            inputs.parse(input, text)?;
        }
        let message = Quantity::named(name)?.evaluate(&inputs).unwrap_err().to_string();
        assert!(message.contains(condition), "{name}: {message}");
    }
    Ok(())
}
