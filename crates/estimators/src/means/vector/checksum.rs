//! Telling whether a vector has changed, cheaply enough to ride on another pass.

use pulp::Simd;

use super::{Block, Pass};

/// Fletcher's two sums, by lanes, with the first rotated at each step. Without that, two changes of
/// sign would cancel.
///
/// Each step is a bijection of the first sum, so a change in one value always shows. Changes in
/// several must cancel in 128 bits. It depends on the CPU's registers, so it must not be stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(64))]
pub(crate) struct Checksum {
    first: [u64; 8],
    second: [u64; 8],
}

impl Pass for Checksum {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, block: &Block<'_, S>) {
        const TURN: u32 = 11;
        let (simd, Self { mut first, mut second }) = (block.simd, *self);
        let (firsts, seconds) =
            (S::as_mut_simd_u64s(&mut first).0, S::as_mut_simd_u64s(&mut second).0);
        for (index, &value) in S::as_simd_f64s(block.source).0.iter().enumerate() {
            let lane = index % firsts.len();
            let mut sum = [simd.add_u64s(firsts[lane], simd.transmute_u64s_f64s(value))];
            // Only 32-bit lanes can be shifted.
            for half in S::as_mut_simd_u32s(bytemuck::cast_slice_mut(&mut sum)).0 {
                *half = simd.or_u32s(
                    simd.wrapping_dyn_shl_u32s(*half, simd.splat_u32s(TURN)),
                    simd.wrapping_dyn_shr_u32s(*half, simd.splat_u32s(u32::BITS - TURN)),
                );
            }
            firsts[lane] = sum[0];
            seconds[lane] = simd.add_u64s(seconds[lane], sum[0]);
        }
        *self = Self { first, second };
    }
}
