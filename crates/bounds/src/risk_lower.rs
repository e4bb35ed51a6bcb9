//! Ndaoud's finite-sample lower bounds on the minimax risk `R*`.

use sparsebound_core::{LossPower, NoiseLevel, SignalStrength, Sparsity};

use crate::domain::{self, Result, require};
use crate::selection::hamming_loss;
use crate::{Value, abs_moment};

/// `s σ^q m_q`, the risk of one who knows the support: a **finite-sample lower bound** on `R*` in
/// the means model, for every `a` (Ndaoud's Theorem 3).
pub fn oracle_risk(sparsity: Sparsity, noise: NoiseLevel, q: LossPower) -> Value {
    abs_moment(noise, q) * sparsity.s() as f64
}

/// Ndaoud's Theorem 3: a **finite-sample lower bound** on `R*`, for every `a`, in regression on a
/// fixed design whose columns have the lengths `norms`.
///
/// ```text
/// R* ≥ σ^q m_q Σ ‖Xⱼ‖^(−q),  over the s shortest columns
/// ```
///
/// # Errors
/// Unless `1 ≤ s < p`, and `norms` holds `p` finite and positive numbers.
pub fn thm3_lower(
    sparsity: Sparsity,
    noise: NoiseLevel,
    q: LossPower,
    norms: &[f64],
) -> Result<Value> {
    domain::require_signals_and_nulls(sparsity)?;
    domain::require_norms(norms, sparsity)?;
    let mut norms = norms.to_vec();
    let (shortest, ..) = norms.select_nth_unstable_by(sparsity.s() as usize, f64::total_cmp);
    let sum: Value = shortest.iter().map(|&norm| Value::from(norm).powf(-q.get())).sum();
    Ok(abs_moment(noise, q) * sum)
}

/// Ndaoud's Theorem 4: a **finite-sample lower bound** on `R*` in the means model.
///
/// ```text
/// R* ≥ a^q (s′/s) (ψ(a) / 2^q − 2s exp(−(s − s′)² / 2s)),  cut at zero
/// ```
/// It is zero for small `s`, and never above [`two_point_lower`](crate::two_point_lower) at
/// `w = 1/2`.
///
/// # Errors
/// Unless `1 ≤ s < p`, `a > 0` and `0 < s′ < s`.
pub fn thm4_lower(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
    s_prime: f64,
) -> Result<Value> {
    thm4_at(sparsity, domain::positive_signal(a, noise)?, noise, q, s_prime)
}

/// The **finite-sample lower bound** on `R*` in the proof of Ndaoud's Proposition 5: the larger of
/// [`oracle_risk`] and [`thm4_lower`] at `max(a, t*)` with `s′ = s/2`.
///
/// # Errors
/// Unless `1 ≤ s < p/2`.
pub fn prop5_lower(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
) -> Result<Value> {
    let d = domain::signal(a, noise)?.max(crate::t_star(sparsity, NoiseLevel::UNIT)?);
    let selection_errors = thm4_at(sparsity, d, noise, q, 0.5 * sparsity.s() as f64)?;
    Ok(selection_errors.max(oracle_risk(sparsity, noise, q)))
}

/// Theorem 4 at `a = d σ`.
fn thm4_at(
    sparsity: Sparsity,
    d: f64,
    noise: NoiseLevel,
    q: LossPower,
    s_prime: f64,
) -> Result<Value> {
    let s = sparsity.s() as f64;
    let errors = hamming_loss(sparsity, d)? * (-q.get()).exp2();
    require(s_prime > 0.0 && s_prime < s, "0 < s_prime < s", "s_prime", s_prime)?;
    let remainder = Value::from_ln(-(s - s_prime).powi(2) / (2.0 * s)) * (2.0 * s);
    let loss = (Value::from(d) * noise.get()).powf(q.get());
    Ok(loss * errors.saturating_sub(remainder) * s_prime * s.recip())
}
