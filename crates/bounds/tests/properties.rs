//! What must hold at every input: scaling, order, and no NaN.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sparsebound_bounds::*;

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn power_of_ten(low: f64, high: f64) -> impl Strategy<Value = f64> + Clone {
    (low..high).prop_map(|exponent| 10_f64.powf(exponent))
}

/// `1 ≤ s ≤ p/4`, with `p` up to 1e15.
fn sparse() -> impl Strategy<Value = Sparsity> {
    (power_of_ten(0.7, 15.0), 0.0..1.0).prop_map(|(p, share)| {
        Sparsity::new(p as u64, (0.25 * p).powf(share) as u64).expect("s is below p")
    })
}

fn loss() -> impl Strategy<Value = LossPower> {
    prop_oneof![Just(1.0), Just(2.0), 1.0..8.0].prop_map(|q| LossPower::new(q).expect("q >= 1"))
}

fn wild_number() -> impl Strategy<Value = f64> + Clone {
    let edges = [0.0, 5e-324, 1e-100, 1.0 - 1e-16, 1.0, 1.0 + 3e-16, 1e3, 1e100, f64::MAX];
    prop_oneof![
        4 => power_of_ten(-3.0, 3.0),
        2 => power_of_ten(-110.0, 110.0),
        2 => prop::sample::select(edges.to_vec()),
        1 => prop::num::f64::ANY,
    ]
}

fn wild_count() -> impl Strategy<Value = f64> {
    prop_oneof![(0..12).prop_map(f64::from), power_of_ten(0.0, 16.0).prop_map(f64::floor)]
}

#[track_caller]
fn assert_rising<const N: usize>(values: [Value; N]) {
    let slack = |ln: f64| 1e-11 + 1e-14 * ln.abs();
    let ordered =
        |low: &Value, high: &Value| low <= high || low.ln() - high.ln() <= slack(high.ln());
    assert!(values.is_sorted_by(ordered), "{values:?}");
}

