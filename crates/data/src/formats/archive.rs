//! Zip archives, which hold workbooks and NumPy's bundles of arrays.

use std::io::{BufReader, Cursor, Read, Seek};

use zip::ZipArchive;

use super::{Header, damaged};
use crate::DataError;
use crate::file::Source;
use crate::grid::{Grid, Roles};

pub(super) trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

pub(super) type Archive = ZipArchive<Box<dyn Seekable>>;

pub(super) fn read(
    source: Source,
    sheet: Option<&str>,
    #[cfg_attr(not(feature = "xlsx"), expect(unused))] header: &Header,
    roles: Roles,
) -> Result<Grid, DataError> {
    let bytes: Box<dyn Seekable> = match source {
        Source::File(file, _) => Box::new(BufReader::new(file)),
        stream => Box::new(Cursor::new(stream.into_bytes()?)),
    };
    let archive = ZipArchive::new(bytes).map_err(damaged(".xlsx, .npz or other zip"))?;
    let holds = |end: &str| archive.file_names().flatten().any(|name| name.ends_with(end));
    match sheet {
        #[cfg(feature = "xlsx")]
        _ if holds("workbook.xml") => super::xlsx::read(archive, sheet, header, roles),
        Some(sheet) => Err(DataError::NotAWorkbook(sheet.to_owned())),
        #[cfg(feature = "numpy")]
        None if holds(".npy") => super::numpy::read_npz(archive, roles),
        None => Err(DataError::UnsupportedFormat("a zip archive other than .xlsx or .npz")),
    }
}
