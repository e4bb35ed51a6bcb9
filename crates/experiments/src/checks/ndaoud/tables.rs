//! Values from an independent computation, which pin the constants that the paper leaves unnamed.

use sparsebound_bounds::{
    best_lower, est7_sup_risk, est8_sup_risk, phi, phi_ad, phi_o, prop5_lower,
};

use super::Strength::{Between, Strong, Weak};
use super::{Attempt, Class, Formula, S, Strength, Trial};
use crate::Rule;

/// A bound, a rate or a worst risk.
pub(super) struct Quantity {
    name: &'static str,
    pub(super) formula: Formula,
    /// The rule whose worst risk it is.
    rule: Option<fn(&Class) -> Rule>,
    /// Its value over `s` in each of the [`usual_classes`].
    pub(super) expected: [f64; 6],
    /// How far rounding may have moved those, as a share.
    rounding: f64,
}

pub(super) const PROOF_BOUND: Quantity =
    Quantity::new("bound of the proof", prop5_lower, [1.037, 1.037, 1.0, 1.0, 1.0, 1.0]);
pub(super) const LOWER: Quantity = Quantity {
    rounding: 0.004,
    ..Quantity::new("best lower bound", best_lower, [4.46, 4.09, 2.26, 1.43, 1.0, 1.0])
};
pub(super) const SCALED: Quantity = Quantity {
    rule: Some(Class::scaled),
    ..Quantity::new("worst risk of (7)", est7_sup_risk, [10.88, 10.574, 6.402, 4.345, 2.312, 1.006])
};
pub(super) const ADAPTIVE: Quantity = Quantity {
    rule: Some(Class::adaptive),
    ..Quantity::new("worst risk of (8)", est8_sup_risk, [10.497, 10.497, 7.256, 4.72, 2.312, 1.512])
};
pub(super) const PHI: Quantity = Quantity::new("Phi", phi, [13.814, 8.3, 5.201, 3.4, 1.436, 1.0]);
pub(super) const PHI_O: Quantity =
    Quantity::new("Phi_o", phi_o, [13.814, 13.814, 3.21, 1.355, 1.0, 1.0]);
pub(super) const PHI_AD: Quantity =
    Quantity::new("Phi_ad", phi_ad, [13.814, 13.814, 13.814, 13.814, 1.0, 1.0]);

/// The powers of the loss on the grid.
pub(super) const POWERS: [f64; 3] = [1.0, 2.0, 4.0];

/// How far an end of a ratio's range may be from where it is expected, as a share.
pub(super) const SLACK: f64 = 0.02;

/// Six classes through the three regimes.
pub(super) fn usual_classes() -> Attempt<Vec<Class>> {
    let strengths = [Weak(0.5), Weak(1.0), Between(0.25), Between(0.5), Between(1.0), Strong(1.5)];
    strengths.into_iter().map(Class::usual).collect()
}

fn grid(q: f64) -> Attempt<Vec<Class>> {
    let ratios = [4, 10, 100, 1000, 1_000_000, 1_000_000_000, 1_000_000_000_000];
    let transition = [0.1, 0.25, 0.5, 0.75, 1.0].map(Between);
    let strengths: Vec<Strength> =
        [&[Weak(0.5), Weak(1.0)], &transition[..], &[Strong(1.5)]].concat();
    let at = |ratio: u64| strengths.iter().map(move |&a| Class::new(ratio * S, S, a, q));
    ratios.into_iter().flat_map(at).collect()
}

impl Quantity {
    const fn new(name: &'static str, formula: Formula, expected: [f64; 6]) -> Self {
        Self { name, formula, rule: None, expected, rounding: 0.001 }
    }

    /// Pins the quantity through the three regimes.
    pub(super) fn pin(&self, trial: &mut Trial) -> Attempt {
        for (class, expected) in usual_classes()?.iter().zip(self.expected) {
            let name = format!("{} / s", self.name);
            self.pin_share(trial, name, class, class.signals(), (expected, self.rounding))?;
        }
        Ok(())
    }

    /// Pins the quantity over `unit` to within a share `slack` of `expected`, and simulates it if
    /// it is a risk.
    pub(super) fn pin_share(
        &self,
        trial: &mut Trial,
        name: String,
        class: &Class,
        unit: f64,
        (expected, slack): (f64, f64),
    ) -> Attempt {
        let risk = self.rule.map(|rule| class.worst_risk(trial, &rule(class))).transpose()?;
        let row = trial.claim(name, &class.name);
        row.simulated = risk.map(|risk| risk.times(unit.recip()));
        row.exact(class.value(self.formula)? / unit).near(expected, slack);
        Ok(())
    }

    /// The least and the greatest ratio to `other` on a grid with `p/s` from 4 to 1e12 and `a`
    /// through the three regimes, each with its class.
    pub(super) fn extremes(&self, other: &Self, q: f64) -> Attempt<[(f64, Class); 2]> {
        let mut ratios = Vec::new();
        for class in grid(q)? {
            let ratio = class.value(self.formula)? / class.value(other.formula)?;
            if ratio.is_nan() {
                return Err(format!("a ratio is NaN at {}", class.name).into());
            }
            ratios.push((ratio, class));
        }
        ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok([ratios[0].clone(), ratios[ratios.len() - 1].clone()])
    }

    /// Pins the ends of the ratio to `other` on the grid, for each of the [`POWERS`]. The ends are
    /// the least and the greatest, or the greatest alone.
    pub(super) fn pin_range<const N: usize>(
        &self,
        trial: &mut Trial,
        other: &Self,
        ends: [[f64; N]; 3],
    ) -> Attempt {
        for (q, ends) in POWERS.into_iter().zip(ends) {
            let found = ["least", "greatest"].into_iter().zip(self.extremes(other, q)?);
            for ((end, (_, class)), expected) in found.skip(2 - N).zip(ends) {
                let name = format!("{end} {} / {}", self.name, other.name);
                self.pin_share(
                    trial,
                    name,
                    &class,
                    class.value(other.formula)?,
                    (expected, SLACK),
                )?;
            }
        }
        Ok(())
    }
}
