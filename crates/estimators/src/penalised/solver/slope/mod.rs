//! SLOPE, by accelerated proximal gradient steps, finished by the active-set method.

mod budget;
mod clusters;
mod proximal;
mod sketch;

use sparsebound_core::{Level, require};

use self::budget::Budget;
use self::clusters::Clusters;
use self::proximal::Proximal;
use self::sketch::Sketch;
use super::certificate::{Certificate, Progress, duality_gap, share};
use super::screen::Screen;
use super::working::{Quadratic, Working};
use super::{NO_PULL, Solver};
use crate::means::bh_weights;
use crate::penalised::design::Design;
use crate::penalised::method::Watch;
use crate::regression::RegressionError;

/// Proximal steps between two certificates.
const STEPS: usize = 4;
/// A fit with more coefficients takes most of its steps on a [`Sketch`].
const MANY: usize = 100;
/// A sketch has the columns whose pull is this share of what the next to enter would need.
const CLOSE: f64 = 0.98;

pub(super) struct Slope {
    weights: Vec<f64>,
    proximal: Proximal,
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
        if weight(0) < working.error_in_pulls() {
            return Vec::new();
        }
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
        let start = working.coefficients();
        self.predict(working, lambda);
        self.proximal.restart(working);
        let rows = working.gram().is_none().then(|| working.rows());
        let (mut progress, mut budget) = (Progress::new(30), Budget::new(rows));
        let mut was_exact = false;
        loop {
            watch()?;
            let certificate = self.certify(working, working.error_in_pulls());
            if certificate.shortfall <= tolerance {
                return Ok(certificate);
            } else if was_exact && progress.is_over(certificate, tolerance) {
                return Ok(self.keep_better(working, &start));
            }
            // One step over every column still comes first, to let in any that a sketch would miss.
            let is_sketched = rows.is_none() && working.active().count() > MANY;
            for _ in 0..if is_sketched { 1 } else { STEPS } {
                self.step(working);
                budget.add_step(working.len(), self.proximal.counts());
            }
            if is_sketched {
                self.step_on_sketch(working, tolerance, &mut budget, watch)?;
            }
            let counts = self.proximal.counts();
            was_exact = budget.affords(counts);
            if was_exact {
                let merges = Clusters::of(working).solve(working, lambda, &self.weights, watch)?;
                budget.spend(counts, merges);
                self.proximal.restart(working);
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
        Self {
            weights,
            proximal: Proximal::default(),
            lambda: f64::MAX,
            earlier: (f64::INFINITY, Vec::new()),
        }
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

    /// Goes back to `start` unless the fit is surely better. A penalty that is under rounding does
    /// not keep the coefficients from growing vast.
    fn keep_better(&self, working: &mut Working, start: &[(usize, f64)]) -> Certificate {
        let at_most = |working: &Working| {
            let error = working.error_in_pulls();
            self.certify(working, error).objective + error * error / f64::EPSILON
        };
        let (end, at_end) = (working.coefficients(), at_most(working));
        working.restore(start);
        if at_end < at_most(working) {
            working.restore(&end);
        }
        self.certify(working, working.error_in_pulls())
    }

    fn step(&mut self, fit: &mut impl Quadratic) {
        self.proximal.step(fit, |rank| self.lambda * self.weights[rank]);
    }

    /// Goes on until the sketch is solved, or the exact fit is due.
    fn step_on_sketch(
        &mut self,
        working: &mut Working,
        tolerance: f64,
        budget: &mut Budget,
        watch: Watch,
    ) -> Result<(), RegressionError> {
        let next_weight = self.weights.get(working.active().count()).unwrap_or(&0.0);
        let Some(mut sketch) = Sketch::of(working, CLOSE * self.lambda * next_weight) else {
            return Ok(());
        };
        let error = working.error_in_pulls();
        self.proximal.restart(&sketch);
        loop {
            watch()?;
            for _ in 0..2 * STEPS {
                self.step(&mut sketch);
                budget.add_sketched_step(sketch.beta().len());
            }
            if budget.affords(self.proximal.counts())
                || self.certify(&sketch, error).shortfall <= 0.5 * tolerance
            {
                break;
            }
        }
        sketch.apply(working);
        self.proximal.restart(working);
        Ok(())
    }

    /// `error` is that in the pulls.
    fn certify(&self, fit: &impl Quadratic, error: f64) -> Certificate {
        let lambda = self.lambda;
        let mut sizes: Vec<f64> =
            fit.beta().iter().map(|beta| beta.abs()).filter(|&size| size > 0.0).collect();
        sizes.sort_unstable_by(|a, b| b.total_cmp(a));
        let penalty = lambda * inner(&sizes, &self.weights);
        let mut pulls: Vec<f64> = fit.pulls().iter().map(|pull| pull.abs()).collect();
        let (rss, paid) = (fit.rss(), inner(fit.beta(), fit.pulls()));
        let rounding = (error, lambda * self.weights.first().unwrap_or(&1.0));
        let gap = duality_gap(rss, penalty, paid, self.dual_norm(&mut pulls) / lambda, rounding);
        let objective = 0.5 * rss + penalty;
        Certificate { rss, objective, shortfall: share(gap, objective) }
    }
}

fn inner(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}
