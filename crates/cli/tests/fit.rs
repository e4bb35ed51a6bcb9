//! `fit` as it is run: its choices, its outputs and its refusals.

mod common;

use std::fs;

use approx::assert_relative_eq;
use common::{assert_noted, assert_refused, case, fit, number, run, stdout};
use serde_json::{Value, json};

const TALL: &str = include_str!("peers/tall.csv");
const PENALTIES: [&str; 6] = ["lasso", "relaxed", "slope", "mcp", "scad", "forward"];

fn tall(options: &str) -> Value {
    fit(&format!("--exclude w,fold {options}"), TALL)
}

fn text(options: &str) -> String {
    stdout(&format!("fit - --response y --exclude w,fold {options}"), TALL)
}

fn path(result: &Value) -> &[Value] {
    result["path"].as_array().expect("a path")
}

fn responses(table: &str) -> impl Iterator<Item = f64> {
    table.lines().skip(1).map(|row| row.rsplit(',').next().and_then(|y| y.parse().ok()).expect("y"))
}

#[test]
fn by_default_there_is_a_path_of_100_points_and_no_choice() {
    for (penalty, status) in
        PENALTIES.into_iter().zip(["converged"; 3].into_iter().chain(["stationary"; 2]))
    {
        let result = tall(&format!("--penalty {penalty}"));
        assert_eq!((path(&result).len(), &result["status"]), (100, &json!(status)), "{penalty}");
        assert!(result["selected"].is_null() && result["chosen_by"].is_null());
        assert_eq!([0, 99].map(|point| &path(&result)[point]["size"]), [0, 8]);
        assert_eq!(result["gap"].as_f64().is_some_and(|gap| gap <= 1e-8), status == "converged");
    }
    let forward = tall("--penalty forward");
    assert_eq!((path(&forward).len(), &forward["status"]), (9, &json!("greedy")));
}

#[test]
fn the_text_of_a_long_path_is_short() {
    let shown = text("--points 1000");
    assert!(shown.lines().count() < 20 && shown.contains("12 of 1000 points"), "{shown}");
    let shown = text("--interactions --squares --l1-ratio 0 --folds 4");
    assert!(shown.contains("40 of 44") && shown.contains("likely too low"), "{shown}");
}

#[test]
fn one_alpha_or_size_selects_its_fit() {
    let listed = tall("--alpha 0.1,1,0.3,1");
    assert_eq!(Vec::from_iter(path(&listed).iter().map(|p| &p["alpha"])), [1.0, 0.3, 0.1]);
    assert!(listed["selected"].is_null());
    let one = tall("--alpha 0.3 --folds 5");
    assert_eq!(
        (&one["chosen_by"], &one["selected"]["terms"]),
        (&json!("alpha"), &listed["path"][1]["terms"])
    );
    assert!(number(&one["selected"]["cv"]["mse"]) > number(&one["selected"]["rss"]) / 81.0);

    let step = &tall("--penalty forward --size 3 --include x8")["selected"];
    assert_eq!(step["terms"], json!(["x1", "x2", "x8"]));
}

#[test]
fn the_figures_are_those_of_the_coefficients() {
    let selected = &tall("--alpha 0.2 --l1-ratio 0.5 --no-standardize")["selected"];
    let b = |j: usize| selected["coefficients"].get(format!("x{}", j + 1)).map_or(0.0, number);
    let residual = |row: &str| {
        let cells: Vec<f64> = row.split(',').map(|cell| cell.parse().expect("a number")).collect();
        cells[10] - number(&selected["intercept"]) - (0..8).map(|j| b(j) * cells[j]).sum::<f64>()
    };
    let rss: f64 = TALL.lines().skip(1).map(|row| residual(row).powi(2)).sum();
    let penalty: f64 = (0..8).map(|j| 0.2 * (0.5 * b(j).abs() + 0.25 * b(j) * b(j))).sum();
    let mean = responses(TALL).sum::<f64>() / 81.0;
    let total: f64 = responses(TALL).map(|y| (y - mean).powi(2)).sum();
    let freedom = 80.0 - number(&selected["size"]);
    for (key, expected) in [
        ("rss", rss),
        ("objective", rss / 162.0 + penalty),
        ("r_squared", 1.0 - rss / total),
        ("residual_sd", (rss / freedom).sqrt()),
    ] {
        assert_relative_eq!(number(&selected[key]), expected, max_relative = 1e-12);
    }
}

