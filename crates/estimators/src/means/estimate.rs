//! Applying a rule to real data: screen, sort the survivors, and put the fit back in place.

use sparsebound_core::{Cancel, Cancelled};

use super::log_penalty::LogPenalty;
use super::prepared::{PreparedRule, Step};
use super::rule::RuleError;
use super::screen::Survivors;
use super::slope;
use super::vector::{Key, Support, order_statistics};

/// The part of an estimated vector that differs from its centre.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The places of the picks.
    pub support: Support,
    /// The estimates at those places, in the same order.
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
        let estimate = self.estimate_about(y, 0.0, &Cancel::new());
        if (estimate.is_err() || y.len() as u64 != self.p)
            && let Some(index) = y.iter().position(|value| !value.is_finite())
        {
            return Err(RuleError::NotFinite { index, value: y[index] });
        }
        estimate
    }

    /// Estimates means of which most equal `center`, by applying the rule to `y − center`. A NaN is
    /// a missing value: it is never picked, and is not one of the `p`.
    ///
    /// # Errors
    /// Unless `p` values are present, each at a finite distance from `center`; or if it is cancelled.
    pub fn estimate_about(
        &self,
        y: &[f64],
        center: f64,
        cancel: &Cancel,
    ) -> Result<Estimate, RuleError> {
        let key = Key::distance_from(center);
        let (mut survivors, kept) = self.select(y, key, cancel)?;
        let found = y.len() - survivors.missing;
        if survivors.keys.first() == Some(&f64::INFINITY) {
            return Err(RuleError::TooFar { center });
        } else if found as u64 != self.p {
            return Err(RuleError::Length { what: "values", expected: self.p, found });
        }
        survivors.keep_places(y, key, kept, cancel)?;

        // The estimates take the keys' place in memory.
        let Survivors { places: mut support, keys: mut values, .. } = survivors;
        values.truncate(kept);
        let mut threshold = match &self.step {
            Step::Top(_) => values.last().copied().unwrap_or(f64::INFINITY),
            Step::Penalised(penalty) => penalty.threshold_reached(&values),
            _ => self.threshold(kept as u64),
        };
        let moved = |magnitude: f64, y: f64| {
            if magnitude == key.of(y) { y } else { center + magnitude.copysign(y - center) }
        };
        match &self.step {
            &Step::Separable { threshold, shrinkage } => {
                let shrunk = |_, y| moved(shrinkage.apply(key.of(y), threshold), y);
                by_place(&mut values, &support, y, cancel, shrunk)?;
            }
            Step::Slope(weights) => {
                let limits = slope::Limits::new(&mut values, weights, cancel)?;
                by_place(&mut values, &support, y, cancel, |_, y| key.of(y))?;
                limits.fit(&mut values, weights, cancel)?;
                let mut fitted = values.iter();
                support.retain(cancel, |_| fitted.next().is_some_and(|&value| value > 0.0))?;
                values.retain(|&value| value > 0.0);
                threshold = self.threshold(values.len() as u64);
                by_place(&mut values, &support, y, cancel, moved)?;
            }
            _ => by_place(&mut values, &support, y, cancel, |_, y| y)?,
        }
        values.shrink_to_fit();
        Ok(Estimate { support, values, threshold })
    }

    /// The survivors of the screen, sorted, and how many of them are kept.
    fn select(
        &self,
        y: &[f64],
        key: Key,
        cancel: &Cancel,
    ) -> Result<(Survivors, usize), Cancelled> {
        let survivors = match self.step {
            Step::Separable { threshold, .. } => Survivors::from_cut(y, key, threshold, cancel)?,
            Step::Top(s) => {
                let rank = (s as usize).saturating_sub(1);
                let [cut, _] = order_statistics(y, key, self.p as usize, [rank; 2], cancel)?;
                Survivors::from_cut(y, key, cut, cancel)?
            }
            Step::Penalised(penalty) => return self.select_penalised(&penalty, y, key, cancel),
            _ => Survivors::step_up(y, key, self.p, &|rank| self.threshold(rank), (), cancel)?.0,
        };
        let survivors = survivors.sorted(cancel)?;
        let kept = self.reach(&survivors.keys, cancel)?;
        Ok((survivors, kept))
    }

    fn select_penalised(
        &self,
        penalty: &LogPenalty,
        y: &[f64],
        key: Key,
        cancel: &Cancel,
    ) -> Result<(Survivors, usize), Cancelled> {
        let (start, threshold) = (self.screen_start(), |rank| self.threshold(rank));
        let (survivors, squares) =
            Survivors::step_up(y, key, start, &threshold, penalty.squares(), cancel)?;
        let survivors = survivors.sorted(cancel)?;
        let kept = self.reach(&survivors.keys, cancel)?;
        if penalty.is_best_overall(&survivors.keys[..kept], &squares) {
            return Ok((survivors, kept));
        }
        drop(survivors);
        let all = Survivors::from_cut(y, key, 0.0, cancel)?.sorted(cancel)?;
        let kept = self.reach(&all.keys, cancel)?;
        Ok((all, kept))
    }
}

/// Replaces each of `values` by what `map` makes of it and of the `y` at its place in `support`.
fn by_place(
    values: &mut [f64],
    support: &Support,
    y: &[f64],
    cancel: &Cancel,
    map: impl Fn(f64, f64) -> f64,
) -> Result<(), Cancelled> {
    let mut values = values.iter_mut();
    support.iter().try_for_each(|place| {
        values.next().into_iter().for_each(|value| *value = map(*value, y[place]));
        cancel.check()
    })
}
