//! FISTA (Beck and Teboulle, 2009) for the sorted norm, with a step length that grows again after
//! it is cut, and a restart when the momentum points uphill (O'Donoghue and Candès, 2015).

use crate::means::sorted_prox;
use crate::penalised::solver::working::Quadratic;

/// The numbers of non-zero coefficients, and of their distinct sizes.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    pub(super) active: f64,
    pub(super) clusters: f64,
}

/// What one step leaves for the next.
#[derive(Default)]
pub(super) struct Proximal {
    /// The curvature that the last step allowed for.
    curvature: f64,
    /// The largest curvature is in this range.
    limits: (f64, f64),
    beta: Vec<f64>,
    pulls: Vec<f64>,
    /// The steps since the last restart.
    count: f64,
    /// The places, by the size of their last target.
    order: Vec<(f64, usize)>,
    /// The non-zero sizes that the last step left, from the largest.
    sizes: Vec<f64>,
}

impl Proximal {
    /// Forgets the momentum. It must be called whenever the fit is another, or was changed.
    pub(super) fn restart(&mut self, fit: &impl Quadratic) {
        let lengths = fit.squared_lengths().iter().copied();
        self.limits = (lengths.clone().fold(0.0, f64::max), lengths.sum());
        (self.beta, self.pulls, self.count) = (fit.beta().to_vec(), fit.pulls().to_vec(), 0.0);
        if self.order.len() != self.beta.len() {
            self.order = (0..self.beta.len()).map(|place| (0.0, place)).collect();
        }
    }

    /// Those that the last step left.
    pub(super) fn counts(&self) -> Counts {
        let clusters = self.sizes.chunk_by(|a, b| a == b).count();
        Counts { active: self.sizes.len() as f64, clusters: clusters as f64 }
    }

    pub(super) fn step(&mut self, fit: &mut impl Quadratic, weight: impl Fn(usize) -> f64) {
        let ((from, pulls), (least, most)) = (self.extrapolate(fit), self.limits);
        self.curvature = (0.95 * self.curvature).max(least).min(most);
        loop {
            let stride = self.curvature.recip();
            let target = |place: usize| from[place] + stride * pulls[place];
            self.order.iter_mut().for_each(|(size, place)| *size = target(*place).abs());
            // Stable sorting is quick on the last step's order.
            self.order.sort_by(|a, b| b.0.total_cmp(&a.0));
            let sorted: Vec<f64> = self.order.iter().map(|&(size, _)| size).collect();
            self.sizes.clear();
            sorted_prox(&sorted, |rank| stride * weight(rank), &mut self.sizes);
            fit.update(|beta| {
                beta.fill(0.0);
                for (&(_, place), size) in self.order.iter().zip(&self.sizes) {
                    beta[place] = size.copysign(target(place));
                }
            });
            let (mut moved, mut curved, mut uphill) = (0.0, 0.0, 0.0);
            for (place, (beta, pull)) in fit.beta().iter().zip(fit.pulls()).enumerate() {
                let change = beta - from[place];
                moved += change * change;
                curved += change * (pulls[place] - pull);
                uphill -= change * (beta - self.beta[place]);
            }
            if curved <= self.curvature * moved || self.curvature >= most {
                if uphill > 0.0 {
                    self.count = 0.0;
                }
                return;
            }
            self.curvature = (1.5 * self.curvature).max(curved / moved).min(most);
        }
    }

    /// The coefficients to step from, and their pulls.
    fn extrapolate(&mut self, fit: &impl Quadratic) -> (Vec<f64>, Vec<f64>) {
        let ahead = self.count / (self.count + 3.0);
        self.count += 1.0;
        let onward = |before: &mut [f64], now: &[f64]| {
            let pairs = before.iter_mut().zip(now);
            pairs
                .map(|(before, &now)| now + ahead * (now - std::mem::replace(before, now)))
                .collect()
        };
        (onward(&mut self.beta, fit.beta()), onward(&mut self.pulls, fit.pulls()))
    }
}
