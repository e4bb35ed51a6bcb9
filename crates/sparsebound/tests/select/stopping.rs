//! Whatever stops a selection, it says what was not proved and what was not run.

use std::sync::Arc;

use sparsebound::Cancel;
use sparsebound::data::Schema;
use sparsebound::select::{
    Criterion, Extras, Models, Options, Progress, Selection, Status, select, select_with,
};

use crate::tables::Table;

/// Runs on one thread until `when` sees the progress that it waits for.
fn cancelled(table: &Table, options: &Options, when: fn(&Progress) -> bool) -> Selection {
    let cancel = Cancel::new();
    let flag = cancel.clone();
    let progress = Arc::new(move |progress: &Progress| {
        if when(progress) {
            flag.cancel();
        }
    });
    let extras = Extras { cancel: Some(cancel), progress: Some(progress), test: None };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
    pool.install(|| select_with(&table.data(), options, &extras)).expect("a result")
}

#[track_caller]
fn assert_says(selection: &Selection, words: &str) {
    let text = format!("{}\n{selection}", selection.notes.join("\n"));
    assert!(text.contains(words), "{text}\ndoes not say {words:?}");
}

#[test]
fn an_interrupted_search_gives_its_best_and_a_bound() {
    let options = Options { models: Models::OfSize(40), ..Options::default() };
    let searching =
        |p: &Progress| matches!(p, Progress::Search { best, bound, .. } if bound < best);
    let result = cancelled(&Table::new((200, 150), 0.5, &[], 0), &options, searching);
    assert_eq!((result.status, result.selected.size), (Status::Interrupted, 40));
    assert!(
        0.0 < result.selected.rss_lower_bound
            && result.selected.rss_lower_bound < result.selected.rss
    );
    assert_says(&result, "Not proved: the run was interrupted");
}

#[test]
fn an_interrupt_before_any_fold_still_leaves_a_model() {
    let options = Options { criterion: Some(Criterion::Cv), ..Options::default() };
    let result = cancelled(&Table::new((400, 200), 0.5, &[3.0], 0), &options, |_| true);
    assert_eq!((result.selected.status, result.criterion), (Status::Interrupted, Criterion::Bic));
    assert_eq!(result.selected.terms[0], "x1");
}

#[test]
fn folds_and_repeats_that_were_not_run_are_counted() {
    let table = Table::new((50, 8), 0.0, &[0.0, 0.0, 0.0, 0.0, 0.0, 3.0], 0);
    let third = |progress: &Progress| matches!(progress, Progress::Repeats { done: 3, .. });
    let result = cancelled(&table, &Options { assess: Some(20), ..Options::default() }, third);
    assert_eq!((result.status, result.selected.status), (Status::Interrupted, Status::Optimal));
    assert_eq!(result.assessment.as_ref().unwrap().repeats.run, 3);
    assert_says(&result, "Of the 20 repeats of the assessment, 17 were not run");

    let options = Options { criterion: Some(Criterion::Cv), ..Options::default() };
    let result = cancelled(&table, &options, third);
    assert_eq!(result.selected.status, Status::Interrupted);
    assert!(result.selected.terms.contains(&"x6".to_owned()), "{result}");
    assert_says(&result, "Of the 10 folds that chose the size, 7 were not run");
}

#[test]
fn with_no_time_there_is_still_a_model() {
    let options = Options {
        criterion: Some(Criterion::Cv),
        folds: Some(5),
        assess: Some(9),
        time_limit: Some(0.0),
        ..Options::default()
    };
    let result = select(&Table::new((50, 8), 0.0, &[1.0], 0).data(), &options).unwrap();
    assert_eq!((result.status, result.criterion), (Status::TimeLimit, Criterion::Bic));
    assert!(result.cross_validation.is_none() && result.assessment.is_none());
    for words in ["stands in for cross-validation", "5 were not run", "9 were not run"] {
        assert_says(&result, words);
    }
}

#[test]
fn a_stopped_factorisation_leaves_the_forced_terms() {
    let table = Table::new((900, 500), 0.0, &[0.0, 5.0], 0);
    let options = Options { time_limit: Some(0.0), ..Options::default() };
    for include in [vec![], vec!["x2".to_owned()]] {
        let data = table.read(&Schema { include: include.clone(), ..Schema::new("y") });
        let result = select(&data, &options).unwrap();
        assert_eq!(
            (result.status, result.gap, &result.selected.terms),
            (Status::TimeLimit, 1.0, &include)
        );
        assert!(result.selected.coefficients.iter().all(|(_, slope)| (slope - 5.0).abs() < 0.2));
        assert_says(&result, "before the data were factorised");
    }
}

#[test]
fn a_gap_stops_early_with_a_true_bound() {
    let data = Table::new((80, 36), 0.7, &[], 2).data();
    let exact = Options { models: Models::OfSize(12), ..Options::default() };
    let proved = select(&data, &exact).unwrap();
    let loose = select(&data, &Options { gap: 0.1, ..exact }).unwrap();
    assert_eq!((proved.status, loose.status), (Status::Optimal, Status::WithinGap));
    assert!(loose.gap <= 0.1 && loose.nodes < proved.nodes);
    assert!(
        loose.selected.rss_lower_bound <= proved.selected.rss
            && 0.9 * loose.selected.rss <= proved.selected.rss
    );
}
