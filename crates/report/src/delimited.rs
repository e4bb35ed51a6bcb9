//! CSV output that is safe to open in a spreadsheet.

use std::borrow::Borrow;
use std::io::{self, Write};

use crate::Cell;

/// Writes CSV row by row, for tables too long to hold.
///
/// Numbers read back exactly. Text that a spreadsheet would run as a formula gets a leading `'`.
#[derive(Debug)]
pub struct CsvWriter<W: Write> {
    writer: csv::Writer<W>,
    record: csv::ByteRecord,
}

impl<W: Write> CsvWriter<W> {
    /// Starts a file with its header.
    ///
    /// # Errors
    /// If `output` fails.
    pub fn new(output: W, header: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<Self> {
        let mut writer =
            Self { writer: csv::Writer::from_writer(output), record: csv::ByteRecord::new() };
        writer.write_row(header.into_iter().map(|name| Cell::from(name.as_ref())))?;
        Ok(writer)
    }

    /// Writes one row.
    ///
    /// # Errors
    /// If the output fails, or the row is not as long as the header.
    pub fn write_row(
        &mut self,
        row: impl IntoIterator<Item = impl Borrow<Cell>>,
    ) -> io::Result<()> {
        let record = &mut self.record;
        record.clear();
        for cell in row {
            match cell.borrow() {
                Cell::Empty => record.push_field(b""),
                Cell::Text(text) if is_formula(text) => {
                    record.push_field(format!("'{text}").as_bytes())
                }
                Cell::Text(text) => record.push_field(text.as_bytes()),
                Cell::Count(count) => {
                    record.push_field(itoa::Buffer::new().format(*count).as_bytes())
                }
                Cell::Number(value) => with_digits(*value, |digits| record.push_field(digits)),
            }
        }
        // A whole record is copied at once, where single fields would go byte by byte.
        self.writer.write_byte_record(record).map_err(into_io_error)
    }

    /// Writes out whatever is still buffered.
    ///
    /// # Errors
    /// If the output fails.
    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Adds a row of numbers to `text`, as a [`CsvWriter`] would but at half the cost.
pub fn push_csv_numbers(text: &mut Vec<u8>, row: impl IntoIterator<Item = f64>) {
    for (place, value) in row.into_iter().enumerate() {
        text.extend((place > 0).then_some(b','));
        with_digits(value, |digits| text.extend_from_slice(digits));
    }
    text.push(b'\n');
}

/// Shows `take` the shortest text that reads back as `value`.
#[inline]
fn with_digits(value: f64, take: impl FnOnce(&[u8])) {
    // Zmij would write small p-values out, and put a + in a large number's exponent.
    if (1e-5..1e-4).contains(&value.abs()) || value.abs() >= 1e16 {
        take(format!("{value:e}").as_bytes());
    } else {
        take(zmij::Buffer::new().format(value).as_bytes());
    }
}

fn is_formula(text: &str) -> bool {
    // Signs alone, as in a strand or a genotype, have nothing to run.
    let is_inert = || text.parse::<f64>().is_ok() || text.bytes().all(|b| b"+-/".contains(&b));
    text.trim_start().starts_with(['=', '+', '-', '@']) && !is_inert()
}

/// Keeps the kind, which csv's own conversion hides, so that callers can tell a closed pipe.
fn into_io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_disarmed_and_numbers_left_alone() -> io::Result<()> {
        let mut bytes = Vec::new();
        let mut writer = CsvWriter::new(&mut bytes, ["@SUM(A1)", "a,\"b\"", "-3"])?;
        writer.write_row([Cell::from("\t=A1"), Cell::from(-1e-300), Cell::from(0.1 + 0.2)])?;
        writer.write_row([Cell::from("-2+3"), Cell::Empty, Cell::from(7_usize)])?;
        writer.finish()?;
        let expected =
            "'@SUM(A1),\"a,\"\"b\"\"\",-3\n'\t=A1,-1e-300,0.30000000000000004\n'-2+3,,7\n";
        assert_eq!(String::from_utf8_lossy(&bytes), expected);
        Ok(())
    }

    #[test]
    fn a_lone_column_keeps_its_empty_cells_and_its_extremes() -> io::Result<()> {
        let mut bytes = Vec::new();
        let mut writer = CsvWriter::new(&mut bytes, ["x"])?;
        writer.write_row([Cell::Empty])?;
        for value in [-0.0, 3.0, 2e-5, 1e16, 5e-324, f64::NEG_INFINITY, f64::NAN] {
            writer.write_row([Cell::from(value)])?;
        }
        assert!(writer.write_row([Cell::Empty, Cell::Empty]).is_err());
        writer.finish()?;
        assert!(bytes.starts_with(b"x\n\"\"\n-0.0\n3.0\n2e-5\n1e16\n5e-324\n-inf\nNaN\n"));
        Ok(())
    }

    #[test]
    fn the_kind_of_a_failure_survives() {
        let mut too_small = [0; 4];
        let failure = CsvWriter::new(&mut too_small[..], ["x".repeat(100_000)]).unwrap_err();
        assert_eq!(failure.kind(), io::ErrorKind::WriteZero);
    }
}
