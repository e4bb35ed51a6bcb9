//! The problem as the solvers see it, and the way back to the data's units.
//!
//! The response has length 1, and so has each column or, unstandardised, the longest. The
//! unpenalised columns are regressed out of both, which leaves the other coefficients as they were.

use rayon::prelude::*;
use sparsebound_core::{Terms, require};

use super::basis::Basis;
use super::method::Watch;
use super::result::{Convergence, Point};
use crate::regression::linalg::{Lanes, flat, flat_mut, padded, product, subtract_scaled, zeros};
use crate::regression::{Data, Prepared, RegressionError, in_data_units};

/// An RSS under this share of the square of what was subtracted to get it has lost its digits.
const CANCELLED: f64 = 1e-6;

pub(super) struct Design<'a> {
    pub(super) prepared: Prepared<'a>,
    pub(super) terms: Terms,
    term_of: Vec<usize>,
    /// The columns that a penalty or a step may choose, in increasing order.
    pub(super) candidates: Vec<usize>,
    /// The number of columns that are not unpenalised, usable or not.
    pub(super) penalised: usize,
    /// The length of each column, before anything is regressed out of it.
    pub(super) scales: Vec<f64>,
    /// The root mean square, in the units of the penalty, of a column whose scale is 1.
    pub(super) column_unit: f64,
    pub(super) response: Vec<Lanes>,
    unpenalised: Unpenalised,
}

#[derive(Default)]
struct Unpenalised {
    /// Those in the basis, in its order.
    columns: Vec<usize>,
    /// The terms that have a column left out of it, as constant or dependent.
    dependent: Vec<usize>,
    basis: Basis,
    /// For each column, and last the response. Empty if the basis is.
    loadings: Vec<Vec<f64>>,
}

impl<'a> Design<'a> {
    /// With `factorise`, tall data are replaced by their triangular factor.
    pub(super) fn new(
        data: &Data<'a, '_>,
        standardize: bool,
        factorise: bool,
        watch: Watch,
    ) -> Result<Self, RegressionError> {
        let prepared = data.prepare(factorise, &watch)?;
        let terms = data.terms.clone();
        let term_of: Vec<usize> =
            (0..terms.len()).flat_map(|term| terms.columns(term).map(move |_| term)).collect();
        let mut is_penalised = vec![true; terms.len()];
        data.unpenalised.iter().for_each(|&term| is_penalised[term] = false);
        let (mut candidates, unpenalised): (Vec<_>, Vec<_>) =
            (0..term_of.len()).partition(|&column| is_penalised[term_of[column]]);
        let penalised = candidates.len();
        candidates.retain(|&column| prepared.noise[column] < 1.0);
        let response = padded(&prepared.source.response);
        let mut design = Self {
            scales: vec![1.0; term_of.len()],
            prepared,
            terms,
            term_of,
            candidates,
            penalised,
            column_unit: 1.0,
            response,
            unpenalised: Unpenalised::default(),
        };
        design.regress_out(&unpenalised, watch)?;
        if design.length_of_response() <= design.noise_in_response() {
            design.response.fill(Lanes::default());
        }
        if !standardize {
            design.keep_units()?;
        }
        Ok(design)
    }

    fn regress_out(&mut self, columns: &[usize], watch: Watch) -> Result<(), RegressionError> {
        let mut own = Unpenalised::default();
        for &column in columns {
            watch()?;
            match own.basis.push(self.column(column), self.prepared.noise[column]) {
                true => own.columns.push(column),
                false => own.dependent.push(self.term_of[column]),
            }
        }
        if !own.columns.is_empty() {
            let project = |column| {
                watch()?;
                let mut values = self.column(column);
                Ok((own.basis.project(&mut values), product(&values, &values).sqrt()))
            };
            let projected: Result<Vec<_>, RegressionError> =
                (0..self.term_of.len()).into_par_iter().with_min_len(16).map(project).collect();
            let lengths: Vec<f64>;
            (own.loadings, lengths) = projected?.into_iter().unzip();
            own.loadings.push(own.basis.project(&mut self.response));
            let noise = &self.prepared.noise;
            let shared = own.columns.iter().map(|&column| noise[column]).fold(0.0, f64::max);
            self.candidates.retain(|&column| lengths[column] > noise[column] + shared);
        }
        self.unpenalised = own;
        Ok(())
    }

    fn keep_units(&mut self) -> Result<(), RegressionError> {
        let Prepared { lengths, root_weight, .. } = &self.prepared;
        let Some(longest) = self.candidates.iter().map(|&j| lengths[j]).reduce(f64::max) else {
            return Ok(());
        };
        self.column_unit = longest / root_weight;
        for &column in &self.candidates {
            let spread = lengths[column] / root_weight;
            let name = "the spread of a column that is not standardised";
            require((1e-50..=1e50).contains(&spread), name, "from 1e-50 to 1e50", spread)?;
            self.scales[column] = lengths[column] / longest;
        }
        Ok(())
    }

