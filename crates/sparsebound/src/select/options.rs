//! What the user may ask of a selection.

use std::fmt;

use serde::Serialize;
use sparsebound_core::{NoiseLevel, PenaltyWeight};

/// How to select. Whatever is `None` is chosen to suit the data, and the notes say how.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// By default BIC, or EBIC when there are more than half as many terms as rows.
    pub criterion: Option<Criterion>,
    /// Which models to prove.
    pub models: Models,
    /// The most terms in a model. By default there is no cap, or `n / ln p` when `p > n/2`.
    pub max_size: Option<usize>,
    /// The noise level, for Cp and minimax. By default it is estimated.
    pub sigma: Option<NoiseLevel>,
    /// The weight `γ` of the minimax penalty, by default 2.1.
    pub gamma: Option<PenaltyWeight>,
    /// The weight `g` of EBIC's extra penalty, by default 1.
    pub ebic_gamma: Option<f64>,
    /// Seconds for the whole computation, by default 60. Infinity lifts the limit.
    pub time_limit: Option<f64>,
}

/// What makes one model better than another. The [module](super) gives the formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bic => "BIC",
            Self::Aic => "AIC",
            Self::Ebic => "EBIC",
            Self::Cp => "Cp",
            Self::Minimax => "minimax score",
        })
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
