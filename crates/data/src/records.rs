//! A delimited file as a header and a stream of rows.

use std::io::{self, Chain, Cursor, Read};

use csv::ByteRecord;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::DataError;
use crate::cell::{composed, is_blank, unpadded};
use crate::error::excerpt;
use crate::layout::{Layout, SAMPLE_RECORDS, csv_reader};

/// The bytes that were sampled to find the layout, then the rest.
type Text<R> = Chain<Cursor<Vec<u8>>, DecodeReaderBytes<R, Vec<u8>>>;

pub(crate) struct Records<R> {
    reader: csv::Reader<Text<R>>,
    record: ByteRecord,
    pub(crate) layout: Layout,
    /// The columns' names, up to the last that has one. Others before it may be empty.
    pub(crate) names: Vec<String>,
    /// How many rows have been read.
    pub(crate) rows: usize,
}

impl<R: Read> Records<R> {
    pub(crate) fn open(input: R) -> Result<Self, DataError> {
        let mut text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let sample = read_sample(&mut text)?;
        refuse_binary(&sample)?;
        let layout = Layout::find(&sample)?;
        let reader = csv_reader(Cursor::new(sample).chain(text), layout.separator);
        let mut records =
            Self { reader, record: ByteRecord::new(), layout, names: Vec::new(), rows: 0 };
        for _ in 0..=records.layout.title_records {
            records.advance()?;
        }
        records.names = records.header()?;
        Ok(records)
    }

    /// The next row's number and cells, of which there is one for each name.
    pub(crate) fn next_row(
        &mut self,
    ) -> Result<Option<(usize, impl Iterator<Item = &[u8]>)>, DataError> {
        if !self.advance()? {
            return Ok(None);
        }
        self.rows += 1;
        let (row, expected, found) = (self.rows, self.names.len(), self.record.len());
        if self.swallows_rows() {
            return Err(DataError::UnclosedQuote(row));
        }
        if found < expected || !(expected..found).all(|surplus| is_blank(&self.record[surplus])) {
            let start = excerpt(&self.record[0]);
            return Err(DataError::RaggedRow { row, expected, found, start });
        }
        Ok(Some((row, self.record.iter().take(expected).map(unpadded))))
    }

    /// Moves to the next record that is not blank.
    fn advance(&mut self) -> Result<bool, DataError> {
        while self.reader.read_byte_record(&mut self.record)? {
            if !self.record.iter().all(is_blank) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn header(&self) -> Result<Vec<String>, DataError> {
        let mut names = vec![String::new(); usize::from(self.layout.implicit_row_names)];
        for cell in self.record.iter().map(unpadded) {
            let name = str::from_utf8(cell).ok().filter(|name| !name.contains('\0'));
            let name = name.ok_or_else(|| DataError::Encoding("the header".into()))?;
            names.push(composed(name).into_owned());
        }
        names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        Ok(names)
    }

    /// Whether a cell has a whole row inside it. The parser takes an open quote to run to the next
    /// quote or the end of the file, and does not complain.
    fn swallows_rows(&self) -> bool {
        let bytes = self.record.as_slice();
        let separators = |line: &[u8]| line.iter().filter(|&&b| b == self.layout.separator).count();
        let holds_row = |cell: &[u8]| {
            cell.split(is_line_end).skip(1).any(|line| separators(line) + 1 >= self.names.len())
        };
        (bytes.contains(&b'\n') || bytes.contains(&b'\r')) && self.record.iter().any(holds_row)
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Reads enough lines to judge the layout on.
fn read_sample(text: &mut impl Read) -> io::Result<Vec<u8>> {
    /// Input with no line ends must not be read for ever.
    const MOST_BYTES: usize = 1 << 26;
    let (mut sample, mut lines) = (Vec::new(), 0);
    while lines <= SAMPLE_RECORDS && sample.len() < MOST_BYTES {
        let start = sample.len();
        if text.take(1 << 14).read_to_end(&mut sample)? == 0 {
            break;
        }
        let ends_line = |pair: &&[u8]| !is_line_end(&pair[0]) && is_line_end(&pair[1]);
        lines += sample[start..].windows(2).filter(ends_line).count();
    }
    Ok(sample)
}

fn refuse_binary(sample: &[u8]) -> Result<(), DataError> {
    const SIGNATURES: [(&[u8], &str); 5] = [
        (b"\x1f\x8b", "a gzip file"),
        (b"PK\x03\x04", "a zip archive, such as an .xlsx or .npz file"),
        (b"\xd0\xcf\x11\xe0", "an .xls file"),
        (b"PAR1\x15", "a Parquet file"),
        (b"\x93NUMPY", "a NumPy file"),
    ];
    match SIGNATURES.iter().find(|(signature, _)| sample.starts_with(signature)) {
        Some((_, format)) => Err(DataError::UnsupportedFormat(format)),
        None => Ok(()),
    }
}
