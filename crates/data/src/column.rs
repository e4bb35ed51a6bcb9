//! One column: reading its cells, then deciding what kind of variable they make.

use crate::cell::{is_missing, is_ordinary, number, number_or_truth};
use crate::decimal::DecimalMarks;
use crate::levels::{Dictionary, Level, amount, similar_pair};
use crate::schema::Role;
use crate::spool::Spool;
use crate::store::Store;
use crate::{DataError, Located};

/// A column that takes part in the regression.
pub(crate) struct Variable {
    pub(crate) name: String,
    /// Where its values are stored: numbers, or for a factor indices into `levels`. NaN is missing.
    pub(crate) slot: usize,
    /// Empty unless this is a factor.
    pub(crate) levels: Vec<Level>,
}

pub(crate) enum Verdict {
    Used(Variable),
    /// Left out, with a note that says why.
    SetAside(String),
    Ignored,
}

/// A column being read.
pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) role: Role,
    /// Where its values are stored, unless it is ignored.
    pub(crate) slot: usize,
    words: usize,
    first_number: Option<Box<Located>>,
    /// A truth value where a number is needed, which is a stray word if there are numbers too.
    first_truth: Option<Box<Located>>,
    dictionary: Dictionary,
    /// Its cells, if they are carried and not stored.
    pub(crate) spool: Option<Box<Spool>>,
    /// In a numeric column, the place and text of each number that may be too small for a double.
    pub(crate) tiny: Vec<(usize, String)>,
}

impl Column {
    pub(crate) fn new(name: String, role: Role, slot: usize) -> Self {
        let dictionary = Dictionary::default();
        Self {
            name,
            role,
            slot,
            words: 0,
            first_number: None,
            first_truth: None,
            dictionary,
            spool: matches!(role, Role::Carried | Role::Undecided).then(Box::default),
            tiny: Vec::new(),
        }
    }

    /// The value to store for `cell`.
    #[inline]
    pub(crate) fn read(
        &mut self,
        cell: &[u8],
        row: usize,
        marks: &mut DecimalMarks,
    ) -> Result<f64, DataError> {
        // Nearly every cell of a large file is an ordinary number below other numbers.
        if self.has_numbers()
            && let Ok(value) = fast_float2::parse::<f64, _>(cell)
            && is_ordinary(value, cell)
        {
            marks.see_plain(cell, &self.name, row);
            return Ok(value);
        }
        self.read_any(cell, row, marks)
    }

    /// The value to store for a number that the file holds as one. NaN is a missing value.
    #[inline]
    pub(crate) fn read_number(&mut self, value: f64, row: usize) -> Result<f64, DataError> {
        if self.has_numbers() && value.is_finite() {
            return Ok(value);
        }
        // Its point is no evidence about the marks in numbers that are held as text.
        self.read_any(value.to_string().as_bytes(), row, &mut DecimalMarks::default())
    }

    /// Whether it has had a number. If so, any finite number can be stored as it is.
    pub(crate) fn has_numbers(&self) -> bool {
        self.first_number.is_some()
    }

    /// Whether its cells are dropped unseen.
    pub(crate) fn is_ignored(&self) -> bool {
        matches!(self.role, Role::RowNames | Role::Excluded)
    }

    pub(crate) fn distinct_words(&self) -> usize {
        self.dictionary.len()
    }

