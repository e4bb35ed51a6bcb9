//! One column of numbers, with the rest of its table kept to be written out again.

use std::io;

use crate::cell::{folded, logarithm, number};
use crate::formats::{self, Header};
use crate::grid::Grid;
use crate::schema::{Role, assign, first_few, tidy, unknown};
use crate::spool::Spool;
use crate::store::Store;
use crate::{DataError, TableFile};

/// Which columns of a table to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VectorRequest<'a> {
    /// The column of values. By default it is the only one with numbers.
    pub column: Option<&'a str>,
    /// A column of their standard errors.
    pub errors: Option<&'a str>,
    /// Whether to keep all the other columns, and not just the first, which labels the rows.
    pub keep_all: bool,
}

/// A column of numbers, with NaN for each missing one.
///
/// The header may be absent, and the columns are then `x1`, `x2`, ... Long columns that are only
/// kept are held in temporary files.
/// ```
/// use sparsebound_data::{Vector, VectorRequest};
///
/// let mut vector = Vector::read(&b"gene,z\nABL1,0.5\nTP53,NA\n"[..], VectorRequest::default())?;
/// assert_eq!((vector.name(), vector.values()[0]), ("z", 0.5));
/// assert!(vector.values()[1].is_nan());
/// assert_eq!(vector.labels(&[1])?, Some(vec!["TP53".to_owned()]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Vector {
    /// What was skipped or assumed, in sentences.
    pub notes: Vec<String>,
    /// The columns that were kept, in the file's order.
    columns: Vec<(String, Held)>,
    store: Store,
    name: String,
    values: usize,
    errors: Option<usize>,
    has_decimal_commas: bool,
    /// The place and text of each value that may be too small for a double, in order.
    tiny: Vec<(usize, String)>,
}

enum Held {
    Slot(usize),
    Text(Box<Spool>),
}

/// A cell of a row of a [`Vector`]'s table.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// A value or a standard error. NaN is missing.
    Number(f64),
    /// A cell of any other column, or a value that is too small for a double.
    Text(String),
}

impl Entry {
    /// Keeps the room that earlier text had, since a table may have millions of rows.
    fn set_text(&mut self, text: &str) {
        match self {
            Self::Text(room) => text.clone_into(room),
            Self::Number(_) => *self = Self::Text(text.to_owned()),
        }
    }
}

