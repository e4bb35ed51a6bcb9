//! `sparsebound plan`, with each answer put to `sparsebound simulate` under another seed.

mod common;

use common::{assert_noted, assert_refused, number, stdout};
use serde_json::Value;

fn json(args: &str) -> Value {
    serde_json::from_str(&stdout(&format!("{args} --json"), "")).expect("strict JSON")
}

fn plan(args: &str) -> Value {
    json(&format!("plan {args}"))
}

/// Simulates the plan's rule at its answer.
fn simulate_at(plan: &Value, replicates: u64) -> Value {
    let Value::String(rule) = &plan["rule"] else { panic!("no rule in {plan}") };
    let sigma = number(&plan["sigma"]) / number(&plan["n"]).sqrt();
    let mut args =
        format!("simulate --rule {rule} --sigma {sigma} --replicates {replicates} --seed 9");
    for name in ["p", "s", "a", "gamma", "level", "threshold"] {
        if !plan[name].is_null() {
            args += &format!(" --{name} {}", plan[name]);
        }
    }
    json(&args)["results"][0].clone()
}

/// The simulated `metric`, over `scale`, is the `target` within the two standard errors.
#[track_caller]
fn assert_meets(metric: &Value, scale: f64, figure: &Value, target: f64) {
    let se = (number(&metric["se"]) / scale).hypot(figure["se"].as_f64().unwrap_or(0.0));
    let found = number(&metric["mean"]) / scale;
    assert!((found - target).abs() < 4.5 * se, "{metric} and {figure} for {target}");
}

#[test]
fn the_signal_for_a_power_gives_that_power_under_every_rule() {
    for rule in "minimax consistent bh slope scaled adaptive top hard soft mcp scad".split(' ') {
        let found = plan(&format!("--p 1e9 --s 30 --sigma 4 --n 100 --power 0.9 --rule {rule}"));
        assert_eq!((&found["solved"]["a"]["value"], &found["n"]), (&found["a"], &100.into()));
        let (result, simulated) = (&found["results"][0], simulate_at(&found, 4000));
        assert_meets(&simulated["tp"], 30.0, &result["power"], 0.9);
        assert_meets(&simulated["risk"], 1.0, &result["risk"], number(&result["risk"]["value"]));
    }
}

#[test]
fn the_rows_are_the_fewest_that_reach_the_power() {
    // One test at the threshold sqrt(2 ln 1000) has power 0.8 at 3.716922 + 0.841621 = 4.558543.
    let found = plan("--p 1000 --s 10 --a 0.3 --sigma 2 --power 0.8 --rule hard");
    assert_eq!(number(&found["n"]), (4.558_543_f64 * 2.0 / 0.3).powi(2).ceil());
    assert_eq!(found["solved"]["n"]["kind"], "exact");
    assert_noted(&found, "random design they are only approximate");
    assert_eq!(plan("--p 1000 --s 10 --a 50 --power 0.8")["n"], 1);
}

#[test]
fn an_fdr_and_a_power_are_met_together() {
    for rule in ["minimax", "bh", "hard"] {
        let found = plan(&format!("--p 2000 --s 20 --a 0.05 --power 0.8 --fdr 0.05 --rule {rule}"));
        let (result, simulated) = (&found["results"][0], simulate_at(&found, 20_000));
        assert_meets(&simulated["tp"], 20.0, &result["power"], 0.8);
        assert_meets(&simulated["fdr"], 1.0, &result["fdr"], 0.05);
        assert!(number(&found["worst"]["needs"]["n"]["value"]) >= number(&found["n"]));
    }
}

#[test]
fn rounding_next_to_a_jump_loses_neither_target() {
    let result = &plan("--p 1e15 --s 1e13 --power 0.2 --fdr 1e-9 --rule minimax")["results"][0];
    assert!(number(&result["power"]["value"]) >= 0.2 && number(&result["fdr"]["value"]) <= 1e-9);
    assert_eq!(result["fdr"]["kind"], "approximate");
}

#[test]
fn gamma_is_given_for_the_stated_signal_and_the_worst_with_the_power_of_each() {
    let found = plan("--p 6000 --s 60 --a 3 --fdr 0.05");
    assert_meets(&simulate_at(&found, 20_000)["fdr"], 1.0, &found["results"][0]["fdr"], 0.05);
    let worst = &found["worst"];
    assert!(number(&worst["gamma"]["value"]) > number(&found["gamma"]) + 0.1);
    let power = |result: &Value| number(&result["power"]["value"]);
    assert!(power(&worst["result"]) < power(&found["results"][0]));

    // With no signal stated, the answer is the worst signal's.
    let mut found = plan("--p 6000 --s 60 --fdr 0.05");
    assert_eq!(found["gamma"], worst["gamma"]["value"]);
    found["a"] = 100.into();
    assert_meets(&simulate_at(&found, 20_000)["fdr"], 1.0, &worst["fdr"], 0.05);
}

#[test]
fn the_step_up_test_s_levels_are_exact() {
    let found = plan("--p 1000 --s 200 --a 3 --fdr 0.1 --rule bh");
    assert_eq!((&found["level"], &found["gamma"]), (&0.125.into(), &Value::Null));
    assert_eq!(
        found["worst"]["level"],
        serde_json::json!({"value": 0.1, "kind": "exact", "se": null})
    );
}

