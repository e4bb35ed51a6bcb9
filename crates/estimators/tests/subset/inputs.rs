//! Ties, exact fits, extreme scales and bad input.

use approx::assert_relative_eq;
use nalgebra::DMatrix;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rayon::ThreadPoolBuilder;
use sparsebound_estimators::subset::{
    Cancel, Criterion, Limits, Model, NoiseLevel, Problem, Query, RegressionError, Setup, Status,
    Terms,
};

use crate::designs::{Design, Recipe, Regression};

fn plain(rows: usize, columns: usize) -> Regression {
    Recipe::plain(Design::Chain(0.5), rows, columns, 7).draw()
}

fn proved(data: &Regression, query: &Query) -> Vec<Model> {
    let outcome = data.problem(&[]).unwrap().search(query, &Limits::default()).unwrap();
    assert!(outcome.solutions.iter().all(|solution| solution.status == Status::Optimal));
    outcome.solutions.into_iter().map(|solution| solution.model).collect()
}

fn set_response(data: &mut Regression, coefficients: &[(usize, f64)]) {
    for (row, y) in data.y.iter_mut().enumerate() {
        *y = 1.5 + coefficients.iter().map(|&(j, beta)| beta * data.x[(row, j)]).sum::<f64>();
    }
}

#[test]
fn ties_go_to_the_first_in_column_order_on_any_threads() {
    // Orthogonal columns with equal effects, so that all the subsets of a size tie.
    let walsh =
        |i: usize, j: usize| if (i & (j + 1)).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
    let y = (0..32).map(|i| (0..14).map(|j| walsh(i, j)).sum::<f64>() + walsh(i, 20)).collect();
    let data = Regression { x: DMatrix::from_fn(32, 14, walsh), y, ..plain(32, 14) };
    for threads in [1, 4] {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let query = Query { top: 2, ..Query::best_of_each_size(1..=13) };
        for (size, pair) in (1..).zip(pool.install(|| proved(&data, &query)).chunks(2)) {
            assert_eq!(pair[0].terms, Vec::from_iter(0..size));
            assert_eq!(pair[1].terms, Vec::from_iter((0..size - 1).chain([size])));
            assert_relative_eq!(pair[0].rss, 32.0 * (15 - size) as f64, max_relative = 1e-13);
        }
    }
}

#[test]
fn the_smallest_exact_fit_wins_and_its_supersets_are_not_searched() {
    let mut data = plain(200, 60);
    set_response(&mut data, &[(3, 2.0), (17, -3.0), (40, 1e-4)]);
    let best = &proved(&data, &Query::best_by(Criterion::Bic, 60))[0];
    assert_eq!((&best.terms[..], best.exact_fit), (&[3, 17, 40][..], true));
    assert!(data.problem(&[]).unwrap().score(Criterion::Bic, best).is_finite());
    let exact = proved(&data, &Query::best_of_each_size(1..=60)).into_iter().map(|m| m.exact_fit);
    assert!(exact.eq((1..=60).map(|size| size >= 3)));
}

#[test]
fn columns_that_span_every_row_fit_exactly_however_badly_conditioned() {
    for seed in 0..20 {
        let data = Recipe::plain(Design::Spectrum(8.5), 9, 8, seed).draw();
        let full = &proved(&data, &Query::best_of_each_size(8..=8))[0];
        assert!(full.exact_fit && full.rss == 0.0, "{full:?}");
    }
}

#[test]
fn nearly_dependent_runners_up_are_not_lost() {
    for seed in 0..20 {
        let mut data = Recipe::plain(Design::Chain(0.0), 30, 7, seed).draw();
        for j in [3, 6] {
            let sum = data.x.column(j - 2) + data.x.column(j - 1) + data.x.column(j) * 1e-9;
            data.x.set_column(j, &sum);
        }
        data.y.iter_mut().zip(data.x.column(0)).for_each(|(y, x)| *y += 1e4 * x);
        let query = Query { top: 100, ..Query::best_of_each_size(4..=4) };
        let outcome = data.problem(&[0]).unwrap().search(&query, &Limits::default()).unwrap();
        assert_eq!(outcome.solutions.len(), 20, "there are 20 ways to choose 3 of 6");
    }
}

