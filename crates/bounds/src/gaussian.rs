//! Tails and moments of the standard normal distribution.

use std::f64::consts::TAU;

use sparsebound_core::{LossPower, NoiseLevel, SignalStrength, Threshold, normal};
use statrs::function::gamma::checked_gamma_ur;

use crate::Value;
use crate::domain::{self, Result, require};
use crate::numeric::Integral;

/// The upper tail `Q(x) = P(Z > x)`. **Exact.**
///
/// # Errors
/// Unless `|x| ≤ 1e100`.
pub fn normal_sf(x: f64) -> Result<Value> {
    argument(x).map(Value::tail)
}

/// The `x` with `ln Q(x) = ln_prob`. **Exact.**
///
/// # Errors
/// Unless `ln_prob` is finite and negative.
pub fn normal_isf(ln_prob: f64) -> Result<f64> {
    require(ln_prob.is_finite() && ln_prob < 0.0, "a finite ln_prob < 0", "ln_prob", ln_prob)?;
    Ok(normal::isf_of_ln(ln_prob))
}

/// `exp(−x²/2) / (√(2π) x + 4)`, a **lower bound** on `Q(x)` that Ndaoud's proofs use.
///
/// # Errors
/// Unless `0 ≤ x ≤ 1e100`.
pub fn tail_lower(x: f64) -> Result<Value> {
    bell_over(x, TAU.sqrt() * x + 4.0)
}

/// `exp(−x²/2) / max(√(2π) x, 2)`, an **upper bound** on `Q(x)` that Ndaoud's proofs use.
///
/// # Errors
/// Unless `0 ≤ x ≤ 1e100`.
pub fn tail_upper(x: f64) -> Result<Value> {
    bell_over(x, (TAU.sqrt() * x).max(2.0))
}

/// `E|σZ|^q = σ^q m_q`, where `m_q = 2^(q/2) Γ((q+1)/2) / √π`. **Exact.**
pub fn abs_moment(noise: NoiseLevel, q: LossPower) -> Value {
    risk_unit(noise, q) * Moments::new(q).whole
}

/// `M(q, x) = E[|Z|^q; Z > x]`. **Exact.**
///
/// ```text
/// M(q, x) = (m_q / 2) Γ((q+1)/2, x²/2) / Γ((q+1)/2)  for x ≥ 0,   m_q − M(q, −x)  for x < 0
/// ```
///
/// # Errors
/// Unless `|x| ≤ 1e100`.
pub fn tail_moment(q: LossPower, x: f64) -> Result<Value> {
    Ok(Moments::new(q).above(argument(x)?))
}

pub(crate) fn is_argument(x: f64) -> bool {
    x.abs() <= 1e100
}

fn argument(x: f64) -> Result<f64> {
    require(is_argument(x), "|x| <= 1e100", "x", x).map(|()| x)
}

fn bell_over(x: f64, denominator: f64) -> Result<Value> {
    require(argument(x)? >= 0.0, "x >= 0", "x", x)?;
    Ok(Value::from_ln(-0.5 * x * x) * denominator.recip())
}

/// `σ^q`, which turns a risk at unit noise into one in the data's units.
pub(crate) fn risk_unit(noise: NoiseLevel, q: LossPower) -> Value {
    Value::from(noise.get()).powf(q.get())
}

/// The absolute moments of one order.
#[derive(Clone, Copy)]
pub(crate) struct Moments {
    q: f64,
    /// `m_q`.
    pub(crate) whole: Value,
}

impl Moments {
    pub(crate) fn new(q: LossPower) -> Self {
        // m_q = (q − 1) m_(q−2), which makes the even moments exact.
        let (q, base) = (q.get(), q.get() % 2.0);
        let start = (0.5 * base).exp2() * libm::tgamma(0.5 * (base + 1.0)) / libm::tgamma(0.5);
        let whole = (0..(0.5 * q) as u32)
            .fold(Value::from(start), |moment, k| moment * (base + f64::from(2 * k + 1)));
        Self { q, whole }
    }

    /// `M(q, x)`.
    pub(crate) fn above(self, x: f64) -> Value {
        // The only argument in reach that statrs refuses is zero, where the share is 1.
        let share = 0.5 * checked_gamma_ur(0.5 * (self.q + 1.0), 0.5 * x * x).unwrap_or(1.0);
        if x < 0.0 {
            self.whole * (1.0 - share)
        } else if share > 1e-280 {
            self.whole * share
        } else {
            self.far_above(x)
        }
    }

    /// Integration by parts. Here `x² > 3q` and `x > 35`, so each term is under a third of the last.
    fn far_above(self, x: f64) -> Value {
        let series = (0..40)
            .rev()
            .fold(1.0, |rest, k| 1.0 + rest * (self.q - f64::from(2 * k + 1)) / (x * x));
        Value::from_ln(normal::ln_pdf(x) + (self.q - 1.0) * x.ln()) * series
    }
}

/// A mean `μ ≥ 0` and a threshold `t ≥ 0` on its observation, in units of `σ`.
#[derive(Clone, Copy)]
pub(crate) struct Coordinate {
    pub(crate) mu: f64,
    pub(crate) t: f64,
    /// `μ − t`, kept apart because it decides the result even where both are huge.
    pub(crate) margin: f64,
}

impl Coordinate {
    pub(crate) fn new(a: SignalStrength, noise: NoiseLevel, t: Threshold) -> Result<Self> {
        let margin = (a.get() - t.get()) / noise.get();
        Ok(Self { mu: domain::signal(a, noise)?, t: domain::cut(t, noise)?, margin })
    }

    /// `P(|μ + Z| ≤ t) = Q(μ − t) − Q(μ + t)`, without the cancellation.
    pub(crate) fn miss_chance(self) -> Value {
        let Self { mu, t, margin } = self;
        if t * (mu + t) < 0.5 {
            let relative_density = |h: f64| (-h * (mu + 0.5 * h)).exp();
            let width = Integral::of(relative_density).sweep(-t, t, 2.0 * t).total();
            Value::from_ln(normal::ln_pdf(mu)) * width
        } else if margin > 0.0 {
            let mills = normal::mills_ratio(mu + t) / normal::mills_ratio(margin);
            Value::tail(margin) * (1.0 - (-2.0 * mu * t).exp() * mills)
        } else {
            (1.0 - self.hit_chance()).into()
        }
    }

    /// `P(|μ + Z| > t)`.
    pub(crate) fn hit_chance(self) -> f64 {
        (normal::sf(-self.margin) + normal::sf(self.mu + self.t)).min(1.0)
    }

    /// `μ^q P(|μ + Z| ≤ t)`: the expected loss from estimating the mean by zero.
    pub(crate) fn miss_loss(self, q: LossPower) -> Value {
        Value::from(self.mu).powf(q.get()) * self.miss_chance()
    }
}
