//! Integrals of positive, single-peaked functions, to a relative 1e-12.

/// The 15-point Kronrod rule on `[−1, 1]` and the 7-point Gauss rule inside it: each positive
/// node with its weight in the one and in the other.
const PAIRS: [(f64, f64, f64); 7] = [
    (0.991_455_371_120_812_6, 0.022_935_322_010_529_224, 0.0),
    (0.949_107_912_342_758_5, 0.063_092_092_629_978_56, 0.129_484_966_168_869_7),
    (0.864_864_423_359_769_1, 0.104_790_010_322_250_19, 0.0),
    (0.741_531_185_599_394_5, 0.140_653_259_715_525_92, 0.279_705_391_489_276_64),
    (0.586_087_235_467_691_1, 0.169_004_726_639_267_9, 0.0),
    (0.405_845_151_377_397_2, 0.190_350_578_064_785_42, 0.381_830_050_505_118_9),
    (0.207_784_955_007_898_48, 0.204_432_940_075_298_89, 0.0),
];
const CENTRE_WEIGHTS: (f64, f64) = (0.209_482_141_084_727_82, 0.417_959_183_673_469_4);

const NEGLIGIBLE: f64 = 1e-18;
const MAX_BISECTIONS: u32 = 30;
/// Enough doublings to cross the whole range of `f64`.
const MAX_PANELS: u32 = 2100;

/// A running integral of one function. Accuracy is relative to the total so far, so the heaviest
/// stretch should come first.
pub(crate) struct Integral<F> {
    integrand: F,
    /// On the Gauss rule's error; the Kronrod value that is kept is closer.
    tolerance: f64,
    total: f64,
}

impl<F: Fn(f64) -> f64> Integral<F> {
    pub(crate) fn of(integrand: F) -> Self {
        Self { integrand, tolerance: 1e-12, total: 0.0 }
    }

    /// For a function that is analytic up to its ends. The two rules are exact to degrees 13 and
    /// 23, so Kronrod's error is then about Gauss's to the power 1.7.
    pub(crate) fn of_analytic(integrand: F) -> Self {
        Self { tolerance: 1e-8, ..Self::of(integrand) }
    }

    /// Adds the area between `from` and `to`, which may be on either side and infinite.
    ///
    /// Panels double from `width`, the scale of the sharpest feature at `from`, until the
    /// integrand has died away. A rule over the whole range could miss that feature altogether.
    pub(crate) fn sweep(mut self, mut from: f64, to: f64, mut width: f64) -> Self {
        let mut height = (self.integrand)(from);
        for _ in 0..MAX_PANELS {
            let end = if to > from { to.min(from + width) } else { to.max(from - width) };
            self.add_panel(from, end, MAX_BISECTIONS);
            if end == to {
                break;
            }
            let end_height = (self.integrand)(end);
            if end_height <= height && end_height * width <= NEGLIGIBLE * self.total {
                break;
            }
            (from, height, width) = (end, end_height, 2.0 * width);
        }
        self
    }

    pub(crate) fn total(self) -> f64 {
        self.total
    }

    fn add_panel(&mut self, from: f64, to: f64, bisections: u32) {
        let (centre, radius) = (from.midpoint(to), 0.5 * (to - from).abs());
        if radius == 0.0 {
            return;
        }
        let middle = (self.integrand)(centre);
        let (mut kronrod, mut gauss) = (CENTRE_WEIGHTS.0 * middle, CENTRE_WEIGHTS.1 * middle);
        for (node, kronrod_weight, gauss_weight) in PAIRS {
            let offset = radius * node;
            let pair = (self.integrand)(centre - offset) + (self.integrand)(centre + offset);
            kronrod += kronrod_weight * pair;
            gauss += gauss_weight * pair;
        }
        let (area, error) = (radius * kronrod, radius * (kronrod - gauss).abs());
        if bisections > 0 && error > self.tolerance * (self.total + area) + f64::MIN_POSITIVE {
            self.add_panel(from, centre, bisections - 1);
            self.add_panel(centre, to, bisections - 1);
        } else {
            self.total += area;
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn it_handles_a_narrow_peak_a_singular_end_and_a_rising_start() {
        let narrow = Integral::of(|x: f64| (1e9 * x).exp()).sweep(0.0, f64::NEG_INFINITY, 1e-9);
        assert_relative_eq!(narrow.total(), 1e-9, epsilon = 0.0, max_relative = 1e-14);
        let singular = Integral::of(|x: f64| x.powf(1.1)).sweep(1.0, 0.0, 1.0);
        assert_relative_eq!(singular.total(), 1.0 / 2.1, max_relative = 1e-12);
        let bell = Integral::of(sparsebound_core::normal::pdf).sweep(-12.0, f64::INFINITY, 0.01);
        assert_relative_eq!(bell.total(), 1.0, max_relative = 1e-14);
    }
}
