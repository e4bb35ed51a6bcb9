//! Minimising a quadratic over variables that each stay in an interval, by an active-set method.
//!
//! A variable that reaches an end of its interval stays there. Letting it go is left to the caller.

use super::factor::{BATCH, Factor};
use crate::penalised::method::Watch;
use crate::regression::RegressionError;
use crate::regression::linalg::{Lanes, flat, flat_mut, zeros};

/// A pivot under this share of its diagonal entry may be rounding.
const LEAST_PIVOT: f64 = 1e-13;
/// A slope under this, along a direction of length 1, may be rounding.
const LEAST_SLOPE: f64 = 1e-15;

#[derive(Clone, Copy, Debug)]
pub(super) struct Variable {
    /// Its row and column in the Gram matrix.
    pub(super) place: usize,
    /// What the Hessian adds to its diagonal entry there.
    pub(super) shift: f64,
    pub(super) value: f64,
    pub(super) low: f64,
    pub(super) high: f64,
    /// Minus the objective's derivative.
    pub(super) pull: f64,
}

pub(super) struct ActiveSet<'a> {
    pub(super) gram: &'a [Vec<Lanes>],
    /// Of the Hessian of `free`.
    pub(super) factor: &'a mut Factor,
    pub(super) free: Vec<Variable>,
    /// Those that are to move no further.
    pub(super) held: Vec<Variable>,
}

impl ActiveSet<'_> {
    /// Frees each of `waiting`. Where that would leave the Hessian singular or indefinite, there
    /// is a direction that costs nothing or gains, and it is followed until some variable is held.
    pub(super) fn take_in(
        &mut self,
        mut waiting: Vec<Variable>,
        watch: Watch,
    ) -> Result<(), RegressionError> {
        waiting.reverse();
        let mut batch: [Vec<Lanes>; BATCH] =
            std::array::from_fn(|_| zeros(self.free.len() + waiting.len()));
        while !waiting.is_empty() {
            watch()?;
            let (known, count) = (self.free.len(), waiting.len().min(BATCH));
            for (column, variable) in batch.iter_mut().zip(waiting.iter().rev()) {
                self.gather(variable, 0, column);
            }
            match count {
                1 => self.factor.forward(&mut batch[0], 0),
                _ => self.factor.forward_together(&mut batch),
            }
            for column in &mut batch[..count] {
                let Some(variable) = waiting.pop() else { break };
                self.gather(&variable, known, column);
                self.factor.forward(column, known);
                let diagonal = flat(&self.gram[variable.place])[variable.place];
                let explained: f64 = flat(column)[..self.free.len()].iter().map(|l| l * l).sum();
                let (pivot, least) =
                    (diagonal + variable.shift - explained, LEAST_PIVOT * diagonal);
                if pivot > least {
                    self.factor.push(column, pivot);
                    self.free.push(variable);
                } else {
                    let curvature = if pivot < -least { 0.0 } else { least };
                    self.slide(variable, column, curvature, &mut waiting);
                    break;
                }
            }
        }
        Ok(())
    }

    /// Fills `out` with the variable's entries in the Gram matrix at the free ones from `first` on.
    fn gather(&self, variable: &Variable, first: usize, out: &mut [Lanes]) {
        let row = flat(&self.gram[variable.place]);
        let entries = flat_mut(out).iter_mut().zip(&self.free).skip(first);
        entries.for_each(|(entry, other)| *entry = row[other.place]);
    }

    /// Moves `variable` downhill, and the free ones so that their pulls stay as they are. `solved`
    /// is its column after the forward solve, and `curvature` at least that of the direction.
    fn slide(
        &mut self,
        variable: Variable,
        solved: &mut [Lanes],
        curvature: f64,
        waiting: &mut Vec<Variable>,
    ) {
        self.factor.backward(solved);
        let len = self.free.len();
        let direction = &mut flat_mut(solved)[..=len];
        direction[len] = -1.0;
        self.free.push(variable);
        let mut slope: f64 = direction.iter().zip(&self.free).map(|(d, v)| d * v.pull).sum();
        let length = direction.iter().map(|d| d * d).sum::<f64>().sqrt();
        // On the level, as between duplicates, the newcomer gives way.
        let is_level = slope.abs() <= LEAST_SLOPE * length && curvature > 0.0;
        if if is_level { variable.value < 0.0 } else { slope < 0.0 } {
            direction.iter_mut().for_each(|d| *d = -*d);
            slope = -slope;
        }
        let furthest = if is_level { variable.value.abs() } else { slope / curvature };
        let (step, blocker) = self.advance(direction, furthest.min(1e6));
        let places: Vec<usize> = self.free.iter().map(|free| free.place).collect();
        let mut variable = self.free.remove(len);
        for other in waiting.iter_mut().chain([&mut variable]) {
            let row = flat(&self.gram[other.place]);
            other.pull -= step
                * places.iter().zip(&*direction).map(|(&place, d)| row[place] * d).sum::<f64>();
        }
        variable.pull -= step * variable.shift * direction[len];
        match blocker {
            Some(index) if index < len => {
                self.hold(index);
                waiting.push(variable);
            }
            _ => self.held.push(variable),
        }
    }

    /// Takes Newton steps, holding each variable that gets in the way, until one is whole.
    pub(super) fn descend(&mut self, watch: Watch) -> Result<(), RegressionError> {
        loop {
            watch()?;
            let direction = self.newton_step();
            let (step, Some(blocker)) = self.advance(flat(&direction), 1.0) else { return Ok(()) };
            self.free.iter_mut().for_each(|variable| variable.pull *= 1.0 - step);
            self.hold(blocker);
        }
    }

    pub(super) fn newton_step(&self) -> Vec<Lanes> {
        let mut step = zeros(self.free.len());
        flat_mut(&mut step).iter_mut().zip(&self.free).for_each(|(step, free)| *step = free.pull);
        self.factor.forward(&mut step, 0);
        self.factor.backward(&mut step);
        step
    }

    /// Moves the free variables by up to `furthest` times `direction`. Returns how far they went,
    /// and the one that stopped them, which is left exactly at its end.
    fn advance(&mut self, direction: &[f64], furthest: f64) -> (f64, Option<usize>) {
        let end = |variable: &Variable, d: f64| if d > 0.0 { variable.high } else { variable.low };
        let (mut step, mut blocker) = (furthest, None);
        for (index, (variable, &d)) in self.free.iter().zip(direction).enumerate() {
            let room = (end(variable, d) - variable.value).abs();
            if d != 0.0 && room <= step * d.abs() {
                (step, blocker) = (room / d.abs(), Some(index));
            }
        }
        for (variable, d) in self.free.iter_mut().zip(direction) {
            variable.value = (variable.value + step * d).max(variable.low).min(variable.high);
        }
        if let Some(index) = blocker {
            self.free[index].value = end(&self.free[index], direction[index]);
        }
        (step, blocker)
    }

    fn hold(&mut self, index: usize) {
        self.factor.remove(index);
        self.held.push(self.free.remove(index));
    }
}
