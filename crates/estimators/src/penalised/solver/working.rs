//! The columns that the solvers work on, with their coefficients and pulls.

use super::gram;
use crate::penalised::design::Design;
use crate::penalised::method::Watch;
use crate::regression::RegressionError;
use crate::regression::linalg::{
    LANES, Lanes, flat, flat_mut, product, subtract_combination, subtract_scaled, zeros,
};

/// So many columns may always join at once, and so many idle ones stay.
const SLACK: usize = 64;

/// The RSS as a function of some coefficients, at their present values.
pub(super) trait Quadratic {
    fn squared_lengths(&self) -> &[f64];

    fn beta(&self) -> &[f64];

    fn pulls(&self) -> &[f64];

    fn rss(&self) -> f64;

    /// Changes the coefficients, and brings the rest up to date.
    fn update(&mut self, change: impl FnOnce(&mut [f64]));
}

pub(super) struct Working<'a> {
    design: &'a Design<'a>,
    /// The column at each place.
    pub(super) columns: Vec<usize>,
    places: Vec<Option<usize>>,
    /// Their values. Empty once every candidate is in, with a Gram matrix.
    values: Vec<Vec<Lanes>>,
    /// Given up when the fit has far more columns than rows, and the residual is the shorter way.
    gram: Option<Vec<Vec<Lanes>>>,
    squared_lengths: Vec<f64>,
    response_length: f64,
    with_response: Vec<Lanes>,
    beta: Vec<f64>,
    pulls: Vec<Lanes>,
    /// Whether the solver can do without the Gram matrix.
    may_crowd: bool,
}

impl Quadratic for Working<'_> {
    fn squared_lengths(&self) -> &[f64] {
        &self.squared_lengths
    }

    fn beta(&self) -> &[f64] {
        &self.beta
    }

    fn pulls(&self) -> &[f64] {
        &flat(&self.pulls)[..self.len()]
    }

    /// By subtraction, so to about 1e-16 of the total.
    fn rss(&self) -> f64 {
        let fitted = self.beta.iter().zip(flat(&self.with_response)).zip(self.pulls());
        let explained: f64 = fitted.map(|((beta, first), now)| beta * (first + now)).sum();
        (self.response_length.powi(2) - explained).max(0.0)
    }

    /// The pulls are computed afresh, so rounding does not build up.
    fn update(&mut self, change: impl FnOnce(&mut [f64])) {
        change(&mut self.beta);
        match &self.gram {
            Some(gram) => {
                self.pulls.clone_from(&self.with_response);
                subtract_combination(&mut self.pulls, &self.beta, gram);
            }
            None => self.pulls = self.products(&self.residual()),
        }
    }
}

impl<'a> Working<'a> {
    pub(super) fn new(design: &'a Design<'a>, may_crowd: bool) -> Self {
        Self {
            design,
            columns: Vec::new(),
            places: vec![None; design.terms.column_count()],
            values: Vec::new(),
            gram: Some(Vec::new()),
            squared_lengths: Vec::new(),
            response_length: design.length_of_response(),
            with_response: Vec::new(),
            beta: Vec::new(),
            pulls: Vec::new(),
            may_crowd,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.columns.len()
    }

    /// The length of a column.
    pub(super) fn rows(&self) -> usize {
        self.design.rows()
    }

    pub(super) fn is_complete(&self) -> bool {
        self.len() == self.design.candidates.len()
    }

    pub(super) fn place(&self, column: usize) -> Option<usize> {
        self.places[column]
    }

    pub(super) fn gram(&self) -> Option<&[Vec<Lanes>]> {
        self.gram.as_deref()
    }

    /// The columns themselves, which are there whenever the Gram matrix is not.
    pub(super) fn values(&self) -> &[Vec<Lanes>] {
        &self.values
    }

    /// The places of the non-zero coefficients.
    pub(super) fn active(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&place| self.beta[place] != 0.0)
    }

