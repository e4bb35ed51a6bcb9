//! Excel workbooks: choosing the sheet, and finding the table on it.

mod rows;

use std::io;

use calamine::{Reader, SheetType, SheetVisible, Xlsx};
use csv::ByteRecord;

use self::rows::{Cell, Row, Rows};
use super::archive::{Archive, Seekable};
use super::layout::{self, SAMPLE_RECORDS};
use super::{Header, damaged};
use crate::cell::folded;
use crate::grid::{Grid, Roles};
use crate::{DataError, Located, memory};

const FORMAT: &str = ".xlsx";

type Workbook = Xlsx<Box<dyn Seekable>>;

pub(super) fn read(
    mut archive: Archive,
    sheet: Option<&str>,
    header: &Header,
    roles: Roles,
) -> Result<Grid, DataError> {
    check_entries(&mut archive)?;
    let mut book = Workbook::new(archive.into_inner()).map_err(damaged(FORMAT))?;
    let (name, note) = match sheet {
        Some(name) => (named_sheet(&book, name)?, None),
        None => default_sheet(&mut book, header, roles)?,
    };
    let mut grid = Sheet::open(&mut book, &name, header)?.ok_or(DataError::Empty)?.read(roles)?;
    grid.notes.extend(note);
    Ok(grid)
}

/// The workbook's parser holds all shared text in memory, and stops short of each entry's end,
/// where its checksum would be tested.
fn check_entries(archive: &mut Archive) -> Result<(), DataError> {
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(damaged(FORMAT))?;
        if entry.name().is_ok_and(|name| name.ends_with("sharedStrings.xml")) {
            memory::check(4.0 * entry.size() as f64, || "the workbook's text".into())?;
        }
        io::copy(&mut entry, &mut io::sink()).map_err(damaged(FORMAT))?;
    }
    Ok(())
}

fn named_sheet(book: &Workbook, wanted: &str) -> Result<String, DataError> {
    let sheets = book.sheet_names();
    // Excel ignores case in the names of sheets.
    let exact = sheets.iter().find(|&name| name == wanted);
    let found =
        exact.or_else(|| sheets.iter().find(|name| folded(name) == folded(wanted))).cloned();
    found.ok_or_else(|| DataError::UnknownSheet { name: wanted.to_owned(), sheets })
}

/// The only visible sheet that is not empty, or else the only one whose header will do, with a note.
fn default_sheet(
    book: &mut Workbook,
    header: &Header,
    roles: Roles,
) -> Result<(String, Option<String>), DataError> {
    let (mut filled, mut fitting) = (Vec::new(), Vec::new());
    for entry in book.sheets_metadata().to_vec() {
        if entry.typ == SheetType::WorkSheet
            && entry.visible == SheetVisible::Visible
            && let Some(sheet) = Sheet::open(book, &entry.name, header)?
        {
            fitting.extend(roles(&sheet.names).is_ok().then(|| entry.name.clone()));
            filled.push(entry.name);
        }
    }
    match (&filled[..], &fitting[..]) {
        ([], _) => Err(DataError::Empty),
        ([name], _) => Ok((name.clone(), None)),
        (_, [name]) => {
            let note = format!("Read sheet {name}, the only one with the columns asked for.");
            Ok((name.clone(), Some(note)))
        }
        (_, []) => Err(DataError::NoFittingSheet(filled)),
        _ => Err(DataError::SeveralSheets(fitting)),
    }
}

/// A sheet whose header has been found.
struct Sheet<'a> {
    names: Vec<String>,
    title_rows: usize,
    /// The index of the table's first column.
    left: usize,
    /// The rows below the header that were read to find it, and the rest.
    sample: Vec<Row<'a>>,
    rest: Rows<'a, Box<dyn Seekable>>,
}

impl<'a> Sheet<'a> {
    /// Gives `None` if the sheet is empty.
    fn open(
        book: &'a mut Workbook,
        name: &str,
        header: &Header,
    ) -> Result<Option<Self>, DataError> {
        let mut rest = Rows::new(book.worksheet_cells_reader(name).map_err(damaged(FORMAT))?);
        let mut sample: Vec<Row> = rest.by_ref().take(SAMPLE_RECORDS).collect::<Result<_, _>>()?;
        let cells = sample.iter().flat_map(|row| &row.cells);
        let Some(width) = cells.map(|(index, _)| index + 1).max() else {
            return Ok(None);
        };
        let records: Vec<ByteRecord> = sample.iter().map(|row| record(row, width)).collect();
        let first = layout::header(&records, width);
        let left = sample[first..].iter().map(|row| row.cells[0].0).min().unwrap_or(0);
        let names = layout::names(records[first].iter().skip(left))?;
        let stand_in = header.stand_in(&names, records.get(first + 1))?;
        sample[first].blank_above = 0;
        sample.drain(..first + usize::from(stand_in.is_none()));
        Ok(Some(Self { names: stand_in.unwrap_or(names), title_rows: first, left, sample, rest }))
    }

    fn read(self, roles: Roles) -> Result<Grid, DataError> {
        let Self { names, title_rows, left, sample, rest } = self;
        let mut grid = Grid::new(names.clone(), roles(&names)?)?;
        grid.title_lines = title_rows;
        for row in sample.into_iter().map(Ok).chain(rest) {
            let Row { blank_above, cells } = row?;
            let mut cells = cells.into_iter().peekable();
            grid.add_blank_rows(blank_above)?;
            grid.grow(1, None)?;
            grid.rows += 1;
            let row = grid.rows;
            for (index, name) in names.iter().enumerate() {
                match cells.next_if(|&(at, _)| at == left + index).map(|(_, cell)| cell) {
                    _ if grid.columns[index].is_ignored() => {}
                    None => grid.set_text(index, row, b"")?,
                    Some(Cell::Number(value)) => grid.set_number(index, row, value)?,
                    Some(Cell::Text(text)) => grid.set_text(index, row, text.as_bytes())?,
                    Some(Cell::Error(text)) if grid.columns[index].spool.is_some() => {
                        grid.set_text(index, row, text.as_bytes())?;
                    }
                    Some(Cell::Error(text)) => {
                        return Err(DataError::ErrorCell(Located::new(name, row, text)));
                    }
                    Some(Cell::Uncalculated) => {
                        return Err(DataError::UncalculatedFormula { column: name.clone(), row });
                    }
                }
            }
            if let Some((index, cell)) = cells.next() {
                let place = Located::new(&(index + 1).to_string(), row, &*cell.text());
                return Err(DataError::UnnamedColumn(place));
            }
        }
        Ok(grid)
    }
}

/// The row as it would be in a CSV file of `width` columns.
fn record(row: &Row, width: usize) -> ByteRecord {
    let mut cells = vec![String::new(); width];
    row.cells.iter().for_each(|(index, cell)| cells[*index] = cell.text().into_owned());
    cells.into()
}
