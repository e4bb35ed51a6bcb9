//! The means rules against enumeration, plain sorting and their own objectives.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sparsebound_core::normal;
use sparsebound_estimators::means::*;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn dense(rule: &Rule, y: &[f64], sigma: f64) -> Vec<f64> {
    let noise = NoiseLevel::new(sigma).expect("a valid sigma");
    let estimate = rule.estimate(y, noise).expect("a valid rule");
    assert!(estimate.support.len() == estimate.values.len() && !estimate.values.contains(&0.0));
    let mut beta = vec![0.0; y.len()];
    estimate.support.iter().zip(estimate.values).for_each(|(place, value)| beta[place] = value);
    beta
}

fn sorted_magnitudes(y: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = y.iter().map(|value| value.abs()).collect();
    sorted.sort_by(|a, b| b.total_cmp(a));
    sorted
}

fn size(beta: &[f64]) -> usize {
    beta.iter().filter(|&&value| value != 0.0).count()
}

fn penalty(gamma: f64, p: usize, size: usize) -> f64 {
    (1..=size).map(|i| gamma * (p as f64 / i as f64).ln()).sum()
}

/// The objective of (4.1), or of (3.1) where values from `free_from` up are not counted.
fn objective(y: &[f64], kept: impl Fn(usize) -> bool, gamma: f64, free_from: f64) -> f64 {
    let counted = (0..y.len()).filter(|&j| kept(j) && y[j] * y[j] < free_from).count();
    let rss: f64 = (0..y.len()).filter(|&j| !kept(j)).map(|j| y[j] * y[j]).sum();
    rss + penalty(gamma, y.len(), counted)
}

/// Noise with signals of any density and strength, at times rounded so as to make ties and zeros.
fn data(lengths: std::ops::Range<usize>) -> impl Strategy<Value = Vec<f64>> {
    let draws = prop::collection::vec((1e-9..1.0, -1.0..1.0_f64), lengths);
    (draws, 0.0..1.0_f64, 0.0..7.0, prop::bool::weighted(0.3)).prop_map(
        |(draws, share, a, round)| {
            let value = |(level, u): (f64, f64)| {
                let y =
                    normal::isf(level) + if u.abs() < share.powi(3) { a * u.signum() } else { 0.0 };
                if round { (2.0 * y).round() / 2.0 } else { y }
            };
            draws.into_iter().map(value).collect()
        },
    )
}

