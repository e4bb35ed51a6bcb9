//! `sparsebound fdr`, against known answers.

mod common;

use approx::assert_relative_eq;
use common::*;
use serde_json::{Value, json};

fn parsed(cell: &str) -> f64 {
    cell.parse().expect("a number")
}

/// Checks the rows, the JSON with and without adjusted values, and that they agree.
fn check(args: &str, file: &str, name: &str) {
    let (file, expected) = (case(file), expected_means(name));
    let (rows, result) = (rows_out(args, &file), json(args, &file));
    let full = json(&format!("{args} --adjusted"), &file);
    let found = (1..).zip(&rows).filter(|(_, row)| row["discovery"] == "1");
    let (numbers, ids): (Vec<usize>, Vec<&String>) = found.map(|(n, row)| (n, &row["id"])).unzip();
    assert_eq!(json!(ids), expected["discoveries"]);
    assert_eq!((&result["rows"], &result["count"]), (&json!(numbers), &json!(ids.len())));
    assert_eq!((&result["tests"], &result["rows"]), (&expected["tests"], &full["rows"]));
    for (place, row) in rows.iter().enumerate() {
        let adjusted = row["adjusted"].parse::<f64>().ok();
        assert_eq!(adjusted, full["adjusted"][place].as_f64());
        assert_eq!(row["discovery"], adjusted.map_or("", |p| if p <= 0.05 { "1" } else { "0" }));
        for (column, key) in [
            ("adjusted", "adjusted_p"),
            ("log10_p", "log10_p"),
            ("log10_adjusted", "log10_adjusted_p"),
        ] {
            match expected[key].get(&row["id"]).map(Value::as_f64) {
                Some(Some(right)) => assert_relative_eq!(
                    parsed(&row[column]),
                    right,
                    max_relative = 1e-12,
                    epsilon = 0.0
                ),
                Some(None) => assert_eq!((&*row[column], &*row["p"]), ("", "")),
                None => {}
            }
        }
    }
}

#[test]
fn ties_on_the_line_are_discoveries() {
    check("fdr --kind p", "bh_ties", "bh_ties");
}

#[test]
fn missing_values_stay_in_place() {
    check("fdr --kind p --drop-missing", "bh_missing", "bh_missing");
    check("fdr --kind p --drop-missing --tests 25", "bh_missing", "bh_missing_as_tests");
    let file = case("bh_missing");
    assert_noted(&json("fdr --kind p --drop-missing", &file), "number of tests is 20");
    assert_refused("fdr - --kind p", &file, &["column p", "row 6", "--drop-missing"]);
    assert_refused("fdr - --kind p --tests 25", &file, &["column p", "row 6"]);
}

#[test]
fn scores_whose_p_values_underflow_keep_their_order() {
    check("fdr --kind z", "z_underflow", "z_underflow");
    let result = json("fdr --kind z", &case("z_underflow"));
    let ids: Vec<&Value> = result["leaders"].as_array().unwrap().iter().map(|l| &l["id"]).collect();
    assert_eq!(json!(ids), expected_means("z_underflow")["order"]);
    assert!(stdout("fdr - --kind z", &case("z_underflow")).contains("2.8259e-11490"));
}

#[test]
fn each_method_gives_its_adjusted_values() {
    let adjusted = |options: &str| {
        let rows = rows_out(&format!("fdr --kind p {options}"), "0.04\n0.01\n0.3\n0.02\n");
        rows.iter().map(|row| parsed(&row["adjusted"])).collect::<Vec<_>>()
    };
    let bh = [0.16 / 3.0, 0.04, 0.3, 0.04];
    for (options, right) in [
        ("--method bh", bh),
        ("--method by", bh.map(|p| p * 25.0 / 12.0)),
        ("--method storey", bh.map(|p| p / 2.0)),
        ("--method holm", [0.08, 0.04, 0.3, 0.06]),
        ("--method holm --tests 10", [0.32, 0.1, 1.0, 0.18]),
    ] {
        assert_relative_eq!(adjusted(options)[..], right[..], max_relative = 1e-15);
    }
}

#[test]
fn t_statistics_and_logarithms_have_their_p_values() {
    // With one degree of freedom, P(T > t) = atan(1/t) / π.
    let upper = |t: f64| 1_f64.atan2(t) / std::f64::consts::PI;
    for (side, right) in [
        ("two", [2.0 * upper(3.0), 2.0 * upper(1e300)]),
        ("lower", [upper(3.0), 1.0]),
        ("upper", [upper(-3.0), upper(1e300)]),
    ] {
        let rows = rows_out(&format!("fdr --kind t --df 1 --side {side}"), "t\n-3\n1e300\n");
        for (row, right) in rows.iter().zip(right) {
            assert_relative_eq!(parsed(&row["p"]), right, max_relative = 1e-12, epsilon = 0.0);
        }
    }
    let rows = rows_out("fdr --kind log-p", "l\n-1e5\n0\n");
    let right = (2_f64.ln() - 1e5) / 10_f64.ln();
    assert_relative_eq!(parsed(&rows[0]["log10_adjusted"]), right, max_relative = 1e-15);
    assert_eq!(rows[1]["adjusted"], "1.0");
}

