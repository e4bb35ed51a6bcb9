//! The signal that a goal needs, and the setting that holds an FDR.

use sparsebound_core::{Level, Sparsity};
use sparsebound_estimators::means::Rule;

use super::case::SIGNALS;
use super::root::{Target, with_error};
use super::{Basis, Case, Dial, Figure, Forecast, Planner, PlanningError, Result};

/// What the signal should be strong enough for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// This share of the signals is picked, on average.
    Power(Level),
    /// The picks are exactly the signals, with this chance.
    Recovery(Level),
}

impl Goal {
    /// The figure that the goal is about.
    pub fn of(self, forecast: &Forecast) -> Figure {
        match self {
            Self::Power(_) => forecast.power,
            Self::Recovery(_) => forecast.exact_recovery,
        }
    }

    /// The value that the figure should reach.
    pub fn target(self) -> f64 {
        let (Self::Power(target) | Self::Recovery(target)) = self;
        target.get()
    }
}

impl Planner {
    /// The least signal at which `rule`, which may depend on the signal, meets `goal`. Given `fdr`,
    /// the rule's dial is set for that FDR at each signal.
    ///
    /// # Errors
    /// If no signal is enough or none is needed, or as for [`setting_for`](Self::setting_for).
    pub fn signal_for(
        &self,
        goal: Goal,
        sparsity: Sparsity,
        rule: impl Fn(Case) -> Rule,
        fdr: Option<Level>,
    ) -> Result<Figure> {
        let mut setting = None;
        let mut figure = |planner: &Self, a: f64| {
            let case = Case::new(sparsity, a.min(*SIGNALS.end()))?;
            let mut rule = rule(case);
            if let Some(fdr) = fdr {
                // The last signal's setting is a close start.
                rule = setting.map_or(Ok(rule.clone()), |last| Dial::turn(&rule, last))?;
                let (dial, strictness, _) = planner.strictness_for(fdr, &rule, case)?;
                rule = Dial::turn(&rule, *setting.insert(dial.strictness(strictness)))?;
            }
            planner.selection(&rule, case).map(|forecast| goal.of(&forecast))
        };
        let (target, rough) = (Target::AtLeast(goal.target()), self.rough());
        let guess = 1.0 + (2.0 * (sparsity.p() as f64 / sparsity.s().max(1) as f64).ln()).sqrt();
        let guess =
            target.least(SIGNALS, guess, |a| figure(&rough, a)).map_or(guess, |near| near.0);
        let found = target.least(SIGNALS, guess, |a| figure(self, a))?;
        if found.0 == *SIGNALS.start() {
            return Err(PlanningError::NeedsNoSignal(found.1));
        }
        with_error(found, |a| figure(self, a))
    }

    /// The loosest value of the rule's [`Dial`] at which its FDR in `case` is at most `fdr`. It is
    /// [`Dial::loosest`] if even that will do.
    ///
    /// # Errors
    /// If the rule has no dial, no value will do, or as for [`forecast`](Self::forecast).
    pub fn setting_for(&self, fdr: Level, rule: &Rule, case: Case) -> Result<Figure> {
        let (dial, near, _) = self.rough().strictness_for(fdr, rule, case)?;
        let rule = Dial::turn(rule, dial.strictness(near))?;
        let (_, strictness, reached) = self.strictness_for(fdr, &rule, case)?;
        let value = dial.strictness(strictness);
        if value == dial.loosest() {
            return Ok(Figure { value, basis: Basis::Exact });
        }
        let found = with_error((strictness, reached), |at| self.fdr_at(dial, at, &rule, case))?;
        Ok(Figure { value, ..found.times(value / strictness) })
    }

    fn strictness_for(&self, fdr: Level, rule: &Rule, case: Case) -> Result<(Dial, f64, Figure)> {
        let (dial, start) = Dial::of(rule).ok_or(PlanningError::NoDial)?;
        let figure = |at| self.fdr_at(dial, at, rule, case);
        let (strictness, reached) =
            Target::AtMost(fdr.get()).least(dial.range(), dial.strictness(start), figure)?;
        Ok((dial, strictness, reached))
    }

    fn fdr_at(&self, dial: Dial, strictness: f64, rule: &Rule, case: Case) -> Result<Figure> {
        Ok(self.selection(&Dial::turn(rule, dial.strictness(strictness))?, case)?.fdr)
    }
}
