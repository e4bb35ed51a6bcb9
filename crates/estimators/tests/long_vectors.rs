//! Vectors long enough to be sampled, screened and banded, against plain sorting.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use sparsebound_core::normal;
use sparsebound_estimators::means::testing::*;
use sparsebound_estimators::means::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

const METHODS: [Method; 4] =
    [Method::BenjaminiHochberg, Method::BenjaminiYekutieli, Method::Storey, Method::Holm];

/// Sparse, dense, tied, sorted and periodic data, of which some have missing values.
fn shapes(length: usize) -> Vec<Vec<f64>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(length as u64);
    let noise: Vec<f64> = (0..length).map(|_| rng.sample(StandardNormal)).collect();
    let shape = |map: &dyn Fn(usize, f64) -> f64| -> Vec<f64> {
        noise.iter().enumerate().map(|(place, &z)| map(place, z)).collect()
    };
    let sparse = shape(&|j, z| if j % 301 == 7 { z + 4.0 } else { z });
    let mut sorted = sparse.clone();
    sorted.sort_by(f64::total_cmp);
    vec![
        sparse,
        sorted,
        noise.clone(),
        shape(&|_, z| 3.0 * z + 0.5),
        shape(&|_, z| 1.02 * z + 0.01),
        shape(&|_, z| (1.5 * z).round()),
        shape(&|_, _| 3.0),
        shape(&|j, z| if j % 2 == 0 { 0.0 } else { 4.0 + 1e-12 * z }),
        shape(&|j, z| if j % 3 == 1 { f64::NAN } else { z.powi(3).clamp(-30.0, 30.0) }),
    ]
}

fn falling(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    sorted.sort_by(|a, b| b.total_cmp(a));
    sorted
}

fn plain_median(values: impl Iterator<Item = f64>) -> f64 {
    let sorted = falling(values);
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

fn plain_adjusted(p: &[f64], method: Method, tests: usize) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p.len()).filter(|&j| !p[j].is_nan()).collect();
    order.sort_by(|&i, &j| p[i].total_cmp(&p[j]));
    let (m, mut adjusted) = (tests as f64, vec![f64::NAN; p.len()]);
    let large = (tests - p.iter().filter(|&&p| p <= 0.5).count()) as f64;
    let weight = match method {
        Method::BenjaminiYekutieli => (1..=tests).rev().map(|i| 1.0 / i as f64).sum(),
        Method::Storey => ((large + 1.0) / (m / 2.0)).min(1.0),
        _ => 1.0,
    };
    let mut running = if method == Method::Holm { 0.0 } else { weight };
    for step in 0..order.len() {
        let rank = if method == Method::Holm { step } else { order.len() - 1 - step };
        running = match method {
            Method::Holm => f64::max(running, p[order[rank]] * (m - rank as f64)),
            _ => f64::min(running, weight * p[order[rank]] * m / (rank + 1) as f64),
        };
        adjusted[order[rank]] = running.min(1.0);
    }
    adjusted
}

/// Also checks that the decisions, the leaders and the adjusted values agree exactly.
fn check(procedure: Procedure, values: &[f64], p: &[f64]) -> Result<usize, TestError> {
    let decisions = procedure.decide(values, &Cancel::new())?;
    let adjusted = decisions.adjuster.adjusted(values, &Cancel::new())?.into_values();
    let expected = plain_adjusted(p, procedure.method, procedure.tests as usize);
    for (place, (&found, expected)) in adjusted.iter().zip(expected).enumerate() {
        let is_close = (found - expected).abs() <= 1e-12 * expected;
        assert!(
            is_close || found.is_nan() && expected.is_nan(),
            "{procedure:?}: {found} {expected}"
        );
        assert_eq!(decisions.support.contains(place), found <= procedure.level.get());
    }
    assert_eq!(decisions.leaders.len(), decisions.support.len().min(20));
    for (place, leading) in &decisions.leaders {
        assert!((leading.get() - adjusted[*place]).abs() <= 1e-14 * adjusted[*place]);
    }
    Ok(decisions.support.len())
}

