//! The Bayes risk of telling one signal from one null, and the lower bounds that follow from it.

use sparsebound_core::{LossPower, NoiseLevel, SignalStrength, Sparsity, normal};

use crate::domain::{self, Result, require};
use crate::gaussian::risk_unit;
use crate::numeric::{Integral, maximise_from_grid};
use crate::thresholds::Split;
use crate::{Value, oracle_risk};

/// `B(s, p − s)`: the Bayes risk when entries equal `a` independently with probability `s/p`, the
/// main term of Ndaoud's Theorem 1. **Exact**, but *not* a bound on `R*`, since that prior leaves
/// the class.
///
/// `B(u, v)` is the least `u E_a |T − a|^q + v E_0 |T|^q` over rules `T` of one observation. With
/// `d = a/σ`, `y₀ = d/2 + ln(v/u)/d` and `l = d (y − y₀)`,
/// ```text
/// B = a (v Q(y₀) + u Q(d − y₀))                            for q = 1
/// B = a^q v ∫ pdf(y) e^l (1 + e^(l/(q−1)))^(1−q) dy        for q > 1
/// ```
///
/// # Errors
/// Unless `1 ≤ s < p` and `a > 0`.
pub fn bayes_risk(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
) -> Result<Value> {
    domain::require_signals_and_nulls(sparsity)?;
    let (s, nulls) = (sparsity.s() as f64, sparsity.nulls() as f64);
    Ok(risk_unit(noise, q) * two_point_risk(s, nulls, domain::positive_signal(a, noise)?, q))
}

/// `B(w s, (1 − w)(p − s + 1))`, with `B` as in [`bayes_risk`]: a **finite-sample lower bound** on
/// `R*` in the means model. At `w = 1/2` it implies Ndaoud's Theorem 4, with no remainder.
///
/// Put `a` on a uniform random set of size `s`, or of size `s − 1`; both priors lie in the class.
/// So the worst-case risk is at least `w` times the loss on signals under the first, plus `1 − w`
/// times the loss on nulls under the second. Given a signal at `j` under the first, or a null
/// under the second, the other coordinates have the same law and carry no information. Those
/// events have probabilities `s/p` and `(p − s + 1)/p`, and summing over `j` gives `B`.
///
/// # Errors
/// Unless `s ≥ 1`, `a > 0` and `0 < w < 1`.
pub fn two_point_lower(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
    w: f64,
) -> Result<Value> {
    let (places, d) = (domain::spare_places(sparsity)?, domain::positive_signal(a, noise)?);
    require(w > 0.0 && w < 1.0, "0 < w < 1", "w", w)?;
    Ok(risk_unit(noise, q) * two_point_risk(w * sparsity.s() as f64, (1.0 - w) * places, d, q))
}

/// The best **finite-sample lower bound** on `R*` in the means model that this crate has.
///
/// The class shrinks as `a` grows, so [`two_point_lower`] holds at every `a′ ≥ a`. This is its
/// maximum over `0.5 ≤ w ≤ 0.999` and `a ≤ a′ ≤ max(a, t* + 1.5σ)`, or [`oracle_risk`] if that is
/// larger. `t*` counts as zero when `s ≥ p/2`.
///
/// # Errors
/// Unless `s ≥ 1`.
pub fn best_lower(
    sparsity: Sparsity,
    a: SignalStrength,
    noise: NoiseLevel,
    q: LossPower,
) -> Result<Value> {
    /// On `a′` and the log odds of `w`. The bound is right to about its square.
    const TOLERANCE: f64 = 1e-6;
    let (s, places) = (sparsity.s() as f64, domain::spare_places(sparsity)?);
    // B is a minimum of functions linear in w, so it is concave in w. In the log odds of w its
    // logarithm is close to a parabola, which the search needs few steps for.
    let ln_bound_at = |d: f64| {
        let ln_risk = |log_odds: f64| {
            let rest = (1.0 + log_odds.exp()).recip();
            two_point_risk((1.0 - rest) * s, rest * places, d, q).ln()
        };
        maximise_from_grid(ln_risk, [0.0, 999_f64.ln()], 3.5, TOLERANCE).height
    };
    // The bound vanishes with d, so nothing is lost by staying clear of zero.
    let weakest = domain::signal(a, noise)?.max(0.01);
    let strongest = crate::t_star(sparsity, NoiseLevel::UNIT).unwrap_or(0.0) + 1.5;
    let ln_bound = if weakest < strongest {
        maximise_from_grid(ln_bound_at, [weakest, strongest], 1.0, TOLERANCE).height
    } else {
        ln_bound_at(weakest)
    };
    Ok((risk_unit(noise, q) * Value::from_ln(ln_bound)).max(oracle_risk(sparsity, noise, q)))
}

/// `B(u, v)` at `a = d` and `σ = 1`, as one integral on each side of `y₀`.
fn two_point_risk(u: f64, v: f64, d: f64, q: LossPower) -> Value {
    let split = Split::new(d, v.ln() - u.ln());
    let side = |start: f64| softened_tail(start, d, q.get() - 1.0);
    (side(split.from_null) * v + side(split.to_signal) * u) * Value::from(d).powf(q.get())
}

/// `∫ pdf(y) (1 + exp(−d (y − start) / r))^(−r) dy` over `y > start`, which is `Q(start)` at `r = 0`.
fn softened_tail(start: f64, d: f64, r: f64) -> Value {
    /// The weight rises with `y`, so less than `Q(9)` of the integral lies below `−9`.
    const REACH: f64 = 9.0;
    if r == 0.0 {
        return Value::tail(start);
    }
    // Offsets are from the density's highest point in the range, `run_up` past the start.
    let (anchor, run_up, rise) = (start.max(0.0), (-start).max(0.0), r / d);
    let ln_weight = |h: f64| -r * (-(run_up + h) / rise).exp().ln_1p();
    let at_anchor = ln_weight(0.0);
    let relative = |h: f64| (ln_weight(h) - at_anchor - h * (anchor + 0.5 * h)).exp();
    let area = Integral::of_analytic(relative)
        .sweep(0.0, f64::INFINITY, (rise + run_up).min(2.0 / (1.0 + anchor)))
        .sweep(-run_up.min(REACH), 0.0, rise.min(2.0))
        .total();
    Value::from_ln(normal::ln_pdf(anchor) + at_anchor) * area
}
