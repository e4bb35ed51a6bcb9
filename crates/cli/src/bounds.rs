//! `sparsebound bounds`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sparsebound::bounds::{
    LossPower, Setting, SignalStrength, Sparsity, Threshold, fill_table, survey,
};
use sparsebound::{NoiseLevel, parse_count};

use crate::{input, output};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// The dimension
    #[arg(long, value_parser = parse_count, required_unless_present = "table")]
    p: Option<u64>,
    /// The most signals
    #[arg(long, value_parser = parse_count, required_unless_present = "table")]
    s: Option<u64>,
    /// The least size of a signal [default: 0, any size]
    #[arg(long)]
    a: Option<f64>,
    /// Standard deviation of the noise [default: 1]
    #[arg(long, value_name = "S")]
    sigma: Option<f64>,
    /// The power of the loss [default: 2]
    #[arg(long)]
    q: Option<f64>,
    /// A budget of s f sigma^2 on the squared error: adds the bounds on false positives
    #[arg(long)]
    f: Option<f64>,
    /// Rows of a Gaussian design: adds those bounds for regression
    #[arg(long, value_parser = parse_count, requires = "f")]
    n: Option<u64>,
    /// A threshold: adds its exact risks and error rates
    #[arg(long, visible_alias = "threshold")]
    t: Option<f64>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Evaluate each row of a CSV file, or - for standard input, and print the rows as CSV
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["p", "s", "a", "sigma", "q", "f", "n", "t", "json"])]
    table: Option<PathBuf>,
}

impl Args {
    fn setting(&self) -> anyhow::Result<Setting> {
        let (p, s) = self.p.zip(self.s).expect("clap requires both unless there is a table");
        Ok(Setting {
            sparsity: Sparsity::new(p, s)?,
            a: self.a.map(SignalStrength::new).transpose()?,
            sigma: self.sigma.map(NoiseLevel::new).transpose()?,
            q: self.q.map(LossPower::new).transpose()?,
            f: self.f,
            n: self.n,
            t: self.t.map(Threshold::new).transpose()?,
        })
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    if let Some(path) = &args.table {
        return run_table(path);
    }
    let start = Instant::now();
    let found = survey(&args.setting()?)?;
    output::print_result(
        &found,
        &found.notes,
        args.json.then_some((Duration::ZERO, start.elapsed())),
    )
}

fn run_table(path: &Path) -> anyhow::Result<()> {
    let filled = fill_table(input::table(path)?)?;
    output::notes(&filled.notes);
    output::print(|out| filled.table.write_csv(out))
}
