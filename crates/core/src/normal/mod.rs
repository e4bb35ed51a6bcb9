//! The standard normal distribution, by its upper tail `Q(x) = P(Z > x)`.
//!
//! `Q` underflows beyond `x = 38`; the functions in logarithms hold for every `x`. None panics:
//! NaN, or a probability outside `[0, 1]`, gives NaN.

mod factors;

use std::f64::consts::{LN_2, SQRT_2};

use statrs::function::erf::{erf_inv, erfc_inv};

use self::factors::{UNDERFLOW, bell, scaled_tail};

/// `ln √(2π)`.
const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;

/// `√(2π)`.
const SQRT_TAU: f64 = 2.506_628_274_631_000_7;

/// `Q` is about 5e-198 here, well clear of underflow.
const FAR_TAIL: f64 = 30.0;

/// The density, `exp(−x²/2) / √(2π)`.
pub fn pdf(x: f64) -> f64 {
    ln_pdf(x).exp()
}

/// The logarithm of the density.
pub fn ln_pdf(x: f64) -> f64 {
    -0.5 * x * x - LN_SQRT_TAU
}

/// The upper tail `Q(x)`, to a relative 1e-15 until it underflows.
#[inline(always)]
pub fn sf(x: f64) -> f64 {
    let size = x.abs().clamp(0.0, UNDERFLOW);
    let beyond = bell(size) * scaled_tail(size);
    // The sign is hard to predict, so it picks by arithmetic and not by a branch.
    (0.5 - 0.5_f64.copysign(x)) + beyond.copysign(x)
}

/// Replaces each value by its [`sf`], to the same bits, with the CPU's widest vector instructions.
pub fn sf_each(values: &mut [f64]) {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for value in values {
                *value = sf(*value);
            }
        },
    );
}

/// `ln Q(x)`.
/// ```
/// # use sparsebound_core::normal;
/// assert_eq!(normal::sf(40.0), 0.0);
/// assert!((normal::ln_sf(40.0) + 804.608_442_013_753_8).abs() < 1e-12);
/// ```
pub fn ln_sf(x: f64) -> f64 {
    if x < 0.0 {
        (-sf(-x)).ln_1p()
    } else if x < FAR_TAIL {
        scaled_tail(x).ln() - 0.5 * x * x
    } else {
        ln_pdf(x) + mills_ratio(x).ln()
    }
}

/// Mills's ratio `Q(x) / pdf(x)`, which is about `1/x` for large `x`.
pub fn mills_ratio(x: f64) -> f64 {
    /// From here on it is `1/x` to rounding error.
    const RECIPROCAL: f64 = 1e9;
    if x < 0.0 {
        sf(x) / pdf(x)
    } else if x < RECIPROCAL {
        SQRT_TAU * scaled_tail(x)
    } else {
        x.recip()
    }
}

/// The upper quantile: the `x` with `Q(x) = probability`.
pub fn isf(probability: f64) -> f64 {
    if (0.0..=1.0).contains(&probability) { SQRT_2 * erfc_inv(2.0 * probability) } else { f64::NAN }
}

/// The `x` with `ln Q(x) = ln_probability`.
pub fn isf_of_ln(ln_probability: f64) -> f64 {
    if ln_probability > -1.0 {
        return isf_of_ln_near_median(ln_probability);
    }
    if !(ln_probability < -0.5 * FAR_TAIL * FAR_TAIL) || ln_probability.is_infinite() {
        return isf(ln_probability.exp());
    }
    // Each pass of x²/2 = ln(Mills's ratio / √(2π)) − ln Q divides the error by about x².
    let root = |half_square: f64| SQRT_2 * half_square.sqrt();
    (0..6).fold(root(-ln_probability), |x, _| {
        root(mills_ratio(x).ln() - LN_SQRT_TAU - ln_probability)
    })
}

