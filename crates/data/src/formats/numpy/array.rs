//! One array in NumPy's format.

use std::io::{self, Read};

use npyz::half::f16;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use crate::DataError;
use crate::formats::damaged;
use crate::grid::Grid;

/// How many values are decoded before they are dealt to their columns.
const BATCH: usize = 1 << 16;

/// A vector or a matrix whose header has been read.
pub(super) struct Array<R> {
    bytes: R,
    item: Item,
    order: Order,
    pub(super) rows: usize,
    pub(super) columns: usize,
}

impl<R: Read> Array<R> {
    /// Reads the header from `bytes`, of which there are `length` if that is known.
    pub(super) fn open(mut bytes: R, length: Option<u64>) -> Result<Self, DataError> {
        let header = read_header(&mut bytes)?;
        let (rows, columns) = match *header.shape() {
            [rows] => (rows, 1),
            [rows, columns] => (rows, columns),
            ref shape => {
                let fault = format!("an array of shape {shape:?} is neither a vector nor a matrix");
                return Err(DataError::UnusableArray(fault));
            }
        };
        let dtype = header.dtype();
        let item =
            Item::of(&dtype).ok_or_else(|| not_numbers(&format!("dtype {}", dtype.descr())))?;
        let needed = rows.saturating_mul(columns).saturating_mul(item.size as u64);
        if length.is_some_and(|length| needed > length) {
            return Err(damaged("NumPy")(format!(
                "it is too short for {rows} by {columns} values"
            )));
        }
        if rows == 0 || columns == 0 {
            return Err(DataError::Empty);
        }
        let count = |count| usize::try_from(count).unwrap_or(usize::MAX);
        Ok(Self { bytes, item, order: header.order(), rows: count(rows), columns: count(columns) })
    }

    /// Reads the values into `grid`, from its column `first` on.
    pub(super) fn read(mut self, grid: &mut Grid, first: usize) -> Result<(), DataError> {
        let Item { size, is_big_endian, widen } = self.item;
        let (mut bytes, mut values) = (Vec::new(), Vec::new());
        // In Fortran's order each column is a matrix of its own.
        let width = if self.order == Order::Fortran { 1 } else { self.columns };
        let step = BATCH.div_ceil(width);
        for left in (first..first + self.columns).step_by(width) {
            for above in (0..self.rows).step_by(step) {
                bytes.resize(step.min(self.rows - above) * width * size, 0);
                self.bytes.read_exact(&mut bytes).map_err(damaged("NumPy"))?;
                if is_big_endian {
                    bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
                }
                values.clear();
                widen(&bytes, &mut values);
                for index in 0..width {
                    let column = values.chunks_exact(width).map(|row| row[index]);
                    grid.set_numbers(left + index, above, column)?;
                }
            }
        }
        // Reading to the end is also what makes gzip and zip test their checksums.
        match io::copy(&mut self.bytes, &mut io::sink()).map_err(damaged("NumPy"))? {
            0 => Ok(()),
            surplus => Err(damaged("NumPy")(format!("{surplus} bytes follow its array"))),
        }
    }
}

/// The parser would set aside whatever length a header claims, and takes exponential time over
/// nested brackets.
fn read_header(bytes: &mut impl Read) -> Result<NpyHeader, DataError> {
    /// NumPy's own limit, when it loads a file.
    const LONGEST: u64 = 10_000;
    /// An array of numbers has two: for the header and for the shape.
    const MOST_BRACKETS: usize = 6;
    let mut start = [0; 12];
    bytes.read_exact(&mut start).map_err(damaged("NumPy"))?;
    let (length, so_far) = match start {
        [.., 1, _, low, high, _, _] => (u16::from_le_bytes([low, high]).into(), 2),
        [.., a, b, c, d] => (u64::from(u32::from_le_bytes([a, b, c, d])), 0),
    };
    if length > LONGEST {
        return Err(damaged("NumPy")(format!("its header claims {length} bytes")));
    }
    let mut header = start.to_vec();
    bytes.take(length.saturating_sub(so_far)).read_to_end(&mut header).map_err(damaged("NumPy"))?;
    if header.iter().filter(|byte| b"([{".contains(byte)).count() > MOST_BRACKETS {
        return Err(not_numbers("records"));
    }
    NpyHeader::from_reader(&header[..]).map_err(damaged("NumPy"))
}

fn not_numbers(kind: &str) -> DataError {
    DataError::UnusableArray(format!(
        "an array of {kind} does not hold real numbers of up to 64 bits; save it as a float64 array"
    ))
}

/// How one value is stored.
struct Item {
    size: usize,
    is_big_endian: bool,
    /// Appends the values that are in little-endian bytes.
    widen: fn(&[u8], &mut Vec<f64>),
}

impl Item {
    fn of(dtype: &DType) -> Option<Self> {
        fn each<const SIZE: usize>(
            from: &[u8],
            to: &mut Vec<f64>,
            value: impl Fn([u8; SIZE]) -> f64,
        ) {
            to.extend(from.as_chunks().0.iter().map(|&bytes| value(bytes)));
        }
        use TypeChar::{Bool, Float, Int, Uint};
        let DType::Plain(kind) = dtype else { return None };
        let size = kind.num_bytes()?;
        let widen: fn(&[u8], &mut Vec<f64>) = match (kind.type_char(), size) {
            (Bool, 1) => |from, to| each(from, to, |[byte]| (byte != 0).into()),
            (Int, 1) => |from, to| each(from, to, |b| i8::from_le_bytes(b).into()),
            (Int, 2) => |from, to| each(from, to, |b| i16::from_le_bytes(b).into()),
            (Int, 4) => |from, to| each(from, to, |b| i32::from_le_bytes(b).into()),
            (Int, 8) => |from, to| each(from, to, |b| i64::from_le_bytes(b) as f64),
            (Uint, 1) => |from, to| each(from, to, |[byte]| byte.into()),
            (Uint, 2) => |from, to| each(from, to, |b| u16::from_le_bytes(b).into()),
            (Uint, 4) => |from, to| each(from, to, |b| u32::from_le_bytes(b).into()),
            (Uint, 8) => |from, to| each(from, to, |b| u64::from_le_bytes(b) as f64),
            (Float, 2) => |from, to| each(from, to, |b| f16::from_le_bytes(b).into()),
            (Float, 4) => |from, to| each(from, to, |b| f32::from_le_bytes(b).into()),
            (Float, 8) => |from, to| each(from, to, f64::from_le_bytes),
            _ => return None,
        };
        Some(Self { size, is_big_endian: kind.endianness() == Endianness::Big, widen })
    }
}
