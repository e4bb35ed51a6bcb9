//! `sparsebound simulate` and `sparsebound merge`.

mod args;
mod slurm;

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use serde::Serialize;
use sparsebound::parse_count;
use sparsebound::simulate::{
    self, Extras, Observer, Progress, RuleSet, Shard, SimulateError, Study,
};

use self::args::{ProblemArgs, ReplicateArgs, RuleArgs};
use crate::progress::ProgressLine;
use crate::{input, interrupt, output};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// A study file in TOML, or the folder of a study to go on with
    #[arg(conflicts_with_all = ["ProblemArgs", "rule"], conflicts_with_all = RuleSet::OPTIONS)]
    study: Option<PathBuf>,
    /// A folder for the checkpoints, results.csv and report.html. A study resumes from its own
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Raise the replicates of the study in that folder, keeping its work
    #[arg(long)]
    extend: bool,
    /// Run share I of N into that folder, counting from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Submit the study to Slurm as an array of N shares, and a job that merges them
    #[arg(long, value_name = "N", value_parser = parse_count, conflicts_with = "shard")]
    slurm: Option<u64>,
    /// Options for sbatch, after --
    #[arg(last = true, value_name = "SBATCH OPTIONS", requires = "slurm")]
    sbatch: Vec<OsString>,
    /// Only check the study, count its cells and estimate its time
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    replicates: ReplicateArgs,
}

#[derive(clap::Args)]
pub(crate) struct MergeArgs {
    /// The study's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args, threads: Option<u16>) -> anyhow::Result<()> {
    let (start, source) = (Instant::now(), args.study.as_deref());
    let explain = |error| explain(error, source);
    let own_folder = source.filter(|path| path.is_dir());
    let mut study = match source {
        None => args.problem.with_rules(args.rules),
        Some(path) if path == "-" => Study::read_from(input::open(path)?).map_err(explain)?,
        Some(path) if own_folder.is_some() => Study::from_folder(path).map_err(explain)?,
        Some(path) => Study::read(path).map_err(explain)?,
    };
    args.replicates.apply(&mut study);
    let printer = Printer { json: args.json, read: start.elapsed(), start: Instant::now() };
    let mut extras = Extras {
        folder: args.out.or(own_folder.map(Path::to_owned)),
        shard: args.shard,
        extend: args.extend,
        cancel: Some(interrupt::catch()),
        progress: None,
    };

    let sbatch =
        args.slurm.map(|shares| slurm::Sbatch::new(shares, args.sbatch, threads)).transpose()?;
    if args.dry_run {
        extras.shard = sbatch.map(|sbatch| sbatch.first).or(extras.shard);
        let forecast = simulate::forecast(&study, &extras).map_err(explain)?;
        return printer.print(&forecast, &forecast.notes);
    }
    if let Some(sbatch) = sbatch {
        let open = simulate::split(&study, &extras, sbatch.first.count()).map_err(explain)?;
        if let Some(folder) = extras.folder.as_ref().filter(|_| !open.is_empty()) {
            return printer.print(&sbatch.submit(folder, open)?, &[]);
        }
    }
    let line = ProgressLine::start();
    extras.progress = line.as_ref().map(ProgressLine::updater).map(|show| -> Observer {
        Arc::new(move |progress: &Progress| show(progress.to_string()))
    });
    let found = simulate::simulate_with(&study, &extras);
    drop(line);
    let found = found.map_err(explain)?;
    printer.print(&found, &found.notes)
}

pub(crate) fn merge(args: &MergeArgs) -> anyhow::Result<()> {
    let printer = Printer { json: args.json, read: Duration::ZERO, start: Instant::now() };
    let found = simulate::merge(&args.folder)?;
    printer.print(&found, &found.notes)
}

struct Printer {
    json: bool,
    read: Duration,
    start: Instant,
}

impl Printer {
    fn print(&self, result: &(impl Serialize + Display), notes: &[String]) -> anyhow::Result<()> {
        output::print_result(result, notes, self.json.then_some((self.read, self.start.elapsed())))
    }
}

/// Names the study's file, or else spells its keys as options.
fn explain(error: SimulateError, source: Option<&Path>) -> anyhow::Error {
    let mut message = error.to_string();
    // Only whole keys, since a message may also quote the user's files.
    let command = <Args as clap::Args>::augment_args(clap::Command::default());
    let options = command.get_arguments().filter_map(clap::Arg::get_long);
    for option in options.filter(|&option| source.is_none() || matches!(option, "out" | "extend")) {
        let key = option.trim_start_matches("no-").replace('-', "_");
        message = message.replace(&format!("`{key}`"), &format!("--{option}"));
    }
    match (error, source) {
        (SimulateError::Invalid { .. }, Some(path)) => anyhow!("{}: {message}", path.display()),
        (SimulateError::Io { action: "write", .. }, _) => {
            anyhow!(
                "{message}. What was saved is safe: run the same command again to go on from it"
            )
        }
        _ => anyhow!(message),
    }
}
