//! Parquet's typed values, as numbers or as the text that a CSV file would have.

use chrono::{DateTime, TimeDelta};
use half::f16;
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::schema::types::ColumnDescriptor;

use super::FORMAT;
use crate::DataError;
use crate::formats::{damaged, dates};
use crate::grid::Grid;

/// How many rows are decoded at a time.
const BATCH: usize = 1 << 13;

/// What a column's integers or bytes stand for.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Plain,
    Unsigned,
    /// An integer, to be divided by ten to this power.
    Decimal(i32),
    /// Ticks of this many nanoseconds since 1970 began.
    Moment(i64),
    /// Ticks of this many nanoseconds since midnight.
    Time(i64),
    HalfFloat,
    Uuid,
}

const MICROSECOND: i64 = 1000;
const MILLISECOND: i64 = 1000 * MICROSECOND;
const SECOND: i64 = 1000 * MILLISECOND;

impl Meaning {
    fn of(column: &ColumnDescriptor) -> Self {
        // The library fills in the older annotation wherever there is one for the newer.
        match (column.converted_type(), column.logical_type_ref()) {
            (ConvertedType::UINT_32 | ConvertedType::UINT_64, _) => Self::Unsigned,
            (ConvertedType::DECIMAL, _) => Self::Decimal(column.type_scale()),
            (ConvertedType::DATE, _) => Self::Moment(86_400 * SECOND),
            (_, Some(LogicalType::Timestamp(moment))) => Self::Moment(tick(&moment.unit)),
            (_, Some(LogicalType::Time(time))) => Self::Time(tick(&time.unit)),
            (ConvertedType::TIMESTAMP_MILLIS, _) => Self::Moment(MILLISECOND),
            (ConvertedType::TIMESTAMP_MICROS, _) => Self::Moment(MICROSECOND),
            (ConvertedType::TIME_MILLIS, _) => Self::Time(MILLISECOND),
            (ConvertedType::TIME_MICROS, _) => Self::Time(MICROSECOND),
            (_, Some(LogicalType::Float16)) => Self::HalfFloat,
            (_, Some(LogicalType::Uuid)) => Self::Uuid,
            _ => Self::Plain,
        }
    }
}

fn tick(unit: &TimeUnit) -> i64 {
    match unit {
        TimeUnit::MILLIS => MILLISECOND,
        TimeUnit::MICROS => MICROSECOND,
        TimeUnit::NANOS => 1,
    }
}

/// The column being filled, and how many of its rows are done.
pub(super) struct Destination<'a> {
    pub(super) grid: &'a mut Grid,
    pub(super) column: usize,
    pub(super) row: usize,
}

/// Reads the `rows` values that one column has in one row group.
pub(super) fn read(
    reader: ColumnReader,
    descriptor: &ColumnDescriptor,
    rows: usize,
    to: Destination,
) -> Result<(), DataError> {
    use ColumnReader::*;
    let meaning = Meaning::of(descriptor);
    let unsigned = meaning == Meaning::Unsigned;
    match reader {
        BoolColumnReader(from) => to.fill_numbers(from, rows),
        FloatColumnReader(from) => to.fill_numbers(from, rows),
        DoubleColumnReader(from) => to.fill_numbers(from, rows),
        Int32ColumnReader(from) => to.fill(from, rows, |to, &value| {
            to.integer(if unsigned { value.cast_unsigned().into() } else { value.into() }, meaning)
        }),
        Int64ColumnReader(from) => to.fill(from, rows, |to, &value| {
            to.integer(if unsigned { value.cast_unsigned().into() } else { value.into() }, meaning)
        }),
        Int96ColumnReader(from) => to.fill(from, rows, |to, value| {
            to.integer(value.to_micros().into(), Meaning::Moment(MICROSECOND))
        }),
        ByteArrayColumnReader(from) => to.fill(from, rows, |to, v| to.bytes(v.data(), meaning)),
        FixedLenByteArrayColumnReader(from) => {
            to.fill(from, rows, |to, value| to.bytes(value.data(), meaning))
        }
    }
}

