//! What a path gives when it is cancelled, or has no room.

use std::sync::Arc;

use sparsebound::Cancel;
use sparsebound::data::{Dataset, Frame, Matrix, Schema};
use sparsebound::fit::{Extras, Fit, Options, Progress, Status, fit_with};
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
