//! One array in NumPy's format.

use std::io::{self, BufReader, Read};

use npyz::half::f16;
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};

use crate::DataError;
use crate::formats::damaged;
use crate::grid::Grid;

/// How many values are decoded before they are dealt to their columns.
const BATCH: usize = 1 << 16;

type Decoder<R> = fn(Array<R>, &mut Grid, usize) -> Result<(), DataError>;

/// A vector or a matrix whose header has been read.
pub(super) struct Array<R: Read> {
    file: NpyFile<BufReader<R>>,
    decoder: Decoder<R>,
    pub(super) rows: usize,
    pub(super) columns: usize,
}

impl<R: Read> Array<R> {
    /// Reads the header from `bytes`, of which there are `length` if that is known.
    pub(super) fn open(bytes: R, length: Option<u64>) -> Result<Self, DataError> {
        let file = NpyFile::new(BufReader::new(bytes)).map_err(damaged("NumPy"))?;
        let (rows, columns) = match *file.shape() {
            [rows] => (rows, 1),
            [rows, columns] => (rows, columns),
            ref shape => {
                let fault = format!("an array of shape {shape:?} is neither a vector nor a matrix");
                return Err(DataError::UnusableArray(fault));
            }
        };
        let decoder = Self::decoder(&file.dtype())?;
        let item = file.dtype().num_bytes().unwrap_or(0) as u64;
        if length.is_some_and(|length| rows.saturating_mul(columns).saturating_mul(item) > length) {
            return Err(damaged("NumPy")(format!(
                "it is too short for {rows} by {columns} values"
            )));
        }
        if rows == 0 || columns == 0 {
            return Err(DataError::Empty);
        }
        let count = |count| usize::try_from(count).unwrap_or(usize::MAX);
        Ok(Self { file, decoder, rows: count(rows), columns: count(columns) })
    }

    /// Reads the values into `grid`, from its column `first` on.
    pub(super) fn read(self, grid: &mut Grid, first: usize) -> Result<(), DataError> {
        (self.decoder)(self, grid, first)
    }

    fn decoder(dtype: &DType) -> Result<Decoder<R>, DataError> {
        let kind = match dtype {
            DType::Plain(kind) => Some((kind.type_char(), kind.size_field())),
            _ => None,
        };
        match kind {
            Some((TypeChar::Bool, 1)) => {
                Ok(|array, grid, first| array.read_as::<bool>(grid, first, f64::from))
            }
            Some((TypeChar::Int, 1)) => {
                Ok(|array, grid, first| array.read_as::<i8>(grid, first, f64::from))
            }
            Some((TypeChar::Int, 2)) => {
                Ok(|array, grid, first| array.read_as::<i16>(grid, first, f64::from))
            }
            Some((TypeChar::Int, 4)) => {
                Ok(|array, grid, first| array.read_as::<i32>(grid, first, f64::from))
            }
            Some((TypeChar::Int, 8)) => {
                Ok(|array, grid, first| array.read_as::<i64>(grid, first, |value| value as f64))
            }
            Some((TypeChar::Uint, 1)) => {
                Ok(|array, grid, first| array.read_as::<u8>(grid, first, f64::from))
            }
            Some((TypeChar::Uint, 2)) => {
                Ok(|array, grid, first| array.read_as::<u16>(grid, first, f64::from))
            }
            Some((TypeChar::Uint, 4)) => {
                Ok(|array, grid, first| array.read_as::<u32>(grid, first, f64::from))
            }
            Some((TypeChar::Uint, 8)) => {
                Ok(|array, grid, first| array.read_as::<u64>(grid, first, |value| value as f64))
            }
            Some((TypeChar::Float, 2)) => {
                Ok(|array, grid, first| array.read_as::<f16>(grid, first, f64::from))
            }
            Some((TypeChar::Float, 4)) => {
                Ok(|array, grid, first| array.read_as::<f32>(grid, first, f64::from))
            }
            Some((TypeChar::Float, 8)) => {
                Ok(|array, grid, first| array.read_as::<f64>(grid, first, f64::from))
            }
            _ => Err(DataError::UnusableArray(format!(
                "an array of dtype {} does not hold real numbers of up to 64 bits; \
                 save it as a float64 array",
                dtype.descr()
            ))),
        }
    }

    fn read_as<T: Deserialize>(
        self,
        grid: &mut Grid,
        first: usize,
        widen: impl Fn(T) -> f64,
    ) -> Result<(), DataError> {
        let header = self.file.header().clone();
        let mut bytes = self.file.into_inner();
        let by_column = header.order() == Order::Fortran;
        let file = NpyFile::with_header(header, &mut bytes);
        let mut values = file.data::<T>().map_err(damaged("NumPy"))?;
        let mut batch = Vec::new();
        // In Fortran's order each column is a matrix of its own.
        let width = if by_column { 1 } else { self.columns };
        let step = BATCH.div_ceil(width);
        for left in (first..first + self.columns).step_by(width) {
            for above in (0..self.rows).step_by(step) {
                batch.clear();
                for value in values.by_ref().take(step.min(self.rows - above) * width) {
                    batch.push(widen(value.map_err(damaged("NumPy"))?));
                }
                for index in 0..width {
                    for (row, &value) in (above + 1..).zip(batch[index..].iter().step_by(width)) {
                        grid.set_number(left + index, row, value)?;
                    }
                }
            }
        }
        // Reading to the end is also what makes gzip and zip test their checksums.
        match io::copy(&mut bytes, &mut io::sink()).map_err(damaged("NumPy"))? {
            0 => Ok(()),
            surplus => Err(damaged("NumPy")(format!("{surplus} bytes follow its array"))),
        }
    }
}