#[test]
fn a_saved_model_predicts_what_the_test_measured() {
    let folder = tempfile::tempdir().expect("a folder");
    let [model, test] = ["model.json", "test.csv"].map(|name| folder.path().join(name));
    let table = case("factor_column");
    let rows: Vec<&str> = table.lines().collect();
    let (training, held_out) =
        (rows[..41].join("\n"), [&rows[..1], &rows[41..]].concat().join("\n"));
    fs::write(&test, &held_out).expect("room");
    for penalty in PENALTIES {
        let (model, test) = (model.display(), test.display());
        let options = format!("--penalty {penalty} --squares --save {model} --test {test}");
        let result = fit(&options, &training);
        assert_noted(&result, "cross-validation in 10 folds chooses it");
        assert!(number(&result["selected"]["size"]) > 0.0);
        let predicted = stdout(&format!("predict {model} - --json"), &held_out);
        let predicted: Value = serde_json::from_str(&predicted).expect("JSON");
        let errors = (0..)
            .zip(responses(&held_out))
            .map(|(row, y)| y - number(&predicted["predictions"][row]));
        let mse = errors.map(|error| error * error).sum::<f64>() / 20.0;
        assert_relative_eq!(number(&result["test"]["mse"]), mse, max_relative = 1e-12);
        assert!(path(&result).iter().all(|point| point["test_mse"].is_number()));
    }
}

#[test]
fn the_default_path_fades_out_its_ridge_in_any_unit_of_the_response() {
    let unpenalised = number(&tall("--penalty forward --size 8")["selected"]["r_squared"]);
    for (unit, ratio) in [(-6, 0.0), (0, 0.0), (6, 0.0), (0, 0.5), (6, 0.5)] {
        let (header, rows) = TALL.split_once('\n').expect("a header");
        let table = format!("{header}\n{}", rows.replace('\n', &format!("e{unit}\n")));
        let result = fit(&format!("--exclude w,fold --l1-ratio {ratio}"), &table);
        let [first, last] = [0, 99].map(|point| number(&path(&result)[point]["r_squared"]));
        assert!(first < 0.01 && unpenalised - last < 1e-5, "1e{unit}, {ratio}: {first} to {last}");
    }
}

#[test]
fn the_smallest_tables_give_a_model() {
    for table in ["x,y\n1,2\n2,5\n", "x,z,y\n1,0,2\n2,0,2\n3,1,7\n", "x,y\n1,2\n1,3\n1,5\n"] {
        for penalty in PENALTIES {
            let result = fit(&format!("--penalty {penalty} --one-se"), table);
            assert!(result["selected"]["intercept"].is_number(), "{penalty}: {result}");
        }
    }
}

#[test]
fn neither_threads_nor_the_order_of_the_rows_change_the_choice() {
    let options = "--exclude w,fold --folds 5 --assess 10";
    let mut rows: Vec<&str> = TALL.lines().collect();
    rows[1..].reverse();
    let one = fit(&format!("{options} --threads 1"), TALL);
    let other = fit(&format!("{options} --threads 3"), &rows.join("\n"));
    let error = |result: &Value| number(&result["selected"]["cv"]["mse"]);
    assert_relative_eq!(error(&one), error(&other), max_relative = 1e-9);
    assert_eq!(one["assessment"]["terms"], other["assessment"]["terms"]);
    assert!((error(&one) - error(&fit(&format!("{options} --seed 1"), TALL))).abs() > 1e-6);
}

#[test]
fn an_assessment_repeats_the_choice() {
    let assessment = &tall("--penalty forward --size 2 --assess 30")["assessment"];
    assert_eq!(
        (&assessment["repeats"]["run"], &assessment["same_model"]),
        (&json!(30), &json!(1.0))
    );
    // The Lasso at its lowest CV error keeps weak terms, which come and go.
    let assessment = &tall("--assess 30")["assessment"];
    assert!(number(&assessment["same_model"]) < 0.9 && assessment["terms"][0]["frequency"] == 1.0);
}

#[test]
fn a_loose_fit_says_so() {
    let options = "--alpha 0.3,0.1,0.03,0.01 --gap 1e-300 --folds 4";
    let result = tall(options);
    assert_eq!([&result["status"], &result["folds"]["status"]], ["unconverged"; 2]);
    for point in path(&result) {
        assert_eq!(point["status"] == "converged", number(&point["duality_gap"]) <= 1e-300);
    }
    let shown = text(options);
    assert!(shown.contains("NOT CONVERGED") && !shown.contains("Converged"), "{shown}");
}

