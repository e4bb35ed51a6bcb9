//! The engine in the means model, against closed forms and against itself drawing everything.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use approx::assert_relative_eq;
use sparsebound_core::normal;
use sparsebound_experiments::*;

type Attempt<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn study(p: u64, s: u64, a: f64, rules: &[Rule]) -> Attempt<MeansStudy> {
    let signal = Signal::constant(Sparsity::new(p, s)?, SignalStrength::new(a)?)?;
    let empty = MeansStudy::new(MeansModel::new(signal, NoiseLevel::UNIT)?, LossPower::SQUARED)?;
    Ok(rules.iter().try_fold(empty, MeansStudy::with_rule)?)
}

fn metrics(summary: &Summary) -> [Average; 7] {
    let Summary { risk, fp, tp, fdr, fwer, hamming, exact_recovery, .. } = *summary;
    [risk, fp, tp, fdr, fwer, hamming, exact_recovery]
}

#[track_caller]
fn assert_agrees(average: Average, expected: f64, expected_se: f64) {
    let margin = 4.5 * average.se().hypot(expected_se);
    assert!((average.mean() - expected).abs() <= margin, "{} for {expected}", average.mean());
}

const MINIMAX: Rule = Rule::Minimax { gamma: PenaltyWeight::DEFAULT, cap: None };

#[test]
fn every_metric_matches_its_closed_form() -> Attempt {
    // With one signal, the false discovery proportion has a short exact sum.
    let (nulls, a, t) = (999.0, 3.5, 3.2);
    let (size, power) = (2.0 * normal::sf(t), normal::sf(t - a) + normal::sf(t + a));
    let clean = (1.0 - size).powf(nulls);
    let tail_square = |x: f64| x * normal::pdf(x) + normal::sf(x);
    let signal_risk = a * a * (1.0 - power) + tail_square(t - a) + tail_square(t + a);
    let true_share = (1.0 - clean * (1.0 - size)) / ((nulls + 1.0) * size);
    let exact = [
        signal_risk + 2.0 * nulls * tail_square(t),
        nulls * size,
        power,
        power * (1.0 - true_share) + (1.0 - power) * (1.0 - clean),
        1.0 - clean,
        nulls * size + 1.0 - power,
        clean * power,
    ];
    let study = study(1000, 1, a, &[Rule::Hard(Threshold::new(t)?)])?;
    assert_eq!(study.sampling(), Sampling::Tail);
    for summary in [study.run(1, 100_000)?, study.drawing_everything().run(2, 10_000)?] {
        for (average, exact) in metrics(&summary[0]).into_iter().zip(exact) {
            assert_agrees(average, exact, 0.0);
        }
        let (fwer, count) = (summary[0].fwer, summary[0].fwer.count() as f64);
        let se = (fwer.mean() * (1.0 - fwer.mean()) / (count - 1.0)).sqrt();
        assert_relative_eq!(fwer.se(), se, max_relative = 1e-10);
    }
    Ok(())
}

#[test]
fn the_tail_agrees_with_drawing_everything_for_rules_alone_and_together() -> Attempt {
    let (threshold, gamma, level) =
        (Threshold::new(4.5)?, PenaltyWeight::DEFAULT, Level::new(0.1)?);
    let rules = [
        Rule::Hard(threshold),
        Rule::Soft(threshold),
        Rule::Scad { threshold, concavity: 3.7 },
        Rule::Mcp { threshold, concavity: 3.0 },
        Rule::Scaled { s: 20, a: SignalStrength::new(6.0)? },
        Rule::Adaptive { s: 20, q: LossPower::SQUARED },
        Rule::Top { s: 25 },
        MINIMAX,
        Rule::Minimax { gamma, cap: Some(6) },
        Rule::Consistent { gamma },
        Rule::BenjaminiHochberg(level),
        Rule::Slope(SlopeWeights::BenjaminiHochberg(level)),
        Rule::Slope(SlopeWeights::Logarithmic(gamma)),
    ];
    let (sparsity, a) = (Sparsity::new(1000, 20)?, SignalStrength::new(12.0)?);
    let signal = Signal::decaying(sparsity, a, 0.5)?.with_random_signs().placed(Placement::Random);
    let model = MeansModel::new(signal, NoiseLevel::new(1.5)?)?;
    let of = |rules: &[Rule]| -> Attempt<MeansStudy> {
        let empty = MeansStudy::new(model.clone(), LossPower::new(1.5)?)?;
        let study = rules.iter().try_fold(empty, MeansStudy::with_rule)?;
        assert_eq!(study.sampling(), Sampling::Tail);
        Ok(study)
    };
    let plain = of(&rules)?.drawing_everything().run(1, 6000)?;
    let together = of(&rules)?.run(2, 6000)?;
    for (at, plain) in plain.iter().enumerate() {
        for fast in [&together[at], &of(&rules[at..=at])?.run(3, 6000)?[0]] {
            for (fast, plain) in metrics(fast).into_iter().zip(metrics(plain)) {
                assert_agrees(fast, plain.mean(), plain.se());
            }
        }
    }
    Ok(())
}

