//! `sparsebound bounds`, as users run it.

mod common;

use common::{assert_noted, assert_refused, number, run, stdout};
use serde_json::Value;

fn bounds(options: &str) -> Value {
    serde_json::from_str(&stdout(&format!("bounds {options} --json"), "")).expect("strict JSON")
}

fn fill(table: &str) -> String {
    stdout("bounds --table -", table)
}

#[track_caller]
fn assert_near(entry: &Value, expected: f64) {
    assert!((number(&entry["value"]) / expected - 1.0).abs() < 1e-3, "{entry} is not {expected}");
}

#[test]
fn a_setting_gives_each_quantity_with_its_kind_and_the_regime() {
    let found = bounds("--p 1e6 --s 1e3 --a 5.358 --f 11.96");
    assert_eq!(found["regime"], "transition");
    assert_near(&found["est7_sup_risk"], 4345.0);
    assert_near(&found["phi"], 3400.0);
    assert_near(&found["fp_lower"], 1.598);
    assert_near(&found["a_q"], 6.171);
    assert_eq!(found["a_q"]["eps"], 1.0);
    let kinds = ["best_lower", "est7_sup_risk", "phi"].map(|name| &found[name]["kind"]);
    assert_eq!(kinds, ["lower bound", "exact", "rate"]);
    assert!(found["notes"] == Value::Array(vec![]) && found["seconds"]["compute"].is_f64());
}

#[test]
fn what_does_not_apply_is_left_out_with_the_reason() {
    let dense = bounds("--p 100 --s 60 --a 2 --sigma 2 --t 3");
    assert!(dense["regime"].is_null() && dense["t_star"].is_null());
    assert!(dense["hard_upper9"].is_null() && dense["hard_sup_risk"].is_object());
    assert_noted(&dense, "s < p/2");
    assert_noted(&dense, "sigma = 1");
}

#[test]
fn a_value_that_underflows_keeps_its_size() {
    let options = "--p 1e9 --s 1 --f 3135.9";
    assert!((number(&bounds(options)["fp_lower"]["ln_value"]) + 1_700.804_707_106).abs() < 1e-8);
    assert!(stdout(&format!("bounds {options}"), "").contains("2.23821e-739"));
}

#[test]
fn bad_options_are_named() {
    for (options, cause) in [
        ("--p 10", "--s"),
        ("--p 10 --s 11", "at most the dimension"),
        ("--p 1e16 --s 1", "2^53"),
        ("--p 10.5 --s 1", "whole number"),
        ("--p 10 --s 1 --a -1", "signal strength"),
        ("--p 10 --s 1 --sigma nan", "sigma"),
        ("--p 10 --s 1 --q 0.5", "loss power"),
        ("--p 10 --s 1 --f 0", "budget f"),
        ("--p 10 --s 1 --f 1 --n 0", "rows n"),
        ("--p 10 --table -", "cannot be used with"),
    ] {
        assert_refused(&format!("bounds {options}"), "", &[cause]);
    }
}

#[test]
fn the_reference_table_is_filled_in_from_its_inputs_alone() {
    let reference = include_str!("../../bounds/tests/data/reference.csv");
    let split = |line: &str| -> (String, f64, f64) {
        let parts: Vec<&str> = line.rsplitn(3, ',').collect();
        (parts[2].to_owned(), parts[1].parse().unwrap(), parts[0].parse().unwrap())
    };
    let (header, rows) = reference.split_once('\n').unwrap();
    let blanked: String = rows.lines().map(|line| split(line).0 + ",,\n").collect();
    let filled = fill(&format!("{header}\n{blanked}"));
    assert_eq!((filled.lines().next(), filled.lines().count()), (Some(header.trim()), 409));
    let close = |a: f64, b: f64, scale: f64| a == b || (a - b).abs() <= 1e-10 * scale;
    for (ours, theirs) in filled.lines().skip(1).map(split).zip(rows.lines().map(split)) {
        assert_eq!(ours.0, theirs.0);
        assert!(close(ours.1, theirs.1, theirs.1), "{ours:?}");
        assert!(close(ours.2, theirs.2, theirs.2.abs().max(1.0)), "{ours:?}");
    }
}

#[test]
fn a_table_as_people_save_it_gives_the_same_values() {
    let clean = fill("quantity,sigma,q,extra\nabs_moment,1.5,2,\n");
    assert!(clean.contains("ln_value\nabs_moment,1.5,2,,2.25,0.81"), "{clean}");
    for saved in [
        "\u{feff}Requests\r\nquantity;sigma;q;extra\r\nabs_moment;1,5;2;\r\n;;;\r\n",
        "\"quantity\",\"sigma\",\"q\",\"extra\"\n\"abs_moment\", 1.5, 2, NA\n",
    ] {
        assert_eq!(fill(saved), clean);
    }
}

#[test]
fn other_columns_pass_through_and_unused_inputs_are_noted() {
    let output = run("bounds --table -", "label,Quantity,x,p\n=A1,normal_sf,0,10\n");
    let (table, notes) = (String::from_utf8(output.stdout), String::from_utf8(output.stderr));
    assert!(table.unwrap().contains("\n'=A1,normal_sf,0,10,0.5,-0.69"));
    assert!(notes.unwrap().contains("normal_sf does not use p, which row 1 gives"));
}

#[test]
fn a_bad_row_is_named_and_nothing_is_printed() {
    for (row, cause) in [
        ("t_star,10,5,1,", "t_star needs s < p/2, but p = 10 and s = 5"),
        ("t_star,10,2,,", "input sigma"),
        ("t_star,10,2,one,", "\"one\""),
        ("t_star,10,2.5,1,", "whole number"),
        ("tstar,10,2,1,", "no quantity \"tstar\""),
        ("fwer,10,2,1,t", "name=value"),
        ("fwer,10,2,1,u=1", "no input \"u\""),
        ("fwer,10,2,1,t=1;s=3", "s is given twice"),
    ] {
        let table = format!("quantity,p,s,sigma,extra\nt_star,10,2,1,\n{row}\n");
        assert_refused("bounds --table -", &table, &["row 2", cause]);
    }
    assert_refused("bounds --table -", "name,p\nt_star,1\n", &["no column named quantity"]);
    assert_refused("bounds --table -", "quantity,x,X\nnormal_sf,1,2\n", &["more than one"]);
}