impl Vector {
    /// Reads the columns of `request`.
    ///
    /// # Errors
    /// If a column is absent or in doubt, or one of its cells is neither a finite number nor missing.
    pub fn read<'a>(
        input: impl Into<TableFile<'a>>,
        request: VectorRequest<'_>,
    ) -> Result<Self, DataError> {
        let (column, errors) = (request.column.map(tidy), request.errors.map(tidy));
        if let Some(column) = column.clone().filter(|column| Some(column) == errors.as_ref()) {
            let (first, second) = ("the column of values", "that of their standard errors");
            return Err(DataError::ConflictingUses { column, first, second });
        }
        let wanted: Vec<String> = column.iter().chain(&errors).cloned().collect();
        let input = TableFile { header: Header::Optional(wanted.clone()), ..input.into() };
        let mut grid = formats::read(input, &|names| roles(names, &wanted, request))?;
        let mut notes = grid.take_notes();
        let Grid { header, columns, store, marks, rows, decided, .. } = grid;

        let (mut kept, mut values, mut error_slot) = (Vec::new(), None, None);
        for (mut column, name) in columns.into_iter().zip(&header) {
            if let Some(spool) = column.spool.take() {
                kept.push((name.clone(), Held::Text(spool)));
            } else if column.role == Role::Numeric {
                let (slot, tiny) = (column.slot, std::mem::take(&mut column.tiny));
                column.finish(&store)?;
                if errors.as_ref() == Some(name) {
                    error_slot = Some(slot);
                } else {
                    values = Some((name.clone(), slot, tiny));
                }
                kept.push((name.clone(), Held::Slot(slot)));
            }
        }
        let (name, values, tiny) =
            values.ok_or_else(|| DataError::NoNumeric(first_few(&header)))?;
        if decided.is_some() {
            notes.push(format!("Read column {name}, the only one with numbers to use."));
        }
        let has_decimal_commas = marks.settled() == Some(b',');
        let mut vector = Self {
            notes,
            columns: kept,
            store,
            name,
            values,
            errors: error_slot,
            has_decimal_commas,
            tiny,
        };
        if vector.ends_with_total()? { Err(DataError::TotalsRow(rows)) } else { Ok(vector) }
    }

    /// One column's sum could be chance, so the row must also be labelled as a total.
    fn ends_with_total(&mut self) -> io::Result<bool> {
        let Some((last, above)) = self.values().split_last() else { return Ok(false) };
        let sum: f64 = above.iter().filter(|value| !value.is_nan()).sum();
        if above.is_empty() || !((sum - last).abs() <= 1e-3 * last.abs()) {
            return Ok(false);
        }
        let labels = self.labels(&[above.len()])?.unwrap_or_default();
        Ok(labels.iter().any(|label| folded(label).contains("total") || folded(label) == "sum"))
    }

    /// The name of the column of values.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values, one for each row.
    pub fn values(&self) -> &[f64] {
        &self.store[self.values]
    }

    /// The place and the natural logarithm of each positive value whose text, such as `1e-400`, is
    /// below the smallest double of full precision. They come in order.
    pub fn tiny_logarithms(&self) -> impl Iterator<Item = (usize, f64)> {
        self.tiny.iter().filter_map(|(place, text)| Some((*place, logarithm(text)?)))
    }

    /// The standard errors, if they were asked for.
    pub fn errors(&self) -> Option<&[f64]> {
        self.errors.map(|slot| &self.store[slot])
    }

    /// The names of the columns that were kept, in the file's order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|(name, _)| name.as_str())
    }

    /// The cells at these `places`, from 0, in the first of the other columns, if there is one.
    ///
    /// # Errors
    /// If its temporary file cannot be read.
    pub fn labels(&mut self, places: &[usize]) -> io::Result<Option<Vec<String>>> {
        let mut others = self.columns.iter_mut().filter_map(|(_, held)| match held {
            Held::Text(spool) => Some(spool),
            Held::Slot(_) => None,
        });
        let Some(spool) = others.next() else { return Ok(None) };
        let mut order: Vec<usize> = (0..places.len()).collect();
        order.sort_by_key(|&index| places[index]);
        let (mut cells, mut labels) = (spool.reader()?, vec![String::new(); places.len()]);
        let (mut next, mut label) = (0, String::new());
        for index in order {
            if let Some(skipped) = places[index].checked_sub(next) {
                (label, next) = (cells.after(skipped)?.to_owned(), places[index] + 1);
            }
            labels[index].clone_from(&label);
        }
        Ok(Some(labels))
    }

    /// Gives `visit` each row in order: its value, and its cells under [`names`](Self::names).
    /// Numbers among the text lose their decimal commas.
    ///
    /// # Errors
    /// If a temporary file cannot be read, or `visit` fails.
    pub fn for_each_row(
        &mut self,
        mut visit: impl FnMut(f64, &[Entry]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut sources = Vec::new();
        for (_, held) in &mut self.columns {
            sources.push(match held {
                Held::Slot(slot) => Ok((*slot == self.values, &self.store[*slot])),
                Held::Text(spool) => Err(spool.reader()?),
            });
        }
        let mut tiny = self.tiny.iter().peekable();
        let mut row = vec![Entry::Number(f64::NAN); sources.len()];
        for (place, &value) in self.store[self.values].iter().enumerate() {
            let spelling = tiny.next_if(|(at, _)| *at == place).map(|(_, text)| text);
            for (entry, source) in row.iter_mut().zip(&mut sources) {
                match source {
                    Ok((is_values, numbers)) => match spelling.filter(|_| *is_values) {
                        Some(text) => entry.set_text(text),
                        None => *entry = Entry::Number(numbers[place]),
                    },
                    Err(cells) => match cells.after(0)? {
                        text if self.has_decimal_commas && number(text.as_bytes()).is_some() => {
                            entry.set_text(&text.replace(',', "."));
                        }
                        text => entry.set_text(text),
                    },
                }
            }
            visit(value, &row)?;
        }
        Ok(())
    }
}

fn roles(
    names: &[String],
    wanted: &[String],
    request: VectorRequest<'_>,
) -> Result<Vec<Role>, DataError> {
    if let Some(absent) = wanted.iter().find(|&name| name.is_empty() || !names.contains(name)) {
        return Err(unknown(absent, names));
    }
    let is_wanted = |name: &str| wanted.iter().any(|wanted| wanted == name);
    let is_open = |position: usize, name: &str| {
        let is_index = name.is_empty() || (position <= 1 && matches!(name, "Unnamed: 0" | "...1"));
        request.column.is_none() && !is_index && !is_wanted(name)
    };
    let open = names.iter().enumerate().filter(|(position, name)| is_open(*position, name)).count();
    let label = names.iter().position(|name| !is_wanted(name));
    assign(names, |position, name| match is_open(position, name) {
        true if open > 1 => Role::Undecided,
        true => Role::Numeric,
        _ if is_wanted(name) => Role::Numeric,
        _ if request.keep_all || label == Some(position) => Role::Carried,
        _ => Role::Excluded,
    })
}
