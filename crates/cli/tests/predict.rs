//! Saved models, and `sparsebound predict`.

mod common;

use std::fs;

use common::{assert_refused, case, number, select, stdout};
use serde_json::{Value, json};

/// A model in the first format, which every later version must still read.
const FIRST_FORMAT: &str = "tests/cases/model_format_1.json";

fn predictions(model: &str, options: &str, input: &str) -> Value {
    let json = stdout(&format!("predict {model} - --json {options}"), input);
    serde_json::from_str::<Value>(&json).expect("strict JSON")["predictions"].take()
}

#[test]
fn the_first_format_still_predicts() {
    let file = "note,soil,dose\nfirst,clay,2\n,sand,4\nlast,loam,0\n";
    assert_eq!(predictions(FIRST_FORMAT, "", file), json!([15.0, 422.5, 9.0]));
    let gaps = "soil,dose\nclay,NA\nloam,0\n";
    assert_eq!(predictions(FIRST_FORMAT, "--drop-missing", gaps), json!([null, 9.0]));
    let csv = stdout(&format!("predict {FIRST_FORMAT} - --drop-missing --out -"), gaps);
    assert_eq!(csv, "row,prediction\n1,\n2,9.0\n");
}

#[test]
fn data_that_do_not_suit_the_model_are_refused() {
    for (file, causes) in [
        ("soil,dose\nclay,1\npeat,2\n", &["\"peat\"", "column soil", "row 2", "clay, loam"][..]),
        ("soil,Dose\nclay,1\n", &["no column named dose", "did you mean Dose"]),
        ("soil,dose\nclay,\n", &["column dose, row 1", "--drop-missing"]),
        ("soil,dose\nclay,high\n", &["\"high\" in column dose, row 1"]),
        ("soil,dose\nclay,1\nclay,1e200\n", &["row 2", "beyond the range"]),
    ] {
        assert_refused(&format!("predict {FIRST_FORMAT} -"), file, causes);
    }
}

#[test]
fn damaged_models_are_refused() {
    let model = fs::read_to_string(FIRST_FORMAT).unwrap();
    for (damaged, cause) in [
        (model[..200].to_owned(), "not a saved model"),
        (case("greedy_trap"), "not a saved model"),
        ("[]".to_owned(), "not a saved model"),
        ("{\"format\": 2}".to_owned(), "format 2"),
        (model.replace("2.0, ", ""), "4 coefficients for 5 columns"),
        (model.replace("\"level\": 2", "\"level\": 3"), "soil=sand lacks"),
        (model.replace("\"input\": 0", "\"input\": 7"), "dose lacks"),
        (model.replace("\"name\": \"soil\"", "\"name\": \"dose\""), "repeated"),
    ] {
        assert_refused("predict - tests/cases/wide.csv", &damaged, &[cause]);
    }
}

#[test]
fn a_saved_model_gives_back_its_own_residuals() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model.json").display().to_string();
    for (name, options) in [
        ("factor_column", "--interactions --squares --size 6"),
        ("factor_column", "--no-intercept"),
        ("factor_column", "--size 0"),
        ("extreme_scales", ""),
    ] {
        let file = case(name);
        let rss = number(&select(&format!("{options} --save {model}"), &file)["selected"]["rss"]);
        let place = file.lines().next().unwrap().split(',').position(|name| name == "y").unwrap();
        let y = file.lines().skip(1).map(|line| line.split(',').nth(place).unwrap().parse::<f64>());
        let fitted = predictions(&model, "", &file);
        let squares = y.enumerate().map(|(row, y)| (y.unwrap() - number(&fitted[row])).powi(2));
        // The column near 1.7e12 leaves the predictions about six digits.
        assert!((squares.sum::<f64>() / rss - 1.0).abs() < 1e-5, "{name} {options}");
    }
    let alone =
        select(&format!("--size 1 --save {model}"), &case("greedy_trap"))["selected"].take();
    let expected = number(&alone["intercept"]) + 2.0 * number(&alone["coefficients"]["x2"]);
    assert_eq!(predictions(&model, "", "x2\n2\n"), json!([expected]));
}

#[test]
fn no_file_is_lost_to_a_failure_or_a_slip() {
    let folder = tempfile::tempdir().unwrap();
    let [data, model] =
        ["data.csv", "model.json"].map(|n| folder.path().join(n).display().to_string());
    fs::write(&data, case("greedy_trap")).unwrap();
    fs::copy(FIRST_FORMAT, &model).unwrap();
    for (options, cause) in [
        (format!("--save {model} --size 99"), "rank"),
        (format!("--save {model} --plot {model}"), "a file of its own"),
        (format!("--report {data}"), "would be overwritten"),
        (format!("--save {model} --plot {model}.d/plot.svg"), "cannot write"),
        (format!("--plot {model}.png"), "plots are SVG"),
    ] {
        assert_refused(&format!("select {data} --response y {options}"), "", &[cause]);
    }
    assert_refused(
        &format!("predict {model} - --out {model}.xlsx"),
        "soil,dose\nclay,1\n",
        &["tables CSV"],
    );
    assert_refused(
        &format!("predict {model} - --out {model}"),
        "soil,dose\nclay,1\n",
        &["overwritten"],
    );
    assert_eq!(fs::read_to_string(data).unwrap(), case("greedy_trap"));
    assert_eq!(fs::read(model).unwrap(), fs::read(FIRST_FORMAT).unwrap());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
