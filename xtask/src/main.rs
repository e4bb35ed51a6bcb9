//! Development tasks, run as `cargo xtask TASK`.

mod bench;
mod bench_study;
mod stress;
mod verify_bounds;

use std::process::ExitCode;

use clap::Parser;

/// A task's exit status, or why it could not be run.
type TaskResult = Attempt<ExitCode>;

type Attempt<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Development tasks for sparsebound.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    VerifyBounds(verify_bounds::Options),
    Bench(bench::Options),
    BenchStudy(bench_study::Options),
    Stress(stress::Options),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::VerifyBounds(options) => verify_bounds::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::BenchStudy(options) => bench_study::run(&options),
        Task::Stress(options) => stress::run(&options),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}
