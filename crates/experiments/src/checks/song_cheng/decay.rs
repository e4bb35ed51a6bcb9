//! How fast the FDR falls with `s/p`, at `s = √p` and signals of size `√(2 ln(p/s))`.

use sparsebound_core::normal;

use super::errors::{agree, recorded, student};
use super::line::Line;
use super::setting::{minimax, rarity};
use crate::checks::{Attempt, Axis, Check, Figure, Kind, Marks, Measured, Trial, signals, steps};
use crate::{PenaltyWeight, Rule, Signal, SlopeWeights};

pub(super) const THM_2_4: Check = Check {
    id: "song-cheng-thm-2.4",
    result: "Song and Cheng, Theorem 2.4",
    kind: Kind::Asymptotic,
    statement: "(4.1) attains the rate: its FDR falls at least like (s/p)^(gamma/2 - 1), at a risk \
                under gamma s ln(p/s). Tested at gamma = 2.5, on one family of signals.",
    body: attained,
};

pub(super) const FIG_1: Check = Check {
    id: "song-cheng-fig-1",
    result: "Song and Cheng, Figure 1",
    kind: Kind::Asymptotic,
    statement: "At gamma = 2.1, ln FDR of (4.1) is close to a line in ln(s/p), of slope 0.110. The \
                limit of the slope is 0.05. The paper's R^2 is one draw, and is no target.",
    body: figure_1,
};

pub(super) const FIG_1_EXTENDED: Check = Check {
    id: "song-cheng-fig-1-extended",
    result: "Song and Cheng, Figure 1, extended",
    kind: Kind::Asymptotic,
    statement: "Far past the paper's sizes the FDR is what expected counts predict, and its slope \
                has moved towards the limit 0.05 without reaching it.",
    body: extended,
};

pub(super) const FIG_C: Check = Check {
    id: "song-cheng-fig-c",
    result: "Song and Cheng, Figure C",
    kind: Kind::Asymptotic,
    statement: "At gamma = 2 the slope is 0.064. Its limit is 0, which these sizes cannot show.",
    body: figure_c,
};

pub(super) const SLOPE_CONJECTURE: Check = Check {
    id: "song-cheng-slope-conjecture",
    result: "Song and Cheng, the conjecture on SLOPE",
    kind: Kind::Asymptotic,
    statement: "In the means model SLOPE has the FDR slope of (4.1), at a higher risk. That \
                supports the conjecture for orthogonal designs, and no more.",
    body: conjecture,
};

/// The values of `p` that the paper gives for Figure C.
pub(super) const GRID: [u64; 8] =
    [25_600, 51_200, 102_400, 204_800, 409_600, 819_200, 1_638_400, 3_276_800];

const SPAN: &str = "p = 25600 to 3276800";

/// A rule, and what an independent simulation gave at the two ends of the grid.
struct Curve {
    gamma: f64,
    slope_rule: bool,
    replicates: u64,
    fdr: [f64; 2],
    /// In units of `s ln(p/s)`.
    risk: [f64; 2],
}

const MINIMAX: Curve = Curve {
    gamma: 2.1,
    slope_rule: false,
    replicates: 6000,
    fdr: [0.1554, 0.1192],
    risk: [1.555, 1.446],
};
const SHARP: Curve = Curve { gamma: 2.0, fdr: [0.2181, 0.1871], risk: [1.561, 1.435], ..MINIMAX };
const STRICT: Curve =
    Curve { gamma: 2.5, replicates: 1000, fdr: [0.0335, 0.0159], risk: [1.749, 1.712], ..MINIMAX };
const SLOPE: Curve =
    Curve { slope_rule: true, fdr: [0.1558, 0.1191], risk: [1.838, 1.846], gamma: 2.1, ..STRICT };

/// A slope's range and the least `R²`. They allow for the chance in 2000 replicates.
struct Target {
    slope: (f64, f64),
    r_squared: f64,
}

const POWER_LAW: Target = Target { slope: (0.098, 0.122), r_squared: 0.97 };
const SLOWER: Target = Target { slope: (0.055, 0.073), r_squared: 0.95 };

