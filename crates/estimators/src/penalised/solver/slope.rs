//! SLOPE, by accelerated proximal gradient steps, finished by the active-set method.

use sparsebound_core::{Level, require};

use super::certificate::{Certificate, Progress, duality_gap, share};
use super::clusters::Clusters;
use super::screen::Screen;
use super::working::Working;
use super::{NO_PULL, Solver};
use crate::means::{bh_weights, sorted_prox};
use crate::penalised::design::Design;
use crate::penalised::method::Watch;
use crate::regression::RegressionError;
use crate::regression::linalg::flat;

/// Proximal steps between two certificates.
const STEPS: usize = 4;
/// The multiplications that the active-set method may spend for each in the proximal steps. Its
/// own stay in the cache, and it alone is unharmed by correlation.
const EAGERNESS: f64 = 20.0;

pub(super) struct Slope {
    weights: Vec<f64>,
    /// The curvature that the last proximal step allowed for.
    curvature: f64,
    /// That of the last fit.
    lambda: f64,
    /// The `λ` and the coefficients of the fit before it.
    earlier: (f64, Vec<(usize, f64)>),
}

impl Solver for Slope {
    fn ceiling(&self, mut pulls: Vec<f64>) -> f64 {
        self.dual_norm(&mut pulls) * (1.0 + 1e-14)
    }

    fn entrants(&self, lambda: f64, working: &Working, screen: &mut Screen) -> Vec<usize> {
        let weight = |rank: usize| lambda * self.weights[rank] + 0.1 * NO_PULL;
        // Pulls that are under their weights, with all after them, change nothing.
        let Some(last) = self.weights.len().checked_sub(1) else { return Vec::new() };
        let ranked = |outside: Vec<(usize, f64)>, floor: f64| {
            let inside =
                working.pulls().iter().map(|pull| (None, pull.abs())).filter(|own| own.1 > floor);
            let mut all: Vec<_> =
                outside.into_iter().map(|(j, pull)| (Some(j), pull)).chain(inside).collect();
            all.sort_by(|a, b| b.1.total_cmp(&a.1));
            all
        };
        let bounds = ranked(screen.perhaps_above(weight(last), working), weight(last));
        let Some(reach) = (0..bounds.len()).rfind(|&rank| bounds[rank].1 > weight(rank)) else {
            return Vec::new();
        };
        let pulls = ranked(screen.above(weight(reach), working), weight(reach));
        // The largest pulls enter together, for as long as their total gains on their weights.
        let (mut total, mut most, mut count) = (0.0, 0.0, 0);
        for (rank, (_, pull)) in pulls.iter().enumerate() {
            total += pull - weight(rank);
            if total > most {
                (most, count) = (total, rank + 1);
            }
        }
        pulls[..count].iter().filter_map(|&(column, _)| column).collect()
    }

    fn solve(
        &mut self,
        working: &mut Working,
        lambda: f64,
        tolerance: f64,
        watch: Watch,
    ) -> Result<Certificate, RegressionError> {
        self.predict(working, lambda);
        let (mut progress, mut momentum) = (Progress::new(500), Momentum::new(working));
        // In multiplications: what the proximal steps have cost, less the exact ones.
        let mut credit = 0.0;
        loop {
            watch()?;
            let certificate = self.certify(working, lambda);
            if progress.is_over(certificate, tolerance) {
                return Ok(certificate);
            }
            (0..STEPS).for_each(|_| self.step(working, lambda, &mut momentum));
            let clusters = Clusters::of(working);
            let (active, count) = clusters.counts();
            // Without a Gram matrix, every product is as long as a column.
            let rows = working.gram().is_none().then(|| flat(&working.values()[0]).len() as f64);
            let depth = rows.unwrap_or(active);
            credit += EAGERNESS * STEPS as f64 * working.len() as f64 * (depth + 200.0);
            let cost = 4.0 * active * depth + count * count * (count / 6.0 + rows.unwrap_or(0.0));
            if credit >= cost {
                let merges = clusters.solve(working, lambda, &self.weights, watch)?;
                credit -= cost + 4.0 * merges as f64 * count * count;
                momentum = Momentum::new(working);
            }
        }
    }
}

impl Slope {
    pub(super) fn at_level(level: Level, design: &Design) -> Self {
        Self::with(bh_weights(level, design.penalised))
    }

    pub(super) fn new(weights: &[f64], design: &Design) -> Result<Self, RegressionError> {
        let (name, count) = ("the number of SLOPE's weights", weights.len());
        require(count == design.penalised, name, "that of the penalised columns", count as f64)?;
        Ok(Self::with(weights.to_vec()))
    }

    fn with(weights: Vec<f64>) -> Self {
        Self { weights, curvature: 0.0, lambda: f64::MAX, earlier: (f64::INFINITY, Vec::new()) }
    }

