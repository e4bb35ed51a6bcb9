//! The options, defaults and output of `sparsebound select`.

mod common;

use common::{assert_noted, assert_refused, case, command, number, run, select, stdout};
use serde_json::{Value, json};

#[track_caller]
fn assert_close(actual: &Value, expected: f64) {
    assert!((number(actual) - expected).abs() <= 1e-9 * expected.abs(), "{actual} != {expected}");
}

#[test]
fn each_criterion_minimises_its_formula() {
    let expected: Value = serde_json::from_str(include_str!("cases/expected.json")).unwrap();
    let expected = &expected["greedy_trap"];
    let rss =
        |k: usize| number(if k == 0 { &expected["tss"] } else { &expected["best"][k - 1]["rss"] });
    let (n, p) = (50.0_f64, 10.0);
    let variance = rss(10) / (n - p - 1.0);
    let c = |k: usize| k as f64 + 1.0;
    let bic = |k: usize| n * (rss(k) / n).ln() + c(k) * n.ln();
    let ln_choose = |k: usize| (1..=k).map(|i| ((p + 1.0) / i as f64 - 1.0).ln()).sum::<f64>();
    let ln_ratios = |k: usize| (1..=k).map(|i| (p / i as f64).ln()).sum::<f64>();
    let formulas: [(&str, &dyn Fn(usize) -> f64); 8] = [
        ("bic", &bic),
        ("aic", &|k| n * (rss(k) / n).ln() + 2.0 * c(k)),
        ("ebic", &|k| bic(k) + 2.0 * ln_choose(k)),
        ("ebic --ebic-gamma 0.25", &|k| bic(k) + 0.5 * ln_choose(k)),
        ("cp", &|k| rss(k) / variance + 2.0 * c(k) - n),
        ("cp --sigma 40", &|k| rss(k) / 1600.0 + 2.0 * c(k) - n),
        ("minimax", &|k| rss(k) / variance + 2.1 * ln_ratios(k)),
        ("minimax --sigma 0.5 --gamma 9", &|k| rss(k) / 0.25 + 9.0 * ln_ratios(k)),
    ];
    for (criterion, score) in formulas {
        let size = (0..=10).min_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap();
        let result = select(&format!("--criterion {criterion}"), &case("greedy_trap"));
        assert_eq!(result["selected"]["size"], size, "{criterion}");
        assert_close(&result["selected"]["score"], score(size));
    }
}

#[test]
fn json_has_the_promised_fields() {
    let result = select("--all-sizes --max-size 4 --sigma 2", &case("greedy_trap"));
    for (field, value) in [("criterion", json!("bic")), ("max_size", json!(4)), ("gap", json!(0.0))]
    {
        assert_eq!(result[field], value);
    }
    assert!(result["nodes"].is_u64());
    assert!(
        number(&result["seconds"]["read"]) > 0.0 && number(&result["seconds"]["compute"]) > 0.0
    );
    for (index, near_best) in [false, true, true, false].into_iter().enumerate() {
        let model = &result["models"][index];
        assert_eq!((&model["rank"], &model["near_best"]), (&json!(1), &json!(near_best)));
        assert_close(&model["rss_lower_bound"], number(&model["rss"]));
    }
    assert_noted(&result, "Sigma was given, but the BIC does not use it");
    // 2 · 10 · Q(√ln 50) = 0.479.
    assert_noted(&result, "about 0.48 terms");
}

#[test]
fn a_binding_cap_is_reported() {
    assert_noted(&select("--max-size 1", &case("greedy_trap")), "The cap on the size, 1, decided");
}

#[test]
fn a_factor_that_uses_up_the_rows_is_reported() {
    let rows: String =
        (0..12).map(|row| format!("{},{}.{row}\n", row % 9, 100 * (row % 9))).collect();
    let file = format!("g,y\n{rows}");
    assert_noted(&select("--factor g", &file), "at most 6 columns");
    assert_noted(&select("--factor g", &file), "rules out g");
    assert_noted(&select("--factor g --max-columns 8", &file), "8 columns for 12 rows");
}

