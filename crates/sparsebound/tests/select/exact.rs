//! Each option against the enumeration of every subset.

use sparsebound::data::{Dataset, NewData, Schema};
use sparsebound::predict::Model;
use sparsebound::select::{Criterion, Extras, Models, Options, Status, select, select_with};

use crate::oracle::{Fit, Oracle};
use crate::tables::{Table, assert_close};

const ROWS: usize = 48;
const FOLDS: usize = 4;

fn weight(row: usize) -> f64 {
    0.25 + (row % 7) as f64
}

fn table(seed: u64) -> Table {
    of_rows(ROWS, seed)
}

fn of_rows(rows: usize, seed: u64) -> Table {
    Table::new((rows, 6), 0.6, &[1.0, -0.5, 0.0, 0.3], seed)
        .with("w", weight)
        .with("fold", |row| row % FOLDS)
}

fn schema() -> Schema {
    Schema { weights: Some("w".into()), exclude: vec!["fold".into()], ..Schema::new("y") }
}

fn all_rows() -> Vec<usize> {
    (0..ROWS).collect()
}

#[test]
fn runners_up_with_weights_and_a_forced_term() {
    for table in (0..5).map(table) {
        let data = table.read(&Schema { include: vec!["x5".into()], ..schema() });
        let mut fits = Oracle { table: &table, weight }.fits(&all_rows());
        fits.retain(|fit| fit.columns.contains(&4));

        let options = Options { top: Some(3), models: Models::OfEachSize, ..Options::default() };
        let listed = select(&data, &options).unwrap().models;
        let of_size = |size| fits.iter().filter(move |fit| fit.columns.len() == size).take(3);
        let expected: Vec<(usize, &Fit)> =
            (1..=6).flat_map(|size| (1..).zip(of_size(size))).collect();
        assert_eq!(listed.len(), expected.len());
        for (model, (rank, fit)) in listed.iter().zip(expected) {
            assert_eq!(
                (model.rank, &model.terms, model.status),
                (rank, &fit.terms(), Status::Optimal)
            );
            assert_close(model.rss, fit.rss);
            assert_close(model.bic.unwrap(), fit.bic);
        }

        fits.sort_by(|a, b| a.bic.total_cmp(&b.bic));
        let best = select(&data, &Options { top: Some(5), ..Options::default() }).unwrap();
        assert!(best.models.iter().map(|m| m.terms.clone()).eq(fits[..5].iter().map(Fit::terms)));
        assert_close(best.selected.intercept, fits[0].coefficients[0]);
        for ((_, actual), &expected) in
            best.selected.coefficients.iter().zip(&fits[0].coefficients.as_slice()[1..])
        {
            assert_close(*actual, expected);
        }
    }
}

#[test]
fn folds_repeat_the_whole_search() {
    // The longer tables are condensed, which must not change the n of a fold's BIC.
    for table in (0..3).flat_map(|seed| [table(seed), of_rows(150, seed)]) {
        let data = table.read(&Schema { fold_column: Some("fold".into()), ..schema() });
        let (oracle, rows) = (Oracle { table: &table, weight }, Vec::from_iter(0..table.y.len()));
        let validation = select(&data, &Options::default()).unwrap().cross_validation.unwrap();
        assert_eq!((validation.folds.run, validation.folds.unproved), (FOLDS, 0));
        assert_close(
            validation.error.mse,
            oracle.cross_validated(&rows, FOLDS, |rows| oracle.by_bic(rows)),
        );

        let error = |size, rows: &[usize]| {
            oracle.cross_validated(rows, FOLDS, |rows| oracle.of_size(size, rows))
        };
        let by_cv = |rows: &[usize]| {
            let errors = (0..=6).map(|size| (error(size, rows), size));
            oracle.of_size(errors.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1, rows)
        };
        let result =
            select(&data, &Options { criterion: Some(Criterion::Cv), ..Options::default() })
                .unwrap();
        let sizes = &result.size_errors.as_ref().unwrap().sizes;
        assert_eq!(sizes.len(), 7);
        sizes.iter().for_each(|entry| assert_close(entry.error.mse, error(entry.size, &rows)));
        assert_eq!(result.selected.terms, by_cv(&rows).terms());
        assert_close(
            result.cross_validation.unwrap().error.mse,
            oracle.cross_validated(&rows, FOLDS, by_cv),
        );
    }
}

#[test]
fn a_fold_for_each_row_leaves_one_out() {
    let table = table(7);
    let oracle = Oracle { table: &table, weight };
    let options = Options { folds: Some(ROWS), models: Models::OfSize(2), ..Options::default() };
    let error = select(&table.read(&schema()), &options).unwrap().cross_validation.unwrap().error;
    assert_close(
        error.mse,
        oracle.cross_validated(&all_rows(), ROWS, |rows| oracle.of_size(2, rows)),
    );
}

