//! Whether a file's points and commas mark decimals or thousands.

use crate::{DataError, Located};

/// The use of one mark in a file's numbers.
#[derive(Default)]
struct Mark {
    first: Option<Located>,
    /// Some number, such as 0,5, could not have had it as a thousands mark.
    surely_decimal: bool,
}

/// Numbers are read as if either mark were decimal. This gathers the evidence that it was.
#[derive(Default)]
pub(crate) struct DecimalMarks {
    point: Mark,
    comma: Mark,
    /// The file may come from a place that writes a thousand as 1.000.
    pub(crate) points_may_group: bool,
}

impl DecimalMarks {
    /// Looks at a number that has no comma.
    #[inline]
    pub(crate) fn see_plain(&mut self, number: &[u8], column: &str, row: usize) {
        self.point.see(b'.', number, column, row);
    }

    /// Looks at any number.
    pub(crate) fn see(&mut self, number: &[u8], column: &str, row: usize) {
        self.see_plain(number, column, row);
        self.comma.see(b',', number, column, row);
    }

    /// The decimal mark, once no further number that has it could change the verdict.
    pub(crate) fn settled(&self) -> Option<u8> {
        if self.point.surely_decimal || (self.point.first.is_some() && !self.points_may_group) {
            return Some(b'.');
        }
        self.comma.surely_decimal.then_some(b',')
    }

    pub(crate) fn check(&self) -> Result<(), DataError> {
        match (self.point.first.clone(), self.comma.first.clone()) {
            (Some(point), Some(comma)) => Err(DataError::MixedDecimalMarks(point, comma)),
            (Some(number), None) | (None, Some(number)) if self.settled().is_none() => {
                Err(DataError::AmbiguousNumber(number))
            }
            _ => Ok(()),
        }
    }
}

impl Mark {
    #[inline]
    fn see(&mut self, mark: u8, number: &[u8], column: &str, row: usize) {
        if self.surely_decimal {
            return;
        }
        let Some(position) = number.iter().position(|&byte| byte == mark) else { return };
        self.first.get_or_insert_with(|| Located::new(column, row, number));
        let sign = number.iter().take_while(|byte| !byte.is_ascii_digit()).count().min(position);
        let (whole, fraction) = (&number[sign..position], &number[position + 1..]);
        let may_be_thousands = matches!(whole, [b'1'..=b'9', rest @ ..] if rest.len() < 3)
            && fraction.len() == 3
            && fraction.iter().all(u8::is_ascii_digit);
        self.surely_decimal = !may_be_thousands;
    }
}
