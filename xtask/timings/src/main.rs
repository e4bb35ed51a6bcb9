//! `cargo xtask bench features`: the table of `docs/timings.md`.

mod features;
mod inputs;
mod library;
mod meter;

use std::io::{self, BufRead, BufReader, Write};
use std::path::{self, Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::{env, iter};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use self::features::{FEATURES, Feature, Line};
use self::meter::{Cost, LEAST_CALLS, LEAST_TIME, Worker};

const START_UP_SECONDS: f64 = 0.02;

/// Prints the time and peak memory of every feature, through every interface, as Markdown.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench features")]
struct Options {
    /// Only the features whose names start with one of these.
    names: Vec<String>,
    /// The sparsebound command to time. By default it is built.
    #[arg(long, value_name = "PATH")]
    command: Option<PathBuf>,
    /// A Python that has sparsebound and pandas. By default Python is left out.
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// The threads of each job.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: u16,
    /// Count processor time and not elapsed time, for a Linux machine that is busy.
    #[arg(long)]
    cpu_time: bool,
    /// Measures this line alone: by --command if that is given, and otherwise in the library.
    #[arg(long, hide = true)]
    line: Option<String>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(line) = &options.line {
        let cost = measure_here(Line::parse(line)?, &options)?;
        return Ok(serde_json::to_writer(io::stdout(), &cost)?);
    }
    let is_wanted = |(name, ..): &&Feature| {
        options.names.is_empty() || options.names.iter().any(|start| name.starts_with(start))
    };
    let wanted = Vec::from_iter(FEATURES.iter().filter(is_wanted));
    ensure!(!wanted.is_empty(), "no feature's name starts with {}", options.names.join(" or "));
    let command = options.command.as_ref().map_or_else(build, |path| Ok(path::absolute(path)?))?;
    let python = options.python.as_ref().map(path::absolute).transpose()?;
    let folder = tempfile::tempdir()?;
    env::set_current_dir(&folder)?;
    let mut python = python.map(|path| Python::start(&path, &options)).transpose()?;

    let mut out = io::stdout();
    writeln!(
        out,
        "| Feature | `N` | Rust | Command | Python | Flags |\n|---|---|---|---|---|---|"
    )?;
    for &(name, [small, usual], growth, pattern) in wanted {
        let (sizes, mut costs) = ([small, usual, 10 * usual], [const { Vec::new() }; 3]);
        for size in sizes {
            let text = pattern.replace('N', &size.to_string());
            let line = Line::parse(&text)?;
            line.inputs().try_for_each(|name| inputs::make(name))?;
            costs[0].push(measure_apart(&text, None, &options)?);
            costs[1].push(measure_apart(&text, Some(&command), &options)?);
            if let Some(python) = &mut python {
                costs[2]
                    .extend(python.measure(&line).with_context(|| format!("{text}, in Python"))?);
            }
        }
        let mut flags = Vec::new();
        for (interface, costs) in iter::zip(["Rust", "command", "Python"], &costs) {
            if let [_, usual, large] = costs[..] {
                flags.extend(growth.excess(usual, large).map(|what| format!("{interface} {what}")));
            }
        }
        if name == "start-up" && costs[1][0].seconds > START_UP_SECONDS {
            flags.push(format!("over {START_UP_SECONDS} s"));
        }
        let (sizes, flags) = (listed(&sizes), flags.join(", "));
        let costs = costs.map(|costs| listed(&costs)).join(" | ");
        writeln!(out, "| {name}<br>`{pattern}` | {sizes} | {costs} | {flags} |")?;
    }
    Ok(())
}

fn listed(items: &[impl ToString]) -> String {
    Vec::from_iter(items.iter().map(ToString::to_string)).join("<br>")
}

fn build() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package=sparsebound-cli"]);
    let messages =
        output(cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit()))?;
    let messages = serde_json::Deserializer::from_slice(&messages).into_iter::<serde_json::Value>();
    let mut built =
        messages.flatten().filter_map(|message| Some(message["executable"].as_str()?.into()));
    built.next().context("cargo built no command")
}

fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

fn measure_apart(line: &str, command: Option<&Path>, options: &Options) -> Result<Cost> {
    let mut child = Command::new(env::current_exe()?);
    child.args(["--line", line, "--threads", &options.threads.to_string()]);
    child.args(options.cpu_time.then_some("--cpu-time"));
    child.args(command.iter().flat_map(|path| [Path::new("--command"), path]));
    Ok(serde_json::from_slice(&output(&mut child)?)?)
}

fn measure_here(line: Line, options: &Options) -> Result<Cost> {
    if let Some(path) = &options.command {
        let mut command = Command::new(path);
        command.args(line.arguments()).arg(format!("--threads={}", options.threads));
        command.stdout(Stdio::null());
        return meter::measure(Worker::Children, options.cpu_time, || {
            output(&mut command).map(drop)
        });
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads.into()).build()?;
    pool.install(|| meter::measure(Worker::ThisProcess, options.cpu_time, library::prepare(line)?))
}

/// The pipes to `worker.py`, which ends when they close.
struct Python(ChildStdin, BufReader<ChildStdout>);

impl Python {
    fn start(path: &Path, options: &Options) -> Result<Self> {
        let clock = if options.cpu_time { "process_time" } else { "perf_counter" };
        let (threads, seconds) =
            (options.threads.to_string(), LEAST_TIME.as_secs_f64().to_string());
        let child = Command::new(path)
            .args(["-c", include_str!("worker.py"), &threads, &seconds, clock])
            .arg(LEAST_CALLS.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {}", path.display()))?;
        let (input, output) = child.stdin.zip(child.stdout).context("Python has no pipes")?;
        let mut python = Self(input, BufReader::new(output));
        // Its imports must be over before anything else is timed.
        python.measure(&Line::parse("read")?).context("Python did not start")?;
        Ok(python)
    }

    fn measure(&mut self, line: &Line) -> Result<Option<Cost>> {
        writeln!(self.0, "{}", serde_json::to_string(line)?)?;
        let mut answer = String::new();
        ensure!(self.1.read_line(&mut answer)? > 0, "it stopped without an answer");
        Ok(serde_json::from_str(&answer)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_runs_every_feature_on_its_small_input() -> Result<()> {
        let folder = tempfile::tempdir()?;
        env::set_current_dir(&folder)?;
        for (name, [small, _], _, pattern) in FEATURES {
            let line = Line::parse(&pattern.replace('N', &small.to_string()))?;
            line.inputs().try_for_each(|name| inputs::make(name)).context(name)?;
            library::prepare(line).and_then(|mut call| call()).context(name)?;
        }
        Ok(())
    }
}
