//! `sparsebound generate`.

use std::path::PathBuf;

use sparsebound::generate::{
    Coefficients, Design, Pattern, Placement, Recipe, Regression, generate,
};
use sparsebound::parse_count;

use crate::files::{Outputs, Stoppable};
use crate::input::parse_size;
use crate::interrupt;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// Rows of a regression. Without it, the means model is drawn
    #[arg(long, value_parser = parse_size)]
    n: Option<usize>,
    /// Columns of the regression, or number of means
    #[arg(long, value_parser = parse_count, required_unless_present = "coefficients")]
    p: Option<u64>,
    /// Number of signals
    #[arg(long, value_parser = parse_count, required_unless_present = "coefficients")]
    s: Option<u64>,
    /// Size of each signal
    #[arg(long, default_value_t = 1.0)]
    a: f64,
    /// Standard deviation of the noise [default: 1]
    #[arg(long, value_name = "S")]
    sigma: Option<f64>,
    /// The coefficients themselves, in place of --p, --s and --a
    #[arg(long, value_name = "B1,B2", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(group = "pattern", conflicts_with_all = ["p", "s", "a"])]
    coefficients: Vec<f64>,
    /// Make the i-th signal a / i^POWER
    #[arg(long, value_name = "POWER", group = "pattern")]
    decay: Option<f64>,
    /// Make each coefficient a signal with chance s/p
    #[arg(long, group = "pattern")]
    bernoulli: bool,
    /// Draw s signals with this chance, and otherwise s - 1
    #[arg(long, value_name = "CHANCE", group = "pattern")]
    two_point: Option<f64>,
    /// Give each signal a random sign
    #[arg(long)]
    random_signs: bool,
    /// Where the signals lie [default: first; random for --bernoulli and --two-point]
    #[arg(long)]
    placement: Option<Placement>,
    /// The law of the columns [default: independent]
    #[arg(long, requires = "n")]
    design: Option<Design>,
    /// Correlation, for the ar1 and equicorrelated designs
    #[arg(long, requires = "design")]
    rho: Option<f64>,
    /// Scale the coefficients to this ratio of signal variance to noise variance
    #[arg(long, value_name = "RATIO", requires = "n", conflicts_with = "a")]
    snr: Option<f64>,
    /// Seed of the random numbers [default: 0]
    #[arg(long, value_parser = parse_count)]
    seed: Option<u64>,
    /// Where to write the data, as CSV
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    /// Also write the non-zero coefficients, as CSV
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
}

impl Args {
    fn recipe(&self) -> Recipe {
        let pattern = (self.decay.map(Pattern::Decaying))
            .or(self.two_point.map(Pattern::TwoPoint))
            .unwrap_or(if self.bernoulli { Pattern::Bernoulli } else { Pattern::Constant });
        let defaults = Recipe::new(match self.p.zip(self.s) {
            Some((p, s)) => Coefficients::Sparse { p, s, a: self.a, pattern },
            None => Coefficients::Given(self.coefficients.clone()),
        });
        Recipe {
            random_signs: self.random_signs,
            placement: self.placement,
            sigma: self.sigma.unwrap_or(defaults.sigma),
            regression: self.n.map(|n| Regression {
                n,
                design: self.design.unwrap_or_default(),
                rho: self.rho,
                snr: self.snr,
            }),
            seed: self.seed.unwrap_or(defaults.seed),
            ..defaults
        }
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    // Nothing is staged before Ctrl-C is caught, and a draw cannot be asked to stop.
    let generated = generate(&args.recipe())?;
    let (cancel, mut outputs) = (interrupt::catch(), Outputs::default());
    let out = outputs.open("--out", Some(&args.out))?;
    let truth = outputs.open("--truth", args.truth.as_deref())?;
    truth.write(|output| generated.write_truth(output))?;
    out.save(|output| generated.write_data(Stoppable(output, &cancel)))?;
    truth.commit()
}
