//! The `sparsebound` command as a library: it parses, calls [`sparsebound`] and prints.
//!
//! ```
//! let status = sparsebound_cli::run(["sparsebound", "generate", "--p", "5", "--s", "1"]);
//! assert_eq!(status, 0);
//! ```

mod bounds;
mod completions;
mod denoise;
mod fdr;
mod files;
mod fit;
mod generate;
mod input;
mod interrupt;
mod output;
mod plan;
mod predict;
mod progress;
mod regression;
mod rules;
mod select;
mod simulate;
mod vector;

use std::ffi::OsString;
use std::num::NonZero;
use std::{env, thread};

use anyhow::anyhow;
use clap::{CommandFactory, Parser, Subcommand};
use sparsebound::data::how_many_fit;

/// The exit status for bad input or options.
pub const BAD_INPUT: u8 = 2;
/// Names an environment variable that the program set for itself, and keeps from jobs that it submits.
pub const OWN_VARIABLE: &str = "SPARSEBOUND_OWN_VARIABLE";

/// Sparse estimation that shows its evidence.
#[derive(Parser)]
#[command(name = "sparsebound", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: every core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Find the best subset of the columns of a table, and prove it
    Select(Box<select::Args>),
    /// Fit a path of the Lasso, the elastic net, SLOPE, MCP, SCAD or forward selection
    Fit(Box<fit::Args>),
    /// Apply a saved model to another table
    Predict(predict::Args),
    /// Estimate a sparse vector of means from a column of noisy values
    Denoise(Box<denoise::Args>),
    /// Find the discoveries among p-values, z-scores or t statistics
    Fdr(fdr::Args),
    /// Compute the bounds, rates and exact risks that apply to a sparse problem
    Bounds(bounds::Args),
    /// Find the signal or rows that a power needs, or the gamma for a target FDR
    Plan(Box<plan::Args>),
    /// Measure the risk and the false picks of rules by Monte Carlo, from options or a study file
    Simulate(Box<simulate::Args>),
    /// Combine the shares of a study
    Merge(simulate::MergeArgs),
    /// Write a data set drawn from the means model or the regression model
    Generate(generate::Args),
    /// Print a script that completes commands and options in a shell
    Completions(completions::Args),
}

/// The commands and their options, as [`run`] parses them.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command line `args`, whose first item is the program's name, and gives its exit status.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let outcome = Cli::try_parse_from(args).map(execute);
    let interrupted = interrupt::finish();
    match outcome {
        Ok(Ok(())) if interrupted => interrupt::EXIT_STATUS,
        Ok(Ok(())) => 0,
        Ok(Err(error)) => {
            output::remark("error", &format!("{error:#}"));
            if interrupted { interrupt::EXIT_STATUS } else { BAD_INPUT }
        }
        Err(usage) => {
            // There is nowhere left to report a failure to print.
            let _ = usage.print();
            if usage.use_stderr() { BAD_INPUT } else { 0 }
        }
    }
}

/// The threads that were `asked` for, or as many as leave most of the memory for the work.
fn threads(asked: Option<u16>) -> usize {
    /// Eight times a thread's stack.
    const BYTES_EACH: f64 = 16e6;
    let from_rayon = || env::var("RAYON_NUM_THREADS").ok()?.parse::<NonZero<usize>>().ok();
    let every_core =
        || from_rayon().or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let wanted = asked.map_or_else(every_core, usize::from);
    how_many_fit(BYTES_EACH, wanted, String::new).unwrap_or(1)
}

fn execute(cli: Cli) -> anyhow::Result<()> {
    // A pool of our own, since the global one hangs in a process that has forked.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads(cli.threads));
    let refused = |error| anyhow!("cannot start the threads: {error}; try a lower --threads");
    pool.build().map_err(refused)?.install(|| match cli.command {
        Command::Select(args) => select::run(*args),
        Command::Fit(args) => fit::run(*args),
        Command::Predict(args) => predict::run(args),
        Command::Denoise(args) => denoise::run(*args),
        Command::Fdr(args) => fdr::run(args),
        Command::Bounds(args) => bounds::run(args),
        Command::Plan(args) => plan::run(*args),
        Command::Simulate(args) => simulate::run(*args, cli.threads),
        Command::Merge(args) => simulate::merge(&args),
        Command::Generate(args) => generate::run(args),
        Command::Completions(args) => completions::run(&args),
    })
}
