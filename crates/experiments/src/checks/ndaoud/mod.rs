//! Ndaoud's results, and what their checks share. The noise level is 1 unless a setting says not.

mod bayes;
mod lower_bounds;
mod recovery;
mod regimes;
mod tables;
mod tails;
mod thresholds;
mod upper_bounds;

use sparsebound_bounds::{a_q, hard_worst_signal, t_star};

use super::{Attempt, Check, Measured, SIGMA, Trial, steps};
use crate::{Exact, LossPower, Rule, Signal, SignalStrength, Sparsity, Threshold};

pub(super) const CHECKS: &[Check] = &[
    bayes::THEOREM_1,
    lower_bounds::THEOREM_3,
    lower_bounds::PSI,
    lower_bounds::THEOREM_4,
    bayes::PROPOSITION_5,
    thresholds::ESTIMATOR_7,
    upper_bounds::THEOREM_7,
    upper_bounds::COROLLARY_8,
    upper_bounds::THEOREM_9,
    upper_bounds::COROLLARY_10,
    thresholds::ESTIMATOR_8,
    upper_bounds::THEOREM_12,
    regimes::THREE_REGIMES,
    recovery::RECOVERY_AND_ESTIMATION,
    tails::TAIL_BOUNDS,
];

/// The dimension and the number of signals of most settings.
const P: u64 = 1_000_000;
const S: u64 = 1000;

/// The least size of a signal.
#[derive(Clone, Copy, Debug)]
enum Strength {
    /// This multiple of `t*`.
    Weak(f64),
    /// `a_q(ε)`, in the transition.
    Between(f64),
    /// This multiple of `a_q(1)`.
    Strong(f64),
    /// This size.
    Given(f64),
}

/// The vectors with at most `s` signals of size at least `a`, and a loss.
#[derive(Clone, Debug)]
struct Class {
    sparsity: Sparsity,
    a: SignalStrength,
    q: LossPower,
    /// For a row's setting.
    name: String,
}

/// The form of most functions of the bounds crate.
type Formula = fn(
    Sparsity,
    SignalStrength,
    crate::NoiseLevel,
    LossPower,
) -> Result<sparsebound_bounds::Value, sparsebound_bounds::DomainError>;

impl Class {
    fn new(p: u64, s: u64, strength: Strength, q: f64) -> Attempt<Self> {
        let (sparsity, loss) = (Sparsity::new(p, s)?, LossPower::new(q)?);
        let (a, name) = match strength {
            Strength::Weak(1.0) => (t_star(sparsity, SIGMA)?, "t*".to_owned()),
            Strength::Weak(times) => (times * t_star(sparsity, SIGMA)?, format!("{times} t*")),
            Strength::Between(eps) => (a_q(sparsity, SIGMA, loss, eps)?, format!("a_{q}({eps})")),
            Strength::Strong(times) => {
                (times * a_q(sparsity, SIGMA, loss, 1.0)?, format!("{times} a_{q}(1)"))
            }
            Strength::Given(a) => (a, format!("{}", (100.0 * a).round() / 100.0)),
        };
        let p = if p.is_multiple_of(10_000) { format!("{p:e}") } else { p.to_string() };
        let name = format!("p = {p}, s = {s}, q = {q}, a = {name}");
        Ok(Self { sparsity, a: SignalStrength::new(a)?, q: loss, name })
    }

    /// The class with [`P`] values, [`S`] signals and squared loss.
    fn usual(strength: Strength) -> Attempt<Self> {
        Self::new(P, S, strength, 2.0)
    }

    fn signals(&self) -> f64 {
        self.sparsity.s() as f64
    }

    fn value(&self, formula: Formula) -> Attempt<f64> {
        Ok(formula(self.sparsity, self.a, SIGMA, self.q)?.get())
    }

    fn per_signal(&self, formula: Formula) -> Attempt<f64> {
        Ok(self.value(formula)? / self.signals())
    }

    fn t_star(&self) -> Attempt<Threshold> {
        Ok(Threshold::new(t_star(self.sparsity, SIGMA)?)?)
    }

    /// Estimator (7).
    fn scaled(&self) -> Rule {
        Rule::Scaled { s: self.sparsity.s(), a: self.a }
    }

    /// Estimator (8).
    fn adaptive(&self) -> Rule {
        Rule::Adaptive { s: self.sparsity.s(), q: self.q }
    }

    fn exact(&self, rule: &Rule) -> Attempt<Exact> {
        Ok(Exact::new(rule, self.sparsity, self.a, SIGMA, self.q)?)
    }

    /// The risk of a hard or soft threshold, with every signal at the size that is worst for it.
    fn worst_risk(&self, trial: &mut Trial, rule: &Rule) -> Attempt<Measured> {
        let t = Threshold::new(self.exact(rule)?.threshold.ok_or("the rule has no threshold")?)?;
        let worst = match rule {
            // Its risk rises with the signal, and by here has reached its limit.
            Rule::Soft(_) => self.a.get().max(t.get() + 10.0),
            _ => hard_worst_signal(self.a, SIGMA, self.q, t)?,
        };
        let signal = Signal::constant(self.sparsity, SignalStrength::new(worst)?)?;
        // As many signals in all whatever `s` is, since their errors make most of the variance.
        let replicates = 3_000_000 / self.sparsity.s().max(10);
        Ok(trial.simulate_in_loss(self.q, signal, rule, replicates)?.risk.into())
    }
}

/// A function of the signal's size at 201 even steps from 0 to `last`.
fn curve(last: f64, at: impl Fn(Strength) -> Attempt<f64>) -> Attempt<Vec<(f64, f64)>> {
    steps(0.0, last, 200).map(|a| Ok((a, at(Strength::Given(a))?))).collect()
}
