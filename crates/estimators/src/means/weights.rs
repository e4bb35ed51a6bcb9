//! Falling sequences of thresholds, and the two steps that use one: Benjamini-Hochberg and SLOPE.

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

    /// The last rank whose magnitude reaches its weight, or 0.
    pub(super) fn last_crossing(&self, sorted: &[f64]) -> usize {
        let mut rank = sorted.len();
        while rank > 0 {
            let weight = self.at(rank as u64);
            if sorted[rank - 1] >= weight {
                break;
            }
            rank = sorted[..rank].partition_point(|&magnitude| magnitude >= weight);
        }
        rank
    }

    /// Appends the positive part of the falling isotonic regression of `sorted − weights`.
    pub(super) fn fit_slope(&self, sorted: &[f64], fitted: &mut Vec<f64>) {
        // Terms past the last crossing are negative, and are never pooled with a positive block.
        let reach = self.last_crossing(sorted);
        sorted_prox(&sorted[..reach], |rank| self.at(rank as u64 + 1), fitted);
    }
}

/// `Q⁻¹(level i / 2p)` for `i` from 1 to `p`.
pub(crate) fn bh_weights(level: Level, p: usize) -> Vec<f64> {
    let weights = Weights::Quantiles { p: p as u64, noise: NoiseLevel::UNIT, level };
    (1..=p as u64).map(|rank| weights.at(rank)).collect()
}

/// Appends SLOPE's fit to falling magnitudes, as far as it is positive. Ranks count from 0.
pub(crate) fn sorted_prox(sorted: &[f64], weight: impl Fn(usize) -> f64, fitted: &mut Vec<f64>) {
    let mut blocks: Vec<(f64, usize)> = Vec::with_capacity(sorted.len());
    for (rank, magnitude) in sorted.iter().enumerate() {
        let (mut mean, mut count) = (magnitude - weight(rank), 1);
        while let Some((earlier, more)) = blocks.pop_if(|block| block.0 < mean) {
            let total = (count + more) as f64;
            mean = mean * (count as f64 / total) + earlier * (more as f64 / total);
            count += more;
        }
        blocks.push((mean, count));
    }
    for (mean, count) in blocks.into_iter().take_while(|block| block.0 > 0.0) {
        fitted.extend(std::iter::repeat_n(mean, count));
    }
}
