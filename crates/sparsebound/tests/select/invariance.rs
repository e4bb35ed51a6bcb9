//! The answer does not change with the order of rows, the units or the threads.

use sparsebound::data::{Dataset, Schema};
use sparsebound::select::{Criterion, Options, Selection, select};

use crate::tables::{Table, assert_close};

fn run(file: &str, options: &Options, threads: usize) -> Selection {
    let schema = Schema { weights: Some("w".into()), ..Schema::new("y") };
    let data = Dataset::read(file.as_bytes(), &schema).expect("a clean table");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads");
    pool.install(|| select(&data, options)).expect("a selection")
}

fn check(shape: (usize, usize), criterion: Option<Criterion>) {
    let n = shape.0;
    let mut table = Table::new(shape, 0.5, &[1.5, 0.0, -0.7, 0.4], 11)
        .with_factors(1, 3)
        .with("w", |row| 1 + row % 3);
    // Rows with the same response must not be told apart by their place in the file.
    table.y.iter_mut().for_each(|y| *y = y.round());
    let options =
        Options { criterion, folds: Some(4), assess: Some(12), top: Some(2), ..Options::default() };
    let base = run(&table.csv(0..n), &options, 1);

    let mut rescaled = table.clone();
    for (column, unit) in rescaled.x.iter_mut().zip([1e-12, 1e15, 3.7].iter().cycle()) {
        column.iter_mut().for_each(|value| *value = (*value + 2.0) * unit);
    }
    rescaled.y.iter_mut().for_each(|y| *y = 1e3 * *y + 32.0);
    for (other, unit) in [
        (run(&table.csv(0..n), &options, 3), 1.0),
        (run(&table.csv(0..n), &options, 16), 1.0),
        (run(&table.csv((0..n).map(|row| row * 7 % n)), &options, 2), 1.0),
        (run(&rescaled.csv(0..n), &options, 2), 1e6),
    ] {
        let terms = |s: &Selection| s.models.iter().map(|m| m.terms.clone()).collect::<Vec<_>>();
        assert_eq!((terms(&other), other.status), (terms(&base), base.status));
        let [error, expected] =
            [&other, &base].map(|s| s.cross_validation.clone().expect("folds").error.mse);
        assert_close(error, unit * expected);
        let [terms, expected] =
            [&other, &base].map(|s| s.assessment.clone().expect("repeats").terms);
        assert_eq!(terms, expected);
    }
    assert_ne!(
        run(&table.csv(0..n), &Options { seed: 1, ..options }, 1).assessment,
        base.assessment
    );
}

#[test]
fn with_many_rows() {
    check((60, 10), None);
}

#[test]
fn with_cross_validation_as_the_criterion() {
    check((60, 6), Some(Criterion::Cv));
}

#[test]
fn with_rows_enough_to_be_condensed() {
    check((300, 6), None);
    check((300, 6), Some(Criterion::Cv));
}

#[test]
fn with_more_columns_than_rows() {
    check((40, 80), Some(Criterion::Minimax));
}
