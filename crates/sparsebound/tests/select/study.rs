//! The defaults and the assessment against known truth. The ignored tests print the tables of
//! `docs/trust.md`; the others are quick slices of them.

use rayon::prelude::*;
use sparsebound::select::{Criterion, Options, Selection, select};

use crate::tables::Table;

/// `measure` of the selection in each replicate, whose seed is its number.
fn simulate<T: Send>(
    replicates: u64,
    table: impl Fn(u64) -> Table + Sync,
    options: &Options,
    measure: impl Fn(Selection) -> T + Sync,
) -> Vec<T> {
    let time_limit = options.time_limit.or(Some(f64::INFINITY));
    let run = |seed| {
        let options = Options { seed, time_limit, ..options.clone() };
        measure(select(&table(seed).data(), &options).expect("a selection"))
    };
    (0..replicates).into_par_iter().map(run).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn with_error(values: &[f64]) -> String {
    let (centre, count) = (mean(values), values.len() as f64);
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    format!("{centre:.2} ± {:.2}", (squares / count / (count - 1.0)).sqrt())
}

/// The sizes selected from noise with `n` rows, `p` numeric columns and some factors.
fn noise_picks(
    (n, p, factors, levels): (usize, usize, usize, usize),
    options: &Options,
    replicates: u64,
) -> Vec<f64> {
    let table = |seed| Table::new((n, p), 0.0, &[], seed).with_factors(factors, levels);
    simulate(replicates, table, options, |result| result.selected.size as f64)
}

/// The quartiles of the pilot's sigma at `n = 200`, `p = 1000`, with 10 signals of this size.
fn sigma_quartiles(signal: f64, replicates: u64) -> [f64; 3] {
    // The pilot has its own cap, so this only spares the search that follows it.
    let options =
        Options { criterion: Some(Criterion::Minimax), max_size: Some(1), ..Options::default() };
    let table = |seed| Table::new((200, 1000), 0.0, &[signal; 10], seed);
    let mut sigmas = simulate(replicates, table, &options, |result| result.sigma.expect("a sigma"));
    sigmas.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| sigmas[quarter * sigmas.len() / 4])
}

/// For each replicate: the true number of false picks, the two estimates of it, and the summed
/// frequencies of the false and of the true picks, and the number of the latter.
fn assessed(
    shape: (usize, usize),
    rho: f64,
    beta: &[f64],
    (replicates, repeats): (u64, usize),
) -> [Vec<f64>; 6] {
    let options = Options { assess: Some(repeats), ..Options::default() };
    let is_true = |name: &str| name[1..].parse::<usize>().is_ok_and(|column| column <= beta.len());
    let rows = simulate(
        replicates,
        |seed| Table::new(shape, rho, beta, seed),
        &options,
        |result| {
            let assessment = result.assessment.expect("an assessment");
            let picks = |truth| {
                assessment.terms.iter().filter(move |t| t.selected && is_true(&t.term) == truth)
            };
            let [wrong, right] = [false, true].map(|truth| picks(truth).count() as f64);
            let [back, kept] = [false, true].map(|truth| picks(truth).map(|t| t.frequency).sum());
            [wrong, assessment.false_picks, assessment.doubtful_picks, back, kept, right]
        },
    );
    std::array::from_fn(|field| rows.iter().map(|row| row[field]).collect())
}

#[test]
fn the_defaults_take_under_half_a_term_from_noise() {
    for design in [
        (10, 8, 0, 2),
        (20, 40, 0, 2),
        (30, 300, 0, 2),
        (50, 26, 0, 2),
        (50, 500, 0, 2),
        (60, 0, 6, 15),
        (60, 100, 4, 12),
    ] {
        // With few rows a pick is often several terms at once, so the mean needs more replicates.
        let replicates = if design.0 < 30 { 400 } else { 40 };
        let picks = mean(&noise_picks(design, &Options::default(), replicates));
        assert!(picks < 0.5, "{design:?}: {picks}");
    }
}

#[test]
fn a_cap_that_is_given_is_not_lowered_and_signals_keep_the_default_one() {
    let given = Options { max_size: Some(4), ..Options::default() };
    assert!(mean(&noise_picks((10, 8, 0, 2), &given, 30)) > 1.0);
    let table = |seed| Table::new((24, 13), 0.0, &[5.0; 6], seed);
    let caps = simulate(30, table, &Options::default(), |result| result.max_size);
    assert_eq!(caps, [9; 30]);
}

#[test]
fn without_their_cap_factors_use_up_the_rows() {
    let uncapped = Options { max_columns: Some(60), ..Options::default() };
    assert!(mean(&noise_picks((60, 0, 12, 15), &uncapped, 30)) > 2.0);
}

#[test]
fn the_pilot_finds_sigma() {
    for signal in [0.0, 0.5, 1.0] {
        let [_, median, _] = sigma_quartiles(signal, 7);
        assert!((median - 1.0).abs() < 0.15, "{signal}: {median}");
    }
}

#[test]
fn the_assessment_is_right_on_average_with_many_rows() {
    let [truth, estimate, ..] = assessed((100, 25), 0.0, &[1.0; 3], (150, 20));
    // About 0.8 are false, and the mean of the truth has a standard error of 0.08.
    assert!(
        mean(&truth) > 0.5 && (mean(&estimate) - mean(&truth)).abs() < 0.3,
        "{} for {}",
        mean(&estimate),
        mean(&truth)
    );
}

#[test]
#[ignore = "takes minutes"]
fn table_of_noise() {
    let shapes = |n: usize| [n / 2 + 1, n - 2, n + n / 5, 2 * n, 10 * n].map(|p| (n, p, 0, 2));
    let factors = [
        (100, 0, 10, 20),
        (100, 0, 40, 3),
        (100, 20, 10, 10),
        (100, 200, 10, 10),
        (100, 1000, 5, 20),
    ];
    for design in [10, 20, 30, 50, 100, 200].into_iter().flat_map(shapes).chain(factors) {
        // Just under n columns there is a bound, but a proof would take far too long.
        let (n, p, factors, _) = design;
        let options = Options {
            time_limit: (n >= 50 && p < n || factors > 0).then_some(0.25),
            ..Options::default()
        };
        let picks = noise_picks(design, &options, (10_000 / n as u64).min(400));
        println!("| {design:?} | {} |", with_error(&picks));
    }
}

#[test]
#[ignore = "takes minutes"]
fn table_of_sigma() {
    for signal in [0.0, 0.25, 0.5, 1.0] {
        println!("| {signal} | {:.2?} |", sigma_quartiles(signal, 60));
    }
}

#[test]
#[ignore = "takes minutes"]
fn table_of_assessments() {
    let (none, strong, weak) = (&[][..], &[1.0; 5][..], &[0.3; 5][..]);
    for (shape, rho, beta) in [
        ((100, 40), 0.0, none),
        ((100, 40), 0.0, strong),
        ((100, 40), 0.0, weak),
        ((100, 40), 0.8, weak),
        ((60, 150), 0.0, none),
        ((60, 150), 0.0, strong),
        ((60, 150), 0.0, &[0.5; 5]),
        ((60, 150), 0.8, &[0.5; 5]),
    ] {
        let [truth, outside, lost, back, kept, right] = assessed(shape, rho, beta, (100, 25));
        let rates = [mean(&back) / mean(&truth), mean(&kept) / mean(&right)];
        let [truth, outside, lost] = [truth, outside, lost].map(|values| with_error(&values));
        println!("| {shape:?} | {rho} | {beta:?} | {truth} | {outside} | {lost} | {rates:.2?} |");
    }
}