#[test]
fn a_stopped_fit_selects_nothing_and_keeps_an_old_model() {
    let result = tall("--alpha 0.1 --time-limit 0");
    assert!(result["status"] == "time_limit" && result["selected"].is_null());
    assert!(text("--time-limit 0").contains("Not finished"));

    let folder = tempfile::tempdir().expect("a folder");
    let [model, report] = ["model.json", "report.html"].map(|name| folder.path().join(name));
    fs::write(&model, "old").expect("room");
    let files = format!("--save {} --report {}", model.display(), report.display());
    let output = run(&format!("fit - --response y --time-limit 0 {files}"), TALL);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("before a model was selected"));
    assert_eq!(fs::read_to_string(model).expect("the old file"), "old");
    assert!(fs::read_to_string(report).expect("a report").contains("time ran out"));
}

#[test]
fn notes_name_constant_columns_and_a_path_that_ends_too_soon() {
    let result = fit("", "a,b,y\n1,7,2\n2,7,5\n3,7,4\n");
    assert_noted(&result, "b is constant");
    assert_eq!(result["candidates"], 1);
    assert_noted(&tall("--folds 4 --min-ratio 0.5"), "lowest at the end of the path");
    assert_noted(&tall("--folds 4 --penalty forward --max-size 1"), "a larger size may do better");
    assert_eq!(tall("--folds 4")["notes"], json!([]));
    assert_eq!(fit("--folds 4 --penalty forward", &case("perfect_fit"))["notes"], json!([]));
}

#[test]
fn the_plot_and_the_report_keep_names_as_text() {
    let folder = tempfile::tempdir().expect("a folder");
    let files = ["plot.svg", "report.html"].map(|name| folder.path().join(name));
    let options =
        format!("--folds 4 --plot {} --report {}", files[0].display(), files[1].display());
    fit(&options, &TALL.replacen("x1", "<script>", 1));
    for markup in files.map(|file| fs::read_to_string(file).expect("a file")) {
        assert!(markup.contains(">&lt;script&gt;<") && !markup.contains("<script>"));
        assert!(markup.contains(">CV error<") && markup.contains("selected: size"));
    }
}

#[test]
fn options_that_do_not_apply_or_are_out_of_range_are_refused() {
    for (options, cause) in [
        ("--penalty slope --l1-ratio 0.5", "an l1 ratio does not apply to SLOPE"),
        ("--level 0.2", "a level does not apply to the Lasso"),
        ("--penalty relaxed --concavity 3", "a concavity does not apply"),
        ("--penalty mcp --blend 0", "a blend does not apply"),
        ("--size 2", "a size does not apply"),
        ("--penalty forward --alpha 1", "alpha does not apply to forward"),
        ("--penalty forward --gap 0.1", "a gap does not apply"),
        ("--penalty forward --points 3", "a number of points does not apply"),
        ("--penalty forward --no-standardize", "not standardizing does not apply"),
        ("--alpha 1,2 --min-ratio 0.1", "does not apply to alphas that are given"),
        ("--alpha 1 --max-size 3", "a maximum size does not apply"),
        ("--alpha 1 --one-se", "rule does not apply"),
        ("--alpha 1,nan", "alpha must be finite and positive, got NaN"),
        ("--alpha -1", "got -1"),
        ("--l1-ratio 1.5", "got 1.5"),
        ("--penalty slope --level 1", "the level"),
        ("--penalty scad --concavity 2", "got 2"),
        ("--points 1e9", "the number of points"),
        ("--gap 0", "the gap"),
        ("--folds 82", "81 rows"),
        ("--penalty forward --size 1e9", "after size 10"),
        ("--penalty forward --size 3 --max-size 2", "above the maximum size 2"),
        ("--include x1,x2 --max-size 1", "below the 2 forced"),
        ("--alpha 0.1,0.01 --max-size 1", "start from a larger alpha"),
    ] {
        assert_refused(&format!("fit - --response y {options}"), TALL, &[cause]);
    }
    let copies = "a,b,c,y\n1,2,0,1\n2,4,1,3\n3,6,1,2\n4,8,0,9\n";
    assert_refused("fit - --response y --include a,b", copies, &["dependent", "b"]);
}
