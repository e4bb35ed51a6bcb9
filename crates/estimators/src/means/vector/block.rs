//! Comparing 64 values at a time, in whichever registers the CPU has.

use bytemuck::Zeroable;
use pulp::Simd;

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

    pub(crate) fn offset_from(center: f64) -> Self {
        Self { center, ..Self::VALUE }
    }

    pub(crate) fn distance_from(center: f64) -> Self {
        Self { center, keep: !Self::SIGN, flip: 0 }
    }

    #[inline(always)]
    pub(crate) fn of(self, value: f64) -> f64 {
        f64::from_bits((value - self.center).to_bits() & self.keep ^ self.flip)
    }
}

/// As many values as a word has bits. A comparison with NaN is false.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a, S> {
    pub(super) simd: S,
    /// What is compared: the values or their keys, which stay in registers.
    pub(super) values: [f64; 64],
    /// The values, where they lie in the vector.
    pub(crate) source: &'a [f64; 64],
}

macro_rules! comparison {
    ($name:ident, $instruction:ident) => {
        #[inline(always)]
        pub(crate) fn $name(&self, limit: f64) -> Outcome<S, impl Masks<S>> {
            let simd = self.simd;
            Outcome::new(
                simd,
                #[inline(always)]
                move |index| {
                    let register = S::as_simd_f64s(&self.values).0[index];
                    simd.$instruction(register, simd.splat_f64s(limit))
                },
            )
        }
    };
}

impl<S: Simd> Block<'_, S> {
    comparison!(above, greater_than_f64s);
    comparison!(at_least, greater_than_or_equal_f64s);
    comparison!(below, less_than_f64s);
    comparison!(at_most, less_than_or_equal_f64s);

    #[inline(always)]
    pub(crate) fn keys(&self, key: Key) -> Self {
        let (simd, mut keys) = (self.simd, *self);
        for register in S::as_mut_simd_f64s(&mut keys.values).0 {
            let moved = simd.sub_f64s(*register, simd.splat_f64s(key.center));
            let kept = simd.and_f64s(moved, simd.splat_f64s(f64::from_bits(key.keep)));
            *register = simd.xor_f64s(kept, simd.splat_f64s(f64::from_bits(key.flip)));
        }
        keys
    }

    /// The values again, in place of their keys.
    #[inline(always)]
    pub(crate) fn unkeyed(&self) -> Self {
        Self { values: *self.source, ..*self }
    }

    /// Adds to `sums` the squares of the values below `ceiling`, each scaled first.
    #[inline(always)]
    pub(crate) fn add_squares(&self, ceiling: f64, scale: f64, sums: &mut [f64; 32]) {
        let (simd, sums) = (self.simd, S::as_mut_simd_f64s(sums).0);
        for (index, &value) in S::as_simd_f64s(&self.values).0.iter().enumerate() {
            let is_below = simd.less_than_f64s(value, simd.splat_f64s(ceiling));
            let scaled = simd.mul_f64s(value, simd.splat_f64s(scale));
            let z = simd.select_f64s(is_below, scaled, simd.splat_f64s(0.0));
            let sum = &mut sums[index % sums.len()];
            *sum = simd.mul_add_e_f64s(z, z, *sum);
        }
    }
}

/// The mask for each register, by its index.
pub(crate) trait Masks<S: Simd>: Fn(usize) -> S::m64s + Copy {}

impl<S: Simd, F: Fn(usize) -> S::m64s + Copy> Masks<S> for F {}

/// Which values of a block pass a test. A mask is made only as it is used, since a CPU has too few
/// mask registers for a whole block.
#[derive(Clone, Copy)]
pub(crate) struct Outcome<S, M> {
    simd: S,
    mask: M,
}

macro_rules! combination {
    ($name:ident, $instruction:ident) => {
        #[inline(always)]
        pub(crate) fn $name(self, other: Outcome<S, impl Masks<S>>) -> Outcome<S, impl Masks<S>> {
            Outcome::new(
                self.simd,
                #[inline(always)]
                move |index| self.simd.$instruction((self.mask)(index), (other.mask)(index)),
            )
        }
    };
}

impl<S: Simd, M: Masks<S>> Outcome<S, M> {
    const REGISTERS: usize = 64 * size_of::<f64>() / size_of::<S::f64s>();

    #[inline(always)]
    fn new(simd: S, mask: M) -> Self {
        Self { simd, mask }
    }

    combination!(and, and_m64s);
    combination!(or, or_m64s);

    /// A bit for each value.
    #[inline(always)]
    pub(crate) fn bits(self) -> u64 {
        let (simd, mut masks) = (self.simd, [Zeroable::zeroed(); 64]);
        let masks = &mut masks[..Self::REGISTERS];
        for (index, mask) in masks.iter_mut().enumerate() {
            *mask = (self.mask)(index);
        }
        // With AVX-512 the masks are that already.
        if let Ok(bytes) = bytemuck::cast_slice(masks).try_into() {
            return u64::from_le_bytes(bytes);
        }
        let powers: &[u64; 64] = &const {
            let (mut powers, mut bit) = ([0; 64], 0);
            while bit < 64 {
                powers[bit] = 1 << bit;
                bit += 1;
            }
            powers
        };
        let mut lanes = simd.splat_u64s(0);
        for (&mask, &powers) in masks.iter().zip(S::as_simd_u64s(powers).0) {
            lanes = simd.select_u64s(mask, simd.or_u64s(lanes, powers), lanes);
        }
        bytemuck::cast_slice::<_, u64>(&[lanes]).iter().fold(0, |bits, lane| bits | lane)
    }
}

/// A count of values that passed, kept by lanes.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Tally {
    lanes: [u64; 8],
    /// Hidden from the compiler, which would turn one masked addition into two instructions.
    one: u64,
}

impl Default for Tally {
    fn default() -> Self {
        Self { lanes: [0; 8], one: std::hint::black_box(1) }
    }
}

impl Tally {
    #[inline(always)]
    pub(crate) fn add<S: Simd, M: Masks<S>>(&mut self, Outcome { simd, mask }: Outcome<S, M>) {
        let (lanes, one) =
            (&mut S::as_mut_simd_u64s(&mut self.lanes).0[0], simd.splat_u64s(self.one));
        let mut found = simd.splat_u64s(0);
        for index in 0..Outcome::<S, M>::REGISTERS {
            found = simd.select_u64s(mask(index), simd.add_u64s(found, one), found);
        }
        *lanes = simd.add_u64s(*lanes, found);
    }

    pub(crate) fn total(self) -> usize {
        self.lanes.iter().sum::<u64>() as usize
    }
}
