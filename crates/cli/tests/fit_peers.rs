//! `fit` against glmnet, scikit-learn, sortedl1, skglm and numpy. `peers/write.py` made the answers.

mod common;

use std::iter;

use common::{fit, number};
use serde_json::Value;

const AGREEMENT: f64 = 1e-6;

fn numbers(list: &Value) -> impl Iterator<Item = f64> {
    list.as_array().expect("a list").iter().map(number)
}

#[track_caller]
fn assert_agrees(actual: f64, expected: f64, what: &str) {
    assert!(
        (actual - expected).abs() <= AGREEMENT * expected.abs(),
        "{what}: {actual} != {expected}"
    );
}

/// Checks the `count` cases of one source.
fn check(source: &str, count: usize, check_more: impl Fn(&Value, &Value, &dyn Fn(&str) -> Value)) {
    let expected: Value = serde_json::from_str(include_str!("peers/expected.json")).expect("JSON");
    let cases = expected["cases"].as_array().expect("a list").iter();
    let cases: Vec<_> = cases.filter(|case| case["source"] == source).collect();
    assert_eq!(cases.len(), count);
    for case in cases {
        let (file, options) = (&case["file"], case["options"].as_str().expect("text"));
        let table = if file == "tall" {
            include_str!("peers/tall.csv")
        } else {
            include_str!("peers/wide.csv")
        };
        // A gap bounds the square of the error in the coefficients.
        let gap = if options.contains("forward") { "" } else { "--gap 1e-13" };
        let with = |more: &str| fit(&format!("{options} {gap} {more}"), table);
        let result = with("");
        let [path, fits] = [&result["path"], &case["fits"]].map(|v| v.as_array().expect("a list"));
        assert_eq!(path.len(), fits.len(), "{file} {options}");
        for (point, fit) in iter::zip(path, fits) {
            assert_ne!(point["status"], "unconverged");
            for (column, expected) in numbers(fit).enumerate() {
                let actual = match column {
                    0 => number(&point["intercept"]),
                    _ => point["coefficients"].get(format!("x{column}")).map_or(0.0, number),
                };
                let what = format!("{file} {options}, point {}, x{column}", point["index"]);
                assert_agrees(actual, expected, &what);
            }
        }
        check_more(case, &result, &with);
    }
}

#[test]
fn fits_agree_with_glmnet() {
    check("glmnet", 16, |_, _, _| {});
}

#[test]
fn alphas_errors_and_choices_agree_with_cv_glmnet() {
    check("cv.glmnet", 4, |case, result, with| {
        for (key, pointer) in [("alphas", "alpha"), ("mse", "cv/mse"), ("standard_errors", "cv/se")]
        {
            for (index, expected) in numbers(&case[key]).enumerate() {
                let pointer = format!("/path/{index}/{pointer}");
                assert_agrees(
                    number(result.pointer(&pointer).expect("a value")),
                    expected,
                    &pointer,
                );
            }
        }
        assert_eq!(result["selected"]["index"], case["lowest"]);
        assert_eq!(with("--one-se")["selected"]["index"], case["one_se"]);
    });
}

#[test]
fn fits_agree_with_scikit_learn() {
    check("scikit-learn", 8, |_, _, _| {});
    check("scikit-learn and numpy", 2, |_, _, _| {});
}

#[test]
fn slope_agrees_with_sortedl1() {
    check("sortedl1", 6, |_, _, _| {});
}

#[test]
fn mcp_and_scad_agree_with_skglm_where_they_are_convex() {
    check("skglm", 4, |_, _, _| {});
}

#[test]
fn forward_selection_agrees_with_refitting_every_step() {
    check("numpy", 4, |_, _, _| {});
}
