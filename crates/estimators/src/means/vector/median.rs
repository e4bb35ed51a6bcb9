//! Exact order statistics in one pass: a sample brackets them, and only the bracket is copied.

use pulp::Simd;
use sparsebound_core::{Cancel, Cancelled};

use super::sort::select_falling;
use super::{Block, Gathered, Key, Pass, Tally, sample};

/// The median of the keys of the `present` values that are not NaN, of which there must be some.
pub(crate) fn median_of(
    values: &[f64],
    key: Key,
    present: usize,
    cancel: &Cancel,
) -> Result<f64, Cancelled> {
    let ranks = [present.saturating_sub(1) / 2, present / 2];
    order_statistics(values, key, present, ranks, cancel).map(|[high, low]| high.midpoint(low))
}

/// The keys at two equal or adjacent `ranks`, from 0 for the largest, among `present` keys.
pub(crate) fn order_statistics(
    values: &[f64],
    key: Key,
    present: usize,
    ranks: [usize; 2],
    cancel: &Cancel,
) -> Result<[f64; 2], Cancelled> {
    let [mut high, mut low] = bracket(values, key, ranks[0] as f64 / present as f64, cancel)?;
    loop {
        let pass =
            Bracket { key, high, low, counts: [Tally::default(); 3], inside: Gathered::default() };
        let Bracket { counts, inside, .. } = pass.over(values, cancel)?;
        let [above, from_high, from_low] = counts.map(Tally::total);
        if ranks[0] < above {
            high = f64::INFINITY;
        } else if ranks[1] >= from_low && low > f64::NEG_INFINITY {
            low = f64::NEG_INFINITY;
        } else {
            let mut inside = inside.into_vec();
            let places = ranks.map(|rank| rank.saturating_sub(from_high));
            if let Some(last) = inside.len().checked_sub(1) {
                select_falling(&mut inside, places.map(|place| place.min(last)), cancel)?;
            }
            let at = |rank: usize| {
                rank.checked_sub(from_high).map_or(high, |at| *inside.get(at).unwrap_or(&low))
            };
            return Ok(ranks.map(at));
        }
    }
}

/// Keys on the ends are counted and not copied, since ties could be most of the data.
struct Bracket {
    key: Key,
    high: f64,
    low: f64,
    /// How many keys are above `high`, at least `high`, and at least `low`.
    counts: [Tally; 3],
    inside: Gathered,
}

impl Pass for Bracket {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, block: &Block<'_, S>) {
        let keys = block.keys(self.key);
        self.counts[0].add(keys.above(self.high));
        self.counts[1].add(keys.at_least(self.high));
        self.counts[2].add(keys.at_least(self.low));
        self.inside.push(
            block.source,
            keys.above(self.low).and(keys.below(self.high)).bits(),
            |value| self.key.of(value),
        );
    }
}

/// Two keys that nearly always enclose the one with this `share` of the keys above it.
fn bracket(values: &[f64], key: Key, share: f64, cancel: &Cancel) -> Result<[f64; 2], Cancelled> {
    const DEVIATIONS: f64 = 3.5;
    // This balances the work on the sample with that on the bracket.
    let size = (values.len() as f64).powf(2.0 / 3.0) as usize / 2 + 1;
    let mut keys = sample(values, key, size);
    let Some(last) = keys.len().checked_sub(1) else {
        return Ok([f64::INFINITY, f64::NEG_INFINITY]);
    };
    let middle = share * keys.len() as f64;
    let margin = DEVIATIONS * (middle * (1.0 - share)).sqrt() + 2.0;
    let ranks = [(middle - margin) as usize, ((middle + margin) as usize).min(last)];
    let [high, low] = select_falling(&mut keys, ranks, cancel)?;
    Ok([
        if ranks[0] == 0 { f64::INFINITY } else { high },
        if ranks[1] == last { f64::NEG_INFINITY } else { low },
    ])
}
