//! `cargo xtask stress`: the search's comparisons with independent answers, many times over.

use std::process::{Command, ExitCode};

use crate::TaskResult;

/// Compares the exact search with independent exact answers on thousands of random problems.
///
/// These are the property tests of `sparsebound-estimators`, optimised, lengthened and reseeded.
#[derive(clap::Args)]
pub(crate) struct Options {
    /// How many times as many problems as the tests try, which is about 2600.
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    times: u32,
    /// The seed of the problems. The tests use 1.
    #[arg(long, default_value_t = 2)]
    seed: u64,
}

pub(crate) fn run(options: &Options) -> TaskResult {
    let status = Command::new(env!("CARGO"))
        .args(["test", "--release", "--package", "sparsebound-estimators", "--test", "subset"])
        .args(["--", "--no-capture"])
        .env("STRESS_TIMES", options.times.to_string())
        .env("STRESS_SEED", options.seed.to_string())
        .status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
