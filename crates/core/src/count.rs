//! Counts as people write them.

/// Text that is not a count.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidCount {
    /// It is not a number, or it is negative or has a fraction.
    #[error("expected a whole number that is at least 0, such as 1000 or 1e9, got {0:?}")]
    NotWhole(String),
    /// It is above `u64::MAX`.
    #[error("{0:?} is too large for a count: the limit is about 1.8e19")]
    TooLarge(String),
}

/// Reads a whole number, with or without a decimal exponent, exactly.
///
/// Going through `f64` would round large counts, and accept `1.00000000000000001`.
/// ```
/// # use sparsebound_core::parse_count;
/// assert_eq!(parse_count("2.5e9"), Ok(2_500_000_000));
/// assert!(parse_count("2.5").is_err());
/// ```
///
/// # Errors
/// If the text is not a whole number between 0 and `u64::MAX`.
pub fn parse_count(text: &str) -> Result<u64, InvalidCount> {
    let not_whole = || InvalidCount::NotWhole(text.to_owned());
    let number = text.trim();
    let number = number.strip_prefix('+').unwrap_or(number);
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let exponent: i32 = exponent.parse().map_err(|_| not_whole())?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(not_whole());
    }

    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(0);
    }
    let zeros = i64::from(exponent) + whole.len() as i64 - significant.len() as i64;
    if zeros < 0 {
        return Err(not_whole());
    }
    let scale = u32::try_from(zeros).ok().and_then(|zeros| 10_u64.checked_pow(zeros));
    scale
        .and_then(|scale| significant.parse::<u64>().ok()?.checked_mul(scale))
        .ok_or_else(|| InvalidCount::TooLarge(text.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_read_exactly() {
        for (text, count) in [
            ("0", 0),
            ("0.0e-5", 0),
            (" +12 ", 12),
            ("1000.0", 1000),
            ("1200e-2", 12),
            (".05e2", 5),
            ("1E+15", 1_000_000_000_000_000),
            ("9.007199254740993e15", (1 << 53) + 1),
            ("18446744073709551615", u64::MAX),
        ] {
            assert_eq!(parse_count(text), Ok(count), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused_for_the_right_reason() {
        for text in ["", ".", "e5", "1e", "-1", "1e-1", "1.00000000000000001", "1,000", "inf"] {
            assert_eq!(parse_count(text), Err(InvalidCount::NotWhole(text.into())));
        }
        for text in ["2e19", "18446744073709551616", "1e2000000000"] {
            assert_eq!(parse_count(text), Err(InvalidCount::TooLarge(text.into())));
        }
    }
}
