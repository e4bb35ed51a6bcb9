//! One column: gathering its cells, then deciding what kind of variable they make.

use std::collections::TryReserveError;

use crate::cell::{is_missing, number};
use crate::decimal::DecimalMarks;
use crate::levels::{Dictionary, Level, amount, similar_pair};
use crate::schema::Role;
use crate::{DataError, Located};

/// A column that takes part in the regression.
pub(crate) struct Variable {
    pub(crate) name: String,
    /// Numbers, or for a factor indices into `levels`. NaN is a missing value.
    pub(crate) values: Vec<f64>,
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
    name: String,
    role: Role,
    values: Vec<f64>,
    numbers: usize,
    words: usize,
    first_number: Option<Box<Located>>,
    dictionary: Dictionary,
}

impl Column {
    pub(crate) fn new(name: String, role: Role) -> Self {
        let (values, dictionary) = Default::default();
        Self { name, role, values, numbers: 0, words: 0, first_number: None, dictionary }
    }

    #[inline]
    pub(crate) fn push(
        &mut self,
        cell: &[u8],
        row: usize,
        marks: &mut DecimalMarks,
    ) -> Result<(), DataError> {
        // Nearly every cell of a large file is an ordinary number below other numbers.
        if self.numbers > 0
            && let Ok(value) = fast_float2::parse::<f64, _>(cell)
            && value.is_finite()
        {
            marks.see_plain(cell, &self.name, row);
            self.numbers += 1;
            self.values.push(value);
            return Ok(());
        }
        self.push_any(cell, row, marks)
    }

    /// Adds a number that the file stores as one. NaN is a missing value.
    #[cfg(any(feature = "numpy", feature = "parquet", feature = "xlsx"))]
    #[inline]
    pub(crate) fn push_number(&mut self, value: f64, row: usize) -> Result<(), DataError> {
        if self.has_numbers() && value.is_finite() {
            self.extend(std::iter::once(value));
        } else if !self.is_ignored() {
            // Its point is no evidence about the marks in numbers that are stored as text.
            self.push_any(value.to_string().as_bytes(), row, &mut DecimalMarks::default())?;
        }
        Ok(())
    }

    /// Adds finite numbers below others.
    #[inline]
    pub(crate) fn extend(&mut self, numbers: impl ExactSizeIterator<Item = f64>) {
        self.numbers += numbers.len();
        self.values.extend(numbers);
    }

    pub(crate) fn has_numbers(&self) -> bool {
        self.numbers > 0
    }

    /// Whether its cells are dropped unseen.
    pub(crate) fn is_ignored(&self) -> bool {
        matches!(self.role, Role::RowNames | Role::Excluded)
    }

    /// The memory that a further row is likely to take.
    pub(crate) fn bytes_per_row(&self) -> f64 {
        /// A word and its entry in a hash table that is about to double.
        const BYTES_PER_WORD: f64 = 200.0;
        let new_words = self.dictionary.len() as f64 / self.values.len().max(1000) as f64;
        size_of::<f64>() as f64 + new_words * BYTES_PER_WORD
    }

    /// Makes room for `rows` in all.
    pub(crate) fn reserve(&mut self, rows: usize) -> Result<(), TryReserveError> {
        self.values.try_reserve_exact(rows.saturating_sub(self.values.len()))
    }

    fn push_any(
        &mut self,
        cell: &[u8],
        row: usize,
        marks: &mut DecimalMarks,
    ) -> Result<(), DataError> {
        let here = || Located::new(&self.name, row, cell);
        let value = match self.role {
            Role::Unnamed if !cell.is_empty() => return Err(DataError::UnnamedColumn(here())),
            Role::Unnamed | Role::RowNames | Role::Excluded => return Ok(()),
            Role::Verbatim => None,
            _ if is_missing(cell) => Some(f64::NAN),
            Role::Factor | Role::Labels => None,
            Role::Response => Some(number(cell).ok_or_else(|| DataError::TextResponse(here()))?),
            Role::Numeric => Some(number(cell).ok_or_else(|| DataError::NotANumber(here()))?),
            Role::Candidate => number(cell),
        };
        match value {
            Some(value) if value.is_infinite() => return Err(DataError::NonFinite(here())),
            Some(value) if value.is_nan() => self.values.push(value),
            Some(value) => {
                marks.see(cell, &self.name, row);
                self.first_number.get_or_insert_with(|| Box::new(here()));
                self.numbers += 1;
                self.values.push(value);
            }
            None => {
                let word = str::from_utf8(cell);
                let word = word.map_err(|_| DataError::Encoding(here().to_string()))?;
                self.words += 1;
                self.values.push(self.dictionary.code(word, row) as f64);
            }
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Verdict, DataError> {
        let Self { name, role, values, numbers, words, first_number, dictionary } = self;
        let variable = Variable { name, values, levels: dictionary.into_levels() };
        Ok(match role {
            Role::Unnamed | Role::Excluded => Verdict::Ignored,
            Role::RowNames => {
                Verdict::SetAside("The unnamed first column was set aside as a row label.".into())
            }
            Role::Response | Role::Numeric | Role::Labels | Role::Verbatim => {
                Verdict::Used(variable)
            }
            _ if numbers + words == 0 => {
                Verdict::SetAside(format!("{} has no values, and was set aside.", variable.name))
            }
            Role::Candidate if words > 0 => judge_text(variable, words, numbers, first_number)?,
            Role::Candidate | Role::Factor => Verdict::Used(variable),
        })
    }
}

/// Decides about a column with words in it that the user did not name as a factor.
fn judge_text(
    variable: Variable,
    words: usize,
    numbers: usize,
    first_number: Option<Box<Located>>,
) -> Result<Verdict, DataError> {
    let Variable { name, levels, .. } = &variable;
    let locate = |level: &Level| Located::new(name, level.first_row, &level.text);
    if let Some(level) = amount(levels) {
        return Err(DataError::NotANumber(locate(level)));
    }
    // A few identifiers, such as 1e10, happen to read as numbers.
    if 2 * levels.len() > words + numbers && 10 * numbers < words {
        return Ok(Verdict::SetAside(format!(
            "{name} was set aside as a row label: it is text, with {} different values in {} rows.",
            levels.len(),
            variable.values.len(),
        )));
    }
    match (first_number, similar_pair(levels)) {
        (Some(_), _) if numbers >= words => Err(DataError::NotANumber(locate(&levels[0]))),
        (Some(number), _) => Err(DataError::NumberAmongText(*number)),
        (None, Some((one, other))) => Err(DataError::SimilarLevels(locate(one), locate(other))),
        (None, None) => Ok(Verdict::Used(variable)),
    }
}
