//! Risk against false picks.

use sparsebound_experiments::planning::{Case, Dial, Planner, PlanningError, least_missed_share};
use sparsebound_experiments::{Rule, Threshold};
use sparsebound_report::{Axis, Plot, Series};

use super::result::{Plan, RuleForecast};

/// The plot shows at most this many powers of ten below the planned rule's false picks.
const DECADES: i32 = 5;

/// From this many standard errors on, signals cost about 1 each to estimate even at this one size.
const WORTH_ESTIMATING: f64 = 2.0;

/// False picks and risks, in standard errors, as rules are tightened.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tradeoff {
    case: Case,
    hard: Vec<(f64, f64)>,
    planned: Vec<(f64, f64)>,
}

impl Tradeoff {
    pub(super) fn new(planner: &Planner, rule: &Rule, case: Case) -> Result<Self, PlanningError> {
        let rough = planner.rough();
        let curve = |rule: &Rule, values: &mut dyn Iterator<Item = f64>| {
            let mut points = Vec::new();
            for value in values {
                let forecast = rough.forecast(&Dial::turn(rule, value)?, case)?;
                points.extend(forecast.risk.map(|risk| (forecast.fp.value, risk.value)));
            }
            Ok::<_, PlanningError>(points)
        };
        let steps = |count: u32| (0..=count).map(f64::from);
        let thresholds = || steps(100).map(|step| 0.1 + 0.12 * step);
        // Closest together at 2, near which a large problem's false picks change fastest.
        let gamma = |step: f64| 2.0 * (1.5 * (step - 9.0) * (step - 9.0).abs() / 225.0).exp();
        let planned = match Dial::of(rule) {
            Some((Dial::Gamma, _)) => curve(rule, &mut steps(26).map(gamma))?,
            Some((Dial::Level, _)) => {
                curve(rule, &mut steps(20).map(|step| 0.5_f64.powf(step) * 0.8))?
            }
            _ => Vec::new(),
        };
        Ok(Self {
            case,
            hard: curve(&Rule::Hard(Threshold::new(0.0)?), &mut thresholds())?,
            planned,
        })
    }
}

impl Plan {
    /// Each rule's risk against its false picks. No method's worst case, over at most `s` signals
    /// of size at least `a`, lies in the shaded region.
    pub fn plot(&self) -> Plot {
        let Tradeoff { case, hard, planned } = &self.tradeoff;
        let (s, a, variance) = (case.s() as f64, case.a(), self.standard_error.powi(2));
        let point = |result: &RuleForecast| Some((result.fp.value, result.risk?.value));
        let all = || self.results.iter().filter_map(point);

        // Wide enough for the rules, and for as many false picks as there are signals.
        let centre = self.results[0].fp.value.max(1e-3);
        let widest = all().map(|(fp, _)| fp).fold(centre.max(s).max(1.0), f64::max);
        let right = (4.0 * widest).min((self.p - case.s()) as f64).max(1.0);
        let least = all().map(|(fp, _)| fp).filter(|&fp| fp > 0.0).fold(centre, f64::min);
        let left = (least / 4.0).max(centre * 10_f64.powi(-DECADES)).min(right / 1e3);
        let left = left.max(self.results[0].fp.value.clamp(1e-12, left) / 4.0);
        let inside = |&(fp, _): &(f64, f64)| (left..=right).contains(&fp);

        let oracle = if a >= WORTH_ESTIMATING { s } else { 0.0 };
        let floor = |fp| variance * oracle.max(s * a * a * least_missed_share(*case, fp));
        let along = (0..=200).map(|step| left * (right / left).powf(f64::from(step) / 200.0));
        let scaled = |curve: &[(f64, f64)]| -> Vec<_> {
            let points = curve.iter().map(|&(fp, risk)| (fp, risk * variance));
            points.filter(|&(fp, _)| fp > 0.0).collect()
        };
        let (hard, planned) = (scaled(hard), scaled(planned));
        let highest = all().map(|(_, risk)| risk).fold(floor(left), f64::max);
        let best =
            hard.iter().copied().filter(inside).map(|(_, risk)| risk).fold(highest, f64::min);
        let top =
            1.25 * highest.min(8.0 * best.max(point(&self.results[0]).map_or(0.0, |at| at.1)));

        let x = Axis::log("expected false picks").range(left, right);
        let label = "risk: expected sum of squared errors";
        let y = if oracle > 0.0 && top > 8.0 * floor(left) {
            Axis::log(label).range(0.4 * floor(right), 1.2 * top)
        } else {
            Axis::linear(label).range(0.0, top)
        };
        let mut plot = Plot::new(self.problem(), x, y);
        if case.s() > 0 {
            let limits = along.map(|fp| (fp, 0.0, floor(fp)));
            plot = plot.series(Series::band("impossible in the worst case (proved)", limits));
        }
        plot = plot.series(Series::line("hard, any threshold", hard));
        if !planned.is_empty() {
            let dial = if self.gamma.is_some() { "gamma" } else { "level" };
            plot = plot.series(Series::line(format!("{}, any {dial}", self.rule), planned));
        }
        let rows = self.rows();
        for (place, result) in rows.iter().enumerate() {
            let Some(at) = point(result).filter(|at| inside(at) && at.1 <= top) else { continue };
            let alike = rows.iter().filter(|other| other.rule == result.rule).count();
            let name =
                if place == 0 || alike > 1 { result.label() } else { result.rule.to_string() };
            plot = plot.series(Series::points(name, [at]));
            if place == 0 {
                plot = plot.series(Series::rings("", [at]).same_colour());
            }
        }
        plot
    }
}
