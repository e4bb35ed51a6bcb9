//! The least value at which a chance meets its target.

use std::ops::RangeInclusive;

use super::{Basis, Figure, PlanningError, Result};

/// A goal to reach, or an FDR to get under.
#[derive(Clone, Copy)]
pub(super) enum Target {
    AtLeast(f64),
    AtMost(f64),
}

/// A trial, at the logarithm of the value.
#[derive(Clone, Copy)]
struct Trial {
    at: f64,
    figure: Figure,
    /// By how much the target is met, in log odds, in which the chances here are nearly straight.
    margin: f64,
    /// A margin that is not worth narrowing.
    slack: f64,
}

fn log_odds(chance: f64) -> f64 {
    let chance = chance.clamp(1e-300, 1.0 - f64::EPSILON);
    (chance / (1.0 - chance)).ln()
}

impl Target {
    fn trial(self, at: f64, figure: Figure) -> Trial {
        let (sign, goal) = match self {
            Self::AtLeast(goal) => (1.0, goal),
            Self::AtMost(goal) => (-1.0, goal),
        };
        let noise = figure.se().unwrap_or(0.0) / (goal * (1.0 - goal));
        let margin = sign * (log_odds(figure.value) - log_odds(goal));
        Trial { at, figure, margin, slack: (0.2 * noise).clamp(1e-9, 0.01) }
    }

    /// The least value in `range` whose `figure` meets the target, and that figure.
    ///
    /// It steps out from `guess` until the target is bracketed, and closes in by the Illinois
    /// method, which needs no smoothness.
    pub(super) fn least(
        self,
        range: RangeInclusive<f64>,
        guess: f64,
        mut figure: impl FnMut(f64) -> Result<Figure>,
    ) -> Result<(f64, Figure)> {
        let (start, end) = range.into_inner();
        let (low, high) = (start.ln(), end.ln());
        let value = |at: f64| if at <= low { start } else { at.exp().min(end) };
        let mut try_at = |at: f64| figure(value(at)).map(|figure| self.trial(at, figure));
        let close = |trial: Trial| (0.0..=trial.slack).contains(&trial.margin);

        let mut latest = try_at(guess.ln().clamp(low, high))?;
        let (mut other, mut step) = (latest, 0.02_f64);
        while (latest.margin >= 0.0) == (other.margin >= 0.0) && !close(latest) {
            let met = latest.margin >= 0.0;
            if met && latest.at <= low {
                return Ok((start, latest.figure));
            } else if !met && latest.at >= high {
                return Err(match self {
                    Self::AtLeast(_) => PlanningError::OutOfReach(latest.figure),
                    Self::AtMost(_) => PlanningError::NoSetting(latest.figure),
                });
            }
            let at = (latest.at + if met { -step } else { step }).clamp(low, high);
            (other, latest) = (latest, try_at(at)?);
            let ahead = step * latest.margin / (other.margin - latest.margin);
            step = (1.2 * ahead.abs()).max(step).min(8.0 * step).max(1.5 * step);
        }

        let resolution = if latest.figure.se().is_some() { 1e-5 } else { 1e-10 };
        let mut weight = 1.0;
        for round in 0..200 {
            if close(latest) || (latest.at - other.at).abs() < resolution {
                break;
            }
            let [near, far] = [latest, other].map(|trial| trial.margin - 0.5 * latest.slack);
            let share = near / (near - weight * far);
            let share = if round % 4 < 3 && share > 0.0 && share < 1.0 { share } else { 0.5 };
            let trial = try_at(latest.at + share * (other.at - latest.at))?;
            if (trial.margin >= 0.0) == (latest.margin >= 0.0) {
                weight *= 0.5;
            } else {
                (other, weight) = (latest, 1.0);
            }
            latest = trial;
        }
        let met = if latest.margin >= 0.0 { latest } else { other };
        Ok((value(met.at), met.figure))
    }
}

/// A solution of [`Target::least`], with the error that it inherits from its figure.
pub(super) fn with_error(
    (value, found): (f64, Figure),
    mut figure: impl FnMut(f64) -> Result<Figure>,
) -> Result<Figure> {
    const STEP: f64 = 0.02;
    let Some(se) = found.se() else { return Ok(Figure { value, ..found }) };
    let change = log_odds(figure(value * STEP.exp())?.value) - log_odds(found.value);
    let noise = se / (found.value * (1.0 - found.value)).max(f64::MIN_POSITIVE);
    // Where the figure is flat, the value is simply unknown.
    let relative = (STEP * noise / change.abs().max(f64::MIN_POSITIVE)).min(1.0);
    Ok(Figure { value, basis: Basis::Simulated(value * relative) })
}
