//! Awkward tables, one for each kind of fault, and their known answers.
//!
//! `cases/expected.json` comes from enumerating every subset in exact rational arithmetic; for
//! `wide`, in double precision with the ten best of each size recomputed exactly. Where subsets
//! tie it lists them all.

mod common;

use common::{assert_noted, assert_refused, case, number, select};
use serde_json::Value;

fn is_among(terms: &Value, subsets: &Value) -> bool {
    subsets.as_array().is_some_and(|subsets| subsets.contains(terms))
}

/// Checks every size, alone and together, and BIC's choice. Returns the run with all sizes.
fn check(name: &str, options: &str) -> Value {
    let expected: Value = serde_json::from_str(include_str!("cases/expected.json")).expect("JSON");
    let (expected, file) = (&expected[name], case(name));
    let sizes = expected["best"].as_array().expect("the case is listed");
    let all = select(&format!("{options} --all-sizes --threads 1"), &file);
    assert_eq!(all["status"], "optimal");
    assert_eq!(all["rows_used"], expected["rows_used"]);
    assert_eq!(all["models"].as_array().map(Vec::len), Some(sizes.len()));
    for (index, best) in sizes.iter().enumerate() {
        let alone = select(&format!("{options} --size {}", best["size"]), &file);
        let rss = number(&best["rss"]);
        let slack = match rss {
            0.0 => 1e-12 * number(&expected["tss"]),
            _ => rss * number(&expected["rss_rel_tol"]),
        };
        for model in [&all["models"][index], &alone["selected"], &alone["models"][0]] {
            assert!(is_among(&model["terms"], &best["subsets"]), "{model} is not {best}");
            assert!((number(&model["rss"]) - rss).abs() <= slack, "{model} is not {best}");
            assert!(number(&model["rss"]) >= 0.0 && number(&model["score"]).is_finite());
            assert_eq!(model["status"], "optimal");
        }
    }
    if let Some(subsets) = expected.get("bic_subsets") {
        let best = select(&format!("{options} --criterion bic"), &file);
        assert!(is_among(&best["selected"]["terms"], subsets), "{best}");
        assert_eq!((&best["status"], &best["selected"]), (&all["status"], &all["selected"]));
    }
    let threaded = select(&format!("{options} --all-sizes --threads 4"), &file);
    for index in 0..sizes.len() {
        assert_eq!(threaded["models"][index]["terms"], all["models"][index]["terms"]);
    }
    all
}

fn assert_no_column_is_doubted(result: &Value) {
    let notes = result["notes"].to_string();
    assert!(!notes.contains("dependent") && !notes.contains("constant"), "{notes}");
}

#[test]
fn linear_dependency() {
    assert_noted(&check("linear_dependency", ""), "a, b and total are linearly dependent");
    assert_refused("select - --response y --size 7", &case("linear_dependency"), &["rank 6"]);
    let args = "select - --response y --include a,b,total";
    assert_refused(args, &case("linear_dependency"), &["linearly dependent", "a, b and total"]);
}

#[test]
fn constant_and_duplicate() {
    let result = check("constant_and_duplicate", "");
    assert_noted(&result, "fixed and zeros are constant");
    assert_noted(&result, "x2_copy duplicates x2");
}

#[test]
fn factor_column() {
    let selected = &check("factor_column", "")["selected"];
    assert_eq!(&check("factor_column", "--factor region")["selected"], selected);
    // The intercept, x1, x3 and three for the four regions.
    let bic = 60.0 * (73.014_065_974_231_2_f64 / 60.0).ln() + 6.0 * 60_f64.ln();
    assert!((number(&selected["score"]) - bic).abs() < 1e-9);
    assert!(selected["coefficients"]["region=west"].is_number());
}

#[test]
fn missing_values() {
    assert_noted(&check("missing_values", "--drop-missing"), "5 of 36 rows dropped");
    let causes = ["missing value", "column x3", "row 4", "--drop-missing"];
    assert_refused("select - --response y", &case("missing_values"), &causes);
}

#[test]
fn infinite_cell() {
    for args in ["select - --response y", "select - --response y --drop-missing"] {
        assert_refused(args, &case("infinite_cell"), &["non-finite", "column x2", "row 13"]);
    }
}

#[test]
fn wide() {
    check("wide", "--max-size 3");
    let file = case("wide");
    assert_refused("select - --response y --size 40", &file, &["rank 39"]);
    assert_refused("select - --response y --criterion cp", &file, &["full model", "--sigma"]);
    let stopped = select("--size 15 --time-limit 0.2", &file);
    let model = &stopped["models"][0];
    assert_eq!(model["size"], 15);
    assert!(stopped["status"] == "time_limit" || stopped["status"] == "unproved");
    assert!(number(&model["rss_lower_bound"]) < number(&model["rss"]));
}

#[test]
fn extreme_scales() {
    assert_no_column_is_doubted(&check("extreme_scales", ""));
}

#[test]
fn ill_conditioned() {
    assert_no_column_is_doubted(&check("ill_conditioned", ""));
}

#[test]
fn perfect_fit() {
    let result = check("perfect_fit", "");
    assert_noted(&result, "The fit is exact from size 3");
    assert!((number(&result["selected"]["intercept"]) - 1.5).abs() < 1e-12);
    assert_refused("select - --response y --criterion cp", &case("perfect_fit"), &["--sigma"]);
    for criterion in ["aic", "ebic", "cp --sigma 0.1", "minimax --sigma 0.1"] {
        let selected =
            &select(&format!("--criterion {criterion}"), &case("perfect_fit"))["selected"];
        assert_eq!(selected["size"], 3, "{criterion}");
        assert!(number(&selected["score"]).is_finite());
        for (term, truth) in [("x2", 2.0), ("x5", -3.0), ("x7", 0.5)] {
            assert!((number(&selected["coefficients"][term]) - truth).abs() < 1e-12);
        }
    }
}

#[test]
fn greedy_trap() {
    check("greedy_trap", "");
}

#[test]
fn forced_in() {
    check("forced_in", "--include x1,x7");
    for (options, causes) in [
        ("--include x1,x7 --size 1", &["2 forced columns"][..]),
        ("--include x1,x7 --max-size 1", &["2 forced columns"]),
        ("--include x12", &["no column named x12"]),
        ("--include x1 --exclude x1", &["x1 is forced in", "excluded"]),
    ] {
        assert_refused(&format!("select - --response y {options}"), &case("forced_in"), causes);
    }
}
