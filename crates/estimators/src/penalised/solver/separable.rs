//! The Lasso, the elastic net, MCP and SCAD.
//!
//! A sweep of coordinate descent decides which coefficients are non-zero, and in which zone of the
//! penalty. On that pattern the objective is a quadratic, which the active-set method minimises.

use super::Solver;
use super::active::{ActiveSet, Variable};
use super::certificate::{Certificate, Progress, duality_gap, share};
use super::dual::Dual;
use super::factor::Factor;
use super::krylov::Krylov;
use super::screen::Screen;
use super::shape::Shape;
use super::working::{Quadratic, Working};
use crate::penalised::design::Design;
use crate::penalised::method::{Penalty, Watch};
use crate::regression::RegressionError;
use crate::regression::linalg::flat;

/// Near a ridge it takes a vast `λ` to keep nothing, so a path starts where this ratio's would.
const LEAST_L1_RATIO: f64 = 1e-3;
/// Under this, neither a factor nor the dual can tell wide columns with a ridge from dependent ones.
const FAINTEST_RIDGE: f64 = 1e-12;
/// Between two uses of the active-set method.
const MOST_SWEEPS: usize = 10;
/// Between two certificates.
const DUAL_STEPS: usize = 4;

pub(super) struct Separable<'a> {
    penalty: &'a Penalty,
    units: (f64, f64),
    /// For a ridge, where a factor would cost more.
    krylov: Option<Krylov>,
    factor: Factor,
    /// The column of each of the factor's rows, and the shift of its diagonal entry.
    factored: Vec<(usize, f64)>,
    /// The rounds taken with a factor whose ridge is out of date.
    stale_rounds: usize,
    /// That of the last round.
    lambda: f64,
}

impl Solver for Separable<'_> {
    fn ceiling(&self, pulls: Vec<f64>) -> f64 {
        pulls.into_iter().fold(0.0, f64::max)
            / self.shape(1.0).first().slope(0.0).max(LEAST_L1_RATIO)
    }

    fn entrants(&self, lambda: f64, working: &Working, screen: &mut Screen) -> Vec<usize> {
        let threshold = self.shape(lambda).threshold().max(working.error_in_pulls());
        let above = screen.above(threshold, working);
        above.into_iter().map(|(column, _)| column).collect()
    }

    fn solve(
        &mut self,
        working: &mut Working,
        lambda: f64,
        tolerance: f64,
        watch: Watch,
    ) -> Result<Certificate, RegressionError> {
        let shape = self.shape(lambda);
        let ridge = shape.first().curvature.max(0.0);
        // Under a heavy ridge the whole fit gains so little that a wrong one would have a small gap.
        let of_gain = tolerance / (1.0 + ridge);
        // With a ridge the gap goes as the square of the coefficients' error. More digits cost
        // only a Newton step or two, as they would not in the dual.
        let tolerance = match working.gram() {
            Some(_) if ridge > 0.0 => of_gain.min(tolerance * tolerance.max(1e-7)),
            _ => of_gain,
        };
        if let Some(krylov) = &mut self.krylov {
            krylov.solve(working, (ridge, tolerance), watch)?;
            let certificate = certify(&shape, working);
            if certificate.shortfall <= tolerance
                || (ridge < FAINTEST_RIDGE && working.len() >= working.rows())
            {
                return Ok(certificate);
            }
            // Its error goes with the largest eigenvalue, which the other methods can beat.
            self.krylov = None;
        }
        if working.gram().is_none() {
            return solve_dual(&shape, working, tolerance, watch);
        }
        let mut progress = Progress::new(10);
        loop {
            watch()?;
            // At a new `λ` the old pattern is solved first, or many columns would enter only to leave.
            let is_new = std::mem::replace(&mut self.lambda, lambda) != lambda;
            if !(is_new && shape.is_convex() && working.active().next().is_some()) {
                find_pattern(&shape, working);
            }
            let variable = |place| variable(&shape, working, place);
            let mut set = self.active_set(working, variable, watch)?;
            set.descend(watch)?;
            let ActiveSet { free, held, .. } = set;
            self.remember(working, &free);
            working.update(|beta| {
                free.iter().chain(&held).for_each(|own| beta[own.place] = own.value)
            });
            let certificate = certify(&shape, working);
            if progress.is_over(certificate, tolerance) {
                return Ok(certificate);
            }
        }
    }
}

impl<'a> Separable<'a> {
    pub(super) fn new(penalty: &'a Penalty, design: &Design, krylov: Option<Krylov>) -> Self {
        let units = (design.response_unit(), design.column_unit);
        Self {
            penalty,
            units,
            krylov,
            factor: Factor::default(),
            factored: Vec::new(),
            stale_rounds: 0,
            lambda: 0.0,
        }
    }

    fn shape(&self, lambda: f64) -> Shape {
        Shape::new(self.penalty, lambda, self.units)
    }

    /// What least squares on the Lasso's columns would add to each working coefficient.
    pub(super) fn way_to_least_squares(
        &mut self,
        working: &Working,
        watch: Watch,
    ) -> Result<Vec<f64>, RegressionError> {
        let mut way = vec![0.0; working.len()];
        let (low, high) = (f64::NEG_INFINITY, f64::INFINITY);
        let unbounded = |place| Variable {
            place,
            shift: 0.0,
            value: 0.0,
            low,
            high,
            pull: working.pulls()[place],
        };
        let set = self.active_set(working, unbounded, watch)?;
        let (step, free) = (set.newton_step(), set.free);
        free.iter().zip(flat(&step)).for_each(|(own, step)| way[own.place] = own.value + step);
        set.held.iter().for_each(|own| way[own.place] = own.value);
        self.remember(working, &free);
        Ok(way)
    }

