//! Exact error rates of selecting by a threshold, with exactly `s` signals of size `a`.

use sparsebound_core::{NoiseLevel, SignalStrength, Sparsity, Threshold};

use crate::Value;
use crate::domain::{self, Result};
use crate::gaussian::Coordinate;
use crate::numeric::Integral;
use crate::thresholds::Split;

/// Ndaoud's `ψ(a)`: `E[FP + FN]` of the one-sided rule `yⱼ > t(a)`. **Exact.**
///
/// ```text
/// ψ(a) = (p − s) Q(t(a)/σ) + s Q((a − t(a))/σ)
/// ```
///
/// # Errors
/// Unless `1 ≤ s < p` and `a > 0`.
pub fn psi(sparsity: Sparsity, a: SignalStrength, noise: NoiseLevel) -> Result<Value> {
    hamming_loss(sparsity, domain::positive_signal(a, noise)?)
}

/// Ndaoud's `ψ₊(a)`: [`psi`] with `max(a − t(a), 0)` in its second term. **Exact.**
///
/// The two agree for `a ≥ t*`.
///
/// # Errors
/// Unless `1 ≤ s < p` and `a > 0`.
pub fn psi_plus(sparsity: Sparsity, a: SignalStrength, noise: NoiseLevel) -> Result<Value> {
    let split = Split::new(domain::positive_signal(a, noise)?, domain::log_odds(sparsity)?);
    Ok(errors_of(sparsity, &Split { to_signal: split.to_signal.max(0.0), ..split }))
}

/// Ndaoud's `Ψ = (1/p) Σ ψ(a ‖Xⱼ‖)`, for a fixed design whose columns have the lengths `norms`.
/// **Exact.**
///
/// # Errors
/// Unless `1 ≤ s < p`, `a > 0`, and `norms` holds `p` finite and positive numbers.
pub fn psi_design(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    norms: &[f64],
) -> Result<Value> {
    let d = domain::positive_signal(a, noise)?;
    domain::require_norms(norms, sparsity)?;
    let column = |&norm: &f64| {
        let condition = "1e-100 <= a norm/sigma <= 1e100";
        hamming_loss(sparsity, domain::moderate(d * norm, condition, "a norm/sigma")?)
    };
    Ok(norms.iter().map(column).sum::<Result<Value>>()? * (norms.len() as f64).recip())
}

/// `ψ` at `a = d σ`.
pub(crate) fn hamming_loss(sparsity: Sparsity, d: f64) -> Result<Value> {
    Ok(errors_of(sparsity, &Split::new(d, domain::log_odds(sparsity)?)))
}

fn errors_of(sparsity: Sparsity, split: &Split) -> Value {
    Value::tail(split.from_null) * sparsity.nulls() as f64
        + Value::tail(split.to_signal) * sparsity.s() as f64
}

/// `E FP = (p − s) α` of the rule `|yⱼ| > t`, where `α = 2 Q(t/σ)`. **Exact.**
///
/// Its worst case over the class is at `s = 0`.
///
/// # Errors
/// If `t/σ` is out of [range](crate#range).
pub fn expected_fp(sparsity: Sparsity, noise: NoiseLevel, t: Threshold) -> Result<Value> {
    Ok(null_chance(noise, t)? * sparsity.nulls() as f64)
}

/// `E FN = s (Q((a − t)/σ) − Q((a + t)/σ))` of the rule `|yⱼ| > t`. **Exact.**
///
/// # Errors
/// If `a/σ` or `t/σ` is out of [range](crate#range).
pub fn expected_fn(s: u64, a: SignalStrength, noise: NoiseLevel, t: Threshold) -> Result<Value> {
    Ok(Coordinate::new(a, noise, t)?.miss_chance() * s as f64)
}

/// `P(FP > 0) = 1 − (1 − α)^(p − s)` of the rule `|yⱼ| > t`. **Exact.**
///
/// # Errors
/// If `t/σ` is out of [range](crate#range).
pub fn fwer(sparsity: Sparsity, noise: NoiseLevel, t: Threshold) -> Result<Value> {
    let expected = expected_fp(sparsity, noise, t)?;
    if expected.get() < f64::EPSILON {
        return Ok(expected);
    }
    let ln_none = sparsity.nulls() as f64 * (-null_chance(noise, t)?.get()).ln_1p();
    Ok((-ln_none.exp_m1()).into())
}

/// The false discovery rate `E[FP / max(FP + TP, 1)]` of the rule `|yⱼ| > t`. **Exact.**
///
/// Condition on one selected null, and write `1/(1 + N)` as an integral. With `π` the chance that
/// a signal is selected,
/// ```text
/// FDR = (p − s) α ∫₀¹ (1 − αx)^(p−s−1) (1 − πx)^s dx
/// ```
///
/// # Errors
/// If `a/σ` or `t/σ` is out of [range](crate#range).
pub fn fdr(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    t: Threshold,
) -> Result<Value> {
    let (alpha, power) = (null_chance(noise, t)?.get(), Coordinate::new(a, noise, t)?.hit_chance());
    let (other_nulls, s) = (sparsity.nulls().saturating_sub(1) as f64, sparsity.s() as f64);
    let others = |x: f64| (other_nulls * (-alpha * x).ln_1p() + s * (-power * x).ln_1p()).exp();
    let decay = (other_nulls * alpha + s * power).max(1.0);
    let rate = expected_fp(sparsity, noise, t)?
        * Integral::of(others).sweep(0.0, 1.0, 1.0 / decay).total();
    Ok(if rate.get() > 1.0 { 1.0.into() } else { rate })
}

/// `α`.
fn null_chance(noise: NoiseLevel, t: Threshold) -> Result<Value> {
    Ok(Value::tail(domain::cut(t, noise)?) * 2.0)
}
