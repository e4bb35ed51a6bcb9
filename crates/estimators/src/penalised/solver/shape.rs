//! A penalty on each coefficient alone, whose slope is linear in pieces.

use super::NO_PULL;
use crate::penalised::method::Penalty;

/// Where the size `b` of a coefficient is from `start` to `end`, the penalty's slope is
/// `intercept + curvature · b`.
#[derive(Clone, Copy)]
pub(super) struct Zone {
    pub(super) start: f64,
    pub(super) end: f64,
    intercept: f64,
    pub(super) curvature: f64,
}

impl Zone {
    pub(super) fn slope(&self, size: f64) -> f64 {
        self.intercept + self.curvature * size
    }
}

/// Zones from 0 to infinity, over which the slope is continuous.
pub(super) struct Shape(Vec<Zone>);

impl Shape {
    /// The penalty at `lambda`, in a design with these units for its response and its columns.
    pub(super) fn new(penalty: &Penalty, lambda: f64, (response, column): (f64, f64)) -> Self {
        let zone = |start, end, intercept, curvature| Zone { start, end, intercept, curvature };
        // The size of coefficient that is `α` in the data's units.
        let (alpha, stretch) = (lambda * column * column, column * column);
        let flat_from = |start| zone(start, f64::INFINITY, 0.0, 0.0);
        Self(match *penalty {
            Penalty::Lasso { l1_ratio } => {
                let ridge = (1.0 - l1_ratio) * lambda * (response / column);
                vec![zone(0.0, f64::INFINITY, l1_ratio * lambda, ridge.min(1e200))]
            }
            Penalty::Mcp { concavity } => {
                let knot = concavity * alpha;
                vec![zone(0.0, knot, lambda, -(concavity * stretch).recip()), flat_from(knot)]
            }
            Penalty::Scad { concavity } => {
                let (knot, fall) = (concavity * alpha, (concavity - 1.0).recip());
                let middle = zone(alpha, knot, lambda * (1.0 + fall), -fall / stretch);
                vec![zone(0.0, alpha, lambda, 0.0), middle, flat_from(knot)]
            }
            _ => vec![zone(0.0, f64::INFINITY, lambda, 0.0)],
        })
    }

    /// The first zone, which is the only one if the penalty is convex.
    pub(super) fn first(&self) -> &Zone {
        &self.0[0]
    }

    pub(super) fn is_convex(&self) -> bool {
        self.0.len() == 1
    }

    /// The pull that a coefficient needs to leave zero. The margin keeps rounding from deciding.
    pub(super) fn threshold(&self) -> f64 {
        self.first().intercept * (1.0 + 1e-14) + 0.1 * NO_PULL
    }

    fn index(&self, size: f64) -> usize {
        self.0.iter().position(|zone| size < zone.end).unwrap_or(self.0.len() - 1)
    }

    pub(super) fn zone(&self, size: f64) -> &Zone {
        &self.0[self.index(size)]
    }

    pub(super) fn value(&self, size: f64) -> f64 {
        let area = |zone: &Zone| {
            let end = zone.end.min(size);
            (end - zone.start) * zone.slope(0.5 * (zone.start + end))
        };
        self.0.iter().filter(|zone| zone.start < size).map(area).sum()
    }

    /// The first minimum downhill from `beta`, for a column of this pull and squared length.
    #[inline(always)]
    pub(super) fn minimise(&self, beta: f64, pull: f64, squared_length: f64) -> f64 {
        let target = pull + squared_length * beta;
        let start = if beta * target > 0.0 { beta.abs() } else { 0.0 };
        if start == 0.0 && target.abs() <= self.threshold() {
            return 0.0;
        }
        let slope =
            |zone: &Zone, size: f64| squared_length * size + zone.slope(size) - target.abs();
        let (before, from) = self.0.split_at(self.index(start));
        let holder = if slope(&from[0], start) < 0.0 {
            from.iter().find(|zone| zone.end.is_infinite() || slope(zone, zone.end) >= 0.0)
        } else {
            from[..1].iter().chain(before.iter().rev()).find(|zone| slope(zone, zone.start) < 0.0)
        };
        holder.map_or(0.0, |zone| {
            let root = (target.abs() - zone.intercept) / (squared_length + zone.curvature);
            root.max(zone.start).min(zone.end).copysign(target)
        })
    }
}
