//! The data and output options that `select` and `fit` share.

use std::path::PathBuf;

use sparsebound::data::Schema;
use sparsebound::parse_count;
use sparsebound::regression::DEFAULT_REPEATS;

use crate::input::parse_size;

const DATA: &str = "The data";
const MORE: &str = "What else to give";

#[derive(clap::Args)]
#[group(skip)]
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
    pub(crate) seed: Option<u64>,

    /// Terms that every model has; they count in its size, and fit does not penalise them
    #[arg(long, value_name = "A,B", help_heading = DATA)]
    include: Vec<String>,
    /// Columns to ignore, and products to leave out
    #[arg(long, value_name = "A,B", help_heading = DATA)]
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
    /// Cross-validate, with the fold of each row taken from this column
    #[arg(long, value_name = "NAME", help_heading = DATA)]
    fold_column: Option<String>,

    /// Repeat the selection on N responses drawn from the model, to see how far to trust it [N: 100]
    #[arg(long, value_name = "N", value_parser = parse_size, help_heading = MORE)]
    assess: Option<Option<usize>>,
    /// Give the error on the rows of this file
    #[arg(long, value_name = "FILE", help_heading = MORE)]
    pub(super) test: Option<PathBuf>,
    /// Save the selected model, for predict
    #[arg(long, value_name = "MODEL", help_heading = MORE)]
    pub(crate) save: Option<PathBuf>,
    /// Draw how the terms and the score change from small models to large
    #[arg(long, value_name = "FILE.svg", help_heading = MORE)]
    pub(crate) plot: Option<PathBuf>,
    /// Write the tables, the plot and any assessment as one page; select makes one unless --assess 0
    #[arg(long, value_name = "FILE.html", help_heading = MORE)]
    pub(crate) report: Option<PathBuf>,
}

impl Args {
    pub(super) fn schema(&self) -> anyhow::Result<Schema> {
        Ok(Schema {
            response: self.response.clone(),
            include: names(&self.include)?,
            exclude: names(&self.exclude)?,
            factor: names(&self.factor)?,
            weights: self.weights.clone(),
            fold_column: self.fold_column.clone(),
            interactions: self.interactions,
            squares: self.squares,
            drop_missing: self.drop_missing,
            intercept: !self.no_intercept,
        })
    }

    /// The repeats of the assessment, if one is asked for or is made `by_default`.
    pub(crate) fn repeats(&self, by_default: bool) -> Option<usize> {
        let count = self.assess.or(by_default.then_some(None))?.unwrap_or(DEFAULT_REPEATS);
        (count > 0).then_some(count)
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
