//! How models of different sizes are compared.

use sparsebound_core::NoiseLevel;

use crate::regression::RegressionError;

/// A score to minimise. Below, `n` counts the rows, `p` the candidate terms, `k` the terms chosen
/// and `c` the coefficients fitted, the intercept included. EBIC and (4.1) leave forced terms out
/// of `p` and `k`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Criterion {
    /// `n ln(RSS/n) + 2c`.
    Aic,
    /// `n ln(RSS/n) + c ln n`.
    Bic,
    /// BIC `+ 2γ ln C(p, k)`.
    Ebic {
        /// The weight `γ ≥ 0` on the number of models of the size.
        gamma: f64,
    },
    /// Mallows' `RSS/σ² + 2c − n`.
    Cp {
        /// The noise level `σ`.
        sigma: NoiseLevel,
    },
    /// Song and Cheng's (4.1), `RSS/σ² + γ Σ_{i≤k} ln(p/i)`, plus 2 for each column of a term
    /// after its first.
    Minimax {
        /// The noise level `σ`.
        sigma: NoiseLevel,
        /// The penalty's weight `γ ≥ 0`; their theory needs `γ > 2`.
        gamma: f64,
    },
    /// `RSS + per_term · k`.
    L0 {
        /// The charge for a term, in units of RSS.
        per_term: f64,
    },
    /// `n ln(RSS/n) + per_column · c + per_term · k`.
    LogRss {
        /// The charge for a coefficient.
        per_column: f64,
        /// The further charge for a term.
        per_term: f64,
    },
}

/// How the RSS enters a score.
#[derive(Clone, Copy, Debug)]
pub(super) enum Misfit {
    /// `n ln(RSS/n)`.
    Logarithm { rows: f64 },
    /// `RSS/σ²`.
    Ratio { sigma: f64 },
}

/// What a criterion needs to know of a problem.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    pub(super) rows: usize,
    pub(super) intercept_columns: usize,
    pub(super) forced_terms: usize,
    pub(super) forced_columns: usize,
    pub(super) candidates: usize,
}

/// A criterion laid out for one problem.
#[derive(Clone, Debug)]
pub(super) struct Scoring {
    pub(super) misfit: Misfit,
    /// The penalty for each number of free terms, if each is one column.
    by_size: Vec<f64>,
    /// The penalty for each column of a term after its first.
    pub(super) per_extra_column: f64,
}

impl Criterion {
    /// The heaviest weight of EBIC's penalty. That penalty rises with the size and falls again, so
    /// a far heavier one would leave only rounding errors, or overflow.
    pub const MAX_EBIC_GAMMA: f64 = 1e6;

    pub(super) fn validate(self) -> Result<(), RegressionError> {
        let check = |name, value: f64| match value.is_finite() && value >= 0.0 {
            true => Ok(()),
            false => Err(RegressionError::InvalidPenalty { name, value }),
        };
        match self {
            Self::Aic | Self::Bic | Self::Cp { .. } => Ok(()),
            Self::Ebic { gamma } if gamma > Self::MAX_EBIC_GAMMA => {
                Err(RegressionError::HeavyEbic(gamma))
            }
            Self::Ebic { gamma } | Self::Minimax { gamma, .. } => check("gamma", gamma),
            Self::L0 { per_term } => check("charge per term", per_term),
            Self::LogRss { per_column, per_term } => {
                check("charge per column", per_column).and(check("charge per term", per_term))
            }
        }
    }

    /// Covers models of up to `largest` terms besides the forced.
    pub(super) fn scoring(self, counts: Counts, largest: usize) -> Scoring {
        let (n, p) = (counts.rows as f64, counts.candidates as f64);
        let misfit = match self {
            Self::Cp { sigma } | Self::Minimax { sigma, .. } => {
                Misfit::Ratio { sigma: sigma.get() }
            }
            Self::L0 { .. } => Misfit::Ratio { sigma: 1.0 },
            _ => Misfit::Logarithm { rows: n },
        };
        let per_column = match self {
            Self::Aic | Self::Cp { .. } | Self::Minimax { .. } => 2.0,
            Self::Bic | Self::Ebic { .. } => n.ln(),
            Self::L0 { .. } => 0.0,
            Self::LogRss { per_column, .. } => per_column,
        };
        let in_all_models = per_column * (counts.intercept_columns + counts.forced_columns) as f64;
        let mut by_size = vec![match self {
            Self::Aic | Self::Bic | Self::Ebic { .. } => in_all_models,
            Self::Cp { .. } => in_all_models - n,
            Self::Minimax { .. } => {
                per_column * (counts.forced_columns - counts.forced_terms) as f64
            }
            Self::L0 { per_term } | Self::LogRss { per_term, .. } => {
                in_all_models + per_term * counts.forced_terms as f64
            }
        }];
        for size in 1..=largest {
            let k = size as f64;
            let step = match self {
                Self::Aic | Self::Bic | Self::Cp { .. } => per_column,
                Self::Ebic { gamma } => per_column + gamma * (2.0 * ((p - k + 1.0) / k).ln()),
                Self::Minimax { gamma, .. } => gamma * (p / k).ln(),
                Self::L0 { per_term } | Self::LogRss { per_term, .. } => per_column + per_term,
            };
            by_size.push(by_size[size - 1] + step);
        }
        Scoring { misfit, by_size, per_extra_column: per_column }
    }
}

impl Scoring {
    pub(super) fn penalty(&self, size: usize, extra_columns: usize) -> f64 {
        self.by_size[size] + self.per_extra_column * extra_columns as f64
    }

    /// The least score of a model whose RSS is at most `gap` short of equalling the score `best`.
    pub(super) fn least_score(&self, best: f64, gap: f64) -> f64 {
        match self.misfit {
            Misfit::Logarithm { rows } => best + rows * (-gap).ln_1p(),
            Misfit::Ratio { .. } => best - gap * (best - self.penalty(0, 0)),
        }
    }

    /// The same order of models, for an RSS measured in units of `unit²`.
    pub(super) fn in_units_of(mut self, unit: f64) -> Self {
        if let Misfit::Ratio { sigma } = &mut self.misfit {
            // Beyond this no model beats the empty one, and the square would overflow.
            *sigma = (*sigma / unit).min(1e100);
        }
        self
    }
}

impl Misfit {
    pub(super) fn of(self, rss: f64) -> f64 {
        match self {
            Self::Logarithm { rows } => rows * (rss.ln() - rows.ln()),
            Self::Ratio { sigma } => rss / sigma / sigma,
        }
    }

    /// The RSS whose misfit exceeds that of `rss` by `allowance`.
    pub(super) fn raise(self, rss: f64, allowance: f64) -> f64 {
        match self {
            Self::Logarithm { rows } => rss * (allowance / rows).exp(),
            Self::Ratio { sigma } => rss + allowance * sigma * sigma,
        }
    }
}
