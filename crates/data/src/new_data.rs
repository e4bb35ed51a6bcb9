//! Another file, read as a model's own data were.

use std::collections::{HashMap, HashSet};
use std::iter;

use sparsebound_core::Cancel;

use crate::cell::number_or_truth;
use crate::column::Variable;
use crate::encoding::Input;
use crate::error::proceed;
use crate::schema::{Role, assign, first_few, tidy, unknown};
use crate::store::{Store, all_finite};
use crate::table::Table;
use crate::{DataError, Encoding, Frame, Located, TableFile};

/// What to read from new data besides the inputs of an [`Encoding`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading<'a> {
    /// The column of true values, which must then be there.
    pub response: Option<&'a str>,
    /// The column of weights, if the file has it. Rows of weight zero are dropped.
    pub weights: Option<&'a str>,
    /// Whether to drop the rows with a missing value, which is otherwise an error.
    pub drop_missing: bool,
}

/// Rows to apply a model to. Columns are matched by name, and all others are ignored.
#[derive(Clone, Debug, PartialEq)]
pub struct NewData {
    /// Whether each row of the file is used.
    pub used: Vec<bool>,
    /// The response in the rows used, if it was asked for.
    pub y: Option<Vec<f64>>,
    /// The weights of the rows used.
    pub weights: Option<Vec<f64>>,
    /// What was skipped or dropped, in sentences.
    pub notes: Vec<String>,
    encoding: Encoding,
    store: Store,
    /// The slot of each input, or its first unseen level, which matters only if it is used.
    inputs: Vec<Result<usize, Located>>,
}

impl NewData {
    /// Reads the inputs of `encoding` from a file.
    ///
    /// # Errors
    /// If a column is absent, or a cell is missing or cannot be read without guessing.
    pub fn read<'a>(
        input: impl Into<TableFile<'a>>,
        encoding: &Encoding,
        reading: Reading<'_>,
    ) -> Result<Self, DataError> {
        let table = Table::read(input.into(), &|names| roles(names, encoding, reading))?;
        Self::new(table, encoding, reading)
    }

    /// As [`read`](Self::read), for columns in memory.
    ///
    /// # Errors
    /// As for `read`, and if `cancel` is set.
    pub fn from_frame(
        frame: Frame,
        encoding: &Encoding,
        reading: Reading<'_>,
        cancel: &Cancel,
    ) -> Result<Self, DataError> {
        let roles = roles(frame.names(), encoding, reading)?;
        Self::new(frame.into_table(roles, cancel)?, encoding, reading)
    }

    fn new(mut table: Table, encoding: &Encoding, reading: Reading<'_>) -> Result<Self, DataError> {
        let used = table.keep_usable_rows(reading.weights, reading.drop_missing)?;

        let mut variables: HashMap<String, Variable> =
            table.variables.into_iter().map(|variable| (variable.name.clone(), variable)).collect();
        let inputs = encoding.inputs.iter().map(|input| {
            let variable = variables.remove(&input.name).expect("every input has a role");
            let slot = variable.slot;
            recode(&mut table.store[slot], variable, input, &used).map(|()| slot)
        });
        let inputs = inputs.collect();
        let take =
            |name: Option<&str>| Some(table.store[variables.get(&tidy(name?))?.slot].to_vec());
        let (y, weights) = (take(reading.response), take(reading.weights));
        let (encoding, store, notes) = (encoding.clone(), table.store, table.notes);
        Ok(Self { used, y, weights, notes, encoding, store, inputs })
    }

    /// The encoding that the data were read for.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// For each row used, `intercept` plus the given columns, each times its coefficient.
    ///
    /// # Errors
    /// If one of those columns comes from a factor with a level that the encoding lacks.
    ///
    /// # Panics
    /// If the encoding has no such column.
    pub fn combine(
        &self,
        intercept: f64,
        coefficients: impl IntoIterator<Item = (usize, f64)>,
    ) -> Result<Vec<f64>, DataError> {
        let input = |input: usize| match &self.inputs[input] {
            Ok(slot) => Ok(&self.store[*slot]),
            Err(cell) => {
                let known = first_few(&self.encoding.inputs[input].levels);
                Err(DataError::UnseenLevel(cell.clone(), known))
            }
        };
        self.encoding.combine((self.store.height(), intercept), coefficients, input)
    }
}

