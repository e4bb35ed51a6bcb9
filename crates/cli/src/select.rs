//! `sparsebound select`.

use sparsebound::predict::Model;
use sparsebound::report::{Page, Plot};
use sparsebound::select::{Criterion, Models, Options, Selection, select_with};
use sparsebound::{NoiseLevel, PenaltyWeight};

use crate::input::parse_size;
use crate::regression::{self, Outcome};

const BEST: &str = "What is best";
const MODELS: &str = "Which models";

const STOP: &str = "When to stop";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// What makes a model best [default: bic, or ebic when columns are over half the rows]
    #[arg(long, ignore_case = true, help_heading = BEST)]
    criterion: Option<Criterion>,
    /// Standard deviation of the noise, for cp, minimax and --assess [default: estimated]
    #[arg(long, value_name = "S", help_heading = BEST)]
    sigma: Option<f64>,
    /// Weight of the minimax penalty [default: 2.1]
    #[arg(long, value_name = "G", help_heading = BEST)]
    gamma: Option<f64>,
    /// Weight of EBIC's extra penalty [default: 1]
    #[arg(long, value_name = "G", help_heading = BEST)]
    ebic_gamma: Option<f64>,
    /// Add L times the sum of the squared coefficients to the RSS, with columns of length 1
    #[arg(long, value_name = "L", help_heading = BEST)]
    ridge: Option<f64>,
    /// Make the criterion the RSS plus C for each term
    #[arg(long, value_name = "C", help_heading = BEST)]
    l0: Option<f64>,
    /// Cross-validate the whole selection in K folds; also the folds of cv, which has 10 by default
    #[arg(long, value_name = "K", value_parser = parse_size, help_heading = BEST)]
    folds: Option<usize>,
    /// Find the best model with exactly K terms
    #[arg(long, value_name = "K", value_parser = parse_size, help_heading = MODELS)]
    #[arg(conflicts_with = "all_sizes")]
    size: Option<usize>,
    /// Also find the best model of each size
    #[arg(long, help_heading = MODELS)]
    all_sizes: bool,
    /// The most terms in a model [default: all, or n / ln p when columns are over half the rows]
    #[arg(long, value_name = "K", value_parser = parse_size, help_heading = MODELS)]
    max_size: Option<usize>,
    /// The most columns in a model, of which a factor has several [default: half the rows]
    #[arg(long, value_name = "K", value_parser = parse_size, help_heading = MODELS)]
    max_columns: Option<usize>,
    /// List the N best models, or with --all-sizes the N best of each size
    #[arg(long, value_name = "N", value_parser = parse_size, help_heading = MODELS)]
    top: Option<usize>,
    /// Stop once no model can be better by more than this share of the RSS, such as 0.01
    #[arg(long, value_name = "G", help_heading = STOP)]
    gap: Option<f64>,
    /// Stop with the best so far after this long; inf lifts the limit [default: 60]
    #[arg(long, value_name = "SECONDS", help_heading = STOP)]
    time_limit: Option<f64>,

    #[command(flatten)]
    shared: regression::Args,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let options = args.options()?;
    regression::run(&args.shared, |data, extras| select_with(data, &options, extras))
}

impl Args {
    fn options(&self) -> anyhow::Result<Options> {
        let unsized_models = if self.all_sizes { Models::OfEachSize } else { Models::Best };
        let shared = &self.shared;
        let defaults = Options::default();
        let options = Options {
            criterion: self.criterion,
            models: self.size.map_or(unsized_models, Models::OfSize),
            top: self.top,
            max_size: self.max_size,
            max_columns: self.max_columns,
            sigma: self.sigma.map(NoiseLevel::new).transpose()?,
            gamma: self.gamma.map(PenaltyWeight::new).transpose()?,
            ebic_gamma: self.ebic_gamma,
            ridge: self.ridge.unwrap_or(defaults.ridge),
            l0: self.l0,
            time_limit: self.time_limit,
            gap: self.gap.unwrap_or(defaults.gap),
            folds: self.folds,
            assess: shared.repeats(shared.report.is_some()),
            survey: shared.plot.is_some() || shared.report.is_some(),
            seed: shared.seed.unwrap_or(defaults.seed),
        };
        options.check()?;
        Ok(options)
    }
}

impl Outcome for Selection {
    fn notes(&self) -> &[String] {
        &self.notes
    }

    fn model(&self) -> Option<&Model> {
        Some(&self.model)
    }

    fn plot(&self) -> Plot {
        self.plot()
    }

    fn page(&self) -> Page {
        self.page()
    }
}
