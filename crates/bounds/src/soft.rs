//! The risk of soft thresholding, which moves each `yⱼ` towards zero by `t`.

use sparsebound_core::{LossPower, NoiseLevel, SignalStrength, Sparsity, Threshold, normal};

use crate::Value;
use crate::domain::{self, Result};
use crate::gaussian::{Coordinate, risk_unit};
use crate::numeric::Integral;

/// The risk `σ^q r(a/σ, t/σ)` of soft thresholding one coordinate of mean `a`. **Exact.**
///
/// With `K(t) = E max(Z − t, 0)^q`,
/// ```text
/// r(μ, t) = μ^q (Q(μ − t) − Q(μ + t)) + 2 K(t) + ∫₀^μ w^q (pdf(t − w) − pdf(t + w)) dw
/// ```
///
/// # Errors
/// If `a/σ` or `t/σ` is out of [range](crate#range).
pub fn soft_risk(
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
    t: Threshold,
) -> Result<Value> {
    let at = Coordinate::new(a, noise, t)?;
    let mut risk = at.miss_loss(q) + overshoot(q, at.t) * 2.0;
    if at.mu > 0.0 {
        let free = Anchor::at_mode(q, at.t);
        let anchor = if free.z < at.margin { free } else { Anchor { w: at.mu, z: at.margin } };
        // pdf(t + w) = pdf(t − w) exp(−2tw).
        let difference = |w: f64| -(-2.0 * at.t * w).exp_m1();
        risk = risk + anchor.integrate(q, at.margin - anchor.z, difference);
    }
    Ok(risk_unit(noise, q) * risk)
}

/// The worst-case risk of soft thresholding on `Ω(s, a)`, which is the same for every `a` because
/// [`soft_risk`] grows with the mean. **Exact**, and so an upper bound on `R*`.
///
/// ```text
/// σ^q (s (K(t/σ) + K(−t/σ)) + 2 (p − s) K(t/σ))
/// ```
///
/// # Errors
/// If `t/σ` is out of [range](crate#range).
pub fn soft_sup_risk(
    sparsity: Sparsity,
    noise: NoiseLevel,
    q: LossPower,
    t: Threshold,
) -> Result<Value> {
    let t = domain::cut(t, noise)?;
    let (s, nulls) = (sparsity.s() as f64, sparsity.nulls() as f64);
    Ok(risk_unit(noise, q) * (overshoot(q, -t) * s + overshoot(q, t) * (s + 2.0 * nulls)))
}

/// `K(t) = ∫₀^∞ w^q pdf(w + t) dw`, for `t` of either sign.
fn overshoot(q: LossPower, t: f64) -> Value {
    Anchor::at_mode(q, -t).integrate(q, f64::INFINITY, |_| 1.0)
}

/// The highest point of `w^q pdf(z)` on a range of `w`, where `z = w − centre`.
///
/// Integrating in offsets from it keeps every digit, however far the centre is from zero.
#[derive(Clone, Copy)]
struct Anchor {
    w: f64,
    z: f64,
}

impl Anchor {
    /// The root of `w z = q`.
    fn at_mode(q: LossPower, centre: f64) -> Self {
        let larger = 0.5 * (centre.abs() + (centre * centre + 4.0 * q.get()).sqrt());
        let smaller = q.get() / larger;
        if centre > 0.0 { Self { w: larger, z: smaller } } else { Self { w: smaller, z: larger } }
    }

    /// `∫ w^q pdf(z) weight(w) dw`, from `w = 0` to `reach` past the anchor.
    fn integrate(self, q: LossPower, reach: f64, weight: impl Fn(f64) -> f64) -> Value {
        let (Self { w, z }, q) = (self, q.get());
        let relative = |h: f64| (q * (h / w).ln_1p() - h * (z + 0.5 * h)).exp() * weight(w + h);
        let width = (1.0 + q.sqrt() / w + (q / w - z).abs()).recip();
        let area = Integral::of(relative).sweep(0.0, reach, width).sweep(0.0, -w, width).total();
        Value::from(w).powf(q) * Value::from_ln(normal::ln_pdf(z)) * area
    }
}
