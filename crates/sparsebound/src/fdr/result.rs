//! What `fdr` found, for programs and for people.

use std::fmt;
use std::io::{self, Write};

use serde::Serialize;
use sparsebound_core::Cancel;
use sparsebound_data::Vector;
use sparsebound_estimators::means::Support;
use sparsebound_estimators::means::testing::{Adjusted, Adjuster, Decisions, Statistic};
use sparsebound_report::{Cell, Page, Table, significant};

use super::tiny::Tiny;
use super::{FdrError, Kind, Method, NOUN, NullChoice, Options, Side};
use crate::vector::{Null, OtherNull, as_rows, identifier_table, write_rows};
use crate::words::counted;

/// The outcome of many tests.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Discoveries {
    /// What the values were.
    pub kind: Kind,
    /// The degrees of freedom of t statistics.
    pub df: Option<f64>,
    /// The side on which scores were tested.
    pub side: Option<Side>,
    /// How the p-values were adjusted.
    pub method: Method,
    /// The level.
    pub level: f64,
    /// The number of tests.
    pub tests: u64,
    /// The number of discoveries.
    pub count: usize,
    /// Where the null of scores came from.
    pub null_source: Option<NullChoice>,
    /// That null.
    pub null: Option<Null>,
    /// The count under the other null, if the two clearly disagree.
    pub other_null: Option<OtherNull>,
    /// Storey's estimate of the share of nulls.
    pub pi0: Option<f64>,
    /// The largest p-value of a discovery.
    pub largest_p: Option<f64>,
    /// The 20 strongest discoveries, strongest first.
    pub leaders: Vec<Discovery>,
    /// The places of the discoveries, from 0. In JSON they are `rows`, from 1.
    #[serde(rename = "rows", serialize_with = "as_rows")]
    pub support: Support,
    /// The places that were left out. In JSON they are `missing_rows`.
    #[serde(rename = "missing_rows", serialize_with = "as_rows")]
    pub missing: Support,
    /// What was left out, estimated or found doubtful, in sentences.
    pub notes: Vec<String>,
    #[serde(skip)]
    adjuster: Adjuster,
    #[serde(skip)]
    tiny: Tiny,
}

/// One of the strongest discoveries.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Discovery {
    /// Its row, from 1.
    pub row: usize,
    /// Its identifier, for the caller to fill in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The value given.
    pub value: f64,
    /// Its p-value, which is 0 if it is below the smallest double.
    pub p: f64,
    /// The logarithm of that, which does not underflow.
    pub log10_p: f64,
    /// Its adjusted p-value.
    pub adjusted: f64,
    /// The logarithm of that.
    pub log10_adjusted: f64,
}

impl Discoveries {
    pub(super) fn new(
        decisions: Decisions,
        options: &Options,
        (values, tiny): (&[f64], Tiny),
        missing: Support,
        other_null: Option<OtherNull>,
        notes: Vec<String>,
    ) -> Self {
        let Decisions { support, leaders, largest_p, adjuster, .. } = decisions;
        let procedure = adjuster.procedure();
        let describe = |(place, adjusted): (usize, super::Probability)| {
            let p = procedure.statistic.p_value(tiny.pack_one(place, values[place]));
            Discovery {
                row: place + 1,
                id: None,
                value: values[place],
                p: p.get(),
                log10_p: p.log10(),
                adjusted: adjusted.get(),
                log10_adjusted: adjusted.log10(),
            }
        };
        let null = match procedure.statistic {
            Statistic::Score { center, scale, .. } => Some(Null { center, sigma: scale.get() }),
            _ => None,
        };
        Self {
            kind: options.kind,
            df: options.df,
            side: null.map(|_| options.side.unwrap_or_default()),
            method: options.method,
            level: options.level,
            tests: procedure.tests,
            count: support.len(),
            null_source: null.map(|_| options.null),
            null,
            other_null,
            pi0: adjuster.null_share(),
            largest_p: largest_p.map(|p| p.get()),
            leaders: leaders.into_iter().map(describe).collect(),
            support,
            missing,
            notes,
            adjuster,
            tiny,
        }
    }

    /// The adjusted p-value of each of the `values` that were tested. One is at most the level
    /// exactly if its test is a discovery.
    ///
    /// # Errors
    /// If they are other values, or it is cancelled.
    pub fn adjusted(&self, values: &[f64], cancel: &Cancel) -> Result<Adjusted, FdrError> {
        Ok(self.adjuster.adjusted(&self.tiny.pack(values), cancel)?)
    }

