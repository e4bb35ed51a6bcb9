//! The Bayes risk of Theorem 1, and the lower bounds on the minimax risk that come from it.

use sparsebound_bounds::{bayes_risk, t_of_a, two_point_lower};

use super::Strength::{Given, Weak};
use super::tables::{LOWER, PHI, POWERS, PROOF_BOUND, SCALED};
use super::{Attempt, Check, Class, Measured, SIGMA, Trial};
use crate::checks::Kind;
use crate::{MeansModel, MeansSample, MeansStudy, Outcome, Rule, Signal};

pub(super) const THEOREM_1: Check = Check {
    id: "ndaoud-thm-1",
    result: "Ndaoud, Theorem 1",
    kind: Kind::UpToConstant,
    statement: "The minimax risk is at least a Bayes risk less a remainder. Only the Bayes risk is \
                tested: the Bayes rule has it, and a hard threshold has more.",
    body: bayes_term,
};

pub(super) const PROPOSITION_5: Check = Check {
    id: "ndaoud-prop-5",
    result: "Ndaoud, Proposition 5",
    kind: Kind::UpToConstant,
    statement: "The minimax risk is at least a constant times Phi. On a grid with p/s from 4 to \
                1e12, the proof's bound is under the best lower bound, that is under the worst \
                risk of (7), and its ratio to Phi is pinned.",
    body: rate_from_below,
};

/// The simulated risk of the Bayes rule for entries that are `a` with chance `s/p`, and else zero.
fn risk_of_bayes_rule(trial: &mut Trial, class: &Class, replicates: u64) -> Attempt<Measured> {
    let (a, t) = (class.a.get(), t_of_a(class.sparsity, class.a, SIGMA)?);
    // At q = 1 this is infinite, and the rule is a step.
    let steepness = a / (class.q.get() - 1.0);
    let rule = move |sample: &MeansSample, beta: &mut [f64]| {
        for (beta, y) in beta.iter_mut().zip(&sample.y) {
            *beta = a / (1.0 + (steepness * (t - y)).exp());
        }
        Outcome::Solved
    };
    let model = MeansModel::new(Signal::constant(class.sparsity, class.a)?, SIGMA)?;
    let study = MeansStudy::new(model, class.q)?.with_estimator(rule);
    Ok(trial.run(&study, replicates)?[0].risk.into())
}

fn bayes_term(trial: &mut Trial) -> Attempt {
    let class = Class::new(10_000, 100, Weak(1.0), 2.0)?;
    let (risk, exact) = (risk_of_bayes_rule(trial, &class, 3000)?, class.value(bayes_risk)?);
    trial
        .claim("risk of the Bayes rule", &class.name)
        .simulated(risk)
        .exact(exact)
        .near(459.51, 1e-4);

    let signal = Signal::constant(class.sparsity, class.a)?;
    let hard = trial.simulate(signal, &Rule::Hard(class.t_star()?), 3000)?.risk;
    trial.claim("risk of hard(t*)", &class.name).simulated(hard).above(exact);
    trial.control("hard(t*) as the Bayes rule", &class.name).simulated(hard).exact(exact);
    Ok(())
}

fn rate_from_below(trial: &mut Trial) -> Attempt {
    for q in POWERS {
        // The bound weighs the s signals by w and the p - s + 1 other places by 1 - w. With
        // w = 3/4 that is the Bayes risk of 75 signals among 2500 nulls.
        let class = Class::new(10_099, 100, Weak(1.0), q)?;
        let weighted = Class::new(2575, 75, Given(class.a.get()), q)?;
        let risk = risk_of_bayes_rule(trial, &weighted, 3000)?;
        trial
            .claim("two-point bound at w = 3/4", &class.name)
            .simulated(risk)
            .exact(two_point_lower(class.sparsity, class.a, SIGMA, class.q, 0.75)?.get())
            .at_most(class.value(LOWER.formula)?);

        let [_, (ratio, class)] = PROOF_BOUND.extremes(&LOWER, q)?;
        let name = "greatest bound of the proof / best lower bound";
        trial.claim(name, &class.name).exact(ratio).at_most(1.0);
        let [_, (ratio, class)] = LOWER.extremes(&SCALED, q)?;
        let name = "greatest best lower bound / worst risk of (7)";
        trial.claim(name, &class.name).exact(ratio).at_most(1.0);
    }
    [PROOF_BOUND, LOWER, PHI].iter().try_for_each(|quantity| quantity.pin(trial))?;
    LOWER.pin_range(trial, &PHI, [[0.381, 1.0], [0.283, 1.0], [0.121, 1.0]])?;

    let class = Class::usual(Weak(0.5))?;
    let risk = class.worst_risk(trial, &class.scaled())?;
    let name = "worst risk of (7), with Phi as a lower bound";
    trial.control(name, &class.name).simulated(risk).at_least(class.value(PHI.formula)?);
    Ok(())
}
