//! `sparsebound fit`.

use sparsebound::fit::{Fit, Options, Penalty, fit_with};
use sparsebound::predict::Model;
use sparsebound::report::{Page, Plot};

use crate::input::parse_size;
use crate::regression::{self, Outcome};

const PENALTY: &str = "The penalty";
const PATH: &str = "The path, and which fit to select";
const STOP: &str = "When to stop";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// What keeps the fit sparse [default: lasso]
    #[arg(long, ignore_case = true, help_heading = PENALTY)]
    penalty: Option<Penalty>,
    /// For lasso, its share of an elastic net; 0 is a ridge [default: 1]
    #[arg(long, value_name = "R", help_heading = PENALTY)]
    l1_ratio: Option<f64>,
    /// For relaxed, the Lasso's share beside least squares [default: 0; folds try five from 1 to 0]
    #[arg(long, value_name = "B,...", value_delimiter = ',', help_heading = PENALTY)]
    blend: Vec<f64>,
    /// For slope, the level of its weights [default: 0.1]
    #[arg(long, value_name = "Q", help_heading = PENALTY)]
    level: Option<f64>,
    /// For mcp and scad, their gamma [default: 3 and 3.7]
    #[arg(long, value_name = "G", help_heading = PENALTY)]
    concavity: Option<f64>,
    /// Penalise the coefficients in the data's units, not those of columns with variance 1
    #[arg(long, alias = "no-standardise", help_heading = PENALTY)]
    no_standardize: bool,

    /// The weight of the penalty, glmnet's lambda: one selects that fit, and several are the path
    #[arg(long, value_name = "A,...", value_delimiter = ',', help_heading = PATH)]
    alpha: Vec<f64>,
    /// The number of alphas, falling from the one that keeps nothing [default: 100]
    #[arg(long, value_name = "N", value_parser = parse_size, help_heading = PATH)]
    points: Option<usize>,
    /// The last alpha over the first [default: 1e-4, or 0.01 unless rows outnumber columns]
    #[arg(long, value_name = "R", help_heading = PATH)]
    min_ratio: Option<f64>,
    /// End the path before its first fit with over K terms
    #[arg(long, value_name = "K", value_parser = parse_size, help_heading = PATH)]
    max_size: Option<usize>,
    /// For forward, select the step with K terms
    #[arg(long, value_name = "K", value_parser = parse_size, help_heading = PATH)]
    size: Option<usize>,
    /// Cross-validate in K folds, and select the fit with the lowest error
    #[arg(long, value_name = "K", value_parser = parse_size, help_heading = PATH)]
    folds: Option<usize>,
    /// Select the first fit within one standard error of that; there are 10 folds by default
    #[arg(long, help_heading = PATH)]
    one_se: bool,

    /// The duality gap, over the objective, at which a fit has converged [default: 1e-8]
    #[arg(long, value_name = "G", help_heading = STOP)]
    gap: Option<f64>,
    /// Stop with the path so far after this long [default: no limit]
    #[arg(long, value_name = "SECONDS", help_heading = STOP)]
    time_limit: Option<f64>,

    #[command(flatten)]
    shared: regression::Args,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (shared, defaults) = (args.shared, Options::default());
    let options = Options {
        penalty: args.penalty.unwrap_or(defaults.penalty),
        l1_ratio: args.l1_ratio,
        level: args.level,
        concavity: args.concavity,
        blend: args.blend,
        alpha: args.alpha,
        points: args.points,
        min_ratio: args.min_ratio,
        size: args.size,
        max_size: args.max_size,
        standardize: !args.no_standardize,
        gap: args.gap,
        time_limit: args.time_limit,
        folds: args.folds,
        one_se: args.one_se,
        needs_model: shared.save.is_some(),
        assess: shared.repeats(false),
        seed: shared.seed.unwrap_or(defaults.seed),
    };
    options.check()?;
    regression::run(&shared, |data, extras| fit_with(data, &options, extras))
}

impl Outcome for Fit {
    fn notes(&self) -> &[String] {
        &self.notes
    }

    fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }

    fn plot(&self) -> Plot {
        self.plot()
    }

    fn page(&self) -> Page {
        self.page()
    }
}
