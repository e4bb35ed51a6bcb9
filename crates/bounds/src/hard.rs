//! The risk of hard thresholding, which keeps `yⱼ` where `|yⱼ| > t` and gives zero elsewhere.

use sparsebound_core::{LossPower, NoiseLevel, SignalStrength, Sparsity, Threshold, normal};

use crate::Value;
use crate::domain::{self, Result};
use crate::gaussian::{Coordinate, Moments, risk_unit};
use crate::numeric::{FINEST, maximise, maximise_from_grid};

/// This far below the threshold a mean is all but surely missed, so its risk grows with it.
const SURE_MISS: f64 = -40.0;

/// The risk `σ^q r(a/σ, t/σ)` of hard thresholding one coordinate of mean `a`. **Exact.**
///
/// ```text
/// r(μ, t) = μ^q (Q(μ − t) − Q(μ + t)) + M(q, t − μ) + M(q, t + μ)
/// ```
///
/// # Errors
/// If `a/σ` or `t/σ` is out of [range](crate#range).
pub fn hard_risk(
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
    t: Threshold,
) -> Result<Value> {
    Ok(risk_unit(noise, q) * risk(Coordinate::new(a, noise, t)?, q, Moments::new(q)))
}

/// The least favourable signal for hard thresholding: the mean, at least `a` and in the data's
/// units, at which [`hard_risk`] is largest. **Exact**, as far as the flat top of the risk fixes
/// it, which is about seven digits.
///
/// With all `s` signals there, the risk is [`hard_sup_risk`].
///
/// # Errors
/// If `a/σ` or `t/σ` is out of [range](crate#range).
pub fn hard_worst_signal(
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
    t: Threshold,
) -> Result<f64> {
    let weakest = Coordinate::new(a, noise, t)?;
    let worst = worst_coordinate(weakest, q, Moments::new(q));
    if worst.mu > weakest.mu { domain::in_data_units(worst.mu, noise) } else { Ok(a.get()) }
}

/// The worst-case risk on `Ω(s, a)` of hard thresholding. **Exact**, and so an upper bound on `R*`.
///
/// With `r` as in [`hard_risk`], and `a` and `t` in units of `σ`,
/// ```text
/// σ^q (s max(m_q, sup_{μ ≥ a} r(μ, t)) + 2 (p − s) M(q, t))
/// ```
///
/// # Errors
/// If `a/σ` or `t/σ` is out of [range](crate#range).
pub fn hard_sup_risk(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
    t: Threshold,
) -> Result<Value> {
    Ok(risk_unit(noise, q) * sup_risk(sparsity, Coordinate::new(a, noise, t)?, q))
}

/// The worst-case risk on `Ω(s, a)` of Ndaoud's estimator (7), which knows `s` and `a`:
/// [`hard_sup_risk`] at [`est7_threshold`](crate::est7_threshold). **Exact**, and so an upper bound
/// on `R*`.
///
/// # Errors
/// Unless `1 ≤ s < p/2`.
pub fn est7_sup_risk(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
) -> Result<Value> {
    let mu = domain::signal(a, noise)?;
    let t = crate::thresholds::est7_cut(sparsity, mu)?;
    Ok(risk_unit(noise, q) * sup_risk(sparsity, Coordinate { mu, t, margin: mu - t }, q))
}

/// The worst-case risk on `Ω(s, a)` of Ndaoud's estimator (8), which knows `s` alone:
/// [`hard_sup_risk`] at [`t_adaptive`](crate::t_adaptive). **Exact**, and so an upper bound on `R*`.
///
/// # Errors
/// Unless `s ≥ 1` and `p/s > 1 + e`.
pub fn est8_sup_risk(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
) -> Result<Value> {
    let (mu, t) = (domain::signal(a, noise)?, crate::t_adaptive(sparsity, NoiseLevel::UNIT, q)?);
    Ok(risk_unit(noise, q) * sup_risk(sparsity, Coordinate { mu, t, margin: mu - t }, q))
}

/// Step (9) in the proof of Song and Cheng's Theorem 2.2: a **finite-sample upper bound** on the
/// worst-case squared error of hard thresholding on `Ω(s, 0)`, at `σ = 1`.
///
/// ```text
/// 2p M(2, t) + s + s max_{b ≥ 0} b² Q(b − t)
/// ```
///
/// # Errors
/// If `t` is out of [range](crate#range).
pub fn hard_upper9(sparsity: Sparsity, t: Threshold) -> Result<Value> {
    let t = domain::cut(t, NoiseLevel::UNIT)?;
    let ln_miss_loss = |margin: f64| 2.0 * (t + margin).ln() + normal::ln_sf(margin);
    let missed = maximise(ln_miss_loss, SURE_MISS.max(-t), 6.0).height.exp();
    let nulls = Moments::new(LossPower::SQUARED).above(t) * (2.0 * sparsity.p() as f64);
    Ok(nulls + Value::from(1.0 + missed) * sparsity.s() as f64)
}

fn risk(at: Coordinate, q: LossPower, moments: Moments) -> Value {
    at.miss_loss(q) + moments.above(-at.margin) + moments.above(at.t + at.mu)
}

fn sup_risk(sparsity: Sparsity, weakest: Coordinate, q: LossPower) -> Value {
    let moments = Moments::new(q);
    let signal = risk(worst_coordinate(weakest, q, moments), q, moments).max(moments.whole);
    signal * sparsity.s() as f64 + moments.above(weakest.t) * (2.0 * sparsity.nulls() as f64)
}

fn worst_coordinate(weakest: Coordinate, q: LossPower, moments: Moments) -> Coordinate {
    let at = |margin: f64| Coordinate { mu: weakest.mu.max(weakest.t + margin), margin, ..weakest };
    // μ^q Q(μ − t) peaks at a margin below √q; beyond that the risk only falls towards m_q.
    let (low, high) = (weakest.margin.max(SURE_MISS), q.get().sqrt() + 2.0);
    if low >= high {
        return weakest;
    }
    let peak =
        maximise_from_grid(|margin| risk(at(margin), q, moments).ln(), [low, high], 0.5, FINEST);
    if peak.at == weakest.margin { weakest } else { at(peak.at) }
}