    /// The non-zero coefficients as variables, with the factor brought up to date for them.
    fn active_set<'b>(
        &'b mut self,
        working: &'b Working,
        variable: impl Fn(usize) -> Variable,
        watch: Watch,
    ) -> Result<ActiveSet<'b>, RegressionError> {
        let gram = working.gram().expect("only the dual, which has no active set, gives it up");
        // A factor with a larger ridge still leads downhill. It is kept until the extra rounds
        // have cost about what a new one would.
        if self.stale_rounds > self.factored.len() / 64 {
            self.factor.truncate(0);
            (self.factored, self.stale_rounds) = (Vec::new(), 0);
        }
        let still_free = |&(column, shift): &(usize, f64)| {
            let own =
                variable(working.place(column).filter(|&place| working.beta()[place] != 0.0)?);
            let is_stale = 0.0 < own.shift && own.shift < shift;
            (own.shift == shift || is_stale).then_some((Variable { shift, ..own }, is_stale))
        };
        let mut kept: Vec<_> = self.factored.iter().map(still_free).collect();
        self.factor.retain(&mut kept);
        self.stale_rounds += usize::from(kept.iter().flatten().any(|&(_, is_stale)| is_stale));
        let free: Vec<Variable> = kept.into_iter().flatten().map(|(own, _)| own).collect();
        let mut is_free = vec![false; working.len()];
        free.iter().for_each(|own| is_free[own.place] = true);
        let mut waiting: Vec<_> =
            working.active().filter(|&place| !is_free[place]).map(&variable).collect();
        // Small coefficients are the likeliest to leave, which costs least at the factor's end.
        waiting.sort_by(|a, b| b.value.abs().total_cmp(&a.value.abs()));
        let mut set = ActiveSet { gram, factor: &mut self.factor, free, held: Vec::new() };
        set.take_in(waiting, watch)?;
        Ok(set)
    }

    fn remember(&mut self, working: &Working, free: &[Variable]) {
        self.factored = free.iter().map(|own| (working.columns[own.place], own.shift)).collect();
    }
}

fn solve_dual(
    shape: &Shape,
    working: &mut Working,
    tolerance: f64,
    watch: Watch,
) -> Result<Certificate, RegressionError> {
    let mut dual = Dual::new(working, shape.first().slope(0.0), shape.first().curvature);
    let mut progress = Progress::new(50);
    loop {
        for _ in 0..DUAL_STEPS {
            watch()?;
            dual.step(working);
        }
        working.update(|beta| beta.copy_from_slice(&dual.coefficients()));
        let certificate = certify(shape, working);
        if progress.is_over(certificate, tolerance) {
            return Ok(certificate);
        }
    }
}

/// Sweeps until few coefficients change zone, since each change costs the active-set method more.
fn find_pattern(shape: &Shape, working: &mut Working) {
    let few = 3 + working.active().count() / 32;
    for sweep in 0..MOST_SWEEPS {
        // A convex pattern has just been solved, and only needs new members.
        let (skips_active, mut changes) = (sweep == 0 && shape.is_convex(), 0);
        working.sweep(|beta, pull, length| {
            let new =
                if skips_active && beta != 0.0 { beta } else { shape.minimise(beta, pull, length) };
            let pattern = |beta: f64| (beta == 0.0, shape.zone(beta.abs()).start);
            changes += usize::from(new != beta && pattern(new) != pattern(beta));
            new
        });
        if changes <= few {
            return;
        }
    }
}

/// A non-zero coefficient, kept to its sign and its zone.
fn variable(shape: &Shape, working: &Working, place: usize) -> Variable {
    let value = working.beta()[place];
    let zone = shape.zone(value.abs());
    let (low, high) = if value > 0.0 { (zone.start, zone.end) } else { (-zone.end, -zone.start) };
    let pull = working.pulls()[place] - value.signum() * zone.slope(value.abs());
    Variable { place, shift: zone.curvature, value, low, high, pull }
}

fn certify(shape: &Shape, working: &Working) -> Certificate {
    let (rss, pairs) = (working.rss(), || working.beta().iter().zip(working.pulls()));
    let (lambda, ridge) = (shape.first().slope(0.0), shape.first().curvature);
    let penalty: f64 = working.active().map(|place| shape.value(working.beta()[place].abs())).sum();
    let objective = 0.5 * rss + penalty;
    if !shape.is_convex() {
        let slope = |(&beta, &pull): (&f64, &f64)| match beta {
            0.0 => pull.abs() - lambda,
            _ => (pull - beta.signum() * shape.zone(beta.abs()).slope(beta.abs())).abs(),
        };
        return Certificate {
            rss,
            objective,
            shortfall: pairs().map(slope).fold(0.0, f64::max) / lambda,
        };
    }
    // The ridge as extra rows makes a Lasso. Where it outweighs `λ`, its conjugate does better.
    let (mut squares, mut sizes, mut paid, mut largest, mut conjugate_gap) =
        (0.0, 0.0, 0.0, 0.0, 0.0);
    for (&beta, &pull) in pairs() {
        let net = pull - ridge * beta;
        (squares, sizes, paid) = (squares + beta * beta, sizes + beta.abs(), paid + beta * net);
        largest = net.abs().max(largest);
        if ridge > 0.0 {
            let within = pull.max(-lambda).min(lambda);
            conjugate_gap +=
                0.5 * (net - within).powi(2) / ridge + (lambda * beta.abs() - beta * within);
        }
    }
    let error = working.error_in_pulls();
    let excess = largest / lambda;
    let mut gap = duality_gap(rss + ridge * squares, lambda * sizes, paid, excess, (error, lambda));
    if ridge > 0.0 {
        gap = gap.min(conjugate_gap + 0.5 * error * error / ridge);
    }
    Certificate { rss, objective, shortfall: share(gap, objective) }
}
