//! One problem of a study's grid.

use std::fmt;

use serde::{Deserialize, Serialize};
use sparsebound_report::significant;

use super::{Model, Quantity};

/// One problem of a study's grid, with the bounds that match it. What does not apply is `None`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// The model.
    pub model: Model,
    /// The name of a regression's design; `given` for the user's own.
    pub design: Option<String>,
    /// The design's correlation.
    pub rho: Option<f64>,
    /// The number of rows.
    pub n: Option<u64>,
    /// The number of means or columns.
    pub p: u64,
    /// The power of `p` that `s` came from.
    pub s_power: Option<f64>,
    /// The number of signals.
    pub s: u64,
    /// The ratio that `a` came from.
    pub a_ratio: Option<f64>,
    /// The size of the largest signal, unless `snr` sets it.
    pub a: Option<f64>,
    /// The variance of `Xβ` over `σ²`.
    pub snr: Option<f64>,
    /// The power of its rank by which a signal is divided.
    pub decay: Option<f64>,
    /// The noise level.
    pub sigma: f64,
    /// How replicates were drawn.
    pub method: Method,
    /// No estimator has a lower worst risk over the vectors with at most `s` signals, each at least
    /// as large as this setting's smallest. The risk at the one vector simulated may be lower.
    pub lower_bound: Option<f64>,
    /// The risk of least squares on `s` known places.
    pub oracle_risk: Option<f64>,
}

/// How replicates were drawn. The two ways differ in law by less than 1e-12.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// The signals, and only the nulls that some rule could pick.
    Tail,
    /// Every value.
    #[default]
    All,
}

impl Quantity {
    /// Those that a study can list, in the order of the grid.
    pub(super) const LISTED: [Self; 10] = [
        Self::Rho,
        Self::N,
        Self::P,
        Self::SPower,
        Self::S,
        Self::ARatio,
        Self::A,
        Self::Snr,
        Self::Decay,
        Self::Sigma,
    ];

    pub(super) fn is_count(self) -> bool {
        matches!(self, Self::N | Self::P | Self::S)
    }
}

impl Setting {
    /// The value of `quantity`, if it applies.
    pub fn value(&self, quantity: Quantity) -> Option<f64> {
        match quantity {
            Quantity::Rho => self.rho,
            Quantity::N => self.n.map(|n| n as f64),
            Quantity::P => Some(self.p as f64),
            Quantity::SPower => self.s_power,
            Quantity::S => Some(self.s as f64),
            Quantity::ARatio => self.a_ratio,
            Quantity::A => self.a,
            Quantity::Snr => self.snr,
            Quantity::Decay => self.decay,
            Quantity::Sigma => Some(self.sigma),
            Quantity::Density => Some(self.s as f64 / self.p as f64),
        }
    }

    /// The value of `quantity` if the study listed it, and it does not follow from others.
    pub(super) fn listed(&self, quantity: Quantity) -> Option<f64> {
        let follows = match quantity {
            Quantity::S => self.s_power.is_some(),
            Quantity::A => self.a_ratio.is_some(),
            other => other == Quantity::Density,
        };
        self.value(quantity).filter(|_| !follows)
    }

    /// The design and the quantities that are `wanted`, in words.
    pub(super) fn describe(&self, wanted: impl Fn(Quantity) -> bool) -> String {
        let design = self.design.iter().map(|design| format!("{design} design"));
        let values = Quantity::LISTED.into_iter().filter(|&each| wanted(each)).filter_map(|each| {
            let value = self.value(each)?;
            let shown = if each.is_count() { value.to_string() } else { significant(value, 6) };
            Some(format!("{each} = {shown}"))
        });
        design.chain(values).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(|_| true))
    }
}
