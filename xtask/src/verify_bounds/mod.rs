//! `cargo xtask verify-bounds`: runs the checks of the papers' results.

mod html;
mod json;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;
use std::{env, fs};

use clap::builder::PossibleValuesParser;
use sparsebound_experiments::checks::{self, Fault, Finding, Settings};

use crate::TaskResult;

/// Test the papers' results against simulation and exact formulas; exit with 1 if any check fails
#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run only these checks
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = ids())]
    only: Vec<String>,
    /// The seed of every simulation
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Use the large sizes: Figure 1 to p = 1e14, regression at p = 400, ten times the replicates
    #[arg(long)]
    full: bool,
    /// Make an error of 3% on purpose, to see the checks catch it
    #[arg(long = "break", value_name = "WHAT")]
    broken: Option<Broken>,
    /// Threads to use, which changes no result [default: every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Where to write the HTML report [default: verify-bounds.html in the target directory]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Also save each figure as an SVG file in this directory
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Broken {
    Threshold,
    Penalty,
    Bound,
}

fn ids() -> PossibleValuesParser {
    PossibleValuesParser::new(checks::all().map(|check| check.id))
}

pub(crate) fn run(options: &Options) -> TaskResult {
    let fault = options.broken.map(|broken| match broken {
        Broken::Threshold => Fault::Threshold,
        Broken::Penalty => Fault::Penalty,
        Broken::Bound => Fault::Formula,
    });
    let settings = Settings { seed: options.seed, full: options.full, fault };
    let threads = options.threads.map_or(0, usize::from);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let wanted = |id| options.only.is_empty() || options.only.iter().any(|only| only == id);

    let (start, mut output, mut findings) = (Instant::now(), io::stdout().lock(), Vec::new());
    for check in checks::all().filter(|check| wanted(check.id)) {
        let finding = pool.install(|| check.run(&settings));
        if !options.json {
            text::write_finding(&mut output, &finding)?;
        }
        findings.push(finding);
    }
    let seconds = start.elapsed().as_secs_f64();
    let outcome = text::outcome(&findings, &settings, seconds);
    if options.json {
        writeln!(output, "{:#}", json::report(&findings, &settings, seconds))?;
    } else {
        writeln!(output, "{}\n\n{}", text::key(&findings).join("\n"), outcome.join("\n"))?;
    }
    let report = options.report.clone().map_or_else(default_report, Ok)?;
    save(&report, &html::page(&findings, &outcome).to_html())?;
    eprintln!("The report is in {}", report.display());
    if let Some(directory) = &options.svg {
        for figure in findings.iter().flat_map(|finding| &finding.figures) {
            save(&directory.join(format!("{}.svg", figure.id)), &html::plot(figure).to_svg())?;
        }
    }
    Ok(if findings.iter().all(Finding::passed) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Cargo runs this program from `<target directory>/<profile>/`, wherever that is.
fn default_report() -> io::Result<PathBuf> {
    let program = env::current_exe()?;
    Ok(program.ancestors().nth(2).unwrap_or(Path::new("")).join("verify-bounds.html"))
}

fn save(path: &Path, text: &str) -> Result<(), String> {
    (path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text)))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// The chance that right code fails some check. Only a run that passes shows the margins of right
/// code, which this depends on.
fn false_alarm(findings: &[Finding]) -> Option<f64> {
    let chance = findings.iter().map(Finding::false_alarm).sum::<f64>().min(1.0);
    findings.iter().all(Finding::passed).then_some(chance)
}