/// One rule of each kind for `p ≥ 12` values, with whatever is in the units of `y` in `unit`s.
fn every_rule(p: usize, unit: f64) -> Outcome<Vec<Rule>> {
    let (threshold, gamma, level) =
        (Threshold::new(1.7 * unit)?, PenaltyWeight::DEFAULT, Level::new(0.2)?);
    Ok(vec![
        Rule::Hard(threshold),
        Rule::Soft(threshold),
        Rule::Scad { threshold, concavity: 3.7 },
        Rule::Mcp { threshold, concavity: 3.0 },
        Rule::Scaled { s: 2, a: SignalStrength::new(4.0 * unit)? },
        Rule::Adaptive { s: 2, q: LossPower::SQUARED },
        Rule::Top { s: 5 },
        Rule::Minimax { gamma, cap: None },
        Rule::Minimax { gamma, cap: Some(3) },
        Rule::Minimax { gamma, cap: Some(0) },
        Rule::Consistent { gamma },
        Rule::BenjaminiHochberg(level),
        Rule::Slope(SlopeWeights::BenjaminiHochberg(level)),
        Rule::Slope(SlopeWeights::Logarithmic(gamma)),
        Rule::Slope(SlopeWeights::Given(
            (0..p).map(|k| unit * (3.0 / (1 + k / 4) as f64)).collect(),
        )),
    ])
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 400,
        ..ProptestConfig::default()
    })]

    #[test]
    fn penalised_rules_match_enumeration(y in data(1..11), weight in 0.5..4.0_f64, cap in 0..14_u32) {
        let (p, gamma) = (y.len(), PenaltyWeight::new(weight)?);
        let rules = [
            (Rule::Minimax { gamma, cap: Some(cap.into()) }, cap, f64::INFINITY),
            (Rule::Consistent { gamma }, u32::MAX, weight * (p as f64).ln()),
        ];
        for (rule, cap, free_from) in rules {
            let sets = (0..1_u32 << p).filter(|set| set.count_ones() <= cap);
            let costs = sets.map(|set| objective(&y, |j| set >> j & 1 == 1, weight, free_from));
            let least = costs.fold(f64::INFINITY, f64::min);
            let beta = dense(&rule, &y, 1.0);
            prop_assert!(beta.iter().zip(&y).all(|(b, y)| *b == 0.0 || b == y));
            prop_assert!((objective(&y, |j| beta[j] != 0.0, weight, free_from) - least).abs() < 1e-10);
        }
    }

    #[test]
    fn penalised_rules_match_plain_sorting(y in data(1..600), weight in 1.0..4.0_f64) {
        let (p, gamma, sorted) = (y.len(), PenaltyWeight::new(weight)?, sorted_magnitudes(&y));
        let free = sorted.iter().filter(|&&z| z > 0.0 && z * z >= weight * (p as f64).ln()).count();
        for (rule, free) in [(Rule::Minimax { gamma, cap: None }, 0), (Rule::Consistent { gamma }, free)] {
            let (mut best, mut most, mut gain) = (0, 0.0, 0.0);
            for (k, z) in (1..).zip(&sorted[free..]) {
                gain += z * z - weight * (p as f64 / k as f64).ln();
                if gain > most {
                    (best, most) = (k, gain);
                }
            }
            prop_assert_eq!(&sorted_magnitudes(&dense(&rule, &y, 1.0))[..free + best], &sorted[..free + best]);
            prop_assert_eq!(size(&dense(&rule, &y, 1.0)), free + best);
        }
    }

    #[test]
    fn benjamini_hochberg_matches_its_p_values(y in data(1..600), level in 0.001..0.999_f64) {
        let sorted = sorted_magnitudes(&y);
        let passes = |&k: &usize| 2.0 * normal::sf(sorted[k - 1]) <= level * k as f64 / y.len() as f64;
        let cut = (1..=y.len()).rev().find(passes).map_or(f64::INFINITY, |k| sorted[k - 1]);
        let expected: Vec<f64> = y.iter().map(|&y| if y.abs() >= cut { y } else { 0.0 }).collect();
        prop_assert_eq!(dense(&Rule::BenjaminiHochberg(Level::new(level)?), &y, 1.0), expected);
    }

    #[test]
    fn top_keeps_the_largest_and_the_earliest(y in data(1..200), share in 0.0..=1.0_f64) {
        let s = (share * y.len() as f64).round() as usize;
        let mut order: Vec<usize> = (0..y.len()).collect();
        order.sort_by(|&i, &j| y[j].abs().total_cmp(&y[i].abs()));
        let mut expected = y.clone();
        order[s..].iter().for_each(|&place| expected[place] = 0.0);
        prop_assert_eq!(dense(&Rule::Top { s: s as u64 }, &y, 1.0), expected);
    }

    /// `β` is the minimiser exactly when `y − β` is in the dual ball and meets the norm of `β`.
    #[test]
    fn slope_meets_its_optimality_conditions(y in data(1..400), level in 0.01..0.9_f64, gamma in 1.0..4.0_f64) {
        let p = y.len() as f64;
        let by_rank = |weight: &dyn Fn(f64) -> f64| (1..=y.len()).map(|k| weight(k as f64)).collect();
        let steps: Vec<f64> = by_rank(&|k| (4.0 * (1.0 - k / p)).floor());
        let kinds = [
            (SlopeWeights::BenjaminiHochberg(Level::new(level)?), by_rank(&|k| normal::isf(level * k / (2.0 * p)))),
            (SlopeWeights::Logarithmic(PenaltyWeight::new(gamma)?), by_rank(&|k| (gamma * (p / k).max(2.0).ln()).sqrt())),
            (SlopeWeights::Given(steps.clone()), steps),
        ];
        for (kind, weights) in kinds {
            let beta = dense(&Rule::Slope(kind), &y, 1.0);
            let residual: Vec<f64> = y.iter().zip(&beta).map(|(y, b)| y - b).collect();
            let mut excess = 0.0;
            for (r, weight) in sorted_magnitudes(&residual).iter().zip(&weights) {
                excess += r - weight;
                prop_assert!(excess < 1e-9);
            }
            let dot = |u: &[f64], v: &[f64]| u.iter().zip(v).map(|(u, v)| u * v).sum::<f64>();
            prop_assert!((dot(&residual, &beta) - dot(&sorted_magnitudes(&beta), &weights)).abs() < 1e-8);
        }
    }

    #[test]
    fn separable_rules_minimise_their_penalised_squares(y in -9.0..9.0_f64, t in 0.0..3.0_f64, c in 2.1..5.0_f64) {
        let threshold = Threshold::new(t)?;
        let scad = |b: f64| {
            let b = b.min(c * t);
            t * b - (b - t).max(0.0).powi(2) / (2.0 * (c - 1.0))
        };
        let rules: [(Rule, &dyn Fn(f64) -> f64); 4] = [
            (Rule::Hard(threshold), &|b| if b > 0.0 { t * t / 2.0 } else { 0.0 }),
            (Rule::Soft(threshold), &|b| t * b),
            (Rule::Scad { threshold, concavity: c }, &scad),
            (Rule::Mcp { threshold, concavity: c }, &|b| t * b.min(c * t) - b.min(c * t).powi(2) / (2.0 * c)),
        ];
        for (rule, penalty) in rules {
            let cost = |b: f64| (y - b).powi(2) / 2.0 + penalty(b.abs());
            let least = cost(dense(&rule, &[y], 1.0)[0]);
            prop_assert!((0..=2000).all(|i| least <= cost(y * f64::from(i) / 2000.0) + 1e-12));
        }
    }

    #[test]
    fn rules_follow_a_change_of_unit(y in data(12..80), exponent in -900..900) {
        let unit = 2.0_f64.powi(exponent);
        let rescaled: Vec<f64> = y.iter().map(|value| -value * unit).collect();
        let rules = every_rule(y.len(), 1.0).unwrap();
        for (rule, scaled) in rules.iter().zip(every_rule(y.len(), unit).unwrap()) {
            let expected: Vec<f64> = dense(rule, &y, 1.0).iter().map(|b| -b * unit).collect();
            prop_assert_eq!(dense(&scaled, &rescaled, unit), expected, "{:?}", rule);
        }
    }

    #[test]
    fn the_screen_holds_all_that_a_rule_needs(y in data(12..300)) {
        let sorted = sorted_magnitudes(&y);
        for rule in every_rule(y.len(), 1.0).unwrap() {
            let prepared = rule.prepare(y.len() as u64, NoiseLevel::UNIT)?;
            let crosses = |&k: &u64| sorted[k as usize - 1] >= prepared.threshold(k);
            let crossing = (1..=prepared.screen_start()).rev().find(crosses).unwrap_or(0);
            let reach = crossing.max(prepared.always_kept()) as usize;
            let mut fitted = Vec::new();
            prepared.fit(&sorted[..reach], &mut fitted);
            let mut expected = sorted_magnitudes(&dense(&rule, &y, 1.0));
            expected.retain(|&magnitude| magnitude > 0.0);
            if expected.len() as u64 <= prepared.screen_start().max(prepared.always_kept()) {
                prop_assert_eq!(fitted, expected, "{:?}", rule);
            } else {
                prop_assert!(prepared.chance_beyond_screen(0) > 0.0);
            }
        }
    }
}

