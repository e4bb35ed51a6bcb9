//! What `denoise` found, for programs and for people.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use serde::Serialize;
use sparsebound_data::Vector;
use sparsebound_estimators::means::Support;
use sparsebound_report::{Cell, Page, Table, significant};

use crate::rules::RuleName;
use crate::vector::{OtherNull, as_rows, identifier_table, write_rows};

/// A sparse estimate: `center` everywhere, except for `estimates` at `support`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Denoised {
    /// The rule.
    pub rule: RuleName,
    /// The values that it ran with, by the names of their options.
    pub parameters: BTreeMap<&'static str, f64>,
    /// `p`, the number of values that are not missing.
    pub rows_used: usize,
    /// The estimate of every mean that is not picked.
    pub center: f64,
    /// The standard deviation of the noise.
    pub sigma: f64,
    /// Whether it was estimated.
    pub sigma_estimated: bool,
    /// Whether there were standard errors. `sigma`, `threshold` and `other_null` are then in units
    /// of them.
    pub standard_errors: bool,
    /// The distance from the centre that the last pick had to reach, or that a first would have had
    /// to. `None` if the rule can keep nothing.
    pub threshold: Option<f64>,
    /// The number of picks.
    pub count: usize,
    /// How many of them would be false, on average, if the noise were Gaussian.
    pub expected_false: f64,
    /// The chance that pure Gaussian noise of this `sigma` gives any pick.
    pub noise_fwer: f64,
    /// If not, that is a lower bound: the chance that the largest value passes alone.
    pub noise_fwer_exact: bool,
    /// The count under another null, if the two clearly disagree.
    pub other_null: Option<OtherNull>,
    /// The 20 largest picks, largest first.
    pub leaders: Vec<Pick>,
    /// The places of the picks, from 0. In JSON they are `rows`, from 1.
    #[serde(rename = "rows", serialize_with = "as_rows")]
    pub support: Support,
    /// The estimates at those places, in the same order.
    pub estimates: Vec<f64>,
    /// The places that were left out, and have no estimate. In JSON they are `missing_rows`.
    #[serde(rename = "missing_rows", serialize_with = "as_rows")]
    pub missing: Support,
    /// What was left out, estimated or found doubtful, in sentences.
    pub notes: Vec<String>,
}

/// One of the largest picks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pick {
    /// Its row, from 1.
    pub row: usize,
    /// Its identifier, for the caller to fill in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The value observed.
    pub value: f64,
    /// Its distance from the centre in standard deviations, with its sign.
    pub z: f64,
    /// The estimate of its mean.
    pub estimate: f64,
}

impl Denoised {
    /// The largest picks.
    pub fn table(&self) -> Table {
        let rows = self.leaders.iter().map(|pick| {
            (pick.row, pick.id.as_ref(), [pick.value, pick.z, pick.estimate].map(Cell::from).into())
        });
        identifier_table(&["value", "z", "estimate"], rows)
    }

    /// The whole result, with the plot of the values and standard `errors` that it came from.
    pub fn page(&self, y: &[f64], errors: Option<&[f64]>) -> Page {
        let page = self.sentences().iter().fold(Page::new("Sparse means"), Page::paragraph);
        page.list(&self.notes)
            .plot(&self.plot(y, errors))
            .heading("Largest picks")
            .table(&self.table())
    }

    /// Writes the rows of `input`, which it came from, as CSV with `estimate` and `picked` added.
    ///
    /// # Errors
    /// If `output` fails.
    pub fn write_csv(&self, input: &mut Vector, output: impl Write) -> io::Result<()> {
        let mut estimates = self.estimates.iter().copied();
        write_rows(input, &["estimate", "picked"], output, |place, _, row| {
            if !self.missing.contains(place) {
                let pick = self.support.contains(place).then(|| estimates.next()).flatten();
                row.extend([pick.unwrap_or(self.center).into(), u64::from(pick.is_some()).into()]);
            }
        })
    }

    fn sentences(&self) -> Vec<String> {
        let Self { rule, count, rows_used, .. } = self;
        let (center, sigma) = (significant(self.center, 5), significant(self.sigma, 5));
        let settings =
            self.parameters.iter().map(|(name, &v)| format!(", {name} {}", significant(v, 6)));
        let source = match (self.standard_errors, self.sigma_estimated) {
            (true, _) => " times each standard error",
            (_, true) => ", estimated",
            _ => ", as given",
        };
        let mut lines = vec![
            format!(
                "Kept {count} of {rows_used} values (rule {rule}{}).",
                settings.collect::<String>()
            ),
            format!("Null: center {center}, sigma {sigma}{source}."),
        ];
        lines.extend(self.threshold.map(|threshold| {
            let [threshold, z] = [threshold, threshold / self.sigma].map(|t| significant(t, 5));
            let unit = if self.standard_errors { " standard errors" } else { "" };
            format!("Threshold reached: {threshold}{unit} from the center, or {z} sigma.")
        }));
        if *count > 0 {
            lines.push(format!(
                "Expect {} of the picks to be false, if the noise is Gaussian. To control that \
                 share, use fdr.",
                significant(self.expected_false, 3)
            ));
        }
        let bound = if self.noise_fwer_exact { "" } else { "at least " };
        let chance = significant(self.noise_fwer, 3);
        lines.push(format!("The chance that pure noise gives any pick is {bound}{chance}."));
        lines
    }
}

impl fmt::Display for Denoised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sentences().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        match self.leaders.len() {
            0 => Ok(()),
            all if all == self.count => write!(f, "\n{}", self.table()),
            some => write!(f, "\nThe {some} largest:\n{}", self.table()),
        }
    }
}
