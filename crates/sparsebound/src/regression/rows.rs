//! The rows that folds and repeats work on.

use std::iter::zip;

use sparsebound_core::NoiseLevel;
use sparsebound_data::{Dataset, Matrix, check_matrix};
use sparsebound_estimators::regression::{Condensed, Data, Noise};

use super::Clock;
use super::folds::{Folds, canonical_order};

/// Rows are condensed in about this many parts or more, since each is copied in its turn.
const PARTS: usize = 8;

/// The data's own rows or, if they are very many, a few for each fold that stand for them.
pub(crate) struct Rows<'a> {
    data: &'a Dataset<'a>,
    condensed: Option<Condensed>,
    /// An order that does not depend on the file's.
    pub(crate) order: Vec<usize>,
    pub(crate) folds: Option<Folds>,
}

impl<'a> Rows<'a> {
    /// The data's own, dealt into so many folds.
    pub(crate) fn new(data: &'a Dataset, folds: Option<usize>, seed: u64, clock: &Clock) -> Self {
        let order = canonical_order(data, clock);
        let folds = folds.map(|count| Folds::new(data, &order, count, seed));
        Self { data, condensed: None, order, folds }
    }

    /// The fewer rows, if there is the need, the memory and the time. It costs one factorisation.
    pub(crate) fn condense(self, clock: &Clock) -> Self {
        let Self { data, order, folds, .. } = &self;
        let whole = folds.as_ref().map_or(std::slice::from_ref(order), Folds::groups);
        let most = order.len().div_ceil(PARTS).max(2 * Condensed::least_group(data.x.ncols()));
        let split = |rows: &Vec<usize>| rows.len().div_ceil(most);
        let parts = whole
            .iter()
            .flat_map(|rows| rows.chunks(rows.len().div_ceil(split(rows).max(1)).max(1)));
        let groups = Vec::from_iter(parts);
        let largest = groups.iter().map(|rows| rows.len()).max().unwrap_or(0);
        let numbers = Data {
            weights: data.weights.as_deref(),
            ..Data::new(data.x.as_view(), &data.y, &data.terms)
        };
        let condensed = check_matrix(largest + order.len() / 4, data.x.ncols())
            .ok()
            .and_then(|()| Condensed::new(&numbers, &groups, &|| clock.stop_reason().is_none()));
        let Some(few) = condensed else { return self };
        let mut parts = (0..groups.len()).map(|part| few.rows_of(part));
        let fold = |rows| parts.by_ref().take(split(rows)).flatten().collect();
        let folds = folds.as_ref().map(|folds| folds.groups().iter().map(fold).collect());
        Self { data, order: (0..few.y.len()).collect(), folds, condensed: Some(few) }
    }

    pub(crate) fn is_condensed(&self) -> bool {
        self.condensed.is_some()
    }

    pub(crate) fn x(&self) -> Matrix<'_> {
        match &self.condensed {
            Some(Condensed { x, .. }) => Matrix::new(x.nrows(), x.ncols(), x.as_slice()),
            None => self.data.x.borrowed(),
        }
    }

    pub(crate) fn y(&self) -> &[f64] {
        self.condensed.as_ref().map_or(&self.data.y, |few| &few.y)
    }

    pub(crate) fn weights(&self) -> Option<&[f64]> {
        self.condensed.as_ref().map_or(self.data.weights.as_deref(), |few| Some(&few.weights))
    }

    /// How many of the data's rows these stand for, leaving out any group of weight zero.
    pub(crate) fn observations(&self, weight: impl Fn(usize) -> f64) -> Option<usize> {
        let few = self.condensed.as_ref()?;
        let counted = |&(group, _): &(usize, &usize)| weight(few.rows_of(group).start) > 0.0;
        Some(few.observations.iter().enumerate().filter(counted).map(|(_, count)| count).sum())
    }

    /// What a fit with these coefficients, by column, gives for each row.
    pub(crate) fn fitted(
        &self,
        intercept: f64,
        coefficients: impl IntoIterator<Item = (usize, f64)>,
    ) -> Vec<f64> {
        let (x, mut fitted) = (self.x(), vec![intercept; self.order.len()]);
        for (column, coefficient) in coefficients {
            zip(&mut fitted, x.column(column)).for_each(|(sum, x)| *sum += coefficient * x);
        }
        fitted
    }

    /// A new response: what was [`fitted`](Self::fitted), plus noise.
    pub(crate) fn draw(
        &self,
        fitted: &[f64],
        sigma: NoiseLevel,
        noise: &mut impl Noise,
    ) -> Vec<f64> {
        let mut y = fitted.to_vec();
        if let Some(few) = &self.condensed {
            zip(&mut y, few.noise(noise)).for_each(|(y, noise)| *y += sigma.get() * noise);
        } else {
            for &row in &self.order {
                let weight = self.weights().map_or(1.0, |weights| weights[row]);
                y[row] += sigma.get() / weight.sqrt() * noise.normal();
            }
        }
        y
    }
}
