//! Solving for what the options leave out.

use sparsebound_core::{Level, SignalStrength, Sparsity};
use sparsebound_experiments::Rule;
use sparsebound_experiments::planning::{Case, Dial, Figure, Goal, Planner, PlanningError, Worst};
use sparsebound_report::significant;

use super::PlanError;
use super::options::{Question, USUAL_POWER};
use crate::rules::RuleName;

/// The significant digits of a solved signal, gamma, level or threshold.
pub(super) const DIGITS: usize = 5;

/// The signal and the rows.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// In the data's units.
    pub(super) a: Option<f64>,
    pub(super) n: u64,
    /// Whichever of the two was solved for.
    pub(super) solved: Option<Figure>,
    /// In standard errors.
    pub(super) case: Case,
}

/// A problem with nothing left out. Rules and settings are in standard errors.
pub(super) struct Answer {
    pub(super) scale: Scale,
    pub(super) goal: Option<Goal>,
    /// The first is the one planned for.
    pub(super) rules: Vec<(RuleName, Rule)>,
    /// Its dial, if that was solved for.
    pub(super) setting: Option<Figure>,
    /// Whether that is the setting for the worst signal, since none was stated.
    pub(super) for_worst: bool,
    pub(super) worst: Option<Worst>,
    /// What the goal needs at the worst signal's setting.
    pub(super) worst_needs: Option<Scale>,
    pub(super) notes: Vec<String>,
}

/// Rounds up, or else down, so that what is printed still meets the target.
fn rounded(value: f64, up: bool) -> f64 {
    let step = 10_f64.powf(value.log10().floor() + 1.0 - DIGITS as f64);
    // The allowance keeps a root's last bits from costing a whole step.
    let steps = if up { (value / step - 1e-3).ceil() } else { (value / step + 1e-3).floor() };
    format!("{:.*e}", DIGITS - 1, steps * step).parse().unwrap_or(value)
}

pub(super) fn failure(name: RuleName, error: PlanningError) -> PlanError {
    match error {
        PlanningError::Interrupted => PlanError::Interrupted,
        PlanningError::Parameter(error) => error.into(),
        PlanningError::NoSetting(nearest) => PlanError::Unreachable(no_setting(nearest)),
        PlanningError::NoDial => PlanError::IllPosed(
            "--fdr sets a gamma, level or threshold, and this rule has none: choose minimax, \
             consistent, bh, hard, soft, mcp, scad, or slope with bh or log weights",
        ),
        error => PlanError::Rule(name, error),
    }
}

/// A rule, and the value that was found for its dial.
type Set = (Rule, Figure);

struct Solver<'a> {
    question: &'a Question<'a>,
    planner: &'a Planner,
    name: RuleName,
}