/// The number of signals among `p` means, and their law.
pub(super) fn at_the_boundary(p: u64) -> Attempt<(u64, Signal)> {
    let s = (p as f64).sqrt().round() as u64;
    Ok((s, signals(p, s, (2.0 * rarity(p, s)).sqrt())?))
}

impl Curve {
    fn setting(&self) -> String {
        format!("{SPAN}, gamma = {}", self.gamma)
    }

    /// `s/p` and the FDR along the grid. Its ends are compared with the record.
    fn simulate(&self, trial: &mut Trial, replicates: u64) -> Attempt<Vec<(f64, Measured)>> {
        let mut points = Vec::new();
        for p in GRID {
            let rule = if self.slope_rule {
                Rule::Slope(SlopeWeights::Logarithmic(
                    trial.gamma(PenaltyWeight::new(self.gamma)?)?,
                ))
            } else {
                minimax(self.gamma, Some(p / 2))?
            };
            let (s, signal) = at_the_boundary(p)?;
            let summary = trial.simulate(signal, &rule, replicates)?;
            points.push((s as f64 / p as f64, summary.fdr.into()));
            if let Some(end) = [GRID[0], GRID[GRID.len() - 1]].iter().position(|&end| end == p) {
                let name = if self.slope_rule { "SLOPE" } else { "(4.1)" };
                let setting = format!("{name}, p = {p}, gamma = {}", self.gamma);
                let record = recorded(self.fdr[end], 1e-4, self.replicates, summary.fdr);
                agree(trial, "FDR", &setting, summary.fdr, record);
                let unit = s as f64 * rarity(p, s);
                let record =
                    recorded(self.risk[end] * unit, 1e-3 * unit, self.replicates, summary.risk);
                let risk = Measured::from(summary.risk).times(1.0 / unit);
                agree(trial, "risk / (s ln(p/s))", &setting, risk, record.times(1.0 / unit));
            }
        }
        Ok(points)
    }

    /// Holds this curve to `target`, which the `other` must miss.
    fn meet(
        &self,
        trial: &mut Trial,
        target: &Target,
        other: &Self,
    ) -> Attempt<Vec<(f64, Measured)>> {
        // Three times the replicates that the targets allow for, so that a miss by chance is rare.
        let points = self.simulate(trial, 6000)?;
        let (line, (least, most)) = (Line::of_logarithms(&points), target.slope);
        trial.claim("slope", &self.setting()).simulated(line.slope).target(least, most);
        let row = trial.claim("R^2", &self.setting()).simulated(line.r_squared(target.r_squared));
        row.target(target.r_squared, f64::INFINITY);
        let wrong = Line::of_logarithms(&other.simulate(trial, 1200)?).slope;
        trial.control("slope of (4.1)", &other.setting()).simulated(wrong).target(least, most);
        Ok(points)
    }
}

fn figure(id: &'static str, title: &str) -> Figure {
    Figure::new(id, title, Axis::log("share of signals, s/p"), Axis::log("false discovery rate"))
}

/// Draws `points` with their line.
fn draw(figure: &mut Figure, points: Vec<(f64, Measured)>) {
    let line = Line::of_logarithms(&points);
    let fitted = Marks::Line(points.iter().map(|&(x, _)| (x, line.at(x))).collect());
    let (slope, r_squared) = (line.slope.mean, line.r_squared(0.0).mean);
    figure
        .caption(format!("The means model with {SPAN}, s = √p and signals of size √(2 ln(p/s))."))
        .series("(4.1), simulated", Marks::Simulated(points))
        .companion(format!("fit: slope {slope:.3}, R² = {r_squared:.4}"), fitted);
}

fn attained(trial: &mut Trial) -> Attempt {
    let limit = 0.5 * STRICT.gamma - 1.0;
    let slope = Line::of_logarithms(&STRICT.simulate(trial, 3000)?).slope;
    trial.claim("slope", &STRICT.setting()).simulated(slope).at_least(limit);
    agree(trial, "slope", &STRICT.setting(), slope, Measured::new(0.299, 0.011));
    let slope = Line::of_logarithms(&MINIMAX.simulate(trial, 1000)?).slope;
    trial.control("slope", &MINIMAX.setting()).simulated(slope).at_least(limit);
    Ok(())
}

