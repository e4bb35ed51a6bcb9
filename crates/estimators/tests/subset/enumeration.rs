//! Small random problems against every one of their subsets.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sparsebound_estimators::subset::{Limits, Outcome, Solution, Status};

use crate::designs::{Design, Recipe};
use crate::oracle::{Subset, criteria, every_subset, score};

fn recipes(designs: impl Strategy<Value = Design>, widest: usize) -> impl Strategy<Value = Recipe> {
    let widths =
        prop::collection::vec(prop_oneof![2 => Just(1), 1 => 1..=widest], 1..=14 - widest / 2);
    let spare_rows = prop_oneof![2..5_usize, 5..150_usize];
    let noise_decades = prop_oneof![3 => -0.5..1.0, 1 => -7.0..0.0];
    (designs, widths, spare_rows, 0.0..1.0, noise_decades, any::<bool>(), any::<u64>()).prop_map(
        |(design, widths, spare, density, decades, intercept, seed)| {
            let rows = widths.iter().sum::<usize>() + spare;
            Recipe { design, rows, widths, density, noise: 10_f64.powf(decades), intercept, seed }
        },
    )
}

fn well_conditioned() -> impl Strategy<Value = Design> {
    prop_oneof![Just(Design::Chain(0.0)), (-0.95..0.95).prop_map(Design::Chain)]
}

fn badly_conditioned() -> impl Strategy<Value = Design> {
    prop_oneof![
        (1.0..8.0).prop_map(Design::Spectrum),
        (1.0..4.0).prop_map(Design::NearlyDependent),
        Just(Design::Products),
    ]
}

/// Checks all that `solution` claims against the `rivals`, its own model among them.
fn check_claims(
    solution: &Solution,
    outcome: &Outcome,
    rivals: &[&Subset],
    total: f64,
    score: impl Fn(&Subset) -> f64,
) {
    let model = &solution.model;
    let own = rivals.iter().find(|subset| subset.terms == model.terms).expect("not a candidate");
    // An exact fit is only as exact as the data's digits.
    let allowance = |rss: f64| outcome.tolerance * rss + 1e-18 * total;
    assert!((model.rss - own.rss).abs() <= allowance(own.rss), "{model:?} against {own:?}");
    assert_eq!(model.columns, own.columns);
    assert_eq!(solution.status == Status::Optimal, solution.gap == 0.0);
    for rival in rivals {
        let lowest = (rival.rss + allowance(rival.rss.max(own.rss))) / (1.0 - solution.gap);
        let at_best = score(&Subset { rss: lowest, terms: rival.terms.clone(), ..**rival });
        assert!(at_best >= score(own), "{rival:?} beats {solution:?}");
        if (rival.terms.len(), rival.columns) == (own.terms.len(), own.columns) {
            assert!(solution.rss_lower_bound <= rival.rss + allowance(own.rss), "{solution:?}");
        }
    }
}

fn check(recipe: &Recipe, limits: &Limits) {
    let data = recipe.draw();
    let (problem, all) = (data.problem(), every_subset(&data));
    let is_settled =
        |solution: &Solution| limits.nodes.is_some() || solution.status == Status::Optimal;
    let largest = all.iter().map(|subset| subset.terms.len()).max().unwrap();
    let one_size = recipe.seed as usize % (largest + 1);

    for sizes in [0..=problem.largest_size(), one_size..=one_size] {
        let outcome = problem.best_of_each_size(sizes.clone(), limits);
        if limits.nodes.is_some() && outcome.is_err() {
            continue;
        }
        let outcome = outcome.unwrap();
        let found = outcome.solutions.iter().map(|solution| solution.model.terms.len());
        assert!(limits.nodes.is_some() || found.eq(sizes.filter(|&size| size <= largest)));
        for solution in &outcome.solutions {
            assert!(is_settled(solution));
            let size = solution.model.terms.len();
            let rivals: Vec<_> = all.iter().filter(|subset| subset.terms.len() == size).collect();
            check_claims(solution, &outcome, &rivals, all[0].rss, |subset| subset.rss);
        }
    }

    let candidates = all.iter().filter(|subset| subset.terms.len() == 1).count();
    for (index, criterion) in criteria(recipe.noise).into_iter().enumerate() {
        let cap = if index as u64 == recipe.seed % 6 { one_size } else { usize::MAX };
        let outcome = problem.best_by(criterion, cap, limits).unwrap();
        let solution = &outcome.solutions[0];
        assert!(is_settled(solution));
        let rivals: Vec<_> = all.iter().filter(|subset| subset.terms.len() <= cap).collect();
        // Exact fits have no logarithm to compare.
        if !solution.model.exact_fit {
            let score = |subset: &Subset| score(criterion, subset, &data, candidates);
            check_claims(solution, &outcome, &rivals, all[0].rss, score);
            let model = solution.model.clone();
            let expected =
                score(&Subset { terms: model.terms, columns: model.columns, rss: model.rss });
            let actual = problem.score(criterion, &solution.model);
            approx::assert_relative_eq!(actual, expected, epsilon = 1e-9, max_relative = 1e-12);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn well_conditioned_columns(recipe in recipes(well_conditioned(), 1)) {
        check(&recipe, &Limits::default());
    }

    #[test]
    fn badly_conditioned_columns(recipe in recipes(badly_conditioned(), 1)) {
        check(&recipe, &Limits::default());
    }

    #[test]
    fn blocks(recipe in recipes(prop_oneof![well_conditioned(), badly_conditioned()], 5)) {
        check(&recipe, &Limits::default());
    }

    #[test]
    fn dependent_columns(recipe in (1..=3_usize).prop_flat_map(|w| recipes(Just(Design::Dependent), w))) {
        check(&recipe, &Limits::default());
    }

    #[test]
    fn more_columns_than_rows(mut recipe in recipes(well_conditioned(), 2), rows in 3..12_usize) {
        recipe.rows = rows;
        check(&recipe, &Limits::default());
    }

    #[test]
    fn stopped_searches_keep_valid_bounds(
        recipe in recipes(prop_oneof![well_conditioned(), badly_conditioned(), Just(Design::Dependent)], 3),
        nodes in 0..12_u64,
    ) {
        check(&recipe, &Limits { nodes: Some(nodes), deadline: None });
    }
}
