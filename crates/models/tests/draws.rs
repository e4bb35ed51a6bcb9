//! Signals, designs and samples have the laws that they claim.

use approx::assert_relative_eq;
use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sparsebound_models::*;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn constant(p: u64, s: u64, a: f64) -> Outcome<Signal> {
    Ok(Signal::constant(Sparsity::new(p, s)?, SignalStrength::new(a)?)?)
}

fn truth(signal: &Signal, replicate: u64) -> Outcome<Truth> {
    Ok(MeansModel::new(signal.clone(), NoiseLevel::UNIT)?.draw(&mut stream(1, replicate))?.truth)
}

fn matrix(design: Design, replicate: u64) -> Outcome<DMatrix<f64>> {
    let signal = constant(design.columns() as u64, 0, 0.0)?;
    let model = RegressionModel::new(design, signal, NoiseLevel::UNIT)?;
    Ok((*model.draw(&mut stream(2, replicate))?.x).clone())
}

/// Each design with 5 columns, and `E XᵀX / n`.
fn designs(n: usize) -> Outcome<Vec<(Design, DMatrix<f64>)>> {
    let by_lag = |entry: &dyn Fn(usize) -> f64| DMatrix::from_fn(5, 5, |i, j| entry(i.abs_diff(j)));
    let equal = |rho: f64| by_lag(&|lag| if lag == 0 { 1.0 } else { rho });
    let brownian = DMatrix::from_fn(5, 5, |i, j| (i.min(j) + 1) as f64);
    let fixed = DMatrix::from_fn(n, 5, |i, j| ((i * (j + 1)) as f64).cos());
    let gram = fixed.transpose() * &fixed / n as f64;
    Ok(vec![
        (Design::independent(n, 5)?, equal(0.0)),
        (Design::ar1(n, 5, 0.9)?, by_lag(&|lag| 0.9_f64.powi(lag as i32))),
        (Design::ar1(n, 5, -0.5)?, by_lag(&|lag| (-0.5_f64).powi(lag as i32))),
        (Design::equicorrelated(n, 5, 0.3)?, equal(0.3)),
        (Design::equicorrelated(n, 5, -0.2)?, equal(-0.2)),
        (Design::with_covariance(n, brownian.clone())?, brownian),
        (Design::orthogonal(n, 5)?, equal(0.0)),
        (Design::fixed(fixed)?, gram),
    ])
}

#[test]
fn designs_have_their_covariances() -> Outcome {
    let n = 40_000;
    for (replicate, (design, covariance)) in (0..).zip(designs(n)?) {
        let x = matrix(design, replicate)?;
        let error = x.transpose() * &x / n as f64 - &covariance;
        for (i, j) in (0..25).map(|at| (at / 5, at % 5)) {
            let variance = covariance[(i, i)] * covariance[(j, j)] + covariance[(i, j)].powi(2);
            assert!(error[(i, j)].abs() < 5.0 * (variance / n as f64).sqrt(), "{replicate}");
        }
    }
    Ok(())
}

#[test]
fn orthogonal_designs_favour_no_sign() -> Outcome {
    let mut sum = DMatrix::zeros(4, 3);
    for replicate in 0..2500 {
        sum += matrix(Design::orthogonal(4, 3)?, replicate)?;
    }
    assert!(sum.amax() < 5.0 * 50.0, "{sum}");
    Ok(())
}

#[test]
fn signal_to_noise_ratio_is_met_at_any_scale() -> Outcome {
    for (design, covariance) in designs(20)? {
        let signal = Signal::given(&[0.0, 2e-200, -1e-200, 0.0, 3e-200])?;
        let model = RegressionModel::new(design, signal, NoiseLevel::new(2.0)?)?;
        let sample = model.with_signal_to_noise(5.0)?.draw(&mut stream(3, 0))?;
        let mut beta = DVector::zeros(5);
        sample.truth.entries().for_each(|(place, value)| beta[place] = value);
        assert_relative_eq!(beta.dot(&(covariance * &beta)), 20.0, max_relative = 1e-12);
    }
    Ok(())
}

