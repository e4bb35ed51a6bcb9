//! `sparsebound denoise`, against known answers.

mod common;

use approx::assert_relative_eq;
use common::*;
use serde_json::{Value, json};

/// The identifiers and estimates of the picks.
fn picks(options: &str) -> Vec<(String, f64)> {
    let rows = rows_out(&format!("denoise {options}"), &case("sigma_unknown"));
    assert!(rows.iter().all(|row| (row["picked"] == "0") == (row["estimate"] == "0.0")));
    let picked = rows.iter().filter(|row| row["picked"] == "1");
    picked.map(|row| (row["id"].clone(), row["estimate"].parse().expect("a number"))).collect()
}

#[test]
fn an_unknown_sigma_is_estimated_and_reported() {
    let expected = expected_means("sigma_unknown");
    let close =
        |found: f64, right: &Value| assert_relative_eq!(found, number(right), max_relative = 1e-9);
    let ids = |options| json!(picks(options).into_iter().map(|pick| pick.0).collect::<Vec<_>>());
    let hard = json("denoise --rule hard", &case("sigma_unknown"));
    close(number(&hard["sigma"]), &expected["sigma_hat"]);
    close(number(&hard["threshold"]), &expected["universal_threshold"]);
    assert_noted(&hard, "estimated as median |y| / 0.6745 = 4.109032");
    assert_eq!(ids("--rule hard"), expected["above_universal_threshold"]);
    assert_eq!(ids("--rule bh --level 0.1"), expected["discoveries"]);
    let slope = picks("--rule slope --level 0.1");
    assert_eq!(slope.len(), 10);
    slope.iter().for_each(|(id, estimate)| close(*estimate, &expected["slope_nonzero"][id]));
}

#[test]
fn every_rule_follows_a_change_of_unit_and_of_origin() {
    let rules = "minimax,consistent,adaptive --s 4,top --s 3,hard,soft,bh,slope,mcp,scad";
    for rule in rules.split(',') {
        let run = |unit: f64, center: f64| {
            let signals = [4.5, -7.0, 30.0].map(|z| center + z * unit);
            json(
                &format!("denoise --rule {rule} --center {center:e}"),
                &scores(100, center, unit, &signals),
            )
        };
        let base = run(1.0, 0.0);
        assert_eq!(base["rows"], json!([101, 102, 103]), "{rule}");
        for (unit, center) in [(1e-300, 0.0), (1e300, -2e301)] {
            let moved = run(unit, center);
            assert_eq!(moved["rows"], base["rows"]);
            for (found, right) in [
                ((number(&moved["estimates"][1]) - center) / unit, &base["estimates"][1]),
                (number(&moved["threshold"]) / unit, &base["threshold"]),
                (number(&moved["expected_false"]), &base["expected_false"]),
            ] {
                assert_relative_eq!(found, number(right), max_relative = 1e-11);
            }
        }
    }
}

#[test]
fn false_picks_are_expected_from_the_share_of_nulls() {
    // Two of the 10 values are within 0.6745 of zero, and 2 Q(1.96) = 0.04999579.
    let file = "0.1\n-0.6\n0.7\n1\n-1\n1.5\n3\n-4\n5\n6\n";
    let result = json("denoise --rule hard --threshold 1.96 --sigma 1", file);
    assert_eq!(result["estimates"], json!([3.0, -4.0, 5.0, 6.0]));
    assert_relative_eq!(number(&result["expected_false"]), 4.0 * 0.049_995_79, max_relative = 1e-7);
    let chance = 1.0 - (1.0 - 0.049_995_79_f64).powi(10);
    assert_relative_eq!(number(&result["noise_fwer"]), chance, max_relative = 1e-7);
    assert_eq!(json("denoise --rule bh --level 0.2", file)["noise_fwer"], 0.2);
    assert!(stdout("denoise -", file).contains("any pick is at least"));
}

#[test]
fn standard_errors_scale_each_row_and_missing_rows_keep_their_places() {
    let file = "name,b,se,note\n=A1,11,1,\"x, y\"\nB,11,10,\nC,NA,1,z\nD,-5,2,z\nE,9,,z\n";
    let args = "denoise - --se se --center 1 --rule soft --threshold 2 --out -";
    assert_eq!(
        stdout(&format!("{args} --drop-missing"), file),
        "name,b,se,note,estimate,picked\n'=A1,11.0,1.0,\"x, y\",9.0,1\nB,11.0,10.0,,1.0,0\n\
         C,,1.0,z,,\nD,-5.0,2.0,z,-1.0,1\nE,9.0,,z,,\n"
    );
    assert_refused(args, file, &["column b", "row 3"]);
    assert_refused(args, "b,se\n1,1\n2,0\n", &["column se", "row 2", "positive"]);
}

#[test]
fn a_null_that_does_not_fit_is_reported_with_the_count_under_the_other() {
    let file = scores(3000, 0.0, 1.9, &[25.0]);
    let (estimated, unit) = (json("denoise", &file), json("denoise --sigma 1", &file));
    assert!(estimated["count"] == 1 && number(&unit["count"]) > 100.0);
    assert_eq!(estimated["other_null"]["count"], unit["count"]);
    assert_eq!(unit["other_null"]["count"], 1);

    let file = scores(3001, 50.0, 1.0, &[60.0, 40.0]);
    assert_noted(&json("denoise", &file), "would give 2 picks");
    let centred = json("denoise --center median", &file);
    assert_eq!((&centred["center"], &centred["estimates"]), (&json!(50.0), &json!([60.0, 40.0])));
    assert_eq!(centred["other_null"]["count"], 0);
}

#[test]
fn the_plot_does_not_grow_with_the_data() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("plot.svg");
    stdout(
        &format!("denoise - --sigma 0.1 --plot {}", path.display()),
        &scores(200_000, 0.0, 1.0, &[]),
    );
    let svg = std::fs::read_to_string(path)?;
    assert!(svg.len() < 60_000, "{}", svg.len());
    assert!([">picked<", ">threshold<", ">Normal quantile plot"].iter().all(|s| svg.contains(s)));
    Ok(())
}

#[test]
fn bad_input_is_refused_by_name() {
    for (options, input, causes) in [
        ("", "y\n0\n0\n5\n", &["zero", "--sigma"][..]),
        ("", "y\n1\nNA\n5\n", &["column y", "row 2", "--drop-missing"]),
        ("--sigma 0", "y\n1\n", &["sigma"]),
        ("--center mean", "y\n1\n", &["median"]),
        ("--center -1e308 --sigma 1", "y\n1e308\n", &["range of a double"]),
        ("--rule top", "y\n1\n", &["--s"]),
        ("--rule top --s 2", "y\n1\n", &["s = 2"]),
        ("--rule scaled --s 1", "y\n1\n", &["--a"]),
        ("--s 1", "y\n1\n", &["--s", "top"]),
        ("--level 0.1", "y\n1\n", &["--level"]),
        ("--out x.xlsx", "y\n1\n", &["CSV"]),
    ] {
        assert_refused(&format!("denoise - {options}"), input, causes);
    }
}
