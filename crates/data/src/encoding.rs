//! How the columns of a matrix are made from those of a file.

use std::collections::HashSet;
use std::iter;

use serde::{Deserialize, Serialize};

use crate::DataError;
use crate::products::product_name;
use crate::schema::tidy;

/// The recipe for each column of a design matrix, which builds the same columns from new data.
///
/// A column is a product of parts, and a part is a numeric input or the indicator of one level.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Encoding {
    pub(crate) inputs: Vec<Input>,
    pub(crate) columns: Vec<Recipe>,
}

/// A column of the file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Input {
    pub(crate) name: String,
    /// Empty unless this is a factor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) levels: Vec<String>,
}

/// A column of the matrix.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub(crate) name: String,
    pub(crate) parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub(crate) input: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) level: Option<usize>,
}

#[derive(Deserialize)]
struct Unchecked {
    inputs: Vec<Input>,
    columns: Vec<Recipe>,
}

impl Part {
    /// The part's value where its input is `value`: a number, or the index of a level.
    pub(crate) fn of(self, value: f64) -> f64 {
        self.level.map_or(value, |level| f64::from(value == level as f64))
    }
}

impl Encoding {
    /// The name of each column of the matrix.
    pub fn column_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// The name of each column of a table that the matrix is made from.
    pub fn input_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.inputs.iter().map(|input| input.name.as_str())
    }

    /// The places among `names` of the columns that the matrix is made from.
    pub fn inputs_among(&self, names: &[impl AsRef<str>]) -> Vec<usize> {
        let wanted: HashSet<&str> = self.input_names().collect();
        (0..names.len()).filter(|&place| wanted.contains(&*tidy(names[place].as_ref()))).collect()
    }

    /// The same recipe, for a table in which the inputs have these names.
    ///
    /// # Errors
    /// If two of them are the same.
    ///
    /// # Panics
    /// Unless there is one name for each input.
    pub fn with_input_names(mut self, names: &[String]) -> Result<Self, DataError> {
        assert_eq!(names.len(), self.inputs.len(), "each input needs one name");
        let mut seen = HashSet::new();
        for (input, name) in iter::zip(&mut self.inputs, names) {
            input.name = tidy(name);
            if !seen.insert(&input.name) {
                return Err(DataError::DuplicateName(name.clone()));
            }
        }
        for Recipe { name, parts } in &mut self.columns {
            let part_names = parts.iter().map(|&Part { input, level }| {
                let Input { name, levels } = &self.inputs[input];
                level.map_or(name.clone(), |level| format!("{name}={}", levels[level]))
            });
            *name = part_names.reduce(|a, b| product_name(&a, &b)).unwrap_or_default();
        }
        Ok(self)
    }

    /// For each of `rows`, `intercept` plus the given columns, each times its coefficient.
    pub(crate) fn combine<'a, E>(
        &self,
        (rows, intercept): (usize, f64),
        coefficients: impl IntoIterator<Item = (usize, f64)>,
        input: impl Fn(usize) -> Result<&'a [f64], E>,
    ) -> Result<Vec<f64>, E> {
        let (mut sums, mut products) = (vec![intercept; rows], Vec::new());
        for (column, coefficient) in coefficients {
            let values = match &self.columns[column].parts[..] {
                &[Part { input: only, level: None }] => input(only)?,
                parts => {
                    products.clear();
                    products.resize(rows, 1.0);
                    for part in parts {
                        let values = input(part.input)?;
                        iter::zip(&mut products, values).for_each(|(p, &x)| *p *= part.of(x));
                    }
                    &products
                }
            };
            iter::zip(&mut sums, values).for_each(|(sum, value)| *sum += coefficient * value);
        }
        Ok(sums)
    }

    /// The encoding of the given columns alone, which asks a file for no more than they need.
    ///
    /// # Panics
    /// If there is no such column.
    #[must_use]
    pub fn restricted_to(&self, columns: impl IntoIterator<Item = usize>) -> Self {
        let mut columns: Vec<Recipe> =
            columns.into_iter().map(|j| self.columns[j].clone()).collect();
        let (mut inputs, mut places) = (Vec::new(), vec![None; self.inputs.len()]);
        for part in columns.iter_mut().flat_map(|column| &mut column.parts) {
            part.input = *places[part.input].get_or_insert_with(|| {
                inputs.push(self.inputs[part.input].clone());
                inputs.len() - 1
            });
        }
        Self { inputs, columns }
    }
}

impl TryFrom<Unchecked> for Encoding {
    type Error = String;

    fn try_from(Unchecked { inputs, columns }: Unchecked) -> Result<Self, String> {
        let mut names = HashSet::new();
        if let Some(input) = inputs.iter().find(|i| i.name.is_empty() || !names.insert(&i.name)) {
            return Err(format!("the input name {:?} is empty or repeated", input.name));
        }
        let exists = |part: &Part| {
            inputs.get(part.input).is_some_and(|Input { levels, .. }| {
                part.level.map_or(levels.is_empty(), |level| level < levels.len())
            })
        };
        match columns.iter().find(|c| c.parts.is_empty() || !c.parts.iter().all(exists)) {
            Some(column) => Err(format!("the column {} lacks an input or a level", column.name)),
            None => Ok(Self { inputs, columns }),
        }
    }
}