pub(super) fn solve(question: &Question<'_>, planner: &Planner) -> Result<Answer, PlanError> {
    let Question { options, sparsity, fdr, .. } = *question;
    let n = options.n.unwrap_or(1);
    let noise = Case::new(sparsity, 0.0).map_err(|error| failure(RuleName::default(), error))?;
    let (name, rule) = question.rules(noise, question.unit(n))?.swap_remove(0);
    let solver = Solver { question, planner, name };
    let mut notes = Vec::new();

    let for_worst = fdr.is_some() && question.goal.is_none() && options.a.is_none();
    let mut worst = match fdr.map(|fdr| planner.worst_setting_for(fdr, &rule, sparsity)) {
        Some(Err(PlanningError::NoSetting(nearest))) if !for_worst => {
            notes.push(format!("For the worst signal, {}.", no_setting(nearest)));
            None
        }
        found => found.transpose().map_err(|error| failure(name, error))?,
    };
    let worst_rule = |worst: &Worst, n| solver.set(&rule, worst.setting, question.unit(n));

    let mut goal = question.goal;
    let (scale, set) = match (goal, options.a, fdr) {
        (Some(goal), _, Some(fdr)) => solver.both(goal, fdr, &rule)?,
        (Some(goal), _, None) => (solver.needs(goal, &rule)?, None),
        (None, Some(a), _) => {
            let scale = solver.scale(Some(a), n, None)?;
            (scale, fdr.map(|fdr| solver.holding(fdr, &rule, scale)).transpose()?)
        }
        (None, None, _) => {
            let set = worst.as_ref().map(|worst| worst_rule(worst, n)).transpose()?;
            let usual = Goal::Power(Level::new(USUAL_POWER)?);
            let rule = set.as_ref().map_or(&rule, |set| &set.0);
            // Nobody asked for this power, so it is no error if it cannot be had.
            let scale = match (options.s > 0).then(|| solver.needs(usual, rule)) {
                Some(Err(PlanError::Unreachable(why))) => {
                    notes.push(format!("The table is for pure noise, since {why}."));
                    None
                }
                scale => scale.transpose()?,
            };
            goal = scale.map(|_| usual);
            (scale.map_or_else(|| solver.scale(None, n, None), Ok)?, set)
        }
    };
    let mut rules = question.rules(scale.case, question.unit(scale.n))?;
    let (setting, mut worst_needs) = (set.as_ref().map(|set| set.1), None);
    if let Some((worst, (set, setting))) = worst.as_mut().zip(set.as_ref()) {
        worst.setting = worst_rule(worst, scale.n)?.1;
        // The stated signal is one of those that the worst is chosen from.
        if is_stricter(&rule, setting.value, worst.setting.value) {
            let fdr = planner.forecast(set, scale.case).map_err(|error| failure(name, error))?.fdr;
            *worst = Worst { setting: *setting, case: scale.case, strong: false, fdr };
        }
        let strict = worst_rule(worst, scale.n)?.0;
        worst_needs = match question.goal.map(|goal| solver.needs(goal, &strict)) {
            Some(Err(PlanError::Unreachable(_))) => None,
            needs => needs.transpose()?,
        };
    }
    if let Some((set, _)) = set {
        rules[0].1 = set;
    }
    Ok(Answer { scale, goal, rules, setting, for_worst, worst, worst_needs, notes })
}

fn is_stricter(rule: &Rule, one: f64, other: f64) -> bool {
    if let Some((Dial::Level, _)) = Dial::of(rule) { one < other } else { one > other }
}

fn no_setting(nearest: Figure) -> String {
    format!(
        "no setting of the rule holds that FDR: it stays at {}, since nulls cost almost nothing \
         once most values are kept. Give a smaller --s, --max-size with minimax, or --rule bh",
        significant(nearest.value, 2)
    )
}

