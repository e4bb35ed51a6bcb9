//! Forecasts and answers, against plain simulation with another seed and another sampler.

use sparsebound_core::Cancel;
use sparsebound_experiments::planning::*;
use sparsebound_experiments::*;

type Checked = Result<(), Box<dyn std::error::Error>>;

fn minimax(gamma: f64) -> Rule {
    Rule::Minimax { gamma: PenaltyWeight::new(gamma).expect("positive"), cap: None }
}

fn level(value: f64) -> Level {
    Level::new(value).expect("a share")
}

fn sparsity(p: u64, s: u64) -> Sparsity {
    Sparsity::new(p, s).expect("s is at most p")
}

fn simulated(rule: &Rule, p: u64, s: u64, a: f64, replicates: u64) -> Summary {
    let run = || -> Result<_, Box<dyn std::error::Error>> {
        let signal = Signal::constant(sparsity(p, s), SignalStrength::new(a)?)?;
        let study =
            MeansStudy::new(MeansModel::new(signal, NoiseLevel::UNIT)?, LossPower::SQUARED)?;
        Ok(study.with_rule(rule)?.run(77, replicates)?.remove(0))
    };
    run().expect("a study within the limits")
}

/// Within 4.5 standard errors, and the stated 0.3% of an approximation. An average of `N`
/// replicates resolves nothing under a few `1/N` of its `unit`.
#[track_caller]
fn assert_agrees(figure: Figure, average: Average, unit: f64, context: &str) {
    let se = average.se().hypot(figure.se().unwrap_or(0.0));
    let bias = if figure.basis == Basis::Approximate { 0.003 * figure.value } else { 0.0 };
    let room = 4.5 * se + bias + 6.0 * unit / average.count() as f64;
    let (mean, se) = (average.mean(), average.se());
    assert!((figure.value - mean).abs() <= room, "{context}: {figure:?} against {mean} ± {se}");
}

#[track_caller]
fn check_forecast(rule: &Rule, p: u64, s: u64, a: f64, replicates: u64) -> Forecast {
    let case = Case::new(sparsity(p, s), a).expect("a signal in range");
    let forecast = Planner::default().forecast(rule, case).expect("a forecast");
    let found = simulated(rule, p, s, a, replicates);
    let figures = [
        ("risk", forecast.risk.expect("a risk"), found.risk, 2.0 * (p as f64).ln().max(a * a)),
        ("fp", forecast.fp, found.fp, 1.0),
        ("tp", forecast.power.times(s as f64), found.tp, 1.0),
        ("fdr", forecast.fdr, found.fdr, 1.0 / s.max(1) as f64),
        ("fwer", forecast.fwer, found.fwer, 1.0),
        ("recovery", forecast.exact_recovery, found.exact_recovery, 1.0),
    ];
    for (name, figure, average, unit) in figures {
        assert_agrees(figure, average, unit, &format!("{name} of {rule:?} at {p}, {s}, {a}"));
    }
    forecast
}

fn ranked_rules(s: u64) -> Vec<Rule> {
    let gamma = PenaltyWeight::DEFAULT;
    vec![
        minimax(2.1),
        minimax(1.0),
        minimax(5.0),
        Rule::Minimax { gamma, cap: Some(s / 2 + 1) },
        Rule::Consistent { gamma },
        Rule::Top { s },
        Rule::Top { s: s / 2 },
        Rule::BenjaminiHochberg(level(0.2)),
        Rule::Slope(SlopeWeights::BenjaminiHochberg(level(0.2))),
        Rule::Slope(SlopeWeights::Logarithmic(gamma)),
    ]
}

#[test]
fn every_rule_s_forecast_is_what_plain_simulation_finds() {
    let problems = [
        (1, 1, 1.0),
        (2, 1, 2.0),
        (5, 0, 0.0),
        (10, 3, 3.0),
        (30, 30, 2.0),
        (60, 40, 4.0),
        (300, 10, 5.0),
    ];
    for (p, s, a) in problems {
        for rule in ranked_rules(s) {
            check_forecast(&rule, p, s, a, 8000);
        }
    }
}