#[test]
fn units_and_offsets_change_nothing() {
    let mut data = plain(60, 12);
    data.x.apply(|value| *value = (*value * 100.0).round());
    let query = Query::best_of_each_size(1..=12);
    let (before, fit) =
        (proved(&data, &query), data.problem(&[]).unwrap().fit(&[0, 1, 2]).unwrap());
    data.x.column_mut(0).scale_mut(1e-200);
    data.x.column_mut(1).scale_mut(1e300);
    data.x.column_mut(2).add_scalar_mut(1.7e12);
    data.y.iter_mut().for_each(|y| *y *= 1e80);
    for (before, after) in before.iter().zip(proved(&data, &query)) {
        assert_eq!(before.terms, after.terms);
        assert_relative_eq!(before.rss * 1e160, after.rss, max_relative = 1e-12);
    }
    let scaled = data.problem(&[]).unwrap().fit(&[0, 1, 2]).unwrap();
    for (j, unit) in [1e280, 1e-220, 1e80].into_iter().enumerate() {
        let expected = fit.coefficients[j] * unit;
        assert_relative_eq!(scaled.coefficients[j], expected, epsilon = 0.0, max_relative = 1e-11);
    }
}

#[test]
fn a_tall_weighted_fit_recovers_its_coefficients() {
    let mut data =
        Recipe { weighted: true, ..Recipe::plain(Design::Products, 20_000, 9, 1) }.draw();
    set_response(&mut data, &[(1, 2.0), (4, -0.5)]);
    data.y[0] = 1e300;
    let fit = data.problem(&[]).unwrap().fit(&[4, 1, 2]).unwrap();
    assert_relative_eq!(fit.intercept, 1.5, epsilon = 1e-11);
    let expected = [0.0, 2.0, 0.0, 0.0, -0.5, 0.0, 0.0, 0.0, 0.0];
    assert_relative_eq!(&fit.coefficients[..], &expected[..], epsilon = 1e-12);
}

#[test]
fn constant_and_dependent_columns_are_named() {
    let mut data = plain(30, 7);
    data.x.column_mut(1).fill(0.1);
    data.x.set_column(5, &(data.x.column(0) * 0.3 - data.x.column(3)));
    let problem = data.problem(&[]).unwrap();
    assert_eq!((problem.unusable_terms(), problem.rank()), (vec![1], 5));
    assert_eq!(problem.dependencies(), [[0, 3, 5]]);
    assert_eq!(
        data.problem(&[5, 2, 3, 0]).unwrap_err(),
        RegressionError::DependentTerms(vec![0, 3, 5])
    );
}

