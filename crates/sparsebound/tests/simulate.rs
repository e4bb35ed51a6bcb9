//! Studies built in code.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::json;
use sparsebound::Cancel;
use sparsebound::simulate::*;

type Attempt<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[track_caller]
fn assert_agrees(metric: Metric, expected: f64) {
    let margin = 4.5 * metric.se.expect("several replicates");
    assert!((metric.mean - expected).abs() <= margin, "{metric:?} is not {expected}");
}

#[test]
fn code_toml_and_keywords_describe_the_same_study() -> Attempt {
    let rule = vec![RuleSet { size: vec![1, 2], ..RuleSet::new([Procedure::Forward]) }];
    let in_code = Study {
        n: vec![30],
        p: vec![5, 8],
        s: vec![2],
        snr: vec![3.0],
        rule,
        replicates: Some(10),
        ..Study::default()
    };
    let toml = "n = 30\np = [5, 8]\ns = 2\nsnr = 3\nreplicates = 10\n[[rule]]\nname = 'forward'\nsize = [1, 2]";
    let keywords = json!({
        "n": 3e1, "p": [5, 8], "s": 2, "snr": 3, "replicates": 1e1, "sigma": null,
        "rule": {"name": "forward", "size": [1, 2]},
    });
    let found = simulate(&in_code)?;
    assert_eq!(found.results[3].label, "forward, size = 2");
    for other in [
        Study::from_toml(toml)?,
        Study::from_deserializer(keywords)?,
        Study::from_deserializer(json!(in_code))?,
    ] {
        assert_eq!(simulate(&other)?, found);
    }
    let misspelt = Study::from_deserializer(json!({"sigam": 1})).unwrap_err().to_string();
    assert!(misspelt.contains("did you mean \"sigma\""), "{misspelt}");
    Ok(())
}

#[test]
fn an_orthogonal_regression_is_the_means_model() -> Attempt {
    let shared = "p = 10\ns = 2\nreplicates = 3000\na_ratio = 1.5\nrule = { name = 'minimax', max_size = 5 }\n";
    let means = simulate(&Study::from_toml(&format!("{shared}sigma = 0.25"))?)?.results.remove(0);
    let regression =
        simulate(&Study::from_toml(&format!("{shared}n = 16\ndesign = 'orthogonal'"))?)?
            .results
            .remove(0);
    assert_eq!(means.setting.lower_bound, regression.setting.lower_bound);
    for (one, other) in [(means.risk, regression.risk), (means.fp, regression.fp)] {
        assert_agrees(
            Metric { se: one.se.zip(other.se).map(|(a, b)| a.hypot(b)), ..one },
            other.mean,
        );
    }
    assert!((regression.prediction_error.unwrap().mean / regression.risk.mean - 1.0).abs() < 1e-12);
    Ok(())
}

#[test]
fn every_rule_of_regression_finds_strong_signals_on_any_threads() -> Attempt {
    let study = Study::from_toml(
        "n = 40\np = 8\ns = 2\na = 30\nreplicates = 12\nplacement = 'random'\n\
         [[rule]]\nname = ['subset', 'lasso', 'relaxed', 'slope', 'mcp', 'scad', 'forward']\n\
         tuning = ['oracle', 'validation', 'cv']\nfolds = 4\n\
         [[rule]]\nname = 'subset'\ncriterion = ['bic', 'aic', 'ebic', 'cp', 'minimax']\n\
         [[rule]]\nname = 'lasso'\nalpha = 0.5\nl1_ratio = [0.5, 1]",
    )?;
    let on = |threads| -> Attempt<_> {
        Ok(rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?
            .install(|| simulate(&study))?)
    };
    let found = on(1)?;
    assert_eq!((found.results.len(), &found), (28, &on(3)?));
    assert!(
        found.results.iter().all(|cell| (cell.tp.mean, cell.unproved, cell.failed) == (2.0, 0, 0))
    );
    let error = |cell: &Cell| cell.prediction_error.unwrap().mean;
    for tuned in found.results[..21].chunks(3) {
        assert!(error(&tuned[0]) <= error(&tuned[1]).min(error(&tuned[2])), "{}", tuned[0].label);
    }
    assert!(error(&found.results[26]) > 10.0 * error(&found.results[27]), "a ridge shrinks more");
    Ok(())
}

