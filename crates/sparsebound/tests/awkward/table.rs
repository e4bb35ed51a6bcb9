//! Tables for `fit` and `select`.

use sparsebound::Cancel;
use sparsebound::data::{Dataset, Frame, Matrix, Schema};

use crate::{Draws, EDGES};

/// Columns `x0`, `x1`, ..., then the weights `w` and the response `y`.
#[derive(Clone, Debug)]
pub(crate) struct Table(pub(crate) Vec<Vec<f64>>);

impl Table {
    pub(crate) fn new(draws: &mut Draws, rows: usize, candidates: usize) -> Self {
        let mut column = || Vec::from_iter((0..rows).map(|_| draws.normal()));
        let mut columns = Vec::from_iter((0..candidates + 2).map(|_| column()));
        columns[candidates].iter_mut().for_each(|weight| *weight = weight.exp());
        let signal = columns[0].clone();
        columns[candidates + 1].iter_mut().zip(signal).for_each(|(y, x)| *y += 2.0 * x);
        Self(columns)
    }

    /// One of any small shape, with up to two columns at an edge or repeated.
    pub(crate) fn awkward(draws: &mut Draws) -> Self {
        let (rows, candidates) = (draws.one_of(&[0, 1, 2, 3, 8, 8]), draws.one_of(&[1, 2, 4, 11]));
        let mut table = Self::new(draws, rows, candidates);
        for _ in 0..draws.below(3) {
            let (edge, first) = (draws.one_of(&EDGES), table.0[0].clone());
            let column = &mut table.0[draws.below(candidates + 2)];
            match draws.below(4) {
                0 => column.iter_mut().for_each(|value| *value *= edge),
                1 => column.fill(edge),
                2 => *column = first,
                _ => column.iter_mut().take(1).for_each(|value| *value = edge),
            }
        }
        table
    }

    pub(crate) fn dataset(&self, schema: &Schema) -> Option<Dataset<'static>> {
        let names = (0..self.0.len() - 2).map(|j| format!("x{j}")).chain(["w".into(), "y".into()]);
        let frame = Frame::new(names, Matrix::new(self.0[0].len(), self.0.len(), self.0.concat()));
        Dataset::from_frame(frame, schema, &Cancel::new()).ok()
    }
}

pub(crate) fn schema(draws: &mut Draws) -> Schema {
    let include = Vec::from_iter(draws.chance(0.2).then(|| "x0".to_owned()));
    Schema { weights: Some("w".into()), intercept: draws.chance(0.7), include, ..Schema::new("y") }
}
