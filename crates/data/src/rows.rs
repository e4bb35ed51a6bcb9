//! Which of a table's rows are used.

use std::iter;

use crate::column::Variable;
use crate::error::proceed;
use crate::schema::tidy;
use crate::store::all_finite;
use crate::table::Table;
use crate::{DataError, Located};

impl Table {
    fn position(&self, name: &str) -> Option<usize> {
        let name = tidy(name);
        self.variables.iter().position(|variable| variable.name == name)
    }

    /// Takes out the variable with this name, and a copy of its values.
    pub(crate) fn take(&mut self, name: &str) -> Option<(Variable, Vec<f64>)> {
        let variable = self.variables.remove(self.position(name)?);
        let values = self.store[variable.slot].to_vec();
        Some((variable, values))
    }

    /// Drops the rows of weight zero and, if allowed, the incomplete ones. Returns which remain.
    pub(crate) fn keep_usable_rows(
        &mut self,
        weights: Option<&str>,
        may_drop: bool,
    ) -> Result<Vec<bool>, DataError> {
        let rows = self.rows;
        let mut keep = vec![true; rows];
        if let Some(position) = weights.and_then(|name| self.position(name)) {
            let Variable { name, slot, .. } = &self.variables[position];
            keep = weighted_rows(name, &self.store[*slot])?;
        }
        let weighted = count(&keep);
        let mut first_missing: Option<(usize, &String)> = None;
        for Variable { name, slot, .. } in &self.variables {
            proceed(&self.cancel)?;
            let values = &self.store[*slot];
            if all_finite(values) {
                continue;
            }
            for (row, _) in values.iter().enumerate().filter(|(_, value)| value.is_nan()) {
                if std::mem::take(&mut keep[row]) && first_missing.is_none_or(|(r, _)| row < r) {
                    first_missing = Some((row, name));
                }
            }
        }
        let incomplete = weighted - count(&keep);
        if let Some((row, column)) = first_missing {
            if !may_drop {
                return Err(DataError::Missing {
                    column: column.clone(),
                    row: row + 1,
                    incomplete,
                });
            }
            if incomplete == weighted {
                let missing =
                    |v: &&Variable| self.store[v.slot].iter().filter(|x| x.is_nan()).count();
                let emptiest =
                    self.variables.iter().max_by_key(missing).map_or(column, |v| &v.name);
                return Err(DataError::NoCompleteRows(emptiest.clone()));
            }
            self.notes.push(format!("{incomplete} of {rows} rows dropped for missing values."));
        }
        if weighted < rows {
            self.notes
                .push(format!("{} of {rows} rows dropped for a weight of 0.", rows - weighted));
        }
        self.rows = weighted - incomplete;
        if self.rows < rows {
            self.store.keep_rows(&keep, self.rows, &self.cancel)?;
        }
        Ok(keep)
    }
}

fn count(keep: &[bool]) -> usize {
    keep.iter().filter(|&&kept| kept).count()
}

fn weighted_rows(name: &str, values: &[f64]) -> Result<Vec<bool>, DataError> {
    if let Some((row, weight)) = iter::zip(1.., values).find(|&(_, &weight)| weight < 0.0) {
        return Err(DataError::NegativeWeight(Located::new(name, row, format!("{weight:?}"))));
    }
    let keep: Vec<bool> = values.iter().map(|&weight| weight != 0.0).collect();
    if keep.contains(&true) { Ok(keep) } else { Err(DataError::NoWeight(name.to_owned())) }
}
