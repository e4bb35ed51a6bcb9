//! `sparsebound simulate`.

use std::time::{Duration, Instant};

use anyhow::Context;
use sparsebound::parse_count;
use sparsebound::rules::{RuleName, Rules, Weights};
use sparsebound::simulate::{Options, simulate_with};

use crate::progress::ProgressLine;
use crate::{interrupt, output};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// Number of means
    #[arg(long, value_parser = parse_count)]
    p: u64,
    /// Number of signals
    #[arg(long, value_parser = parse_count)]
    s: u64,
    /// Size of each signal; needed unless there are none
    #[arg(long)]
    a: Option<f64>,
    /// Standard deviation of the noise, which the rules are told [default: 1]
    #[arg(long, value_name = "S")]
    sigma: Option<f64>,
    /// The power of the loss [default: 2]
    #[arg(long)]
    q: Option<f64>,
    /// Number of replicates [default: 1000]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    replicates: Option<u64>,
    /// Rerun this replicate alone, counting from 1
    #[arg(long, value_name = "I", value_parser = parse_count)]
    only_replicate: Option<u64>,
    /// Draw all p values, even where the largest would do
    #[arg(long)]
    draw_all: bool,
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
#[command(next_help_heading = "Rules")]
struct RuleArgs {
    /// The rules, which all see the same draws [default: minimax]
    #[arg(long, value_name = "R1,R2", value_delimiter = ',')]
    rule: Vec<RuleName>,
    /// Penalty weights, for minimax, consistent, and slope with log weights [default: 2.1]
    #[arg(long, value_name = "G1,G2", value_delimiter = ',')]
    gamma: Vec<f64>,
    /// Levels, for bh, and slope with its weights [default: 0.05]
    #[arg(long, value_name = "Q1,Q2", value_delimiter = ',')]
    level: Vec<f64>,
    /// Thresholds, for hard, soft, mcp and scad [default: sigma sqrt(2 ln p)]
    #[arg(long, value_name = "T1,T2", value_delimiter = ',')]
    threshold: Vec<f64>,
    /// The multiple of the threshold from which mcp and scad shrink nothing [default: 3 and 3.7]
    #[arg(long, value_name = "C")]
    concavity: Option<f64>,
    /// The most values that minimax may keep [default: no cap]
    #[arg(long, value_name = "K", value_parser = parse_count)]
    max_size: Option<u64>,
    /// The weights of slope: bh, log, or all p of them between commas [default: bh]
    #[arg(long, value_name = "WEIGHTS")]
    slope_weights: Option<Weights>,
    /// The s that scaled, adaptive and top are told [default: the truth]
    #[arg(long, value_name = "S", value_parser = parse_count)]
    assumed_s: Option<u64>,
    /// The a that scaled is told [default: the truth]
    #[arg(long, value_name = "A")]
    assumed_a: Option<f64>,
}

impl Args {
    fn options(self) -> anyhow::Result<Options> {
        let a =
            self.a.or((self.s == 0).then_some(0.0)).context("give the signals' size with --a")?;
        let (defaults, rules) = (Options::new(self.p, self.s, a), self.rules);
        Ok(Options {
            sigma: self.sigma.unwrap_or(defaults.sigma),
            q: self.q.unwrap_or(defaults.q),
            replicates: self.replicates.unwrap_or(defaults.replicates),
            only_replicate: self.only_replicate,
            draw_all: self.draw_all,
            seed: self.seed.unwrap_or(defaults.seed),
            rules: Rules {
                names: rules.rule,
                gamma: rules.gamma,
                level: rules.level,
                threshold: rules.threshold,
                concavity: rules.concavity,
                max_size: rules.max_size,
                slope_weights: rules.slope_weights,
                assumed_s: rules.assumed_s,
                assumed_a: rules.assumed_a,
            },
            ..defaults
        })
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (json, options) = (args.json, args.options()?);
    let total = options.only_replicate.map_or(options.replicates, |_| 1);
    let (start, line) = (Instant::now(), ProgressLine::start());
    let show = line.as_ref().map(ProgressLine::updater);
    let found = simulate_with(&options, &interrupt::catch(), |started| {
        show.iter().for_each(|show| show(format!("{started} of {total} replicates")));
    })?;
    drop(line);
    if json {
        return output::print_json(&found, Duration::ZERO, start.elapsed());
    }
    found.notes.iter().for_each(|note| output::remark("note", note));
    output::print(|out| write!(out, "{found}"))
}