#[test]
fn so_it_is_for_a_huge_p() {
    for rule in ranked_rules(20).into_iter().filter(|rule| *rule != minimax(1.0)) {
        for a in [7.5, 11.0] {
            check_forecast(&rule, 1_000_000_000_000_000, 20, a, 3000);
        }
    }
}

#[test]
fn the_limit_is_within_its_stated_error_where_it_takes_over() {
    for rule in ranked_rules(10_000).into_iter().filter(|rule| *rule != minimax(5.0)) {
        check_forecast(&rule, 40_000, 10_000, 2.2, 200);
    }
    let forecast = check_forecast(&minimax(2.1), 1_000_000, 6000, 3.4, 1000);
    assert_eq!(forecast.fdr.basis, Basis::Approximate);
}

#[test]
fn a_heavy_penalty_takes_a_large_set_whole_or_not_at_all() -> Checked {
    let (rule, (p, s)) = (minimax(12.0), (800_000, 20_000));
    let a = Planner::default().signal_for(
        Goal::Power(level(0.3)),
        sparsity(p, s),
        |_| rule.clone(),
        None,
    )?;
    assert_eq!(a.basis, Basis::Approximate);
    let found = simulated(&rule, p, s, a.value, 400).tp;
    assert!((found.mean() - 0.3 * s as f64).abs() < 4.5 * found.se(), "{found:?}");
    // The picks are all or nothing, so their number varies far more than a binomial's.
    assert!(found.se() * 400_f64.sqrt() > 0.2 * s as f64);
    Ok(())
}

#[test]
fn a_solved_signal_gives_its_power_and_its_fdr() -> Checked {
    let planner = Planner::default();
    for (p, s, rule) in [
        (50, 2, minimax(2.1)),
        (1_000_000_000, 40, Rule::Consistent { gamma: PenaltyWeight::DEFAULT }),
    ] {
        let a = planner.signal_for(
            Goal::Power(level(0.7)),
            sparsity(p, s),
            |_| rule.clone(),
            Some(level(0.02)),
        )?;
        let gamma = planner.setting_for(level(0.02), &rule, Case::new(sparsity(p, s), a.value)?)?;
        let rule = Dial::turn(&rule, gamma.value)?;
        let forecast = check_forecast(&rule, p, s, a.value, 40_000);
        assert!((forecast.power.value - 0.7).abs() < 0.003, "{forecast:?}");
        assert!((forecast.fdr.value / 0.02 - 1.0).abs() < 0.01, "{forecast:?}");
    }
    Ok(())
}

#[test]
fn a_solved_signal_gives_its_chance_of_recovery() -> Checked {
    for rule in [Rule::Top { s: 8 }, minimax(4.0)] {
        let goal = Goal::Recovery(level(0.95));
        let a = Planner::default().signal_for(goal, sparsity(5000, 8), |_| rule.clone(), None)?;
        let forecast = check_forecast(&rule, 5000, 8, a.value, 40_000);
        assert!((forecast.exact_recovery.value - 0.95).abs() < 0.001, "{forecast:?}");
    }
    Ok(())
}

#[test]
fn a_small_fdr_is_met_closely() -> Checked {
    let (planner, case) = (Planner::default(), Case::new(sparsity(1000, 10), 5.0)?);
    let gamma = planner.setting_for(level(0.001), &minimax(2.1), case)?;
    let fdr = check_forecast(&minimax(gamma.value), 1000, 10, 5.0, 400_000).fdr;
    assert!((fdr.value / 0.001 - 1.0).abs() < 0.01 && fdr.se() < Some(1e-5), "{fdr:?}");
    Ok(())
}

