//! `sparsebound plan`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use sparsebound::parse_count;
use sparsebound::plan::{Options, plan_with};
use sparsebound::rules::{RuleName, Rules};

use crate::files::Outputs;
use crate::{interrupt, output, rules};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// Number of means
    #[arg(long, value_parser = parse_count)]
    p: u64,
    /// Number of signals
    #[arg(long, value_parser = parse_count)]
    s: u64,
    /// Size of each signal [default: solved for]
    #[arg(long)]
    a: Option<f64>,
    /// Standard deviation of one row [default: 1]
    #[arg(long, value_name = "S")]
    sigma: Option<f64>,
    /// Rows averaged for each mean [default: solved for, given --a and a power or recovery; else 1]
    #[arg(long, visible_alias = "rows", value_parser = parse_count)]
    n: Option<u64>,
    /// Solve for the gamma, level or threshold that holds this false discovery rate
    #[arg(long, value_name = "Q")]
    fdr: Option<f64>,
    /// Solve for the signal or rows that find this share of the signals [default: 0.8 with no --a]
    #[arg(long, value_name = "W")]
    power: Option<f64>,
    /// Solve for the signal or rows that pick exactly the signals with this chance
    #[arg(long, value_name = "R")]
    recovery: Option<f64>,
    /// Draw risk against false picks, with the impossible region shaded
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Write the words, the table and the plot as one page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Seed of the random numbers [default: 0]
    #[arg(long, value_parser = parse_count)]
    seed: Option<u64>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: RuleArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rules; --gamma, --level and --threshold may be lists, as 1,2,3")]
#[command(mut_args = rules::lists(&["gamma", "level", "threshold"]))]
struct RuleArgs {
    /// The rules; the first is planned for [default: minimax, or top for --recovery]
    #[arg(long, value_name = "R1,R2", value_delimiter = ',', ignore_case = true)]
    rule: Vec<RuleName>,
    #[command(flatten)]
    shared: rules::Args,
    #[command(flatten)]
    assumed: rules::Assumed,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let Args { p, s, a, sigma, n, fdr, power, recovery, .. } = args;
    let RuleArgs { rule, mut shared, mut assumed } = args.rules;
    let rules = Rules {
        name: rule,
        gamma: shared.gamma,
        level: shared.level,
        threshold: shared.threshold,
        concavity: shared.concavity.pop(),
        max_size: shared.max_size.pop(),
        slope_weights: shared.slope_weights,
        assumed_s: assumed.assumed_s.pop(),
        assumed_a: assumed.assumed_a.pop(),
    };
    let seed = args.seed.unwrap_or_default();
    let options = Options { p, s, a, sigma, n, fdr, power, recovery, rules, seed };
    let (cancel, mut outputs) = (interrupt::catch(), Outputs::default().printing());
    let plot = outputs.open("--plot", args.plot.as_deref())?;
    let report = outputs.open("--report", args.report.as_deref())?;
    let start = Instant::now();
    let plan = plan_with(&options, &cancel)?;
    output::print_result(&plan, &plan.notes, args.json.then_some((Duration::ZERO, start.elapsed())))
        .and(plot.save_text(|| plan.plot().to_svg()))
        .and(report.save_text(|| plan.page().to_html()))
}
