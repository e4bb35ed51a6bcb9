//! Whether the bulk of a vector agrees with its null, which matters more than the rule.

use std::fmt;

use serde::Serialize;
use sparsebound_estimators::means::Spread;
use sparsebound_report::significant;

use crate::words::counted;

/// The centre and scale of the values that hold no signal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Null {
    /// Their centre.
    pub center: f64,
    /// Their standard deviation or, for t statistics, what the t distribution is stretched by.
    pub sigma: f64,
}

impl Null {
    pub(crate) const STANDARD: Self = Self { center: 0.0, sigma: 1.0 };
}

impl fmt::Display for Null {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "center {} and sigma {}", significant(self.center, 4), significant(self.sigma, 4))
    }
}

/// The outcome under another null, which is given when the two clearly disagree.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct OtherNull {
    /// That null.
    #[serde(flatten)]
    pub null: Null,
    /// How many picks it gives.
    pub count: usize,
}

/// The null that the median and the MAD give, and how far from another chance could put it.
#[derive(Clone, Copy)]
pub(crate) struct NullCheck {
    pub(crate) empirical: Null,
    root_count: f64,
}

impl NullCheck {
    /// `quartile` is the upper quartile of the null distribution at scale 1.
    pub(crate) fn new(spread: &Spread, quartile: f64, present: usize) -> Self {
        let empirical = Null { center: spread.median, sigma: spread.distance / quartile };
        Self { empirical, root_count: (present as f64).sqrt() }
    }

    /// By four standard errors of the median.
    pub(crate) fn is_off_center(&self, center: f64) -> bool {
        (self.empirical.center - center).abs() > self.empirical.sigma * (5.0 / self.root_count)
    }

    /// By four standard errors of the MAD of Gaussian noise.
    pub(crate) fn is_off_scale(&self, sigma: f64) -> bool {
        (self.empirical.sigma / sigma - 1.0).abs() > 4.7 / self.root_count
    }

    /// Says that the data disagree with the null that was used.
    pub(crate) fn disagreement(&self, other: Option<OtherNull>, picks: [&str; 2]) -> String {
        let outcome = match other {
            Some(other) => format!("would give {}", counted(other.count, picks[0], picks[1])),
            None => "cannot be used".to_owned(),
        };
        format!(
            "The bulk of the values does not fit the null that was used. By the median and the MAD \
             it has {}, and that null {outcome}. Dense signals also raise the MAD.",
            self.empirical
        )
    }
}
