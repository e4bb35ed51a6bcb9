//! Numbers and untrusted text, as shown to people.

/// `value` rounded to `digits` significant digits, without trailing zeros.
///
/// Magnitudes from 1e-4 to 1e9 are written out, and keep every digit before the point.
/// ```
/// # use sparsebound_report::significant;
/// assert_eq!(significant(0.012_345_6, 3), "0.0123");
/// assert_eq!(significant(1_416_694.2, 3), "1416694");
/// assert_eq!(significant(-2.5e-12, 3), "-2.5e-12");
/// ```
pub fn significant(value: f64, digits: usize) -> String {
    // Adding zero turns -0 into 0.
    let value = value + 0.0;
    let decimals = digits.clamp(1, 17) - 1;
    let scientific = format!("{value:.decimals$e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        return scientific;
    };
    match exponent.parse::<isize>() {
        Ok(exponent @ -4..9) => {
            let decimals = decimals.saturating_add_signed(-exponent);
            without_trailing_zeros(&format!("{value:.decimals$}")).to_owned()
        }
        _ => format!("{}e{exponent}", without_trailing_zeros(mantissa)),
    }
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

/// `text` on one line, with escapes in place of the characters that would drive a terminal.
/// ```
/// assert_eq!(sparsebound_report::printable("größe\u{1b}[2J\n"), r"größe\u{1b}[2J\n");
/// ```
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        // Line separators, and the overrides that reverse the text after them.
        let rearranges = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || rearranges {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// `text` made [`printable`], as the content of an XML or HTML element.
pub(crate) fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        // Besides the controls, these are the only characters that XML forbids.
        .replace('\u{fffe}', r"\u{fffe}")
        .replace('\u{ffff}', r"\u{ffff}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_round_across_powers_of_ten() {
        for (value, shown) in [
            (0.0, "0"),
            (-0.0, "0"),
            (100.0, "100"),
            (9.9996, "10"),
            (0.000_099_996, "0.0001"),
            (0.000_012_344, "1.234e-5"),
            (999_999_999.0, "1e9"),
            (f64::MAX, "1.798e308"),
            (5e-324, "4.941e-324"),
            (f64::NEG_INFINITY, "-inf"),
            (f64::NAN, "NaN"),
        ] {
            assert_eq!(significant(value, 4), shown);
        }
    }

    #[test]
    fn direction_overrides_and_eight_bit_controls_are_escaped() {
        assert_eq!(printable("a\u{202e}b\u{9b}\t"), r"a\u{202e}b\u{9b}\t");
    }
}
