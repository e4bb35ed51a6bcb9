//! `cargo xtask bench`: times the solvers, beside a peer's times if given.

mod features;
mod instance;
mod means;
mod peer;
mod penalised;
mod task;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use sparsebound_estimators::subset::Limits;
use sparsebound_report::{Cell, Table, significant};

use self::instance::Instance;
use self::peer::{Agreement, PeerTimes};
use self::task::{Answer, Task};
use crate::{Attempt, TaskResult};

/// Quick runs are repeated for this long, and the median counts.
const LEAST_TIME: Duration = Duration::from_millis(200);
/// A peer counts as at most this many seconds, whether or not it finished.
const PEER_LIMIT: f64 = 60.0;

/// Times a search, a path or a job on a vector, from the numbers in memory to the result.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub(crate) struct Options {
    #[command(subcommand)]
    features: Option<features::Features>,
    /// CSV files with the response last, or names such as ar5-n5-weak-p60 and
    /// wide-const-n1000-p10000. By default, the 18 families at --p. For a task on a vector, files of
    /// one column or names such as means-1000000 and means-1e7-dense (or -equal, -sorted, -tied).
    instances: Vec<String>,
    /// What to time.
    #[arg(long, value_enum, default_value_t = Task::Bic)]
    task: Task,
    /// The columns of the 18 families.
    #[arg(long, default_value_t = 60)]
    p: usize,
    /// The seed of the instances that are generated.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The most terms in a model; for kridge, the size. [default: 20 for path, 10 for kridge]
    #[arg(long)]
    max_size: Option<usize>,
    /// JSON Lines of a peer's times, with the keys task, instance and seconds.
    #[arg(long, value_name = "FILE")]
    peer: Option<PathBuf>,
    /// Writes the generated instances to this folder as CSV, for a peer to run on.
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// The seconds allowed for each search.
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    time_limit: u32,
    /// The threads of each search.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: u16,
}

pub(crate) fn run(options: &Options) -> TaskResult {
    if let Some(features) = &options.features {
        return features.run();
    }
    let peer =
        options.peer.as_deref().map(|path| PeerTimes::read(path, options.task)).transpose()?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads.into()).build()?;
    let names = match &options.instances[..] {
        [] if options.task.is_on_vector() => means::DEFAULT_INSTANCES.map(String::from).into(),
        [] => instance::families(options.p),
        given => given.to_vec(),
    };
    let mut header = vec!["instance", "n", "p", "size", "status", "nodes", "seconds"];
    header.extend(peer.iter().flat_map(|_| ["peer", "ratio", "answer"]));
    let mut table = Table::new(header).with_digits(3);
    let (mut times, mut ratios, mut is_refuted) = (Vec::new(), Vec::new(), false);
    for name in names {
        let Timed { name, shape, seconds, answer } = pool.install(|| measure(&name, options))?;
        times.push(seconds);
        let mut row: Vec<Cell> = vec![
            name.as_str().into(),
            shape.0.into(),
            shape.1.into(),
            answer.size.into(),
            format!("{:?}", answer.status).into(),
            answer.nodes.into(),
            seconds.into(),
        ];
        if let Some(peer) = &peer {
            let run = peer.fastest(&name).ok_or(format!("the peer has no time for {name}"))?;
            let peer_seconds = run.seconds.min(PEER_LIMIT);
            let agreement = match options.task {
                // Its sigma is not the peers'.
                Task::Denoise => Agreement::Unknown,
                task if task.is_on_vector() => peer.compare_size(&name, answer.size),
                _ => peer.compare(&name, &answer),
            };
            is_refuted |= agreement == Agreement::Refuted;
            ratios.push(peer_seconds / seconds);
            row.extend([
                peer_seconds.into(),
                (peer_seconds / seconds).into(),
                agreement.to_string().into(),
            ]);
        }
        table.push(row);
    }
    let mut out = std::io::stdout().lock();
    writeln!(out, "{table}\nGeometric mean: {} seconds.", significant(geometric_mean(&times), 3))?;
    if let Some(least) = ratios.iter().copied().reduce(f64::min) {
        let [mean, least] = [geometric_mean(&ratios), least].map(|ratio| significant(ratio, 4));
        writeln!(
            out,
            "The peer's time over ours: {mean} in the geometric mean, and {least} at least."
        )?;
    }
    Ok(if is_refuted { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

struct Timed {
    name: String,
    /// The rows and the columns.
    shape: (usize, usize),
    seconds: f64,
    answer: Answer,
}

fn measure(name: &str, options: &Options) -> Attempt<Timed> {
    let (task, folder) = (options.task, options.write.as_deref());
    if task.is_on_vector() {
        let (name, z) =
            means::load(name, options.seed, folder).map_err(|e| format!("{name}: {e}"))?;
        return time(name, (z.len(), 1), || means::solve(task, &z));
    }
    let instance = Instance::load(name, options.seed, folder)?;
    time(instance.name.clone(), instance.x.shape(), || {
        let deadline = Some(Instant::now() + Duration::from_secs(options.time_limit.into()));
        Ok(task.solve(&instance, options.max_size, Limits { deadline, ..Limits::default() })?)
    })
}

fn time(
    name: String,
    shape: (usize, usize),
    solve: impl Fn() -> Attempt<Answer>,
) -> Attempt<Timed> {
    let (first, mut times) = (Instant::now(), Vec::new());
    loop {
        let start = Instant::now();
        let answer = solve();
        times.push(start.elapsed().as_secs_f64());
        let answer = answer.map_err(|error| format!("{name}: {error}"))?;
        if first.elapsed() >= LEAST_TIME {
            times.sort_by(f64::total_cmp);
            return Ok(Timed { name, shape, seconds: times[times.len() / 2], answer });
        }
    }
}

fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}
