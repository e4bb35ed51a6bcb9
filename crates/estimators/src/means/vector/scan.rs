//! One pass over a vector, block by block.
//!
//! All that a [`Pass`] calls must be inlined into it, or it is not compiled for the instruction set
//! that is picked at run time.

use pulp::{Simd, WithSimd};
use sparsebound_core::{Cancel, Cancelled};

use super::block::{Block, Key};

/// Work on each block of a vector. The last is filled up with NaN.
pub(crate) trait Pass: Sized {
    fn visit<S: Simd>(&mut self, block: &Block<'_, S>);

    fn over(self, values: &[f64], cancel: &Cancel) -> Result<Self, Cancelled> {
        pulp::Arch::new().dispatch(Scan { pass: self, values, cancel })
    }
}

impl Pass for () {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, _: &Block<'_, S>) {}
}

impl<A: Pass, B: Pass> Pass for (A, B) {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, block: &Block<'_, S>) {
        self.0.visit(block);
        self.1.visit(block);
    }
}

struct Scan<'a, P> {
    pass: P,
    values: &'a [f64],
    cancel: &'a Cancel,
}

impl<P: Pass> WithSimd for Scan<'_, P> {
    type Output = Result<P, Cancelled>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { mut pass, values, cancel } = self;
        let (blocks, rest) = values.as_chunks();
        let mut last = [[f64::NAN; 64]];
        last[0][..rest.len()].copy_from_slice(rest);
        for run in blocks.chunks(1 << 12).chain((!rest.is_empty()).then_some(&last[..])) {
            cancel.check()?;
            for source in run {
                fetch_ahead(source);
                pass.visit(&Block { simd, values: *source, source });
            }
        }
        Ok(pass)
    }
}

/// Asks for a later block. A visit is long enough to keep the CPU from looking that far itself.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(super) fn fetch_ahead(block: &[f64; 64]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        const AHEAD: usize = 1024;
        for line in 0..8 {
            let address = block.as_ptr().wrapping_add(AHEAD + 8 * line);
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
        }
    }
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
    pub(crate) fn push(&mut self, block: &[f64; 64], mut mask: u64, map: impl Fn(f64) -> f64) {
        /// Copied whether or not there are that many, since a branch on it could not be predicted.
        /// Four would be compiled to a gather instruction, which is slower.
        const AT_ONCE: usize = 3;
        const ROOM: usize = 64_usize.next_multiple_of(AT_ONCE);
        if self.room.len() < self.len + ROOM {
            self.grow();
        }
        let found = mask.count_ones() as usize;
        for slots in self.room[self.len..][..ROOM].as_chunks_mut::<AT_ONCE>().0 {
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
