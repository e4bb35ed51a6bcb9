//! What a study should find, where a formula gives it.

use sparsebound_bounds::{
    DomainError, Value, expected_fn, fdr, fwer, hard_risk, hard_sup_risk, soft_risk, soft_sup_risk,
};
use sparsebound_core::{LossPower, NoiseLevel, SignalStrength, Sparsity, Threshold, normal};
use sparsebound_estimators::means::{Rule, RuleError};

/// The exact values of a rule's [`Summary`](crate::Summary), for `s` signals of size `a`.
///
/// Rules with one fixed threshold have them all, but for the risks of SCAD and MCP.
/// Benjamini-Hochberg has its FDR. The rest are `None`, as is a value outside the formulas' range.
/// ```
/// # use sparsebound_experiments::*;
/// let (sparsity, a) = (Sparsity::new(1000, 200)?, SignalStrength::new(3.0)?);
/// let rule = Rule::BenjaminiHochberg(Level::new(0.25)?);
/// let exact = Exact::new(&rule, sparsity, a, NoiseLevel::UNIT, LossPower::SQUARED)?;
/// assert_eq!((exact.fdr, exact.risk), (Some(0.2), None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Exact {
    /// The fixed threshold on `|y|`.
    pub threshold: Option<f64>,
    /// The mean loss.
    pub risk: Option<f64>,
    /// The largest risk over vectors with at most `s` signals, each at least `a` in size.
    pub worst_risk: Option<f64>,
    /// The mean number of nulls picked.
    pub fp: Option<f64>,
    /// The mean number of signals picked.
    pub tp: Option<f64>,
    /// The false discovery rate.
    pub fdr: Option<f64>,
    /// The chance that any null is picked.
    pub fwer: Option<f64>,
    /// The mean number of nulls picked and signals missed.
    pub hamming: Option<f64>,
    /// The chance that the picks are exactly the signals.
    pub exact_recovery: Option<f64>,
}

impl Exact {
    /// The values of `rule`, when it is told the true `noise`.
    ///
    /// # Errors
    /// If the rule's parameters do not suit `p`.
    pub fn new(
        rule: &Rule,
        sparsity: Sparsity,
        a: SignalStrength,
        noise: NoiseLevel,
        q: LossPower,
    ) -> Result<Self, RuleError> {
        let prepared = rule.prepare(sparsity.p(), noise)?;
        // A signal of size zero is a null.
        let drawn = if a.get() > 0.0 { sparsity } else { Sparsity::new(sparsity.p(), 0)? };
        let (signals, nulls) = (drawn.s() as f64, drawn.nulls() as f64);
        let t = || Threshold::new(prepared.threshold(1));
        let (risk_at, worst_risk): (fn(_, _, _, _) -> _, _) = match rule {
            Rule::Hard(_) | Rule::Scaled { .. } | Rule::Adaptive { .. } => {
                (hard_risk, hard_sup_risk(sparsity, a, noise, q, t()?))
            }
            Rule::Soft(t) => (soft_risk, soft_sup_risk(sparsity, noise, q, *t)),
            Rule::Scad { threshold, .. } | Rule::Mcp { threshold, .. } => {
                return Ok(Self::selection(drawn, a, noise, *threshold));
            }
            Rule::BenjaminiHochberg(level) => {
                let fdr = Some(level.get() * nulls / (signals + nulls));
                return Ok(Self { fdr, ..Self::default() });
            }
            Rule::Top { .. } | Rule::Minimax { .. } | Rule::Consistent { .. } | Rule::Slope(_) => {
                return Ok(Self::default());
            }
        };
        let t = t()?;
        let [signal, null] = [a, SignalStrength::ZERO].map(|at| known(risk_at(at, noise, q, t)));
        Ok(Self {
            risk: signal.zip(null).map(|(signal, null)| signals * signal + nulls * null),
            worst_risk: known(worst_risk),
            ..Self::selection(drawn, a, noise, t)
        })
    }

    fn selection(sparsity: Sparsity, a: SignalStrength, noise: NoiseLevel, t: Threshold) -> Self {
        let (signals, nulls) = (sparsity.s() as f64, sparsity.nulls() as f64);
        let picked = |mean: f64| {
            let [near, far] = [t.get() - mean, t.get() + mean].map(|gap| gap / noise.get());
            (normal::sf(near) + normal::sf(far)).min(1.0)
        };
        let (size, power, miss) =
            (picked(0.0), picked(a.get()), known(expected_fn(1, a, noise, t)));
        Self {
            threshold: Some(t.get()),
            fp: Some(nulls * size),
            tp: Some(signals * power),
            fdr: known(fdr(sparsity, a, noise, t)),
            fwer: known(fwer(sparsity, noise, t)),
            hamming: miss.map(|miss| nulls * size + signals * miss),
            exact_recovery: miss.map(|miss| never(size, nulls) * never(miss, signals)),
            ..Self::default()
        }
    }
}

fn known(value: Result<Value, DomainError>) -> Option<f64> {
    value.ok().map(Value::get).filter(|value| value.is_finite())
}

/// The chance that none of `count` independent events happens.
fn never(chance: f64, count: f64) -> f64 {
    if count == 0.0 { 1.0 } else { (count * (-chance.min(1.0)).ln_1p()).exp() }
}
