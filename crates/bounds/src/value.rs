//! Numbers that outlive the range of `f64`.

use std::cmp::Ordering;
use std::f64::consts::LN_10;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Mul};

use sparsebound_core::normal;

/// A result that keeps its logarithm where it is too small or too large for `f64`.
///
/// It prints in scientific notation at any size, and a precision counts significant digits.
/// ```
/// let tail = sparsebound_bounds::normal_sf(50.0)?;
/// assert_eq!((tail.get(), tail.ln().round()), (0.0, -1255.0));
/// assert_eq!(format!("{tail:.4}"), "1.081e-545");
/// # Ok::<(), sparsebound_bounds::DomainError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Value(Form);

/// Arithmetic stays plain while it can, since a detour through `exp` costs `|ln x|` ulps.
#[derive(Clone, Copy, Debug)]
enum Form {
    Plain(f64),
    Ln(f64),
    /// `Q(x)`, by its `x`, which gives the value and the logarithm each to full precision.
    Tail(f64),
}

impl Value {
    pub(crate) const ZERO: Self = Self(Form::Plain(0.0));

    pub(crate) fn from_ln(ln: f64) -> Self {
        Self(Form::Ln(ln))
    }

    pub(crate) fn tail(x: f64) -> Self {
        Self(Form::Tail(x))
    }

    /// The nearest `f64`, which is zero or infinite for a value out of its range.
    pub fn get(self) -> f64 {
        match self.0 {
            Form::Plain(value) => value,
            Form::Ln(ln) => ln.exp(),
            Form::Tail(x) => normal::sf(x),
        }
    }

    /// The natural logarithm: `−∞` only for an exact zero, and NaN for a negative value.
    pub fn ln(self) -> f64 {
        match self.0 {
            Form::Plain(value) => value.ln(),
            Form::Ln(ln) => ln,
            Form::Tail(x) => normal::ln_sf(x),
        }
    }

    /// Whether [`get`](Self::get) holds the value to full precision.
    pub fn fits_f64(self) -> bool {
        self.get().is_normal() || !self.ln().is_finite()
    }

    pub(crate) fn powf(self, exponent: f64) -> Self {
        let base = self.get();
        Self::plain_or_ln([base], base.powf(exponent), || exponent * self.ln())
    }

    pub(crate) fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// The difference, cut at zero.
    pub(crate) fn saturating_sub(self, other: Self) -> Self {
        if self > other { self * -(other.ln() - self.ln()).exp_m1() } else { Self::ZERO }
    }

    fn plain_or_ln<const N: usize>(
        operands: [f64; N],
        result: f64,
        ln: impl FnOnce() -> f64,
    ) -> Self {
        let in_range = result.is_normal() && operands.iter().all(|x| x.is_normal());
        if in_range { result.into() } else { Self::from_ln(ln()) }
    }

    /// The leading digits and the power of ten, with no more digits than the logarithm fixes.
    fn decimal(self, digits: usize) -> (String, f64) {
        let log10 = self.ln() / LN_10;
        let known = (15.0 - log10.abs().log10()).max(1.0) as usize;
        let decimals = digits.min(known) - 1;
        let exponent = log10.floor();
        let mantissa = format!("{:.decimals$}", 10_f64.powf(log10 - exponent));
        if mantissa.starts_with("10") { ("1".into(), exponent + 1.0) } else { (mantissa, exponent) }
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self(Form::Plain(value))
    }
}

impl<T: Into<Self>> Mul<T> for Value {
    type Output = Self;

    #[expect(clippy::suspicious_arithmetic_impl, reason = "logarithms add")]
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let (a, b) = (self.get(), other.get());
        Self::plain_or_ln([a, b], a * b, || self.ln() + other.ln())
    }
}

impl Add for Value {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        // An operand that underflows is below the rounding error of a sum that does not.
        Self::plain_or_ln([], self.get() + other.get(), || ln_sum(self.ln(), other.ln()))
    }
}

/// `ln(e^a + e^b)`.
fn ln_sum(a: f64, b: f64) -> f64 {
    let larger = a.max(b);
    if larger.is_infinite() { larger } else { larger + (-(a - b).abs()).exp().ln_1p() }
}

impl Sum for Value {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        if self.get().is_normal() || other.get().is_normal() {
            self.get().partial_cmp(&other.get())
        } else {
            self.ln().partial_cmp(&other.ln())
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = out.precision().unwrap_or(17).clamp(1, 17);
        if !self.fits_f64() {
            let (mantissa, exponent) = self.decimal(digits);
            return write!(out, "{mantissa}e{exponent:.0}");
        }
        let rounded = format!("{:.*e}", digits - 1, self.get());
        let value: f64 = rounded.parse().map_err(|_| fmt::Error)?;
        let positional = value == 0.0 || (1e-4..1e9).contains(&value.abs());
        if positional { write!(out, "{value}") } else { write!(out, "{value:e}") }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn arithmetic_leaves_the_range_of_f64_and_comes_back() {
        let tiny = Value::from(1e-200).powf(3.0);
        let back = (tiny + tiny * 3.0).saturating_sub(tiny) * 1e300 * 1e300;
        assert_relative_eq!(back.get(), 3.0, max_relative = 1e-12);
        assert!(Value::ZERO < tiny && tiny < tiny * 2.0 && tiny < Value::from(1e-300));
        assert_eq!((Value::ZERO * 1e300 + Value::ZERO).ln(), f64::NEG_INFINITY);
    }

    #[test]
    fn it_prints_at_every_size() {
        let nearly_ten = Value::from(9.9999e-200) * 1e-200;
        assert_eq!(format!("{nearly_ten:.3} {nearly_ten:.5}"), "1e-399 9.9999e-400");
        assert_eq!(format!("{:.3}", Value::from(2.5e200) * 1e200), "2.50e400");
        assert_eq!(format!("{:.3} {}", Value::from(-1234.5), Value::ZERO), "-1230 0");
        assert_eq!(Value::from(0.1e-6).to_string(), "1e-7");
    }
}