/// The power of the data's unit that a quantity carries.
fn degree(name: &str, q: f64) -> f64 {
    let is_length = name.starts_with("t_") || name.starts_with("a_") || name.ends_with("threshold");
    let is_risk = ["risk", "lower", "moment", "phi"].iter().any(|part| name.contains(part));
    if is_length { 1.0 } else { f64::from(is_risk) * q }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_quantity_scales_with_the_unit(
        sparsity in sparse(), q in loss(), a in 0.1..15.0, t in 0.1..15.0,
        unit in power_of_ten(-200.0, 200.0),
    ) {
        let at = |unit: f64| -> Result<Inputs, EvaluationError> {
            let (p, s) = (sparsity.p() as f64, sparsity.s() as f64);
            let mut inputs = Inputs::default();
            inputs.set("p", p)?.set("s", s)?.set("q", q.get())?.set("s_prime", 0.3 * s)?;
            inputs.set("eps", 0.4)?.set("w", 0.7)?.set("level", 0.1)?;
            inputs.set("a", a * unit)?.set("t", t * unit)?.set("sigma", unit)?;
            Ok(inputs)
        };
        let (base, scaled) = (at(1.0)?, at(unit)?);
        let mut compared = 0;
        for quantity in Quantity::all().iter().filter(|it| it.inputs().any(|name| name == "sigma")) {
            // The place of a flat maximum is not fixed to this many digits.
            if let Ok(value) = quantity.evaluate(&base) && quantity.name != "hard_worst_signal" {
                let expected = value.ln() + degree(quantity.name, q.get()) * unit.ln();
                let actual = quantity.evaluate(&scaled)?.ln();
                prop_assert!(actual == expected || (actual - expected).abs() < 1e-10, "{}", quantity.name);
                compared += 1;
            }
        }
        prop_assert!(compared >= 29);
    }

    #[test]
    fn lower_bounds_lie_under_every_estimator(
        sparsity in sparse(), q in loss(), a in 0.01..15.0, t in 0.0..10.0, share in 0.01..0.99,
    ) {
        let (a, t, noise) = (SignalStrength::new(a)?, Threshold::new(t)?, NoiseLevel::UNIT);
        let best = best_lower(sparsity, a, noise, q)?;
        assert_rising([
            thm4_lower(sparsity, a, noise, q, share * sparsity.s() as f64)?,
            two_point_lower(sparsity, a, noise, q, 0.5)?,
            best,
            est7_sup_risk(sparsity, a, noise, q)?,
        ]);
        assert_rising([oracle_risk(sparsity, noise, q), prop5_lower(sparsity, a, noise, q)?, best]);
        assert_rising([two_point_lower(sparsity, a, noise, q, 0.5 + 0.499 * share)?, best]);
        assert_rising([best, est8_sup_risk(sparsity, a, noise, q)?]);
        assert_rising([best, hard_sup_risk(sparsity, a, noise, q, t)?]);
        assert_rising([best, soft_sup_risk(sparsity, noise, q, t)?]);
    }

    #[test]
    fn stronger_signals_make_the_class_easier(
        sparsity in sparse(), q in loss(), a in 0.01..12.0, step in 0.0..2.0, t in 0.0..10.0,
    ) {
        let (weak, strong) = (SignalStrength::new(a)?, SignalStrength::new(a + step)?);
        let (t, noise) = (Threshold::new(t)?, NoiseLevel::UNIT);
        let both = |f: &dyn Fn(SignalStrength) -> Result<Value, DomainError>| {
            [strong, weak].map(|a| f(a).unwrap())
        };
        assert_rising(both(&|a| hard_sup_risk(sparsity, a, noise, q, t)));
        assert_rising(both(&|a| psi(sparsity, a, noise)));
        assert_rising(both(&|a| fdr(sparsity, a, noise, t)));
        assert_rising(both(&|a| expected_fn(sparsity.s(), a, noise, t)));
        assert_rising([soft_risk(weak, noise, q, t)?, soft_risk(strong, noise, q, t)?]);

        let worst = SignalStrength::new(hard_worst_signal(weak, noise, q, t)?)?;
        let sup = hard_sup_risk(Sparsity::new(1, 1)?, weak, noise, q, t)?;
        prop_assert!(worst >= weak);
        assert_rising([hard_risk(strong, noise, q, t)?, sup, hard_risk(worst, noise, q, t)?]);
    }

    #[test]
    fn hard_thresholding_obeys_the_floors_on_false_positives(
        sparsity in sparse(), t in 0.0..12.0, n in 1..1_000_000_u64, c3 in 0.001..2.0,
    ) {
        let (t, noise, any) = (Threshold::new(t)?, NoiseLevel::UNIT, SignalStrength::ZERO);
        let risk = hard_sup_risk(sparsity, any, noise, LossPower::SQUARED, t)?;
        assert_rising([risk, hard_upper9(sparsity, t)?]);
        let (f, no_signal) = (risk.get() / sparsity.s() as f64, Sparsity::new(sparsity.p(), 0)?);
        let in_regression = fp_lower_gauss(sparsity, f, n, c3)?;
        assert_rising([in_regression, fp_lower(sparsity, f)?, expected_fp(no_signal, noise, t)?]);
        assert_rising([sc_h(1.01 * f)?, sc_h(f)?]);
        assert_rising([
            fwer_lower_gauss(sparsity, f, n)?,
            fwer_lower(sparsity, f)?,
            fwer_lower_sharp(sparsity, f)?,
            fwer(no_signal, noise, t)?,
        ]);
    }

    #[test]
    fn the_tail_lies_between_its_bounds(x in power_of_ten(-5.0, 4.0)) {
        assert_rising([tail_lower(x)?, normal_sf(x)?, tail_upper(x)?]);
    }

    #[test]
    fn the_boundaries_of_the_regimes_are_consistent(
        sparsity in sparse(), q in loss(), eps in 0.001..0.999, sigma in power_of_ten(-3.0, 3.0),
    ) {
        let noise = NoiseLevel::new(sigma)?;
        let regimes = [Regime::HardRecovery, Regime::Transition, Regime::HardEstimation];
        for (eps, expected) in [0.0, eps, 1.0].into_iter().zip(regimes) {
            let a = SignalStrength::new(a_q(sparsity, noise, q, eps)?)?;
            prop_assert_eq!(regime(sparsity, a, noise, q)?, expected);
            prop_assert!((eps_of_a(sparsity, a, noise, q)? - eps).abs() < 1e-12);
        }
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn wild_input_gives_a_number_or_an_error(
        counts in prop::array::uniform3(wild_count()),
        numbers in prop::collection::vec(wild_number(), Inputs::NAMES.len()),
    ) {
        let mut inputs = Inputs::default();
        for (name, &value) in Inputs::NAMES.iter().zip(&numbers).filter(|(name, _)| !"psn".contains(*name)) {
            inputs.set(name, if *name == "ln_prob" { -value } else { value })?;
        }
        inputs.set("p", counts[0] + counts[1])?.set("s", counts[1])?.set("n", counts[2])?;
        for quantity in Quantity::all() {
            let Ok(value) = quantity.evaluate(&inputs) else { continue };
            let signed = ["t_of_a", "normal_isf"].contains(&quantity.name);
            let sound = if signed { value.get().is_finite() } else { value.ln() < f64::INFINITY };
            prop_assert!(sound && !value.to_string().is_empty(), "{} = {value:?}", quantity.name);
            if ["fdr", "fwer", "sc_h", "normal_sf"].iter().any(|it| quantity.name.starts_with(it)) {
                prop_assert!(value.get() <= 1.0, "{} = {value:?}", quantity.name);
            }
        }
    }
}
