//! The options of the rules for means, which `denoise`, `plan` and `simulate` share.

use clap::{Arg, ArgAction};
use sparsebound::parse_count;
use sparsebound::rules::Weights;

/// Each takes one value, unless the command allows [`lists`].
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// Penalty weight, for minimax, consistent, and slope with log weights [default: 2.1]
    #[arg(long, value_name = "G", action = ArgAction::Set)]
    pub(crate) gamma: Vec<f64>,
    /// Level, for bh, and slope with its weights [default: 0.05]
    #[arg(long, value_name = "Q", action = ArgAction::Set)]
    pub(crate) level: Vec<f64>,
    /// Threshold, for hard, soft, mcp and scad on means [default: the noise times sqrt(2 ln p)]
    #[arg(long, value_name = "T", action = ArgAction::Set)]
    pub(crate) threshold: Vec<f64>,
    /// The multiple of the threshold from which mcp and scad shrink nothing [default: 3 and 3.7]
    #[arg(long, value_name = "C", action = ArgAction::Set)]
    pub(crate) concavity: Vec<f64>,
    /// The most values that minimax may keep [default: no cap]
    #[arg(long, value_name = "K", action = ArgAction::Set, value_parser = parse_count)]
    pub(crate) max_size: Vec<u64>,
    /// The weights of slope on means: bh, log, or all p of them between commas [default: bh]
    #[arg(long, value_name = "WEIGHTS")]
    pub(crate) slope_weights: Option<Weights>,
}

/// For the commands in which `--s` and `--a` are the truth.
#[derive(clap::Args)]
pub(crate) struct Assumed {
    /// The s that scaled, adaptive and top are told [default: the truth]
    #[arg(long, value_name = "S", action = ArgAction::Set, value_parser = parse_count)]
    pub(crate) assumed_s: Vec<u64>,
    /// The a that scaled is told [default: the truth]
    #[arg(long, value_name = "A", action = ArgAction::Set)]
    pub(crate) assumed_a: Vec<f64>,
}

/// Lets the options with these `names` take lists.
pub(crate) fn lists(names: &[&str]) -> impl Fn(Arg) -> Arg {
    move |arg| match names.contains(&arg.get_id().as_str()) {
        true => arg.action(ArgAction::Append).value_delimiter(','),
        false => arg,
    }
}
