//! Condensed rows against sums over the rows that they stand for.

use std::iter::zip;

use approx::assert_relative_eq;
use nalgebra::{DMatrix, DVector};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use sparsebound_estimators::regression::{Condensed, Data, Terms};

const ROWS: usize = 90;

/// The columns are offset, a copy, absent from a group, and constant. Last comes the response.
fn columns(offset: f64) -> DMatrix<f64> {
    DMatrix::from_fn(ROWS, 5, |i, j| match j {
        0 | 1 => offset + (i as f64).sin(),
        2 => f64::from(i % 4 == 1),
        3 => 0.1,
        _ => ((i * i) as f64).cos(),
    })
}

fn weight(row: usize) -> f64 {
    (row % 5) as f64
}

fn groups(count: usize) -> Vec<Vec<usize>> {
    (0..count).map(|first| (first..ROWS).step_by(count).collect()).collect()
}

fn condense(all: &DMatrix<f64>, groups: &[Vec<usize>]) -> Option<Condensed> {
    let (y, terms) = (all.column(4).into_owned(), Terms::single_columns(4));
    let weights = Vec::from_iter((0..ROWS).map(weight));
    let data = Data::new(all.columns(0, 4), y.as_slice(), &terms);
    Condensed::new(&Data { weights: Some(&weights), ..data }, groups, &|| true)
}

/// The sums of products of a constant and the five columns.
fn products(
    rows: impl Iterator<Item = usize>,
    entry: impl Fn(usize, usize) -> f64,
    weight: impl Fn(usize) -> f64,
) -> DMatrix<f64> {
    let row = |i| DVector::from_fn(6, |j, _| if j == 5 { 1.0 } else { entry(i, j) });
    rows.fold(DMatrix::zeros(6, 6), |sum, i| sum + weight(i) * row(i) * row(i).transpose())
}

#[test]
fn each_group_keeps_its_sums_of_products() {
    let (all, groups) = (columns(7.0), groups(2));
    let few = condense(&all, &groups).unwrap();
    assert_eq!((few.y.len(), &few.observations[..]), (12, &[36, 36][..]));
    for (group, rows) in groups.iter().enumerate() {
        let entry = |i, j| if j == 4 { few.y[i] } else { few.x[(i, j)] };
        assert_relative_eq!(
            products(few.rows_of(group), entry, |i| few.weights[i]),
            products(rows.iter().copied(), |i, j| all[(i, j)], weight),
            max_relative = 1e-12,
            epsilon = 1e-12
        );
    }
    assert!(few.rows_of(0).all(|row| few.x[(row, 2)] == 0.0));
}

#[test]
fn the_noise_has_the_moments_of_noise_in_every_row() {
    const DRAWS: usize = 20_000;
    let (all, groups) = (columns(1.0), groups(2));
    let few = condense(&all, &groups).unwrap();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    // With e of covariance W⁻¹, X′We has covariance X′WX, and e′We is chi-square on the rows.
    let (mut covariance, mut squares) = (DMatrix::zeros(6, 6), Vec::new());
    for _ in 0..DRAWS {
        let noise = few.noise(&mut || rng.sample(StandardNormal));
        let entry = |i, j| if j == 4 { noise[i] } else { few.x[(i, j)] };
        let sums = products(few.rows_of(1), entry, |i| few.weights[i]);
        covariance += sums.column(4) * sums.row(4) / DRAWS as f64;
        squares.push(sums[(4, 4)]);
    }
    let expected = products(groups[1].iter().copied(), |i, j| all[(i, j)], weight);
    // Each is held to five standard errors.
    let error = |variance: f64| 5.0 * (variance / DRAWS as f64).sqrt();
    for (i, j) in zip([0, 0, 2, 2, 5, 0], [0, 2, 2, 5, 5, 5]) {
        let spread = error(2.0 * expected[(i, i)] * expected[(j, j)]);
        assert!((covariance[(i, j)] - expected[(i, j)]).abs() < spread, "{i}, {j}");
    }
    assert!((DVector::from_vec(squares).mean() - 36.0).abs() < error(72.0));
}

#[test]
fn nothing_is_condensed_for_no_gain_or_at_a_loss() {
    assert!(condense(&columns(1.0), &groups(4)).is_none());
    assert!(condense(&columns(1e11), &groups(2)).is_none());
    assert!(condense(&columns(f64::NAN), &groups(2)).is_none());
    assert!(condense(&(columns(0.0) * f64::MAX), &groups(2)).is_none());
    assert!(condense(&columns(1.0), &[vec![ROWS; 50]]).is_none());
}
