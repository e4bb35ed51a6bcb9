//! Student's t distribution, by the logarithm of its upper tail.
//!
//! With `a = df/2` and `s = ln(1 + t²/df)`, the two-sided tail is the incomplete beta function
//! `I(e⁻ˢ; a, 1/2)`. Its continued fraction loses digits as `df` grows, so two other forms are used.
//! Raising `a` by one takes a positive term off it, and these terms fall like `e⁻ˢ`. Once `a` is
//! large, what is left is a short series in incomplete gamma functions.

use std::f64::consts::{LN_2, SQRT_2};

use crate::{InvalidParameter, normal, require};

/// From this `a` on, and for `s ≤ 1`, the series is right to rounding error.
const LARGE: f64 = 10.25;

/// The coefficients of `(sinh(s/2) / (s/2))^(−1/2)`, in powers of `s²`.
const SERIES: [f64; 11] = [
    1.0,
    -0.020_833_333_333_333_332,
    0.000_390_625,
    -7.879_670_965_608_466e-6,
    1.696_766_579_172_178_2e-7,
    -3.805_064_191_721_906e-9,
    8.748_377_596_315_407e-11,
    -2.044_523_359_411_974e-12,
    4.833_351_797_967_704e-14,
    -1.152_434_101_767_386e-15,
    2.766_052_043_599_37e-17,
];

/// Student's t distribution with given degrees of freedom, which need not be whole.
/// ```
/// # use sparsebound_core::StudentT;
/// // With one degree of freedom, a quarter of the mass is above 1.
/// assert!((StudentT::new(1.0)?.ln_sf(1.0).exp() - 0.25).abs() < 1e-15);
/// # Ok::<(), sparsebound_core::InvalidParameter>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StudentT {
    df: f64,
    /// How many steps take `a` to [`LARGE`].
    steps: u32,
    /// `1 / (a B(a, 1/2))`.
    scale: f64,
    /// The series at `s = 0`, where the tail is 1.
    whole: f64,
}

impl StudentT {
    /// # Errors
    /// Unless `df` is between 1e-300 and 1e300.
    pub fn new(df: f64) -> Result<Self, InvalidParameter> {
        let is_valid = (1e-300..=1e300).contains(&df);
        require(is_valid, "the degrees of freedom", "between 1e-300 and 1e300", df)?;
        let a = 0.5 * df;
        let steps = (LARGE - a).ceil().max(0.0) as u32;
        let raised = a + f64::from(steps);
        let whole = series(raised, 0.0);
        let ratios = (0..steps).map(|n| (a + f64::from(n) + 1.0) / (a + f64::from(n) + 0.5));
        let scale = ratios.product::<f64>() * (raised - 0.25).sqrt() / (whole * raised);
        Ok(Self { df, steps, scale, whole })
    }

    /// The `t` with `P(T > t) = probability`, or the largest double if it is beyond that. NaN, or
    /// a probability outside `[0, 1]`, gives NaN.
    pub fn isf(&self, probability: f64) -> f64 {
        const MOST_STEPS: u32 = 50;
        if probability > 0.5 {
            return -self.isf(1.0 - probability);
        }
        let (a, mut t) = (0.5 * self.df, normal::isf(probability));
        if !t.is_normal() {
            return t;
        }
        // The log tail is concave in ln t, so Newton's steps fall to the root after the first.
        let ln_peak = (self.scale * 0.5 * self.df.sqrt()).ln();
        for _ in 0..MOST_STEPS {
            let (ln_tail, ln_density) = (self.ln_sf(t), ln_peak - (a + 0.5) * self.spread(t));
            let step = (ln_tail - probability.ln()) * (ln_tail - ln_density - t.ln()).exp();
            t = (t * step.exp()).min(f64::MAX);
            if step.abs() < 1e-9 {
                break;
            }
        }
        t
    }

    /// `ln P(T > t)`, for any `t`. NaN gives NaN.
    pub fn ln_sf(&self, t: f64) -> f64 {
        let beyond = self.ln_two_sided(t.abs()) - LN_2;
        if t < 0.0 { (-beyond.exp()).ln_1p() } else { beyond }
    }

    /// `s`.
    fn spread(&self, t: f64) -> f64 {
        let ratio = (t / self.df.sqrt()).powi(2);
        if ratio < 1e300 { ratio.ln_1p() } else { 2.0 * t.ln() - self.df.ln() }
    }