#[test]
fn subset_has_the_defaults_of_select_and_the_oracle_its_exact_risk() -> Attempt {
    let noise = simulate(&Study::from_toml(
        "n = 40\np = [20, 39]\ns = 0\nrule = 'subset'\nreplicates = 10\n",
    )?)?;
    assert_eq!(
        Vec::from_iter(noise.results.iter().map(|cell| cell.parameters["criterion"].clone())),
        ["bic", "ebic"]
    );
    // Without the cap, EBIC would fit this noise with dozens of columns.
    assert!(noise.results[1].picks.mean < 2.0);

    let strong = "n = 20\np = 6\ns = 2\na = 99\nrule = { name = ['subset', 'forward'], size = 2 }";
    let cell = simulate(&Study::from_toml(strong)?)?.results.remove(0);
    assert!((cell.setting.oracle_risk.unwrap() - 2.0 / 17.0).abs() < 1e-12);
    assert_agrees(cell.risk, 2.0 / 17.0);
    Ok(())
}

#[test]
fn a_wide_search_has_a_limit_that_it_can_reach() -> Attempt {
    let study =
        "n = 20\np = 100\ns = 1\na = 9\nreplicates = 1\nrule = { name = 'subset', size = [2, 7] }";
    let found = simulate(&Study::from_toml(study)?)?.results;
    assert_eq!((found[0].unproved, found[1].unproved, found[1].picks.mean), (0, 1, 7.0));
    assert_eq!(found[1].parameters["nodes"], 10_000);
    Ok(())
}

#[test]
fn an_estimator_of_ones_own_sees_the_rules_draws_and_may_fail() -> Attempt {
    let mut study = Study::from_toml(
        "p = 5000\ns = 10\na = 3\nreplicates = 64\nrule = { name = 'hard', threshold = 3 }",
    )?;
    let hard = |sample: &MeansSample, beta: &mut [f64]| {
        beta.iter_mut()
            .zip(&sample.y)
            .for_each(|(beta, &y)| *beta = if y.abs() > 3.0 { y } else { 0.0 });
        Outcome::Solved
    };
    let fails = |_: &MeansSample, _: &mut [f64]| Outcome::Failed("<singular>".into());
    study.estimators = vec![OwnEstimator::means("mine", hard), OwnEstimator::means("=bad", fails)];
    let found = simulate(&study)?;
    let [rule, own, bad] = &found.results[..] else { panic!("three cells") };
    assert_eq!((own.risk.mean, own.fp.mean), (rule.risk.mean, rule.fp.mean));
    assert_eq!((bad.failed, bad.replicates, bad.risk.mean), (64, 64, 90.0));
    assert!(found.page().to_html().contains("in replicate 1: &lt;singular&gt;"));

    study
        .estimators
        .push(OwnEstimator::regression("stray", |_: &RegressionSample, _: &mut [f64]| {
            Outcome::Solved
        }));
    assert!(
        simulate(&study).unwrap_err().to_string().contains("\"stray\" is for the regression model")
    );
    Ok(())
}

#[test]
fn a_replicate_that_was_cancelled_is_not_kept() -> Attempt {
    let (folder, cancel, calls) =
        (tempfile::tempdir()?, Cancel::new(), Arc::new(AtomicU64::new(0)));
    let (flag, counter) = (cancel.clone(), Arc::clone(&calls));
    let gives_up_once = move |sample: &RegressionSample, beta: &mut [f64]| {
        beta[0] = sample.y[0];
        if counter.fetch_add(1, Relaxed) != 300 {
            return Outcome::Solved;
        }
        flag.cancel();
        Outcome::Failed("cancelled".into())
    };
    let mut study = Study::from_toml("n = 3\np = 2\ns = 1\na = 1")?;
    study.estimators.push(OwnEstimator::regression("first", gives_up_once));
    let extras = Extras { folder: Some(folder.path().into()), ..Extras::default() };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let stopped =
        pool.install(|| simulate_with(&study, &Extras { cancel: Some(cancel), ..extras.clone() }))?;
    assert_eq!((stopped.finished, stopped.replicates, stopped.results[0].failed), (false, 300, 0));
    let resumed = simulate_with(&study, &extras)?;
    assert_eq!(calls.load(Relaxed), 1001);
    assert_eq!(resumed.results, simulate(&study)?.results);
    Ok(())
}
