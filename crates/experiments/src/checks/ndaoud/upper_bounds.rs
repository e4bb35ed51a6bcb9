//! The worst risks of (7) and (8) against the rates, and against the minimax risk.

use sparsebound_bounds::{oracle_risk, soft_sup_risk, t_adaptive};

use super::Strength::{Between, Given, Strong, Weak};
use super::tables::{ADAPTIVE, LOWER, PHI, PHI_AD, PHI_O, POWERS, Quantity, SCALED, SLACK};
use super::{Attempt, Check, Class, P, S, SIGMA, Trial};
use crate::checks::Kind;
use crate::{Rule, Threshold};

pub(super) const THEOREM_7: Check = Check {
    id: "ndaoud-thm-7",
    result: "Ndaoud, Theorem 7",
    kind: Kind::UpToConstant,
    statement: "For s <= p/4, the worst risk of (7) is at most a constant times Phi. Their ratio \
                is pinned on a grid with p/s from 4 to 1e12.",
    body: within_the_rate,
};

pub(super) const COROLLARY_8: Check = Check {
    id: "ndaoud-cor-8",
    result: "Ndaoud, Corollary 8",
    kind: Kind::UpToConstant,
    statement: "The worst risk of (7) is at most a constant times the minimax risk. Its ratio to \
                the best lower bound is pinned on a grid with p/s from 4 to 1e12, and there caps \
                that constant.",
    body: within_the_minimax_risk,
};

pub(super) const THEOREM_9: Check = Check {
    id: "ndaoud-thm-9",
    result: "Ndaoud, Theorem 9",
    kind: Kind::Asymptotic,
    statement: "As s/p falls, so does the ratio of the worst risk of (7) to Phi_o, at t* and at \
                a_2(1). The limit of at most 1 is out of reach, and fails in the transition if \
                q eps > 2: Phi_o is not an upper bound.",
    body: towards_the_sharp_rate,
};

pub(super) const COROLLARY_10: Check = Check {
    id: "ndaoud-cor-10",
    result: "Ndaoud, Corollary 10",
    kind: Kind::Asymptotic,
    statement: "On a grid with p/s from 4 to 1e12, the best lower bound is above Phi_o / 4 for \
                q = 1 and 2, though not for q = 4. With strong signals, (7) is within 1% of the \
                risk with the support known. The limits are not tested.",
    body: sharp_rate_from_below,
};

pub(super) const THEOREM_12: Check = Check {
    id: "ndaoud-thm-12",
    result: "Ndaoud, Theorem 12",
    kind: Kind::UpToConstant,
    statement: "The worst risk of (8) is at most a constant times Phi_ad. Their greatest ratio is \
                pinned on a grid with p/s from 4 to 1e12, and at a_q(1) not knowing a costs nothing.",
    body: within_the_adaptive_rate,
};

/// Soft thresholding is biased by `t` however strong the signals, so the constant `most` that
/// serves the hard threshold must fail for it.
fn soft_breaks(
    trial: &mut Trial,
    t: fn(&Class) -> Attempt<Threshold>,
    unit: &Quantity,
    most: f64,
) -> Attempt {
    let class = Class::usual(Strong(1.5))?;
    let t = t(&class)?;
    let risk = class.worst_risk(trial, &Rule::Soft(t))?;
    trial
        .claim("worst risk of soft(t), against s (1 + t^2)", &class.name)
        .simulated(risk)
        .exact(soft_sup_risk(class.sparsity, SIGMA, class.q, t)?.get())
        .above(class.signals() * (1.0 + t.get().powi(2)));
    let ratio = risk.times(class.value(unit.formula)?.recip());
    let name = "the ratio, with a soft threshold";
    trial.control(name, &class.name).simulated(ratio).at_most(most * (1.0 + SLACK));
    Ok(())
}

