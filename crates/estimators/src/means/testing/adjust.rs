//! Adjusted p-values: the least level at which each test would be a discovery.

use sparsebound_core::Cancel;

use super::line::Line;
use super::probability::Probability;
use super::steps::Steps;
use super::walk::Walk;
use super::{Method, Procedure, TestError};
use crate::means::vector::{Band, Bands, Checksum, Pass};

/// An adjusted p-value for each value, in their order, and NaN for a missing one.
#[derive(Clone, Debug, PartialEq)]
pub struct Adjusted(Vec<f64>);

impl Adjusted {
    /// The one at `place`.
    ///
    /// # Panics
    /// If there is no such place.
    pub fn at(&self, place: usize) -> Probability {
        Probability(self.0[place])
    }

    /// Each in turn.
    pub fn iter(&self) -> impl Iterator<Item = Probability> + '_ {
        self.0.iter().copied().map(Probability)
    }

    /// All of them, with 0 for those below the smallest double. Nothing is copied.
    pub fn into_values(self) -> Vec<f64> {
        self.map(Probability::get)
    }

    /// Their natural logarithms, which do not underflow. Nothing is copied.
    pub fn into_logs(self) -> Vec<f64> {
        self.map(Probability::ln)
    }

    fn map(mut self, map: impl Fn(Probability) -> f64) -> Vec<f64> {
        self.0.iter_mut().for_each(|value| *value = map(Probability(*value)));
        self.0
    }
}

/// What the decisions leave behind, from which the adjusted p-values can be had later.
#[derive(Clone, Copy, Debug)]
pub struct Adjuster {
    pub(super) line: Line,
    pub(super) discoveries: usize,
    pub(super) len: usize,
    pub(super) checksum: Checksum,
}

impl Adjuster {
    /// The procedure that decided.
    pub fn procedure(&self) -> Procedure {
        self.line.procedure
    }

    /// Storey's estimate of the share of nulls, if that was the method.
    pub fn null_share(&self) -> Option<f64> {
        (self.line.procedure.method == Method::Storey).then_some(self.line.weight)
    }

    /// The adjusted p-values of `values`. One is at most the level exactly if its test is a
    /// discovery.
    ///
    /// # Errors
    /// If the values are not those that were decided, or it is cancelled.
    pub fn adjusted(&self, values: &[f64], cancel: &Cancel) -> Result<Adjusted, TestError> {
        if values.len() != self.len || Checksum::default().over(values, cancel)? != self.checksum {
            return Err(TestError::Changed);
        }
        let key = self.line.procedure.statistic.key();
        let mut walk = Walk::new(self.line, self.discoveries, cancel);
        if let Some(steps) = Steps::find(values, key, walk, cancel)? {
            return Ok(Adjusted(steps.apply(values, key, cancel)?));
        }
        let mut keys = Vec::with_capacity(values.len());
        for chunk in values.chunks(1 << 16) {
            cancel.check()?;
            keys.extend(chunk.iter().map(|&value| key.of(value)));
        }
        let bands = Bands::new(values, key, cancel)?;
        bands.rewrite(&mut keys, walk.steps_down(), cancel, |Band { ranks, sorted, .. }| {
            // One key that stands for a tie takes the rank at which the walk meets the tie.
            walk.adjust(
                sorted,
                if walk.steps_down() { ranks.start } else { ranks.end - sorted.len() },
            );
        })?;
        Ok(Adjusted(keys))
    }
}
