//! Delimited text.
//!
//! Plain lines, which most files consist of, are parsed in blocks on several threads. From the
//! first block that has anything else, the rest goes through a full CSV parser.

mod block;
mod extent;
mod lines;
mod records;

use std::io::{self, Cursor, Read};

use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;

use self::extent::Extent;
use super::Header;
use super::layout::{self, Layout, SAMPLE_RECORDS};
use crate::DataError;
use crate::cell::is_blank;
use crate::file::Source;
use crate::grid::{Grid, Roles};

/// Input with no line ends, or with an open quote, must not be gathered for ever.
const LONGEST_ROW: usize = 1 << 26;

pub(super) fn read(mut source: Source, header: &Header, roles: Roles) -> Result<Grid, DataError> {
    let extent = Extent::of(&mut source)?;
    let mut text =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let (mut sample, whole_lines) = read_sample(&mut text)?;
    let layout = Layout::find(&sample[..whole_lines])?;
    let (names, body) = read_header(&sample, &layout, header)?;
    let roles = roles(&names).map_err(|error| match &names[..] {
        [line] if line.contains(' ') => {
            DataError::NoSeparator(crate::error::excerpt(line.as_bytes()))
        }
        _ => error,
    })?;
    let mut grid = Grid::new(names, roles)?;
    grid.title_lines = layout.title_records;
    // Semicolons come from the locales that write a thousand as 1.000.
    grid.marks.points_may_group = layout.separator == b';';
    sample.drain(..body);
    let mut text = Cursor::new(sample).chain(text);
    let extent = extent.map(|extent| extent.after(body));
    if let Some(unread) = lines::read(&mut text, extent, layout.separator, &mut grid)? {
        records::read(Cursor::new(unread).chain(text), layout.separator, &mut grid)?;
    }
    Ok(grid)
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The number of lines that end in `text`, empty ones apart.
fn count_lines(text: &[u8]) -> usize {
    text.windows(2).filter(|pair| !is_line_end(&pair[0]) && is_line_end(&pair[1])).count()
}

/// Reads enough lines to judge the layout on, and gives the length of those that are whole.
fn read_sample(text: &mut impl Read) -> io::Result<(Vec<u8>, usize)> {
    /// Past this size a few more lines will do, or a wide table would be held twice.
    const AMPLE_BYTES: usize = 1 << 20;
    let (mut sample, mut wanted) = (Vec::new(), SAMPLE_RECORDS + 1);
    while wanted > 0 && sample.len() < LONGEST_ROW {
        let start = sample.len();
        if text.take(1 << 14).read_to_end(&mut sample)? == 0 {
            return Ok((sample, start));
        }
        wanted = wanted.saturating_sub(count_lines(&sample[start.saturating_sub(1)..]));
        if sample.len() > AMPLE_BYTES {
            wanted = wanted.min(4);
        }
    }
    let whole_lines = sample.iter().rposition(is_line_end).map_or(sample.len(), |end| end + 1);
    Ok((sample, whole_lines))
}

/// The columns' names, and where in `sample` the rows start.
fn read_header(
    sample: &[u8],
    layout: &Layout,
    header: &Header,
) -> Result<(Vec<String>, usize), DataError> {
    let reader = layout::csv_reader(sample, layout.separator);
    let filled = |record: &ByteRecord| !record.iter().all(is_blank);
    let mut records = reader.into_byte_records();
    let mut rest = records.by_ref().map_while(Result::ok).filter(filled);
    let first = rest.nth(layout.title_records).ok_or(DataError::Empty)?;
    let end = records.reader().position().byte() as usize;
    let second = records.map_while(Result::ok).find(filled);
    let row_names = layout.implicit_row_names.then_some(&b""[..]);
    let names = layout::names(row_names.into_iter().chain(&first))?;
    let count = |from: usize, is_counted: fn(&u8) -> bool| {
        sample[from..].iter().take_while(|byte| is_counted(byte)).count()
    };
    Ok(match header.stand_in(&names, second.as_ref())? {
        // The parser counts the empty lines above a record as part of it.
        Some(names) => {
            let start = first.position().map_or(0, csv::Position::byte) as usize;
            (names, start + count(start, is_line_end))
        }
        // And it stops at the first byte of a line end.
        None => {
            let feed = end - 1 + count(end - 1, |&byte| byte == b'\r');
            (names, if sample.get(feed) == Some(&b'\n') { feed + 1 } else { end })
        }
    })
}