#[test]
fn pure_noise_can_be_planned_for() {
    let found = plan("--p 100 --s 0 --fdr 0.05");
    assert!(found["a"].is_null() && found["results"][0]["power"].is_null());
    assert_meets(&simulate_at(&found, 40_000)["fwer"], 1.0, &found["noise_fwer"], 0.05);
}

#[test]
fn exact_recovery_is_planned_with_the_best_rule() {
    let found = plan("--p 1e6 --s 20 --recovery 0.9");
    assert_eq!((&found["rule"], &found["solved"]["a"]["kind"]), (&"top".into(), &"exact".into()));
    let figure = |result: &Value| result["exact_recovery"].clone();
    assert_meets(&figure(&simulate_at(&found, 20_000)), 1.0, &figure(&found["results"][0]), 0.9);
    let results = found["results"].as_array().expect("a list");
    assert!(results[1..].iter().all(|result| number(&figure(result)["value"]) < 0.9));
}

#[test]
fn the_known_figures_are_reproduced() {
    for (p, chance) in [("100", 0.180), ("1e4", 0.107), ("1e6", 0.072), ("1e9", 0.042)] {
        let found = plan(&format!("--p {p} --s 0 --rule minimax"));
        assert!((number(&found["noise_fwer"]["value"]) - chance).abs() < 0.002, "{found}");
    }
    let found = plan("--p 6000 --s 60 --a 3 --rule minimax --gamma 2.1,2.5,3");
    for (row, (fdr, power)) in [(0.16, 0.35), (0.04, 0.16), (0.0, 0.04)].into_iter().enumerate() {
        let value = |name: &str| number(&found["results"][row][name]["value"]);
        assert!((value("fdr") - fdr).abs() < 0.006 && (value("power") - power).abs() < 0.006);
    }
    let found = plan("--p 1e6 --s 1000 --a 4.827 --rule scaled");
    let per_signal = |name: &str| number(&found["limits"][name]["value"]) / 1000.0;
    assert!((per_signal("least_risk") - 2.26).abs() < 0.01);
    assert!((per_signal("attained_risk") - 6.402).abs() < 0.01);
    assert_eq!(found["limits"]["least_risk"]["kind"], "lower_bound");
    assert_eq!(found["regime"]["name"], "transition");
}

#[test]
fn a_gamma_is_given_even_if_the_usual_power_cannot_be_had() {
    let found = plan("--p 1000 --s 100 --fdr 0.05 --max-size 10");
    assert!(found["a"].is_null() && found["gamma"] == found["worst"]["gamma"]["value"]);
    assert_noted(&found, "stays at 0.1");
    // With two values, the second is free once the first is kept.
    assert_refused("plan --p 2 --s 1 --power 0.8 --fdr 0.1", "", &["no setting", "--rule bh"]);
}

#[test]
fn threads_change_no_figure() {
    let [one, three] = [1, 3]
        .map(|threads| stdout(&format!("plan --p 500 --s 9 --power 0.7 --threads {threads}"), ""));
    assert_eq!(one, three);
    assert!(one.contains("For power 0.7, minimax needs a = "), "{one}");
}

#[test]
fn a_question_with_no_answer_is_refused_with_what_would_do() {
    let refusals: [(&str, &[&str]); 14] = [
        ("--s 5 --a 3 --n 10 --power 0.8", &["nothing to solve for", "leave out --n"]),
        ("--s 5 --fdr 0.1 --gamma 3", &["--fdr solves for"]),
        ("--s 5 --power 0.8 --recovery 0.8", &["give one of them"]),
        ("--s 5 --fdr 0.1 --recovery 0.8", &["leave out --fdr"]),
        ("--s 5 --fdr 0.1 --rule top", &["has none", "minimax"]),
        ("--s 0 --power 0.8", &["no signals"]),
        ("--s 5 --power 80", &["the power", "80"]),
        ("--s 5 --n 0", &["at least 1"]),
        ("--s 5 --a 1e-9 --power 0.8", &["over 9e15 rows"]),
        ("--s 5 --a 1 --power 0.8 --rule hard --threshold 2", &["data's units"]),
        ("--s 20 --recovery 0.9 --rule minimax", &["stays at", "--rule top"]),
        ("--s 20 --power 0.8 --max-size 10", &["stays at 0.5", "--max-size"]),
        ("--s 100 --fdr 0.001", &["stays at 0.01", "--max-size"]),
        ("--s 5 --plot plot.png", &["SVG"]),
    ];
    for (args, causes) in refusals {
        assert_refused(&format!("plan --p 100 {args}"), "", causes);
    }
}

#[test]
fn the_plot_and_the_report_are_written() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    let mut command =
        common::command("plan --p 1e4 --s 50 --a 4 --plot plan.svg --report plan.html");
    assert!(command.current_dir(&folder).output()?.status.success());
    for name in ["plan.svg", "plan.html"] {
        let text = std::fs::read_to_string(folder.path().join(name))?;
        assert!(text.contains("impossible in the worst case") && text.contains(">scaled<"));
    }
    Ok(())
}
