//! One comparison, its verdict, and its chance of being wrong by bad luck.

use std::f64::consts::SQRT_2;

use sparsebound_core::normal;

use crate::Average;

/// How many standard errors a simulated value may be from where it should be.
pub const TOLERANCE: f64 = 4.5;

/// The relative accuracy of the exact formulas.
const ROUNDING: f64 = 1e-10;

/// A simulated value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measured {
    /// The value.
    pub mean: f64,
    /// Its standard error.
    pub se: f64,
    /// The number of replicates, if the value is the share of them in which an event happened.
    trials: Option<u64>,
}

impl From<Average> for Measured {
    fn from(average: Average) -> Self {
        Self::new(average.mean(), average.se())
    }
}

impl Measured {
    /// A value whose error is close to normal.
    pub(super) fn new(mean: f64, se: f64) -> Self {
        Self { mean, se, trials: None }
    }

    /// An average of zeros and ones. It is judged by its binomial likelihood, which stays right
    /// for an event that happened seldom or never.
    pub(super) fn frequency(average: Average) -> Self {
        Self { trials: Some(average.count()), ..average.into() }
    }

    /// This value times `factor`.
    pub(super) fn times(self, factor: f64) -> Self {
        Self::new(self.mean * factor, self.se * factor.abs())
    }

    /// This value less one from an independent simulation.
    pub(super) fn minus(self, other: Self) -> Self {
        Self::new(self.mean - other.mean, self.se.hypot(other.se))
    }

    /// How far this is above `target`, in standard errors.
    fn deviation(self, target: f64) -> f64 {
        let gap = self.mean - target;
        if target.is_finite() && gap.abs() <= ROUNDING * target.abs() {
            return 0.0;
        }
        let Some(trials) = self.trials else { return gap / self.se };
        if !(0.0..=1.0).contains(&target) {
            return gap * f64::INFINITY;
        }
        let part = |seen: f64, due: f64| if seen == 0.0 { 0.0 } else { seen * (seen / due).ln() };
        let divergence = part(self.mean, target) + part(1.0 - self.mean, 1.0 - target);
        (2.0 * trials as f64 * divergence.abs()).sqrt().copysign(gap)
    }
}

/// What a result says of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// It is at least this. A simulated value may fall short by chance.
    AtLeast(f64),
    /// It is at most this. A simulated value may be over by chance.
    AtMost(f64),
    /// Both of those.
    Between(f64, f64),
    /// It is above this; if simulated, by more than chance could explain.
    Above(f64),
    /// It lies in this range, which already allows for chance. The upper end may be infinite.
    Target(f64, f64),
}

/// Whether a [`Row`] should hold or be rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It should hold.
    Claim,
    /// It is wrong on purpose.
    Control,
}

/// A quantity in one setting. The simulated value must equal the exact one, and the exact value,
/// or else the simulated one, must satisfy the bound. Any one of the three may be absent.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Whether it should hold.
    pub role: Role,
    /// What is measured.
    pub quantity: String,
    /// Where.
    pub setting: String,
    /// Its value by simulation.
    pub simulated: Option<Measured>,
    /// Its value by formula.
    pub exact: Option<f64>,
    /// What the result says of it.
    pub bound: Option<Bound>,
    /// Multiplies the exact value, to inject a fault.
    pub(super) distortion: f64,
}

/// One comparison, which holds if `excess` is within the tolerance.
struct Comparison {
    /// In standard errors; infinite where nothing is random.
    excess: f64,
    /// The chance that it fails although it is true.
    false_alarm: f64,
}

/// The chance that a second run lands `distance` standard errors to one side of this one.
fn chance_of_drift(distance: f64) -> f64 {
    normal::sf(distance / SQRT_2)
}

impl Row {
    pub(super) fn simulated(&mut self, value: impl Into<Measured>) -> &mut Self {
        self.simulated = Some(value.into());
        self
    }

    pub(super) fn exact(&mut self, value: f64) -> &mut Self {
        self.exact = Some(value * self.distortion);
        self
    }

    pub(super) fn at_least(&mut self, least: f64) {
        self.bound = Some(Bound::AtLeast(least));
    }

    pub(super) fn at_most(&mut self, most: f64) {
        self.bound = Some(Bound::AtMost(most));
    }

    pub(super) fn between(&mut self, least: f64, most: f64) {
        self.bound = Some(Bound::Between(least, most));
    }

    pub(super) fn above(&mut self, floor: f64) {
        self.bound = Some(Bound::Above(floor));
    }

    pub(super) fn target(&mut self, least: f64, most: f64) {
        self.bound = Some(Bound::Target(least, most));
    }

    /// Pins the value to a figure that was printed to so many significant `digits`.
    pub(super) fn rounds_to(&mut self, printed: f64, digits: i32) {
        let margin = 5.0 * 10_f64.powi(printed.abs().log10().floor() as i32 - digits);
        self.between(printed - margin, printed + margin);
    }

    /// Pins the value to within a share `relative` of `expected`.
    pub(super) fn near(&mut self, expected: f64, relative: f64) {
        let margin = relative * expected.abs();
        self.between(expected - margin, expected + margin);
    }

    /// Whether a claim held, or a control was rejected. NaN, or nothing to compare, is neither.
    pub fn as_expected(&self) -> bool {
        match self.role {
            Role::Claim => self.worst_excess() <= TOLERANCE,
            Role::Control => self.worst_excess() > TOLERANCE,
        }
    }

    /// The chance that right code gets the wrong verdict here, taking errors to be normal.
    ///
    /// An equality or an inequality is charged as if it were tight. A control, a target, or a value
    /// that must be clearly above another, is charged by the margin that it showed in this run.
    pub fn false_alarm(&self) -> f64 {
        match self.role {
            Role::Claim => self.comparisons().map(|comparison| comparison.false_alarm).sum(),
            Role::Control => chance_of_drift(self.worst_excess() - TOLERANCE),
        }
    }

