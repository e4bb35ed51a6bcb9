//! The worst risks of estimators (7) and (8).

use sparsebound_bounds::t_of_a;

use super::Strength::{Between, Weak};
use super::tables::{ADAPTIVE, LOWER, PHI_O, Quantity, SCALED, usual_classes};
use super::{Attempt, Check, Class, SIGMA, Trial};
use crate::checks::Kind;
use crate::{Rule, Threshold};

pub(super) const ESTIMATOR_7: Check = Check {
    id: "ndaoud-estimator-7",
    result: "Ndaoud, estimator (7) against Phi_o",
    kind: Kind::UpToConstant,
    statement: "With every signal at the worst size, it has its exact worst risk, which is above \
                the best lower bound. Phi_o is a rate, so the ratio to it is only pinned.",
    body: scaled,
};

pub(super) const ESTIMATOR_8: Check = Check {
    id: "ndaoud-estimator-8",
    result: "Ndaoud, estimator (8) against Phi_o",
    kind: Kind::UpToConstant,
    statement: "Not knowing a, it has its exact worst risk, which is above the best lower bound. \
                Phi_o is a rate, so the ratio to it is only pinned.",
    body: adaptive,
};

fn through_the_regimes(trial: &mut Trial, risk: &Quantity) -> Attempt {
    risk.pin(trial)?;
    for (i, class) in usual_classes()?.iter().enumerate() {
        let (exact, lower) = (class.value(risk.formula)?, class.value(LOWER.formula)?);
        trial.claim("worst risk", &class.name).exact(exact).at_least(lower);
        trial
            .claim("worst risk / Phi_o", &class.name)
            .exact(exact / class.value(PHI_O.formula)?)
            .near(risk.expected[i] / PHI_O.expected[i], 0.002);
    }
    Ok(())
}

fn scaled(trial: &mut Trial) -> Attempt {
    through_the_regimes(trial, &SCALED)?;
    let class = Class::usual(Weak(0.5))?;
    let wrong = Rule::Hard(Threshold::new(t_of_a(class.sparsity, class.a, SIGMA)?)?);
    let (risk, exact) = (class.worst_risk(trial, &wrong)?, class.value(SCALED.formula)?);
    trial.control("worst risk with t(a), not t*", &class.name).simulated(risk).exact(exact);
    Ok(())
}

fn adaptive(trial: &mut Trial) -> Attempt {
    through_the_regimes(trial, &ADAPTIVE)?;
    let class = Class::usual(Between(1.0))?;
    let exact = class.value(ADAPTIVE.formula)?;
    let risk = class.worst_risk(trial, &Rule::Hard(class.t_star()?))?;
    trial.control("worst risk without the q ln L", &class.name).simulated(risk).exact(exact);
    Ok(())
}
