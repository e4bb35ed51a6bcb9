//! `sparsebound select`.

mod text;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::anyhow;
use sparsebound::data::{DataError, Dataset, Schema};
use sparsebound::select::{Criterion, Models, Options, SelectError, select};
use sparsebound::{NoiseLevel, PenaltyWeight};

use crate::input::{self, parse_size};
use crate::output;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// A CSV or TSV file with a header, or - for standard input
    file: PathBuf,
    /// The column to predict; every other is a candidate
    #[arg(long, value_name = "NAME")]
    response: String,
    /// What makes a model best [default: bic, or ebic when terms are over half the rows]
    #[arg(long, ignore_case = true)]
    criterion: Option<Criterion>,
    /// Find the best model with exactly K terms
    #[arg(long, value_name = "K", value_parser = parse_size, conflicts_with = "all_sizes")]
    size: Option<usize>,
    /// Also find the best model of each size
    #[arg(long)]
    all_sizes: bool,
    /// The most terms in a model [default: all, or n / ln p when terms are over half the rows]
    #[arg(long, value_name = "K", value_parser = parse_size)]
    max_size: Option<usize>,
    /// Standard deviation of the noise, for cp and minimax [default: estimated]
    #[arg(long, value_name = "S")]
    sigma: Option<f64>,
    /// Weight of the minimax penalty [default: 2.1]
    #[arg(long, value_name = "G")]
    gamma: Option<f64>,
    /// Weight of EBIC's extra penalty [default: 1]
    #[arg(long, value_name = "G")]
    ebic_gamma: Option<f64>,
    /// Columns to ignore
    #[arg(long, value_name = "A,B")]
    exclude: Vec<String>,
    /// Columns to read as categories; text columns are by default
    #[arg(long, value_name = "A,B")]
    factor: Vec<String>,
    /// Fit no intercept
    #[arg(long)]
    no_intercept: bool,
    /// Drop the rows that have a missing value
    #[arg(long)]
    drop_missing: bool,
    /// Stop with the best so far after this long; inf lifts the limit [default: 60]
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<f64>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    fn schema(&self) -> anyhow::Result<Schema> {
        Ok(Schema {
            exclude: names(&self.exclude)?,
            factors: names(&self.factor)?,
            drop_missing: self.drop_missing,
            intercept: !self.no_intercept,
            ..Schema::new(&self.response)
        })
    }

    fn options(&self) -> anyhow::Result<Options> {
        let unsized_models = if self.all_sizes { Models::OfEachSize } else { Models::Best };
        Ok(Options {
            criterion: self.criterion,
            models: self.size.map_or(unsized_models, Models::OfSize),
            max_size: self.max_size,
            sigma: self.sigma.map(NoiseLevel::new).transpose()?,
            gamma: self.gamma.map(PenaltyWeight::new).transpose()?,
            ebic_gamma: self.ebic_gamma,
            time_limit: self.time_limit,
        })
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (schema, options) = (args.schema()?, args.options()?);
    let start = Instant::now();
    let data = Dataset::read(input::table(&args.file)?, &schema).map_err(with_remedy)?;
    let read = start.elapsed();
    let selection = select(&data, &options).map_err(|error| match error {
        SelectError::SigmaNeeded(_) => anyhow!("{error}; give it with --sigma"),
        SelectError::NoCandidates if !data.notes.is_empty() => {
            anyhow!("{error}. {}", data.notes.join(" "))
        }
        _ => error.into(),
    })?;
    if args.json {
        return output::print_json(&selection, read, start.elapsed() - read);
    }
    selection.notes.iter().for_each(|note| output::remark("note", note));
    output::print(|out| text::write(out, &selection, options.models, schema.intercept))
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

/// Adds the option, if there is one, that gets past `error`.
fn with_remedy(error: DataError) -> anyhow::Error {
    let remedy = match error {
        DataError::Io(_) => return anyhow!("cannot read the input: {error}"),
        DataError::Missing { .. } => "--drop-missing drops them",
        DataError::NotANumber(_) | DataError::NumberAmongText(_) => {
            "correct the file, or name the column in --factor or --exclude"
        }
        DataError::SimilarLevels(..) => "make them agree, or keep them apart with --factor",
        DataError::NoCompleteRows(_) | DataError::TooManyLevels { .. } => "--exclude leaves it out",
        _ => return error.into(),
    };
    anyhow!("{error}; {remedy}")
}
