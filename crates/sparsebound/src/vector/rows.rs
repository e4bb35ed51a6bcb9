//! Picks and whole tables, as rows.

use std::collections::HashSet;
use std::io::{self, Write};

use serde::Serializer;
use sparsebound_data::{Entry, Vector};
use sparsebound_estimators::means::Support;
use sparsebound_report::{Cell, CsvWriter, Table};

/// Serialises places as rows, which count from 1.
pub(crate) fn as_rows<S: Serializer>(places: &Support, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(places.iter().map(|place| place + 1))
}

/// A table whose rows start with their number and, if they have one, their identifier.
pub(crate) fn identifier_table<'a>(
    header: &[&str],
    rows: impl Iterator<Item = (usize, Option<&'a String>, Vec<Cell>)>,
) -> Table {
    let mut rows = rows.peekable();
    let id = rows.peek().and_then(|(_, id, _)| id.map(|_| "id"));
    let mut table = Table::new(["row"].into_iter().chain(id).chain(header.iter().copied()));
    for (row, id, cells) in rows {
        table.push([row.into()].into_iter().chain(id.map(|id| id.as_str().into())).chain(cells));
    }
    table.with_digits(5)
}

/// Writes the rows of `input` as CSV, each followed by the cells that `add` pushes for its place
/// and value. They are empty if it pushes none. A new name that is taken gets a number.
pub(crate) fn write_rows(
    input: &mut Vector,
    added: &[&str],
    output: impl Write,
    mut add: impl FnMut(usize, f64, &mut Vec<Cell>),
) -> io::Result<()> {
    let mut header: Vec<String> = input.names().map(str::to_owned).collect();
    let taken: HashSet<&str> = input.names().collect();
    for name in added {
        let spellings = [name.to_string()].into_iter().chain((2..).map(|n| format!("{name}_{n}")));
        header.extend(spellings.filter(|name| !taken.contains(name.as_str())).take(1));
    }
    let mut writer = CsvWriter::new(output, &header)?;
    let (mut place, mut row) = (0, Vec::new());
    input.for_each_row(|value, entries| {
        row.resize(entries.len(), Cell::Empty);
        for (cell, entry) in row.iter_mut().zip(entries) {
            match (cell, entry) {
                (Cell::Text(room), Entry::Text(text)) => room.clone_from(text),
                (cell, Entry::Text(text)) => *cell = text.as_str().into(),
                (cell, &Entry::Number(number)) => {
                    *cell = (!number.is_nan()).then_some(number).into()
                }
            }
        }
        add(place, value, &mut row);
        place += 1;
        row.resize(header.len(), Cell::Empty);
        writer.write_row(&row)
    })?;
    writer.finish()
}
