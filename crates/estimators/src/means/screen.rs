//! Applying a rule to real data: screen, sort the survivors, and put the fit back in place.

use std::cmp::Reverse;

use super::prepared::{PreparedRule, Step};
use super::rule::RuleError;

/// The non-zero part of an estimated vector.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The places of the non-zero estimates, in increasing order.
    pub support: Vec<usize>,
    /// The estimates at those places.
    pub values: Vec<f64>,
    /// The rule's threshold at the last rank kept, or at rank 1 if nothing is. For top-`s` it is
    /// the least magnitude kept, and infinite if nothing is.
    pub threshold: f64,
}

impl PreparedRule {
    /// Estimates the means of `y`.
    ///
    /// # Errors
    /// Unless `y` is `p` finite values.
    pub fn estimate(&self, y: &[f64]) -> Result<Estimate, RuleError> {
        if y.len() as u64 != self.p {
            return Err(RuleError::Length { what: "values", expected: self.p, found: y.len() });
        }
        let mut ranked = ranked_from(y, self.cut(y))?;
        let mut fitted = self.fit_ranked(&ranked);
        if let Step::Penalised(penalty) = &self.step
            && !penalty.is_best_overall(&fitted, y)
        {
            ranked = ranked_from(y, 0.0)?;
            fitted = self.fit_ranked(&ranked);
        }

        let threshold = match &self.step {
            Step::Top(_) => fitted.last().copied().unwrap_or(f64::INFINITY),
            Step::Penalised(penalty) => penalty.threshold_reached(&fitted),
            _ => self.threshold(fitted.len() as u64),
        };
        ranked.truncate(fitted.len());
        for ((_, value), magnitude) in ranked.iter_mut().zip(fitted) {
            *value = magnitude.copysign(*value);
        }
        ranked.sort_unstable_by_key(|&(place, _)| place);
        let (support, values) = ranked.into_iter().unzip();
        Ok(Estimate { support, values, threshold })
    }

    fn fit_ranked(&self, ranked: &[(usize, f64)]) -> Vec<f64> {
        let sorted: Vec<f64> = ranked.iter().map(|(_, value)| value.abs()).collect();
        let mut fitted = Vec::new();
        self.fit(&sorted, &mut fitted);
        fitted
    }

    /// A magnitude below which the rule keeps nothing.
    fn cut(&self, y: &[f64]) -> f64 {
        match self.step {
            Step::Separable { threshold, .. } => threshold,
            Step::Top(s @ 1..) => {
                let mut magnitudes: Vec<f64> = y.iter().map(|value| value.abs()).collect();
                *magnitudes.select_nth_unstable_by(s as usize - 1, |a, b| b.total_cmp(a)).1
            }
            _ => self.step_up(y),
        }
    }

    /// If `N < K` magnitudes reach the threshold at rank `K`, no rank in `N + 1 ..= K` reaches its
    /// own, so the screen goes on from `K = N`.
    fn step_up(&self, y: &[f64]) -> f64 {
        let mut cut = self.threshold(self.screen_start());
        let mut survivors = magnitudes_from(y, cut);
        loop {
            cut = self.threshold(survivors.len() as u64);
            let next = magnitudes_from(&survivors, cut);
            // Leaving early is safe, and keeps the passes to linear time in all.
            if 10 * next.len() >= 9 * survivors.len() {
                return cut;
            }
            survivors = next;
        }
    }
}

/// The magnitudes that reach `cut`. Free of branches, which noise would make unpredictable.
fn magnitudes_from(values: &[f64], cut: f64) -> Vec<f64> {
    const CHUNK: usize = 256;
    let mut kept = Vec::new();
    let mut buffer = [0.0; CHUNK];
    for chunk in values.chunks(CHUNK) {
        let mut count = 0;
        for value in chunk {
            buffer[count % CHUNK] = value.abs();
            count += usize::from(value.abs() >= cut);
        }
        kept.extend_from_slice(&buffer[..count]);
    }
    kept
}

/// The places and values whose magnitudes reach `cut`: largest first, and equal ones in order.
fn ranked_from(y: &[f64], cut: f64) -> Result<Vec<(usize, f64)>, RuleError> {
    const CHUNK: usize = 16;
    // NaN and the infinities pass this test, so only the survivors need to be checked for them.
    let survives = |value: f64| !(value.abs() < cut);
    let mut ranked = Vec::new();
    for (start, chunk) in (0..).step_by(CHUNK).zip(y.chunks(CHUNK)) {
        if chunk.iter().fold(false, |any, &value| any | survives(value)) {
            let entries = (start..).zip(chunk.iter().copied());
            ranked.extend(entries.filter(|&(_, value)| survives(value)));
        }
    }
    if let Some(&(index, value)) = ranked.iter().find(|(_, value)| !value.is_finite()) {
        return Err(RuleError::NotFinite { index, value });
    }
    // The bits of non-negative floats are in the order of their values.
    ranked.sort_by_key(|(_, value)| Reverse(value.abs().to_bits()));
    Ok(ranked)
}
