//! The values of `α` on a path.

use crate::penalised::design::Design;
use crate::penalised::method::{Grid, Method, Penalty};

/// Ridge regression starts where it has shrunk a typical coefficient by this factor.
const HEAVY_RIDGE: f64 = 1e3;

/// `ceiling` is the least `α` at which nothing is kept.
pub(super) fn alphas(method: &Method, design: &Design, ceiling: f64) -> Vec<f64> {
    match method.grid {
        Grid::Given(ref alphas) => alphas.clone(),
        Grid::Spaced { points, min_ratio } => {
            let is_tall = design.prepared.rows > design.terms.column_count();
            let ratio = min_ratio.unwrap_or(if is_tall { 1e-4 } else { 1e-2 });
            let (first, last) = ends(method, design, ceiling, ratio);
            let ratio = min_ratio.unwrap_or((last / first).max(1e-300));
            let steps = (points - 1).max(1) as f64;
            (0..points).map(|step| first * ratio.powf(step as f64 / steps)).collect()
        }
    }
}

/// The first and the last `α` by default. The ceiling is in the response's units, but a ridge
/// counts against the columns' mean squares, so a path has to follow those too.
fn ends(method: &Method, design: &Design, ceiling: f64, ratio: f64) -> (f64, f64) {
    let Design { scales, candidates, column_unit, prepared, .. } = design;
    let Penalty::Lasso { l1_ratio: share @ ..1.0 } = method.penalty else {
        return (ceiling, ceiling * ratio);
    };
    // The mean of the eigenvalues that are not zero, if every column were this long.
    let crowding = (candidates.len() as f64 / prepared.rows as f64).max(1.0);
    let eigenvalue = |scale: f64| (crowding * (scale * column_unit).powi(2)).clamp(1e-290, 1e290);
    let shortest = candidates.iter().map(|&column| scales[column]).fold(1.0, f64::min);
    let faint = ratio * eigenvalue(shortest) / (1.0 - share);
    if share == 0.0 {
        (HEAVY_RIDGE * eigenvalue(1.0), faint)
    } else {
        (ceiling, faint.min(ceiling * ratio))
    }
}