#[test]
fn the_worst_signal_s_gamma_holds_for_every_signal_and_no_less_would() -> Checked {
    let consistent = Rule::Consistent { gamma: PenaltyWeight::DEFAULT };
    for (p, s, rule) in [(100, 10, minimax(2.1)), (40, 40, minimax(2.1)), (2000, 30, consistent)] {
        let worst = Planner::default().worst_setting_for(level(0.1), &rule, sparsity(p, s))?;
        let rule = Dial::turn(&rule, worst.setting.value)?;
        let sizes = [0.0, 1.0, 2.0, 3.0, 3.5, 4.0, 5.0].map(|a| (s, a));
        for (s, a) in sizes.into_iter().chain((1..=s).step_by(3).map(|s| (s, 50.0))) {
            let fdr = simulated(&rule, p, s, a, 4000).fdr;
            assert!(fdr.mean() < 0.1 + 4.5 * fdr.se(), "{rule:?} at {p}, {s}, {a}: {fdr:?}");
        }
        let fdr = simulated(&rule, p, worst.case.s(), worst.case.a(), 20_000).fdr;
        assert_agrees(Figure { value: 0.1, ..worst.fdr }, fdr, 0.0, &format!("{worst:?}"));
    }
    Ok(())
}

#[test]
fn no_number_and_size_of_signals_on_a_grid_is_worse_than_the_worst() -> Checked {
    let (planner, gamma) = (Planner::default(), PenaltyWeight::DEFAULT);
    let rules = [
        minimax(2.1),
        Rule::Minimax { gamma, cap: Some(30) },
        Rule::Consistent { gamma },
        Rule::Slope(SlopeWeights::Logarithmic(gamma)),
    ];
    for rule in rules {
        let worst = planner.worst_setting_for(level(0.1), &rule, sparsity(100, 100))?;
        let rule = Dial::turn(&rule, worst.setting.value)?;
        for s in [1, 10, 20, 27, 40, 55, 70, 80, 90, 95, 99] {
            for a in [1.0, 2.0, 3.0, 4.0, 5.0, 7.0, 10.0] {
                let fdr = planner.rough().forecast(&rule, Case::new(sparsity(100, s), a)?)?.fdr;
                let room = 4.5 * fdr.se().unwrap_or(0.0).hypot(worst.fdr.se().unwrap_or(0.0));
                assert!(fdr.value < 0.1 + room, "{rule:?} at {s}, {a}: {fdr:?}, but {worst:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_solution_s_standard_error_is_its_spread_over_seeds() -> Checked {
    let solve = |seed| {
        let planner = Planner::new(seed, Cancel::new()).rough();
        planner.signal_for(Goal::Power(level(0.8)), sparsity(1000, 10), |_| minimax(2.5), None)
    };
    let found = (0..30).map(solve).collect::<Result<Vec<_>, _>>()?;
    let mean = found.iter().map(|a| a.value).sum::<f64>() / 30.0;
    let squares = found.iter().map(|a| ((a.value - mean) / a.se().unwrap_or(0.0)).powi(2));
    // A chi-square on 29 degrees falls outside with chance under 1e-4.
    assert!((8.0..70.0).contains(&squares.sum::<f64>()));
    Ok(())
}

#[test]
fn the_limits_have_their_known_values() -> Checked {
    // A one-sided test with power 0.9 at a mean of 3 has the size 0.042857.
    let case = Case::new(sparsity(1009, 10), 3.0)?;
    assert!((fewest_false_picks(case, 0.9) - 42.857).abs() < 1e-3);
    assert!((least_missed_share(case, 42.857) - 0.1).abs() < 1e-5);
    // With next to no signal, every set of three among ten is as likely to be the largest.
    assert!((best_recovery(Case::new(sparsity(10, 3), 1e-6)?) * 120.0 - 1.0).abs() < 1e-9);
    // |a + Z| > |Z'| when the independent a + Z ± Z' have one sign.
    let q = sparsebound_core::normal::sf(2.0 / 2_f64.sqrt());
    let expected = q * q + (1.0 - q) * (1.0 - q);
    assert!((best_recovery(Case::new(sparsity(2, 1), 2.0)?) - expected).abs() < 1e-12);
    Ok(())
}

#[test]
fn a_cancelled_planner_gives_up() -> Checked {
    let cancel = Cancel::new();
    cancel.cancel();
    let found =
        Planner::new(0, cancel).worst_setting_for(level(0.1), &minimax(2.1), sparsity(100, 5));
    assert_eq!(found, Err(PlanningError::Interrupted));
    Ok(())
}
