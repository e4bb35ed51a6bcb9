//! What a path gives when it is cancelled, has no room, or has very many rows.

use std::sync::Arc;

use sparsebound::Cancel;
use sparsebound::data::{Dataset, Frame, Matrix, Schema};
use sparsebound::fit::{Extras, Fit, Options, Progress, Status, fit, fit_with};
use sparsebound::generate::{Coefficients, Recipe, Regression, generate};

/// A cross-validated and assessed fit, cancelled at the first progress that is `enough`.
fn cancelled(enough: fn(&Progress) -> bool) -> Fit {
    let signal = Recipe::new(Coefficients::Given(vec![0.0, 2.0, 0.0, -1.0]));
    let recipe = Recipe { regression: Some(Regression::new(50)), ..signal };
    let mut file = Vec::new();
    generate(&recipe).expect("a recipe").write_data(&mut file).expect("room");
    let data = Dataset::read(file.as_slice(), &Schema::new("y")).expect("a table");
    let cancel = Cancel::new();
    let flag = cancel.clone();
    let progress = move |progress: &Progress| {
        if enough(progress) {
            flag.cancel();
        }
    };
    let extras = Extras { test: None, cancel: Some(cancel), progress: Some(Arc::new(progress)) };
    let options = Options { assess: Some(1000), ..Options::default() };
    let result = fit_with(&data, &options, &extras).expect("a result");
    assert_eq!(result.status, Status::Interrupted);
    assert!(
        result.to_string().contains("Not finished") && result.page().to_html().contains("<svg")
    );
    result
}

#[test]
fn before_the_first_point_there_is_nothing() {
    let result = cancelled(|_| true);
    assert!(result.path.is_empty() && result.model.is_none());
}

#[test]
fn in_the_folds_the_path_is_kept_but_nothing_is_selected() {
    let result = cancelled(|progress| progress.to_string().contains("fold"));
    assert!(result.path.len() == 100 && result.selected.is_none());
    assert_eq!(result.folds.map(|folds| (folds.asked, folds.run)), Some((10, 0)));
}

#[test]
fn in_the_assessment_the_model_and_the_finished_repeats_are_kept() {
    let result = cancelled(|progress| matches!(progress, Progress::Repeats { done: 3, .. }));
    assert!(result.model.is_some());
    assert!(result.assessment.is_some_and(|found| (3..1000).contains(&found.repeats.run)));
}

#[test]
fn a_path_that_no_memory_could_hold_is_refused_at_once() {
    let columns = 1_000_000;
    let x = Vec::from_iter((0..2 * columns).map(|index| index as f64));
    let frame = Frame::new((0..columns).map(|j| format!("x{j}")), Matrix::new(2, columns, x));
    let frame = frame.with_column("y", &[0.0, 1.0]).expect("two rows");
    let data = Dataset::from_frame(frame, &Schema::new("y"), &Cancel::new()).expect("a table");
    let options = Options { l1_ratio: Some(0.0), points: Some(100_000), ..Options::default() };
    let refusal = fit_with(&data, &options, &Extras::default()).expect_err("2.4 TB");
    assert!(refusal.to_string().contains("fewer points"));
}

/// One column whose mean is 0 and mean square 1 in each of three folds, and a response.
fn in_three_folds(rows: usize, response: impl Fn(usize, f64) -> f64) -> Dataset<'static> {
    let line = |row: usize| {
        let x = [1.0, -1.0][row / 3 % 2];
        format!("{x},{},{}\n", row % 3, response(row, x))
    };
    let file = "x,fold,y\n".to_owned() + &(0..rows).map(line).collect::<String>();
    let schema = Schema { fold_column: Some("fold".into()), ..Schema::new("y") };
    Dataset::read(file.as_bytes(), &schema).expect("a table")
}

#[test]
fn the_folds_of_many_rows_have_the_errors_worked_out_by_hand() {
    // The folds have slopes 1, 2 and 3, and residuals of 1 that nothing explains.
    let data = in_three_folds(1200, |row, x| (1 + row % 3) as f64 * x + [1.0, -1.0][row / 6 % 2]);
    let result = fit(&data, &Options { alpha: vec![0.25], ..Options::default() }).expect("a fit");
    // The other folds give slopes of 2.5, 2 and 1.5, each less alpha.
    let expected = 1.0 + (1.25_f64.powi(2) + 0.25_f64.powi(2) + 1.75_f64.powi(2)) / 3.0;
    assert!((result.path[0].cv.expect("folds").mse - expected).abs() < 1e-12);
}

#[test]
fn an_assessment_of_many_rows_picks_a_term_as_often_as_theory_says() {
    // The fit has slope 0.05 and sigma 1. A repeat keeps it if its estimate, of standard deviation
    // 1/√1200, is above alpha: by Φ(−0.03 √1200) = 0.149, with a standard error of 0.008.
    let data = in_three_folds(1200, |row, x| 0.13 * x + [1.0, -1.0][row / 6 % 2]);
    let options = Options { alpha: vec![0.08], assess: Some(2000), ..Options::default() };
    let assessment = fit(&data, &options).expect("a fit").assessment.expect("repeats");
    assert!((assessment.terms[0].frequency - 0.149).abs() < 0.035, "{assessment:?}");
}
