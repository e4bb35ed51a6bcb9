//! Small random problems against every one of their subsets.

use proptest::prelude::*;

use sparsebound_estimators::subset::{Limits, Query, RegressionError, Status};

use crate::claims::check_contest;
use crate::designs::{Design, Recipe, Regression};
use crate::oracle::{Subset, criteria, every_subset, score};
use crate::runner::for_random;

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
    ridge: f64,
    forced: Vec<usize>,
    max_size: usize,
    max_columns: usize,
    top: usize,
    limits: Limits,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            ridge: 0.0,
            forced: Vec::new(),
            max_size: usize::MAX,
            max_columns: usize::MAX,
            top: 1,
            limits: Limits::default(),
        }
    }
}

fn check(recipe: &Recipe, request: &Request) {
    let Request { ridge, forced, max_size, max_columns, top, limits } = request;
    let data = Regression { ridge: *ridge, ..recipe.draw() };
    let mut all = every_subset(&data, *max_size);
    let total = all[0].rss;
    let free = |subset: &&Subset| subset.terms.len() == 1 && !forced.contains(&subset.terms[0]);
    let candidates = all.iter().filter(free).count();
    all.retain(|subset| forced.iter().all(|term| subset.terms.contains(term)));
    let problem = match data.problem(forced) {
        Err(RegressionError::DependentTerms(_)) => return assert!(all.is_empty()),
        other => other.unwrap(),
    };
    all.retain(|subset| subset.columns <= *max_columns);

    let every_size = forced.len()..=problem.largest_size().min(*max_size);
    let some_size =
        every_size.clone().nth(recipe.seed as usize % every_size.clone().count()).unwrap();
    let by_size = [every_size, some_size..=some_size].map(Query::best_of_each_size);
    let by_criterion = (0..).zip(criteria(recipe.noise)).map(|(index, criterion)| {
        Query::best_by(criterion, if index == recipe.seed % 7 { some_size } else { *max_size })
    });
    for query in by_size.into_iter().chain(by_criterion) {
        let query = Query { max_columns: *max_columns, top: *top, ..query };
        let rivals: Vec<_> = all.iter().filter(|s| query.sizes.contains(&s.terms.len())).collect();
        let outcome = match problem.search(&query, limits) {
            Err(RegressionError::Stopped(Status::NodeLimit)) => continue,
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

const CASES: u32 = 250;

fn check_plainly(recipes: impl Strategy<Value = Recipe>) {
    for_random(CASES, recipes, |recipe| check(&recipe, &Request::default()));
}

#[test]
fn well_conditioned_columns() {
    check_plainly(recipes(well_conditioned(), 1));
}

#[test]
fn badly_conditioned_columns() {
    check_plainly(recipes(badly_conditioned(), 1));
}

#[test]
fn blocks() {
    check_plainly(recipes(prop_oneof![well_conditioned(), badly_conditioned()], 5));
}

#[test]
fn dependent_columns_and_their_ties() {
    check_plainly((1..=3_usize).prop_flat_map(|widest| recipes(Just(Design::Dependent), widest)));
}

#[test]
fn more_columns_than_rows() {
    check_plainly(
        (recipes(well_conditioned(), 2), 4..12_usize)
            .prop_map(|(recipe, rows)| Recipe { rows, ..recipe }),
    );
}

#[test]
fn a_ridge_on_tall_or_wide_data() {
    for_random(CASES, (any_recipe(), 8..40_usize, -8.0..1.0), |(recipe, rows, decades)| {
        check(
            &Recipe { rows, ..recipe },
            &Request { ridge: 10_f64.powf(decades), ..Request::default() },
        );
    });
}

#[test]
fn forced_terms_runners_up_and_a_cap_on_columns() {
    let forced = prop::collection::btree_set(0..14_usize, 0..5);
    for_random(
        CASES,
        (any_recipe(), forced, 1..30_usize, 1..6_usize),
        |(recipe, forced, max_columns, top)| {
            let forced = forced.into_iter().filter(|&term| term < recipe.widths.len()).collect();
            check(&recipe, &Request { forced, max_columns, top, ..Request::default() });
        },
    );
}

#[test]
fn stopped_searches_keep_valid_bounds() {
    for_random(CASES, (any_recipe(), 0..12_u64, 1..3_usize), |(recipe, nodes, top)| {
        let limits = Limits { nodes: Some(nodes), ..Limits::default() };
        check(&recipe, &Request { limits, top, ..Request::default() });
    });
}

#[test]
fn searches_within_a_gap_keep_valid_bounds() {
    for_random(CASES, (any_recipe(), 0.0..0.5), |(recipe, gap)| {
        check(
            &recipe,
            &Request { limits: Limits { gap, ..Limits::default() }, ..Request::default() },
        );
    });
}

#[test]
fn searches_stopped_before_they_have_enough_runners_up_keep_valid_gaps() {
    for_random(
        CASES,
        (4..7_usize, 2..5_usize, 1..8_u64, any::<u64>()),
        |(columns, spare, nodes, seed)| {
            let recipe = Recipe::plain(Design::Chain(0.0), columns + spare, columns, seed);
            let limits = Limits { nodes: Some(nodes), ..Limits::default() };
            check(&recipe, &Request { ridge: 25.0, limits, top: 40, ..Request::default() });
        },
    );
}

/// Nodes of fewer columns, or with fewer terms to choose, never use the relaxation.
#[test]
fn the_relaxation_with_nearly_exact_fits_blocks_and_runners_up() {
    let designs = prop_oneof![well_conditioned(), badly_conditioned(), Just(Design::Dependent)];
    let request = (0..2_usize, 1..5_usize, prop::option::weighted(0.3, 0..30_u64));
    for_random(
        16,
        (designs, 21..24_usize, 1..3_usize, -8.0..0.5, any::<u64>(), request),
        |(design, count, widest, decades, seed, (forced, top, nodes))| {
            let widths = (0..count).map(|term| if term % 8 == 3 { widest } else { 1 }).collect();
            let (noise, plain) = (10_f64.powf(decades), Recipe::plain(design, 40, count, seed));
            let (forced, limits) = (vec![5; forced], Limits { nodes, ..Limits::default() });
            check(
                &Recipe { widths, noise, density: 0.12, ..plain },
                &Request { forced, max_size: 5, top, limits, ..Request::default() },
            );
        },
    );
}

/// With no model yet of one size and a nearly exact fit of the next, the price is 1e17 cutoffs.
#[test]
fn a_price_that_dwarfs_the_cutoff_closes_nothing_by_rounding() {
    let widths = vec![3, 2, 2, 1, 3, 1, 1, 1, 1, 1];
    for seed in 2370..2380 {
        let plain = Recipe::plain(Design::NearlyDependent(8.496830028980293), 18, 10, seed);
        let recipe = Recipe {
            widths: widths.clone(),
            density: 0.14168746400832768,
            noise: 3.3771187502395383e-9,
            ..plain
        };
        check(&recipe, &Request { top: 40, ..Request::default() });
    }
}
