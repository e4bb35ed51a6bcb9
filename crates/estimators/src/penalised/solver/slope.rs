//! SLOPE, by accelerated proximal gradient steps, finished by the active-set method.
//!
//! Once it is known which coefficients share a size, and in what order those clusters come, the
//! penalty is linear in the differences between neighbouring sizes, and each must stay positive.

use sparsebound_core::Level;

use super::active::{ActiveSet, Variable};
use super::certificate::{Certificate, Progress, duality_gap, share};
use super::factor::Factor;
use super::screen::Screen;
use super::working::Working;
use super::{NO_PULL, Solver};
use crate::means::{bh_weights, sorted_prox};
use crate::penalised::design::Design;
use crate::penalised::method::{Watch, require};
use crate::regression::RegressionError;
use crate::regression::linalg::{Lanes, flat, flat_mut, subtract_scaled, zeros};

/// Proximal steps between two certificates.
const STEPS: usize = 4;

pub(super) struct Slope {
    weights: Vec<f64>,
    /// The curvature that the last proximal step allowed for.
    curvature: f64,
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
            let (active, count) = (clusters.places.len() as f64, clusters.ends.len() as f64);
            credit += STEPS as f64 * working.len() as f64 * (active + 200.0);
            let cost = 4.0 * active * active + count.powi(3) / 6.0;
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
        Self { weights: bh_weights(level, design.penalised), curvature: 0.0 }
    }

    pub(super) fn new(weights: &[f64], design: &Design) -> Result<Self, RegressionError> {
        let (name, count) = ("the number of SLOPE's weights", weights.len());
        require(count == design.penalised, name, "that of the penalised columns", count as f64)?;
        Ok(Self { weights: weights.to_vec(), curvature: 0.0 })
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
        let gap = duality_gap(rss, penalty, paid, self.dual_norm(&mut pulls) / lambda);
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

/// The non-zero coefficients, in runs of equal size from the largest down.
struct Clusters {
    places: Vec<usize>,
    /// Where each run ends.
    ends: Vec<usize>,
}

impl Clusters {
    fn of(working: &Working) -> Self {
        let size = |place: usize| working.beta()[place].abs();
        let mut places: Vec<usize> = working.active().collect();
        places.sort_unstable_by(|&a, &b| size(b).total_cmp(&size(a)));
        let is_end =
            |&end: &usize| places.get(end).is_none_or(|&next| size(next) < size(places[end - 1]));
        Self { ends: (1..=places.len()).filter(is_end).collect(), places }
    }

    /// Minimises over the clusters' sizes, merging those that meet, and returns how many did.
    /// Variable `i` is what cluster `i` exceeds the next by; its column is the signed sum of the
    /// columns of the clusters up to it.
    fn solve(
        &self,
        working: &mut Working,
        lambda: f64,
        weights: &[f64],
        watch: Watch,
    ) -> Result<usize, RegressionError> {
        let Some(gram) = working.gram() else { return Ok(0) };
        let beta = working.beta();
        let signs: Vec<f64> = self.places.iter().map(|&place| beta[place].signum()).collect();
        let (mut sum, mut rows) = (zeros(working.len()), Vec::new());
        let (mut pull, mut waiting) = (0.0, Vec::new());
        for (rank, (&place, &sign)) in self.places.iter().zip(&signs).enumerate() {
            subtract_scaled(&mut sum, -sign, &gram[place]);
            pull += sign * working.pulls()[place] - lambda * weights[rank];
            if self.ends[rows.len()] == rank + 1 {
                let next = self.places.get(rank + 1).map_or(0.0, |&next| beta[next].abs());
                let (value, high) = (beta[place].abs() - next, f64::INFINITY);
                waiting.push(Variable {
                    place: rows.len(),
                    shift: 0.0,
                    value,
                    low: 0.0,
                    high,
                    pull,
                });
                rows.push(self.running_sums(&sum, &signs));
            }
        }
        let factor = &mut Factor::default();
        let mut set = ActiveSet { gram: &rows, factor, free: Vec::new(), held: Vec::new() };
        set.take_in(waiting, watch)?;
        set.descend(watch)?;
        let mut differences = vec![0.0; self.places.len()];
        for own in set.free.iter().chain(&set.held) {
            differences[self.ends[own.place] - 1] = own.value;
        }
        working.update(|beta| {
            let mut size = 0.0;
            for ((&place, sign), difference) in
                self.places.iter().zip(&signs).zip(differences).rev()
            {
                size += difference;
                beta[place] = sign * size;
            }
        });
        Ok(set.held.len())
    }

    /// The signed sum of `entries` up to the end of each cluster.
    fn running_sums(&self, entries: &[Lanes], signs: &[f64]) -> Vec<Lanes> {
        let (mut sums, mut total, mut start) = (zeros(self.ends.len()), 0.0, 0);
        for (sum, &end) in flat_mut(&mut sums).iter_mut().zip(&self.ends) {
            total += (start..end).map(|i| signs[i] * flat(entries)[self.places[i]]).sum::<f64>();
            (*sum, start) = (total, end);
        }
        sums
    }
}
