//! The text of one cell.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The cell without its padding.
#[inline]
pub(crate) fn unpadded(cell: &[u8]) -> &[u8] {
    match cell {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        _ => trim(cell),
    }
}

fn trim(cell: &[u8]) -> &[u8] {
    let trimmed = str::from_utf8(cell).map_or(cell.trim_ascii(), |text| text.trim().as_bytes());
    match trimmed {
        // The CSV parser does not see quotes that come after a space.
        [b'"', inner @ .., b'"'] if trimmed.len() < cell.len() => inner.trim_ascii(),
        _ => trimmed,
    }
}

pub(crate) fn is_blank(cell: &[u8]) -> bool {
    unpadded(cell).is_empty()
}

pub(crate) fn is_missing(cell: &[u8]) -> bool {
    matches!(cell, b"" | b"NA" | b"NaN" | b"#N/A")
}

/// The cell's value, with a point or a comma as the decimal mark.
#[inline]
pub(crate) fn number(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell).ok().or_else(|| respelt_number(cell))
}

/// Whether `value`, parsed from `cell`, is finite and can have lost no digits to underflow.
#[inline]
pub(crate) fn is_ordinary(value: f64, cell: &[u8]) -> bool {
    (f64::MIN_POSITIVE..=f64::MAX).contains(&value.abs())
        || value.is_finite() && !cell.iter().skip(1).any(|&byte| byte == b'-')
}

/// The natural logarithm of a positive number with an exponent, however small.
pub(crate) fn logarithm(cell: &str) -> Option<f64> {
    let (mantissa, exponent) = cell.split_once(['e', 'E'])?;
    let [mantissa, exponent] = [mantissa, exponent].map(|part| number(part.as_bytes()));
    Some(mantissa?.ln() + exponent? * std::f64::consts::LN_10).filter(|ln| ln.is_finite())
}

/// As [`number`], with truth values as the 1 and 0 that Parquet and Excel files give for them.
pub(crate) fn number_or_truth(cell: &[u8]) -> Option<f64> {
    let truth = || ["false", "true"].iter().position(|w| w.as_bytes().eq_ignore_ascii_case(cell));
    number(cell).or_else(|| truth().map(|value| value as f64))
}

fn respelt_number(cell: &[u8]) -> Option<f64> {
    let (sign, digits) = cell.strip_prefix("−".as_bytes()).map_or((&b""[..], cell), |d| (b"-", d));
    // Words and ordinary numbers, which are nearly all cells, need no allocation.
    let mut buffer = [0; 64];
    let respelt = buffer.get_mut(..sign.len() + digits.len())?;
    for (to, &from) in respelt.iter_mut().zip(sign.iter().chain(digits)) {
        *to = if from == b',' { b'.' } else { from };
    }
    fast_float2::parse(respelt).ok()
}

/// `text` with its accents composed, since macOS stores them apart.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { Cow::Owned(text.nfc().collect()) }
}

/// What is left of `text` when case, letter width and a final full stop are ignored.
pub(crate) fn folded(text: &str) -> String {
    let text = text.trim_end_matches(|c: char| c == '.' || c.is_control());
    text.nfkc().flat_map(char::to_lowercase).collect()
}
