//! The worst risk as the signals grow, through the three regimes.

use sparsebound_bounds::soft_sup_risk;

use super::Strength::{Between, Given, Strong, Weak};
use super::tables::{ADAPTIVE, LOWER, PHI_O, Quantity, SCALED};
use super::{Attempt, Check, Class, Measured, SIGMA, Trial, curve};
use crate::Rule;
use crate::checks::{Axis, Figure, Guide, Kind, Marks};

pub(super) const THREE_REGIMES: Check = Check {
    id: "ndaoud-regimes",
    result: "Ndaoud, the three regimes",
    kind: Kind::Asymptotic,
    statement: "At one size, the worst risk of (7) moves by 3% from t*/2 to t*, then falls \
                tenfold. The regimes' orders of growth are limits, and are not tested.",
    body: three_regimes,
};

/// The strongest signal in the figure.
const LAST: f64 = 10.0;

fn three_regimes(trial: &mut Trial) -> Attempt {
    let (weak, edge) = (Class::usual(Weak(0.5))?, Class::usual(Weak(1.0))?);
    let (strong, at_edge) = (Class::usual(Strong(1.5))?, edge.value(SCALED.formula)?);
    let name = || "worst risk of (7) / that at t*".to_owned();
    SCALED.pin_share(trial, name(), &weak, at_edge, (1.029, 0.001))?;
    SCALED.pin_share(trial, name(), &strong, at_edge, (0.0951, 0.001))?;

    let t = edge.t_star()?;
    let at_edge = soft_sup_risk(edge.sparsity, SIGMA, edge.q, t)?.get();
    let ratio = strong.worst_risk(trial, &Rule::Soft(t))?.times(at_edge.recip());
    trial.control("the same, for soft(t*)", &strong.name).simulated(ratio).at_most(0.1);

    let scaled = sweep(trial, "(7)", 1.0, Class::scaled, &SCALED)?;
    let adaptive = sweep(trial, "(8)", 0.5, Class::adaptive, &ADAPTIVE)?;
    draw(trial, scaled, adaptive)
}

/// Simulates a rule's worst risk over `s` at steps of 1 in `a`.
fn sweep(
    trial: &mut Trial,
    name: &str,
    first: f64,
    rule: fn(&Class) -> Rule,
    exact: &Quantity,
) -> Attempt<Vec<(f64, Measured)>> {
    let mut points = Vec::new();
    for a in (0..).map(|step| first + f64::from(step)).take_while(|&a| a < LAST) {
        let class = Class::usual(Given(a))?;
        let risk = class.worst_risk(trial, &rule(&class))?.times(class.signals().recip());
        trial
            .claim(format!("worst risk of {name} / s"), &class.name)
            .simulated(risk)
            .exact(class.per_signal(exact.formula)?)
            .at_least(class.per_signal(LOWER.formula)?);
        points.push((a, risk));
    }
    Ok(points)
}

fn draw(
    trial: &mut Trial,
    scaled: Vec<(f64, Measured)>,
    adaptive: Vec<(f64, Measured)>,
) -> Attempt {
    let exact = |of: Quantity| curve(LAST, |a| Class::usual(a)?.per_signal(of.formula));
    let (lower, seventh, eighth) = (exact(LOWER)?, exact(SCALED)?, exact(ADAPTIVE)?);
    let band = (lower.iter().zip(&seventh).zip(&eighth))
        .map(|((&(a, lower), seventh), eighth)| (a, lower, seventh.1.min(eighth.1)))
        .collect();
    let (t_star, a_2) = (Class::usual(Weak(1.0))?.a.get(), Class::usual(Between(1.0))?.a.get());

    let x = Axis::linear("least size of a signal, a / σ").range(0.0, LAST);
    let y = Axis::linear("worst squared error per signal, in σ²").range(0.0, 15.0);
    let title = "The cost of estimating 1,000 signals among 1,000,000 means";
    trial
        .figure(Figure::new("risk-by-signal", title, x, y))
        .caption(
            "No estimator's worst risk is under the lower bound, and Ndaoud's (7) and (8) have \
             the worst risks shown, so the minimax risk is in the shaded band. His Φₒ is a rate as \
             s/p tends to 0: at this size it starts above the band, and later dips under it.",
        )
        .series("", Marks::Band(band))
        .companion("proved lower bound", Marks::Line(lower))
        .series("Ndaoud's estimator (7), which knows s and a", Marks::Simulated(scaled))
        .companion("", Marks::Line(seventh))
        .series("his estimator (8), which knows s alone", Marks::Simulated(adaptive))
        .companion("", Marks::Line(eighth))
        .series("his rate Φₒ, which is not a bound", Marks::Dashed(exact(PHI_O)?))
        .guide("t*", Guide::Vertical(t_star))
        .guide("a₂(1)", Guide::Vertical(a_2))
        .guide("hard recovery", Guide::Region(0.0, t_star))
        .guide("transition", Guide::Region(t_star, a_2))
        .guide("hard estimation", Guide::Region(a_2, LAST))
        .guide("the best possible is in here", Guide::Text(0.5 * t_star, 7.3))
        .guide("no estimator gets down here", Guide::Text(0.5 * t_star, 2.8))
        .guide("lines exact, markers simulated", Guide::Text(a_2.midpoint(LAST), 13.4))
        .guide("error bars within the markers", Guide::Text(a_2.midpoint(LAST), 12.6))
        .guide("support known", Guide::Horizontal(1.0));
    Ok(())
}
