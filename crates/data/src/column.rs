//! One column: gathering its cells, then deciding what kind of variable they make.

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
            Role::Response | Role::Numeric | Role::Labels => Verdict::Used(variable),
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