#[test]
fn defaults_change_just_past_half_as_many_terms_as_rows() {
    let result =
        |p: usize| select("", &stdout(&format!("generate --n 24 --p {p} --s 1 --a 20"), ""));
    let (narrow, wide) = (result(12), result(13));
    assert_eq!((&narrow["criterion"], &narrow["max_size"]), (&json!("bic"), &json!(12)));
    // 24 / ln 13 = 9.4.
    assert_eq!((&wide["criterion"], &wide["max_size"]), (&json!("ebic"), &json!(9)));
    assert_noted(&wide, "capped at n / ln p = 9");
}

#[test]
fn wide_noise_selects_next_to_nothing() {
    let size = |seed| {
        let noise = stdout(&format!("generate --n 50 --p 150 --s 0 --seed {seed}"), "");
        number(&select("", &noise)["selected"]["size"])
    };
    assert!((0..20).map(size).sum::<f64>() / 20.0 < 0.5);
}

#[test]
fn the_pilot_takes_sigma_from_its_own_residuals() {
    let data = stdout("generate --n 100 --p 300 --s 3 --a 10 --sigma 2", "");
    let truth = select("--size 3 --time-limit 0.2", &data);
    assert_eq!(truth["selected"]["terms"], json!(["x1", "x2", "x3"]));
    let result = select("--criterion minimax", &data);
    assert_noted(&result, "estimated from the pilot model");
    assert_close(&result["sigma"], (number(&truth["selected"]["rss"]) / 96.0).sqrt());
}

#[test]
fn without_an_intercept_the_line_goes_through_the_origin() {
    let selected = &select("--no-intercept --size 1", "x,y\n1,3\n2,3\n3,4\n")["selected"];
    assert_eq!(selected["intercept"], 0.0);
    assert_close(&selected["coefficients"]["x"], 21.0 / 14.0);
    assert_close(&selected["score"], 3.0 * (2.5_f64 / 3.0).ln() + 3_f64.ln());
}

#[test]
fn excluded_names_match_whole_and_may_be_quoted() {
    let file = case("greedy_trap").replacen("x4", "\"x,4\"", 1);
    let result = select("--exclude x1,\"x,4\" --exclude x2 --size 7", &file);
    assert_eq!(result["selected"]["terms"], json!(["x3", "x5", "x6", "x7", "x8", "x9", "x10"]));
}

#[test]
fn text_says_what_is_proved_and_keeps_names_harmless() {
    let file = case("greedy_trap").replacen("x4", "x\u{1b}[2J", 1);
    let output = run("select - --response y --all-sizes", &file);
    let (result, notes) = (String::from_utf8_lossy(&output.stdout), output.stderr);
    assert!(result.ends_with("Proved optimal: no model up to size 10 has a lower BIC.\n"));
    assert!(result.contains(r"x\u{1b}[2J  x9") && !result.contains('\u{1b}'));
    assert!(notes.starts_with(b"note: "));
    let stopped = stdout("select - --response y --size 15 --time-limit 0", &case("wide"));
    assert!(stopped.contains("Not proved") && !stopped.contains("optimal"), "{stopped}");
}

#[test]
fn a_closed_pipe_ends_cleanly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut select = command("select tests/cases/greedy_trap.csv --response y");
    let status = select.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
    assert_eq!(status.code(), Some(0));
}

#[test]
fn bad_options_name_their_cause() {
    for (options, cause) in [
        ("--exclude regoin", "did you mean region?"),
        ("--exclude y", "y is the response"),
        ("--exclude x1,x2,x3,x4,region", "no candidate"),
        ("--size 3 --max-size 2", "above the maximum"),
        ("--size 2 --all-sizes", "--all-sizes"),
        ("--size 1e18", "rank"),
        ("--size -1", "whole number"),
        ("--sigma 0", "sigma"),
        ("--criterion cp --sigma 1e-300", "sigma must be large enough"),
        ("--gamma nan", "gamma"),
        ("--ebic-gamma -1", "gamma"),
        ("--time-limit nan", "time limit"),
        ("--gap 1", "the gap"),
        ("--top 0", "top models"),
        ("--top 1e9", "1000"),
        ("--assess 1e9", "repeats"),
        ("--folds 1", "2 folds"),
        ("--folds 61", "60 rows"),
        ("--fold-column region --folds 5", "has 4"),
        ("--weights x1", "cannot be negative"),
        ("--test tests/cases/greedy_trap.csv", "in the test data: there is no column named region"),
        ("--test -", "standard input"),
    ] {
        assert_refused(
            &format!("select - --response y {options}"),
            &case("factor_column"),
            &[cause],
        );
    }
    assert_refused("select absent.csv --response y", "", &["absent.csv"]);
}

