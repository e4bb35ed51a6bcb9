//! Thresholds, penalties, and the signal strengths at which the problem changes.

use std::f64::consts::SQRT_2;

use sparsebound_core::{
    Level, LossPower, NoiseLevel, PenaltyWeight, SignalStrength, Sparsity, normal,
};
use statrs::function::erf::erf_inv;

use crate::Value;
use crate::domain::{self, Result, in_data_units, require};

/// `t* = σ √(2L)`: the least value of [`t_of_a`], and its fixed point. **Exact.**
///
/// This is Ndaoud's (6) as his proofs use it; the print has the `− 1` outside the logarithm.
///
/// # Errors
/// Unless `1 ≤ s < p/2`.
pub fn t_star(sparsity: Sparsity, noise: NoiseLevel) -> Result<f64> {
    in_data_units((2.0 * domain::positive_log_odds(sparsity)?).sqrt(), noise)
}

/// `t(a) = a/2 + σ² L / a`, above which a signal `a` is likelier than a null (Ndaoud's (5)).
/// **Exact.** It can be negative when `s > p/2`.
///
/// # Errors
/// Unless `1 ≤ s < p` and `a > 0`.
pub fn t_of_a(sparsity: Sparsity, a: SignalStrength, noise: NoiseLevel) -> Result<f64> {
    let split = Split::new(domain::positive_signal(a, noise)?, domain::log_odds(sparsity)?);
    in_data_units(split.from_null, noise)
}

/// `t(max(a, t*))`: the threshold of Ndaoud's estimator (7). **Exact.**
///
/// # Errors
/// Unless `1 ≤ s < p/2`.
pub fn est7_threshold(sparsity: Sparsity, a: SignalStrength, noise: NoiseLevel) -> Result<f64> {
    in_data_units(est7_cut(sparsity, domain::signal(a, noise)?)?, noise)
}

/// [`est7_threshold`] at `a = d σ`, in units of `σ`.
pub(crate) fn est7_cut(sparsity: Sparsity, d: f64) -> Result<f64> {
    let least = t_star(sparsity, NoiseLevel::UNIT)?;
    Ok(if d > least { Split::new(d, domain::log_odds(sparsity)?).from_null } else { least })
}

/// `σ √(2L + q LL) = t(a_q(1))`: the threshold of Ndaoud's adaptive estimator (8). **Exact.**
///
/// # Errors
/// Unless `s ≥ 1` and `p/s > 1 + e`. The paper assumes `s ≤ p/4`.
pub fn t_adaptive(sparsity: Sparsity, noise: NoiseLevel, q: LossPower) -> Result<f64> {
    let (l, ll) = domain::iterated_log_odds(sparsity)?;
    in_data_units((2.0 * l + q.get() * ll).sqrt(), noise)
}

/// `a_q(ε) = σ (√(2L + qε LL) + √(qε LL))`: Ndaoud's scale of signal strengths, which crosses the
/// transition from `t*` at `ε = 0` to hard estimation at `ε = 1`. **Exact.**
///
/// # Errors
/// Unless `s ≥ 1`, `p/s > 1 + e` and `0 ≤ ε ≤ 1`.
pub fn a_q(sparsity: Sparsity, noise: NoiseLevel, q: LossPower, eps: f64) -> Result<f64> {
    let (l, ll) = domain::iterated_log_odds(sparsity)?;
    require((0.0..=1.0).contains(&eps), "0 <= eps <= 1", "eps", eps)?;
    let lift = q.get() * eps * ll;
    in_data_units((2.0 * l + lift).sqrt() + lift.sqrt(), noise)
}

/// `ε(a) = ((a − t(a)) / σ)² / (q LL)`: the inverse of [`a_q`], above 1 beyond `a_q(1)`. **Exact.**
///
/// # Errors
/// Unless `s ≥ 1`, `p/s > 1 + e` and `a ≥ t*`.
pub fn eps_of_a(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
) -> Result<f64> {
    let (l, ll) = domain::iterated_log_odds(sparsity)?;
    require(a.get() >= t_star(sparsity, noise)?, "a >= t_star", "a", a.get())?;
    let split = Split::new(domain::positive_signal(a, noise)?, l);
    Ok(split.to_signal.powi(2) / (q.get() * ll))
}

/// `σ (√(2 ln(p − s)) + √(2 ln s))`: about where the support becomes exactly recoverable.
/// **Only a rate:** the boundary is sharp in the limit alone.
///
/// # Errors
/// Unless `1 ≤ s < p`.
pub fn a_recovery(sparsity: Sparsity, noise: NoiseLevel) -> Result<f64> {
    domain::require_signals_and_nulls(sparsity)?;
    let largest_of = |count: u64| (2.0 * (count as f64).ln()).sqrt();
    in_data_units(largest_of(sparsity.nulls()) + largest_of(sparsity.s()), noise)
}

/// `γ Σ_{i≤k} ln(p/i) = γ (k ln p − ln k!)`: what Song and Cheng's (4.1) charges a model of size
/// `k`, given as the `s` of `size`. **Exact.**
pub fn l0_penalty(size: Sparsity, gamma: PenaltyWeight) -> Value {
    let (p, k) = (size.p() as f64, size.s() as f64);
    Value::from(k * p.ln() - libm::lgamma(k + 1.0)) * gamma.get()
}

/// `σ Q⁻¹(level k / 2p)`: the two-sided Benjamini–Hochberg threshold at rank `k`, given as the `s`
/// of `rank` (Song and Cheng's Remark 6). **Exact.**
///
/// # Errors
/// If the rank is zero.
pub fn bh_threshold(rank: Sparsity, noise: NoiseLevel, level: Level) -> Result<f64> {
    domain::require_signals(rank)?;
    let (p, k, level) = (rank.p() as f64, rank.s() as f64, level.get());
    // Start from the smaller of the masses inside and outside, which keeps all its digits.
    let inside = ((1.0 - level) * k + (p - k)) / p;
    let z = if inside < 0.5 {
        SQRT_2 * erf_inv(inside)
    } else {
        normal::isf_of_ln((Value::from(level) * (0.5 * k / p)).ln())
    };
    in_data_units(z, noise)
}

/// Where the likelihood ratio of a signal `d` against a null reaches given odds, in units of `σ`.
pub(crate) struct Split {
    /// `t(d)`.
    pub(crate) from_null: f64,
    /// `d − t(d)`.
    pub(crate) to_signal: f64,
}

impl Split {
    pub(crate) fn new(d: f64, log_odds: f64) -> Self {
        Self { from_null: 0.5 * d + log_odds / d, to_signal: 0.5 * d - log_odds / d }
    }
}
