//! Dealing a study's blocks among shares.

use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::SimulateError;
use super::extent::block;

/// One of several shares of a study's work. It parses from `I/N`, with `I` from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    /// The most shares that a study may have.
    pub const MOST: u64 = 100_000;
    pub(super) const WHOLE: Self = Self { index: 0, count: 1 };

    /// Share `index` of `count`.
    ///
    /// # Errors
    /// Unless `index < count ≤` [`MOST`](Self::MOST).
    pub fn new(index: u64, count: u64) -> Result<Self, SimulateError> {
        let reason = match count {
            1..=Self::MOST if index < count => return Ok(Self { index, count }),
            1..=Self::MOST => {
                format!("shares count from 0, so the last of {count} is {}", count - 1)
            }
            _ => format!("the number of shares must be from 1 to {}, got {count}", Self::MOST),
        };
        Err(SimulateError::invalid(reason))
    }

    /// Which share it is, from 0.
    pub fn index(self) -> u64 {
        self.index
    }

    /// How many there are.
    pub fn count(self) -> u64 {
        self.count
    }
}

impl FromStr for Shard {
    type Err = SimulateError;

    fn from_str(text: &str) -> Result<Self, SimulateError> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        let (index, count) = numbers.ok_or_else(|| {
            SimulateError::invalid(format!("expected I/N, such as 0/4, got {text:?}"))
        })?;
        Self::new(index, count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Serialize for Shard {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Every share gets an equal run of each setting's blocks, so that a wrong cost unbalances nothing.
/// The blocks left over are dealt round the shares, costliest first.
pub(super) struct Deal {
    shares: u64,
    replicates: u64,
    /// For each setting, the size of its blocks and the share that gets the first left over.
    settings: Vec<(u64, u64)>,
}

impl Deal {
    pub(super) fn new(shares: u64, replicates: u64, costs: &[u64]) -> Self {
        let mut settings: Vec<_> = costs.iter().map(|&cost| (block(replicates, cost), 0)).collect();
        let mut order: Vec<usize> = (0..costs.len()).collect();
        order.sort_by_key(|&setting| Reverse(costs[setting].saturating_mul(settings[setting].0)));
        let mut next = 0;
        for setting in order {
            settings[setting].1 = next;
            next = (next + replicates.div_ceil(settings[setting].0)) % shares;
        }
        Self { shares, replicates, settings }
    }

    /// The replicates of `setting` that fall to `share`.
    pub(super) fn replicates(&self, setting: usize, share: u64) -> Range<u64> {
        let (size, first) = self.settings[setting];
        let blocks = self.replicates.div_ceil(size);
        let (each, left_over) = (blocks / self.shares, blocks % self.shares);
        let wrapped = (first + left_over).saturating_sub(self.shares);
        let start = |share: u64| {
            let extra = share.saturating_sub(first).min(left_over) + share.min(wrapped);
            ((share * each + extra) * size).min(self.replicates)
        };
        start(share)..start(share + 1)
    }
}

/// Rising numbers in short, as `0-3,7`.
pub fn share_list(shares: &[u64]) -> String {
    let runs = shares.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        short => short.iter().map(u64::to_string).collect::<Vec<_>>().join(","),
    });
    runs.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_cover_every_replicate_once_and_differ_by_at_most_two_blocks() {
        let costs = [300, 9_000_000_000, 5_000, 2_000_000_000, 70_000_000, 2_000_000_000, 1];
        for replicates in [1, 3, 100, 1001, 123_456_789] {
            for shares in [1, 2, 7, 500] {
                let deal = Deal::new(shares, replicates, &costs);
                let mut loads = vec![0; shares as usize];
                for (setting, cost) in costs.into_iter().enumerate() {
                    let mut end = 0;
                    for share in 0..shares {
                        let range = deal.replicates(setting, share);
                        assert_eq!(range.start, std::mem::replace(&mut end, range.end));
                        loads[share as usize] += (range.end - range.start) * cost;
                    }
                    assert_eq!(end, replicates);
                }
                let spread = loads.iter().max().unwrap() - loads.iter().min().unwrap();
                assert!(spread <= 2 * 9_000_000_000, "{replicates} in {shares}: {spread}");
            }
        }
    }

    #[test]
    fn lists_are_short() {
        assert_eq!(share_list(&[0, 1, 2, 3, 5, 7, 8]), "0-3,5,7,8");
    }
}
