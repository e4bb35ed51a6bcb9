//! Numbers that say how they were found.

use crate::Average;

/// How a [`Figure`] was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// By a formula.
    Exact,
    /// By simulation, with this standard error.
    Simulated(f64),
    /// By a limit that is close at these sizes.
    Approximate,
}

/// A number, and how it was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    /// The number.
    pub value: f64,
    /// How it was found.
    pub basis: Basis,
}

/// What a rule gives on average in one [`Case`](super::Case).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    /// The sum of squared errors, unless it would take too long to find.
    pub risk: Option<Figure>,
    /// The number of nulls picked.
    pub fp: Figure,
    /// The share of the signals that is picked; zero if there are none.
    pub power: Figure,
    /// The false discovery rate.
    pub fdr: Figure,
    /// The chance that any null is picked.
    pub fwer: Figure,
    /// The chance that the picks are exactly the signals.
    pub exact_recovery: Figure,
}

impl Figure {
    pub(super) fn exact(value: f64) -> Self {
        Self { value, basis: Basis::Exact }
    }

    pub(super) fn approximate(value: f64) -> Self {
        Self { value, basis: Basis::Approximate }
    }

    pub(super) fn simulated(average: Average) -> Self {
        // Where every replicate gives the same chance, their spread is only rounding.
        let (value, se) = (average.mean(), average.se());
        Self { value, basis: Basis::Simulated(if se < 1e-15 * value { 0.0 } else { se }) }
    }

    /// The standard error, if the figure was simulated.
    pub fn se(self) -> Option<f64> {
        if let Basis::Simulated(se) = self.basis { Some(se) } else { None }
    }

    /// The same figure in other units.
    #[must_use]
    pub fn times(self, factor: f64) -> Self {
        let basis = self.se().map_or(self.basis, |se| Basis::Simulated(se * factor));
        Self { value: self.value * factor, basis }
    }

    pub(super) fn complement(self) -> Self {
        Self { value: 1.0 - self.value, ..self }
    }
}

impl Forecast {
    /// The approximate forecast for what is `self` with this `chance`, and otherwise `other`.
    pub(super) fn mixed(self, chance: f64, other: Self) -> Self {
        let mix = |one: Figure, other: Figure| {
            Figure::approximate(chance * one.value + (1.0 - chance) * other.value)
        };
        Self {
            risk: self.risk.zip(other.risk).map(|(one, other)| mix(one, other)),
            fp: mix(self.fp, other.fp),
            power: mix(self.power, other.power),
            fdr: mix(self.fdr, other.fdr),
            fwer: mix(self.fwer, other.fwer),
            exact_recovery: mix(self.exact_recovery, other.exact_recovery),
        }
    }
}