    fn worst_excess(&self) -> f64 {
        let excesses = self.comparisons().map(|comparison| comparison.excess);
        excesses.reduce(|a, b| if a.is_nan() || a > b { a } else { b }).unwrap_or(f64::NAN)
    }

    fn comparisons(&self) -> impl Iterator<Item = Comparison> {
        let agreement = self.simulated.zip(self.exact).map(|(simulated, exact)| Comparison {
            excess: simulated.deviation(exact).abs(),
            false_alarm: 2.0 * normal::sf(TOLERANCE),
        });
        let subject = self.exact.map(|exact| Measured::new(exact, 0.0)).or(self.simulated);
        let one_side = if self.exact.is_some() { 0.0 } else { normal::sf(TOLERANCE) };
        let bound = subject.zip(self.bound).map(|(value, bound)| {
            let (excess, false_alarm) = match bound {
                Bound::AtLeast(least) => (-value.deviation(least), one_side),
                Bound::AtMost(most) => (value.deviation(most), one_side),
                Bound::Between(least, most) => {
                    let (short, over) = (-value.deviation(least), value.deviation(most));
                    (if short.is_nan() || short > over { short } else { over }, 2.0 * one_side)
                }
                Bound::Above(floor) => {
                    let margin = value.deviation(floor) - TOLERANCE;
                    (TOLERANCE - margin, chance_of_drift(margin))
                }
                Bound::Target(least, most) => {
                    let (over, short) = (value.deviation(least), -value.deviation(most));
                    let margin = if over.is_nan() || over < short { over } else { short };
                    (TOLERANCE - margin, chance_of_drift(over) + chance_of_drift(short))
                }
            };
            Comparison { excess, false_alarm }
        });
        agreement.into_iter().chain(bound)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    fn row(
        role: Role,
        simulated: Option<Measured>,
        exact: Option<f64>,
        bound: Option<Bound>,
    ) -> Row {
        let (quantity, setting) = Default::default();
        Row { role, quantity, setting, simulated, exact, bound, distortion: 1.0 }
    }

    #[test]
    fn verdicts() {
        let ten = Some(Measured::new(10.0, 1.0));
        let never = Some(Measured { mean: 0.0, se: 0.0, trials: Some(1000) });
        let once = Some(Measured { mean: 0.001, se: 0.001, trials: Some(1000) });
        // Whether the row holds; `None` where it must neither hold nor count as rejected.
        let cases = [
            (ten, Some(14.4), None, Some(true)),
            (ten, Some(14.6), None, Some(false)),
            (ten, Some(5.4), None, Some(false)),
            (ten, Some(11.0), Some(Bound::AtMost(10.9)), Some(false)),
            (ten, Some(20.0), Some(Bound::AtLeast(1.0)), Some(false)),
            (ten, None, Some(Bound::AtLeast(14.0)), Some(true)),
            (ten, None, Some(Bound::AtLeast(15.0)), Some(false)),
            (ten, None, Some(Bound::Between(0.0, 5.0)), Some(false)),
            (ten, None, Some(Bound::Above(5.0)), Some(true)),
            (ten, None, Some(Bound::Above(6.0)), Some(false)),
            (ten, None, Some(Bound::Target(9.9, f64::INFINITY)), Some(true)),
            (ten, None, Some(Bound::Target(10.1, 20.0)), Some(false)),
            (ten, None, Some(Bound::Target(0.0, 9.9)), Some(false)),
            (None, Some(0.1 + 0.2), Some(Bound::AtMost(0.3)), Some(true)),
            (None, Some(1.0), Some(Bound::Above(1.0)), Some(false)),
            (None, Some(1.0), Some(Bound::AtLeast(f64::INFINITY)), Some(false)),
            (None, Some(1e-300), Some(Bound::Between(0.0, 0.0)), Some(false)),
            (never, Some(0.005), None, Some(true)),
            (never, Some(0.02), None, Some(false)),
            (never, Some(0.0), None, Some(true)),
            (once, Some(0.0), None, Some(false)),
            (ten, None, None, None),
            (ten, Some(f64::NAN), None, None),
            (ten, Some(10.0), Some(Bound::Between(f64::NAN, 20.0)), None),
            (ten, Some(10.0), Some(Bound::Between(0.0, f64::NAN)), None),
            (Some(Measured::new(f64::NAN, 1.0)), Some(1.0), Some(Bound::AtMost(0.0)), None),
        ];
        for (simulated, exact, bound, holds) in cases {
            let claim = row(Role::Claim, simulated, exact, bound);
            let control = row(Role::Control, simulated, exact, bound);
            assert_eq!(claim.as_expected(), holds == Some(true), "{claim:?}");
            assert_eq!(control.as_expected(), holds == Some(false), "{control:?}");
        }
    }

    #[test]
    fn only_random_comparisons_can_raise_a_false_alarm() {
        let (ten, bound) = (Some(Measured::new(10.0, 1.0)), Some(Bound::AtLeast(2.0)));
        let chance = |role, simulated, exact| row(role, simulated, exact, bound).false_alarm();
        assert_relative_eq!(chance(Role::Claim, ten, Some(9.0)), 6.795e-6, max_relative = 1e-3);
        assert_relative_eq!(chance(Role::Claim, ten, None), 3.398e-6, max_relative = 1e-3);
        assert_eq!(chance(Role::Claim, None, Some(9.0)), 0.0);
        assert_eq!(chance(Role::Control, None, Some(1.0)), 0.0);
        assert_eq!(chance(Role::Control, ten, Some(14.5)), 0.5);
    }
}
