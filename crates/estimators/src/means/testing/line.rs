//! What a procedure asks of the p-value at each rank.

use pulp::Simd;
use sparsebound_core::{Cancel, Cancelled};

use super::probability::Probability;
use super::{Method, Procedure, Statistic};
use crate::means::vector::{Block, Key, Pass, Tally, ordered};

/// A procedure with its constants worked out. Ranks count from 1, for the smallest p-value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) procedure: Procedure,
    /// Storey's share of nulls, Benjamini and Yekutieli's harmonic number, or 1.
    pub(super) weight: f64,
}

impl Line {
    pub(super) fn new(
        procedure: Procedure,
        values: &[f64],
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        let Procedure { statistic, method, tests, .. } = procedure;
        let weight = match method {
            Method::BenjaminiHochberg | Method::Holm => 1.0,
            Method::BenjaminiYekutieli => harmonic(tests),
            Method::Storey => {
                let key = statistic.key();
                let half = least_key(statistic.key_near(0.5), |key| {
                    statistic.p_of_key(key) <= Probability::new(0.5)
                });
                let small = Reaching { key, cut: half, count: Tally::default() }
                    .over(values, cancel)?
                    .count
                    .total();
                let large = tests.saturating_sub(small as u64) as f64;
                (2.0 * (large + 1.0) / tests as f64).min(1.0)
            }
        };
        Ok(Self { procedure, weight })
    }

    /// What the p-value at `rank` is multiplied by. It falls with the rank.
    pub(super) fn factor(&self, rank: u64) -> f64 {
        let Procedure { method, tests, .. } = self.procedure;
        match method {
            Method::Holm => (tests.saturating_sub(rank) as f64) + 1.0,
            _ => self.weight * (tests as f64 / rank as f64),
        }
    }

    /// The least key that is on or under the line at `rank`.
    pub(super) fn threshold(&self, rank: u64) -> f64 {
        let Procedure { statistic, level, .. } = self.procedure;
        let (level, factor) = (Probability::new(level.get()), self.factor(rank.max(1)));
        least_key(statistic.key_near(level.get() / factor), |key| {
            // A p-value that is on the line in decimals, such as 0.015 = 3 × 0.05 / 10, may be
            // just over it in doubles. But rounding is no reason to pass one above the level.
            let p = statistic.p_of_key(key);
            let (roundings, may_pass) = match statistic {
                Statistic::LogP => (4.0 + key.abs().min(1e3), true),
                _ => (4.0, p <= level || factor < 1.0),
            };
            may_pass && p.times(factor) <= level.times(1.0 + roundings * f64::EPSILON)
        })
    }
}

/// Counts the keys that reach a cut.
struct Reaching {
    key: Key,
    cut: f64,
    count: Tally,
}

impl Pass for Reaching {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, block: &Block<'_, S>) {
        self.count.add(block.keys(self.key).at_least(self.cut));
    }
}

/// The least key that `passes`, by bisection on its bits, from a bracket grown around `guess`.
fn least_key(guess: f64, passes: impl Fn(f64) -> bool) -> f64 {
    let key = |position: i64| f64::from_bits(ordered(position) as u64);
    let [mut low, mut next, mut high] =
        [f64::NEG_INFINITY, guess, f64::INFINITY].map(|key| ordered(key.to_bits() as i64));
    let mut reach = 2_i64;
    while low + 1 < high {
        let probe = if low < next && next < high { next } else { low.midpoint(high) };
        (low, next, high) = if passes(key(probe)) {
            (low, probe.saturating_sub(reach), probe)
        } else {
            (probe, probe.saturating_add(reach), high)
        };
        reach = reach.saturating_mul(4);
    }
    key(high)
}

/// `1 + 1/2 + … + 1/count`.
fn harmonic(count: u64) -> f64 {
    if count < 256 {
        return (1..=count).rev().map(|term| (term as f64).recip()).sum();
    }
    let (ln, inverse) = ((count as f64).ln(), (count as f64).recip());
    let square = inverse * inverse;
    ln + std::f64::consts::EULER_GAMMA + inverse / 2.0 - square / 12.0 + square * square / 120.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_guess_changes_the_least_key() {
        let extremes = [f64::NEG_INFINITY, f64::INFINITY, f64::NAN, -f64::NAN];
        for least in [f64::MIN, -1e-310, 2.5, f64::INFINITY] {
            for guess in [least, least.next_down(), -least, 0.0, 1e300].into_iter().chain(extremes)
            {
                assert_eq!(least_key(guess, |key| key >= least), least, "from {guess}");
            }
        }
    }
}
