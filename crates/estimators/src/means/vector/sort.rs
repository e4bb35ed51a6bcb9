//! Sorting and selecting in place, in steps short enough to be cancelled.

use std::cmp::Reverse;

use sparsebound_core::{Cancel, Cancelled};

use super::{Key, sample};

/// The standard library sorts this many in a few hundredths of a second.
const AT_ONCE: usize = 1 << 20;

/// Sorts `keys`, which hold no NaN, with the largest first.
pub(crate) fn sort_falling(keys: &mut [f64], cancel: &Cancel) -> Result<(), Cancelled> {
    divide(keys, 0, 2 * usize::BITS, cancel, &|_, _| true, &|part, _| {
        let integers: &mut [i64] = bytemuck::must_cast_slice_mut(part);
        integers.iter_mut().for_each(|bits| *bits = ordered(*bits));
        integers.sort_unstable_by_key(|&bits| Reverse(bits));
        integers.iter_mut().for_each(|bits| *bits = ordered(*bits));
    })
}

/// The keys at two `ranks`, which are in order and count from 0 for the largest.
pub(crate) fn select_falling(
    keys: &mut [f64],
    ranks: [usize; 2],
    cancel: &Cancel,
) -> Result<[f64; 2], Cancelled> {
    let holds = |start, end| ranks.iter().any(|rank| (start..end).contains(rank));
    divide(keys, 0, 2 * usize::BITS, cancel, &holds, &|mut part, mut start| {
        for rank in ranks {
            if (start..start + part.len()).contains(&rank) {
                let order = |key: &f64| Reverse(ordered(key.to_bits() as i64));
                part = part.select_nth_unstable_by_key(rank - start, order).2;
                start = rank + 1;
            }
        }
    })?;
    Ok(ranks.map(|rank| keys[rank]))
}

/// Maps the bits of floats to integers in the same order, and back.
pub(crate) fn ordered(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// Quicksort's splits of `keys`, whose first has rank `start`, down to parts that are short enough
/// to `finish`. Ranges of ranks that are not `wanted` are left as they fall.
fn divide(
    keys: &mut [f64],
    start: usize,
    depth: u32,
    cancel: &Cancel,
    wanted: &dyn Fn(usize, usize) -> bool,
    finish: &dyn Fn(&mut [f64], usize),
) -> Result<(), Cancelled> {
    cancel.check()?;
    if !wanted(start, start + keys.len()) {
        return Ok(());
    } else if keys.len() <= AT_ONCE || depth == 0 {
        finish(keys, start);
        return Ok(());
    }
    let mut few = sample(keys, Key::VALUE, 255);
    few.sort_unstable_by(f64::total_cmp);
    let (middle, pivot) = (few.len() / 2, few[few.len() / 2]);
    let above = move_to_front(keys, cancel, |key| key > pivot)?;
    let is_common = few[middle - 1] == pivot || few[middle + 1] == pivot;
    let ties =
        if is_common { move_to_front(&mut keys[above..], cancel, |key| key == pivot)? } else { 0 };
    divide(&mut keys[..above], start, depth - 1, cancel, wanted, finish)?;
    divide(&mut keys[above + ties..], start + above + ties, depth - 1, cancel, wanted, finish)
}

/// Moves the keys that pass `test` to the front, with no branch on them, and counts them.
pub(crate) fn move_to_front(
    keys: &mut [f64],
    cancel: &Cancel,
    test: impl Fn(f64) -> bool,
) -> Result<usize, Cancelled> {
    let mut front = 0;
    for start in (0..keys.len()).step_by(AT_ONCE) {
        cancel.check()?;
        for place in start..keys.len().min(start + AT_ONCE) {
            let passes = test(keys[place]);
            keys.swap(front, place);
            front += usize::from(passes);
        }
    }
    Ok(front)
}