#[test]
fn noise_has_the_stated_level_about_the_signal() -> Outcome {
    let (n, noise) = (50_000, NoiseLevel::new(3.0)?);
    let signal = constant(n as u64, 1000, 50.0)?.with_random_signs().placed(Placement::Random);
    let mut means = MeansModel::new(signal, noise)?.draw(&mut stream(4, 0))?;
    means.truth.entries().for_each(|(place, value)| means.y[place] -= value);

    let beta = [0.0, 40.0, -7.0];
    let model = RegressionModel::new(Design::ar1(n, 3, 0.5)?, Signal::given(&beta)?, noise)?;
    let sample = model.draw(&mut stream(4, 1))?;
    let residual = DVector::from_vec(sample.y) - &*sample.x * DVector::from_row_slice(&beta);

    for z in [DVector::from_vec(means.y) / 3.0, residual / 3.0] {
        assert!(z.sum().abs() < 4.5 * (n as f64).sqrt());
        assert!((z.norm_squared() - n as f64).abs() < 4.5 * (2.0 * n as f64).sqrt());
    }
    Ok(())
}

#[test]
fn random_signals_fill_each_place_and_sign_at_the_right_rate() -> Outcome {
    let (sparsity, a, draws) = (Sparsity::new(10, 3)?, SignalStrength::new(1.0)?, 10_000);
    // Each law, the chance that a given place holds `a`, and the mean square of the count.
    let laws = [
        (constant(10, 3, 1.0)?.with_random_signs().placed(Placement::Random), 0.15, 9.0),
        (Signal::decaying(sparsity, a, 1.0)?.placed(Placement::Random), 0.1, 9.0),
        (Signal::independent(sparsity, a)?, 0.3, 11.1),
        (Signal::two_point(sparsity, a, 0.8)?, 0.28, 8.0),
    ];
    for (signal, chance, mean_square) in laws {
        let (mut hits, mut squares) = ([0.0; 10], 0.0);
        for replicate in 0..draws {
            let truth = truth(&signal, replicate)?;
            truth.entries().for_each(|(place, value)| hits[place] += f64::from(value == 1.0));
            squares += truth.values().len().pow(2) as f64;
        }
        let draws = draws as f64;
        let margin = 5.0 * (chance * (1.0 - chance) / draws).sqrt();
        assert!(hits.iter().all(|hits| (hits / draws - chance).abs() < margin), "{hits:?}");
        // The square of the count has a standard deviation of at most 10.
        assert!((squares / draws - mean_square).abs() < 50.0 / draws.sqrt());
    }
    Ok(())
}

#[test]
fn fixed_signals_lie_where_they_are_put() -> Outcome {
    let decaying = Signal::decaying(Sparsity::new(10, 3)?, SignalStrength::new(36.0)?, 2.0)?;
    let spaced = truth(&decaying.placed(Placement::EvenlySpaced), 0)?;
    assert_eq!(spaced.support(), [0, 3, 6]);
    assert_relative_eq!(spaced.values(), &[36.0, 9.0, 4.0][..], max_relative = 1e-15);
    let given = Signal::given(&[0.0, -2.0, 0.0, 5.0])?;
    assert_eq!(truth(&given, 0)?.support(), [1, 3]);
    assert_eq!(truth(&given.placed(Placement::First), 0)?.support(), [0, 1]);
    assert_eq!(truth(&constant(5, 2, 0.0)?.placed(Placement::EvenlySpaced), 0)?, Truth::default());
    Ok(())
}

/// These change only if a dependency changes its sampler, which changes every seeded result.
#[test]
fn draws_are_pinned() -> Outcome {
    let signal = constant(6, 2, 3.0)?.with_random_signs().placed(Placement::Random);
    let means = MeansModel::new(signal.clone(), NoiseLevel::UNIT)?.draw(&mut stream(7, 3))?;
    let model = RegressionModel::new(Design::ar1(4, 6, 0.5)?, signal, NoiseLevel::UNIT)?;
    let sample = model.draw(&mut stream(7, 4))?;
    let mut tail = TailSample::default();
    let huge = MeansModel::new(constant(1 << 50, 0, 0.0)?, NoiseLevel::UNIT)?;
    tail.draw(&huge, &Screen { start: 1, threshold: |_| 7.0, at_least: 0 }, &mut stream(7, 5))?;
    let drawn = [means.y[0], means.y[5], sample.x[(3, 5)], sample.y[3], tail.magnitudes()[0]];
    let pinned = [2.886113678917, 0.712962704465, -0.917104380370, 2.728504119489, 8.483643407206];
    assert_relative_eq!(&drawn[..], &pinned[..], max_relative = 1e-11);
    assert_eq!((means.truth.support(), tail.magnitudes().len()), (&[0, 4][..], 2858));
    Ok(())
}

