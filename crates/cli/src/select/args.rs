//! The options of `sparsebound select`.

use std::path::PathBuf;

use sparsebound::data::Schema;
use sparsebound::select::{Criterion, DEFAULT_REPEATS, Models, Options};
use sparsebound::{NoiseLevel, PenaltyWeight, parse_count};

use crate::input::parse_size;

const BEST: &str = "What is best";
const MODELS: &str = "Which models";
const DATA: &str = "The data";
const STOP: &str = "When to stop";
const MORE: &str = "What else to give";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// A table with a header, or - for standard input
    pub(super) file: PathBuf,
    /// The column to predict; every other is a candidate
    #[arg(long, value_name = "NAME")]
    response: String,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
    /// Seed of the folds and of --assess [default: 0]
    #[arg(long, value_parser = parse_count)]
    seed: Option<u64>,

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
    /// The same, with the fold of each row taken from this column
    #[arg(long, value_name = "NAME", help_heading = BEST)]
    fold_column: Option<String>,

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
    /// Terms that every model has; they count in its size
    #[arg(long, value_name = "A,B", help_heading = MODELS)]
    include: Vec<String>,
    /// Columns to ignore, and products to leave out
    #[arg(long, value_name = "A,B", help_heading = MODELS)]
    exclude: Vec<String>,

    /// Columns to read as categories; text columns are by default
    #[arg(long, value_name = "A,B", help_heading = DATA)]
    factor: Vec<String>,
    /// A column of weights, in proportion to one over each row's variance
    #[arg(long, value_name = "COLUMN", help_heading = DATA)]
    weights: Option<String>,
    /// Fit no intercept
    #[arg(long, help_heading = DATA)]
    no_intercept: bool,
    /// Drop the rows that have a missing value
    #[arg(long, help_heading = DATA)]
    drop_missing: bool,
    /// Add the product a:b of each pair of columns
    #[arg(long, help_heading = DATA)]
    interactions: bool,
    /// Add the square a^2 of each numeric column
    #[arg(long, help_heading = DATA)]
    squares: bool,

    /// Stop once no model can be better by more than this share of the RSS, such as 0.01
    #[arg(long, value_name = "G", help_heading = STOP)]
    gap: Option<f64>,
    /// Stop with the best so far after this long; inf lifts the limit [default: 60]
    #[arg(long, value_name = "SECONDS", help_heading = STOP)]
    time_limit: Option<f64>,

    /// Repeat the selection on N responses drawn from the model, to see how far to trust it [N: 100]
    #[arg(long, value_name = "N", value_parser = parse_size, help_heading = MORE)]
    assess: Option<Option<usize>>,
    /// Give the error on the rows of this file
    #[arg(long, value_name = "FILE", help_heading = MORE)]
    pub(super) test: Option<PathBuf>,
    /// Save the selected model, for predict
    #[arg(long, value_name = "MODEL", help_heading = MORE)]
    pub(super) save: Option<PathBuf>,
    /// Draw the criterion against size, and which terms are in
    #[arg(long, value_name = "FILE.svg", help_heading = MORE)]
    pub(super) plot: Option<PathBuf>,
    /// Write the tables, the plot and an assessment as one page; --assess 0 leaves out the last
    #[arg(long, value_name = "FILE.html", help_heading = MORE)]
    pub(super) report: Option<PathBuf>,
}

impl Args {
    pub(super) fn schema(&self) -> anyhow::Result<Schema> {
        Ok(Schema {
            response: self.response.clone(),
            include: names(&self.include)?,
            exclude: names(&self.exclude)?,
            factors: names(&self.factor)?,
            weights: self.weights.clone(),
            fold_column: self.fold_column.clone(),
            interactions: self.interactions,
            squares: self.squares,
            drop_missing: self.drop_missing,
            intercept: !self.no_intercept,
        })
    }

    pub(super) fn options(&self) -> anyhow::Result<Options> {
        let unsized_models = if self.all_sizes { Models::OfEachSize } else { Models::Best };
        let assess = self.assess.or(self.report.as_ref().map(|_| None));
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
            assess: assess.map(|count| count.unwrap_or(DEFAULT_REPEATS)).filter(|&count| count > 0),
            survey: self.plot.is_some() || self.report.is_some(),
            seed: self.seed.unwrap_or(defaults.seed),
        };
        options.check()?;
        Ok(options)
    }
}

/// The names in `lists`. Each is a line of CSV, so that a name with a comma can be quoted.
fn names(lists: &[String]) -> anyhow::Result<Vec<String>> {
    let mut names = Vec::new();
    for list in lists {
        let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(list.as_bytes());
        for record in reader.into_records() {
            names.extend(record?.iter().filter(|name| !name.is_empty()).map(str::to_owned));
        }
    }
    Ok(names)
}
