//! The two factors of `Q(x)`, for `x ≥ 0`.
//!
//! They have no call and no branch, so a loop over them compiles to vector instructions, and they
//! give the same bits on every platform.

use std::f64::consts::LOG2_E;

/// `Q` rounds to zero well before this.
pub(super) const UNDERFLOW: f64 = 40.0;

/// A near-minimax rational fit to `Q(x) exp(x²/2)` on all of `x ≥ 0`, to a relative 1e-17, from the
/// constant terms up. It is exact at 0 and in the limit. Every term is positive, so none cancels.
const NUMERATOR: [f64; 11] = [
    0.5,
    0.858_054_996_787_977_6,
    0.727_453_200_722_656_2,
    0.394_846_055_361_715_85,
    0.150_723_284_653_557_33,
    0.042_124_197_581_824_52,
    0.008_724_095_668_642_549,
    0.001_324_826_085_568_573_6,
    0.000_141_880_687_820_285_53,
    9.761_760_156_253_509e-6,
    3.328_872_388_340_724e-7,
];
const DENOMINATOR: [f64; 12] = [
    1.0,
    2.513_994_554_378_822,
    2.960_783_842_326_596,
    2.161_020_069_469_459_2,
    1.088_925_010_779_546_3,
    0.398_972_371_074_821_03,
    0.108_861_613_038_484_85,
    0.022_222_038_167_931_22,
    0.003_345_315_629_075_104_7,
    0.000_356_476_568_279_536_27,
    2.446_910_401_783_139_6e-5,
    8.344_245_651_253_285e-7,
];

/// `exp(−x²/2)`, for `0 ≤ x ≤` [`UNDERFLOW`], as `2⁻ᵏ exp(−r/2)` with `r = x² − k ln 4`.
#[inline(always)]
pub(super) fn bell(x: f64) -> f64 {
    /// Adding this rounds a small number, and leaves it in the low bits.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    /// `ln 4` in two parts, of which the first has exact multiples.
    const LN_4: [f64; 2] = [1.386_294_360_738_247_6, 3.816_429_858_541_175_4e-10];
    /// Keeps `2⁻ᵏ` in range until the last product, which may underflow gradually.
    const LIFT: u64 = 200;

    // Rounding the square would cost x²/2 ulps. Dekker's product gives back what is lost.
    let (square, high) = (x * x, f64::from_bits(x.to_bits() >> 27 << 27));
    let lost = (high * high - square) + (x - high) * (x + high);
    let shifted = square * (0.5 * LOG2_E) + SHIFT;
    let k = shifted - SHIFT;
    let r = (square - k * LN_4[0]) + (lost - k * LN_4[1]);

    // Padé's approximant of degree 6, (even − odd) / (even + odd), is right to 2e-19 here.
    let rr = r * r;
    let even = 42_577_920.0 + rr * (1_209_600.0 + rr * (3360.0 + rr));
    let odd = r * (10_644_480.0 + rr * (80_640.0 + rr * 84.0));
    let reduced = 1.0 - 2.0 * odd / (even + odd);
    reduced * half_to_the(shifted.to_bits().wrapping_sub(LIFT)) * half_to_the(LIFT)
}

/// `2⁻ᵏ`, for a `k` in two's complement of which only the low 12 bits count.
#[inline(always)]
fn half_to_the(k: u64) -> f64 {
    f64::from_bits(1023_u64.wrapping_sub(k) << 52)
}

/// `Q(x) exp(x²/2)`, for `0 ≤ x ≤ 1e30`.
#[inline(always)]
pub(super) fn scaled_tail(x: f64) -> f64 {
    polynomial(&NUMERATOR, x) / polynomial(&DENOMINATOR, x)
}

/// Horner's rule on the even and the odd terms apart, which halves the wait for the result.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    let half = |first: usize| {
        let last = N - 1 - (N - 1 - first) % 2;
        (1..=last / 2).fold(coefficients[last], |sum, k| sum * (x * x) + coefficients[last - 2 * k])
    };
    half(0) + x * half(1)
}
