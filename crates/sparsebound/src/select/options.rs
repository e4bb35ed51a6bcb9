//! What the user may ask of a selection.

use std::fmt;

use serde::{Deserialize, Serialize};
use sparsebound_core::{NoiseLevel, PenaltyWeight};

use super::SelectError;
use crate::regression::{check, check_effort};

/// How to select. Whatever is `None` is chosen to suit the data, and the notes say how.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// By default BIC, or EBIC when there are more than half as many columns as rows.
    pub criterion: Option<Criterion>,
    /// Which models to prove.
    pub models: Models,
    /// How many models to list, overall or of each size, by default 1.
    pub top: Option<usize>,
    /// The most terms in a model. By default there is no cap, or `n / ln p` when `p > n/2`,
    /// unless both `ridge` and `l0` are given.
    pub max_size: Option<usize>,
    /// The most columns in a model. By default a criterion takes at most `n/2`.
    pub max_columns: Option<usize>,
    /// The noise level, for Cp, minimax and the assessment. By default it is estimated.
    pub sigma: Option<NoiseLevel>,
    /// The weight `γ` of the minimax penalty, by default 2.1.
    pub gamma: Option<PenaltyWeight>,
    /// The weight `g` of EBIC's extra penalty, by default 1.
    pub ebic_gamma: Option<f64>,
    /// Adds this times `‖β‖²` to every RSS, with the columns centred and of length 1.
    pub ridge: f64,
    /// The charge for each term, in units of RSS, which makes the criterion [`Criterion::L0`].
    pub l0: Option<f64>,
    /// Seconds for the whole computation, by default 60. Infinity lifts the limit.
    pub time_limit: Option<f64>,
    /// Stop a search once its gap is this small. The default, 0, asks for a proof.
    pub gap: f64,
    /// Cross-validate the whole selection with this many folds. Under [`Criterion::Cv`], which has
    /// 10 by default, they also choose the size. A data set's own folds act in the same way.
    pub folds: Option<usize>,
    /// Repeat the whole selection on this many responses drawn from the selected model.
    pub assess: Option<usize>,
    /// Also search the sizes around the selected one, briefly, so that a plot has them to show.
    pub survey: bool,
    /// The seed of the folds and of the assessment.
    pub seed: u64,
}

impl Options {
    /// A ridge and a charge state the whole problem, and a default cap would solve another.
    pub(super) fn needs_no_cap(&self) -> bool {
        self.ridge > 0.0 && self.l0.is_some()
    }

    /// Whether they ask for one search, for the best model overall or of each size, with no folds
    /// and no repeats. A data set's own folds may still add some.
    pub fn is_one_search(&self) -> bool {
        let has_folds = self.folds.is_some() || self.criterion == Some(Criterion::Cv);
        !has_folds && self.assess.is_none() && self.top.is_none()
    }

    /// Checks what can be checked without data, so that a long file is not read in vain.
    ///
    /// # Errors
    /// If an option is outside its range, or two do not go together.
    pub fn check(&self) -> Result<(), SelectError> {
        check_effort(self.time_limit, self.assess)?;
        check("the gap", "at least 0 and below 1", Some(self.gap), |g| (0.0..1.0).contains(&g))?;
        let finite = 0.0..f64::INFINITY;
        let weights = 0.0..=sparsebound_estimators::subset::Criterion::MAX_EBIC_GAMMA;
        check("EBIC's gamma", "from 0 to 1e6", self.ebic_gamma, |g| weights.contains(&g))?;
        check("the ridge", "finite and at least 0", Some(self.ridge), |l| finite.contains(&l))?;
        // Above this, the charge for a model's terms could overflow.
        check("the l0 charge", "from 0 to 1e300", self.l0, |c| (0.0..=1e300).contains(&c))?;
        let is_sized = self.models != Models::Best || self.max_size.is_some();
        match self.criterion.unwrap_or(Criterion::L0) {
            Criterion::L0 if self.ridge > 0.0 && self.l0.is_none() && !is_sized => {
                Err(SelectError::RidgeAlone)
            }
            Criterion::L0 => Ok(()),
            other if self.l0.is_some() => Err(SelectError::TwoCriteria(other.name())),
            other if self.ridge > 0.0 && other != Criterion::Cv => {
                Err(SelectError::RidgeUnder(other.name()))
            }
            _ => Ok(()),
        }
    }
}

/// What makes one model better than another. The [module](super) gives the formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Criterion {
    /// Schwarz's Bayesian information criterion.
    Bic,
    /// Akaike's information criterion.
    Aic,
    /// Extended BIC, which also charges for the number of models of each size.
    Ebic,
    /// Mallows' Cp.
    Cp,
    /// Song and Cheng's penalty (4.1).
    Minimax,
    /// Cross-validation, with the search repeated inside each fold.
    Cv,
    /// The RSS plus any ridge penalty and any charge for each term. Giving either chooses it.
    #[cfg_attr(feature = "clap", value(skip))]
    #[serde(skip_deserializing)]
    L0,
}

impl Criterion {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Bic => "BIC",
            Self::Aic => "AIC",
            Self::Ebic => "EBIC",
            Self::Cp => "Cp",
            Self::Minimax => "minimax score",
            Self::Cv => "CV error",
            Self::L0 => "penalised RSS",
        }
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Which models to prove.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Models {
    /// The one best under the criterion.
    #[default]
    Best,
    /// The one with the lowest RSS among those with this many terms.
    OfSize(usize),
    /// The best under the criterion, and the lowest RSS of each size.
    OfEachSize,
}