impl Frame<'_> {
    /// As [`NewData::combine`], reading the columns where they are. `None` unless every input of
    /// `encoding` is a column of numbers and every result is finite: [`NewData`] deals with the rest.
    ///
    /// # Panics
    /// If the encoding has no such column.
    pub fn combine(
        &self,
        encoding: &Encoding,
        intercept: f64,
        coefficients: impl IntoIterator<Item = (usize, f64)>,
        cancel: &Cancel,
    ) -> Option<Vec<f64>> {
        let mut places = HashMap::new();
        for (place, name) in self.names.iter().enumerate() {
            places.entry(name).and_modify(|repeated| *repeated = None).or_insert(Some(place));
        }
        let numbers = |input: &Input| {
            self.numbers((*places.get(&input.name)?)?).filter(|_| input.levels.is_empty())
        };
        let inputs: Vec<&[f64]> = encoding.inputs.iter().map(numbers).collect::<Option<_>>()?;
        let input = |input: usize| proceed(cancel).map(|()| inputs[input]);
        let sums = encoding.combine((self.matrix.nrows(), intercept), coefficients, input).ok();
        // A value that is missing or infinite leaves its row so, whatever its coefficient.
        sums.filter(|sums| all_finite(sums))
    }
}

fn roles(
    names: &[String],
    encoding: &Encoding,
    reading: Reading<'_>,
) -> Result<Vec<Role>, DataError> {
    let role = |input: &Input| if input.levels.is_empty() { Role::Numeric } else { Role::Labels };
    let inputs = encoding.inputs.iter().map(|input| (input.name.clone(), role(input)));
    let required: Vec<_> =
        inputs.chain(reading.response.map(|y| (tidy(y), Role::Response))).collect();
    let present: HashSet<&String> = names.iter().collect();
    if let Some((absent, _)) = required.iter().find(|(name, _)| !present.contains(name)) {
        return Err(unknown(absent, names));
    }
    let weights = reading.weights.map(|name| (tidy(name), Role::Numeric));
    let wanted: HashMap<String, Role> = weights.into_iter().chain(required).collect();
    assign(names, |_, name| wanted.get(name).copied().unwrap_or(Role::Excluded))
}

/// Numbers a factor's levels as `input` does.
fn recode(
    values: &mut [f64],
    variable: Variable,
    input: &Input,
    used: &[bool],
) -> Result<(), Located> {
    let Variable { name, levels, .. } = variable;
    if input.levels.is_empty() {
        return Ok(());
    }
    let by_text: HashMap<&String, usize> = iter::zip(&input.levels, 0..).collect();
    // Another program may have saved the level 1 as 1.0, or True as TRUE or 1.
    let value = |text: &String| number_or_truth(text.as_bytes()).map(f64::to_bits);
    let mut by_value = HashMap::new();
    for (place, bits) in input.levels.iter().enumerate().filter_map(|(i, l)| Some((i, value(l)?))) {
        by_value.entry(bits).and_modify(|ambiguous| *ambiguous = None).or_insert(Some(place));
    }
    let place =
        |text: &String| by_text.get(text).copied().or_else(|| *by_value.get(&value(text)?)?);
    let places: Vec<Option<usize>> = levels.iter().map(|level| place(&level.text)).collect();
    let rows = iter::zip(1.., used).filter(|&(_, &used)| used);
    for (code, (row, _)) in iter::zip(values, rows) {
        let level = *code as usize;
        *code = places[level].ok_or_else(|| Located::new(&name, row, &levels[level].text))? as f64;
    }
    Ok(())
}
