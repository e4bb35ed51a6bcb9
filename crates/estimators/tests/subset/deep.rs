//! Problems whose trees are deep, against a plain branch and bound.

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use proptest::sample::select;
use rayon::ThreadPoolBuilder;
use sparsebound_estimators::subset::{
    Cancel, Criterion, Limits, Outcome, Progress, Query, Solution, Status,
};

use crate::claims::check_contest;
use crate::designs::{Design, Recipe};
use crate::oracle::{Subset, best_by_dropping, criteria, score};
use crate::runner::for_random;

/// `best` holds the best model of each size that competes.
fn check_solution(
    solution: &Solution,
    outcome: &Outcome,
    best: &[Subset],
    limits: &Limits,
    score: impl Fn(&Subset) -> f64,
) {
    let own = Subset::from(&solution.model);
    let mut rivals: Vec<&Subset> = best.iter().collect();
    if limits.nodes.is_none() && limits.gap == 0.0 {
        assert_eq!(solution.status, Status::Optimal);
    } else if rivals.iter().all(|rival| rival.terms != own.terms) {
        rivals.push(&own);
    }
    check_contest(std::slice::from_ref(solution), outcome, &rivals, 0.0, score);
}

/// Checks each kind of query, whole and stopped, and returns the most nodes that one took.
fn check(recipe: &Recipe, threads: usize) -> u64 {
    let limits = [Limits::default(), Limits { nodes: Some(recipe.seed % 40), ..Limits::default() }];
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
            check_solution(solution, &outcome, contest, limits, score);
        }
    }
    most_nodes
}

fn check_design(design: impl Strategy<Value = Design>, columns: RangeInclusive<usize>) {
    let most_nodes = Cell::new(0);
    let (spare_rows, noise) = (select(&[4, 10, 30, 200]), select(&[1.0, 1.0, 3.0, 0.1, 1e-4]));
    for_random(
        8,
        (design, columns, spare_rows, noise, 1..4_usize, any::<u64>()),
        |(design, columns, spare_rows, noise, threads, seed)| {
            let mut recipe = Recipe::plain(design, columns + spare_rows, columns, seed);
            recipe.noise *= noise;
            most_nodes.set(most_nodes.get().max(check(&recipe, threads)));
        },
    );
    assert!(most_nodes.get() > 10, "too few nodes to test the tree");
}

#[test]
fn independent_columns() {
    check_design(Just(Design::Chain(0.0)), 25..=30);
}

#[test]
fn correlated_columns() {
    check_design((0.8..0.99).prop_map(Design::Chain), 25..=30);
}

#[test]
fn evenly_falling_singular_values() {
    check_design((1.0..2.5).prop_map(Design::Spectrum), 25..=30);
}

#[test]
fn nearly_dependent_columns() {
    check_design((2.0..6.0).prop_map(Design::NearlyDependent), 25..=30);
}

#[test]
fn condition_numbers_up_to_1e8() {
    check_design((3.0..8.0).prop_map(Design::Spectrum), 20..=22);
}

#[test]
fn raw_products() {
    check_design(Just(Design::Products), 25..=30);
}

/// A long search parks and resumes its nodes. It is checked against searches for one size, each too
/// short to do so.
#[test]
fn long_searches_are_right_and_keep_valid_bounds_when_stopped() {
    let data = Recipe::plain(Design::Spectrum(2.0), 200, 42, 1).draw();
    let problem = data.problem(&[]).unwrap();
    let stopped = |nodes| Limits { nodes: Some(nodes), ..Limits::default() };
    let alone =
        |size| problem.best_of_each_size(size..=size, &stopped(8000)).unwrap().solutions.remove(0);
    let known: Vec<_> = (0..=42).map(alone).filter(|s| s.status == Status::Optimal).collect();
    assert!(known.len() > 35, "only {} sizes are known", known.len());
    for limits in [Limits::default(), stopped(15_000), Limits { gap: 0.01, ..Limits::default() }] {
        let outcome = problem.best_of_each_size(0..=42, &limits).unwrap();
        assert!(outcome.nodes > 10_000, "{} nodes are too few", outcome.nodes);
        for best in &known {
            check_solution(
                &outcome.solutions[best.model.terms.len()],
                &outcome,
                &[(&best.model).into()],
                &limits,
                |s| s.rss,
            );
        }
    }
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
