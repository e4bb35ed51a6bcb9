//! Finding the support, against estimating as well as if it were known.

use sparsebound_bounds::{a_q, a_recovery};

use super::Strength::{Between, Given};
use super::tables::SCALED;
use super::{Attempt, Check, Class, Measured, P, S, SIGMA, Trial, curve};
use crate::checks::{Axis, Figure, Guide, Kind, Marks, Q2};
use crate::{Signal, Sparsity};

pub(super) const RECOVERY_AND_ESTIMATION: Check = Check {
    id: "ndaoud-recovery",
    result: "Ndaoud, exact recovery against exact estimation",
    kind: Kind::Asymptotic,
    statement: "Neither implies the other. With many signals, (7) nears the risk with the support \
                known while it hardly ever finds the support; with two, it finds the support while \
                its risk is far above that. The boundaries are limits, and are not tested.",
    body: neither_implies_the_other,
};

const FEW: u64 = 2;
const RISK: &str = "worst risk of (7) / s";
const RECOVERY: &str = "P(the support is right)";

/// The range of signals in the figure.
const SHOWN: [f64; 2] = [4.0, 12.0];

fn exact_chance(class: &Class) -> Attempt<f64> {
    Ok(class.exact(&class.scaled())?.exact_recovery.ok_or("no formula for exact recovery")?)
}

/// How often (7) finds the support, with every signal at `a`.
fn simulated_chance(trial: &mut Trial, class: &Class) -> Attempt<Measured> {
    let signal = Signal::constant(class.sparsity, class.a)?;
    Ok(Measured::frequency(trial.simulate(signal, &class.scaled(), 2000)?.exact_recovery))
}

fn neither_implies_the_other(trial: &mut Trial) -> Attempt {
    let many = Class::usual(Given(Class::usual(Between(1.0))?.a.get() + 1.0))?;
    SCALED.pin_share(trial, RISK.into(), &many, many.signals(), (1.31, 0.005))?;
    let (chance, exact) = (simulated_chance(trial, &many)?, exact_chance(&many)?);
    trial.claim(RECOVERY, &many.name).simulated(chance).exact(exact).near(5.7e-5, 0.01);
    let name = "the same, if a low risk implied recovery";
    trial.control(name, &many.name).simulated(chance).at_least(0.5);

    let few = Class::new(P, FEW, Given(a_recovery(Sparsity::new(P, FEW)?, SIGMA)?), 2.0)?;
    let (chance, exact) = (simulated_chance(trial, &few)?, exact_chance(&few)?);
    trial.claim(RECOVERY, &few.name).simulated(chance).exact(exact).near(0.669, 0.001);
    let risk = few.worst_risk(trial, &few.scaled())?.times(few.signals().recip());
    let exact = few.per_signal(SCALED.formula)?;
    trial.claim(RISK, &few.name).simulated(risk).exact(exact).near(7.76, 0.001);
    let name = "the same, if recovery implied a low risk";
    trial.control(name, &few.name).simulated(risk).at_most(2.0);

    draw_curves(trial)?;
    draw_boundaries(trial)
}

fn draw_curves(trial: &mut Trial) -> Attempt {
    let x = Axis::linear("size of the signals, a / σ").range(SHOWN[0], SHOWN[1]);
    let y = Axis::linear("nearness to exact: a chance, or a ratio of risks").range(0.0, 1.05);
    let title = "Exact recovery against exact estimation";
    let mut figure = Figure::new("recovery-and-estimation", title, x, y);
    figure.caption(
        "Estimator (7) at p = 1,000,000. Solid lines are the exact chance that the support is right, \
         with every signal at a, and markers are simulated. Broken lines are the risk with the \
         support known over the worst risk. \
         With 1,000 signals estimation becomes exact first; with 2, recovery does.",
    );
    for (s, first) in [(S, 8.0), (FEW, 5.0)] {
        let class = |a| Class::new(P, s, a, 2.0);
        let mut points = Vec::new();
        for a in (0..6).map(|step| first + 0.6 * f64::from(step)) {
            let class = class(Given(a))?;
            let chance = simulated_chance(trial, &class)?;
            trial.claim(RECOVERY, &class.name).simulated(chance).exact(exact_chance(&class)?);
            points.push((a, chance));
        }
        let recovery = curve(SHOWN[1], |a| exact_chance(&class(a)?))?;
        let estimation = curve(SHOWN[1], |a| Ok(class(a)?.per_signal(SCALED.formula)?.recip()))?;
        figure
            .series(format!("s = {s}, recovery: P(support is right)"), Marks::Simulated(points))
            .companion("", Marks::Line(recovery))
            .companion(
                format!("s = {s}, estimation: s σ² / worst risk"),
                Marks::Dashed(estimation),
            );
    }
    trial.figure(figure);
    Ok(())
}

fn draw_boundaries(trial: &mut Trial) -> Attempt {
    let mut counts: Vec<u64> =
        (0..=100).map(|i| 10_f64.powf(f64::from(i) / 20.0).round() as u64).collect();
    counts.dedup();
    let (mut recovery, mut estimation) = (Vec::new(), Vec::new());
    for s in counts {
        let sparsity = Sparsity::new(P, s)?;
        recovery.push((s as f64, a_recovery(sparsity, SIGMA)?));
        estimation.push((s as f64, a_q(sparsity, SIGMA, Q2, 1.0)?));
    }
    let only = |this: &[(f64, f64)], other: &[(f64, f64)]| {
        let limits = this.iter().zip(other).map(|(&(s, low), &(_, high))| (s, low, high.max(low)));
        Marks::Band(limits.collect())
    };
    let x = Axis::log("number of signals, s").range(1.0, 1e5);
    let y = Axis::linear("least size of a signal, a / σ").range(3.0, 11.0);
    let title = "Where recovery and estimation become exact, at p = 1,000,000";
    trial
        .figure(Figure::new("recovery-boundaries", title, x, y))
        .caption(
            "The two boundaries cross, so neither property implies the other. Both are \
             asymptotic: at this size each change is gradual, as the curves above show.",
        )
        .series("", only(&recovery, &estimation))
        .companion("recovery, from about √(2 ln(p − s)) + √(2 ln s)", Marks::Line(recovery.clone()))
        .series("", only(&estimation, &recovery))
        .companion("estimation, from about a₂(1)", Marks::Dashed(estimation))
        .guide("recovery only", Guide::Text(2.4, 7.3))
        .guide("estimation only", Guide::Text(5000.0, 7.4))
        .guide("both", Guide::Text(15.0, 9.6))
        .guide("neither", Guide::Text(15.0, 4.8));
    Ok(())
}
