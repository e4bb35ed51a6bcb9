//! The penalised fits against their definitions, and what holds of every path.

mod case;
mod extremes;
mod folds;
mod gaps;
mod optimality;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use approx::assert_relative_eq;
use sparsebound_estimators::penalised::*;

use crate::case::{Case, short};

#[test]
fn one_alpha_gives_what_a_path_gives_there() {
    let slope = Penalty::Slope { level: Level::new(0.1).unwrap() };
    let mcp = Penalty::Mcp { concavity: 3.0 };
    for penalty in [Penalty::LASSO, Penalty::Lasso { l1_ratio: 0.3 }, slope, mcp] {
        for case in [Case::new(60, 900, 0.3, 1), Case::new(500, 300, 0.3, 2)] {
            let grid = Grid::Spaced { points: 100, min_ratio: Some(0.01) };
            let method = Method { grid, gap: 1e-11, ..Method::new(penalty.clone()) };
            let expected = &case.path(&method)[90];
            let alone = &case
                .path(&Method { grid: Grid::Given(vec![expected.alpha.unwrap()]), ..method })[0];
            assert_eq!(alone.terms, expected.terms, "{penalty:?}");
            assert_relative_eq!(alone.rss, expected.rss, max_relative = 1e-6);
        }
    }
}

#[test]
fn units_and_threads_change_nothing() {
    let case = Case::new(300, 4000, 0.2, 6);
    let scaled = Case {
        x: &case.x * 2_f64.powi(-400),
        y: case.y.iter().map(|y| y * 2_f64.powi(400)).collect(),
        ..case.clone()
    };
    for penalty in [Penalty::LASSO, Penalty::Scad { concavity: 3.7 }, Penalty::Forward] {
        let method = Method { max_size: Some(100), ..short(penalty, true) };
        let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let points = on(1).install(|| case.path(&method));
        assert_eq!(points, on(3).install(|| case.path(&method)));
        assert!(points.len() > 3 && points.iter().all(|point| point.terms.len() <= 100));
        for (point, other) in points.iter().zip(scaled.path(&method)) {
            assert_eq!(point.terms, other.terms);
            assert_relative_eq!(point.rss * 2_f64.powi(800), other.rss, max_relative = 1e-9);
        }
    }
}

#[test]
fn a_stopped_path_keeps_its_finished_points_and_a_hopeless_tolerance_is_admitted() {
    let (case, method) = (Case::new(40, 100, 0.5, 7), Method::new(Penalty::LASSO));
    let path = method.path(&case.data(), &|done| done < 30).unwrap();
    assert_eq!((path.stopped, &path.points[..]), (true, &case.path(&method)[..30]));
    let asked = AtomicUsize::new(0);
    let path = method.path(&case.data(), &|_| asked.fetch_add(1, Relaxed) < 5).unwrap();
    assert!(path.stopped && path.points.is_empty());

    let points = case.path(&Method { grid: Grid::Given(vec![1e-30]), ..method });
    assert_eq!(points[0].status, Convergence::Unconverged);
    assert!(points[0].duality_gap > Some(1e-8));
}

#[test]
fn bad_input_is_named() {
    let case = Case::new(10, 4, 0.0, 8);
    let error =
        |case: &Case, method: Method| method.path(&case.data(), &|_| true).unwrap_err().to_string();
    let lasso = || Method::new(Penalty::LASSO);
    for (method, words) in [
        (Method::new(Penalty::Lasso { l1_ratio: f64::NAN }), "L1 ratio"),
        (Method::new(Penalty::Relaxed { blends: Vec::new() }), "blends"),
        (Method::new(Penalty::SlopeWith { weights: vec![1.0, 2.0, 1.0, 1.0] }), "one before"),
        (Method::new(Penalty::SlopeWith { weights: vec![1.0] }), "penalised columns"),
        (Method::new(Penalty::Scad { concavity: 2.0 }), "concavity"),
        (Method { grid: Grid::Given(vec![0.0]), ..lasso() }, "positive"),
        (Method { grid: Grid::Given(vec![1.0, 2.0]), ..lasso() }, "one before"),
        (
            Method { grid: Grid::Spaced { points: usize::MAX, min_ratio: None }, ..lasso() },
            "points",
        ),
        (Method { gap: 0.0, ..lasso() }, "gap"),
    ] {
        assert!(error(&case, method.clone()).contains(words), "{method:?}");
    }
    assert!(error(&Case { y: vec![2.0; 10], ..case.clone() }, lasso()).contains("constant"));
    let mut spoilt = Case { unpenalised: vec![0, 2], ..case };
    spoilt.x.set_column(2, &(spoilt.x.column(0) * 3.0));
    assert!(error(&spoilt, lasso()).contains("dependent"));
    spoilt.x[(3, 1)] = f64::INFINITY;
    assert!(error(&spoilt, lasso()).contains("row 3, column 1"));
}
