//! The size of the noise, and what a different null would have given.

use sparsebound_core::{Cancel, NoiseLevel};
use sparsebound_estimators::means::{QUARTILE, RuleError, Spread, median_distance};
use sparsebound_report::significant;

use super::{Center, DenoiseError, Options};
use crate::vector::{Null, NullCheck, OtherNull};
use crate::words::counted;

/// The values that the rule sees.
pub(super) struct Scores<'a> {
    pub(super) values: &'a [f64],
    pub(super) present: usize,
    pub(super) options: &'a Options,
    pub(super) cancel: &'a Cancel,
}

pub(super) struct Noise {
    pub(super) level: NoiseLevel,
    /// An estimate of how many values hold no signal: twice those in the null's middle half.
    pub(super) null_count: usize,
    pub(super) other: Option<OtherNull>,
}

impl Scores<'_> {
    pub(super) fn noise(
        &self,
        center: f64,
        given: Option<f64>,
        notes: &mut Vec<String>,
    ) -> Result<Noise, DenoiseError> {
        let radius = given.map_or_else(|| self.radius(center), |sigma| Ok(sigma * QUARTILE))?;
        let level = NoiseLevel::new(given.unwrap_or(radius / QUARTILE));
        let level = level.map_err(|_| RuleError::TooFar { center })?;
        if given.is_none() {
            let about = if center == 0.0 { "y" } else { "y - center" };
            let sigma = significant(level.get(), 7);
            notes.push(format!("sigma was estimated as median |{about}| / 0.6745 = {sigma}."));
        }
        let spread = Spread::measure(self.values, self.present, center, radius, self.cancel)?;
        let check = NullCheck::new(&spread, QUARTILE, self.present);
        let other = self.other_null(&check, center, given, notes)?;
        Ok(Noise { level, null_count: (2 * spread.central).min(self.present), other })
    }

    fn radius(&self, center: f64) -> Result<f64, DenoiseError> {
        let radius = median_distance(self.values, self.present, center, self.cancel)?;
        if radius == 0.0 { Err(DenoiseError::SigmaIsZero(center)) } else { Ok(radius) }
    }

    fn other_null(
        &self,
        check: &NullCheck,
        center: f64,
        given: Option<f64>,
        notes: &mut Vec<String>,
    ) -> Result<Option<OtherNull>, DenoiseError> {
        /// Nothing tells whether values are z-scores, except that their sigma is within this of 1.
        const FACTOR: f64 = 2.0;
        if check.is_off_center(center) || given.is_some_and(|sigma| check.is_off_scale(sigma)) {
            let other = self.count_under(check.empirical)?;
            notes.push(check.disagreement(other, ["pick", "picks"]));
            return Ok(other);
        }
        let may_be_z = (FACTOR.recip()..FACTOR).contains(&check.empirical.sigma);
        let (lead, null) = match given {
            _ if self.options.center == Center::Median && check.is_off_center(0.0) => {
                let radius = median_distance(self.values, self.present, 0.0, self.cancel)?;
                let sigma = given.unwrap_or(radius / QUARTILE);
                ("The median is far from zero: the", Null { center: 0.0, sigma })
            }
            None if may_be_z && check.is_off_scale(1.0) && !check.is_off_center(0.0) => {
                ("If these are z-scores, the theoretical", Null::STANDARD)
            }
            _ => return Ok(None),
        };
        let other = self.count_under(null)?;
        notes.extend(other.map(|other| {
            format!(
                "{lead} null, with {null}, would give {}.",
                counted(other.count, "pick", "picks")
            )
        }));
        Ok(other)
    }

    /// `None` if the rule cannot be applied under `null`.
    fn count_under(&self, null: Null) -> Result<Option<OtherNull>, DenoiseError> {
        let count = || -> Result<usize, DenoiseError> {
            let noise = NoiseLevel::new(null.sigma)?;
            let rule =
                self.options.resolve(self.present, noise)?.prepare(self.present as u64, noise)?;
            Ok(rule.estimate_about(self.values, null.center, self.cancel)?.support.len())
        };
        let other = count().ok().map(|count| OtherNull { null, count });
        Ok(self.cancel.check().map(|()| other)?)
    }
}
