//! Sampling from the tail has the law of drawing everything.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sparsebound_core::normal;
use sparsebound_models::*;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn model(p: u64, s: u64, a: f64, sigma: f64) -> Outcome<MeansModel> {
    let signal = Signal::constant(Sparsity::new(p, s)?, SignalStrength::new(a)?)?;
    Ok(MeansModel::new(signal, NoiseLevel::new(sigma)?)?)
}

/// The rank that `screen` asks for, the last magnitude down to it, and the sum of the means.
fn features(magnitudes: &[f64], means: &[f64], screen: &Screen<impl Fn(u64) -> f64>) -> [f64; 3] {
    let ranks = 1..=screen.start.min(magnitudes.len() as u64);
    let crossing = ranks.rev().find(|&k| magnitudes[k as usize - 1] >= (screen.threshold)(k));
    let rank = crossing.unwrap_or(0).max(screen.at_least) as usize;
    [rank as f64, magnitudes[..rank].last().map_or(0.0, |&last| last), means[..rank].iter().sum()]
}

#[test]
fn agrees_with_drawing_everything() -> Outcome {
    let (model, draws) = (model(120, 8, 3.0, 2.0)?, 10_000);
    let threshold = |k: u64| 2.0 * normal::isf(0.4 * k as f64 / 240.0);
    for (start, at_least) in [(120, 0), (3, 0), (0, 9), (120, 5), (120, 120)] {
        let screen = Screen { start, threshold, at_least };
        let mut tail = TailSample::default();
        let (mut sums, mut squares) = ([0.0; 3], [0.0; 3]);
        for replicate in 0..draws {
            tail.draw(&model, &screen, &mut stream(1, replicate))?;
            let y = model.draw(&mut stream(2, replicate))?.y;
            let mean = |place: usize| if place < 8 { 3.0 * y[place].signum() } else { 0.0 };
            let mut all: Vec<_> = (0..120).map(|place| (y[place].abs(), mean(place))).collect();
            all.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
            let (magnitudes, means): (Vec<_>, Vec<_>) = all.into_iter().unzip();
            let plain = features(&magnitudes, &means, &screen);
            for (i, fast) in features(tail.magnitudes(), tail.means(), &screen).iter().enumerate() {
                sums[i] += fast - plain[i];
                squares[i] += (fast - plain[i]).powi(2);
            }
        }
        for (sum, squares) in sums.iter().zip(squares) {
            assert!(sum.abs() <= 4.5 * squares.sqrt(), "{start}, {at_least}: {sums:?}");
        }
    }
    Ok(())
}

#[test]
fn the_largest_of_a_quadrillion_nulls_has_its_exact_law() -> Outcome {
    let (p, draws) = (1_000_000_000_000_000, 5000);
    let model = model(p, 0, 0.0, 1.0)?;
    let threshold = |k: u64| (2.0 * (p as f64 / k as f64).ln()).sqrt();
    let mut tail = TailSample::default();
    let mut levels = Vec::new();
    for replicate in 0..draws {
        let screen = Screen { start: p / 2, threshold, at_least: 1 };
        tail.draw(&model, &screen, &mut stream(3, replicate))?;
        levels.push((-2.0 * normal::sf(tail.magnitudes()[0]) * p as f64).exp());
    }
    levels.sort_by(f64::total_cmp);
    let gaps = (0..).zip(levels).map(|(i, level)| (level - f64::from(i) / draws as f64).abs());
    assert!(gaps.fold(0.0, f64::max) * (draws as f64).sqrt() < 2.5);
    Ok(())
}

#[test]
fn a_screen_that_keeps_too_much_is_refused() -> Outcome {
    let screen = Screen { start: 1 << 40, threshold: |_| 1.0, at_least: 0 };
    let drawn =
        TailSample::default().draw(&model(1 << 40, 5, 1.0, 1.0)?, &screen, &mut stream(1, 0));
    assert!(matches!(drawn, Err(ModelError::TooLarge { limit: MAX_TAIL, .. })));
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn samples_are_sorted_and_account_for_every_signal(
        s in 0..200_u64,
        nulls in (0..50_u32).prop_map(|bits| (1_u64 << bits) - 1),
        a in 0.1..12.0,
        gamma in prop_oneof![2.0..6.0_f64, Just(1e6)],
        at_least in prop_oneof![Just(0), 0..400_u64],
        replicate: u64,
    ) {
        let p = (s + nulls).max(1);
        let threshold = |k: u64| (gamma * (p as f64 / k as f64).ln()).sqrt();
        let screen = Screen { start: p / 2, threshold, at_least };
        let mut tail = TailSample::default();
        tail.draw(&model(p, s, a, 1.0).unwrap(), &screen, &mut stream(4, replicate))?;
        prop_assert!(tail.magnitudes().is_sorted_by(|a, b| a >= b));
        prop_assert!((at_least.min(p)..=p).contains(&(tail.magnitudes().len() as u64)));
        let seen = tail.means().iter().filter(|mean| mean.abs() == a).count();
        prop_assert_eq!((seen + tail.unseen_signals().len()) as u64, s);
    }
}
