//! Eight numbers in a cache line, and arithmetic on them in whichever registers the CPU has.
//!
//! Padding every vector to whole [`Lanes`] leaves the kernels with no scalar tails. A function
//! that takes a `simd` token must be inlined into one marked `pulp::with_simd`, which picks the
//! instruction set at run time.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use pulp::Simd;

pub(crate) const LANES: usize = 8;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub(crate) [f64; LANES]);

/// Room for `len` numbers.
pub(crate) fn zeros(len: usize) -> Vec<Lanes> {
    vec![Lanes::default(); len.div_ceil(LANES)]
}

/// A copy of `values`, followed by zeros.
pub(crate) fn padded(values: &[f64]) -> Vec<Lanes> {
    let mut lanes = zeros(values.len());
    flat_mut(&mut lanes)[..values.len()].copy_from_slice(values);
    lanes
}

#[inline(always)]
pub(crate) fn flat(lanes: &[Lanes]) -> &[f64] {
    bytemuck::must_cast_slice(lanes)
}

#[inline(always)]
pub(crate) fn flat_mut(lanes: &mut [Lanes]) -> &mut [f64] {
    bytemuck::must_cast_slice_mut(lanes)
}

/// [`Lanes`] with the instruction set to compute on them.
#[derive(Clone, Copy)]
pub(crate) struct Vector<S> {
    simd: S,
    pub(crate) lanes: Lanes,
}

pub(crate) trait Vectors: Simd {
    #[inline(always)]
    fn load(self, lanes: &Lanes) -> Vector<Self> {
        Vector { simd: self, lanes: *lanes }
    }

    #[inline(always)]
    fn splat(self, value: f64) -> Vector<Self> {
        let mut lanes = Lanes::default();
        Self::as_mut_simd_f64s(&mut lanes.0).0.fill(self.splat_f64s(value));
        Vector { simd: self, lanes }
    }
}

impl<S: Simd> Vectors for S {}

macro_rules! lanewise {
    ($visibility:vis $name:ident, $instruction:ident, $($operand:ident),+) => {
        #[inline(always)]
        $visibility fn $name(mut self, $($operand: Self),+) -> Self {
            let registers = S::as_mut_simd_f64s(&mut self.lanes.0).0;
            for (i, register) in registers.iter_mut().enumerate() {
                *register = self.simd.$instruction(*register, $($operand.register(i)),+);
            }
            self
        }
    };
}

macro_rules! reduction {
    ($name:ident, $combine:ident, $finish:ident) => {
        #[inline(always)]
        pub(crate) fn $name(self) -> f64 {
            let mut total = self.register(0);
            for i in 1..LANES / S::F64_LANES {
                total = self.simd.$combine(total, self.register(i));
            }
            self.simd.$finish(total)
        }
    };
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    fn register(&self, index: usize) -> S::f64s {
        S::as_simd_f64s(&self.lanes.0).0[index]
    }

    lanewise!(pub(crate) mul_add, mul_add_e_f64s, factor, addend);
    // What `max` makes of a NaN depends on the CPU, so no proof may rest on it.
    lanewise!(pub(crate) max, max_f64s, other);
    reduction!(sum, add_f64s, reduce_sum_f64s);
    reduction!(largest, max_f64s, reduce_max_f64s);
}

impl<S: Simd> Add for Vector<S> {
    type Output = Self;
    lanewise!(add, add_f64s, other);
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;
    lanewise!(sub, sub_f64s, other);
}

impl<S: Simd> Mul for Vector<S> {
    type Output = Self;
    lanewise!(mul, mul_f64s, other);
}

impl<S: Simd> Div for Vector<S> {
    type Output = Self;
    lanewise!(div, div_f64s, other);
}

/// The inner product of two vectors of the same length.
#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, left: &[Lanes], right: &[Lanes]) -> f64 {
    let (mut even, mut odd) = (simd.splat(0.0), simd.splat(0.0));
    let ((left_pairs, left_rest), (right_pairs, right_rest)) =
        (left.as_chunks::<2>(), right.as_chunks::<2>());
    for (left, right) in left_pairs.iter().zip(right_pairs) {
        even = simd.load(&left[0]).mul_add(simd.load(&right[0]), even);
        odd = simd.load(&left[1]).mul_add(simd.load(&right[1]), odd);
    }
    if let ([left], [right]) = (left_rest, right_rest) {
        even = simd.load(left).mul_add(simd.load(right), even);
    }
    (even + odd).sum()
}

/// [`dot`], for callers with no `simd` token.
#[pulp::with_simd(product = pulp::Arch::new())]
#[inline(always)]
pub(crate) fn product_with<S: Simd>(simd: S, left: &[Lanes], right: &[Lanes]) -> f64 {
    dot(simd, left, right)
}

/// The inner product of each of `left` with each of `right`, all of the same length. Each load
/// serves several sums, and the sums overlap in the pipeline.
#[inline(always)]
pub(crate) fn dots<S: Simd, const M: usize, const N: usize>(
    simd: S,
    mut left: [&[Lanes]; M],
    mut right: [&[Lanes]; N],
) -> [[f64; N]; M] {
    let len = left[0].len();
    // Cut here, so that the loop needs no bounds checks.
    for vector in &mut left {
        *vector = &vector[..len];
    }
    for vector in &mut right {
        *vector = &vector[..len];
    }
    let mut sums = [[simd.splat(0.0); N]; M];
    for row in 0..len {
        for (sums, left) in sums.iter_mut().zip(left) {
            for (sum, right) in sums.iter_mut().zip(right) {
                *sum = simd.load(&left[row]).mul_add(simd.load(&right[row]), *sum);
            }
        }
    }
    let mut products = [[0.0; N]; M];
    for (product, sum) in products.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
        *product = sum.sum();
    }
    products
}

/// `target += scale · source`, over the shorter of the two.
#[inline(always)]
pub(crate) fn add_scaled<S: Simd>(simd: S, target: &mut [Lanes], scale: f64, source: &[Lanes]) {
    let scale = simd.splat(scale);
    for (target, source) in target.iter_mut().zip(source) {
        *target = scale.mul_add(simd.load(source), simd.load(target)).lanes;
    }
}

/// `target −= scale · source`, for callers with no `simd` token.
#[pulp::with_simd(subtract_scaled = pulp::Arch::new())]
#[inline(always)]
pub(crate) fn subtract_scaled_with<S: Simd>(
    simd: S,
    target: &mut [Lanes],
    scale: f64,
    source: &[Lanes],
) {
    add_scaled(simd, target, -scale, source);
}

/// `target −= Σ scaleᵢ · sourceᵢ`. No source whose scale is zero is read.
#[pulp::with_simd(subtract_combination = pulp::Arch::new())]
#[inline(always)]
pub(crate) fn subtract_combination_with<S: Simd>(
    simd: S,
    target: &mut [Lanes],
    scales: &[f64],
    sources: &[Vec<Lanes>],
) {
    // Four at a time, to store the target less often.
    let (mut group, mut count) = ([(0.0, &[][..]); 4], 0);
    for (&scale, source) in scales.iter().zip(sources).filter(|(scale, _)| **scale != 0.0) {
        group[count] = (-scale, &source[..target.len()]);
        count = (count + 1) % group.len();
        if count == 0 {
            for (row, lanes) in target.iter_mut().enumerate() {
                let mut sum = simd.load(lanes);
                for (scale, source) in group {
                    sum = simd.splat(scale).mul_add(simd.load(&source[row]), sum);
                }
                *lanes = sum.lanes;
            }
        }
    }
    for &(scale, source) in &group[..count] {
        add_scaled(simd, target, scale, source);
    }
}