/// The figures are from a plain simulation in another language, with their standard errors.
#[test]
fn ranked_rules_match_an_independent_simulation() -> Attempt {
    let level = Level::new(0.1)?;
    let expected = [
        (MINIMAX, [5.27, 18.41, 188.4]),
        (Rule::Consistent { gamma: PenaltyWeight::DEFAULT }, [2.06, 13.69, 202.7]),
        (Rule::BenjaminiHochberg(level), [1.65, 13.98, 197.3]),
        (Rule::Slope(SlopeWeights::BenjaminiHochberg(level)), [1.66, 13.89, 252.3]),
    ];
    for (rule, [fp, tp, risk]) in expected {
        let summary = &study(1000, 32, 3.0, &[rule])?.run(4, 20_000)?[0];
        assert_agrees(summary.fp, fp, 0.03);
        assert_agrees(summary.tp, tp, 0.05);
        assert_agrees(summary.risk, risk, 0.3);
    }
    Ok(())
}

#[test]
fn benjamini_hochberg_has_its_exact_rate_among_a_quadrillion() -> Attempt {
    for s in [0, 30] {
        let rule = Rule::BenjaminiHochberg(Level::new(0.3)?);
        assert_agrees(
            study(1_000_000_000_000_000, s, 7.5, &[rule])?.run(5, 10_000)?[0].fdr,
            0.3,
            0.0,
        );
    }
    Ok(())
}

#[test]
fn everything_is_drawn_where_the_tail_is_inexact_or_slow() -> Attempt {
    let capped = Rule::Minimax { gamma: PenaltyWeight::new(3.0)?, cap: Some(50) };
    assert_eq!(study(100, 2, 3.0, &[capped])?.sampling(), Sampling::Tail);
    assert_eq!(study(1_000_000, 1000, 3.0, &[MINIMAX])?.sampling(), Sampling::Tail);
    assert_eq!(study(100, 2, 3.0, &[MINIMAX])?.sampling(), Sampling::Everything);
    assert_eq!(study(10_000, 6000, 3.0, &[MINIMAX])?.sampling(), Sampling::Everything);
    let low = Rule::Hard(Threshold::new(0.5)?);
    assert_eq!(study(10_000, 5, 3.0, &[low, MINIMAX])?.sampling(), Sampling::Everything);
    Ok(())
}

#[test]
fn threads_change_no_bit_and_a_replicate_reruns_alone() -> Attempt {
    let study = study(100_000, 5, 4.0, &[MINIMAX, Rule::Top { s: 5 }, MINIMAX])?;
    // Ending within a block.
    let replicates = 33_003;
    let on = |threads| -> Attempt<_> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        Ok(pool.install(|| study.run(6, replicates))?)
    };
    let whole = on(1)?;
    assert_eq!(whole, on(2)?);
    assert_eq!(whole, on(7)?);
    assert_eq!(whole[0], whole[2], "the rules share their draws");

    let mut joined = study.run_while(6, 0..1001, || true)?.remove(0);
    joined.merge(&study.run_while(6, 1001..replicates, || true)?[0]);
    assert_eq!((joined.fp.count(), joined.fp.mean()), (replicates, whole[0].fp.mean()));
    assert_relative_eq!(joined.risk.se(), whole[0].risk.se(), max_relative = 1e-12);

    let losses = (40..50).map(|replicate| Ok(study.replicate(6, replicate)?[1].loss));
    let mean = losses.sum::<Attempt<f64>>()? / 10.0;
    assert_relative_eq!(
        study.run_while(6, 40..50, || true)?[1].risk.mean(),
        mean,
        max_relative = 1e-14
    );
    let [risk] = study.average(6, replicates, |scores| [scores[1].loss])?;
    assert_eq!(risk, whole[1].risk);
    Ok(())
}

