//! Ndaoud's rates and regimes. At finite `p` a rate is neither an upper nor a lower bound.

use std::f64::consts::FRAC_PI_2;
use std::fmt;

use sparsebound_core::{LossPower, NoiseLevel, SignalStrength, Sparsity};

use crate::domain::{self, Result};
use crate::gaussian::risk_unit;
use crate::{Value, a_q, eps_of_a, oracle_risk, psi, t_star};

/// What limits the accuracy of any estimator on `Ω(s, a)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Regime {
    /// `a ≤ t*`: the signals cannot be told from noise, and `R*` is of order `s t*^q`.
    HardRecovery,
    /// `t* < a < a_q(1)`: the risk falls as more of the support is found.
    Transition,
    /// `a ≥ a_q(1)`: `R*` is of order `s σ^q m_q`, as if the support were known.
    HardEstimation,
}

impl fmt::Display for Regime {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::HardRecovery => "hard recovery",
            Self::Transition => "transition",
            Self::HardEstimation => "hard estimation",
        })
    }
}

/// The regime that `a` falls in. The boundaries are sharp only as `s/p → 0`.
///
/// # Errors
/// Unless `s ≥ 1` and `p/s > 1 + e`.
pub fn regime(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
) -> Result<Regime> {
    // Compared in the data's units, so that a strength from `a_q` or `t_star` is on its boundary.
    Ok(if a.get() >= a_q(sparsity, noise, q, 1.0)? {
        Regime::HardEstimation
    } else if a.get() > t_star(sparsity, noise)? {
        Regime::Transition
    } else {
        Regime::HardRecovery
    })
}

/// `Φ(a)`: `R*` up to a constant that depends on `q` (Ndaoud's Proposition 5 and Theorem 7, for
/// `8q ln ln p ≤ s ≤ p/4`). **Only a rate.**
///
/// ```text
/// Φ(a) = max(a^q ψ(a), s σ^q m_q)  if a ≥ t*,   s t*^q  otherwise
/// ```
///
/// # Errors
/// Unless `1 ≤ s < p/2`.
pub fn phi(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
) -> Result<Value> {
    if a.get() < t_star(sparsity, noise)? {
        return lost_signals(sparsity, noise, q);
    }
    let selection_errors = Value::from(a.get()).powf(q.get()) * psi(sparsity, a, noise)?;
    Ok(selection_errors.max(oracle_risk(sparsity, noise, q)))
}

/// `Φ_o(a)`: the rate of Ndaoud's Theorem 9, as `s/p → 0`. **Only a rate.**
///
/// ```text
/// s t*^q                                                      if a ≤ t*
/// s σ^q max(m_q, (2L)^(q(1−ε)/2) / (1 + √((π/2) ε q LL)))     in the transition, at ε = ε(a)
/// s σ^q m_q                                                   if a ≥ a_q(1)
/// ```
/// The print has a `σ` before the root, with which the risk would not scale as `σ^q`. The risk of
/// estimator (7) over this rate tends to `2^(qε/2 − 1)` in the transition, above 1 when `qε > 2`.
///
/// # Errors
/// Unless `s ≥ 1` and `p/s > 1 + e`.
pub fn phi_o(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
) -> Result<Value> {
    match regime(sparsity, a, noise, q)? {
        Regime::HardRecovery => lost_signals(sparsity, noise, q),
        Regime::HardEstimation => Ok(oracle_risk(sparsity, noise, q)),
        Regime::Transition => {
            let (l, ll) = domain::iterated_log_odds(sparsity)?;
            let eps = eps_of_a(sparsity, a, noise, q)?;
            let each = Value::from(2.0 * l).powf(0.5 * q.get() * (1.0 - eps))
                * (1.0 + (FRAC_PI_2 * eps * q.get() * ll).sqrt()).recip();
            let all = risk_unit(noise, q) * each * sparsity.s() as f64;
            Ok(all.max(oracle_risk(sparsity, noise, q)))
        }
    }
}

/// `Φ_ad(a)`: the risk of the adaptive estimator (8) up to a constant (Ndaoud's Theorem 12).
/// **Only a rate.**
///
/// ```text
/// Φ_ad(a) = s σ^q m_q  if a ≥ a_q(1),   s t*^q  otherwise
/// ```
///
/// # Errors
/// Unless `s ≥ 1` and `p/s > 1 + e`.
pub fn phi_ad(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
) -> Result<Value> {
    match regime(sparsity, a, noise, q)? {
        Regime::HardEstimation => Ok(oracle_risk(sparsity, noise, q)),
        Regime::HardRecovery | Regime::Transition => lost_signals(sparsity, noise, q),
    }
}

/// `s t*^q`: the loss from missing every signal of size `t*`.
fn lost_signals(sparsity: Sparsity, noise: NoiseLevel, q: LossPower) -> Result<Value> {
    Ok(Value::from(t_star(sparsity, noise)?).powf(q.get()) * sparsity.s() as f64)
}
