//! The penalised fits, as the peers define them.

use sparsebound_estimators::penalised::{
    Convergence, Data, Grid, Level, Method, Penalty, RegressionError,
};
use sparsebound_estimators::subset::{Limits, Status};

use super::instance::Instance;
use super::task::Answer;

/// 100 values of alpha, down to a hundredth of the largest.
pub(super) fn path(penalty: Penalty) -> Method {
    Method { grid: Grid::Spaced { points: 100, min_ratio: Some(0.01) }, ..Method::new(penalty) }
}

/// SLOPE with the weights of Benjamini and Hochberg.
pub(super) fn sorted_norm() -> Result<Penalty, RegressionError> {
    Ok(Penalty::Slope { level: Level::new(Penalty::SLOPE_LEVEL)? })
}

/// One fit of it, for noise of size 1.
pub(super) fn slope(instance: &Instance) -> Result<Method, RegressionError> {
    let grid = Grid::Given(vec![(instance.y.len() as f64).sqrt().recip()]);
    Ok(Method { grid, ..Method::new(sorted_norm()?) })
}

/// The last point is the answer.
pub(super) fn solve(
    method: &Method,
    instance: &Instance,
    limits: &Limits,
) -> Result<Answer, RegressionError> {
    let data = Data::new(instance.x.as_view(), &instance.y, &instance.terms);
    let path = method.path(&data, &|_| limits.stop_reason().is_none())?;
    let last = path
        .points
        .last()
        .filter(|_| !path.stopped)
        .ok_or(RegressionError::Stopped(Status::TimeLimit))?;
    let is_proved = path.points.iter().all(|point| point.status == Convergence::Converged);
    Ok(Answer {
        size: last.terms.len(),
        status: if is_proved { Status::WithinGap } else { Status::Unproved },
        nodes: 0,
        rss: Vec::new(),
        objective: last.objective.map(|objective| (objective, method.gap * objective)),
    })
}