#[test]
fn ndaouds_thresholds_are_the_papers() -> Outcome {
    let (noise, l) = (NoiseLevel::new(2.0)?, 999.0_f64.ln());
    let scaled = |a| SignalStrength::new(a).map(|a| Rule::Scaled { s: 1000, a });
    let expected = [
        (scaled(0.0)?, 2.0 * (2.0 * l).sqrt()),
        (scaled(3.0)?, 2.0 * (2.0 * l).sqrt()),
        (scaled(12.0)?, 6.0 + 4.0 * l / 12.0),
        (
            Rule::Adaptive { s: 1000, q: LossPower::new(3.0)? },
            2.0 * (2.0 * l + 3.0 * l.ln()).sqrt(),
        ),
    ];
    for (rule, threshold) in expected {
        assert!((rule.prepare(1_000_000, noise)?.threshold(1) - threshold).abs() < 1e-13);
    }
    Ok(())
}

#[test]
fn the_consistent_rule_is_not_monotone() -> Outcome {
    let rule = Rule::Consistent { gamma: PenaltyWeight::new(2.5)? };
    let mut y = [0.0; 100];
    (y[0], y[1]) = (3.35, 3.3);
    assert_eq!(rule.estimate(&y, NoiseLevel::UNIT)?.support, [0, 1]);
    y[1] = 4.0;
    assert_eq!(rule.estimate(&y, NoiseLevel::UNIT)?.support, [1]);
    Ok(())
}