#[test]
fn bad_input_is_refused_by_name() -> Outcome {
    let square =
        |entries: [f64; 4]| Design::with_covariance(9, DMatrix::from_row_slice(2, 2, &entries));
    let huge = MeansModel::new(constant(1 << 40, 1, 1.0)?, NoiseLevel::UNIT)?;
    let regression =
        |signal| RegressionModel::new(Design::independent(50, 2)?, signal, NoiseLevel::UNIT);
    let silent = regression(constant(2, 0, 1.0)?)?.with_signal_to_noise(1.0)?;
    let rng = &mut stream(0, 0);
    let refusals = [
        (Design::independent(0, 3).err(), "at least one row"),
        (Design::independent(usize::MAX, usize::MAX).err(), "the limit is 2.5e8"),
        (Design::ar1(5, 3, f64::NAN).err(), "rho"),
        (Design::equicorrelated(5, 3, -0.5).err(), "-1/(p - 1)"),
        (Design::orthogonal(2, 3).err(), "at least as many rows"),
        (Design::with_covariance(9, DMatrix::zeros(0, 0)).err(), "one column"),
        (square([1.0, 0.5, 0.2, 1.0]).err(), "symmetric"),
        (square([1.0, 2.0, 2.0, 1.0]).err(), "positive definite"),
        (square([1.0, f64::NAN, 0.0, 1.0]).err(), "row 1, column 2 is NaN"),
        (Signal::given(&[]).err(), "dimension"),
        (Signal::constant(Sparsity::new(1 << 50, 1 << 49)?, SignalStrength::ZERO).err(), "signals"),
        (MeansModel::new(constant(1, 1, 1.0)?, NoiseLevel::new(1e308)?).err(), "overflows"),
        (huge.draw(rng).err(), "observations"),
        (regression(constant(3, 1, 1.0)?).err(), "2 columns"),
        (regression(constant(2, 2, 1.7e308)?)?.draw(rng).err(), "overflows"),
        (silent.draw(rng).err(), "no variance"),
    ];
    for (error, cause) in refusals {
        let message = error.ok_or(cause)?.to_string();
        assert!(message.contains(cause), "{message}");
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_replicate_depends_on_its_seed_and_number_alone(seed: u64, replicate in 0..u64::MAX) {
        let model = MeansModel::new(constant(3, 1, 1.0).unwrap(), NoiseLevel::UNIT)?;
        let draw = |seed, replicate| model.draw(&mut stream(seed, replicate)).unwrap();
        prop_assert_eq!(draw(seed, replicate), draw(seed, replicate));
        prop_assert_ne!(draw(seed, replicate), draw(seed, replicate + 1));
        prop_assert_ne!(draw(seed, replicate + 1), draw(seed.wrapping_add(1), replicate));
    }

    #[test]
    fn supports_are_sorted_and_of_the_right_size(
        (p, s) in (1..300_u64).prop_flat_map(|p| (Just(p), 0..=p)),
        placement in prop::sample::select(&[Placement::First, Placement::EvenlySpaced, Placement::Random][..]),
        replicate: u64,
    ) {
        let signal = constant(p, s, 2.0).unwrap().with_random_signs().placed(placement);
        let truth = truth(&signal, replicate).unwrap();
        prop_assert_eq!(truth.support().len() as u64, s);
        prop_assert!(truth.support().is_sorted_by(|a, b| a < b));
        prop_assert!(truth.entries().all(|(place, value)| (place as u64) < p && value.abs() == 2.0));
    }

    #[test]
    fn orthogonal_designs_are_orthogonal(p in 1..12_usize, spare in 0..20_usize, replicate: u64) {
        let n = p + spare;
        let x = matrix(Design::orthogonal(n, p)?, replicate).unwrap();
        prop_assert!((x.transpose() * &x / n as f64 - DMatrix::identity(p, p)).amax() < 1e-13);
    }
}
