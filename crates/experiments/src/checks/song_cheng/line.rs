//! A least-squares line through independent estimates, with the errors of its slope and its `R²`.

use crate::checks::Measured;

pub(super) struct Line {
    pub(super) slope: Measured,
    centre: (f64, f64),
    /// The share of the variation that the line leaves, `1 − R²`.
    unexplained: f64,
    /// The largest error of a point, over the root of the total variation.
    roughness: f64,
}

impl Line {
    /// Fits `ln y` on `ln x`.
    pub(super) fn of_logarithms(points: &[(f64, Measured)]) -> Self {
        let logarithms =
            |&(x, y): &(f64, Measured)| (x.ln(), Measured::new(y.mean.ln(), y.se / y.mean));
        let points: Vec<_> = points.iter().map(logarithms).collect();
        let sum = |term: &dyn Fn(f64, Measured) -> f64| -> f64 {
            points.iter().map(|&(x, y)| term(x, y)).sum()
        };
        let count = points.len() as f64;
        let centre = (sum(&|x, _| x) / count, sum(&|_, y| y.mean) / count);
        let xx = sum(&|x, _| (x - centre.0).powi(2));
        let yy = sum(&|_, y| (y.mean - centre.1).powi(2));
        let slope = sum(&|x, y| (x - centre.0) * y.mean) / xx;
        let residuals = sum(&|x, y| (y.mean - centre.1 - slope * (x - centre.0)).powi(2));
        Self {
            slope: Measured::new(slope, sum(&|x, y| ((x - centre.0) * y.se).powi(2)).sqrt() / xx),
            centre,
            unexplained: residuals / yy,
            roughness: points.iter().map(|(_, y)| y.se).fold(0.0, f64::max) / yy.sqrt(),
        }
    }

    /// The fitted `y` at `x`.
    pub(super) fn at(&self, x: f64) -> f64 {
        (self.centre.1 + self.slope.mean * (x.ln() - self.centre.0)).exp()
    }

    /// `R²`, with the error by which to judge its distance from `target`.
    ///
    /// `R²` is far from normal. But `√(1 − R²)` is the length of the residuals, scaled, so by
    /// Gaussian concentration its tail is within that of a normal of deviation `roughness`. The
    /// secant between this value and the target carries that back to `R²`.
    pub(super) fn r_squared(&self, target: f64) -> Measured {
        let secant = self.unexplained.sqrt() + (1.0 - target).sqrt();
        Measured::new(1.0 - self.unexplained, self.roughness * secant)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn a_small_fit_has_its_closed_form() {
        let point = |x: f64, y: f64| (x.exp(), Measured::new(y.exp(), 0.1 * y.exp()));
        let line = Line::of_logarithms(&[point(0.0, 0.0), point(1.0, 2.0), point(2.0, 1.0)]);
        assert_relative_eq!(line.slope.mean, 0.5, max_relative = 1e-12);
        assert_relative_eq!(line.slope.se, 0.1 / 2_f64.sqrt(), max_relative = 1e-12);
        assert_relative_eq!(line.at(1.0).ln(), 0.5, max_relative = 1e-12);
        let r_squared = line.r_squared(0.0);
        assert_relative_eq!(r_squared.mean, 0.25, max_relative = 1e-12);
        let distance = (1.0 - 0.75_f64.sqrt()) / (0.1 / 2_f64.sqrt());
        assert_relative_eq!(r_squared.mean / r_squared.se, distance, max_relative = 1e-12);
    }
}
