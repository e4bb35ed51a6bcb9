//! Terms and coefficients that are held by index, and named only when they are read.
//!
//! A long path has many times more coefficients than there are names, so its fits share one table.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Serialize, Serializer};

/// The names of the indices that are in use.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Names(Arc<HashMap<usize, String>>);

impl Names {
    pub(super) fn new(all: &[String], used: impl Iterator<Item = usize>) -> Self {
        let mut is_used = vec![false; all.len()];
        used.for_each(|index| is_used[index] = true);
        let used = (0..all.len()).filter(|&index| is_used[index]);
        Self(Arc::new(used.map(|index| (index, all[index].clone())).collect()))
    }

    pub(super) fn of(&self, index: usize) -> &str {
        &self.0[&index]
    }
}

/// The terms of one fit, in the file's order. In JSON, a list of their names.
#[derive(Clone, Debug, PartialEq)]
pub struct TermNames {
    pub(super) terms: Vec<usize>,
    pub(super) names: Names,
}

impl TermNames {
    /// Their names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.terms.iter().map(|&term| self.names.of(term))
    }

    /// Their places among the data set's terms.
    pub fn indices(&self) -> &[usize] {
        &self.terms
    }
}

impl Serialize for TermNames {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// The coefficients of one fit that are not zero, in the data's units. In JSON, a map by name.
#[derive(Clone, Debug, PartialEq)]
pub struct Coefficients {
    pub(super) values: Vec<(usize, f64)>,
    pub(super) names: Names,
}

impl Coefficients {
    /// Each with the name of its column.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, f64)> {
        self.values.iter().map(|&(column, value)| (self.names.of(column), value))
    }

    /// Each with the place of its column in the data set's matrix, in increasing order.
    pub fn by_column(&self) -> &[(usize, f64)] {
        &self.values
    }
}

impl Serialize for Coefficients {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