#[test]
fn wide_data_are_enumerated_where_that_is_in_reach_and_otherwise_unproved() {
    let mut data = plain(60, 300);
    let noise = data.y.clone();
    set_response(&mut data, &[(5, 90.0), (100, -80.0), (200, 70.0), (299, 60.0)]);
    data.y.iter_mut().zip(noise).for_each(|(y, noise)| *y += noise / 4.0);
    let problem = data.problem(&[]).unwrap();
    let ebic = Criterion::Ebic { gamma: 1.0 };
    let best = problem.best_by(ebic, 10, &Limits::default()).unwrap();
    let solution = &best.solutions[0];
    let terms = vec![5, 100, 200, 299];
    let truth = Model {
        rss: problem.fit(&terms).unwrap().rss,
        terms,
        columns: 4,
        ridge_penalty: 0.0,
        exact_fit: false,
    };
    assert_eq!((solution.status, solution.gap), (Status::Unproved, 1.0));
    assert!(problem.score(ebic, &solution.model) <= problem.score(ebic, &truth));

    let pairs = (0..300).flat_map(|j| (0..j).map(move |i| [i, j]));
    let rss = |pair: &[usize; 2]| problem.fit(pair).unwrap().rss;
    let least = pairs.map(|pair| (rss(&pair), pair)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    assert_eq!(proved(&data, &Query::best_of_each_size(2..=3))[0].terms, least.1);
}

#[test]
fn redrawn_responses_have_the_law_of_the_model() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for (rows, columns) in [(12, 4), (12, 20)] {
        let data =
            Recipe { weighted: true, ..Recipe::plain(Design::Chain(0.5), rows, columns, 1) }.draw();
        let problem = data.problem(&[]).unwrap();
        let (sigma, draws) = (NoiseLevel::new(0.25).unwrap(), 4000);
        let (mut chi_square, mut slope, mut square) = (0.0, 0.0, 0.0);
        for _ in 0..draws {
            let new = problem
                .redrawn(&[1, 2], sigma, &mut || rng.sample(StandardNormal), &Limits::default())
                .unwrap();
            let fit = new.fit(&[0, 1, 2]).unwrap();
            chi_square += fit.rss / 0.0625 / draws as f64;
            slope += fit.coefficients[1] / draws as f64;
            square += fit.coefficients[1].powi(2) / draws as f64;
        }
        // Eleven rows count and four coefficients are fitted. Both are within 4.5 standard errors.
        assert_relative_eq!(chi_square, 7.0, epsilon = 4.5 * (14.0 / draws as f64).sqrt());
        let error = ((square - slope * slope) / draws as f64).sqrt();
        assert_relative_eq!(
            slope,
            problem.fit(&[1, 2]).unwrap().coefficients[1],
            epsilon = 4.5 * error
        );
    }
}

#[test]
fn bad_data_are_refused_with_the_cause() {
    let refusal = |change: fn(&mut Regression)| {
        let mut data = plain(10, 3);
        change(&mut data);
        data.problem(&[]).unwrap_err().to_string()
    };
    assert!(refusal(|d| d.x[(4, 2)] = f64::NAN).contains("NaN at row 4, column 2"));
    assert!(refusal(|d| d.y[9] = f64::NEG_INFINITY).contains("-inf at row 9"));
    assert!(refusal(|d| d.y.fill(0.1)).contains("constant"));
    assert!(refusal(|d| d.y[0] = 1e200).contains("change its unit"));
    assert!(refusal(|d| d.ridge = 1e-30).contains("1e-16 to 1e12, got 1e-30"));
    assert!(refusal(|d| d.y.clear()).contains("the response has 0"));
    assert!(refusal(|d| d.terms = Terms::single_columns(4)).contains("the terms have 4"));
    assert!(refusal(|d| d.weights = Some(vec![0.0; 10])).contains("at least 2 rows, got 0"));
    assert!(refusal(|d| d.weights = Some(vec![f64::NAN; 10])).contains("row 0 has NaN"));
}

#[test]
fn bad_queries_are_refused_with_the_cause() {
    let data = plain(10, 3);
    let problem = data.problem(&[0, 1]).unwrap();
    let refusal = |query| problem.search(&query, &Limits::default()).unwrap_err().to_string();
    assert!(refusal(Query::best_of_each_size(2..=usize::MAX)).contains("rank 3"));
    assert!(refusal(Query::best_of_each_size(1..=3)).contains("below the 2 forced"));
    assert!(refusal(Query::best_by(Criterion::Aic, 1)).contains("below the 2 forced"));
    assert!(refusal(Query::best_by(Criterion::Ebic { gamma: f64::NAN }, 3)).contains("gamma"));
    assert!(refusal(Query { top: 0, ..Query::best_of_each_size(2..=3) }).contains("from 1 to"));
    assert!(
        refusal(Query { max_columns: 2, ..Query::best_of_each_size(3..=3) }).contains("2 columns")
    );
}

