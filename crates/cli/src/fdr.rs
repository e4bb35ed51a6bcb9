//! `sparsebound fdr`.

use std::fmt;
use std::time::Instant;

use serde::{Serialize, Serializer};
use sparsebound::fdr::{
    Adjusted, Discoveries, FdrError, Kind, Method, NullChoice, Options, Probability, Side,
    fdr_of_column,
};
use sparsebound::parse_count;

use crate::vector::{self, Session, in_column};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    #[command(flatten)]
    vector: vector::Args,
    /// Add the adjusted p-value of every row to the JSON
    #[arg(long, requires = "json")]
    adjusted: bool,
    /// What the values are
    #[arg(long, ignore_case = true)]
    kind: Kind,
    /// Degrees of freedom of the t statistics
    #[arg(long, value_name = "D")]
    df: Option<f64>,
    /// Which scores count against the null [default: two]
    #[arg(long, ignore_case = true)]
    side: Option<Side>,
    /// The null distribution of the scores
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    null: NullChoice,
    /// The false discovery rate or, for holm, the family-wise error rate
    #[arg(long, value_name = "Q", default_value_t = Options::default().level)]
    level: f64,
    /// How the p-values are adjusted
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    method: Method,
    /// Number of tests, if more than the values; the others count as p = 1
    #[arg(long, value_name = "M", value_parser = parse_count)]
    tests: Option<u64>,
}

/// The result, with the adjusted values if they were asked for.
#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    found: &'a Discoveries,
    #[serde(skip_serializing_if = "Option::is_none")]
    adjusted: Option<Column<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    log10_adjusted: Option<Column<'a>>,
}

struct Column<'a>(&'a Adjusted, fn(Probability) -> f64);

impl Serialize for Column<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(self.1))
    }
}

impl fmt::Display for Printed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.found.fmt(f)
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let Args { kind, df, side, null, level, method, tests, .. } = args;
    let drop_missing = args.vector.drop_missing;
    let options = Options { kind, df, side, null, level, method, tests, drop_missing };
    options.check()?;
    let mut session = Session::open(&args.vector, None, None)?;
    let (values, cancel, start) = (session.input.values(), &session.cancel, Instant::now());
    let mut found =
        fdr_of_column(&session.input, &options, cancel).map_err(|error| match error {
            FdrError::Value(fault) => in_column(fault, session.input.name(), &session.input),
            _ => error.into(),
        })?;
    let is_wanted = args.adjusted || session.writes_rows();
    let adjusted = is_wanted.then(|| found.adjusted(values, cancel)).transpose()?;
    let compute = start.elapsed();

    session.annotate(found.leaders.iter_mut().map(|l| (l.row, &mut l.id)), &mut found.notes)?;
    let column = |form| adjusted.as_ref().filter(|_| args.adjusted).map(|all| Column(all, form));
    let printed = Printed {
        found: &found,
        adjusted: column(Probability::get),
        log10_adjusted: column(Probability::log10),
    };
    let writers: [vector::Writer<'_>; 2] = [
        &|input, out| adjusted.as_ref().map_or(Ok(()), |all| found.write_csv(input, all, out)),
        &|_, out| out.write_all(found.page().to_html().as_bytes()),
    ];
    session.finish(&printed, &found.notes, compute, &writers)
}
