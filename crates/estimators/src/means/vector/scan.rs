//! One pass over a vector, in blocks that the compiler turns into vector instructions.
//!
//! A closure that is given to [`scan`] must be marked `#[inline(always)]`, or it is not compiled
//! for the instruction set that is picked at run time.

use sparsebound_core::{Cancel, Cancelled};

/// As many values as a word has bits.
pub(crate) type Block = [f64; 64];

/// How a value is ranked: the larger its key, the more it stands out. The key of NaN is NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Key {
    center: f64,
    keep: u64,
    flip: u64,
}

impl Key {
    const SIGN: u64 = 1 << 63;
    pub(crate) const VALUE: Self = Self { center: 0.0, keep: !0, flip: 0 };
    pub(crate) const NEGATED: Self = Self { flip: Self::SIGN, ..Self::VALUE };

    pub(crate) fn distance_from(center: f64) -> Self {
        Self { center, keep: !Self::SIGN, flip: 0 }
    }

    #[inline(always)]
    pub(crate) fn of(self, value: f64) -> f64 {
        f64::from_bits((value - self.center).to_bits() & self.keep ^ self.flip)
    }
}

/// Folds the blocks of `values` into `state`. The last is filled up with NaN.
#[inline(always)]
pub(crate) fn scan<S>(
    values: &[f64],
    cancel: &Cancel,
    state: S,
    visit: impl Fn(&mut S, &Block),
) -> Result<S, Cancelled> {
    let (blocks, rest) = values.as_chunks();
    let mut last = [[f64::NAN; 64]];
    last[0][..rest.len()].copy_from_slice(rest);
    pulp::Arch::new().dispatch(
        #[inline(always)]
        move || {
            let mut state = state;
            for run in blocks.chunks(1 << 12).chain((!rest.is_empty()).then_some(&last[..])) {
                cancel.check()?;
                for block in run {
                    visit(&mut state, block);
                }
            }
            Ok(state)
        },
    )
}

/// A bit for each value that passes `test`.
#[inline(always)]
pub(crate) fn mask(block: &Block, test: impl Fn(f64) -> bool) -> u64 {
    let mut mask = 0;
    for (bit, &value) in block.iter().enumerate() {
        mask |= u64::from(test(value)) << bit;
    }
    mask
}

/// How many values pass `test`.
#[inline(always)]
pub(crate) fn count(block: &Block, test: impl Fn(f64) -> bool) -> usize {
    let mut count = 0;
    for &value in block {
        count += usize::from(test(value));
    }
    count
}

/// Values picked out of blocks.
#[derive(Default)]
pub(crate) struct Gathered {
    room: Vec<f64>,
    len: usize,
}

impl Gathered {
    /// Adds what `map` makes of the values at the bits of `mask`.
    #[inline(always)]
    pub(crate) fn push(&mut self, block: &Block, mut mask: u64, map: impl Fn(f64) -> f64) {
        /// Copied whether or not there are that many, since a branch on it could not be predicted.
        const AT_ONCE: usize = 4;
        if self.room.len() < self.len + block.len() {
            self.grow();
        }
        let found = mask.count_ones() as usize;
        for slots in self.room[self.len..][..block.len()].as_chunks_mut::<AT_ONCE>().0 {
            for slot in slots {
                *slot = map(block[mask.trailing_zeros() as usize % block.len()]);
                mask &= mask.wrapping_sub(1);
            }
            if mask == 0 {
                break;
            }
        }
        self.len += found;
    }

    #[cold]
    fn grow(&mut self) {
        self.room.resize(self.len + 512, 0.0);
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn into_vec(mut self) -> Vec<f64> {
        self.room.truncate(self.len);
        self.room
    }
}

/// The keys of about `size` values, one from each stretch, less any that are missing. Samples only
/// guide the work: no result depends on them.
pub(crate) fn sample(values: &[f64], key: Key, size: usize) -> Vec<f64> {
    /// 2⁶⁴ over the golden ratio, whose multiples fall in step with no period in the data.
    const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;
    let pick = |(index, stretch): (u64, &[f64])| {
        let share = u128::from(index.wrapping_mul(STRIDE));
        key.of(stretch[((share * stretch.len() as u128) >> 64) as usize])
    };
    let mut keys: Vec<f64> = (0..).zip(values.chunks(values.len() / size + 1)).map(pick).collect();
    keys.retain(|key| !key.is_nan());
    keys
}
