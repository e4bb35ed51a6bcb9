//! `sparsebound simulate`, through the binary.

mod common;

use common::{assert_refused, number, stdout};
use serde_json::{Value, json};

const METRICS: [&str; 7] = ["risk", "fp", "tp", "fdr", "fwer", "hamming", "exact_recovery"];

#[track_caller]
fn simulate(options: &str) -> Value {
    serde_json::from_str(&stdout(&format!("simulate --json {options}"), "")).expect("strict JSON")
}

fn results(options: &str) -> Vec<Value> {
    simulate(options)["results"].as_array().expect("a list").clone()
}

/// `expected` has the standard error `se`.
#[track_caller]
fn assert_agrees(metric: &Value, expected: f64, se: f64) {
    let allowed = 4.5 * number(&metric["se"]).hypot(se);
    assert!((number(&metric["mean"]) - expected).abs() <= allowed, "{metric} is not {expected}");
}

#[test]
fn rules_agree_with_an_independent_simulation_by_both_methods() {
    // The mean false positives, true positives and risk, from 12000 replicates of other code.
    let expected =
        [[5.27, 18.41, 188.4], [2.06, 13.69, 202.7], [1.65, 13.98, 197.3], [1.66, 13.89, 252.3]];
    let study =
        "--p 1000 --s 32 --a 3 --rule minimax,consistent,bh,slope --level 0.1 --replicates 4000";
    for (option, method) in [("", "tail"), ("--draw-all", "all")] {
        let found = simulate(&format!("{study} {option}"));
        assert_eq!(found["method"], method);
        for (i, [fp, tp, risk]) in expected.into_iter().enumerate() {
            let result = &found["results"][i];
            assert_agrees(&result["fp"], fp, 0.03);
            assert_agrees(&result["tp"], tp, 0.05);
            assert_agrees(&result["risk"], risk, 0.3);
        }
    }
}

#[test]
fn every_exact_value_is_what_simulation_finds() {
    let rules = "--rule hard,soft,scaled,adaptive,mcp,scad,bh --threshold 4.5 --level 0.2";
    for signals in ["--s 3 --a 6 --q 1.5", "--s 3 --a 0 --q 3"] {
        let mut compared = 0;
        for result in
            results(&format!("--p 50 --sigma 2 {signals} {rules} --replicates 20000 --draw-all"))
        {
            for metric in METRICS.map(|name| &result[name]).iter().filter(|m| !m["exact"].is_null())
            {
                assert_agrees(metric, number(&metric["exact"]), 0.0);
                compared += 1;
            }
        }
        assert_eq!(compared, 4 * 7 + 2 * 6 + 1);
    }
}

#[test]
fn the_bounds_have_their_known_values() {
    let found = simulate("--p 1e6 --s 1000 --a 1.858 --rule scaled,adaptive --replicates 2");
    let near = |value: &Value, expected: f64| (number(value) / expected - 1.0).abs() < 1e-3;
    assert!(near(&found["lower_bound"], 4460.0) && near(&found["oracle_risk"], 1000.0), "{found}");
    let [scaled, adaptive] = [0, 1].map(|i| &found["results"][i]);
    assert!(near(&scaled["worst_risk"], 10_880.0) && near(&adaptive["worst_risk"], 10_497.0));
    assert!(near(&scaled["parameters"]["threshold"], 3.717));
}

#[test]
fn each_option_reaches_its_rule() {
    let study = "--p 4 --s 2 --a 5 --replicates 50";
    let same_risk = |options: &str| {
        let found = results(&format!("{study} {options}"));
        (number(&found[0]["risk"]["mean"]) / number(&found[1]["risk"]["mean"]) - 1.0).abs() < 1e-6
    };
    assert!(same_risk("--rule soft,slope --threshold 1.5 --slope-weights 1.5,1.5,1.5,1.5"));
    assert!(same_risk("--rule soft,mcp --concavity 1e12") && !same_risk("--rule soft,mcp"));
    assert!(same_risk("--rule soft,scad --concavity 1e12") && !same_risk("--rule soft,scad"));
    assert!(same_risk("--rule top,minimax --assumed-s 1 --max-size 1"));

    let options =
        "--rule minimax,slope,scaled --gamma 2,3 --slope-weights log --assumed-s 1 --assumed-a 4";
    let found = results(&format!("{study} {options}"));
    let gammas = found.iter().map(|result| json!([result["rule"], result["parameters"]["gamma"]]));
    let expected = json!([
        ["minimax", 2.0],
        ["minimax", 3.0],
        ["slope", 2.0],
        ["slope", 3.0],
        ["scaled", null]
    ]);
    assert_eq!(Value::from_iter(gammas), expected);
    let threshold = number(&found[4]["parameters"]["threshold"]);
    assert!((threshold - (2.0 + 3_f64.ln() / 4.0)).abs() < 1e-12);
}

