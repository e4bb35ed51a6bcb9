//! The rules whose threshold depends on the data, as they look to one more value.
//!
//! Given all the other values, each such rule keeps a value exactly when it clears a bar. Under
//! (4.1), for one, the bar is what the best set with a place for the value gives up against the
//! best set without it.

use sparsebound_core::NoiseLevel;
use sparsebound_estimators::means::{PreparedRule, Rule};

use super::Result;

/// A price for each rank, which a value's score has to pay.
pub(super) struct Ladder {
    prices: Prices,
    p: u64,
    /// The most values that may be kept.
    pub(super) cap: u64,
    /// Whether the rule stops at the last value that pays, and not at the best total.
    pub(super) last_crossing: bool,
    /// Whether values that can pay the first price take no rank, as in (3.1).
    pub(super) frees: bool,
}

enum Prices {
    /// `γ ln(p/rank)`, for a squared magnitude.
    Logarithmic(f64),
    /// The rule's thresholds, for a magnitude.
    Thresholds(PreparedRule),
    Nothing,
}

/// The first few of a sorted list.
#[derive(Clone, Copy, Default)]
pub(super) struct Picks {
    pub(super) nulls: u64,
    pub(super) signals: u64,
}

/// What becomes of one more value.
pub(super) struct Entry {
    /// The magnitude above which it is kept.
    pub(super) bar: f64,
    /// The others that are kept if it is.
    pub(super) with: Picks,
    /// The others that are kept if it is not.
    pub(super) without: Picks,
}

impl Ladder {
    /// `None` for a rule with a fixed threshold.
    pub(super) fn new(rule: &Rule, p: u64) -> Result<Option<Self>> {
        let prepared = rule.prepare(p, NoiseLevel::UNIT)?;
        let (prices, cap) = match *rule {
            Rule::Minimax { gamma, cap } => (Prices::Logarithmic(gamma.get()), cap.unwrap_or(p)),
            Rule::Consistent { gamma } => (Prices::Logarithmic(gamma.get()), p),
            Rule::Top { s } => (Prices::Nothing, s),
            Rule::BenjaminiHochberg(_) | Rule::Slope(_) => (Prices::Thresholds(prepared), p),
            _ => return Ok(None),
        };
        let last_crossing = matches!(rule, Rule::BenjaminiHochberg(_));
        let frees = matches!(rule, Rule::Consistent { .. });
        Ok(Some(Self { prices, p, cap: cap.min(p), last_crossing, frees }))
    }

    pub(super) fn score(&self, magnitude: f64) -> f64 {
        if let Prices::Logarithmic(_) = self.prices { magnitude * magnitude } else { magnitude }
    }

    pub(super) fn magnitude(&self, score: f64) -> f64 {
        if let Prices::Logarithmic(_) = self.prices { score.sqrt() } else { score }
    }

    /// The price of the `place`-th pick after a `head` of values that can pay any price.
    pub(super) fn price(&self, head: f64, place: f64) -> f64 {
        let p = self.p as f64;
        let rank = (if self.frees { place } else { head + place }).clamp(1.0, p);
        match &self.prices {
            Prices::Logarithmic(gamma) => gamma * (p / rank).ln(),
            Prices::Thresholds(rule) => rule.threshold((rank + 0.5) as u64),
            Prices::Nothing => 0.0,
        }
    }

    /// The magnitude that just pays that price.
    pub(super) fn rung(&self, head: f64, place: f64) -> f64 {
        self.magnitude(self.price(head, place))
    }

    /// For `others`, which are falling scores and whether each is a null. There is at least one of
    /// the `prices`, and there are no places past the last.
    pub(super) fn entry(&self, others: impl Iterator<Item = (f64, bool)>, prices: &[f64]) -> Entry {
        let (mut seen, mut with, mut without) = <(Picks, Picks, Picks)>::default();
        let (mut gain, mut best, mut best_with) = (0.0, 0.0, -prices[0]);
        for (place, ((score, null), &price)) in others.zip(prices).enumerate() {
            seen.nulls += u64::from(null);
            seen.signals += u64::from(!null);
            let next = prices.get(place + 1).copied().unwrap_or(f64::INFINITY);
            if self.last_crossing {
                if score >= price {
                    without = seen;
                }
                if score >= next {
                    (with, best_with) = (seen, -next);
                }
                continue;
            }
            gain += score - price;
            if gain > best {
                (without, best) = (seen, gain);
            }
            if gain - next > best_with {
                (with, best_with) = (seen, gain - next);
            }
        }
        Entry { bar: self.magnitude(best - best_with), with, without }
    }
}