    /// The columns of the non-zero coefficients, with those.
    pub(super) fn coefficients(&self) -> Vec<(usize, f64)> {
        self.active().map(|place| (self.columns[place], self.beta[place])).collect()
    }

    /// Goes back to [`coefficients`](Self::coefficients) from since the last [`shrink`](Self::shrink).
    pub(super) fn restore(&mut self, coefficients: &[(usize, f64)]) {
        self.beta.fill(0.0);
        for &(column, value) in coefficients {
            self.places[column].into_iter().for_each(|place| self.beta[place] = value);
        }
        self.update(|_| ());
    }

    pub(super) fn residual(&self) -> Vec<Lanes> {
        self.residual_of(&self.beta)
    }

    /// Like [`products`](Self::products), not for a set that was [completed](Self::complete).
    pub(super) fn residual_of(&self, beta: &[f64]) -> Vec<Lanes> {
        let mut residual = self.design.response.clone();
        subtract_combination(&mut residual, beta, &self.values);
        residual
    }

    pub(super) fn products(&self, vector: &[Lanes]) -> Vec<Lanes> {
        let mut products = zeros(self.len());
        flat_mut(&mut products)
            .iter_mut()
            .zip(&self.values)
            .for_each(|(out, own)| *out = product(own, vector));
        products
    }

    pub(super) fn gram_times(&self, vector: &[f64]) -> Vec<Lanes> {
        let negated = Vec::from_iter(vector.iter().map(|value| -value));
        let (sources, len) = match &self.gram {
            Some(gram) => (gram, self.len()),
            None => (&self.values, self.design.rows()),
        };
        let mut sum = zeros(len);
        subtract_combination(&mut sum, &negated, sources);
        if self.gram.is_some() { sum } else { self.products(&sum) }
    }

    /// About how far rounding can have moved a pull.
    pub(super) fn error_in_pulls(&self) -> f64 {
        let fitted = |place: usize| self.beta[place].abs() * self.squared_lengths[place].sqrt();
        f64::EPSILON * (self.response_length + self.active().map(fitted).sum::<f64>())
    }

    /// Sets each coefficient in turn to `minimise(coefficient, pull, squared length)`.
    /// It needs the Gram matrix, and rounding builds up until the next [`update`](Quadratic::update).
    pub(super) fn sweep(&mut self, mut minimise: impl FnMut(f64, f64, f64) -> f64) {
        for (place, row) in self.gram.iter().flatten().enumerate() {
            let new =
                minimise(self.beta[place], flat(&self.pulls)[place], self.squared_lengths[place]);
            let rise = new - std::mem::replace(&mut self.beta[place], new);
            if rise != 0.0 {
                subtract_scaled(&mut self.pulls, rise, row);
            }
        }
    }

    /// Takes in the first of `entrants`: no more than would double the fit.
    pub(super) fn admit(
        &mut self,
        entrants: &[usize],
        watch: Watch,
    ) -> Result<(), RegressionError> {
        let (design, active) = (self.design, self.active().count());
        let entrants = &entrants[..entrants.len().min(active.max(SLACK))];
        if entrants.is_empty() {
            return Ok(());
        }

        let count = design.candidates.len();
        if count <= design.rows() && 2 * (self.len() + entrants.len()) > count {
            return self.complete(watch);
        }
        self.append(entrants, watch)?;
        let crowd = self.crowd();
        self.gram.take_if(|_| self.may_crowd && active > crowd);
        if self.len() <= crowd {
            // SLOPE's fit can thin out again, after a start with most columns in one cluster.
            self.gram.get_or_insert_default();
        }
        if let Some(gram) = &mut self.gram {
            let first = gram.len();
            gram.resize(self.columns.len(), Vec::new());
            gram.iter_mut().for_each(|row| row.resize(self.with_response.len(), Lanes::default()));
            gram::add_lower(&mut gram[first..], &self.values, watch)?;
            gram::mirror(gram, first);
        }
        self.update(|_| ());
        Ok(())
    }

