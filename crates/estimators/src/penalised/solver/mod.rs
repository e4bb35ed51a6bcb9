//! Following a penalty down a path, on a working set of columns that grows as it must.

mod active;
mod factor;
mod gram;
mod screen;
mod separable;
mod shape;
mod slope;
mod working;

use self::screen::Screen;
use self::separable::Separable;
use self::slope::Slope;
use self::working::Working;
use super::design::Design;
use super::method::{Grid, Method, Penalty, Proceed, Watch, go_on};
use super::result::{Convergence, Point};
use crate::regression::RegressionError;

/// The ratio of each `λ` to the last on the way down to the first point of MCP or SCAD: that of
/// 100 points over two decades.
const WALKING_RATIO: f64 = 0.954_548_456_661_834_1;
/// A column joins the working set once its pull is this share of what it needs to enter the fit.
const NEARLY: f64 = 0.95;
/// Ridge regression starts where it has shrunk a typical coefficient by this factor.
const HEAVY_RIDGE: f64 = 1e3;
/// A pull under this is rounding.
const NO_PULL: f64 = 1e-15;

/// What a solver knows of the coefficients that it leaves.
#[derive(Clone, Copy)]
struct Certificate {
    rss: f64,
    objective: f64,
    /// The duality gap over the objective or, with no dual, the largest slope over `λ`.
    shortfall: f64,
}

/// A penalty of strength `λ`, in the design's units. A column's pull is its product with the residual.
trait Solver {
    /// The least `λ` at which nothing enters, given the size of every column's pull.
    fn ceiling(&self, pulls: Vec<f64>) -> f64;

    /// The columns outside the working set that would enter at `lambda`, the keenest first.
    fn entrants(&self, lambda: f64, working: &Working, screen: &mut Screen) -> Vec<usize>;

    /// Minimises over the working set.
    fn solve(
        &mut self,
        working: &mut Working,
        lambda: f64,
        tolerance: f64,
        watch: Watch,
    ) -> Result<Certificate, RegressionError>;
}

pub(super) fn trace(
    method: &Method,
    design: &Design,
    points: &mut Vec<Point>,
    proceed: Proceed,
) -> Result<(), RegressionError> {
    let mut working = Working::new(design);
    let count = design.candidates.len();
    // A long path through tall data takes in most columns, and few cost next to nothing.
    let is_long = method.grid.len() >= 20 && method.max_size.is_none();
    if (is_long && count <= design.rows()) || count <= 32 {
        working.complete(&|| go_on(proceed, 0))?;
    }
    let screen = Screen::new(design, &working);
    let tracer = Tracer { method, design, working, screen, proceed };
    match &method.penalty {
        Penalty::Slope { level } => {
            tracer.run(Slope::at_level(*level, design), points, |_, _, _| Ok(None))
        }
        Penalty::SlopeWith { weights } => {
            tracer.run(Slope::new(weights, design)?, points, |_, _, _| Ok(None))
        }
        penalty => {
            let solver = Separable::new(penalty, design);
            let is_relaxed = matches!(penalty, Penalty::Relaxed { .. });
            tracer.run(solver, points, |solver, working, watch| {
                is_relaxed.then(|| solver.way_to_least_squares(working, watch)).transpose()
            })
        }
    }
}

struct Tracer<'a> {
    method: &'a Method,
    design: &'a Design<'a>,
    working: Working<'a>,
    screen: Screen<'a>,
    proceed: Proceed<'a>,
}

