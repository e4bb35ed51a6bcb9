//! Problems whose trees are deep, against a plain branch and bound.

use std::cell::Cell;
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use proptest::sample::select;
use rayon::ThreadPoolBuilder;
use sparsebound_estimators::subset::{Cancel, Criterion, Limits, Progress, Query, Status};

use crate::claims::check_contest;
use crate::designs::{Design, Recipe};
use crate::oracle::{Subset, best_by_dropping, criteria, score};
use crate::runner::for_random;

/// Checks each kind of query under each of the `limits`, and returns the most nodes that one took.
fn check(recipe: &Recipe, threads: usize, limits: &[Limits]) -> u64 {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let (data, columns) = (recipe.draw(), recipe.widths.len());
    let (problem, best) = (data.problem(&[]).unwrap(), best_by_dropping(&data));
    let by_size = [0..=columns, 9..=9, 14..=16].map(Query::best_of_each_size);
    let by_criterion = criteria(recipe.noise).map(|criterion| Query::best_by(criterion, columns));
    let mut most_nodes = 0;
    for (query, limits) in
        by_size.iter().chain(&by_criterion).flat_map(|q| limits.iter().map(move |l| (q, l)))
    {
        let outcome = pool.install(|| problem.search(query, limits)).unwrap();
        most_nodes = most_nodes.max(outcome.nodes);
        let score = |subset: &Subset| match query.criterion {
            Some(criterion) => score(criterion, subset, &data, columns, 0),
            None => subset.rss,
        };
        let contests: Vec<&[Subset]> = match query.criterion {
            Some(_) => vec![&best],
            None => best[query.sizes.clone()].chunks(1).collect(),
        };
        assert_eq!(outcome.solutions.len(), contests.len());
        for (solution, contest) in outcome.solutions.iter().zip(contests) {
            let own = Subset::from(&solution.model);
            let mut rivals: Vec<&Subset> = contest.iter().collect();
            if limits.nodes.is_none() && limits.gap == 0.0 {
                assert_eq!(solution.status, Status::Optimal);
            } else if rivals.iter().all(|rival| rival.terms != own.terms) {
                rivals.push(&own);
            }
            check_contest(std::slice::from_ref(solution), &outcome, &rivals, best[0].rss, score);
        }
    }
    most_nodes
}

fn check_design(design: impl Strategy<Value = Design>) {
    let most_nodes = Cell::new(0);
    let (spare_rows, noise) = (select(&[4, 10, 30, 200]), select(&[1.0, 1.0, 3.0, 0.1, 1e-4]));
    for_random(
        10,
        (design, 25..=30_usize, spare_rows, noise, 1..4_usize, any::<u64>()),
        |(design, columns, spare_rows, noise, threads, seed)| {
            let mut recipe = Recipe::plain(design, columns + spare_rows, columns, seed);
            recipe.noise *= noise;
            most_nodes.set(most_nodes.get().max(check(&recipe, threads, &[Limits::default()])));
        },
    );
    assert!(most_nodes.get() > 100, "too few nodes to test the tree");
}

#[test]
fn independent_columns() {
    check_design(Just(Design::Chain(0.0)));
}

#[test]
fn correlated_columns() {
    check_design((0.8..0.99).prop_map(Design::Chain));
}

#[test]
fn evenly_falling_singular_values() {
    check_design((1.0..2.5).prop_map(Design::Spectrum));
}

#[test]
fn nearly_dependent_columns() {
    check_design((2.0..6.0).prop_map(Design::NearlyDependent));
}

#[test]
fn raw_products() {
    check_design(Just(Design::Products));
}

/// Long enough for nodes to be parked and resumed, at a condition number of 1e7.
#[test]
fn long_searches_are_right_and_keep_valid_bounds_when_stopped() {
    let stopped = |nodes| Limits { nodes: Some(nodes), ..Limits::default() };
    let limits = [Limits::default(), stopped(15_000), Limits { gap: 0.05, ..Limits::default() }];
    let nodes = check(&Recipe::plain(Design::Spectrum(7.0), 100, 25, 1), 2, &limits);
    assert!(nodes > 30_000, "{nodes} nodes are too few");
}

#[test]
fn the_gap_falls_as_a_search_goes_on() {
    let data = Recipe::plain(Design::Spectrum(3.0), 120, 60, 1).draw();
    let problem = data.problem(&[]).unwrap();
    let gap = |nodes| {
        let limits = Limits { nodes: Some(nodes), ..Limits::default() };
        problem.best_by(Criterion::Aic, 60, &limits).unwrap().solutions[0].gap
    };
    let (early, late) = (gap(5000), gap(40_000));
    assert!(0.0 < late && late < 0.9 * early, "from {early} to {late}");
}

#[test]
fn an_observer_sees_a_bound_under_the_best_score_and_can_cancel() {
    let data = Recipe::plain(Design::Spectrum(5.0), 200, 90, 1).draw();
    let problem = data.problem(&[]).unwrap();
    let (cancel, seen) = (Cancel::new(), Arc::new(Mutex::new(Vec::new())));
    let (flag, log) = (cancel.clone(), Arc::clone(&seen));
    let observer = Arc::new(move |progress: &Progress| {
        log.lock().unwrap().push(*progress);
        flag.cancel();
    });
    let limits = Limits { cancel: Some(cancel), progress: Some(observer), ..Limits::default() };
    let solution = &problem.best_by(Criterion::Aic, 90, &limits).unwrap().solutions[0];
    assert_eq!(solution.status, Status::Interrupted);
    let (first, score) = (seen.lock().unwrap()[0], problem.score(Criterion::Aic, &solution.model));
    assert!(first.bound < score && score <= first.best, "{first:?} against {score}");
}