    /// With more columns than this in the fit, the residual is a shorter way than the Gram matrix.
    fn crowd(&self) -> usize {
        2 * self.design.rows() + 4 * SLACK
    }

    /// Copies the columns in, and leaves the Gram matrix and the pulls to the caller.
    fn append(&mut self, columns: &[usize], watch: Watch) -> Result<(), RegressionError> {
        let (design, first) = (self.design, self.len());
        self.columns.extend(columns);
        self.make_room();
        for (place, &column) in (first..).zip(columns) {
            watch()?;
            let values = design.column(column);
            flat_mut(&mut self.with_response)[place] = product(&values, &design.response);
            self.squared_lengths.push(product(&values, &values));
            self.values.push(values);
        }
        Ok(())
    }

    /// Fills an empty set with every candidate.
    pub(super) fn fill(&mut self, watch: Watch) -> Result<(), RegressionError> {
        if self.design.candidates.len() <= self.crowd() {
            return self.complete(watch);
        }
        self.gram = None;
        self.append(&self.design.candidates, watch)?;
        self.update(|_| ());
        Ok(())
    }

    /// Takes in every candidate, without a copy of any.
    fn complete(&mut self, watch: Watch) -> Result<(), RegressionError> {
        let design = self.design;
        self.values = Vec::new();
        let mut gram = gram::of_design(design, 0..design.rows(), watch)?;
        let (count, mut with_response) = (design.candidates.len(), gram.pop().unwrap_or_default());
        gram::mirror(&mut gram, 0);
        for row in gram.iter_mut().chain([&mut with_response]) {
            flat_mut(row)[count..].fill(0.0);
        }
        let coefficient =
            |&column: &usize| self.places[column].map_or(0.0, |place| self.beta[place]);
        self.beta = design.candidates.iter().map(coefficient).collect();
        self.columns.clone_from(&design.candidates);
        self.squared_lengths = gram.iter().enumerate().map(|(i, row)| flat(row)[i]).collect();
        (self.gram, self.with_response) = (Some(gram), with_response);
        self.make_room();
        self.update(|_| ());
        Ok(())
    }

    /// Once most columns are idle, keeps only the fit's and the others that pull hardest.
    pub(super) fn shrink(&mut self) {
        let active = self.active().count();
        if self.is_complete() || self.len() <= 2 * (active + SLACK) {
            return;
        }
        let len = active + active / 2 + SLACK;
        let merit = |&place: &usize| match self.beta[place] {
            0.0 => self.pulls()[place].abs(),
            _ => f64::INFINITY,
        };
        let mut kept: Vec<usize> = (0..self.len()).collect();
        kept.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        kept.drain(len..).for_each(|place| self.places[self.columns[place]] = None);
        kept.sort_unstable();
        let gather = |entries: &[Lanes]| {
            let mut own = zeros(len);
            flat_mut(&mut own).iter_mut().zip(&kept).for_each(|(own, &i)| *own = flat(entries)[i]);
            own
        };
        if let Some(gram) = &mut self.gram {
            *gram = kept.iter().map(|&i| gather(&std::mem::take(&mut gram[i]))).collect();
        }
        self.with_response = gather(&self.with_response);
        self.values = kept.iter().map(|&i| std::mem::take(&mut self.values[i])).collect();
        self.columns = kept.iter().map(|&i| self.columns[i]).collect();
        self.squared_lengths = kept.iter().map(|&i| self.squared_lengths[i]).collect();
        self.beta = kept.iter().map(|&i| self.beta[i]).collect();
        self.make_room();
        self.update(|_| ());
    }

    /// Brings the lists into line with `columns`.
    fn make_room(&mut self) {
        self.beta.resize(self.len(), 0.0);
        self.with_response.resize(self.len().div_ceil(LANES), Lanes::default());
        for (place, &column) in self.columns.iter().enumerate() {
            self.places[column] = Some(place);
        }
    }
}