fn figure_1(trial: &mut Trial) -> Attempt {
    let points = MINIMAX.meet(trial, &POWER_LAW, &SHARP)?;
    draw(trial.figure(figure("song-cheng-fig-1", "Figure 1: the FDR of (4.1) at γ = 2.1")), points);
    Ok(())
}

fn figure_c(trial: &mut Trial) -> Attempt {
    let points = SHARP.meet(trial, &SLOWER, &MINIMAX)?;
    draw(trial.figure(figure("song-cheng-fig-c", "Figure C: the FDR of (4.1) at γ = 2")), points);
    Ok(())
}

fn conjecture(trial: &mut Trial) -> Attempt {
    SLOPE.meet(trial, &POWER_LAW, &SHARP).map(drop)
}

/// The FDR of (4.1) if every count equalled its mean: the size `k` is then the number of values
/// expected above `√(γ ln(p/k))`. The relative error is about `1/s`.
fn predicted_fdr(p: f64, s: f64, gamma: f64) -> f64 {
    let a = (2.0 * (p / s).ln()).sqrt();
    let (size, nulls) = (0..500).fold((s, 0.0), |(size, _), _| {
        let t = (gamma * (p / size).ln()).sqrt();
        let nulls = 2.0 * (p - s) * normal::sf(t);
        (nulls + s * (normal::sf(t - a) + normal::sf(t + a)), nulls)
    });
    nulls / size
}

fn extended(trial: &mut Trial) -> Attempt {
    let gamma = MINIMAX.gamma;
    let near = MINIMAX.simulate(trial, 1000)?;
    let (mut far, mut predicted) = (Vec::new(), Vec::new());
    // The FDP of one replicate grows steadier with s, so fewer are needed.
    let usual = [(8, 400), (9, 200), (10, 100), (11, 48), (12, 32)];
    let sizes = trial.sizes(&usual, &[(13, 8), (14, 4)]);
    let last = sizes[sizes.len() - 1].0;
    let span = format!("p = 1e8 to 1e{last}");
    for (exponent, replicates) in sizes {
        let p = 10_u64.pow(exponent);
        let (s, signal) = at_the_boundary(p)?;
        let fdr = student(trial.simulate(signal, &minimax(gamma, Some(p / 2))?, replicates)?.fdr);
        let (share, exact) = (s as f64 / p as f64, predicted_fdr(p as f64, s as f64, gamma));
        trial
            .claim("FDR", &format!("p = {p:e}, s = {s}, gamma = {gamma}"))
            .simulated(fdr)
            .exact(exact);
        far.push((share, fdr));
        predicted.push((share, Measured::new(exact, 0.0)));
    }
    let (setting, (least, most)) = (format!("{span}, gamma = {gamma}"), POWER_LAW.slope);
    let (slope, exact) = (Line::of_logarithms(&far).slope, Line::of_logarithms(&predicted).slope);
    let row = trial.claim("slope, between the limit and Figure 1's", &setting).simulated(slope);
    row.exact(exact.mean).between(0.5 * gamma - 1.0, least);
    trial.control("slope, as Figure 1's", &setting).simulated(slope).target(least, most);

    let line = Line::of_logarithms(&near);
    let shares = || steps(-0.5 * f64::from(last), -2.2, 60).map(|exponent| 10_f64.powf(exponent));
    let curve = shares().map(|x| (x, predicted_fdr(x.powi(-2), x.recip(), gamma))).collect();
    trial
        .figure(figure("song-cheng-fig-1-extended", &format!("Figure 1, extended to p = 1e{last}")))
        .caption(format!(
            "(4.1) at γ = 2.1, with s = √p. The line bends: its slope is {:.3} up to \
             p = 3.3e6 and {:.3} from {span}, on the way to the limit 0.05.",
            line.slope.mean, slope.mean
        ))
        .series("p = 25600 to 3.3e6", Marks::Simulated(near))
        .companion(
            "their line, continued",
            Marks::Dashed(shares().map(|x| (x, line.at(x))).collect()),
        )
        .series(span, Marks::Simulated(far))
        .companion("predicted from expected counts", Marks::Line(curve));
    Ok(())
}
