//! `cargo xtask bench-study`: what a study costs beyond its estimators.

use std::hint::black_box;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use sparsebound::simulate::{self, Extras, Shard, simulate_with};
use sparsebound_experiments::*;
use sparsebound_models::stream;
use sparsebound_report::{Cell, Table};

use crate::{Attempt, TaskResult};

/// Measures a study's overhead on one thread, and its peak memory as the replicates grow.
///
/// The overhead is the time of the whole job, with its checkpoints, bounds and report, over that of
/// a bare loop that draws, estimates and scores the same replicates.
#[derive(clap::Args)]
pub(crate) struct Options {
    /// About how long each timed run takes.
    #[arg(long, default_value_t = 3.0)]
    seconds: f64,
    /// How often each is timed. The least time counts.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
}

pub(crate) fn run(options: &Options) -> TaskResult {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    // Memory comes first, since the peak never falls.
    let (memory, overhead) = (memory()?, pool.install(|| overhead(options))?);
    write!(std::io::stdout(), "Peak memory so far, in MB:\n{memory}\nOverhead:\n{overhead}")?;
    Ok(ExitCode::SUCCESS)
}

fn memory() -> Attempt<Table> {
    let mut table =
        Table::new(["replicates", "half of it run", "resumed", "merged"]).with_digits(3);
    for replicates in [10_000_u64, 1_000_000, 100_000_000] {
        let text = format!("p = 20\ns = 1\na = 3\nrule = 'hard'\nreplicates = {replicates}");
        let (study, folder) = (simulate::Study::from_toml(&text)?, tempfile::tempdir()?);
        let mut row = vec![Cell::from(replicates)];
        for shard in [Some(Shard::new(0, 2)?), None] {
            simulate_with(&study, &Extras { shard, ..in_folder(folder.path()) })?;
            row.push(peak_megabytes().into());
        }
        simulate::merge(folder.path())?;
        table.push(row.into_iter().chain([peak_megabytes().into()]));
    }
    Ok(table)
}

fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024e-6)
}

fn in_folder(path: &Path) -> Extras {
    Extras { folder: Some(path.to_owned()), ..Extras::default() }
}

fn overhead(options: &Options) -> Attempt<Table> {
    let mut table = Table::new(["study", "µs a replicate", "bare s", "whole s", "overhead %"]);
    let signal = |p, s, a| -> Attempt<_> {
        Ok(Signal::constant(Sparsity::new(p, s)?, SignalStrength::new(a)?)?)
    };
    for (p, s, a) in [(100, 5, 3.0), (10_000, 100, 3.0), (1_000_000_000_000, 1000, 6.5)] {
        let model = MeansModel::new(signal(p, s, a)?, NoiseLevel::UNIT)?;
        let minimax = Rule::Minimax { gamma: PenaltyWeight::DEFAULT, cap: None };
        let bare = MeansStudy::new(model, LossPower::SQUARED)?.with_rule(&minimax)?;
        table.push(compare(&format!("p = {p:e}; s = {s}; a = {a}"), &bare, options)?);
    }
    let model =
        RegressionModel::new(Design::independent(100, 20)?, signal(20, 4, 0.4)?, NoiseLevel::UNIT)?;
    let empty = || RegressionStudy::new(model.clone(), LossPower::SQUARED);
    let limits = Limits { nodes: Some(100_000), ..Limits::default() };
    let subset = BestSubset { criterion: Criterion::Bic, max_size: 20, limits };
    let lasso = Penalised { method: Method::new(Penalty::LASSO), tuning: Tuning::Folds(10) };
    for (rule, bare) in
        [("subset", empty()?.with_estimator(subset)), ("lasso", empty()?.with_estimator(lasso))]
    {
        table.push(compare(
            &format!("n = 100; p = 20; s = 4; a = 0.4; rule = '{rule}'"),
            &bare,
            options,
        )?);
    }
    Ok(table.with_digits(3))
}

/// A row of the table for the study whose lines are between the semicolons of `keys`.
fn compare(keys: &str, bare: &impl Study, options: &Options) -> Attempt<[Cell; 5]> {
    let time_loop = |replicates| -> Attempt<f64> {
        let (start, scratch) = (Instant::now(), &mut Default::default());
        for replicate in 0..replicates {
            black_box(bare.score(&mut stream(0, replicate), scratch)?);
        }
        Ok(start.elapsed().as_secs_f64())
    };
    let replicates = (200.0 * options.seconds / time_loop(200)?) as u64 + 1;
    let mut study = simulate::Study::from_toml(&keys.replace(';', "\n"))?;
    study.replicates = Some(replicates);
    let (mut alone, mut whole) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..options.repeats {
        alone = alone.min(time_loop(replicates)?);
        let (folder, start) = (tempfile::tempdir()?, Instant::now());
        simulate_with(&study, &in_folder(folder.path()))?;
        whole = whole.min(start.elapsed().as_secs_f64());
    }
    let (each, overhead) = (1e6 * alone / replicates as f64, 100.0 * (whole / alone - 1.0));
    Ok([keys.into(), each.into(), alone.into(), whole.into(), overhead.into()])
}