/// Above `Q = 1/e`, where rounding `Q` itself would lose the digits of `1/2 − Q` or of `1 − Q`.
fn isf_of_ln_near_median(ln_probability: f64) -> f64 {
    /// `ln 2 − LN_2`.
    const LN_2_REMAINDER: f64 = 2.319_046_813_846_299_6e-17;
    if ln_probability > -0.5 {
        return -isf(-ln_probability.exp_m1());
    }
    let central_mass = -(ln_probability + LN_2 + LN_2_REMAINDER).exp_m1();
    SQRT_2 * erf_inv(central_mass)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// `x` and `ln Q(x)`, from mpmath.
    const TAILS: [(f64, f64); 7] = [
        (0.37899, -1.043_136_963_278_226),
        (3.9993, -10.357_143_795_090_28),
        (41.559, -868.221_871_290_209_4),
        (0.821_478_317_392_796_8, -1.5814),
        (6.260_158_520_846_323, -22.372),
        (38.815_758_978_094_14, -757.91),
        (-10.0, -7.619_853_024_160_525e-24),
    ];

    /// `x` and `Q(x)`, from mpmath.
    const FAR_VALUES: [(f64, f64); 3] = [
        (7.3, 1.438_838_638_157_587_7e-13),
        (21.9, 1.298_903_462_461_575_3e-106),
        (37.1, 1.404_711_966_310_622_1e-301),
    ];

    #[test]
    fn tails_and_quantiles_match_high_precision_values() {
        for (x, ln_tail) in TAILS {
            assert_relative_eq!(ln_sf(x), ln_tail, epsilon = 0.0, max_relative = 2e-14);
            assert_relative_eq!(isf_of_ln(ln_tail), x, epsilon = 0.0, max_relative = 2e-14);
        }
        assert_relative_eq!(isf(0.025), 1.959_963_984_540_054, max_relative = 1e-15);
    }

    #[test]
    fn the_tail_keeps_its_digits_until_it_underflows() {
        // Against another method. Its argument is rounded, which moves it by up to x² ulps.
        for x in (-3700..3700).map(|i| f64::from(i) / 99.7) {
            let expected = 0.5 * libm::erfc(x / SQRT_2);
            let tolerance = 1e-15 + x.max(0.0).powi(2) * f64::EPSILON;
            assert_relative_eq!(sf(x), expected, epsilon = 0.0, max_relative = tolerance);
        }
        for (x, expected) in FAR_VALUES {
            assert_relative_eq!(sf(x), expected, epsilon = 0.0, max_relative = 1e-15);
        }
        assert_eq!([0.0, -0.0, 1e300, f64::NEG_INFINITY].map(sf), [0.5, 0.5, 0.0, 1.0]);
        assert!(sf(f64::NAN).is_nan() && mills_ratio(f64::NAN).is_nan());
    }

    #[test]
    fn a_slice_gets_the_bits_that_each_value_would() {
        let extremes = [f64::NEG_INFINITY, -0.0, 1e300];
        let x = Vec::from_iter((-400..400).map(|i| f64::from(i) / 9.7).chain(extremes));
        let mut tails = x.clone();
        sf_each(&mut tails);
        assert_eq!(tails, Vec::from_iter(x.iter().map(|&x| sf(std::hint::black_box(x)))));
    }

    #[test]
    fn the_quantile_inverts_the_tail_across_every_change_of_method() {
        for x in (-600..900).map(|i| f64::from(i) / 20.0).chain([1e3, 1e8, 1e150]) {
            assert_relative_eq!(isf_of_ln(ln_sf(x)), x, epsilon = 1e-15, max_relative = 1e-14);
        }
    }

    #[test]
    fn the_ends_are_infinite_and_nonsense_is_nan() {
        assert_eq!((isf(0.0), isf(1.0)), (f64::INFINITY, f64::NEG_INFINITY));
        assert_eq!((ln_sf(f64::INFINITY), ln_sf(f64::NEG_INFINITY)), (f64::NEG_INFINITY, 0.0));
        assert_eq!(isf_of_ln(f64::NEG_INFINITY), f64::INFINITY);
        let nonsense = [isf(-0.1), isf(f64::NAN), isf_of_ln(0.1), isf_of_ln(f64::NAN)];
        assert!(nonsense.iter().all(|x| x.is_nan()) && ln_sf(f64::NAN).is_nan());
    }
}
