//! The nulls of one replicate, fixed by a key and worked out only as far as they are asked for.

use std::ops::ControlFlow;

use rand::SeedableRng;

use crate::Stream;
use crate::binomial::{binomial, rising_exponentials};

/// The first band holds at most this many nulls, on average.
const FIRST_BAND: u64 = 8;
/// A band with more nulls than this is halved before they are drawn.
const MOST_IN_A_LEAF: u64 = 128;
/// A band's name is its rung above these bits, and its path of halvings within them.
const PATH_BITS: u32 = 56;

/// Independent uniform values: each null's chance that noise would be as large as it is.
///
/// A ladder of bands, each twice as wide as the last, covers 0 to 1. Every band is halved, or drawn
/// from, with a stream of its own, so no answer depends on what else was asked.
#[derive(Clone, Debug)]
pub(crate) struct Nulls {
    total: u64,
    key: u64,
    ladder: Vec<Band>,
    climber: Stream,
}

/// The nulls whose chances are between `low` and `high`.
#[derive(Clone, Copy, Debug)]
struct Band {
    rung: u64,
    /// A one, then a bit for each halving.
    path: u64,
    low: f64,
    high: f64,
    /// How many nulls have lower chances.
    before: u64,
    count: u64,
}

impl Default for Nulls {
    fn default() -> Self {
        Self { total: 0, key: 0, ladder: Vec::new(), climber: Stream::seed_from_u64(0) }
    }
}

impl Nulls {
    pub(crate) fn renew(&mut self, total: u64, key: u64) {
        (self.total, self.key, self.climber) = (total, key, Stream::seed_from_u64(key));
        self.ladder.clear();
    }

    /// A bound on the number of chances up to `chance`. If that number is under `room`, the bound
    /// is no further from it than from `room`, or than one leaf.
    pub(crate) fn at_most(&mut self, chance: f64, room: u64) -> u64 {
        while self.ladder.last().is_none_or(|band| band.high < chance.min(1.0)) {
            self.climb();
        }
        let mut band = self.ladder[self.ladder.partition_point(|band| band.high < chance.min(1.0))];
        while !band.is_leaf() && (1..2 * band.count).contains(&room.saturating_sub(band.before)) {
            let [lower, upper] = self.halves(band);
            band = if chance <= lower.high { lower } else { upper };
        }
        band.before + band.count
    }

    /// Shows `take` the chances, least first, until it breaks.
    pub(crate) fn rising(&mut self, mut take: impl FnMut(f64) -> ControlFlow<()>) {
        for rung in 0.. {
            if rung == self.ladder.len() {
                self.climb();
            }
            let band = self.ladder[rung];
            if self.visit(band, &mut take).is_break() || band.before + band.count == self.total {
                return;
            }
        }
    }

    fn visit(&self, band: Band, take: &mut impl FnMut(f64) -> ControlFlow<()>) -> ControlFlow<()> {
        if !band.is_leaf() {
            return self.halves(band).into_iter().try_for_each(|half| self.visit(half, take));
        }
        rising_exponentials(&mut self.stream(band), band.count)
            .try_for_each(|time| take(band.low - (band.high - band.low) * (-time).exp_m1()))
    }

    fn climb(&mut self) {
        let first =
            || (0.0, (self.total.div_ceil(FIRST_BAND).next_power_of_two() as f64).recip(), 0);
        let next = |last: &Band| (last.high, 2.0 * last.high, last.before + last.count);
        let (low, high, before) = self.ladder.last().map_or_else(first, next);
        let count = binomial(&mut self.climber, self.total - before, (high - low) / (1.0 - low));
        let rung = self.ladder.len() as u64;
        self.ladder.push(Band { rung, path: 1, low, high, before, count });
    }

    fn halves(&self, band: Band) -> [Band; 2] {
        let (middle, path) = (band.low.midpoint(band.high), 2 * band.path);
        let count = binomial(&mut self.stream(band), band.count, 0.5);
        let before = band.before + count;
        [
            Band { path, high: middle, count, ..band },
            Band { path: path + 1, low: middle, before, count: band.count - count, ..band },
        ]
    }

    fn stream(&self, band: Band) -> Stream {
        Stream::seed_from_u64(self.key ^ (band.rung << PATH_BITS | band.path))
    }
}

impl Band {
    fn is_leaf(&self) -> bool {
        self.count <= MOST_IN_A_LEAF
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(nulls: &mut Nulls) -> Vec<f64> {
        let mut chances = Vec::new();
        nulls.rising(|chance| {
            chances.push(chance);
            ControlFlow::Continue(())
        });
        chances
    }

    #[test]
    fn chances_are_uniform_and_agree_with_the_counts_whichever_is_asked_first() {
        let mut nulls = Nulls::default();
        for total in [0, 1, 9, 1000, 200_000] {
            nulls.renew(total, 7 * total);
            let chances = all(&mut nulls);
            assert!(chances.len() as u64 == total && chances.is_sorted());
            let gap = |(rank, chance): (usize, &f64)| (chance - rank as f64 / total as f64).abs();
            let widest = chances.iter().enumerate().map(gap).fold(0.0, f64::max);
            assert!(widest * (total as f64).sqrt() < 2.5, "{total}: {widest}");

            nulls.renew(total, 7 * total);
            for chance in [0.9, 1.0, 0.3, 0.0, 0.01] {
                let count = chances.partition_point(|&drawn| drawn <= chance) as u64;
                let bound = nulls.at_most(chance, count + 1);
                assert!((count..=count + MOST_IN_A_LEAF).contains(&bound), "{bound}, {count}");
            }
            assert_eq!(all(&mut nulls), chances);
        }
    }
}