#[test]
fn only_the_seed_changes_the_figures() {
    let study = "--p 1e12 --s 100 --a 7 --rule minimax,top --replicates 300";
    let one_thread = results(&format!("{study} --threads 1"));
    assert_eq!(one_thread, results(&format!("{study} --threads 3")));
    assert_ne!(one_thread, results(&format!("{study} --seed 1")));
}

#[test]
fn replicates_rerun_alone_add_up_to_the_run() {
    let study = "--p 1e9 --s 20 --a 6 --replicates 3";
    let alone = [1, 2, 3].map(|i| results(&format!("{study} --only-replicate {i}")).remove(0));
    assert!(alone[0]["risk"]["se"].is_null());
    let sum: f64 = alone.iter().map(|result| number(&result["risk"]["mean"])).sum();
    assert!((sum / 3.0 / number(&results(study)[0]["risk"]["mean"]) - 1.0).abs() < 1e-12);
}

#[test]
fn the_text_names_the_defaults_the_method_and_what_the_bound_means() {
    let text = stdout("simulate --p 1e6 --s 10 --a 5", "");
    for words in
        ["1000 replicates with seed 0", "could pick", "minimax: gamma = 2.1", "may be lower"]
    {
        assert!(text.contains(words), "{text}");
    }
    assert!(stdout("simulate --p 20 --s 0", "").contains("drawing every value"));
}

#[test]
fn bad_options_are_refused_by_name() {
    for (options, cause) in [
        ("--p 10 --s 11 --a 1", "s = 11"),
        ("--p 10 --s 1", "--a"),
        ("--p 10 --s 1 --a nan", "signal strength"),
        ("--p 10 --s 1 --a 1e300", "noise"),
        ("--p 10 --s 1 --a 1 --q 0.5", "loss power"),
        ("--p 10 --s 1 --a 1 --sigma 0", "sigma"),
        ("--p 10 --s 1 --a 1 --replicates 0", "at least one replicate"),
        ("--p 10 --s 1 --a 1 --only-replicate 0", "at least 1"),
        ("--p 10 --s 1 --a 1 --gamma 2,-1", "gamma"),
        ("--p 10 --s 1 --a 1 --rule bh --level 5", "level"),
        ("--p 10 --s 1 --a 1 --rule slope --gamma 2", "--slope-weights log"),
        ("--p 10 --s 1 --a 1 --threshold 2", "--threshold"),
        ("--p 10 --s 1 --a 1 --rule scad --concavity 2", "rule scad"),
        ("--p 10 --s 1 --a 1 --rule slope --slope-weights 2,1", "10 weights"),
        ("--p 10 --s 1 --a 1 --rule slope --slope-weights 2,x", "\"x\""),
        ("--p 10 --s 6 --a 1 --rule top,scaled", "rule scaled"),
        ("--p 1e12 --s 1e9 --a 1", "limit"),
        ("--p 1e12 --s 1 --a 1 --draw-all", "limit"),
        ("--p 1e9 --s 10 --a 5 --gamma 1", "raise gamma"),
        ("--p 1e12 --s 1 --a 1 --rule hard --threshold 1", "limit"),
    ] {
        assert_refused(&format!("simulate {options}"), "", &[cause]);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_prints_the_replicates_so_far_and_exits_with_130() -> std::io::Result<()> {
    use std::process::{Command, Stdio};
    use std::time::Duration;

    let study = "--p 1e9 --s 100 --a 6";
    // A signal that comes before the job has begun shows nothing, so a slow machine gets longer.
    for wait in [300, 3000, 30_000].map(Duration::from_millis) {
        let mut command = common::command(&format!("simulate --json {study} --replicates 1e7"));
        let child = command.stdout(Stdio::piped()).spawn()?;
        std::thread::sleep(wait);
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status()?;
        let output = child.wait_with_output()?;
        let found: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        if let Some(count @ 1..) = found["replicates"].as_u64() {
            assert_eq!(output.status.code(), Some(130));
            common::assert_noted(&found, &format!("first {count} of 10000000 replicates"));
            assert_eq!(found["results"][0], results(&format!("{study} --replicates {count}"))[0]);
            return Ok(());
        }
    }
    panic!("no interrupted run printed a result");
}

#[test]
fn a_refusal_names_options_that_exist() {
    assert_refused("simulate --p 9 --s 0 --no-standardize", "", &["--no-standardize is for"]);
    for option in ["--p 9", "--rule bh", "--gamma 2", "--assumed-s 2", "--nodes 2"] {
        assert_refused(&format!("simulate study.toml {option}"), "", &["cannot be used with"]);
    }
}

#[test]
fn backquotes_in_the_users_text_are_not_taken_for_keys() {
    assert_refused("simulate --s 0 --design-file no`such_`file```", "", &["no`such_`file```"]);
}
