//! Problems whose trees are deep, against a plain branch and bound.

use rayon::ThreadPoolBuilder;
use sparsebound_estimators::subset::{Limits, Solution, Status};

use crate::designs::{Design, Recipe};
use crate::oracle::{Subset, best_by_dropping, criteria, score};

fn assert_proves(solution: &Solution, expected: &Subset, tolerance: f64, recipe: &Recipe) {
    assert_eq!(solution.status, Status::Optimal);
    assert_eq!(solution.model.terms, expected.terms, "{recipe:?}");
    assert!((solution.model.rss / expected.rss - 1.0).abs() <= tolerance, "{recipe:?}");
}

fn check(design: Design) {
    let pools =
        [1, 3].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let mut nodes = 0;
    for seed in 0..12 {
        let columns = 25 + seed as usize % 6;
        let rows = columns + [4, 30, 200, 10][seed as usize % 4];
        let mut recipe = Recipe::plain(design, rows, columns, seed);
        recipe.noise *= [1.0, 1.0, 3.0, 0.1, 1e-4][seed as usize % 5];
        let data = recipe.draw();
        let (problem, best) = (data.problem(), best_by_dropping(&data));
        let limits = Limits::default();
        pools[seed as usize % 2].install(|| {
            for sizes in [0..=columns, 9..=9, 14..=16] {
                let outcome = problem.best_of_each_size(sizes.clone(), &limits).unwrap();
                assert_eq!(outcome.solutions.len(), sizes.clone().count());
                for (solution, expected) in outcome.solutions.iter().zip(&best[sizes]) {
                    assert_proves(solution, expected, outcome.tolerance, &recipe);
                }
                nodes += outcome.nodes;
            }
            for criterion in criteria(recipe.noise) {
                let outcome = problem.best_by(criterion, columns, &limits).unwrap();
                let score = |subset| score(criterion, subset, &data, columns);
                let expected = best.iter().min_by(|a, b| score(a).total_cmp(&score(b))).unwrap();
                assert_proves(&outcome.solutions[0], expected, outcome.tolerance, &recipe);
            }
        });
    }
    assert!(nodes > 1000, "{nodes} nodes are too few to test the tree");
}

#[test]
fn independent_columns() {
    check(Design::Chain(0.0));
}

#[test]
fn correlated_columns() {
    check(Design::Chain(0.9));
}

#[test]
fn evenly_falling_singular_values() {
    check(Design::Spectrum(2.0));
}

#[test]
fn nearly_dependent_columns() {
    check(Design::NearlyDependent(6.0));
}

#[test]
fn raw_products() {
    check(Design::Products);
}
