//! The conditions that formulas put on their inputs, each checked in one place.

use sparsebound_core::{NoiseLevel, SignalStrength, Sparsity, Threshold};

/// Inputs for which a formula is undefined, or its theorem does not hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("needs {condition}, but {found}")]
pub struct DomainError {
    /// The condition that does not hold.
    pub condition: &'static str,
    /// The values that break it.
    pub found: String,
}

pub(crate) type Result<T> = std::result::Result<T, DomainError>;

/// Within this range the squares and reciprocals that the formulas take are finite.
const MODERATE: std::ops::RangeInclusive<f64> = 1e-100..=1e100;

pub(crate) fn require(holds: bool, condition: &'static str, name: &str, value: f64) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(DomainError { condition, found: format!("{name} = {value:?}") })
    }
}

pub(crate) fn moderate(value: f64, condition: &'static str, name: &str) -> Result<f64> {
    require(MODERATE.contains(&value), condition, name, value).map(|()| value)
}

/// `a/σ`, for a formula that divides by it.
pub(crate) fn positive_signal(a: SignalStrength, noise: NoiseLevel) -> Result<f64> {
    require(a.get() > 0.0, "a > 0", "a", a.get())?;
    moderate(a.get() / noise.get(), "1e-100 <= a/sigma <= 1e100", "a/sigma")
}

/// `a/σ`, which may be zero.
pub(crate) fn signal(a: SignalStrength, noise: NoiseLevel) -> Result<f64> {
    if a.get() == 0.0 { Ok(0.0) } else { positive_signal(a, noise) }
}

/// `t/σ`, which may be zero.
pub(crate) fn cut(t: Threshold, noise: NoiseLevel) -> Result<f64> {
    if t.get() == 0.0 {
        return Ok(0.0);
    }
    moderate(t.get() / noise.get(), "1e-100 <= t/sigma <= 1e100", "t/sigma")
}

/// From units of `σ` back to those of the data.
pub(crate) fn in_data_units(length: f64, noise: NoiseLevel) -> Result<f64> {
    let scaled = length * noise.get();
    let fits = scaled.is_normal() || length == 0.0;
    require(fits, "a sigma that keeps the result within the range of f64", "sigma", noise.get())?;
    Ok(scaled)
}

pub(crate) fn require_counts(
    holds: bool,
    condition: &'static str,
    sparsity: Sparsity,
) -> Result<()> {
    let found = || format!("p = {} and s = {}", sparsity.p(), sparsity.s());
    if holds { Ok(()) } else { Err(DomainError { condition, found: found() }) }
}

pub(crate) fn require_signals(sparsity: Sparsity) -> Result<()> {
    require_counts(sparsity.s() >= 1, "s >= 1", sparsity)
}

pub(crate) fn require_signals_and_nulls(sparsity: Sparsity) -> Result<()> {
    require_signals(sparsity)?;
    require_counts(sparsity.nulls() >= 1, "s < p", sparsity)
}

/// `p − s + 1`: the nulls of a vector that has one signal fewer than the class allows.
pub(crate) fn spare_places(sparsity: Sparsity) -> Result<f64> {
    require_signals(sparsity).map(|()| (sparsity.nulls() + 1) as f64)
}

/// `L = ln(p/s − 1)`, of either sign.
pub(crate) fn log_odds(sparsity: Sparsity) -> Result<f64> {
    require_signals_and_nulls(sparsity)?;
    let (nulls, s) = (sparsity.nulls() as f64, sparsity.s() as f64);
    // The difference is exact, which keeps every digit of L near s = p/2.
    Ok(((nulls - s).abs() / nulls.min(s)).ln_1p().copysign(nulls - s))
}

/// `L`, for a formula that takes its root.
pub(crate) fn positive_log_odds(sparsity: Sparsity) -> Result<f64> {
    require_counts(sparsity.s() < sparsity.nulls(), "s < p/2", sparsity)?;
    log_odds(sparsity)
}

/// `L` and `LL = ln L`, both positive.
pub(crate) fn iterated_log_odds(sparsity: Sparsity) -> Result<(f64, f64)> {
    require_signals(sparsity)?;
    let l = log_odds(sparsity).unwrap_or(f64::NEG_INFINITY);
    require_counts(l > 1.0, "p/s > 1 + e, which s <= p/4 ensures", sparsity)?;
    Ok((l, l.ln()))
}

/// The lengths of a design's `p` columns.
pub(crate) fn require_norms(norms: &[f64], sparsity: Sparsity) -> Result<()> {
    if norms.len() as u64 != sparsity.p() {
        let found = format!("there are {} and p = {}", norms.len(), sparsity.p());
        return Err(DomainError { condition: "one norm for each of the p columns", found });
    }
    norms.iter().try_for_each(|&norm| {
        require(norm.is_finite() && norm > 0.0, "finite and positive norms", "a norm", norm)
    })
}
