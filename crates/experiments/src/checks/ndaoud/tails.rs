//! The two bounds on the Gaussian tail that the proofs use.

use std::f64::consts::TAU;

use sparsebound_bounds::{normal_sf, tail_lower, tail_upper};

use super::{Attempt, Check, Measured, Trial};
use crate::checks::{Kind, means_study, silence};
use crate::{Rule, Threshold};

pub(super) const TAIL_BOUNDS: Check = Check {
    id: "ndaoud-tail-bounds",
    result: "Ndaoud, the Gaussian tail bounds",
    kind: Kind::Finite,
    statement: "exp(-x^2/2) / Q(x) is between max(sqrt(2 pi) x, 2) and sqrt(2 pi) x + 4. Tested in \
                logarithms up to x = 3000. The upper bound on Q is an equality at 0.",
    body: tail_bounds,
};

/// The share of plain normal draws above `x`. The tail sampler would itself rely on `Q`.
fn simulated_tail(trial: &mut Trial, x: f64) -> Attempt<Measured> {
    let p = 10_000;
    let study =
        means_study(silence(p)?)?.with_rule(&Rule::Hard(Threshold::new(x)?))?.drawing_everything();
    Ok(Measured::from(trial.run(&study, 500)?[0].fp).times(0.5 / p as f64))
}

fn tail_bounds(trial: &mut Trial) -> Attempt {
    for x in [1.0, 2.0, 3.0] {
        let (setting, tail) = (format!("x = {x}"), simulated_tail(trial, x)?);
        let (lower, upper) = (tail_lower(x)?.get(), tail_upper(x)?.get());
        trial
            .claim("Q(x)", &setting)
            .simulated(tail)
            .exact(normal_sf(x)?.get())
            .between(lower, upper);
        let wrong = (-0.5 * x * x).exp() / (TAU.sqrt() * x + 2.0);
        trial.control("Q(x), with a sum for the max", &setting).simulated(tail).at_most(wrong);
    }

    let (mut lower, mut upper) = (Vec::new(), Vec::new());
    for x in (0..=3000).map(|step| 3000.0 * (f64::from(step) / 3000.0).powi(3)) {
        let tail = normal_sf(x)?.ln();
        lower.push((tail_lower(x)?.ln() - tail).exp());
        upper.push((tail_upper(x)?.ln() - tail).exp());
    }
    // Unlike `f64::max`, this keeps a NaN.
    let keep = |better: fn(&f64, &f64) -> bool, ratios: &[f64]| {
        ratios.iter().fold(ratios[0], |a, &b| if b.is_nan() || better(&b, &a) { b } else { a })
    };
    trial
        .claim("greatest lower bound / Q", "x from 0 to 3000")
        .exact(keep(f64::gt, &lower))
        .at_most(1.0);
    trial
        .claim("least upper bound / Q", "x from 0 to 3000")
        .exact(keep(f64::lt, &upper))
        .at_least(1.0);
    trial.claim("lower bound / Q", "x = 0").exact(lower[0]).near(0.5, 0.0);
    trial.claim("upper bound / Q", "x = 0").exact(upper[0]).near(1.0, 0.0);
    trial.claim("upper bound / Q", "x = 3000").exact(upper[3000]).near(1.0, 1e-6);
    Ok(())
}
