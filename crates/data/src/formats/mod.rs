//! Telling a file's format, and handing it to that format's reader.

#[cfg(any(feature = "numpy", feature = "xlsx"))]
mod archive;
#[cfg(any(feature = "parquet", feature = "xlsx"))]
mod dates;
mod header;
mod layout;
#[cfg(feature = "numpy")]
mod numpy;
#[cfg(feature = "parquet")]
mod parquet;
mod text;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

pub(crate) use self::header::Header;
use crate::file::Source;
use crate::grid::{Grid, Roles};
use crate::{DataError, TableFile};

const GZIP: &[u8] = b"\x1f\x8b";
const NPY: &[u8] = b"\x93NUMPY";
const PARQUET: &[u8] = b"PAR1\x15";
const ZIP: &[u8] = b"PK\x03\x04";

/// The first bytes of files that must not be taken for text, when no reader claims them.
const REFUSED: &[(&[u8], &str)] = &[
    (GZIP, "a gzip file inside another"),
    (NPY, "a NumPy file (the `numpy` feature is off)"),
    (PARQUET, "a Parquet file (the `parquet` feature is off)"),
    (ZIP, "a zip archive (the `xlsx` and `numpy` features are off)"),
    (b"\xd0\xcf\x11\xe0", "an .xls file or a workbook with a password"),
    (b"\x28\xb5\x2f\xfd", "a zstd file"),
    (b"\xfd7zXZ", "an xz file"),
    (b"BZh91AY", "a bzip2 file"),
    (b"ARROW1\0", "an Arrow or Feather file"),
    (b"\x89HDF", "an HDF5 file"),
    (b"X\n\0\0\0", "an R data file"),
    (b"RDX3\n", "an R data file"),
    (b"\x80\x04\x95", "a Python pickle"),
    (b"\x80\x05\x95", "a Python pickle"),
];
const LONGEST_SIGNATURE: u64 = 8;

/// Reads the table in `input`, which has at least one row.
pub(crate) fn read(input: TableFile, roles: Roles) -> Result<Grid, DataError> {
    let TableFile { mut source, sheet, header } = input;
    if source.peek(LONGEST_SIGNATURE)?.starts_with(GZIP) {
        source = Source::Stream(Box::new(Gunzipped(MultiGzDecoder::new(source))));
    }
    let start = source.peek(LONGEST_SIGNATURE)?;
    let mut grid = match sheet {
        #[cfg(any(feature = "numpy", feature = "xlsx"))]
        _ if start.starts_with(ZIP) => {
            guarded("zip", || archive::read(source, sheet.as_deref(), &header, roles))
        }
        Some(sheet) => Err(DataError::NotAWorkbook(sheet)),
        #[cfg(feature = "numpy")]
        None if start.starts_with(NPY) => guarded("NumPy", || numpy::read_npy(source, roles)),
        #[cfg(feature = "parquet")]
        None if start.starts_with(PARQUET) => guarded("Parquet", || parquet::read(source, roles)),
        None => match REFUSED.iter().find(|(signature, _)| start.starts_with(signature)) {
            Some((_, format)) => Err(DataError::UnsupportedFormat(format)),
            None => text::read(source, &header, roles),
        },
    }?;
    if grid.rows == 0 {
        return Err(DataError::NoRows);
    }
    grid.marks.check()?;
    grid.store.keep(0..grid.store.width(), grid.rows);
    Ok(grid)
}

/// Turns a decoder's complaint into ours, without the lines in which some quote the file.
fn damaged<E: ToString>(format: &'static str) -> impl Fn(E) -> DataError {
    move |error| {
        let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
        DataError::Damaged { format, cause }
    }
}

/// Runs a decoder that may meet impossible input with a panic, and not an error.
#[cfg(any(feature = "numpy", feature = "parquet", feature = "xlsx"))]
fn guarded(
    format: &'static str,
    read: impl FnOnce() -> Result<Grid, DataError>,
) -> Result<Grid, DataError> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(damaged(format)("its decoder gave up")))
}

/// A decoder whose errors say that gzip is the cause.
struct Gunzipped<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gunzipped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| io::Error::new(error.kind(), damaged("gzip")(error)))
    }
}
