//! Song and Cheng's lower bounds on the false positives of any estimator within a risk budget.
//!
//! Each holds in the worst case over `Ω(s, 0)`; at one `β` an estimator may do better.

use sparsebound_core::{Sparsity, normal};

use crate::Value;
use crate::domain::{self, Result, require};
use crate::numeric::{Integral, maximise};

/// `H(f)` of Song and Cheng's Theorem 2.1: a **finite-sample lower bound** on the chance of
/// selecting a null, in the worst case, for any estimator with budget `f`.
///
/// ```text
/// H(f) = sup_{c > 1} Q(√(cf) − Q⁻¹(1/c)) = Q(−max_z [z − √(f / Q(z))])
/// ```
///
/// # Errors
/// Unless `f` is positive and in [range](crate#range).
pub fn sc_h(f: f64) -> Result<Value> {
    Ok(least_test_size(budget(f)?, 1.0))
}

/// Song and Cheng's Theorem 2.1: `sup E FP ≥ (p − s + 1) H(f)` for any estimator of the means with
/// budget `f`. A **finite-sample lower bound**.
///
/// # Errors
/// Unless `s ≥ 1` and `f > 0`.
pub fn fp_lower(sparsity: Sparsity, f: f64) -> Result<Value> {
    Ok(sc_h(f)? * domain::spare_places(sparsity)?)
}

/// Song and Cheng's Theorem 2.6, for `n` rows of independent standard Gaussian entries. A
/// **finite-sample lower bound** for every `c3 > 0`.
///
/// With `P₀ = P(|χ²ₙ/n − 1| ≤ c3)`, over the `z` with `Q(−z) < P₀`,
/// ```text
/// sup E FP ≥ (p − s + 1) P₀ Q(−max_z [z − √((1 + c3) f / (P₀ − Q(−z)))])
/// ```
///
/// # Errors
/// Unless `s ≥ 1`, `f > 0`, `n ≥ 1` and `c3 > 0`.
pub fn fp_lower_gauss(sparsity: Sparsity, f: f64, n: u64, c3: f64) -> Result<Value> {
    let (places, f, n) = (domain::spare_places(sparsity)?, budget(f)?, rows(n)?);
    let c3 = domain::moderate(c3, "a positive c3 between 1e-100 and 1e100", "c3")?;
    let typical = chi_square_concentration(n, c3);
    Ok(least_test_size((1.0 + c3) * f, typical) * typical * places)
}

/// The **finite-sample lower bound** on the worst-case `P(FP > 0)` in the proof of Song and
/// Cheng's Theorem 2.5, for any estimator of the means with budget `f`.
///
/// The budget lets a signal of squared size `u` be missed only rarely, yet one more such signal
/// barely changes the law of the data. With `h = (p − s + 1)/2`, over `0.01 ≤ u ≤ ln p + 3`,
/// ```text
/// max(0, max_u [1 − 2f/u − √(χ(u))/2]),   χ(u) = (e^u − 1) / h
/// ```
/// It is zero unless `f` is well below `ln p`.
///
/// # Errors
/// Unless `s ≥ 1` and `f > 0`.
pub fn fwer_lower(sparsity: Sparsity, f: f64) -> Result<Value> {
    let h = 0.5 * domain::spare_places(sparsity)?;
    Ok(fwer_floor(sparsity, 2.0 * budget(f)?, f64::INFINITY, |u| u.exp_m1() / h))
}

/// [`fwer_lower`] with the priors of [`two_point_lower`](crate::two_point_lower), which halve both
/// `f` and `χ`. A **finite-sample lower bound**.
///
/// ```text
/// max(0, max_u [1 − f/u − √(χ(u))/2]),   χ(u) = (e^u − 1) / (p − s + 1)
/// ```
///
/// # Errors
/// Unless `s ≥ 1` and `f > 0`.
pub fn fwer_lower_sharp(sparsity: Sparsity, f: f64) -> Result<Value> {
    let places = domain::spare_places(sparsity)?;
    Ok(fwer_floor(sparsity, budget(f)?, f64::INFINITY, |u| u.exp_m1() / places))
}

/// [`fwer_lower`] for `n` rows of independent standard Gaussian entries, from the proof of Song
/// and Cheng's Theorem 2.10. A **finite-sample lower bound**.
///
/// Here `u ≤ 0.499 n` as well, and
/// ```text
/// χ(u) = ((h − 1) ((1 − (u/n)²)^(−n/2) − 1) + (1 − 2u/n)^(−n/2) − 1) / h
/// ```
/// The paper has `4u/n` for `2u/n`, which is valid but looser.
///
/// # Errors
/// Unless `1 ≤ s < p`, `f > 0` and `n ≥ 1`.
pub fn fwer_lower_gauss(sparsity: Sparsity, f: f64, n: u64) -> Result<Value> {
    domain::require_signals_and_nulls(sparsity)?;
    let (h, n) = (0.5 * domain::spare_places(sparsity)?, rows(n)?);
    let excess = |x: f64| (-0.5 * n * (-x).ln_1p()).exp_m1();
    let chi = |u: f64| ((h - 1.0) * excess((u / n).powi(2)) + excess(2.0 * u / n)) / h;
    Ok(fwer_floor(sparsity, 2.0 * budget(f)?, 0.499 * n, chi))
}

fn budget(f: f64) -> Result<f64> {
    domain::moderate(f, "a positive risk budget f between 1e-100 and 1e100", "f")
}

fn rows(n: u64) -> Result<f64> {
    require(n >= 1, "n >= 1", "n", n as f64).map(|()| n as f64)
}

/// `Q(−max_z [z − √(f / (mass − Q(−z)))])`. The bracket is concave in `z`.
fn least_test_size(f: f64, mass: f64) -> Value {
    let bracket = |z: f64| {
        let miss = if z > 0.0 { normal::sf(z) - (1.0 - mass) } else { mass - normal::sf(-z) };
        z - (f / miss.max(0.0)).sqrt()
    };
    // Outside ±10 the bracket can gain nothing that shows in the result.
    let high = (-normal::isf(mass)).min(10.0);
    Value::tail(-maximise(bracket, (high - 5.0).min(-10.0), high).height)
}

fn fwer_floor(sparsity: Sparsity, misses: f64, largest_u: f64, chi: impl Fn(f64) -> f64) -> Value {
    let high = largest_u.min((sparsity.p() as f64).ln() + 3.0);
    let shortfall = -maximise(|u| -misses / u - 0.5 * chi(u).sqrt(), 0.01, high).height;
    (1.0 - shortfall).max(0.0).into()
}

/// `P(|χ²ₙ/n − 1| ≤ c)`, from the density of `ln(χ²ₙ/n)`.
///
/// A difference of distribution functions would lose digits for small `c` and for large `n`.
fn chi_square_concentration(n: f64, c: f64) -> f64 {
    let density = |u: f64| (-0.5 * n * exp_beyond_linear(u)).exp();
    let width = n.sqrt().recip();
    let mass = |low, high| Integral::of(density).sweep(0.0, low, width).sweep(0.0, high, width);
    let inside = mass((-c.min(1.0)).ln_1p(), c.ln_1p()).total();
    (inside / mass(f64::NEG_INFINITY, f64::INFINITY).total()).min(1.0)
}

/// `e^u − 1 − u`.
fn exp_beyond_linear(u: f64) -> f64 {
    if u.abs() > 0.1 {
        return u.exp_m1() - u;
    }
    0.5 * u * u * (3..=12).rev().fold(1.0, |rest, k| 1.0 + rest * u / f64::from(k))
}