    fn ln_two_sided(&self, t: f64) -> f64 {
        /// `e⁻⁴⁰` is below the rounding error.
        const NEGLIGIBLE: f64 = 40.0;
        let (a, s) = (0.5 * self.df, self.spread(t));
        // Everything is in units of e^(−as), which may underflow.
        let (mut sum, steps) = if s > 1.0 {
            (0.0, (NEGLIGIBLE / s) as u32 + 1)
        } else {
            let steps = f64::from(self.steps);
            (series(a + steps, s) / self.whole * ((0.25 - steps) * s).exp(), self.steps)
        };
        let (x, mut term) = ((-s).exp(), self.scale * (-(-s).exp_m1()).sqrt());
        for n in (0..steps).map(f64::from) {
            sum += term;
            term *= x * (a + n + 0.5) / (a + n + 1.0);
        }
        sum.ln() - a * s
    }
}

/// `√b e^(bs) ∫ₛ^∞ e^(−bv) (2 sinh(v/2))^(−1/2) dv` with `b = a − 1/4`, term by term.
fn series(a: f64, s: f64) -> f64 {
    let (b, per_b) = (a - 0.25, (a - 0.25).recip());
    // `gamma` is Γ(k + 1/2, bs) e^(bs) / bᵏ, and `power` is √(bs) sᵏ.
    let mut power = (b * s).sqrt();
    let mut gamma = SQRT_2 * normal::mills_ratio(SQRT_2 * power);
    let (mut sum, mut k) = (0.0, 0.0);
    for coefficient in SERIES {
        sum += coefficient * gamma;
        for _ in 0..2 {
            (gamma, power, k) = (((k + 0.5) * gamma + power) * per_b, power * s, k + 1.0);
        }
    }
    sum
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// `t`, the degrees of freedom and `ln P(T > t)`, from mpmath.
    const TAILS: [(f64, f64, f64); 15] = [
        (0.3, 0.01, -0.711_292_121_486_495_5),
        (1e300, 0.5, -346.525_010_079_878_37),
        (2.0, 1.0, -1.913_360_364_504_010_3),
        (0.001, 3.0, -0.693_882_555_912_672_2),
        (2.5, 4.5, -3.508_131_025_667_782),
        (5.0, 20.0, -10.278_467_795_165_364),
        (6.1, 21.0, -12.957_773_222_294_666),
        (6.0, 21.0, -12.731_928_867_761_624),
        (40.0, 100.0, -144.854_990_307_202_9),
        (1.96, 1e4, -3.688_409_160_082_851_5),
        (200.0, 1e4, -8_052.602_149_107_477),
        (1.96, 1e9, -3.688_963_646_183_397_2),
        (200.0, 1e9, -20_005.817_271_565_185),
        (1e5, 1e9, -1_198_947_647.632_101_5),
        (1e300, 1e9, -680_413_894_991.021_1),
    ];

    #[test]
    fn tails_match_high_precision_values() -> Result<(), InvalidParameter> {
        for (t, df, ln_tail) in TAILS {
            let student = StudentT::new(df)?;
            assert_relative_eq!(student.ln_sf(t), ln_tail, epsilon = 0.0, max_relative = 1e-14);
            assert_relative_eq!(student.ln_sf(-t).exp(), -ln_tail.exp_m1(), max_relative = 1e-14);
        }
        Ok(())
    }

    #[test]
    fn the_quantile_inverts_the_tail() -> Result<(), InvalidParameter> {
        assert_relative_eq!(
            StudentT::new(2.0)?.isf(0.75),
            -(2.0_f64 / 3.0).sqrt(),
            epsilon = 1e-14
        );
        for df in [0.002, 0.01, 0.5, 1.0, 4.5, 30.0, 1e3, 1e9, 1e300] {
            let student = StudentT::new(df)?;
            for probability in [0.499_999, 0.25, 1e-3, 1e-20, 1e-300] {
                let t = student.isf(probability);
                let (found, wanted) = (student.ln_sf(t), probability.ln());
                let is_beyond = t == f64::MAX && found > wanted;
                assert!(
                    is_beyond || (found / wanted - 1.0).abs() < 1e-13,
                    "{df} {probability}: {t}"
                );
            }
        }
        Ok(())
    }

    #[test]
    fn the_ends_are_exact_and_nonsense_is_refused() -> Result<(), InvalidParameter> {
        let student = StudentT::new(1e300)?;
        assert_relative_eq!(student.ln_sf(3.0), normal::ln_sf(3.0), max_relative = 1e-14);
        assert_eq!((student.ln_sf(0.0), student.ln_sf(f64::INFINITY)), (-LN_2, f64::NEG_INFINITY));
        assert_eq!([0.0, 0.5, 1.0].map(|p| student.isf(p)), [f64::INFINITY, 0.0, -f64::INFINITY]);
        assert_eq!(StudentT::new(1e-300)?.isf(0.25), f64::MAX);
        assert!(student.isf(f64::NAN).is_nan() && student.isf(1.5).is_nan());
        assert!(student.ln_sf(f64::NAN).is_nan());
        assert!([0.0, -1.0, f64::NAN, f64::INFINITY].iter().all(|&df| StudentT::new(df).is_err()));
        Ok(())
    }
}