#[test]
fn replicates_that_end_badly_are_counted_and_scored() -> Attempt {
    let oracle_or = |bad: Outcome, value: f64| {
        move |sample: &MeansSample, beta: &mut [f64]| {
            beta[0] = if sample.y[1] > 0.0 { value } else { 2.0 };
            if sample.y[1] > 0.0 { bad.clone() } else { Outcome::Solved }
        }
    };
    let study = study(3, 1, 2.0, &[])?
        .with_estimator(oracle_or(Outcome::Unproved, 3.0))
        .with_estimator(oracle_or(Outcome::Failed("singular".into()), 3.0))
        .with_estimator(oracle_or(Outcome::Solved, f64::NAN));
    let results = study.run(7, 128)?;
    let bad = results[0].unproved;
    assert!((30..100).contains(&bad));
    assert_eq!(results[0].risk.mean(), bad as f64 / 128.0);
    for (summary, reason) in results[1..].iter().zip(["singular", "coefficient 1 is NaN"]) {
        assert_eq!((summary.failed, summary.risk.mean()), (bad, 4.0 * bad as f64 / 128.0));
        let first =
            (0..).find(|&at| study.replicate(7, at).is_ok_and(|scores| scores[0].loss > 0.0));
        assert_eq!(summary.first_failure, first.map(|first| (first, reason.to_owned())));
    }
    Ok(())
}

#[test]
fn studies_past_a_limit_are_refused() -> Attempt {
    let message = |study: Attempt<MeansStudy>, replicates| {
        study.and_then(|study| Ok(study.run(1, replicates)?)).expect_err("a refusal").to_string()
    };
    let tiny = MeansModel::new(Signal::given(&[0.0])?, NoiseLevel::new(1e-100)?)?;
    let steep = MeansModel::new(Signal::given(&[0.0; 99])?, NoiseLevel::UNIT)?;
    let steep = MeansStudy::new(steep, LossPower::new(1000.0)?)?.with_rule(&Rule::Top { s: 1 })?;
    let low = [Rule::Hard(Threshold::new(1.0)?)];
    let refusals = [
        (message(study(100, 1, 1.0, &[MINIMAX]), 0), "at least one replicate"),
        (message(study(100, 1, 1e20, &[MINIMAX]), 9), "rounding"),
        (message(study(1 << 40, 1, 1.0, &low), u64::MAX), "values from the tail"),
        (
            message(study(1 << 40, 1, 1.0, &[]).map(MeansStudy::drawing_everything), 9),
            "observations",
        ),
        (message(MeansStudy::new(tiny, LossPower::SQUARED).map_err(Into::into), 9), "units"),
        (message(Ok(steep), 9), "lower q"),
    ];
    for (message, cause) in refusals {
        assert!(message.contains(cause), "{message}");
    }
    Ok(())
}

#[test]
fn a_stopped_run_is_a_shorter_run() -> Attempt {
    let study = study(10_000, 10, 4.0, &[Rule::Top { s: 10 }])?;
    let asked = AtomicU64::new(0);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let stopped =
        pool.install(|| study.run_while(1, 0..u64::MAX, || asked.fetch_add(1, Relaxed) < 101))?;
    assert_eq!(stopped, study.run(1, 101)?);
    assert_eq!(study.run_while(1, 0..u64::MAX, || false)?[0].risk.count(), 0);
    Ok(())
}

#[test]
fn a_rule_has_the_same_bits_whatever_rules_run_beside_it() -> Attempt {
    let (usual, lax) = (Level::new(0.05)?, Level::new(0.9)?);
    let rules = [
        MINIMAX,
        Rule::Consistent { gamma: PenaltyWeight::new(3.0)? },
        Rule::Top { s: 70 },
        Rule::Soft(Threshold::new(4.5)?),
        Rule::BenjaminiHochberg(lax),
        Rule::Slope(SlopeWeights::BenjaminiHochberg(usual)),
        Rule::Minimax { gamma: PenaltyWeight::new(0.9)?, cap: None },
    ];
    // The last rule needs every value, so it runs only where they are few.
    for (p, decay, count) in [(3000, 0.0, 7), (10_000_000, 0.0, 6), (10_000_000, 0.1, 6)] {
        let signal = Signal::decaying(Sparsity::new(p, 50)?, SignalStrength::new(5.3)?, decay)?;
        let run = |rules: &[Rule]| -> Attempt<_> {
            let model = MeansModel::new(signal.clone(), NoiseLevel::UNIT)?;
            let empty = MeansStudy::new(model, LossPower::SQUARED)?;
            Ok(rules
                .iter()
                .try_fold(empty, MeansStudy::with_rule)?
                .drawing_from_tail()
                .run(3, 60)?)
        };
        for (alone, together) in rules.chunks(1).zip(run(&rules[..count])?) {
            assert_eq!(run(alone)?, [together], "{alone:?} at p = {p}");
        }
    }
    Ok(())
}

#[test]
fn a_lax_level_is_exact_from_the_tail_of_very_many_values() -> Attempt {
    let study = study(1 << 45, 100, 12.0, &[Rule::BenjaminiHochberg(Level::new(0.9)?)])?;
    assert_agrees(study.run(8, 1000)?[0].fdr, 0.9, 0.0);
    Ok(())
}