#[test]
fn the_table_has_sizes_down_and_terms_across() {
    let text = stdout("select - --response y --all-sizes --max-size 3", &case("greedy_trap"));
    let table = "size  x2  x4  x9  x5\n   1  *\n   2      *   *\n   3      *   *   *\n";
    assert!(text.starts_with(table), "{text}");
}

#[test]
fn an_unseen_level_in_the_test_data_matters_only_to_models_that_use_it() {
    let file = case("factor_column").replacen("west", "moon", 1);
    let args = "select tests/cases/factor_column.csv --response y --test -";
    assert_refused(args, &file, &["test data", "\"moon\" in column region"]);
    let text = stdout(&format!("{args} --include x1 --size 1"), &file);
    assert!(text.contains("Error on 60 test rows"), "{text}");
}

#[test]
fn the_plot_and_the_report_keep_names_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let [plot, report] = ["plot.svg", "report.html"].map(|name| folder.path().join(name));
    let file = case("greedy_trap").replacen("x4", "<b>&", 1);
    let result = select(&format!("--plot {} --report {}", plot.display(), report.display()), &file);
    assert_eq!(result["assessment"]["repeats"]["run"], 100);
    assert_eq!(result["models"].as_array().map(Vec::len), Some(1));
    let [plot, report] = [plot, report].map(|path| std::fs::read_to_string(path).unwrap());
    for drawn in [&plot, &report] {
        // x2 is in the best model of size 1, but not in the selected one.
        assert!(
            drawn.contains("&lt;b&gt;&amp;") && !drawn.contains("<b>") && drawn.contains(">x2<")
        );
    }
    assert!(report.contains("<svg") && report.contains("How far to trust the choice"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_prints_the_best_so_far_and_exits_with_130() {
    use std::process::{Command, Stdio};

    let folder = tempfile::tempdir().unwrap();
    let [data, model] =
        ["data.csv", "model.json"].map(|n| folder.path().join(n).display().to_string());
    stdout(&format!("generate --n 200 --p 150 --s 0 --out {data}"), "");
    let mut select =
        command(&format!("select {data} --response y --size 40 --json --save {model}"));
    let child = select.stdout(Stdio::piped()).spawn().unwrap();
    // The model's temporary file appears once the handler is in place.
    let staged = (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        folder.path().read_dir().unwrap().count() == 2
    });
    let kill = Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status();
    let output = child.wait_with_output().unwrap();
    assert!(staged && kill.unwrap().success());
    assert_eq!(output.status.code(), Some(130));
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (&result["status"], &result["selected"]["size"]),
        (&json!("interrupted"), &json!(40))
    );
    assert!(number(&result["selected"]["rss_lower_bound"]) < number(&result["selected"]["rss"]));
    assert!(std::fs::read_to_string(model).unwrap().contains("interrupted"));
}

#[test]
fn a_fold_whose_other_rows_are_constant_is_predicted_by_that_constant() {
    // The last fold is predicted as 2, missing by 0 and 4. The others get the mean 3, missing by 1.
    let table = "x,k,y\n1,a,2\n2,a,2\n3,b,2\n4,b,2\n5,c,2\n6,c,6\n";
    let result = select("--fold-column k --size 0", table);
    assert_close(&result["cross_validation"]["mse"], 20.0 / 6.0);
    let result = select("--fold-column k --criterion cv", table);
    assert_close(&result["size_errors"]["sizes"][0]["mse"], 20.0 / 6.0);
    assert_eq!(result["cross_validation"]["folds"]["run"], 3);
}
