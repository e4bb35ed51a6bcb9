//! `select --ridge` and `--l0`, on orthogonal columns, where the answers have a closed form.

mod common;

use approx::assert_relative_eq;
use common::{assert_refused, case, number, select};
use serde_json::json;

/// `y = 10 + 3a + 2(b/5) + 0.5c + abc`, for all eight signs. So each term takes `8β²/(1 + L)` off a
/// total sum of squares of 114, and its coefficient shrinks by `1 + L`.
fn factorial() -> String {
    let row = |i: u32| {
        let [a, b, c] = [1, 2, 4].map(|bit| if i & bit == 0 { -1.0 } else { 1.0 });
        format!("{a},{},{c},{}\n", 5.0 * b, 10.0 + 3.0 * a + 2.0 * b + 0.5 * c + a * b * c)
    };
    "a,b,c,y\n".to_owned() + &(0..8).map(row).collect::<String>()
}

#[test]
fn the_score_is_the_sum_that_was_minimised() {
    for (options, terms, rss, score) in [
        ("--l0 3", json!(["a", "b"]), 10.0, 16.0),
        ("--ridge 1 --l0 3", json!(["a", "b"]), 62.0, 68.0),
        ("--ridge 1 --l0 20", json!(["a"]), 78.0, 98.0),
        ("--ridge 1 --size 3", json!(["a", "b", "c"]), 61.0, 61.0),
        ("--ridge 3 --max-size 1", json!(["a"]), 96.0, 96.0),
    ] {
        let result = select(options, &factorial());
        assert_eq!([&result["status"], &result["criterion"]], ["optimal", "l0"]);
        assert_eq!(result["selected"]["terms"], terms, "{options}");
        assert_relative_eq!(number(&result["selected"]["rss"]), rss, max_relative = 1e-12);
        assert_relative_eq!(number(&result["selected"]["score"]), score, max_relative = 1e-12);
    }
}

#[test]
fn coefficients_shrink_in_their_own_units_and_r_squared_has_no_penalty() {
    let selected = &select("--ridge 1 --size 2", &factorial())["selected"];
    assert_relative_eq!(number(&selected["coefficients"]["a"]), 1.5, max_relative = 1e-12);
    assert_relative_eq!(number(&selected["coefficients"]["b"]), 0.2, max_relative = 1e-12);
    assert_relative_eq!(number(&selected["intercept"]), 10.0, max_relative = 1e-12);
    assert_relative_eq!(number(&selected["r_squared"]), 1.0 - 36.0 / 114.0, max_relative = 1e-12);
    assert!(selected["bic"].is_null());
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    for (options, cause) in [
        ("--ridge 1", "would keep every term"),
        ("--ridge 1 --criterion bic", "BIC does not allow for a ridge"),
        ("--l0 1 --criterion aic", "criterion of its own"),
        ("--ridge -1 --size 1", "ridge"),
        ("--l0 NaN", "l0"),
        ("--l0 1e308 --include a,b", "1e300"),
    ] {
        assert_refused(&format!("select - --response y {options}"), &factorial(), &[cause]);
    }
}

#[test]
fn a_ridge_and_a_charge_are_minimised_over_every_size() {
    // Each of these 15 orthogonal columns takes 16/2 off an RSS of 240, and n / ln p is under 6.
    let row = |i: u32| {
        let signs = (1..16).map(|j| if (i & j).count_ones().is_multiple_of(2) { 1 } else { -1 });
        signs.clone().map(|sign| format!("{sign},")).collect::<String>()
            + &format!("{}\n", signs.sum::<i32>())
    };
    let header: String = (1..16).map(|j| format!("x{j},")).collect();
    let table = header + "y\n" + &(0..16).map(row).collect::<String>();
    for (options, listed) in [("", 1), ("--all-sizes", 5)] {
        let result = select(&format!("--ridge 1 --l0 7 {options}"), &table);
        assert_eq!(result["status"], "optimal");
        assert_eq!(result["models"].as_array().unwrap().len(), listed);
        assert_relative_eq!(number(&result["selected"]["score"]), 225.0, max_relative = 1e-12);
    }
}

#[test]
fn a_ridge_lets_the_folds_of_a_wide_table_be_proved() {
    let result = select("--ridge 0.05 --criterion cv --folds 2 --max-size 4", &case("wide"));
    assert_eq!(result["size_errors"]["folds"]["unproved"], 0);
}
