//! Wording that the jobs share.

use std::fmt::Display;

/// A count with its noun, in the singular or the plural.
pub(crate) fn counted<N: Display + PartialEq + From<u8>>(
    count: N,
    one: &str,
    many: &str,
) -> String {
    format!("{count} {}", if count == N::from(1) { one } else { many })
}