#[test]
fn medians_are_exact() -> Outcome {
    let cancel = Cancel::new();
    for y in [1, 2, 3, 10, 63, 64, 65, 200, 1001, 5000, 40_000].into_iter().flat_map(shapes) {
        let present = falling(y.iter().copied()).len();
        let middle = plain_median(y.iter().copied());
        let distance = |center: f64| plain_median(y.iter().map(|value| (value - center).abs()));
        assert_eq!(median(&y, present, &cancel)?, middle);
        assert_eq!(median_distance(&y, present, 0.25, &cancel)?, distance(0.25));
        for (center, radius) in [(0.0, QUARTILE), (middle, distance(middle)), (0.02, 0.66)] {
            let central = y.iter().filter(|&value| (value - center).abs() < radius).count();
            let expected = Spread { median: middle, distance: distance(middle), central };
            assert_eq!(Spread::measure(&y, present, center, radius, &cancel)?, expected);
        }
    }
    Ok(())
}

#[test]
fn rules_give_what_they_give_on_all_the_values_sorted() -> Outcome {
    let (gamma, level) = (PenaltyWeight::DEFAULT, Level::new(0.1)?);
    let rules = [
        Rule::Minimax { gamma, cap: None },
        Rule::Minimax { gamma, cap: Some(500) },
        Rule::Consistent { gamma },
        Rule::Top { s: 777 },
        Rule::Soft(Threshold::new(2.0)?),
        Rule::BenjaminiHochberg(level),
        Rule::Slope(SlopeWeights::BenjaminiHochberg(level)),
        Rule::Slope(SlopeWeights::Logarithmic(gamma)),
    ];
    for (y, rule) in shapes(70_000).iter().flat_map(|y| rules.iter().map(move |rule| (y, rule))) {
        let (sorted, mut fitted) = (falling(y.iter().map(|value| value.abs())), Vec::new());
        let prepared = rule.prepare(sorted.len() as u64, NoiseLevel::UNIT)?;
        prepared.fit(&sorted, &mut fitted);
        let estimate = prepared.estimate_about(y, 0.0, &Cancel::new())?;
        let mut picks: Vec<_> =
            estimate.support.iter().map(|j| y[j]).zip(estimate.values).collect();
        picks.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        assert_eq!(picks.len(), fitted.len(), "{rule:?}");
        for ((value, estimate), (&magnitude, fit)) in
            picks.into_iter().zip(sorted.iter().zip(fitted))
        {
            assert_eq!(value.abs(), magnitude, "{rule:?}");
            assert!((estimate - fit.copysign(value)).abs() < 1e-11, "{rule:?}");
        }
    }
    Ok(())
}

#[test]
fn sorts_of_millions_are_split_without_loss() -> Outcome {
    // 1 to `length` in a scattered order, with the top tenth tied.
    let (length, tie) = (3_000_017_u64, 2_700_000);
    let y: Vec<f64> = (0..length).map(|j| (j * 1_234_567 % length + 1).min(tie) as f64).collect();
    let estimate = Rule::Top { s: length - 1000 }.estimate(&y, NoiseLevel::UNIT)?;
    assert_eq!((estimate.threshold, estimate.values.len() as u64), (1001.0, length - 1000));
    assert!(estimate.values.iter().all(|&value| value > 1000.0));
    Ok(())
}

#[test]
fn every_method_matches_its_definition() -> Outcome {
    let (level, mut found) = (Level::new(0.1)?, 0);
    for z in [1, 2, 30, 300, 9000, 70_000].into_iter().flat_map(shapes) {
        let present = falling(z.iter().copied()).len() as u64;
        let tails = [Tail::Both, Tail::Upper, Tail::Lower, Tail::Both];
        for (index, method) in METHODS.into_iter().enumerate() {
            let tail = tails[(index + z.len() / 100) % 4];
            let p_value = |z: &f64| match (tail, (z - 0.125) / 1.25) {
                (Tail::Both, score) => 2.0 * normal::sf(score.abs()),
                (Tail::Upper, score) => normal::sf(score),
                (Tail::Lower, score) => normal::sf(-score),
            };
            let p: Vec<f64> = z.iter().map(p_value).collect();
            let ln_p: Vec<f64> = p.iter().map(|p| p.ln()).collect();
            let score = Statistic::Score {
                student: None,
                tail,
                center: 0.125,
                scale: NoiseLevel::new(1.25)?,
            };
            for (statistic, values, tests) in [
                (score, &z, present),
                (Statistic::P, &p, 2 * present),
                (Statistic::LogP, &ln_p, present),
            ] {
                found += check(Procedure { statistic, method, level, tests }, values, &p)?;
            }
        }
    }
    assert!(found > 100_000);
    Ok(())
}

