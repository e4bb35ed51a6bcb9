//! Squares and interactions, as plain products of the columns in their own units.

use std::collections::HashSet;
use std::iter;

use crate::design::Design;
use crate::encoding::Recipe;
use crate::error::proceed;
use crate::schema::tidy;
use crate::{DataError, Schema, Terms};

/// The most columns that `schema` adds to terms of these widths.
pub(crate) fn added_columns(widths: &[usize], schema: &Schema) -> usize {
    let (mut before, mut pairs) = (0_usize, 0_usize);
    for &width in widths {
        pairs = pairs.saturating_add(before.saturating_mul(width));
        before += width;
    }
    let squares = widths.len() * usize::from(schema.squares);
    squares.saturating_add(pairs * usize::from(schema.interactions))
}

impl Design {
    /// Appends the squares and then the interactions of the terms so far. Returns the names of
    /// those that were excluded.
    pub(crate) fn add_products(
        &mut self,
        schema: &Schema,
        notes: &mut Vec<String>,
    ) -> Result<Vec<String>, DataError> {
        if !schema.squares && !schema.interactions {
            return Ok(Vec::new());
        }
        let mains = self.terms();
        // Times a constant, a column is itself; and with two values, its square is a line in it.
        let variety = |term: usize| self.variety(mains.columns(term).start, schema.intercept);
        let varying: Vec<usize> = (0..mains.len())
            .filter(|&term| self.variety(mains.columns(term).start, true) > 1)
            .collect();
        let squared: Vec<usize> =
            varying.iter().copied().filter(|&term| schema.squares && variety(term) > 2).collect();
        let pairs = (0..varying.len())
            .filter(|_| schema.interactions)
            .flat_map(|i| iter::zip(iter::repeat(varying[i]), varying[i + 1..].iter().copied()));
        let unwanted: HashSet<String> = schema.exclude.iter().map(|name| tidy(name)).collect();
        let mut excluded = Vec::new();
        for (a, b) in iter::zip(squared.clone(), squared).chain(pairs) {
            let name = product_name(&self.term_names[a], &self.term_names[b]);
            if unwanted.contains(&name) {
                excluded.push(name);
            } else {
                self.add_product(name, &mains, a, b)?;
            }
        }
        let (mains, added) = (mains.len(), self.widths.len() - mains.len());
        notes.push(format!(
            "Products of the columns as they stand, not centred, add {added} terms to the {mains}. \
             One may be selected without its parts."
        ));
        Ok(excluded)
    }

    fn column(&self, column: usize) -> &[f64] {
        &self.entries[column * self.rows..][..self.rows]
    }

    /// The number of different values in a column, up to 3. Without an intercept, 0 is always one.
    fn variety(&self, column: usize, intercept: bool) -> usize {
        let mut seen = if intercept { Vec::new() } else { vec![0.0] };
        for value in self.column(column) {
            if !seen.contains(value) {
                seen.push(*value);
                if seen.len() == 3 {
                    break;
                }
            }
        }
        seen.len()
    }

    fn add_product(
        &mut self,
        name: String,
        mains: &Terms,
        a: usize,
        b: usize,
    ) -> Result<(), DataError> {
        let before = self.encoding.columns.len();
        for (i, j) in mains.columns(a).flat_map(|i| mains.columns(b).map(move |j| (i, j))) {
            proceed(&self.cancel)?;
            let pairs = || iter::zip(self.column(i), self.column(j));
            // Two levels may never occur together.
            if pairs().all(|(&u, &v)| u == 0.0 || v == 0.0) {
                continue;
            }
            let product: Vec<f64> = pairs().map(|(u, v)| u * v).collect();
            let largest = product.iter().fold(0.0_f64, |largest, value| largest.max(value.abs()));
            if !(f64::MIN_POSITIVE / f64::EPSILON..=f64::MAX).contains(&largest) {
                return Err(DataError::ProductScale(name));
            }
            self.entries.extend(product);
            let (left, right) = (&self.encoding.columns[i], &self.encoding.columns[j]);
            let parts = [&left.parts[..], &right.parts].concat();
            let name = product_name(&left.name, &right.name);
            self.encoding.columns.push(Recipe { name, parts });
        }
        if self.encoding.columns.len() > before {
            self.widths.push(self.encoding.columns.len() - before);
            self.term_names.push(name);
        }
        Ok(())
    }
}

pub(crate) fn product_name(a: &str, b: &str) -> String {
    if a == b { format!("{a}^2") } else { format!("{a}:{b}") }
}
