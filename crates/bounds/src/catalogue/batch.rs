//! One quantity over arrays of inputs.

use std::ops::Range;

use sparsebound_core::{Sparsity, normal};

use super::inputs::{count_from, position};
use super::{EvaluationError, Inputs, Quantity};
use crate::gaussian::is_argument;

type Result<T> = std::result::Result<T, EvaluationError>;

/// A quantity with some inputs fixed and others taken from arrays. Names are looked up once.
/// ```
/// use sparsebound_bounds::{Batch, Inputs, Quantity, Scale};
///
/// let mut fixed = Inputs::default();
/// fixed.set("q", 2.0)?;
/// let batch = Batch::new(Quantity::named("abs_moment")?, &fixed).vary("sigma", &[1.0, 3.0, -1.0])?;
/// let mut values = [0.0; 3];
/// let (item, _) = batch.fill(0, &mut values, Scale::Plain).unwrap_err();
/// assert_eq!((item, &values[..item]), (2, &[1.0, 9.0][..]));
/// # Ok::<(), sparsebound_bounds::EvaluationError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    quantity: &'a Quantity,
    fixed: &'a Inputs,
    arrays: [Option<&'a [f64]>; Inputs::NAMES.len()],
}

/// How a [`Value`](crate::Value) is given as an `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// As by [`get`](crate::Value::get).
    Plain,
    /// As by [`ln`](crate::Value::ln).
    Ln,
}

impl<'a> Batch<'a> {
    /// A batch whose items all have the `fixed` inputs.
    pub fn new(quantity: &'a Quantity, fixed: &'a Inputs) -> Self {
        Self { quantity, fixed, arrays: [None; _] }
    }

    /// Gives each item its own value of the input `name`. An item past the end of `values` lacks
    /// that input.
    ///
    /// # Errors
    /// Unless an input that is one number has this name.
    pub fn vary(mut self, name: &str, values: &'a [f64]) -> Result<Self> {
        if name == "norms" {
            return Err(EvaluationError::UnknownInput(format!("{name} for each item")));
        }
        self.arrays[position(name)?] = Some(values);
        Ok(self)
    }

    /// Fills `values` with those of the items from `first` on.
    ///
    /// # Errors
    /// The first item that cannot be evaluated, and why. Those before it are filled.
    pub fn fill(
        &self,
        first: usize,
        values: &mut [f64],
        scale: Scale,
    ) -> std::result::Result<(), (usize, EvaluationError)> {
        if let Some(points) = self.points_of_tails(first..first + values.len(), scale) {
            values.copy_from_slice(points);
            normal::sf_each(values);
            return Ok(());
        }
        for (index, value) in (first..).zip(values) {
            let found =
                (self.quantity.function)(self.item(index)).map_err(|error| (index, error))?;
            *value = if scale == Scale::Ln { found.ln() } else { found.get() };
        }
        Ok(())
    }

    /// The `x` of these `items`, if all are valid and just their normal tails are wanted. That is
    /// the one quantity that is cheaper than a call for each item.
    fn points_of_tails(&self, items: Range<usize>, scale: Scale) -> Option<&[f64]> {
        let is_wanted = self.quantity.name == "normal_sf" && scale == Scale::Plain;
        let points = self.arrays[position("x").ok()?].filter(|_| is_wanted)?.get(items)?;
        points.iter().fold(true, |all, &x| all & is_argument(x)).then_some(points)
    }

    pub(super) fn item(&self, index: usize) -> Item<'_> {
        Item { batch: self, index }
    }
}

/// The inputs of one item. Its methods are inlined, so that a constant name costs nothing.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    batch: &'a Batch<'a>,
    index: usize,
}

impl<'a> Item<'a> {
    #[inline(always)]
    pub(super) fn number(self, name: &'static str) -> Result<f64> {
        match self.batch.arrays[position(name)?].map(|array| array.get(self.index)) {
            Some(Some(&value)) => Ok(value),
            Some(None) => Err(EvaluationError::Missing(name)),
            None => self.batch.fixed.number(name),
        }
    }

    #[inline(always)]
    pub(super) fn count(self, name: &'static str) -> Result<u64> {
        match self.batch.arrays[position(name)?] {
            Some(_) => count_from(name, self.number(name)?),
            None => self.batch.fixed.count(name),
        }
    }

    #[inline(always)]
    pub(super) fn sparsity(self) -> Result<Sparsity> {
        Ok(Sparsity::new(self.count("p")?, self.count("s")?)?)
    }

    pub(super) fn norms(self) -> Result<&'a [f64]> {
        self.batch.fixed.norms()
    }
}
