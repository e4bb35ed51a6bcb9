//! What `denoise` is asked, and why it may refuse.

use std::str::FromStr;

use sparsebound_core::{Cancelled, InvalidParameter, LossPower, NoiseLevel, SignalStrength};
use sparsebound_estimators::means::{Rule, RuleError};

use crate::rules::{Known, OptionError, RuleName, Rules, Weights};
use crate::vector::Fault;

/// The value that most of the means have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Center {
    /// This one.
    Value(f64),
    /// The median of the data.
    Median,
}

impl Default for Center {
    fn default() -> Self {
        Self::Value(0.0)
    }
}

impl FromStr for Center {
    type Err = DenoiseError;

    fn from_str(text: &str) -> Result<Self, DenoiseError> {
        match text {
            "median" => Ok(Self::Median),
            _ => text.parse().map(Self::Value).map_err(|_| DenoiseError::Center(text.into())),
        }
    }
}

/// The rule and its null. An option that the rule does not use is an error.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// By default minimax.
    pub rule: RuleName,
    /// The standard deviation of the noise. By default `median |y − center| / 0.6745`. With
    /// standard errors it multiplies them, and is 1 by default.
    pub sigma: Option<f64>,
    /// By default 0.
    pub center: Center,
    /// For minimax, consistent, and slope with log weights. By default 2.1.
    pub gamma: Option<f64>,
    /// For bh, and slope with its weights. By default 0.05.
    pub level: Option<f64>,
    /// For hard, soft, mcp and scad. By default `σ √(2 ln p)`. Like `a` and given weights, it is
    /// in the data's units, or in standard errors if there are any.
    pub threshold: Option<f64>,
    /// For mcp and scad. By default 3 and 3.7.
    pub concavity: Option<f64>,
    /// The number of signals, which scaled, adaptive and top need.
    pub s: Option<u64>,
    /// Their least size, which scaled needs.
    pub a: Option<f64>,
    /// The power of the loss, for adaptive. By default 2.
    pub q: Option<f64>,
    /// The most values that minimax may keep. By default there is no cap.
    pub max_size: Option<u64>,
    /// For slope. By default Benjamini and Hochberg's.
    pub slope_weights: Option<Weights>,
    /// Whether rows with a NaN are left out, which is otherwise an error. They keep their places.
    pub drop_missing: bool,
}

/// Why there is no estimate.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DenoiseError {
    /// An option is outside its range, or would have no effect.
    #[error(transparent)]
    Option(#[from] OptionError),
    /// The rule needs this option, as the command spells it.
    #[error("the rule {0} needs {1}")]
    Needs(RuleName, &'static str),
    /// This is not a centre.
    #[error("the center must be a finite number or median, got {0:?}")]
    Center(String),
    /// A value cannot be used.
    #[error(transparent)]
    Value(Fault),
    /// A standard error cannot be used.
    #[error("among the standard errors, {0}")]
    StandardError(Fault),
    /// There are this many values and that many standard errors.
    #[error("there are {0} values, but {1} standard errors")]
    Lengths(usize, usize),
    /// There are no values, or all are missing.
    #[error("there are no values")]
    Empty,
    /// Over half of the values equal this centre.
    #[error("the estimate of sigma is zero, since over half of the values are {0}; give sigma")]
    SigmaIsZero(f64),
    /// The rule does not apply to this many values, or they are too far apart.
    #[error(transparent)]
    Rule(RuleError),
    /// It was asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<InvalidParameter> for DenoiseError {
    fn from(error: InvalidParameter) -> Self {
        Self::Option(error.into())
    }
}

impl From<RuleError> for DenoiseError {
    fn from(error: RuleError) -> Self {
        if let RuleError::Cancelled(cause) = error { cause.into() } else { Self::Rule(error) }
    }
}

impl Options {
    /// Checks all that can be checked without the data.
    ///
    /// # Errors
    /// If an option is missing, out of range or of no use to the rule.
    pub fn check(&self) -> Result<(), DenoiseError> {
        use RuleName::{Adaptive, Scaled, Top};
        if let Center::Value(center) = self.center
            && !center.is_finite()
        {
            return Err(DenoiseError::Center(center.to_string()));
        }
        for (option, is_given, users, is_used) in [
            ("--s", self.s.is_some(), "scaled, adaptive and top", &[Scaled, Adaptive, Top][..]),
            ("--a", self.a.is_some(), "scaled", &[Scaled]),
            ("--q", self.q.is_some(), "adaptive", &[Adaptive]),
        ] {
            match (is_given, is_used.contains(&self.rule)) {
                (true, false) => return Err(OptionError::Unused { option, users }.into()),
                (false, true) if option != "--q" => {
                    return Err(DenoiseError::Needs(self.rule, option));
                }
                _ => {}
            }
        }
        self.sigma.map(NoiseLevel::new).transpose()?;
        self.resolve(1, NoiseLevel::UNIT).map(drop)
    }

    /// The rule for `p` values.
    pub(super) fn resolve(&self, p: usize, noise: NoiseLevel) -> Result<Rule, DenoiseError> {
        let rules = Rules {
            name: vec![self.rule],
            gamma: self.gamma.into_iter().collect(),
            level: self.level.into_iter().collect(),
            threshold: self.threshold.into_iter().collect(),
            concavity: self.concavity,
            max_size: self.max_size,
            slope_weights: self.slope_weights.clone(),
            ..Rules::default()
        };
        let known = Known {
            p: p as u64,
            s: self.s.unwrap_or(0),
            a: SignalStrength::new(self.a.unwrap_or(0.0))?,
            noise,
            q: self.q.map_or(Ok(LossPower::SQUARED), LossPower::new)?,
        };
        Ok(rules.resolve(&known)?.swap_remove(0).1)
    }
}
