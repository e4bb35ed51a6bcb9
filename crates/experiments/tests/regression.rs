//! The engine in regression.

use sparsebound_experiments::*;

type Attempt<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn study(design: Design, a: f64, searches: &[BestSubset]) -> Attempt<RegressionStudy> {
    let sparsity = Sparsity::new(design.columns() as u64, 3)?;
    let signal = Signal::constant(sparsity, SignalStrength::new(a)?)?.placed(Placement::Random);
    let model = RegressionModel::new(design, signal.with_random_signs(), NoiseLevel::new(2.0)?)?;
    let empty = RegressionStudy::new(model, LossPower::SQUARED)?;
    Ok(searches.iter().cloned().fold(empty, RegressionStudy::with_estimator))
}

#[test]
fn strong_signals_cost_what_least_squares_does() -> Attempt {
    let search = BestSubset { criterion: Criterion::Aic, max_size: 3, limits: Limits::default() };
    let summary = &study(Design::independent(30, 10)?, 50.0, &[search])?.run(1, 4000)?[0];
    assert_eq!((summary.exact_recovery.mean(), summary.unproved, summary.failed), (1.0, 0, 0));
    // The mean of an inverse Wishart matrix gives σ² s / (n − s − 1).
    assert!((summary.risk.mean() - 4.0 * 3.0 / 26.0).abs() < 4.5 * summary.risk.se());
    Ok(())
}

#[test]
fn unproved_searches_are_counted_and_threads_change_no_bit() -> Attempt {
    let searches = [None, Some(1), Some(300)].map(|nodes| BestSubset {
        criterion: Criterion::Aic,
        max_size: 40,
        limits: Limits { nodes, ..Limits::default() },
    });
    let study = study(Design::ar1(60, 40, 0.9)?, 1.0, &searches)?;
    let on = |threads| -> Attempt<_> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        Ok(pool.install(|| study.run(2, 20))?)
    };
    let results = on(1)?;
    assert_eq!(results, on(5)?);
    assert_eq!(results[0].unproved, 0);
    assert!(results[1].unproved > 0);
    assert_eq!((results[1].risk.count(), results[1].failed), (20, 0));
    Ok(())
}

#[test]
fn a_search_that_would_take_years_is_cancelled_within_its_replicate() -> Attempt {
    let cancel = Cancel::new();
    let limits = Limits { cancel: Some(cancel.clone()), ..Limits::default() };
    let search = BestSubset { criterion: Criterion::Aic, max_size: 300, limits };
    let study = study(Design::ar1(320, 300, 0.9)?, 0.1, &[search])?;
    std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_millis(100));
        cancel.cancel();
    });
    assert_ne!(study.replicate(1, 0)?[0].outcome, Outcome::Solved);
    Ok(())
}

#[test]
fn the_prediction_error_is_what_new_rows_show() -> Attempt {
    let signal = Signal::given(&[1.0, 0.0, -2.0, 0.0, 0.5])?;
    let estimate = [(1, 0.7), (2, -1.0), (4, 0.5)];
    for design in [Design::ar1(8, 5, 0.6)?, Design::equicorrelated(8, 5, 0.4)?] {
        let model = RegressionModel::new(design, signal.clone(), NoiseLevel::new(2.0)?)?;
        let [excess] = average(1, 20_000, |rng| {
            let sample = model.draw(rng)?;
            let new = sample.validation()?;
            assert_ne!(new.x, sample.x);
            let fitted: f64 = estimate.iter().map(|&(j, beta)| new.x[(0, j)] * beta).sum();
            Ok([(new.y[0] - fitted).powi(2) - sample.prediction_error(&estimate)])
        })?;
        assert!((excess.mean() - 4.0).abs() < 4.5 * excess.se(), "{excess:?}");
    }
    Ok(())
}