    /// What must hold of the whole data, though not of every fold.
    pub(super) fn check(&self) -> Result<(), RegressionError> {
        self.prepared.check_response()?;
        // Tiny weights can keep the sum of squares in range where the objective, a mean, is not.
        let spread = self.response_unit();
        require(spread < 1e154, "the spread of the response", "below 1e154", spread)?;
        let mut dependent = self.unpenalised.dependent.clone();
        dependent.dedup();
        if dependent.is_empty() { Ok(()) } else { Err(RegressionError::DependentTerms(dependent)) }
    }

    /// The length of a column as it is stored.
    pub(super) fn rows(&self) -> usize {
        self.prepared.source.rows()
    }

    /// The dimension that the intercept and the unpenalised columns leave.
    pub(super) fn freedom(&self) -> usize {
        self.prepared.dimension.saturating_sub(self.unpenalised.columns.len())
    }

    pub(super) fn length_of_response(&self) -> f64 {
        product(&self.response, &self.response).sqrt()
    }

    pub(super) fn noise_in_response(&self) -> f64 {
        self.prepared.noise[self.prepared.response()]
    }

    pub(super) fn total_sum_of_squares(&self) -> f64 {
        self.prepared.lengths[self.prepared.response()].powi(2)
    }

    /// The response's root mean square in the data's units, or 1 if it has none.
    pub(super) fn response_unit(&self) -> f64 {
        let unit = self.prepared.lengths[self.prepared.response()] / self.prepared.root_weight;
        if unit > 0.0 { unit } else { 1.0 }
    }

    /// The root mean square of each column, in the data's units.
    pub(super) fn spreads(&self) -> Vec<f64> {
        let Prepared { lengths, root_weight, .. } = &self.prepared;
        lengths[..self.term_of.len()].iter().map(|length| length / root_weight).collect()
    }

    pub(super) fn unusable_columns(&self) -> Vec<usize> {
        let is_unusable = |column: &usize| {
            [&self.candidates, &self.unpenalised.columns]
                .iter()
                .all(|c| c.binary_search(column).is_err())
        };
        (0..self.term_of.len()).filter(is_unusable).collect()
    }

    pub(super) fn column(&self, column: usize) -> Vec<Lanes> {
        let mut values = zeros(self.rows());
        self.read(column, 0, &mut flat_mut(&mut values)[..self.rows()]);
        values
    }

    /// Fills `out` from the row `first` on.
    pub(super) fn read(&self, column: usize, first: usize, out: &mut [f64]) {
        self.prepared.source.read_rows(column, first, out);
        let Unpenalised { basis, loadings, .. } = &self.unpenalised;
        for (i, direction) in basis.directions().iter().enumerate() {
            let loading = loadings[column][i];
            out.iter_mut().zip(&flat(direction)[first..]).for_each(|(x, q)| *x -= loading * q);
        }
        let scale = self.scales[column];
        if scale != 1.0 {
            out.iter_mut().for_each(|value| *value *= scale);
        }
    }

    /// The column's product with a `residual`, which nothing unpenalised explains any of.
    pub(super) fn product(&self, column: usize, residual: &[Lanes], scratch: &mut [Lanes]) -> f64 {
        self.prepared.source.read(column, flat_mut(scratch));
        self.scales[column] * product(scratch, residual)
    }

    /// An `rss` that came by subtraction, computed again if it is too small to trust.
    pub(super) fn trusted_rss(&self, coefficients: &[(usize, f64)], rss: f64) -> f64 {
        let size: f64 = coefficients.iter().map(|&(j, x)| (x * self.scales[j]).abs()).sum();
        if rss >= CANCELLED * size * size {
            return rss;
        }
        let mut residual = self.response.clone();
        coefficients.iter().for_each(|&(j, x)| subtract_scaled(&mut residual, x, &self.column(j)));
        product(&residual, &residual)
    }

    /// The fit with these coefficients, as a step of forward selection.
    pub(super) fn point(
        &self,
        mut coefficients: Vec<(usize, f64)>,
        rss: f64,
    ) -> Result<Point, RegressionError> {
        coefficients.iter_mut().for_each(|(column, x)| *x *= self.scales[*column]);
        let Unpenalised { columns, basis, loadings, .. } = &self.unpenalised;
        if let Some(mut left) = loadings.last().cloned() {
            for &(column, x) in &coefficients {
                left.iter_mut().zip(&loadings[column]).for_each(|(left, own)| *left -= x * own);
            }
            coefficients.extend(columns.iter().copied().zip(basis.coefficients(left)));
        }
        coefficients.sort_unstable_by_key(|&(column, _)| column);
        let mut terms: Vec<usize> = coefficients.iter().map(|&(j, _)| self.term_of[j]).collect();
        terms.dedup();
        let Prepared { centres, lengths, .. } = &self.prepared;
        Ok(Point {
            alpha: None,
            blend: None,
            intercept: in_data_units(centres, lengths, &mut coefficients)?,
            coefficients,
            terms,
            rss: rss * self.total_sum_of_squares(),
            objective: None,
            duality_gap: None,
            status: Convergence::Greedy,
        })
    }
}
