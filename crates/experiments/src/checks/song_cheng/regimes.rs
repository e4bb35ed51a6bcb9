//! Figure 2: where false picks vanish, where they only become a small share, and where neither.

use sparsebound_bounds::fdr;
use sparsebound_core::normal;

use super::setting::{false_picks, root, simulated_false_picks};
use crate::checks::{
    Attempt, Axis, Check, Figure, Guide, Kind, Marks, SIGMA, Trial, signals, steps,
};
use crate::{Rule, SignalStrength, Sparsity, Threshold};

pub(super) const FIG_2: Check = Check {
    id: "song-cheng-fig-2",
    result: "Song and Cheng, Figure 2",
    kind: Kind::Asymptotic,
    statement: "With t^2 = 5 ln(p/s), false picks vanish for s = sqrt p; grow while the FDR falls \
                for s = p / ln p; and keep their share for s = p/10. With t^2 = 3 ln p they vanish \
                for any s.",
    body: regimes,
};

const SIZES: [u64; 3] = [1000, 1_000_000, 1_000_000_000];

/// A threshold `√(c ln(p/s))`, where `s` grows with `p`.
struct Regime {
    name: &'static str,
    c: f64,
    signals: fn(f64) -> f64,
    /// The worst `E FP` and the FDR at signals of size `t`, at each of [`SIZES`], to two digits.
    picks: Option<[f64; 3]>,
    fdr: Option<[f64; 3]>,
}

const REGIMES: [Regime; 4] = [
    Regime { name: "s = p/10", c: 5.0, signals: |p| p / 10.0, picks: None, fdr: Some([0.012; 3]) },
    Regime {
        name: "s = p / ln p",
        c: 5.0,
        signals: |p| p / p.ln(),
        picks: Some([1.9, 290.0, 99_000.0]),
        fdr: Some([0.022, 0.0074, 0.0039]),
    },
    Regime {
        name: "s = sqrt p",
        c: 5.0,
        signals: f64::sqrt,
        picks: Some([0.032, 0.0042, 0.00061]),
        fdr: None,
    },
    Regime {
        name: "t^2 = 3 ln p",
        c: 3.0,
        signals: |_| 1.0,
        picks: Some([0.0053, 0.00012, 3.2e-6]),
        fdr: None,
    },
];

impl Regime {
    /// The whole number of signals, and the threshold, which is taken before rounding it.
    fn at(&self, p: u64) -> Attempt<(u64, Threshold)> {
        let s = (self.signals)(p as f64);
        Ok((s.round() as u64, root(self.c * (p as f64 / s).ln())?))
    }

    fn false_picks(&self, p: u64) -> Attempt<f64> {
        false_picks(p, self.at(p)?.1)
    }
}

fn regimes(trial: &mut Trial) -> Attempt {
    diagram(trial);
    let y = Axis::log("expected false positives, at worst");
    let title = "Figure 2 in numbers: false positives as p grows";
    let mut figure = Figure::new("song-cheng-fig-2-counts", title, Axis::log("dimension p"), y);
    figure.caption(
        "Hard thresholds with t^2 = 5 ln(p/s), and one with t^2 = 3 ln p, whose risk is not of the \
         least order. Lines are exact, and points are simulated.",
    );
    for regime in &REGIMES {
        let mut simulated = Vec::new();
        for (index, p) in SIZES.into_iter().enumerate() {
            let (setting, (s, t)) = (format!("p = {p:e}, {}", regime.name), regime.at(p)?);
            let exact = regime.false_picks(p)?;
            // Outside this range a simulation would be slow, for too many picks or too few.
            let picks = (0.004..1000.0).contains(&exact);
            let picks = picks.then(|| simulated_false_picks(trial, p, t)).transpose()?;
            simulated.extend(picks.map(|picks| (p as f64, picks)));
            if picks.is_some() || regime.picks.is_some() {
                let row = trial.claim("E FP with no signal", &setting).exact(exact);
                row.simulated = picks;
                regime.picks.inspect(|pinned| row.rounds_to(pinned[index], 2));
            }
            if let Some(pinned) = regime.fdr {
                let found = (index == 0)
                    .then(|| trial.simulate(signals(p, s, t.get())?, &Rule::Hard(t), 20_000))
                    .transpose()?;
                let exact = fdr(Sparsity::new(p, s)?, SignalStrength::new(t.get())?, SIGMA, t)?;
                let row = trial.claim("FDR at signals of size t", &setting).exact(exact.get());
                row.simulated = found.map(|summary| summary.fdr.into());
                row.rounds_to(pinned[index], 2);
            }
        }
        let sizes = steps(3.0, 9.0, 24).map(|exponent| 10_f64.powf(exponent).round());
        let curve =
            sizes.map(|p| Ok((p, regime.false_picks(p as u64)?))).collect::<Attempt<_>>()?;
        figure.series(regime.name, Marks::Simulated(simulated)).companion("", Marks::Line(curve));
    }
    trial.figure(figure).guide("one", Guide::Horizontal(1.0));

    // For s = √p the boundary is at c = 4.
    let lean = Regime { c: 3.0, ..REGIMES[2] };
    let row = trial.control("E FP at p = 1e9, under that at 1e3", "s = sqrt p, t^2 = 3 ln(p/s)");
    row.exact(lean.false_picks(SIZES[2])?).at_most(lean.false_picks(SIZES[0])?);
    Ok(())
}

/// The regimes for `s = p^α`, with the exact boundary `E FP = 1` at two sizes.
fn diagram(trial: &mut Trial) {
    const TOP: f64 = 10.0;
    let boundary = |at_zero: f64| -> Vec<_> {
        steps(0.0, 1.0 - at_zero / TOP, 80).map(|alpha| (alpha, at_zero / (1.0 - alpha))).collect()
    };
    let finite = |p: f64| Marks::Dashed(boundary(normal::isf(0.5 / p).powi(2) / p.ln()));
    let mut growing: Vec<_> = boundary(2.0).into_iter().map(|(x, c)| (x, 2.0, c)).collect();
    growing.push((1.0, 2.0, TOP));
    let x = Axis::linear("sparsity α, where s = p^α").range(0.0, 1.0);
    let y = Axis::linear("constant c of the risk budget c ln(p/s)").range(1.0, TOP);
    trial
        .figure(Figure::new("song-cheng-fig-2", "Figure 2: the best control of false picks", x, y))
        .caption(
            "The limit as p grows, for estimators whose risk is of the least order. Dashed lines \
             show where the threshold t^2 = c ln(p/s) makes one false pick at worst. With s a \
             fixed share of p, beyond the right edge, the FDR stops falling too.",
        )
        .series("limit, c = 2/(1 − α)", Marks::Line(boundary(2.0)))
        .companion("", Marks::Band(growing))
        .series("one false pick, p = 1e12", finite(1e12))
        .series("one false pick, p = 1e3", finite(1e3))
        .guide("false picks vanish", Guide::Text(0.25, 7.0))
        .guide("they grow, but the FDR falls", Guide::Text(0.78, 3.0))
        .guide("no estimator has so small a risk", Guide::Text(0.6, 1.5));
}