#[test]
fn the_other_null_is_counted_only_where_the_two_disagree() {
    assert_eq!(json("fdr --kind z", &scores(2000, 0.0, 1.0, &[9.0]))["other_null"], Value::Null);
    for (center, sigma) in [(0.0, 3.0), (3.0, 1.0)] {
        let file = scores(2000, center, sigma, &[40.0, -40.0]);
        let (usual, empirical) =
            (json("fdr --kind z", &file), json("fdr --kind z --null empirical", &file));
        assert!(number(&usual["count"]) > 500.0 && empirical["rows"] == json!([2001, 2002]));
        assert_eq!(usual["other_null"]["count"], empirical["count"]);
        assert_eq!(empirical["other_null"]["count"], usual["count"]);
        assert_relative_eq!(number(&empirical["null"]["sigma"]), sigma, max_relative = 2e-3);
        assert_noted(&usual, "would give 2 discoveries");
    }
    for unit in [1e-300, 1e300] {
        let file = scores(500, 5.0 * unit, unit, &[12.0 * unit]);
        assert_eq!(json("fdr --kind z --null empirical", &file)["rows"], json!([501]));
    }
}

#[test]
fn bad_input_is_refused_by_name() {
    for (options, input, causes) in [
        ("--kind p", "p\n0.5\n1.0000001\n", &["column p", "row 2", "between 0 and 1"][..]),
        ("--kind p --drop-missing", "p\nNA\n-1e-9\n", &["row 2", "-1e-9"]),
        ("--kind log-p", "l\n-2\n7.3\n", &["row 2", "at most 0"]),
        ("--kind z", "z\n1\nInf\n", &["row 2", "non-finite"]),
        ("--kind p --drop-missing", "p\nNA\n", &["no values"]),
        ("--kind p --tests 1", "p\n0.1\n0.2\n", &["2 values"]),
        ("--kind p --level 1", "p\n0.1\n", &["level"]),
        ("--kind p --level 1e-305", "p\n1e-305\n", &["level", "1e-290"]),
        ("--kind p --side upper", "p\n0.1\n", &["--side"]),
        ("--kind p --null empirical", "p\n0.1\n", &["empirical"]),
        ("--kind t", "t\n1\n", &["--df"]),
        ("--kind t --df 0", "t\n1\n", &["degrees of freedom"]),
        ("--kind z --null empirical", "z\n1\n1\n2\n", &["MAD is 0"]),
        ("--kind z --null empirical --tests 9", "z\n1\n2\n4\n", &["every test"]),
        ("--kind z", "id,z\n1,0.5\n", &["id and z", "--column"]),
        ("--kind z --out rows.tsv", "z\n1\n", &["tables CSV"]),
        ("--kind z --json --out -", "z\n1\n", &["--out"]),
    ] {
        assert_refused(&format!("fdr - {options}"), input, causes);
    }
}

#[test]
fn p_values_below_the_smallest_double_keep_their_size_and_their_text() {
    // Far down, a row is parsed in a block, and not cell by cell.
    let nulls = "n;0,9\n".repeat(2995);
    let file = format!("id;p\na;1e-400\n{nulls}b;2,5E-1000\nc;0\nd;1,234e-322\ne;0,00001\n");
    for file in [file.replace(',', ".").replace(';', ","), file] {
        let rows = rows_out("fdr --kind p", &file);
        for (place, text, log10_p, rank) in [
            (0, "1e-400", -400.0, 3.0),
            (2996, "2.5E-1000", 2.5_f64.log10() - 1000.0, 2.0),
            (2998, "1.234e-322", 1.234_f64.log10() - 322.0, 4.0),
            (2999, "1e-5", -5.0, 5.0),
        ] {
            let found = ["log10_p", "log10_adjusted"].map(|name| parsed(&rows[place][name]));
            let right = [log10_p, log10_p + f64::log10(3000.0 / rank)];
            assert_relative_eq!(found[..], right[..], max_relative = 1e-14);
            assert_eq!([&rows[place]["p"], &rows[place]["discovery"]], [text, "1"]);
        }
        assert_eq!([&rows[2997]["p"], &rows[2997]["log10_adjusted"]], ["0.0", "-inf"]);
        let leaders = json("fdr --kind p", &file)["leaders"].take();
        let ids = Vec::from_iter(leaders.as_array().unwrap().iter().map(|leader| &leader["id"]));
        assert_eq!(ids, ["c", "b", "a", "d", "e"]);
    }
    assert_refused("fdr - --kind p", "p\n1e-400\n-800\n", &["row 2", "between 0 and 1"]);
}

#[test]
fn signs_in_other_columns_come_back_as_they_were_but_formulas_do_not() {
    let rows = rows_out("fdr --kind p", "strand,p\n+,0.1\n-,0.2\n+/-,0.3\n-A1,0.4\n");
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["strand"])), ["+", "-", "+/-", "'-A1"]);
}
