//! The error of each point of a path on rows that it has not seen.

use rayon::prelude::*;
use sparsebound_core::require;

use super::method::{Grid, Method, Penalty, Proceed};
use super::result::{Convergence, Path};
use crate::regression::{Data, RegressionError};

/// The held-out rows that are copied together, few enough to stay in the cache for a whole path.
const SCORED_AT_ONCE: usize = 256;

/// The outcome of [`Method::cross_validate`].
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    /// The folds that hold any weight, in order.
    pub folds: Vec<FoldErrors>,
    /// The folds in which some fit fell short of the tolerance.
    pub unconverged: usize,
}

/// The errors on one fold of the path fitted to the others.
#[derive(Clone, Debug, PartialEq)]
pub struct FoldErrors {
    /// The sum of the weights of its rows.
    pub weight: f64,
    /// The weighted mean squared error of each point. A path that ends early repeats its last.
    pub mse: Vec<f64>,
}

impl Validation {
    /// The mean squared error of a point over all the rows.
    pub fn mse(&self, point: usize) -> f64 {
        let weight: f64 = self.folds.iter().map(|fold| fold.weight).sum();
        self.folds.iter().map(|fold| fold.weight / weight * fold.mse[point]).sum()
    }

    /// The first point of least error.
    pub fn best(&self) -> usize {
        let points = 0..self.folds.first().map_or(0, |fold| fold.mse.len());
        points.min_by(|&a, &b| self.mse(a).total_cmp(&self.mse(b))).unwrap_or(0)
    }
}

impl Method {
    /// Fits the points of `path`, which this method gave on `data`, without each fold in turn.
    /// `folds` gives each row's, as any number. The columns are scaled afresh each time.
    ///
    /// Returns `None` if `proceed` stopped it, or the path is empty.
    ///
    /// # Errors
    /// As for [`path`](Self::path), and unless each row has a fold and two folds hold weight.
    pub fn cross_validate(
        &self,
        data: &Data,
        path: &Path,
        folds: &[usize],
        proceed: Proceed,
    ) -> Result<Option<Validation>, RegressionError> {
        self.check()?;
        let rows = data.x.nrows();
        let weights = data.weights.map_or_else(|| vec![1.0; rows], <[f64]>::to_vec);
        require(
            folds.len() == rows,
            "the list of folds",
            "as long as the data",
            folds.len() as f64,
        )?;
        let weighted = folds.iter().zip(&weights).filter(|(_, weight)| **weight > 0.0);
        let mut labels: Vec<usize> = weighted.map(|(&fold, _)| fold).collect();
        labels.sort_unstable();
        labels.dedup();
        require(labels.len() >= 2, "the number of folds", "at least 2", labels.len() as f64)?;
        if path.points.is_empty() {
            return Ok(None);
        }
        let method = self.repeating(path);
        let without = |&label: &usize| {
            let (mut training, mut held_out) = (weights.clone(), Vec::new());
            for (row, (weight, &fold)) in training.iter_mut().zip(folds).enumerate() {
                if fold == label && *weight > 0.0 {
                    held_out.push((row, std::mem::take(weight)));
                }
            }
            // What varies in the whole may be constant in a part, and is then just left out.
            let own =
                method.trace(&Data { weights: Some(&training), ..*data }, |_| Ok(()), proceed)?;
            Ok((!own.stopped).then(|| score(data, &own, &held_out, path.points.len())))
        };
        let scored: Vec<Result<_, RegressionError>> = labels.par_iter().map(without).collect();
        let scored = scored.into_iter().collect::<Result<Option<Vec<_>>, _>>()?;
        Ok(scored.map(|scored| Validation {
            unconverged: scored.iter().filter(|(_, is_loose)| *is_loose).count(),
            folds: scored.into_iter().map(|(errors, _)| errors).collect(),
        }))
    }

    /// The method that fits just the points of `path`, whatever their size.
    fn repeating(&self, path: &Path) -> Self {
        let per_alpha =
            if let Penalty::Relaxed { blends } = &self.penalty { blends.len() } else { 1 };
        let alphas = path.points.iter().step_by(per_alpha).map(|point| point.alpha);
        let steps = Grid::Spaced { points: path.points.len(), min_ratio: None };
        let grid = alphas.collect::<Option<_>>().map_or(steps, Grid::Given);
        Self { grid, max_size: None, ..self.clone() }
    }
}

/// The errors of so many points on the rows held out, with their weights, and whether any is loose.
fn score(data: &Data, path: &Path, held_out: &[(usize, f64)], points: usize) -> (FoldErrors, bool) {
    let weight = held_out.iter().map(|(_, weight)| weight).sum();
    let mut mse = vec![0.0; path.points.len()];
    for rows in held_out.chunks(SCORED_AT_ONCE) {
        let mut gathered: Vec<Option<Vec<f64>>> = vec![None; data.x.ncols()];
        for (point, mse) in path.points.iter().zip(&mut mse) {
            let mut residuals: Vec<f64> =
                rows.iter().map(|&(row, _)| data.y[row] - point.intercept).collect();
            for &(column, coefficient) in &point.coefficients {
                let gather = || rows.iter().map(|&(row, _)| data.x[(row, column)]).collect();
                let values = gathered[column].get_or_insert_with(gather);
                residuals.iter_mut().zip(values).for_each(|(r, x)| *r -= coefficient * *x);
            }
            *mse +=
                residuals.iter().zip(rows).map(|(r, (_, own))| own / weight * r * r).sum::<f64>();
        }
    }
    mse.resize(points, mse.last().copied().unwrap_or(f64::INFINITY));
    let is_loose = path.points.iter().any(|point| point.status == Convergence::Unconverged);
    (FoldErrors { weight, mse }, is_loose)
}