#[test]
fn penalties_of_any_size_give_the_empty_or_the_full_model() {
    let data = plain(30, 8);
    let cp = |sigma| Criterion::Cp { sigma: NoiseLevel::new(sigma).unwrap() };
    let flat = |charge| Criterion::LogRss { per_column: charge, per_term: charge };
    for (criterion, size) in [(cp(1e-300), 8), (cp(1e300), 0), (flat(0.0), 8), (flat(f64::MAX), 0)]
    {
        let query = Query { top: 3, ..Query::best_by(criterion, 8) };
        assert_eq!(proved(&data, &query)[0].terms.len(), size, "{criterion:?}");
    }
}

#[test]
fn a_long_factorisation_can_be_cancelled() {
    let (x, y) = (DMatrix::identity(2000, 500), vec![1.0; 2000]);
    let limits = Limits { cancel: Some(Cancel::new()), ..Limits::default() };
    limits.cancel.iter().for_each(Cancel::cancel);
    let stopped =
        Problem::with(x.as_view(), &y, &Terms::single_columns(500), &Setup::default(), &limits);
    assert_eq!(stopped.unwrap_err(), RegressionError::Stopped(Status::Interrupted));
}

#[test]
fn a_cancelled_search_does_not_assemble_a_large_model_term_by_term() {
    let data = Recipe::plain(Design::Dependent, 200, 150, 1).draw();
    let problem = data.problem(&[]).unwrap();
    let limits = Limits { cancel: Some(Cancel::new()), ..Limits::default() };
    limits.cancel.iter().for_each(Cancel::cancel);
    let stopped = problem.best_of_each_size(problem.rank()..=problem.rank(), &limits);
    assert_eq!(stopped.unwrap_err(), RegressionError::Stopped(Status::Interrupted));
}

#[test]
fn a_search_stopped_while_it_copies_wide_data_has_a_model_and_claims_nothing() {
    let mut data = plain(100, 12_000);
    set_response(&mut data, &[(11_999, 1.0)]);
    let limits = Limits { cancel: Some(Cancel::new()), ..Limits::default() };
    limits.cancel.iter().for_each(Cancel::cancel);
    for forced in [&[][..], &[7]] {
        let problem = data.problem(forced).unwrap();
        for query in [Query::best_of_each_size(2..=2), Query::best_by(Criterion::Bic, 5)] {
            let found = &problem.search(&query, &limits).unwrap().solutions[0];
            assert_eq!((found.status, found.gap), (Status::Interrupted, 1.0));
            let refitted = problem.fit(&found.model.terms).unwrap();
            assert_relative_eq!(found.model.rss, refitted.rss, max_relative = 1e-9);
        }
    }
}

#[test]
fn with_no_columns_the_best_model_is_the_mean() {
    let data = Regression { y: vec![1.0, 2.0, 6.0], ..plain(3, 0) };
    let models = proved(&data, &Query::best_by(Criterion::Bic, 5));
    assert_eq!(models[0].terms, []);
    assert_relative_eq!(models[0].rss, 14.0, max_relative = 1e-15);
    assert_relative_eq!(data.problem(&[]).unwrap().fit(&[]).unwrap().intercept, 3.0);
}

#[test]
fn unproved_runners_up_are_as_many_as_asked_and_beat_the_leaders_neighbours() {
    let data = plain(40, 400);
    let problem = data.problem(&[]).unwrap();
    let query = Query { top: 50, ..Query::best_of_each_size(12..=12) };
    let solutions = problem.search(&query, &Limits::default()).unwrap().solutions;
    assert_eq!((solutions.len(), solutions[0].status), (50, Status::Unproved));
    let (best, last) = (&solutions[0].model.terms, solutions[49].model.rss);
    for (place, other) in (0..12).flat_map(|place| (0..400).map(move |other| (place, other))) {
        let mut terms = best.clone();
        terms[place] = other;
        terms.sort_unstable();
        let is_listed = solutions.iter().any(|solution| solution.model.terms == terms);
        assert!(
            is_listed || problem.fit(&terms).ok().is_none_or(|fit| fit.rss > last),
            "{terms:?}"
        );
    }
}