fn within_the_rate(trial: &mut Trial) -> Attempt {
    let ends = [[0.875, 1.914], [0.742, 2.143], [0.639, 4.397]];
    SCALED.pin_range(trial, &PHI, ends)?;
    soft_breaks(trial, Class::t_star, &PHI, ends[1][1])?;

    // The paper prints s < p/2, but near there Phi vanishes and the risk does not.
    let dense = Class::new(2 * S + 1, S, Given(0.01), 2.0)?;
    let ratio = dense.value(SCALED.formula)? / dense.value(PHI.formula)?;
    let name = "the ratio, with s near p/2";
    trial.control(name, &dense.name).exact(ratio).at_most(ends[1][1] * (1.0 + SLACK));
    Ok(())
}

fn within_the_minimax_risk(trial: &mut Trial) -> Attempt {
    let ends = [[1.0, 2.87], [1.0, 3.79], [1.0, 7.59]];
    SCALED.pin_range(trial, &LOWER, ends)?;
    soft_breaks(trial, Class::t_star, &LOWER, ends[1][1])
}

fn towards_the_sharp_rate(trial: &mut Trial) -> Attempt {
    let dimensions = [2, 3, 6, 12].map(|exponent| S * 10_u64.pow(exponent));
    for (strength, ratios) in
        [(Weak(1.0), [0.844, 0.765, 0.675, 0.618]), (Between(1.0), [2.572, 2.312, 1.970, 1.733])]
    {
        for (p, expected) in dimensions.into_iter().zip(ratios) {
            let class = Class::new(p, S, strength, 2.0)?;
            let (name, rate) = ("worst risk of (7) / Phi_o", class.value(PHI_O.formula)?);
            SCALED.pin_share(trial, name.into(), &class, rate, (expected, 0.002))?;
        }
    }
    SCALED.pin_range(trial, &PHI_O, [[0.661, 2.344], [0.618, 3.881], [0.614, 13.97]])?;

    let class = Class::new(dimensions[3], S, Between(1.0), 2.0)?;
    let (risk, rate) = (class.worst_risk(trial, &class.scaled())?, class.value(PHI_O.formula)?);
    let name = "worst risk of (7), with Phi_o as a bound";
    trial.control(name, &class.name).simulated(risk).at_most(rate);
    Ok(())
}

fn sharp_rate_from_below(trial: &mut Trial) -> Attempt {
    PHI_O.pin(trial)?;
    LOWER.pin_range(trial, &PHI_O, [[0.363, 1.0], [0.283, 1.128], [0.121, 2.294]])?;
    for q in [1.0, 2.0] {
        let [(ratio, class), _] = LOWER.extremes(&PHI_O, q)?;
        trial.claim("least best lower bound / Phi_o", &class.name).exact(ratio).at_least(0.25);
    }

    let (strong, weak) = (Class::usual(Strong(1.5))?, Class::usual(Weak(1.0))?);
    let oracle = oracle_risk(strong.sparsity, SIGMA, strong.q).get();
    let name = "worst risk of (7) / risk with the support known";
    SCALED.pin_share(trial, name.into(), &strong, oracle, (1.006, 0.001))?;
    let ratio = weak.worst_risk(trial, &weak.scaled())?.times(oracle.recip());
    trial.control("the same, already at t*", &weak.name).simulated(ratio).at_most(1.01);
    Ok(())
}

fn within_the_adaptive_rate(trial: &mut Trial) -> Attempt {
    PHI_AD.pin(trial)?;
    let ends = [[2.344], [3.302], [7.601]];
    ADAPTIVE.pin_range(trial, &PHI_AD, ends)?;
    for q in POWERS {
        let class = Class::new(P, S, Between(1.0), q)?;
        let ratio = class.value(ADAPTIVE.formula)? / class.value(SCALED.formula)?;
        trial.claim("worst risk of (8) / that of (7)", &class.name).exact(ratio).near(1.0, 0.0);
    }
    let t = |class: &Class| Ok(Threshold::new(t_adaptive(class.sparsity, SIGMA, class.q)?)?);
    soft_breaks(trial, t, &PHI_AD, ends[1][0])
}
