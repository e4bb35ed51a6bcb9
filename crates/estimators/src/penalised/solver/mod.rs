//! Following a penalty down a path, on a working set of columns that grows as it must.

mod active;
mod certificate;
mod dual;
mod factor;
mod gram;
mod grid;
mod krylov;
mod screen;
mod separable;
mod shape;
mod slope;
mod working;

use self::certificate::{Certificate, share};
use self::krylov::Krylov;
use self::screen::Screen;
use self::separable::Separable;
use self::slope::Slope;
use self::working::{Quadratic, Working};
use super::design::Design;
use super::method::{FEW_COLUMNS, Method, Penalty, Proceed, Watch, go_on};
use super::result::{Convergence, Point};
use crate::regression::RegressionError;

/// The ratio of each `λ` to the last on the way down to the first point of MCP or SCAD: that of
/// 100 points over two decades.
const WALKING_RATIO: f64 = 0.954_548_456_661_834_1;
/// A convex fit that is over the first ratio below the last is approached in strides of the second.
/// From far away, the way to a nearly exact fit leads through many more columns than it keeps.
const LEAP: (f64, f64) = (1e-2, 0.1);
/// The tolerance of a fit that is only a place to start from.
const ROUGH: f64 = 0.01;
/// A detour goes back to this multiple of `λ`. One is due each time that `λ` falls by the ratio.
const DETOUR: (f64, f64) = (2.2, 0.89);
/// A column joins the working set once its pull is this share of what it needs to enter the fit.
const NEARLY: f64 = 0.95;
/// A pull under this is rounding.
const NO_PULL: f64 = 1e-15;

/// A penalty of strength `λ`, in the design's units. A column's pull is its product with the residual.
trait Solver {
    /// The least `λ` at which nothing enters, given the size of every column's pull.
    fn ceiling(&self, pulls: Vec<f64>) -> f64;

    /// The columns outside the working set that would enter at `lambda`, the keenest first.
    /// None enters on a pull that may be rounding, or a vanishing `lambda` would let in all.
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
    let may_crowd = matches!(
        method.penalty,
        Penalty::Lasso { l1_ratio: ..1.0 } | Penalty::Slope { .. } | Penalty::SlopeWith { .. }
    );
    let mut working = Working::new(design, may_crowd);
    let count = design.candidates.len();
    let is_ridge = method.penalty == Penalty::Lasso { l1_ratio: 0.0 };
    let (is_few, is_tall) = (count <= FEW_COLUMNS, count <= design.rows());
    // A long path through tall data takes in most columns.
    if is_ridge || is_few || (is_tall && method.is_long()) {
        working.fill(&|| go_on(proceed, 0))?;
    }
    let factor_is_cheap = is_few || (is_tall && !method.is_long());
    let krylov = (is_ridge && !factor_is_cheap).then(|| Krylov::new(&working));
    let screen = Screen::new(design, &working);
    let tracer = Tracer { method, design, working, screen, proceed, next_detour: 0.0 };
    match &method.penalty {
        Penalty::Slope { level } => {
            tracer.run(Slope::at_level(*level, design), points, |_, _, _| Ok(None))
        }
        Penalty::SlopeWith { weights } => {
            tracer.run(Slope::new(weights, design)?, points, |_, _, _| Ok(None))
        }
        penalty => {
            let solver = Separable::new(penalty, design, krylov);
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
    /// The `λ` at which the next detour is due.
    next_detour: f64,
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
        let is_convex = method.penalty.is_convex();
        let mut reached = ceiling;
        self.next_detour = DETOUR.1 * ceiling;
        for alpha in grid::alphas(method, design, ceiling * unit) {
            let done = points.len();
            let watch: Watch = &|| go_on(proceed, done);
            let lambda = (alpha / unit).clamp(1e-200, 1e200);
            if is_convex {
                self.stride_down(&mut solver, reached, lambda, watch)?;
            } else if done == 0 {
                self.walk_down(&mut solver, reached, lambda, watch)?;
            }
            reached = reached.min(lambda);
            let found = self.settle(&mut solver, lambda, watch)?;
            let rss = design.trusted_rss(&self.working.coefficients(), found.rss);
            let objective = (found.objective - 0.5 * found.rss) + 0.5 * rss;
            let shortfall = match is_convex {
                true => share(found.shortfall * found.objective, objective).max(found.shortfall),
                false => found.shortfall,
            };
            let status = match shortfall <= method.gap {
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

    /// Goes to the fit just before `lambda` on a fine path, since a local minimum depends on the way.
    fn walk_down(
        &mut self,
        solver: &mut impl Solver,
        mut from: f64,
        lambda: f64,
        watch: Watch,
    ) -> Result<(), RegressionError> {
        while (lambda * 1.001).max(NO_PULL) < from * WALKING_RATIO {
            from *= WALKING_RATIO;
            self.settle(solver, from, watch)?;
        }
        Ok(())
    }

    /// Goes most of the way to a `lambda` that is far below.
    fn stride_down(
        &mut self,
        solver: &mut impl Solver,
        mut from: f64,
        lambda: f64,
        watch: Watch,
    ) -> Result<(), RegressionError> {
        let is_far = lambda < LEAP.0 * from && !self.working.is_complete();
        while is_far && lambda.max(NO_PULL) < LEAP.1 * from {
            from *= LEAP.1;
            self.working.shrink();
            self.fit(solver, (from, ROUGH), watch)?;
        }
        Ok(())
    }

    /// The fit at `lambda`. A local minimum is now and then left for a sparser fit and approached
    /// afresh, which often finds a lower one.
    fn settle(
        &mut self,
        solver: &mut impl Solver,
        lambda: f64,
        watch: Watch,
    ) -> Result<Certificate, RegressionError> {
        self.working.shrink();
        let first = self.fit(solver, (lambda, self.method.gap), watch)?;
        if self.method.penalty.is_convex() || lambda > self.next_detour {
            return Ok(first);
        }
        self.next_detour = DETOUR.1 * lambda;
        let coefficients = self.working.coefficients();
        solver.solve(&mut self.working, DETOUR.0 * lambda, ROUGH, watch)?;
        self.screen.follow(&self.working);
        let second = self.fit(solver, (lambda, self.method.gap), watch)?;
        if second.objective < first.objective && second.shortfall <= self.method.gap {
            return Ok(second);
        }
        self.working.restore(&coefficients);
        self.screen.follow(&self.working);
        Ok(first)
    }

    /// Solves on the working set until no column outside it would enter.
    fn fit(
        &mut self,
        solver: &mut impl Solver,
        (lambda, tolerance): (f64, f64),
        watch: Watch,
    ) -> Result<Certificate, RegressionError> {
        let Self { working, screen, .. } = self;
        let entrants = |solver: &_, lambda, working: &Working, screen: &mut Screen| match working
            .is_complete()
        {
            true => Vec::new(),
            false => Solver::entrants(solver, lambda, working, screen),
        };
        loop {
            watch()?;
            working.admit(&entrants(solver, NEARLY * lambda, working, screen), watch)?;
            let certificate = solver.solve(working, lambda, tolerance, watch)?;
            screen.follow(working);
            if entrants(solver, lambda, working, screen).is_empty() {
                return Ok(certificate);
            }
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
            let coefficients: Vec<_> = at(&|place| (1.0 - blend) * way[place]);
            let rss = design.trusted_rss(&coefficients, rss - (1.0 - blend * blend) * gain);
            let point = design.point(coefficients, rss)?;
            Ok(Point { blend: Some(blend), ..point })
        };
        blends.iter().map(blended).collect()
    }
}
