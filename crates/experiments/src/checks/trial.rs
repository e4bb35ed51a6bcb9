//! What a check works with: its seeds, its sizes, its simulations and its record.

use rand::Rng;
use sparsebound_core::{PenaltyWeight, Threshold};
use sparsebound_estimators::means::Rule;
use sparsebound_models::{MeansModel, Signal, stream};

use super::{Figure, Q2, Role, Row, SIGMA};
use crate::{LossPower, MeansStudy, Study, Summary};

/// Any error ends its check, and is shown as the reason that the check failed.
pub(super) type Attempt<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// How checks are run.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The seed of every simulation.
    pub seed: u64,
    /// Whether to run ten times the replicates, and to add the dimensions that take minutes.
    pub full: bool,
    /// A mistake to make on purpose, to see that it is caught.
    pub fault: Option<Fault>,
}

/// An error of 3%, made on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// In the hard thresholds that are simulated.
    Threshold,
    /// In the weight `γ` of the penalties that are simulated.
    Penalty,
    /// In the bounds and other exact values.
    Formula,
}

pub(super) struct Trial {
    settings: Settings,
    seeds: crate::Stream,
    pub(super) rows: Vec<Row>,
    pub(super) figures: Vec<Figure>,
}

impl Trial {
    pub(super) fn new(id: &str, settings: &Settings) -> Self {
        // The standard library's hashers may change between releases, and the draws must not.
        let name =
            id.bytes().fold(0_u64, |name, byte| name.wrapping_mul(131).wrapping_add(byte.into()));
        let seeds = stream(settings.seed, name);
        Self { settings: *settings, seeds, rows: Vec::new(), figures: Vec::new() }
    }

    /// Starts a row that should hold.
    pub(super) fn claim(&mut self, quantity: impl Into<String>, setting: &str) -> &mut Row {
        self.row(Role::Claim, quantity.into(), setting)
    }

    /// Starts a row that is wrong on purpose. Size it to be wrong by 15 standard errors or more.
    pub(super) fn control(&mut self, quantity: impl Into<String>, setting: &str) -> &mut Row {
        self.row(Role::Control, quantity.into(), setting)
    }

    fn row(&mut self, role: Role, quantity: String, setting: &str) -> &mut Row {
        let (setting, distortion) = (setting.to_owned(), self.distortion(Fault::Formula));
        let (simulated, exact, bound) = (None, None, None);
        self.rows.push_mut(Row { role, quantity, setting, simulated, exact, bound, distortion })
    }

    /// Starts a figure.
    pub(super) fn figure(&mut self, figure: Figure) -> &mut Figure {
        self.figures.push_mut(figure)
    }

    /// A seed that no other simulation has.
    pub(super) fn seed(&mut self) -> u64 {
        self.seeds.next_u64()
    }

    /// `usual` replicates, or ten times as many in a full run.
    pub(super) fn replicates(&self, usual: u64) -> u64 {
        if self.settings.full { 10 * usual } else { usual }
    }

    /// The `usual` sizes, and in a full run the `large` ones too.
    pub(super) fn sizes<T: Clone>(&self, usual: &[T], large: &[T]) -> Vec<T> {
        [usual, if self.settings.full { large } else { &[] }].concat()
    }

    /// Runs a study on a fresh seed. A replicate that was not solved is an error.
    pub(super) fn run(&mut self, study: &impl Study, replicates: u64) -> Attempt<Vec<Summary>> {
        let summaries = study.run(self.seed(), self.replicates(replicates))?;
        for summary in &summaries {
            if let Some((replicate, reason)) = &summary.first_failure {
                return Err(format!("replicate {replicate} failed: {reason}").into());
            } else if summary.unproved > 0 {
                return Err(format!("{} replicates were not proved", summary.unproved).into());
            }
        }
        Ok(summaries)
    }

    /// Simulates `rule` in the means model, with `σ = 1` and squared loss.
    pub(super) fn simulate(
        &mut self,
        signal: Signal,
        rule: &Rule,
        replicates: u64,
    ) -> Attempt<Summary> {
        self.simulate_in_loss(Q2, signal, rule, replicates)
    }

    /// The same, in any loss.
    pub(super) fn simulate_in_loss(
        &mut self,
        q: LossPower,
        signal: Signal,
        rule: &Rule,
        replicates: u64,
    ) -> Attempt<Summary> {
        let rule = self.with_fault(rule, signal.dimension())?;
        let study = MeansStudy::new(MeansModel::new(signal, SIGMA)?, q)?;
        Ok(self.run(&study.with_rule(&rule)?, replicates)?.remove(0))
    }

    /// The weight to simulate a penalty with.
    pub(super) fn gamma(&self, gamma: PenaltyWeight) -> Attempt<PenaltyWeight> {
        Ok(PenaltyWeight::new(gamma.get() * self.distortion(Fault::Penalty))?)
    }

    fn with_fault(&self, rule: &Rule, p: u64) -> Attempt<Rule> {
        Ok(match *rule {
            Rule::Hard(_) | Rule::Scaled { .. } | Rule::Adaptive { .. }
                if self.settings.fault == Some(Fault::Threshold) =>
            {
                let threshold = rule.prepare(p, SIGMA)?.threshold(1);
                Rule::Hard(Threshold::new(threshold * self.distortion(Fault::Threshold))?)
            }
            Rule::Minimax { gamma, cap } => Rule::Minimax { gamma: self.gamma(gamma)?, cap },
            Rule::Consistent { gamma } => Rule::Consistent { gamma: self.gamma(gamma)? },
            _ => rule.clone(),
        })
    }

    fn distortion(&self, fault: Fault) -> f64 {
        if self.settings.fault == Some(fault) { 1.03 } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_run_has_more_sizes_and_more_replicates() {
        let plan = |full| {
            let trial = Trial::new("", &Settings { seed: 0, full, fault: None });
            (trial.sizes(&[1, 2], &[3]), trial.replicates(7))
        };
        assert_eq!([plan(false), plan(true)], [(vec![1, 2], 7), (vec![1, 2, 3], 70)]);
    }
}