    /// At a new `λ`, carries on in the direction of the last step along the path, which is linear
    /// for as long as the clusters last.
    fn predict(&mut self, working: &mut Working, lambda: f64) {
        let last = std::mem::replace(&mut self.lambda, lambda);
        if lambda == last {
            return;
        }
        let (earlier, coefficients) =
            std::mem::replace(&mut self.earlier, (last, working.coefficients()));
        let ahead = ((last - lambda) / (earlier - last)).min(1.0);
        let mut old = vec![0.0; working.len()];
        for (column, value) in coefficients {
            working.place(column).into_iter().for_each(|place| old[place] = value);
        }
        working.update(|beta| {
            for (beta, old) in beta.iter_mut().zip(old) {
                let next = *beta + ahead * (*beta - old);
                *beta = if next * *beta > 0.0 { next } else { 0.0 };
            }
        });
    }

    /// The largest ratio of the greatest `sizes` to the weights, both summed. It sorts them.
    fn dual_norm(&self, sizes: &mut [f64]) -> f64 {
        sizes.sort_unstable_by(|a, b| b.total_cmp(a));
        let (mut total, mut allowed, mut norm) = (0.0, 0.0, 0.0);
        for (size, weight) in sizes.iter().zip(&self.weights) {
            (total, allowed) = (total + size, allowed + weight);
            norm = f64::max(norm, total / allowed);
        }
        norm
    }

    fn certify(&self, working: &Working, lambda: f64) -> Certificate {
        let mut sizes: Vec<f64> =
            working.active().map(|place| working.beta()[place].abs()).collect();
        sizes.sort_unstable_by(|a, b| b.total_cmp(a));
        let penalty = lambda * inner(&sizes, &self.weights);
        let mut pulls: Vec<f64> = working.pulls().iter().map(|pull| pull.abs()).collect();
        let (rss, paid) = (working.rss(), inner(working.beta(), working.pulls()));
        let rounding = (working.error_in_pulls(), lambda * self.weights.first().unwrap_or(&1.0));
        let gap = duality_gap(rss, penalty, paid, self.dual_norm(&mut pulls) / lambda, rounding);
        let objective = 0.5 * rss + penalty;
        Certificate { rss, objective, shortfall: share(gap, objective) }
    }

    /// One step of FISTA (Beck and Teboulle, 2009), with a step length that grows again after it
    /// is cut, and a restart when the momentum points uphill (O'Donoghue and Candès, 2015).
    fn step(&mut self, working: &mut Working, lambda: f64, momentum: &mut Momentum) {
        let (from, pulls) = momentum.extrapolate(working);
        let lengths = working.squared_lengths().iter().copied();
        let (least, most) = (lengths.clone().fold(0.0, f64::max), lengths.sum::<f64>());
        self.curvature = (0.95 * self.curvature).max(least).min(most);
        loop {
            let stride = self.curvature.recip();
            let target = |place: usize| from[place] + stride * pulls[place];
            let order = &mut momentum.order;
            order.iter_mut().for_each(|(size, place)| *size = target(*place).abs());
            // Stable sorting is quick on the last step's order.
            order.sort_by(|a, b| b.0.total_cmp(&a.0));
            let sorted: Vec<f64> = order.iter().map(|&(size, _)| size).collect();
            let mut fitted = Vec::new();
            sorted_prox(&sorted, |rank| stride * lambda * self.weights[rank], &mut fitted);
            working.update(|beta| {
                beta.fill(0.0);
                for (&(_, place), size) in order.iter().zip(&fitted) {
                    beta[place] = size.copysign(target(place));
                }
            });
            let (mut moved, mut curved, mut uphill) = (0.0, 0.0, 0.0);
            for (place, (beta, pull)) in working.beta().iter().zip(working.pulls()).enumerate() {
                let change = beta - from[place];
                moved += change * change;
                curved += change * (pulls[place] - pull);
                uphill -= change * (beta - momentum.beta[place]);
            }
            if curved <= self.curvature * moved || self.curvature >= most {
                if uphill > 0.0 {
                    momentum.count = 0.0;
                }
                return;
            }
            self.curvature = (1.5 * self.curvature).max(curved / moved).min(most);
        }
    }
}

fn inner(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

/// What one proximal step leaves for the next.
struct Momentum {
    beta: Vec<f64>,
    pulls: Vec<f64>,
    /// The steps since the last restart.
    count: f64,
    /// The places, by the size of their last target.
    order: Vec<(f64, usize)>,
}

impl Momentum {
    fn new(working: &Working) -> Self {
        let order = (0..working.len()).map(|place| (0.0, place)).collect();
        Self { beta: working.beta().to_vec(), pulls: working.pulls().to_vec(), count: 0.0, order }
    }

    /// The coefficients to step from, and their pulls.
    fn extrapolate(&mut self, working: &Working) -> (Vec<f64>, Vec<f64>) {
        let ahead = self.count / (self.count + 3.0);
        self.count += 1.0;
        let onward = |before: &mut [f64], now: &[f64]| {
            let pairs = before.iter_mut().zip(now);
            pairs
                .map(|(before, &now)| now + ahead * (now - std::mem::replace(before, now)))
                .collect()
        };
        (onward(&mut self.beta, working.beta()), onward(&mut self.pulls, working.pulls()))
    }
}