#[test]
fn test_data_measure_every_listed_model_and_the_saved_one_agrees() {
    let (table, rows) = (table(9), all_rows());
    let (oracle, (training, held_out)) = (Oracle { table: &table, weight }, rows.split_at(30));
    let data = Dataset::read(table.csv(0..30).as_bytes(), &schema()).unwrap();
    let file = table.csv(30..ROWS);
    let test = NewData::read(file.as_bytes(), &data.encoding, data.test_reading()).unwrap();
    let options = Options { models: Models::OfEachSize, ..Options::default() };
    let result =
        select_with(&data, &options, &Extras { test: Some(&test), ..Extras::default() }).unwrap();
    for model in &result.models {
        let fit = oracle.of_size(model.size, training);
        assert_close(model.test_mse.unwrap(), oracle.error(&fit, held_out, held_out));
    }
    let expected = oracle.error(&oracle.by_bic(training), held_out, held_out);
    assert_close(result.test.unwrap().error.mse, expected);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    result.model.save(&path).unwrap();
    let loaded = Model::read(std::fs::File::open(path).unwrap()).unwrap();
    assert_eq!(loaded, result.model);
    let predictions = loaded.predict(file.as_bytes(), false).unwrap().predictions;
    let squares = held_out
        .iter()
        .zip(predictions)
        .map(|(&i, p)| weight(i) * (table.y[i] - p.unwrap()).powi(2));
    assert_close(squares.sum::<f64>() / held_out.iter().map(|&i| weight(i)).sum::<f64>(), expected);
}

#[test]
fn a_level_in_one_row_does_not_cost_a_fold_its_factor() {
    // The rare levels sort first and last, and have the effect of the level they are predicted as.
    let level = |row: usize| match row {
        0 => "a",
        1 => "z",
        _ => ["b", "c", "d"][row % 3],
    };
    for (rows, include) in [60, 600]
        .into_iter()
        .flat_map(|n| [(n, vec![]), (n, vec!["g".to_owned(), "rare".to_owned()])])
    {
        let mut table = Table::new((rows, 3), 0.0, &[], 1)
            .with("g", level)
            .with("rare", |row| u8::from(row == 5));
        table.y.iter_mut().enumerate().skip(2).for_each(|(row, y)| *y += 100.0 * (row % 3) as f64);

        let data = table.read(&Schema { include, ..Schema::new("y") });
        for criterion in [Criterion::Bic, Criterion::Cv] {
            let options =
                Options { criterion: Some(criterion), folds: Some(5), ..Options::default() };
            let error = select(&data, &options).unwrap().cross_validation.unwrap().error;
            assert!(error.mse < 2.0, "{error:?}");
        }
    }
}

#[test]
fn a_near_copy_is_named_as_the_stand_in() {
    let mut table = Table::new((100, 12), 0.0, &[1.0, 1.0], 3);
    table.x[11] = table.x[0].iter().zip(&table.x[11]).map(|(x, noise)| x + 0.05 * noise).collect();
    let result =
        select(&table.data(), &Options { assess: Some(200), ..Options::default() }).unwrap();
    let assessment = result.assessment.unwrap();
    let term = |name: &str| assessment.terms.iter().find(|term| term.term == name).unwrap();
    let (chosen, other) = if term("x1").selected { ("x1", "x12") } else { ("x12", "x1") };
    assert_eq!(term(chosen).stand_ins, [other]);
    assert!(term(chosen).frequency < 0.8 && term("x2").frequency == 1.0);
    let outside = assessment.terms.iter().filter(|term| !term.selected).map(|term| term.frequency);
    assert_close(assessment.false_picks, outside.sum());
}

#[test]
fn an_assessment_draws_noise_by_the_weights() {
    // A term whose t statistic is √ln n sits on the BIC's threshold, and is chosen half the time.
    let (n, weight) = (400, |row: usize| if row.is_multiple_of(2) { 100.0 } else { 1.0 });
    let mut table = Table::new((n, 1), 0.0, &[], 4).with("w", weight);
    table.y.iter_mut().enumerate().for_each(|(row, y)| *y /= f64::sqrt(weight(row)));
    let schema = Schema { weights: Some("w".into()), ..Schema::new("y") };
    let sized = Options { models: Models::OfSize(1), ..Options::default() };
    let fit = select(&table.read(&schema), &sized).unwrap().selected;
    let (slope, t) =
        (fit.coefficients[0].1, (fit.r_squared / (1.0 - fit.r_squared) * (n - 2) as f64).sqrt());
    let wanted = slope / t * 1.02 * (n as f64).ln().sqrt();
    (0..n).for_each(|row| table.y[row] += (wanted - slope) * table.x[0][row]);
    let options = Options { assess: Some(1000), ..Options::default() };
    let term = &select(&table.read(&schema), &options).unwrap().assessment.unwrap().terms[0];
    // Φ(0.02 √ln n) = 0.52, with a standard error of 0.016.
    assert!(term.selected && (term.frequency - 0.52).abs() < 0.07, "{term:?}");
}
