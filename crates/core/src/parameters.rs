//! Real parameters whose range is checked once, when they are made.

/// A number outside the range of the parameter that it was meant for.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{name} must be {requirement}, got {value:?}")]
#[non_exhaustive]
pub struct InvalidParameter {
    /// The parameter, in words.
    pub name: &'static str,
    /// Its range, in words.
    pub requirement: &'static str,
    /// What was given.
    pub value: f64,
}

/// Refuses the `value` of the parameter `name` unless it `is_valid`, which is to say that it meets
/// the `requirement`.
/// ```
/// # use sparsebound_core::require;
/// let check = |w: f64| require(w <= 1.0, "the weight", "at most 1", w);
/// assert_eq!(check(0.5), Ok(()));
/// assert_eq!(check(2.0).unwrap_err().to_string(), "the weight must be at most 1, got 2.0");
/// ```
///
/// # Errors
/// If it is not valid.
pub const fn require(
    is_valid: bool,
    name: &'static str,
    requirement: &'static str,
    value: f64,
) -> Result<(), InvalidParameter> {
    if is_valid { Ok(()) } else { Err(InvalidParameter { name, requirement, value }) }
}

macro_rules! parameter {
    ($(#[$doc:meta])* $Type:ident, $name:literal, $requirement:literal, |$x:ident| $valid:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
        pub struct $Type(f64);

        impl $Type {
            /// Checks the value.
            ///
            /// # Errors
            #[doc = concat!("Unless it is ", $requirement, ".")]
            pub const fn new($x: f64) -> Result<Self, InvalidParameter> {
                if $x.is_finite() && $valid {
                    // Adding zero turns −0 into 0, which has no surprising reciprocal.
                    Ok(Self($x + 0.0))
                } else {
                    Err(InvalidParameter { name: $name, requirement: $requirement, value: $x })
                }
            }

            /// The value.
            pub const fn get(self) -> f64 {
                self.0
            }
        }
    };
}

parameter! {
    /// The standard deviation `σ` of the noise.
    NoiseLevel, "the noise level sigma", "finite and positive", |sigma| sigma > 0.0
}

parameter! {
    /// The size `a` of a signal, or the least size in a class of signals, in the data's units.
    SignalStrength, "the signal strength a", "finite and at least 0", |a| a >= 0.0
}

parameter! {
    /// A threshold `t` on `|y|`, in the data's units.
    Threshold, "the threshold t", "finite and at least 0", |t| t >= 0.0
}

parameter! {
    /// The power `q` of the loss `Σ |β̂ⱼ − βⱼ|^q`.
    LossPower, "the loss power q", "between 1 and 1000", |q| q >= 1.0 && q <= 1000.0
}

parameter! {
    /// The level of a test, or a target for the false discovery rate.
    Level, "the level", "strictly between 0 and 1", |level| level > 0.0 && level < 1.0
}

parameter! {
    /// The weight `γ` of the penalty `γ Σ_{i≤k} ln(p/i)` on a model of size `k`.
    PenaltyWeight, "the penalty weight gamma", "finite and positive", |gamma| gamma > 0.0
}

impl NoiseLevel {
    /// `σ = 1`.
    pub const UNIT: Self = Self(1.0);
}

impl SignalStrength {
    /// `a = 0`: signals may be of any size.
    pub const ZERO: Self = Self(0.0);
}

impl LossPower {
    /// `q = 2`: squared error.
    pub const SQUARED: Self = Self(2.0);
}

impl PenaltyWeight {
    /// `γ = 2.1`, which Song and Cheng simulate; their theory needs `γ > 2`.
    pub const DEFAULT: Self = Self(2.1);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_parameter_accepts_a_negative_or_non_finite_value() {
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -1e-300] {
            assert!(NoiseLevel::new(bad).is_err() && SignalStrength::new(bad).is_err());
            assert!(Threshold::new(bad).is_err() && LossPower::new(bad).is_err());
            assert!(Level::new(bad).is_err() && PenaltyWeight::new(bad).is_err());
        }
    }

    #[test]
    fn the_ends_of_each_range_are_as_documented() {
        assert!(NoiseLevel::new(0.0).is_err() && PenaltyWeight::new(0.0).is_err());
        assert!(Level::new(0.0).is_err() && Level::new(1.0).is_err());
        assert!(LossPower::new(1.0).is_ok() && LossPower::new(0.999).is_err());
        assert!(Threshold::new(-0.0).unwrap().get().is_sign_positive());
    }

    #[test]
    fn the_error_names_the_parameter_and_the_value() {
        let message = NoiseLevel::new(-1e300).unwrap_err().to_string();
        assert_eq!(message, "the noise level sigma must be finite and positive, got -1e300");
    }
}
