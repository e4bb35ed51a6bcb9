//! What the checks of both papers are built from.

use super::Attempt;
use crate::{
    Design, LossPower, MeansModel, MeansStudy, NoiseLevel, RegressionModel, RegressionStudy,
    Signal, SignalStrength, Sparsity,
};

/// The noise level and the loss of a check, unless its setting says otherwise.
pub(super) const SIGMA: NoiseLevel = NoiseLevel::UNIT;
pub(super) const Q2: LossPower = LossPower::SQUARED;

/// `s` signals of size `a` among `p` means.
pub(super) fn signals(p: u64, s: u64, a: f64) -> Attempt<Signal> {
    Ok(Signal::constant(Sparsity::new(p, s)?, SignalStrength::new(a)?)?)
}

/// No signal, where a threshold makes the most false picks.
pub(super) fn silence(p: u64) -> Attempt<Signal> {
    signals(p, 0, 0.0)
}

pub(super) fn means_study(signal: Signal) -> Attempt<MeansStudy> {
    Ok(MeansStudy::new(MeansModel::new(signal, SIGMA)?, Q2)?)
}

pub(super) fn regression_study(design: Design, signal: Signal) -> Attempt<RegressionStudy> {
    Ok(RegressionStudy::new(RegressionModel::new(design, signal, SIGMA)?, Q2)?)
}

/// `count + 1` evenly spaced values, both ends included.
pub(super) fn steps(from: f64, to: f64, count: u32) -> impl Iterator<Item = f64> {
    (0..=count).map(move |step| from + (to - from) * f64::from(step) / f64::from(count))
}