    /// The strongest discoveries.
    pub fn table(&self) -> Table {
        let rows = self.leaders.iter().map(|found| {
            let value = (self.kind != Kind::P).then(|| found.value.into());
            let p = [(found.p, found.log10_p), (found.adjusted, found.log10_adjusted)].map(shown);
            (found.row, found.id.as_ref(), value.into_iter().chain(p).collect())
        });
        let header = [self.kind_name(), "p", "adjusted"];
        identifier_table(&header[usize::from(self.kind == Kind::P)..], rows)
    }

    /// The whole result.
    pub fn page(&self) -> Page {
        let page = self.sentences().iter().fold(Page::new("Multiple testing"), Page::paragraph);
        page.list(&self.notes).heading("Strongest discoveries").table(&self.table())
    }

    /// Writes the rows of `input`, which it came from, as CSV with `p` (unless the values are
    /// p-values), `log10_p`, `adjusted`, `log10_adjusted` and `discovery` added.
    ///
    /// # Errors
    /// If `output` fails.
    pub fn write_csv(
        &self,
        input: &mut Vector,
        adjusted: &Adjusted,
        output: impl Write,
    ) -> io::Result<()> {
        let names = ["p", "log10_p", "adjusted", "log10_adjusted", "discovery"];
        let (skipped, statistic) =
            (usize::from(self.kind == Kind::P), self.adjuster.procedure().statistic);
        write_rows(input, &names[skipped..], output, |place, value, row| {
            if !value.is_nan() {
                let p = statistic.p_value(self.tiny.pack_one(place, value));
                let adjusted = adjusted.at(place);
                let numbers = [p.get(), p.log10(), adjusted.get(), adjusted.log10()];
                row.extend(numbers[skipped..].iter().map(|&number| Cell::from(number)));
                row.push(u64::from(self.support.contains(place)).into());
            }
        })
    }

    fn kind_name(&self) -> &'static str {
        match self.kind {
            Kind::P => "p",
            Kind::Z => "z",
            Kind::T => "t",
            Kind::LogP => "ln p",
        }
    }

    fn sentences(&self) -> Vec<String> {
        let method = match self.method {
            Method::Bh => "Benjamini-Hochberg, at a false discovery rate",
            Method::By => "Benjamini-Yekutieli, at a false discovery rate",
            Method::Storey => "Storey's method, at a false discovery rate",
            Method::Holm => "Holm's method, at a family-wise error rate",
        };
        let count = counted(self.count, NOUN[0], NOUN[1]);
        let tests = counted(self.tests, "test", "tests");
        let level = significant(self.level, 15);
        let mut lines = vec![format!("{count} in {tests}, by {method} of {level}.")];
        if let (Some(null), Some(side)) = (self.null, self.side) {
            let source = match self.null_source {
                Some(NullChoice::Empirical) => "empirical",
                _ => "theoretical",
            };
            let law = self.df.map_or("normal".into(), |df| {
                format!("t on {} degrees of freedom", significant(df, 6))
            });
            let side = match side {
                Side::Two => "two-sided",
                Side::Upper => "upper tail",
                Side::Lower => "lower tail",
            };
            lines.push(format!("Null: {source}, {law}, with {null}; {side}."));
        }
        lines.extend(
            self.pi0.map(|pi0| format!("Estimated share of nulls: {}.", significant(pi0, 4))),
        );
        let largest = self.largest_p.filter(|&p| p > 0.0).map(|p| significant(p, 5));
        lines.extend(largest.map(|p| format!("The largest p-value of a discovery is {p}.")));
        lines
    }
}

/// A probability that may be below the smallest double, given its logarithm too.
fn shown((value, log10): (f64, f64)) -> Cell {
    /// From here on a logarithm has no digits left for the mantissa.
    const LEAST: f64 = -1e9;
    if value >= f64::MIN_POSITIVE || log10.is_infinite() {
        return value.into();
    } else if log10 < LEAST {
        return format!("10^{}", significant(log10, 5)).into();
    }
    let (mantissa, exponent) = (10_f64.powf(log10 - log10.floor()), log10.floor());
    format!("{}e{exponent}", significant(mantissa, 5)).into()
}

impl fmt::Display for Discoveries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sentences().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        match self.leaders.len() {
            0 => Ok(()),
            all if all == self.count => write!(f, "\n{}", self.table()),
            some => write!(f, "\nThe {some} strongest:\n{}", self.table()),
        }
    }
}
