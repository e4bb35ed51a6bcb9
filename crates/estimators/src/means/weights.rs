//! Falling sequences of thresholds, for Benjamini-Hochberg and SLOPE.

use sparsebound_bounds::bh_threshold;
use sparsebound_core::{Level, NoiseLevel, PenaltyWeight, Sparsity};

use super::log_penalty::increment;
use super::rule::{RuleError, SlopeWeights};

#[derive(Clone, Debug)]
pub(super) enum Weights {
    Quantiles { p: u64, noise: NoiseLevel, level: Level },
    Logarithmic { p: u64, noise: NoiseLevel, gamma: PenaltyWeight },
    Given(Vec<f64>),
}

impl Weights {
    pub(super) fn new(
        weights: &SlopeWeights,
        p: u64,
        noise: NoiseLevel,
    ) -> Result<Self, RuleError> {
        Ok(match *weights {
            SlopeWeights::BenjaminiHochberg(level) => Self::Quantiles { p, noise, level },
            SlopeWeights::Logarithmic(gamma) => Self::Logarithmic { p, noise, gamma },
            SlopeWeights::Given(ref given) => {
                if given.len() as u64 != p {
                    let found = given.len();
                    return Err(RuleError::Length { what: "weights", expected: p, found });
                }
                let mut ceiling = f64::MAX;
                for (index, &value) in given.iter().enumerate() {
                    if !(0.0..=ceiling).contains(&value) {
                        return Err(RuleError::Weight { index, value });
                    }
                    ceiling = value;
                }
                Self::Given(given.clone())
            }
        })
    }

    /// The weight at `rank`, which is between 1 and `p`.
    pub(super) fn at(&self, rank: u64) -> f64 {
        match *self {
            Self::Quantiles { p, noise, level } => {
                // Taken in units of σ, where no rank from 1 to p can be refused.
                let rank = Sparsity::new(p, rank).ok();
                let quantile =
                    rank.and_then(|rank| bh_threshold(rank, NoiseLevel::UNIT, level).ok());
                noise.get() * quantile.expect("a rank between 1 and p")
            }
            Self::Logarithmic { p, noise, gamma } => {
                noise.get() * increment(gamma, p, (rank as f64).min(0.5 * p as f64)).sqrt()
            }
            Self::Given(ref given) => given[rank as usize - 1],
        }
    }
}

/// `Q⁻¹(level i / 2p)` for `i` from 1 to `p`.
pub(crate) fn bh_weights(level: Level, p: usize) -> Vec<f64> {
    let weights = Weights::Quantiles { p: p as u64, noise: NoiseLevel::UNIT, level };
    (1..=p as u64).map(|rank| weights.at(rank)).collect()
}