    fn read_any(
        &mut self,
        cell: &[u8],
        row: usize,
        marks: &mut DecimalMarks,
    ) -> Result<f64, DataError> {
        let here = || Located::new(&self.name, row, cell);
        let value = match self.role {
            Role::Unnamed if !cell.is_empty() => return Err(DataError::UnnamedColumn(here())),
            Role::Unnamed | Role::RowNames | Role::Excluded => Some(f64::NAN),
            Role::Carried | Role::Undecided => Some(f64::NAN),
            Role::Verbatim => None,
            _ if is_missing(cell) => Some(f64::NAN),
            Role::Factor | Role::Labels => None,
            Role::Response => {
                Some(number_or_truth(cell).ok_or_else(|| DataError::TextResponse(here()))?)
            }
            Role::Numeric => {
                Some(number_or_truth(cell).ok_or_else(|| DataError::NotANumber(here()))?)
            }
            Role::Candidate => number(cell),
        };
        if let Some(value) = value.filter(|value| value.is_finite() && number(cell).is_none()) {
            self.first_truth.get_or_insert_with(|| Box::new(here()));
            return Ok(value);
        }
        match value {
            Some(value) if value.is_infinite() => Err(DataError::NonFinite(here())),
            Some(value) if value.is_nan() => Ok(value),
            Some(value) => {
                marks.see(cell, &self.name, row);
                if self.role == Role::Numeric && !is_ordinary(value, cell) {
                    self.tiny.push((row - 1, String::from_utf8_lossy(cell).replace(',', ".")));
                }
                self.first_number.get_or_insert_with(|| Box::new(here()));
                Ok(value)
            }
            None => {
                let word = str::from_utf8(cell);
                let word = word.map_err(|_| DataError::Encoding(here().to_string()))?;
                self.words += 1;
                Ok(self.dictionary.code(word, row) as f64)
            }
        }
    }

    pub(crate) fn finish(self, store: &Store) -> Result<Verdict, DataError> {
        let Self { name, role, slot, words, first_number, first_truth, dictionary, .. } = self;
        if let Some(cell) = first_truth.filter(|_| first_number.is_some()) {
            return Err(DataError::NotANumber(*cell));
        }
        let variable = Variable { name, slot, levels: dictionary.into_levels() };
        Ok(match role {
            Role::Unnamed | Role::Excluded | Role::Carried | Role::Undecided => Verdict::Ignored,
            Role::RowNames => Verdict::SetAside(match variable.name.as_str() {
                "1" => "The unnamed first column was set aside as a row label.".into(),
                name => format!("{name} was set aside as a row label."),
            }),
            Role::Response | Role::Numeric | Role::Labels | Role::Verbatim => {
                Verdict::Used(variable)
            }
            _ if first_number.is_none() && words == 0 => {
                Verdict::SetAside(format!("{} has no values, and was set aside.", variable.name))
            }
            Role::Candidate if words > 0 => {
                judge_text(variable, &store[slot], words, first_number)?
            }
            Role::Candidate | Role::Factor => Verdict::Used(variable),
        })
    }
}

/// Decides about a column with words in it that the user did not name as a factor.
fn judge_text(
    variable: Variable,
    values: &[f64],
    words: usize,
    first_number: Option<Box<Located>>,
) -> Result<Verdict, DataError> {
    let Variable { name, levels, .. } = &variable;
    let (rows, filled) = (values.len(), values.iter().filter(|value| !value.is_nan()).count());
    let numbers = filled - words;
    let locate = |level: &Level| Located::new(name, level.first_row, &level.text);
    if let Some(level) = amount(levels) {
        return Err(DataError::NotANumber(locate(level)));
    }
    // A few identifiers, such as 1e10, happen to read as numbers.
    if 2 * levels.len() > filled && 10 * numbers < words {
        let why = if 2 * filled < rows {
            format!("as remarks: it has text in only {filled} of {rows} rows")
        } else {
            let count = levels.len();
            format!("as a row label: it is text, with {count} different values in {rows} rows")
        };
        return Ok(Verdict::SetAside(format!("{name} was set aside {why}.")));
    }
    match (first_number, similar_pair(levels)) {
        (Some(_), _) if numbers >= words => Err(DataError::NotANumber(locate(&levels[0]))),
        (Some(number), _) => Err(DataError::NumberAmongText(*number)),
        (None, Some((one, other))) => Err(DataError::SimilarLevels(locate(one), locate(other))),
        (None, None) => Ok(Verdict::Used(variable)),
    }
}
