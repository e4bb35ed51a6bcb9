//! Small random problems against every one of their subsets.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sparsebound_estimators::subset::{Limits, Query, Status, SubsetError};

use crate::claims::check_contest;
use crate::designs::{Design, Recipe};
use crate::oracle::{Subset, criteria, every_subset, score};

/// Up to 14 terms, of up to `widest` columns.
fn recipes(designs: impl Strategy<Value = Design>, widest: usize) -> impl Strategy<Value = Recipe> {
    let width = prop_oneof![2 => Just(1), 1 => 1..=widest];
    let widths = prop::collection::vec(width, 1..=14 - widest / 2);
    let spare_rows = prop_oneof![3..6_usize, 6..150_usize];
    let noise_decades = prop_oneof![3 => -0.5..1.0, 1 => -7.0..0.0];
    (designs, widths, spare_rows, 0.0..1.0, noise_decades, any::<(bool, bool, u64)>()).prop_map(
        |(design, widths, spare, density, decades, (intercept, weighted, seed))| {
            let (rows, noise) = (widths.iter().sum::<usize>() + spare, 10_f64.powf(decades));
            Recipe { design, rows, widths, density, noise, intercept, weighted, seed }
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

fn any_recipe() -> impl Strategy<Value = Recipe> {
    let designs = || prop_oneof![well_conditioned(), badly_conditioned(), Just(Design::Dependent)];
    (1..=3_usize).prop_flat_map(move |widest| recipes(designs(), widest))
}

struct Request {
    forced: Vec<usize>,
    max_columns: usize,
    top: usize,
    limits: Limits,
}

impl Default for Request {
    fn default() -> Self {
        Self { forced: Vec::new(), max_columns: usize::MAX, top: 1, limits: Limits::default() }
    }
}

fn check(recipe: &Recipe, request: &Request) {
    let Request { forced, max_columns, top, limits } = request;
    let data = recipe.draw();
    let mut all = every_subset(&data);
    let total = all[0].rss;
    let free = |subset: &&Subset| subset.terms.len() == 1 && !forced.contains(&subset.terms[0]);
    let candidates = all.iter().filter(free).count();
    all.retain(|subset| forced.iter().all(|term| subset.terms.contains(term)));
    let problem = match data.problem(forced) {
        Err(SubsetError::DependentTerms(_)) => return assert!(all.is_empty()),
        other => other.unwrap(),
    };
    all.retain(|subset| subset.columns <= *max_columns);

    let every_size = forced.len()..=problem.largest_size();
    let some_size =
        every_size.clone().nth(recipe.seed as usize % every_size.clone().count()).unwrap();
    let by_size = [every_size, some_size..=some_size].map(Query::best_of_each_size);
    let by_criterion = (0..).zip(criteria(recipe.noise)).map(|(index, criterion)| {
        Query::best_by(criterion, if index == recipe.seed % 6 { some_size } else { usize::MAX })
    });
    for query in by_size.into_iter().chain(by_criterion) {
        let query = Query { max_columns: *max_columns, top: *top, ..query };
        let rivals: Vec<_> = all.iter().filter(|s| query.sizes.contains(&s.terms.len())).collect();
        let outcome = match problem.search(&query, limits) {
            Err(SubsetError::Stopped(Status::NodeLimit)) => continue,
            Err(error) => {
                assert!(rivals.is_empty(), "{error}");
                continue;
            }
            Ok(outcome) => outcome,
        };
        let runs_to_the_end = limits.nodes.is_none();
        assert!(!runs_to_the_end || outcome.solutions.iter().all(|s| s.gap <= limits.gap));
        let contests: Vec<Vec<&Subset>> = match query.criterion {
            Some(_) => vec![rivals],
            None => (query.sizes.clone())
                .map(|size| rivals.iter().copied().filter(|s| s.terms.len() == size).collect())
                .collect(),
        };
        let score = |subset: &Subset| match query.criterion {
            Some(criterion) => score(criterion, subset, &data, candidates, forced.len()),
            None => subset.rss,
        };
        for rivals in contests.iter().filter(|rivals| !rivals.is_empty()) {
            let mut ranked = outcome.solutions.clone();
            ranked.retain(|s| {
                query.criterion.is_some() || s.model.terms.len() == rivals[0].terms.len()
            });
            assert!(!runs_to_the_end || ranked.len() == rivals.len().min(*top), "{query:?}");
            if let Some(criterion) = query.criterion {
                // Exact fits have no logarithm to compare.
                if ranked.iter().any(|solution| solution.model.exact_fit) {
                    continue;
                }
                let model = &ranked[0].model;
                let (actual, expected) = (problem.score(criterion, model), score(&model.into()));
                approx::assert_relative_eq!(actual, expected, epsilon = 1e-9, max_relative = 1e-12);
            }
            check_contest(&ranked, &outcome, rivals, total, score);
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
        check(&recipe, &Request::default());
    }

    #[test]
    fn badly_conditioned_columns(recipe in recipes(badly_conditioned(), 1)) {
        check(&recipe, &Request::default());
    }

    #[test]
    fn blocks(recipe in recipes(prop_oneof![well_conditioned(), badly_conditioned()], 5)) {
        check(&recipe, &Request::default());
    }

    #[test]
    fn dependent_columns(recipe in prop_oneof![recipes(Just(Design::Dependent), 1), recipes(Just(Design::Dependent), 3)]) {
        check(&recipe, &Request::default());
    }

    #[test]
    fn more_columns_than_rows(recipe in recipes(well_conditioned(), 2), rows in 4..12_usize) {
        check(&Recipe { rows, ..recipe }, &Request::default());
    }

    #[test]
    fn forced_terms_runners_up_and_a_cap_on_columns(
        recipe in any_recipe(),
        mut forced in prop::collection::btree_set(0..14_usize, 0..5),
        max_columns in 1..30_usize,
        top in 1..6_usize,
    ) {
        forced.retain(|&term| term < recipe.widths.len());
        check(&recipe, &Request { forced: forced.into_iter().collect(), max_columns, top, ..Request::default() });
    }

    #[test]
    fn stopped_searches_keep_valid_bounds(recipe in any_recipe(), nodes in 0..12_u64, top in 1..3_usize) {
        let limits = Limits { nodes: Some(nodes), ..Limits::default() };
        check(&recipe, &Request { limits, top, ..Request::default() });
    }

    #[test]
    fn searches_within_a_gap_keep_valid_bounds(recipe in any_recipe(), gap in 0.0..0.5) {
        check(&recipe, &Request { limits: Limits { gap, ..Limits::default() }, ..Request::default() });
    }
}