impl Tracer<'_> {
    /// `relax` gives what least squares would add to each working coefficient, if that is wanted.
    fn run<S: Solver>(
        mut self,
        mut solver: S,
        points: &mut Vec<Point>,
        relax: impl Fn(&mut S, &Working, Watch) -> Result<Option<Vec<f64>>, RegressionError>,
    ) -> Result<(), RegressionError> {
        let (Self { method, design, proceed, .. }, pulls) =
            (&self, self.screen.all_pulls(&self.working));
        let (method, design, proceed) = (*method, *design, *proceed);
        let ceiling =
            if pulls.iter().any(|&pull| pull > NO_PULL) { solver.ceiling(pulls) } else { 1.0 };
        let unit = design.response_unit() * design.column_unit;
        let is_convex = !matches!(method.penalty, Penalty::Mcp { .. } | Penalty::Scad { .. });
        let mut reached = ceiling;
        for alpha in self.alphas(ceiling * unit) {
            let done = points.len();
            let watch: Watch = &|| go_on(proceed, done);
            let lambda = (alpha / unit).clamp(1e-200, 1e200);
            while !is_convex && done == 0 && (lambda * 1.001).max(NO_PULL) < reached * WALKING_RATIO
            {
                reached *= WALKING_RATIO;
                self.fit(&mut solver, reached, watch)?;
            }
            let Certificate { rss, objective, shortfall } = self.fit(&mut solver, lambda, watch)?;
            let status = match shortfall <= method.tolerance {
                true if is_convex => Convergence::Converged,
                true => Convergence::Stationary,
                false => Convergence::Unconverged,
            };
            let objective = Some(objective * design.response_unit().powi(2));
            let (alpha, duality_gap) = (Some(alpha), is_convex.then_some(shortfall));
            let way = relax(&mut solver, &self.working, watch)?;
            for point in self.blends(way.as_deref(), rss) {
                let point = Point { alpha, objective, duality_gap, status, ..point? };
                if !method.admits(point.terms.len()) {
                    return Ok(());
                }
                points.push(point);
            }
        }
        Ok(())
    }

    fn alphas(&self, ceiling: f64) -> Vec<f64> {
        match self.method.grid {
            Grid::Given(ref alphas) => alphas.clone(),
            Grid::Spaced { points, least_ratio } => {
                let is_tall = self.design.prepared.rows > self.design.terms.column_count();
                let ratio = least_ratio.unwrap_or(if is_tall { 1e-4 } else { 1e-2 });
                let (first, last) = self.ends(ceiling, ratio);
                let ratio = least_ratio.unwrap_or((last / first).max(1e-300));
                let steps = (points - 1).max(1) as f64;
                (0..points).map(|step| first * ratio.powf(step as f64 / steps)).collect()
            }
        }
    }

    /// The first and the last `α` by default. The ceiling is in the response's units, but a ridge
    /// counts against the columns' mean squares, so a path has to follow those too.
    fn ends(&self, ceiling: f64, ratio: f64) -> (f64, f64) {
        let Design { scales, candidates, column_unit, prepared, .. } = self.design;
        let Penalty::Lasso { l1_ratio: share @ ..1.0 } = self.method.penalty else {
            return (ceiling, ceiling * ratio);
        };
        // The mean of the eigenvalues that are not zero, if every column were this long.
        let crowding = (candidates.len() as f64 / prepared.rows as f64).max(1.0);
        let eigenvalue =
            |scale: f64| (crowding * (scale * column_unit).powi(2)).clamp(1e-290, 1e290);
        let shortest = candidates.iter().map(|&column| scales[column]).fold(1.0, f64::min);
        let faint = ratio * eigenvalue(shortest) / (1.0 - share);
        if share == 0.0 {
            (HEAVY_RIDGE * eigenvalue(1.0), faint)
        } else {
            (ceiling, faint.min(ceiling * ratio))
        }
    }

    /// Solves on the working set until no column outside it would enter.
    fn fit(
        &mut self,
        solver: &mut impl Solver,
        lambda: f64,
        watch: Watch,
    ) -> Result<Certificate, RegressionError> {
        let Self { method, working, screen, .. } = self;
        let mut last = f64::INFINITY;
        loop {
            watch()?;
            if !working.is_complete() {
                working.admit(&solver.entrants(NEARLY * lambda, working, screen), watch)?;
            }
            let certificate = solver.solve(working, lambda, method.tolerance, watch)?;
            if working.is_complete() {
                return Ok(certificate);
            }
            screen.follow(working);
            if solver.entrants(lambda, working, screen).is_empty() {
                return Ok(certificate);
            }
            // Dropping columns while the objective stands still could go round in a circle.
            working.may_shrink =
                certificate.objective < std::mem::replace(&mut last, certificate.objective);
        }
    }

    /// The working fit or, given the `way` to least squares, each of its blends.
    fn blends(&self, way: Option<&[f64]>, rss: f64) -> Vec<Result<Point, RegressionError>> {
        let Self { method, design, working, .. } = self;
        let at = |shift: &dyn Fn(usize) -> f64| {
            let coefficient =
                |place| (working.columns[place], working.beta()[place] + shift(place));
            working.active().map(coefficient).collect()
        };
        let (Penalty::Relaxed { blends }, Some(way)) = (&method.penalty, way) else {
            return vec![design.point(at(&|_| 0.0), rss)];
        };
        let gain: f64 = way.iter().zip(working.pulls()).map(|(step, pull)| step * pull).sum();
        let blended = |&blend: &f64| {
            let coefficients = at(&|place| (1.0 - blend) * way[place]);
            let point = design.point(coefficients, rss - (1.0 - blend * blend) * gain)?;
            Ok(Point { blend: Some(blend), ..point })
        };
        blends.iter().map(blended).collect()
    }
}

/// Notices when an iteration has stopped making progress.
struct Progress {
    objective: f64,
    shortfall: f64,
    idle: usize,
    patience: usize,
}

impl Progress {
    fn new(patience: usize) -> Self {
        Self { objective: f64::INFINITY, shortfall: f64::INFINITY, idle: 0, patience }
    }

    /// Whether to stop at this certificate.
    fn is_over(&mut self, certificate: Certificate, tolerance: f64) -> bool {
        self.idle += 1;
        if certificate.objective < self.objective * (1.0 - 1e-11) {
            (self.objective, self.idle) = (certificate.objective, 0);
        }
        if certificate.shortfall < 0.9 * self.shortfall {
            (self.shortfall, self.idle) = (certificate.shortfall, 0);
        }
        certificate.shortfall <= tolerance || self.idle > self.patience
    }
}

/// The duality gap of a norm penalty, as a sum that does not cancel. The dual point is the residual
/// over `excess`, the dual norm of the pulls, if that is above 1. `paid` is `Σ βⱼ pullⱼ`.
fn duality_gap(rss: f64, penalty: f64, paid: f64, excess: f64) -> f64 {
    let shrink = excess.max(1.0).recip();
    0.5 * rss * (1.0 - shrink).powi(2) + (penalty - shrink * paid).max(0.0)
}

/// `gap / objective`, which is 0 where both are.
fn share(gap: f64, objective: f64) -> f64 {
    if gap == 0.0 { 0.0 } else { (gap / objective).min(1.0) }
}
