//! What `fdr` is asked, and why it may refuse.

use serde::Serialize;
use sparsebound_core::{Cancelled, InvalidParameter, Level, StudentT, require};
use sparsebound_estimators::means::testing::{self, Tail, TestError};

use crate::vector::Fault;

/// What the values are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// p-values
    #[default]
    P,
    /// z-scores
    Z,
    /// t statistics, which need their degrees of freedom
    T,
    /// Natural logarithms of p-values
    LogP,
}

/// Which scores count against the null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    /// Those far from the center, on either side
    #[default]
    Two,
    /// Large ones
    Upper,
    /// Small ones
    Lower,
}

/// Where the null distribution of scores comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum NullChoice {
    /// The standard normal, or Student's t
    #[default]
    Theoretical,
    /// The same, moved to the median and stretched to the MAD about it
    Empirical,
}

/// How p-values are adjusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Benjamini-Hochberg, for independent or positively dependent tests
    #[default]
    Bh,
    /// Benjamini-Yekutieli, for any dependence
    By,
    /// Storey's, which gains power by estimating the share of nulls
    Storey,
    /// Holm's, which controls the chance of any false discovery
    Holm,
}

/// The statistic, its null and the procedure.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// By default p-values.
    pub kind: Kind,
    /// The degrees of freedom of t statistics.
    pub df: Option<f64>,
    /// For z-scores and t statistics. By default both sides.
    pub side: Option<Side>,
    /// For z-scores and t statistics.
    pub null: NullChoice,
    /// The false discovery rate or, for Holm, the family-wise error rate. By default 0.05.
    pub level: f64,
    /// By default Benjamini-Hochberg.
    pub method: Method,
    /// The number of tests, if it is more than the values present. The others count as `p = 1`.
    pub tests: Option<u64>,
    /// Whether rows with a NaN are left out, which is otherwise an error. They keep their places,
    /// and do not count as tests unless `tests` says so.
    pub drop_missing: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            kind: Kind::default(),
            df: None,
            side: None,
            null: NullChoice::default(),
            level: crate::rules::LEVEL,
            method: Method::default(),
            tests: None,
            drop_missing: false,
        }
    }
}

/// Why the values could not be tested.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FdrError {
    /// An option is outside its range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// The options do not go together; the reason is given.
    #[error("{0}")]
    Conflict(&'static str),
    /// A value cannot be used.
    #[error(transparent)]
    Value(Fault),
    /// There are no values, or all are missing.
    #[error("there are no values")]
    Empty,
    /// The median distance from the median is this, which is no scale.
    #[error("there is no empirical null, since the MAD is {0}")]
    NoEmpiricalNull(f64),
    /// There are more values than tests, or they changed before they were adjusted.
    #[error(transparent)]
    Test(TestError),
    /// It was asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<TestError> for FdrError {
    fn from(error: TestError) -> Self {
        if let TestError::Cancelled(cause) = error { cause.into() } else { Self::Test(error) }
    }
}

impl Options {
    /// Checks all that can be checked without the data.
    ///
    /// # Errors
    /// If an option is missing, out of range or of no use for the kind of values.
    pub fn check(&self) -> Result<(), FdrError> {
        let is_empirical = self.null == NullChoice::Empirical;
        let conflicts = [
            (self.kind == Kind::T && self.df.is_none(), "t statistics need --df"),
            (self.kind != Kind::T && self.df.is_some(), "--df is only for t statistics"),
            (
                !self.is_score() && self.side.is_some(),
                "--side is only for z-scores and t statistics",
            ),
            (!self.is_score() && is_empirical, "an empirical null needs z-scores or t statistics"),
        ];
        if let Some((_, reason)) = conflicts.into_iter().find(|&(holds, _)| holds) {
            return Err(FdrError::Conflict(reason));
        }
        self.df.map(StudentT::new).transpose()?;
        // A smaller adjusted value is held as a logarithm, and would not compare exactly.
        let level = Level::new(self.level)?.get();
        Ok(require(level >= 1e-290, "the level", "at least 1e-290", level)?)
    }

    pub(super) fn is_score(&self) -> bool {
        matches!(self.kind, Kind::Z | Kind::T)
    }
}

impl From<Side> for Tail {
    fn from(side: Side) -> Self {
        match side {
            Side::Two => Self::Both,
            Side::Upper => Self::Upper,
            Side::Lower => Self::Lower,
        }
    }
}

impl From<Method> for testing::Method {
    fn from(method: Method) -> Self {
        match method {
            Method::Bh => Self::BenjaminiHochberg,
            Method::By => Self::BenjaminiYekutieli,
            Method::Storey => Self::Storey,
            Method::Holm => Self::Holm,
        }
    }
}
