//! Sorting a few thousand keys, and putting what they become back in their places.

use super::SHIFT;

/// Keys that are spread about evenly nearly give their own ranks. A radix sort on their places in
/// a fine grid leaves little for insertion to do, and takes no branch that depends on them.
#[derive(Default)]
pub(super) struct Sorter {
    /// For each key, its cell in the grid above its place.
    items: Vec<u64>,
    spare: Vec<u64>,
    starts: Vec<u32>,
}

fn cell(item: u64) -> usize {
    (item >> u32::BITS) as usize
}

fn place(item: u64) -> usize {
    item as u32 as usize
}

impl Sorter {
    /// Has `rewrite` replace `keys`, which hold no NaN, seeing them with the largest first.
    pub(super) fn rewrite(&mut self, keys: &mut [f64], rewrite: impl FnOnce(&mut [f64])) {
        self.sort_by_cell(keys);
        let (items, sorted) = (&mut self.items, bytemuck::must_cast_slice_mut(&mut self.spare));
        sort_within_cells(keys, items, sorted);
        rewrite(sorted);
        items.iter().zip(sorted).for_each(|(&item, value)| keys[place(item)] = *value);
    }

    fn sort_by_cell(&mut self, keys: &[f64]) {
        let Self { items, spare, starts } = self;
        // Two digits make about a hundred cells for each key.
        let bits = (keys.len().max(1).ilog2() / 2 + 4).min(15);
        let (radix, last) = (1_usize << bits, f64::from((1_u32 << (2 * bits)) - 1));
        let [high, low] = extremes(keys);
        let scale = last / (high - low);
        let item = |(place, key): (usize, &f64)| {
            let position = (high - key) * scale;
            let position = if position < last { position } else { last };
            (position + SHIFT).to_bits() << u32::BITS | place as u64
        };
        items.clear();
        items.extend(keys.iter().enumerate().map(item));

        let digits = |item: u64| [cell(item) & (radix - 1), radix + (cell(item) >> bits)];
        starts.clear();
        starts.resize(2 * radix, 0);
        items.iter().flat_map(|&item| digits(item)).for_each(|digit| starts[digit] += 1);
        spare.resize(items.len(), 0);
        for pass in 0..2 {
            let counts = &mut starts[pass * radix..][..radix];
            counts.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
            for &item in &*items {
                let next = &mut starts[digits(item)[pass]];
                spare[*next as usize] = item;
                *next += 1;
            }
            std::mem::swap(items, spare);
        }
    }
}

fn sort_within_cells(keys: &[f64], items: &mut [u64], sorted: &mut [f64]) {
    /// A cell with twice this many keys is too slow to sort by insertion.
    const CROWD: usize = 16;
    if items.chunks_exact(CROWD).any(|some| cell(some[0]) == cell(some[CROWD - 1])) {
        for crowd in items.chunk_by_mut(|&a, &b| cell(a) == cell(b)) {
            crowd.sort_unstable_by(|&a, &b| keys[place(b)].total_cmp(&keys[place(a)]));
        }
    }
    sorted.iter_mut().zip(&*items).for_each(|(key, &item)| *key = keys[place(item)]);
    for next in 1..sorted.len() {
        let mut at = next;
        while at > 0 && sorted[at - 1] < sorted[at] {
            sorted.swap(at - 1, at);
            items.swap(at - 1, at);
            at -= 1;
        }
    }
}

/// The largest and the smallest. They are kept by lanes, so that no comparison waits for the last.
fn extremes(keys: &[f64]) -> [f64; 2] {
    let (mut highs, mut lows) = ([f64::MIN; 8], [f64::MAX; 8]);
    let mut widen = |some: &[f64]| {
        for ((high, low), &key) in highs.iter_mut().zip(&mut lows).zip(some) {
            *high = if key > *high { key } else { *high };
            *low = if key < *low { key } else { *low };
        }
    };
    let (eights, rest) = keys.as_chunks::<8>();
    eights.iter().for_each(|some| widen(some));
    widen(rest);
    [highs.into_iter().fold(f64::MIN, f64::max), lows.into_iter().fold(f64::MAX, f64::min)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_of_any_spread_are_sorted_and_put_back() {
        let shapes: [fn(f64) -> f64; 6] = [
            |u| u,
            |u| (8.0 * u).round(),
            |u| (1400.0 * (u - 0.5)).exp(),
            |u| f64::MAX * (2.0 * u - 1.0),
            |u| if u < 0.1 { f64::INFINITY } else { u },
            |u| u * 1e-320,
        ];
        let mut sorter = Sorter::default();
        for length in [5000, 0, 1, 2, 40] {
            for shape in shapes {
                let even = (0..length).map(|place| (f64::from(place) * 0.618_034).fract());
                let given = Vec::from_iter(even.map(shape));
                let mut keys = given.clone();
                sorter.rewrite(&mut keys, |sorted| {
                    assert!(sorted.is_sorted_by(|a, b| a >= b));
                    sorted.iter_mut().for_each(|key| *key = -*key);
                });
                assert_eq!(keys, Vec::from_iter(given.iter().map(|key| -key)));
            }
        }
    }
}