#[test]
fn a_huge_value_hides_no_others() -> Outcome {
    for huge in [1e12, 1e200, f64::MAX] {
        let mut y = [0.1; 100];
        (y[3], y[5], y[9]) = (huge, -huge, 3.0);
        let rule = Rule::Minimax { gamma: PenaltyWeight::DEFAULT, cap: None };
        let estimate = rule.estimate(&y, NoiseLevel::UNIT)?;
        assert_eq!(estimate.support, [3, 5, 9]);
        assert!((estimate.threshold.powi(2) - 2.1 * (100.0_f64 / 3.0).ln()).abs() < 1e-12);
        for rule in every_rule(100, 1.0)? {
            assert!(dense(&rule, &y, 1.0).iter().all(|value| value.is_finite()), "{rule:?}");
        }
    }
    Ok(())
}

#[test]
fn large_models_are_negligible_only_for_large_sparse_problems() -> Outcome {
    let chance = |p, s, cap| -> Outcome<f64> {
        let rule = Rule::Minimax { gamma: PenaltyWeight::DEFAULT, cap };
        Ok(rule.prepare(p, NoiseLevel::UNIT)?.chance_beyond_screen(s))
    };
    assert_eq!(chance(1000, 32, None)?.ln().round(), -50.0);
    assert!(chance(100, 10, None)? > 0.01);
    assert_eq!(chance(1000, 900, None)?, 1.0);
    assert_eq!(chance(100, 90, Some(50))?, 0.0);
    Ok(())
}

#[test]
fn bad_input_is_refused_by_name() -> Outcome {
    let message = |rule: &Rule, y: &[f64]| {
        rule.estimate(y, NoiseLevel::UNIT).expect_err("a refusal").to_string()
    };
    for rule in every_rule(40, 1.0)? {
        assert!(rule.estimate(&[], NoiseLevel::UNIT).is_err());
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            let mut y = [0.5; 40];
            y[33] = bad;
            assert!(message(&rule, &y).contains("value 34 is"), "{rule:?}");
        }
    }
    let threshold = Threshold::new(1.0)?;
    let given = |weights: &[f64]| Rule::Slope(SlopeWeights::Given(weights.to_vec()));
    let refusals = [
        (Rule::Scad { threshold, concavity: 2.0 }, "above 2"),
        (Rule::Mcp { threshold, concavity: f64::NAN }, "above 1"),
        (Rule::Top { s: 4 }, "s = 4"),
        (Rule::Scaled { s: 2, a: SignalStrength::ZERO }, "p/2"),
        (given(&[2.0, 1.0]), "expected 3 weights"),
        (given(&[2.0, 1.0, 1.5]), "weight 3 is 1.5"),
        (given(&[f64::NAN, 1.0, 0.0]), "weight 1 is NaN"),
    ];
    for (rule, cause) in refusals {
        let message = message(&rule, &[1.0, 2.0, 3.0]);
        assert!(message.contains(cause), "{message}");
    }
    Ok(())
}
