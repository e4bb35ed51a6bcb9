//! A ridge over hundreds of columns, against the same problem written as plain least squares.
//!
//! The two take different routes: the second has more rows than columns, and its route is the one
//! that the other tests compare with enumeration.

use nalgebra::DMatrix;
use proptest::prelude::*;
use sparsebound_estimators::subset::{Criterion, Limits, Query, Status};

use crate::claims::check_contest;
use crate::designs::{Design, Recipe, Regression};
use crate::oracle::Subset;
use crate::runner::for_random;

/// Centres the columns, scales them to length 1, and gives each a row that holds the ridge.
fn written_out(data: &Regression) -> Regression {
    let (n, p) = data.x.shape();
    let centred = |values: &[f64]| -> Vec<f64> {
        let total: f64 = (0..n).map(|i| data.weight(i)).sum();
        let mean = (0..n).map(|i| data.weight(i) * values[i]).sum::<f64>() / total;
        (0..n).map(|i| data.weight(i).sqrt() * (values[i] - mean)).collect()
    };
    let mut x = DMatrix::zeros(n + p, p);
    for (j, mut column) in x.column_iter_mut().enumerate() {
        column.rows_mut(0, n).copy_from_slice(&centred(data.x.column(j).as_slice()));
        column.normalize_mut();
        column[n + j] = data.ridge.sqrt();
    }
    let y = [centred(&data.y), vec![0.0; p]].concat();
    Regression { x, y, weights: None, terms: data.terms.clone(), ridge: 0.0, intercept: false }
}

#[test]
fn agrees_with_the_written_out_problem() {
    let shape = (100..300_usize, 270..330_usize, 0.0..0.7, any::<(bool, bool, u64)>());
    let request = (0.2..2.0, 0..3_usize, 1..4_usize, 0..30_u64);
    for_random(
        30,
        (shape, request),
        |((rows, count, rho, (blocks, weighted, seed)), (ridge, forced, top, nodes))| {
            let widths =
                (0..count).map(|term| if blocks && term % 40 == 7 { 3 } else { 1 }).collect();
            let plain = Recipe::plain(Design::Chain(rho), rows, count, seed);
            let data = Regression {
                ridge,
                ..Recipe { widths, weighted, density: 0.02, noise: 1.0, ..plain }.draw()
            };
            let (other, forced) = (written_out(&data), Vec::from_iter(6..6 + forced));
            let (problem, reference) =
                (data.problem(&forced).unwrap(), other.problem(&forced).unwrap());
            let total = problem.total_sum_of_squares();
            let per_term = 0.025 * total;
            for query in
                [Query::best_by(Criterion::L0 { per_term }, 12), Query::best_of_each_size(6..=6)]
            {
                let query = Query { top, ..query };
                let expected = reference.search(&query, &Limits::default()).unwrap().solutions;
                for nodes in [None, Some(nodes)] {
                    let outcome =
                        problem.search(&query, &Limits { nodes, ..Limits::default() }).unwrap();
                    let mut rivals: Vec<Subset> =
                        expected.iter().map(|s| (&s.model).into()).collect();
                    for solution in &outcome.solutions {
                        if nodes.is_none() {
                            assert_eq!(
                                (solution.status, outcome.solutions.len()),
                                (Status::Optimal, top)
                            );
                        } else if rivals.iter().all(|rival| rival.terms != solution.model.terms) {
                            rivals.push((&solution.model).into());
                        }
                    }
                    let score = |subset: &Subset| subset.rss + per_term * subset.terms.len() as f64;
                    check_contest(
                        &outcome.solutions,
                        &outcome,
                        &Vec::from_iter(&rivals),
                        total,
                        score,
                    );
                }
            }
        },
    );
}