impl Destination<'_> {
    fn fill<T: DataType>(
        self,
        reader: ColumnReaderImpl<T>,
        rows: usize,
        push: impl Fn(&mut Self, &T::T) -> Result<(), DataError>,
    ) -> Result<(), DataError> {
        self.fill_runs(reader, rows, |to, values| {
            values.iter().try_for_each(|value| push(to, value).map(|()| to.row += 1))
        })
    }

    fn fill_numbers<T: DataType<T: Copy + Into<f64>>>(
        self,
        reader: ColumnReaderImpl<T>,
        rows: usize,
    ) -> Result<(), DataError> {
        self.fill_runs(reader, rows, |to, values| {
            to.grid.set_numbers(to.column, to.row, values.iter().map(|&value| value.into()))?;
            to.row += values.len();
            Ok(())
        })
    }

    /// Has `push` add each run of values between nulls.
    fn fill_runs<T: DataType>(
        mut self,
        mut reader: ColumnReaderImpl<T>,
        rows: usize,
        push: impl Fn(&mut Self, &[T::T]) -> Result<(), DataError>,
    ) -> Result<(), DataError> {
        let (mut levels, mut values, end) = (Vec::new(), Vec::new(), self.row + rows);
        while self.row < end {
            levels.clear();
            values.clear();
            let (count, ..) = reader
                .read_records(BATCH.min(end - self.row), Some(&mut levels), None, &mut values)
                .map_err(damaged(FORMAT))?;
            // Nulls have level 0 and no value.
            let nulls = levels.iter().filter(|&&level| level == 0).count();
            if count == 0 || values.len() + nulls != count {
                return Err(damaged(FORMAT)(format!("a column ends at row {}", self.row)));
            }
            let mut rest = &values[..];
            for run in levels.split(|&level| level == 0).take(nulls) {
                push(&mut self, &rest[..run.len()])?;
                rest = &rest[run.len()..];
                self.text(b"")?;
                self.row += 1;
            }
            push(&mut self, rest)?;
        }
        Ok(())
    }

    fn number(&mut self, value: f64) -> Result<(), DataError> {
        self.grid.set_number(self.column, self.row + 1, value)
    }

    fn text(&mut self, text: impl AsRef<[u8]>) -> Result<(), DataError> {
        self.grid.set_text(self.column, self.row + 1, text.as_ref())
    }

    fn integer(&mut self, value: i128, meaning: Meaning) -> Result<(), DataError> {
        let moment = |tick: i64| {
            let (nanoseconds, second) = (value * i128::from(tick), i128::from(SECOND));
            let seconds = i64::try_from(nanoseconds.div_euclid(second)).ok()?;
            let since = TimeDelta::new(seconds, nanoseconds.rem_euclid(second) as u32)?;
            DateTime::UNIX_EPOCH.naive_utc().checked_add_signed(since)
        };
        let far = || format!("time {value}");
        match meaning {
            Meaning::Decimal(scale) => self.decimal(value, scale),
            Meaning::Moment(tick) => self.text(moment(tick).map_or_else(far, dates::text)),
            Meaning::Time(tick) => {
                self.text(moment(tick).map_or_else(far, |m| m.time().to_string()))
            }
            // Long codes, if they are made a factor, must not be rounded into one level.
            _ if value.abs() > 1 << f64::MANTISSA_DIGITS => self.text(value.to_string()),
            _ => self.number(value as i64 as f64),
        }
    }

    /// Parsing rounds once, and so gives the double that the same digits in a CSV file would.
    fn decimal(&mut self, digits: impl std::fmt::Display, scale: i32) -> Result<(), DataError> {
        self.number(format!("{digits}e{}", -i64::from(scale)).parse().map_err(damaged(FORMAT))?)
    }

    fn bytes(&mut self, bytes: &[u8], meaning: Meaning) -> Result<(), DataError> {
        match (meaning, bytes) {
            (Meaning::Decimal(scale), _) => {
                self.decimal(BigInt::from_signed_bytes_be(bytes), scale)
            }
            (Meaning::HalfFloat, &[low, high]) => {
                self.number(f16::from_le_bytes([low, high]).into())
            }
            (Meaning::Uuid, _) => self.text(bytes.escape_ascii().to_string()),
            _ => self.text(bytes),
        }
    }
}