#[test]
fn a_p_value_on_the_line_is_a_discovery_and_one_just_over_it_is_not() -> Outcome {
    let method = Method::BenjaminiHochberg;
    for (m, percent) in (1..60).flat_map(|m| [1, 5, 10, 30].map(|percent| (m, percent))) {
        let q = f64::from(percent) / 100.0;
        let procedure =
            Procedure { statistic: Statistic::P, method, level: Level::new(q)?, tests: m };
        for rank in 1..=m as usize {
            let (i, m) = (rank as f64, m as f64);
            let with = |value: f64| [vec![value; rank], vec![0.9; m as usize - rank]].concat();
            let exact = i * f64::from(percent) / (100.0 * m);
            for on_line in [exact, (i * q / m).min(q), i / m * q] {
                let p = with(on_line);
                assert_eq!(check(procedure, &p, &p)?, rank);
                let ln_p: Vec<f64> = p.iter().map(|p| p.ln()).collect();
                assert_eq!(
                    check(Procedure { statistic: Statistic::LogP, ..procedure }, &ln_p, &p)?,
                    rank
                );
            }
            let over = with(if i == m { q.next_up() } else { exact * (1.0 + 3e-15) });
            assert_eq!(check(procedure, &over, &over)?, 0);
        }
    }
    Ok(())
}

#[test]
fn cancelled_work_gives_no_result() -> Outcome {
    let (y, cancel, level) = (&shapes(1000)[0], Cancel::new(), Level::new(0.1)?);
    let ln_p: Vec<f64> = y.iter().map(|z| -z * z).collect();
    let procedure =
        Procedure { statistic: Statistic::LogP, method: METHODS[0], level, tests: 1000 };
    let decisions = procedure.decide(&ln_p, &cancel)?;
    cancel.cancel();
    assert_eq!(procedure.decide(&ln_p, &cancel).err(), Some(Cancelled.into()));
    assert_eq!(decisions.adjuster.adjusted(&ln_p, &cancel), Err(Cancelled.into()));
    let rule = Rule::BenjaminiHochberg(level).prepare(1000, NoiseLevel::UNIT)?;
    assert_eq!(rule.estimate_about(y, 0.0, &cancel), Err(Cancelled.into()));
    Ok(())
}

#[test]
fn values_that_changed_after_the_decisions_are_not_adjusted() {
    let (level, cancel) = (Level::new(0.1).unwrap(), Cancel::new());
    let (method, statistic) = (Method::BenjaminiHochberg, Statistic::P);
    let p = Vec::from_iter((0..1100).map(|place| f64::from(place % 3) / 4.0));
    let decided = Procedure { statistic, method, level, tests: 2000 }.decide(&p, &cancel).unwrap();
    let edited = |edit: &dyn Fn(&mut Vec<f64>)| {
        let mut p = p.clone();
        edit(&mut p);
        decided.adjuster.adjusted(&p, &cancel).err()
    };
    let changed = Some(sparsebound_estimators::means::testing::TestError::Changed);
    assert_eq!(edited(&|_| ()), None);
    assert_eq!(edited(&|p| p.push(f64::NAN)), changed);
    assert_eq!(edited(&|p| p.iter_mut().for_each(|p| *p = -*p)), changed);
    for place in 1..p.len() {
        assert_eq!(edited(&|p| p[place] = p[place].next_up()), changed);
        assert_eq!(edited(&|p| (p[0], p[place]) = (-p[0], -p[place])), changed);
        assert_eq!(edited(&|p| p.swap(0, place)), changed.filter(|_| p[0] != p[place]));
    }
}
