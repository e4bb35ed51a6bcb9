//! `sparsebound denoise`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::anyhow;
use sparsebound::denoise::{Center, DenoiseError, Options, denoise_with};
use sparsebound::parse_count;
use sparsebound::rules::RuleName;

use crate::rules;
use crate::vector::{self, Session, in_column};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    #[command(flatten)]
    vector: vector::Args,
    /// Draw the data, the threshold and the picks, over a normal quantile plot
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Standard deviation of the noise [default: median |y - center| / 0.6745, or 1 with --se]
    #[arg(long, value_name = "S")]
    sigma: Option<f64>,
    /// A column of standard errors, which each value's distance from the center is divided by
    #[arg(long, value_name = "COLUMN")]
    se: Option<String>,
    /// The value that most means have [default: 0]
    #[arg(long, value_name = "C|median", allow_hyphen_values = true)]
    center: Option<Center>,
    /// The rule
    #[arg(long, value_name = "R", ignore_case = true, default_value_t, help_heading = "Rule")]
    rule: RuleName,
    /// Number of signals, which scaled, adaptive and top need
    #[arg(long, value_parser = parse_count, help_heading = "Rule")]
    s: Option<u64>,
    /// Their least size, which scaled needs
    #[arg(long, help_heading = "Rule")]
    a: Option<f64>,
    /// The power of the loss, for adaptive [default: 2]
    #[arg(long, help_heading = "Rule")]
    q: Option<f64>,
    #[command(flatten, next_help_heading = "Rule")]
    shared: rules::Args,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let Args { rule, sigma, s, a, q, mut shared, .. } = args;
    let options = Options {
        rule,
        sigma,
        center: args.center.unwrap_or_default(),
        gamma: shared.gamma.pop(),
        level: shared.level.pop(),
        threshold: shared.threshold.pop(),
        concavity: shared.concavity.pop(),
        s,
        a,
        q,
        max_size: shared.max_size.pop(),
        slope_weights: shared.slope_weights,
        drop_missing: args.vector.drop_missing,
    };
    options.check()?;
    let mut session = Session::open(&args.vector, args.se.as_deref(), args.plot.as_deref())?;
    let (input, cancel, start) = (&session.input, &session.cancel, Instant::now());
    let found = denoise_with(input.values(), input.errors(), &options, cancel);
    let compute = start.elapsed();
    let mut found = found.map_err(|error| match error {
        DenoiseError::Value(fault) => in_column(fault, input.name(), input),
        DenoiseError::StandardError(fault) => in_column(fault, &args.se.unwrap_or_default(), input),
        DenoiseError::SigmaIsZero(_) => anyhow!("{error} with --sigma"),
        _ => error.into(),
    })?;
    session.annotate(found.leaders.iter_mut().map(|l| (l.row, &mut l.id)), &mut found.notes)?;
    let writers: [vector::Writer<'_>; 3] = [
        &|input, out| found.write_csv(input, out),
        &|y, out| out.write_all(found.page(y.values(), y.errors()).to_html().as_bytes()),
        &|y, out| out.write_all(found.plot(y.values(), y.errors()).to_svg().as_bytes()),
    ];
    session.finish(&found, &found.notes, compute, &writers)
}
