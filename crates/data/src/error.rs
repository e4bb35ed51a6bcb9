//! What can be wrong with a table.

use std::fmt;

use sparsebound_core::Cancel;

const PLAIN_NUMBER: &str =
    "a plain number (no words, symbols or thousands marks) or a missing value (empty, NA or NaN)";

/// A cell and where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located {
    /// The column's name.
    pub column: String,
    /// The row, from 1, without the header or blank rows.
    pub row: usize,
    /// The cell's text, cut short if it is long.
    pub value: String,
}

impl Located {
    pub(crate) fn new(column: &str, row: usize, value: impl AsRef<[u8]>) -> Self {
        Self { column: column.to_owned(), row, value: excerpt(value.as_ref()) }
    }
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} in column {}, row {}", self.value, self.column, self.row)
    }
}

/// The start of `text`, short enough to quote in a message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into_owned(),
    }
}

/// Why a file gave no data set.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// The first row of a design could as well be data as names.
    #[error("the first row is all numbers, so the file seems to have no header: name its columns")]
    NoHeader,
    /// The input could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A table or matrix too large for the memory that is left.
    #[error(transparent)]
    OverLimit(#[from] crate::OverLimit),
    /// A binary format.
    #[error("this is {0}, which is not supported; save the table as CSV")]
    UnsupportedFormat(&'static str),
    /// A compressed or binary file that its decoder refused.
    #[error("this {format} file is damaged or cut short: {cause}")]
    Damaged {
        /// The format's name.
        format: &'static str,
        /// What the decoder found.
        cause: String,
    },
    /// Arrays that make no table; the reason is given.
    #[error("{0}")]
    UnusableArray(String),
    /// A Parquet column of lists, maps or structs.
    #[error("column {0} holds lists or records, not single values")]
    NestedColumn(String),
    /// A sheet was named, but the file has none.
    #[error("sheet {0} was asked for, but this is not an .xlsx workbook")]
    NotAWorkbook(String),
    /// A sheet that the workbook lacks.
    #[error("there is no sheet named {name}; the sheets are {}", .sheets.join(", "))]
    UnknownSheet {
        /// The name asked for.
        name: String,
        /// The names that there are.
        sheets: Vec<String>,
    },
    /// Each of these sheets could be the table.
    #[error("sheets {} all have the columns asked for; name one, as in book.xlsx#Sheet1", .0.join(", "))]
    SeveralSheets(Vec<String>),
    /// None of these sheets can be the table.
    #[error("none of the sheets {} has the columns asked for; name one, as in book.xlsx#Sheet1", .0.join(", "))]
    NoFittingSheet(Vec<String>),
    /// A spreadsheet's error value, such as `#DIV/0!`.
    #[error("{0} is a spreadsheet error")]
    ErrorCell(Located),
    /// A formula written by a program that does not calculate them.
    #[error(
        "the formula in column {column}, row {row} has no value; open and save the workbook in a \
         spreadsheet program"
    )]
    UncalculatedFormula {
        /// The column's name.
        column: String,
        /// The row, from 1.
        row: usize,
    },
    /// A row of text longer than this many bytes.
    #[error("a row is over the limit of {} MiB; a line end or a quote may be missing", .0 >> 20)]
    LongRow(usize),
    /// Text in another encoding; the place is given.
    #[error("{0} is not text in UTF-8, or UTF-16 with a byte-order mark; save it as CSV UTF-8")]
    Encoding(String),
    /// Nothing but blank rows.
    #[error("the file is empty")]
    Empty,
    /// No line has two cells; the first is given.
    #[error("found no columns separated by commas, semicolons, tabs or |; the file starts {0:?}")]
    NoSeparator(String),
    /// A header alone.
    #[error("there are no rows of data below the header")]
    NoRows,
    /// A row with too few or too many cells.
    #[error("the header has {expected} cells, but row {row} has {found}; it starts {start:?}")]
    RaggedRow {
        /// The row, from 1.
        row: usize,
        /// The number of cells in the header.
        expected: usize,
        /// The number of cells in the row.
        found: usize,
        /// The row's first cell.
        start: String,
    },
    /// A quotation mark, in the given row, that swallows the rows after it.
    #[error("a quotation mark in row {0} is not closed")]
    UnclosedQuote(usize),
    /// Values under a blank cell of the header.
    #[error("the header gives no name for {0}")]
    UnnamedColumn(Located),
    /// Two columns with this name.
    #[error("more than one column is named {0}")]
    DuplicateName(String),
    /// A name that the header lacks.
    #[error("there is no column named {name}; {advice}")]
    UnknownColumn {
        /// The name asked for.
        name: String,
        /// The nearest name, or else the names that there are.
        advice: String,
    },
    /// No column was named, and at least these two have numbers.
    #[error("columns {} and {} both have numbers", .0[0], .0[1])]
    SeveralNumeric([String; 2]),
    /// No column was named, and none of these has a number.
    #[error("none of the columns has a plain number; they are {0}")]
    NoNumeric(String),
    /// A first row, which is given, that may or may not be a header.
    #[error("the first row, {0}, could be a header or data")]
    DoubtfulHeader(String),
    /// One column was given two uses that exclude each other.
    #[error("{column} is {first}, so it cannot also be {second}")]
    ConflictingUses {
        /// The column's name.
        column: String,
        /// One use, in words.
        first: &'static str,
        /// The other.
        second: &'static str,
    },
    /// A column that was forced in, but is a row label, constant text or empty.
    #[error("{0} cannot be forced in: it is empty, constant text or a row label")]
    ForcedSetAside(String),
    /// A weight below zero.
    #[error("a weight cannot be negative, but there is {0}")]
    NegativeWeight(Located),
    /// No row has a positive weight in this column.
    #[error("every weight in column {0} is zero")]
    NoWeight(String),
    /// A square or product that a double cannot hold.
    #[error("the product {0} is beyond the range of a double: change the unit of its columns")]
    ProductScale(String),
    /// A level that the model was not fitted on, and some that it was.
    #[error("{0} is a level that the model has not seen; it knows {1}")]
    UnseenLevel(Located, String),
    /// A word in the response.
    #[error("the response must be numeric, but {0} is not {PLAIN_NUMBER}")]
    TextResponse(Located),
    /// A word among numbers, or a number with a unit or symbol.
    #[error("{0} is not {PLAIN_NUMBER}")]
    NotANumber(Located),
    /// A number among words.
    #[error("{0} is a number in a column of text")]
    NumberAmongText(Located),
    /// Levels that are probably one, typed in two ways.
    #[error("{0} looks like another spelling of {1}")]
    SimilarLevels(Located, Located),
    /// Both a point and a comma in numbers.
    #[error("numbers have both points ({0}) and commas ({1}); use one, with no thousands marks")]
    MixedDecimalMarks(Located, Located),
    /// Nothing in the file tells whether the mark separates decimals or thousands.
    #[error(
        "{0} is ambiguous: save it with commas between cells, decimal points and no thousands marks"
    )]
    AmbiguousNumber(Located),
    /// An infinity, or a number too large for a double.
    #[error("non-finite value {0}")]
    NonFinite(Located),
    /// A missing value, when dropping rows was not asked for.
    #[error("missing value in column {column}, row {row} (incomplete rows: {incomplete})")]
    Missing {
        /// The column of the first missing cell.
        column: String,
        /// Its row, from 1.
        row: usize,
        /// How many rows have a missing cell.
        incomplete: usize,
    },
    /// Dropping incomplete rows left none; the column that lacks most is given.
    #[error("every row has a missing value; column {0} has the most")]
    NoCompleteRows(String),
    /// The last row, whose number is given, adds up the others.
    #[error("row {0}, the last, holds the totals of the rows above it; delete it")]
    TotalsRow(usize),
    /// A factor too wide to expand.
    #[error("column {column} has {levels} levels, and a factor may have at most {limit}")]
    TooManyLevels {
        /// The column's name.
        column: String,
        /// Its number of levels.
        levels: usize,
        /// The most that a factor may have.
        limit: usize,
    },
    /// The matrix, with these numbers of rows and columns, could not be allocated.
    #[error("a matrix of {0} rows and {1} columns does not fit in memory")]
    TooLarge(usize, usize),
    /// The work was cancelled.
    #[error("interrupted while the data were being prepared")]
    Interrupted,
}

pub(crate) fn proceed(cancel: &Cancel) -> Result<(), DataError> {
    if cancel.is_cancelled() { Err(DataError::Interrupted) } else { Ok(()) }
}

impl From<csv::Error> for DataError {
    fn from(error: csv::Error) -> Self {
        Self::Io(error.into())
    }
}
