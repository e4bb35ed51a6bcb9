//! Whether a table's first row names its columns.

use csv::ByteRecord;

use crate::DataError;
use crate::cell::{folded, is_missing, number};
use crate::schema::first_few;

/// What is asked of the first row of text or of a sheet.
pub(crate) enum Header {
    Required,
    /// It may be data, unless it has one of these names, which were asked for.
    Optional(Vec<String>),
}

impl Header {
    /// If the `first` row is data, names for the columns like those of a NumPy array.
    pub(super) fn stand_in(
        &self,
        first: &[String],
        second: Option<&ByteRecord>,
    ) -> Result<Option<Vec<String>>, DataError> {
        let Self::Optional(wanted) = self else { return Ok(None) };
        let is_value = |cell: &String| {
            !cell.is_empty() && (number(cell.as_bytes()).is_some() || is_missing(cell.as_bytes()))
        };
        // Such as <0.001, n/a or #DIV/0!, which as a name would cost the first row unnoticed.
        let is_bad_value = matches!(first, [cell] if !is_value(cell) && (
            cell.contains(char::is_numeric) && !cell.contains(char::is_alphabetic)
                || cell.starts_with('#') && cell.ends_with(['!', '?'])
                || matches!(&*folded(cell), "n/a" | "na" | "null" | "none")
        ));
        let has_index = first.first().is_some_and(String::is_empty);
        if has_index
            || !(is_bad_value || first.iter().any(is_value))
            || wanted.iter().any(|w| first.contains(w))
        {
            return Ok(None);
        }
        let names: Vec<String> = (1..=first.len()).map(|index| format!("x{index}")).collect();
        if !wanted.is_empty() {
            return Ok(wanted.iter().all(|name| names.contains(name)).then_some(names));
        }
        let is_whole = |cell: &String| cell.bytes().all(|byte| byte.is_ascii_digit());
        let is_doubtful = match first {
            _ if is_bad_value => true,
            // This is what pandas calls a series that has no name.
            [name] => name == "0" && second.is_some_and(|row| row.as_slice().contains(&b'.')),
            // Years, say.
            _ => first.iter().filter(|cell| is_value(cell)).all(is_whole),
        };
        if is_doubtful { Err(DataError::DoubtfulHeader(first_few(first))) } else { Ok(Some(names)) }
    }
}
