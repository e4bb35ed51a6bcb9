//! Values that a job cannot use.

use std::fmt;

use sparsebound_core::{Cancel, Cancelled};
use sparsebound_estimators::means::Support;

use crate::words::counted;

/// A value that cannot be used, and its row.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub struct Fault {
    /// The row, from 1.
    pub row: usize,
    /// The value.
    pub value: f64,
    /// What is wrong with it.
    pub kind: FaultKind,
}

/// What is wrong with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// It is NaN, and leaving such rows out was not asked for.
    Missing,
    /// It is infinite.
    Infinite,
    /// It breaks this requirement.
    OutOfRange(&'static str),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { row, value, kind } = self;
        match kind {
            FaultKind::Missing => write!(f, "missing value in row {row}"),
            FaultKind::Infinite => write!(f, "non-finite value {value} in row {row}"),
            FaultKind::OutOfRange(rule) => write!(f, "{rule}, but row {row} has {value:?}"),
        }
    }
}

/// A vector whose faults are looked for only once something has failed, which saves a pass.
#[derive(Clone, Copy)]
pub(crate) struct Checked<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) drop_missing: bool,
    pub(crate) range: [f64; 2],
    pub(crate) requirement: &'static str,
}

impl<'a> Checked<'a> {
    pub(crate) fn finite(values: &'a [f64], drop_missing: bool) -> Self {
        Self { values, drop_missing, range: [f64::MIN, f64::MAX], requirement: "" }
    }

    /// The places that are allowed to be missing, and are.
    pub(crate) fn missing(&self, cancel: &Cancel) -> Result<Support, Cancelled> {
        if self.drop_missing {
            Support::of_missing(self.values, cancel)
        } else {
            Ok(Support::default())
        }
    }

    pub(crate) fn first_fault(&self) -> Option<Fault> {
        let is_fault = |value: &f64| {
            !((self.range[0]..=self.range[1]).contains(value)
                || self.drop_missing && value.is_nan())
        };
        let place = self.values.iter().position(is_fault)?;
        let value = self.values[place];
        let kind = match value {
            _ if value.is_nan() => FaultKind::Missing,
            _ if value.is_infinite() => FaultKind::Infinite,
            _ => FaultKind::OutOfRange(self.requirement),
        };
        Some(Fault { row: place + 1, value, kind })
    }
}

pub(crate) fn missing_note(missing: &Support, rows: usize) -> Option<String> {
    let first = missing.iter().next()? + 1;
    let missing = counted(missing.len(), "row", "rows");
    Some(format!("Left out {missing} of {rows} with a missing value; the first is row {first}."))
}
