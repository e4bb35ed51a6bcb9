//! How good a fit is, and when to stop improving it.

/// What a solver knows of the coefficients that it leaves.
#[derive(Clone, Copy)]
pub(super) struct Certificate {
    pub(super) rss: f64,
    pub(super) objective: f64,
    /// The duality gap over the objective or, with no dual, the largest slope over `λ`.
    pub(super) shortfall: f64,
}

/// Notices when an iteration has stopped making progress.
pub(super) struct Progress {
    objective: f64,
    shortfall: f64,
    idle: usize,
    patience: usize,
}

impl Progress {
    pub(super) fn new(patience: usize) -> Self {
        Self { objective: f64::INFINITY, shortfall: f64::INFINITY, idle: 0, patience }
    }

    /// Whether to stop at this certificate.
    pub(super) fn is_over(&mut self, certificate: Certificate, tolerance: f64) -> bool {
        self.idle += 1;
        if certificate.objective < self.objective * (1.0 - 1e-11) {
            (self.objective, self.idle) = (certificate.objective, 0);
        }
        if certificate.shortfall < 0.9 * self.shortfall {
            (self.shortfall, self.idle) = (certificate.shortfall, 0);
        }
        certificate.shortfall <= tolerance || self.idle > self.patience
    }
}

/// The duality gap of a norm penalty, as a sum that does not cancel. The dual point is the residual
/// over `excess`, the dual norm of the pulls, if that is above 1. `paid` is `Σ βⱼ pullⱼ`.
///
/// Pulls that round to zero prove nothing about a `lambda` that is smaller than their `error`.
pub(super) fn duality_gap(
    rss: f64,
    penalty: f64,
    paid: f64,
    excess: f64,
    (error, lambda): (f64, f64),
) -> f64 {
    let (rss, blur) = (rss + error * error / f64::EPSILON, error / lambda);
    let shrink = |excess: f64| excess.max(1.0).recip();
    0.5 * rss * (1.0 - shrink(excess + blur)).powi(2) + (penalty - shrink(excess) * paid).max(0.0)
}

/// `gap / objective`, which is 0 where both are.
pub(super) fn share(gap: f64, objective: f64) -> f64 {
    if gap == 0.0 { 0.0 } else { (gap / objective).min(1.0) }
}