impl Solver<'_> {
    /// `rule` at `setting`, which is rounded in the data's units.
    fn set(&self, rule: &Rule, setting: Figure, unit: f64) -> Result<Set, PlanError> {
        let value = match Dial::of(rule) {
            Some((Dial::Threshold, _)) => rounded(setting.value * unit, true) / unit,
            dial => rounded(setting.value, !matches!(dial, Some((Dial::Level, _)))),
        };
        let rule = Dial::turn(rule, value).map_err(|error| failure(self.name, error))?;
        Ok((rule, Figure { value, ..setting }))
    }

    fn scale(&self, a: Option<f64>, n: u64, solved: Option<Figure>) -> Result<Scale, PlanError> {
        let case = Case::new(self.question.sparsity, a.unwrap_or(0.0) / self.question.unit(n));
        Ok(Scale { a, n, solved, case: case.map_err(|error| failure(self.name, error))? })
    }

    /// `rule`, set to hold `fdr` at this `scale`.
    fn holding(&self, fdr: Level, rule: &Rule, scale: Scale) -> Result<Set, PlanError> {
        let found = self.planner.setting_for(fdr, rule, scale.case);
        self.set(
            rule,
            found.map_err(|error| failure(self.name, error))?,
            self.question.unit(scale.n),
        )
    }

    /// The signal, or given that the rows, with which `rule` meets `goal`.
    fn needs(&self, goal: Goal, rule: &Rule) -> Result<Scale, PlanError> {
        let Question { options, sparsity, .. } = *self.question;
        let rule_at = |case: Case| match (rule, SignalStrength::new(case.a())) {
            (&Rule::Scaled { s, .. }, Ok(a)) if options.rules.assumed_a.is_none() => {
                Rule::Scaled { s, a }
            }
            _ => rule.clone(),
        };
        let found = self.planner.signal_for(goal, sparsity, rule_at, None);
        self.reaching(found.map_err(|error| self.no_signal(goal, error))?)
    }

    /// The same, with `rule` set to hold `fdr` there.
    fn both(&self, goal: Goal, fdr: Level, rule: &Rule) -> Result<(Scale, Option<Set>), PlanError> {
        let found =
            self.planner.signal_for(goal, self.question.sparsity, |_| rule.clone(), Some(fdr));
        let found = found.map_err(|error| self.no_signal(goal, error))?;
        // Rounding the setting costs power, and next to a jump all of it. More signal buys it back.
        let mut spare = 0.0;
        loop {
            let scale = self.reaching(found.times(1.0 + spare))?;
            let set = self.holding(fdr, rule, scale)?;
            let forecast = self.planner.forecast(&set.0, scale.case);
            let reached = goal.of(&forecast.map_err(|error| failure(self.name, error))?);
            if reached.value + reached.se().unwrap_or(0.0) >= goal.target() {
                return Ok((scale, Some(set)));
            }
            spare = (2.0 * spare).max(2e-5).max(0.5 * found.se().unwrap_or(0.0) / found.value);
        }
    }

    /// The least signal, or given that the fewest rows, that make `found` standard errors.
    fn reaching(&self, found: Figure) -> Result<Scale, PlanError> {
        let Question { options, sigma, .. } = *self.question;
        let Some(a) = options.a else {
            let n = options.n.unwrap_or(1);
            let found = found.times(self.question.unit(n));
            let value = rounded(found.value, true);
            return self.scale(Some(value), n, Some(Figure { value, ..found }));
        };
        let rows = (found.value * (sigma / a)).powi(2);
        if !(rows <= Sparsity::MAX_DIMENSION as f64) {
            return Err(PlanError::Unreachable(format!(
                "that takes over 9e15 rows: the signal must be {} standard errors, and a is {} sigma",
                significant(found.value, 3),
                significant(a / sigma, 3)
            )));
        }
        let value = rows.ceil().max(1.0);
        let solved = Figure { value, ..found.times(2.0 * rows / found.value) };
        self.scale(Some(a), value as u64, Some(solved))
    }

    fn no_signal(&self, goal: Goal, error: PlanningError) -> PlanError {
        let (name, target) = (self.name, goal.target());
        let what = if let Goal::Power(_) = goal { "power" } else { "chance of exact recovery" };
        let shown = |figure: Figure| significant(figure.value, 3);
        PlanError::Unreachable(match (error, goal) {
            (PlanningError::NeedsNoSignal(figure), _) => format!(
                "the {what} of rule {name} is {} by chance alone, so {target} needs no signal: ask \
                 for more, make the rule stricter, or give --a alone to see what a signal gives",
                shown(figure)
            ),
            (PlanningError::OutOfReach(figure), Goal::Power(_)) => format!(
                "however strong the signal, the power of rule {name} stays at {}: ask for less, or \
                 let the rule keep more, through --max-size, --assumed-s or its threshold",
                shown(figure)
            ),
            (PlanningError::OutOfReach(figure), Goal::Recovery(_)) => format!(
                "however strong the signal, the {what} of rule {name} stays at {}: ask for less, \
                 use a higher --gamma or --threshold or a lower --level, or use --rule top",
                shown(figure)
            ),
            (error, _) => return failure(name, error),
        })
    }
}
