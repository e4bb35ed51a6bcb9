//! Errors beyond a simulation's own: that of a recorded figure, and that of few replicates.

use crate::Average;
use crate::checks::{Measured, TOLERANCE, Trial};

/// A figure from an independent simulation of so many `replicates`, printed to `last_place`.
/// Its replicates are taken to spread as `ours` do.
pub(super) fn recorded(value: f64, last_place: f64, replicates: u64, ours: Average) -> Measured {
    let noise = ours.se() * (ours.count() as f64 / replicates as f64).sqrt();
    Measured::new(value, noise.hypot(last_place / 12_f64.sqrt()))
}

/// Claims that `ours` equals an independent simulation's figure, within the errors of both.
pub(super) fn agree(
    trial: &mut Trial,
    quantity: &str,
    setting: &str,
    ours: impl Into<Measured>,
    theirs: Measured,
) {
    let ours = ours.into();
    trial
        .claim(format!("{quantity}, against another simulation"), setting)
        .simulated(Measured::new(ours.mean, ours.minus(theirs).se))
        .near(theirs.mean, 0.0);
}

/// An average of few replicates, whose standard error is itself uncertain. The error is scaled so
/// that Student's law passes the tolerance no more often than the normal law would.
pub(super) fn student(average: Average) -> Measured {
    let degrees = average.count() as f64 - 1.0;
    let quantile = (degrees * (TOLERANCE.powi(2) / (degrees - 0.5)).exp_m1()).sqrt();
    Measured::new(average.mean(), average.se() * quantile / TOLERANCE)
}

#[cfg(test)]
mod tests {
    use sparsebound_core::normal;
    use statrs::distribution::{ContinuousCDF, StudentsT};

    use super::*;

    #[test]
    fn few_replicates_raise_no_more_false_alarms_than_many() {
        for count in [32, 100, 1000] {
            let mut average = Average::default();
            (0..count).for_each(|value| average.merge(&Average::of(f64::from(value))));
            let reach = TOLERANCE * student(average).se / average.se();
            let chance = StudentsT::new(0.0, 1.0, f64::from(count - 1)).unwrap().sf(reach);
            assert!((0.9..=1.0).contains(&(chance / normal::sf(TOLERANCE))), "{count}: {chance}");
        }
    }
}
