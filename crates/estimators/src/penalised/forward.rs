//! Forward selection, in one pass over the columns for each step.

use rayon::prelude::*;

use super::basis::Basis;
use super::design::Design;
use super::method::{Method, Proceed, go_on};
use super::result::Point;
use crate::regression::linalg::{Lanes, flat_mut, product, subtract_scaled, zeros};
use crate::regression::{RegressionError, columns_per_task};

/// A squared length that subtraction has brought to this share of itself is measured again.
const STALE: f64 = 1e-6;
/// Gains this close count as tied, and the first term wins.
const TIED: f64 = 1e-10;

/// Whether a QR factorisation of tall data costs less than a pass over them for each step.
pub(super) fn gains_from_factor(columns: usize, steps: usize) -> bool {
    columns <= 4 * steps
}

/// A term that may yet be added.
struct Candidate {
    /// Its usable columns.
    columns: Vec<usize>,
    /// The lower triangle, by rows, of the Gram matrix of their residuals.
    gram: Vec<f64>,
    /// The least pivot of that matrix that can be trusted.
    trusted: f64,
    /// What it would take off the RSS; `None` once it depends on the model.
    gain: Option<f64>,
}

pub(super) fn trace(
    method: &Method,
    design: &Design,
    points: &mut Vec<Point>,
    proceed: Proceed,
) -> Result<(), RegressionError> {
    let mut model = Model {
        design,
        basis: Basis::default(),
        columns: Vec::new(),
        loadings: Vec::new(),
        residual: design.response.clone(),
    };
    let is_usable = |column: &usize| design.candidates.binary_search(column).is_ok();
    let columns = |term| design.terms.columns(term).filter(is_usable).collect::<Vec<_>>();
    let mut candidates: Vec<Candidate> = (0..design.terms.len())
        .map(columns)
        .filter(|columns| !columns.is_empty())
        .map(|columns| Candidate { columns, gram: Vec::new(), trusted: 0.0, gain: None })
        .collect();
    let mut accounted = 0;
    loop {
        let coefficients = model.basis.coefficients(model.loadings.clone());
        let rss = product(&model.residual, &model.residual);
        let point = design.point(model.columns.iter().copied().zip(coefficients).collect(), rss)?;
        if !method.admits(point.terms.len()) {
            return Ok(());
        }
        points.push(point);
        let room = design.freedom() - model.columns.len();
        if points.len() == method.grid.points() || rss.sqrt() <= design.noise_in_response() {
            return Ok(());
        }
        candidates.retain(|candidate| candidate.columns.len() <= room);
        let tasks = candidates.par_iter_mut().with_min_len(columns_per_task(design.rows()) / 2);
        tasks.try_for_each_init(
            || zeros(design.rows()),
            |scratch, candidate| {
                go_on(proceed, points.len())?;
                candidate.update(&model, accounted, scratch);
                Ok::<_, RegressionError>(())
            },
        )?;
        accounted = model.columns.len();
        candidates.retain(|candidate| candidate.gain.is_some());
        while model.columns.len() == accounted {
            let most = candidates.iter().filter_map(|candidate| candidate.gain).fold(0.0, f64::max);
            let Some(best) = candidates.iter().position(|c| c.gain >= Some(most * (1.0 - TIED)))
            else {
                return Ok(());
            };
            model.add(&candidates.remove(best).columns);
        }
    }
}

struct Model<'a> {
    design: &'a Design<'a>,
    basis: Basis,
    columns: Vec<usize>,
    /// The response's, on the basis.
    loadings: Vec<f64>,
    residual: Vec<Lanes>,
}

impl Model<'_> {
    /// Adds the columns, unless they prove dependent.
    fn add(&mut self, columns: &[usize]) {
        let (design, before) = (self.design, self.columns.len());
        if !columns.iter().all(|&j| self.basis.push(design.column(j), design.prepared.noise[j])) {
            return self.basis.truncate(before);
        }
        self.columns.extend(columns);
        for direction in &self.basis.directions()[before..] {
            let loading = product(direction, &self.residual);
            subtract_scaled(&mut self.residual, loading, direction);
            self.loadings.push(loading);
        }
    }
}

impl Candidate {
    /// Allows for the model's columns after the first `accounted`.
    fn update(&mut self, model: &Model, accounted: usize, scratch: &mut [Lanes]) {
        let (design, added) = (model.design, &model.basis.directions()[accounted..]);
        self.gain = None;
        if !self.gram.is_empty() {
            let (mut pulls, mut loadings) = (Vec::new(), Vec::new());
            for &column in &self.columns {
                design.prepared.source.read(column, flat_mut(scratch));
                pulls.push(product(scratch, &model.residual));
                loadings.extend(added.iter().map(|direction| product(scratch, direction)));
            }
            let of = |i: usize| &loadings[i * added.len()..][..added.len()];
            for (entry, (i, j)) in self.gram.iter_mut().zip(lower_triangle(pulls.len())) {
                *entry -= of(i).iter().zip(of(j)).map(|(a, b)| a * b).sum::<f64>();
            }
            self.gain = explained(self.gram.clone(), pulls, self.trusted);
        }
        if self.gain.is_none() {
            self.measure(model);
        }
    }

    /// Starts again from the columns' own residuals.
    fn measure(&mut self, Model { design, basis, residual, .. }: &Model) {
        let mut residuals: Vec<_> = self.columns.iter().map(|&j| design.column(j)).collect();
        residuals.iter_mut().for_each(|values| drop(basis.project(values)));
        let entry = |(i, j): (usize, usize)| product(&residuals[i], &residuals[j]);
        self.gram = lower_triangle(residuals.len()).map(entry).collect();
        let longest = self.gram.iter().copied().fold(0.0, f64::max);
        self.trusted = STALE * longest;
        let noise = self.columns.iter().map(|&j| design.prepared.noise[j]).fold(0.0, f64::max);
        let pulls = residuals.iter().map(|values| product(values, residual)).collect();
        let least = (noise * noise).max(100.0 * f64::EPSILON * longest);
        self.gain = explained(self.gram.clone(), pulls, least);
    }
}

fn lower_triangle(order: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..order).flat_map(|i| (0..=i).map(move |j| (i, j)))
}

/// `pulls′ G⁻¹ pulls`, unless a pivot of `G` is at most `least`.
fn explained(mut gram: Vec<f64>, mut pulls: Vec<f64>, least: f64) -> Option<f64> {
    let mut total = 0.0;
    while let Some(pull) = pulls.pop() {
        let order = pulls.len();
        let (rest, row) = gram.split_at_mut(order * (order + 1) / 2);
        let pivot = row[order];
        (pivot > least).then_some(())?;
        total += pull * pull / pivot;
        for (i, other) in pulls.iter_mut().enumerate() {
            let multiple = row[i] / pivot;
            *other -= multiple * pull;
            let entries = rest[i * (i + 1) / 2..].iter_mut().zip(&row[..=i]);
            entries.for_each(|(entry, last)| *entry -= multiple * last);
        }
    }
    Some(total)
}
