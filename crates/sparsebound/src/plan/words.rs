//! A plan in plain words.

use std::collections::BTreeMap;
use std::fmt;

use sparsebound_report::{Cell, Page, Table, significant};

use super::answer::DIGITS;
use super::result::{Figure, Kind, Limits, Plan, RuleForecast, WorstSignal};

const KEY: &str = "± simulated, with its standard error; ~ approximate; other figures are exact.";

fn short(value: f64) -> String {
    significant(value, 3)
}

/// A floor rounded down, or else a ceiling rounded up, so that it stays true.
fn bound(figure: Figure) -> String {
    let step = 10_f64.powf(figure.value.log10().floor() - 2.0);
    if !step.is_normal() {
        return if figure.kind == Kind::LowerBound { "0" } else { "1e-300" }.to_owned();
    }
    let steps = figure.value / step;
    short(
        step * if figure.kind == Kind::LowerBound {
            (steps + 1e-9).floor()
        } else {
            (steps - 1e-9).ceil()
        },
    )
}

impl Figure {
    /// With a mark of its kind, and no digits far beyond its standard error.
    fn marked(self, digits: usize) -> String {
        let Some(se) = self.se else {
            let mark = if self.kind == Kind::Approximate { "~" } else { "" };
            return format!("{mark}{}", significant(self.value, digits));
        };
        let known = (self.value.log10().floor() - se.log10().floor() + 1.0).max(1.0);
        format!("{}±{}", significant(self.value, digits.min(known as usize)), significant(se, 1))
    }

    /// As an answer: in full, since it is to be used, and with its kind in words.
    fn stated(self, name: &str) -> String {
        let kind = match (self.kind, self.se) {
            (_, Some(se)) => format!("simulated, ±{}", significant(se, 1)),
            (Kind::Approximate, _) => "approximate".to_owned(),
            _ => "exact".to_owned(),
        };
        match name {
            "n" => format!("n = {} ({kind})", counted(self.value as u64, "row")),
            _ => format!("{name} = {} ({kind})", significant(self.value, DIGITS)),
        }
    }
}

/// A count, as briefly as it can be given in full.
fn whole(count: u64) -> String {
    let brief = format!("{count:e}");
    if count >= 1_000_000 && brief.len() < 7 { brief } else { count.to_string() }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", whole(count), if count == 1 { "" } else { "s" })
}

fn listed(values: &BTreeMap<&str, f64>) -> String {
    let show = |(name, value): (&&str, &f64)| format!("{name} {}", significant(*value, DIGITS));
    values
        .iter()
        .filter(|(name, _)| !["concavity", "a"].contains(name))
        .map(show)
        .collect::<Vec<_>>()
        .join(", ")
}

impl RuleForecast {
    pub(super) fn label(&self) -> String {
        format!("{} ({})", self.rule, listed(&self.parameters)).replace(" ()", "")
    }

    fn with_power(&self) -> String {
        self.power.map_or_else(String::new, |power| format!(", with power {}", power.marked(3)))
    }
}

impl Plan {
    /// The results, with the worst signal's setting second.
    pub(super) fn rows(&self) -> Vec<&RuleForecast> {
        let worst = self.worst.iter().map(|worst| &worst.result);
        let worst = worst.filter(|result| result.parameters != self.results[0].parameters);
        self.results[..1].iter().chain(worst).chain(&self.results[1..]).collect()
    }

    /// What each rule gives, with a mark of each figure's kind.
    pub fn table(&self) -> Table {
        let mut table =
            Table::new(["rule", "risk", "false picks", "power", "FDR", "exact recovery"]);
        for result in self.rows() {
            let RuleForecast { risk, fp, power, fdr, exact_recovery, .. } = *result;
            let figures = [risk, Some(fp), power, Some(fdr), Some(exact_recovery)];
            let cells = figures.map(|figure| Cell::from(figure.map(|figure| figure.marked(4))));
            table.push([result.label().into()].into_iter().chain(cells));
        }
        table
    }

    /// The words, the table and the plot.
    pub fn page(&self) -> Page {
        let page = Page::new("Plan").paragraph(self.problem());
        let page =
            (self.sections()).fold(page, |page, (title, lines)| page.heading(title).list(lines));
        let page = page.heading("What each rule gives").table(&self.table()).paragraph(KEY);
        page.plot(&self.plot()).list(&self.notes)
    }

    pub(super) fn problem(&self) -> String {
        let [p, s, n] = [self.p, self.s, self.n].map(whole);
        let a = self.a.map_or_else(String::new, |a| format!(", a = {}", significant(a, DIGITS)));
        format!("p = {p}, s = {s}{a}, sigma = {}, n = {n}", significant(self.sigma, DIGITS))
    }

    fn sections(&self) -> impl Iterator<Item = (&'static str, Vec<String>)> {
        let limits = self.limits.as_ref().map_or_else(Vec::new, Limits::sentences);
        let sections = [
            ("Answer", self.answers()),
            ("Regime", self.regime_in_words()),
            ("Bounds on any method, in its worst case", limits),
        ];
        sections.into_iter().filter(|(_, lines)| !lines.is_empty())
    }

    fn answers(&self) -> Vec<String> {
        let (result, mut lines) = (&self.results[0], Vec::new());
        let goal = match (self.targets.get("power"), self.targets.get("recovery")) {
            (Some(power), _) => format!("For power {power}"),
            (_, chance) => {
                format!("To pick exactly the signals with chance {}", chance.unwrap_or(&1.0))
            }
        };
        let (scale, setting): (Vec<_>, Vec<_>) =
            self.solved.iter().partition(|(name, _)| ["a", "n"].contains(name));
        let needs = scale.iter().map(|(name, figure)| figure.stated(name));
        lines.extend(needs.map(|needs| format!("{goal}, {} needs {needs}.", self.rule)));
        if let Some((fdr, (name, figure))) = self.targets.get("fdr").zip(setting.first()) {
            let fdr = significant(*fdr, 12);
            if !self.for_worst {
                let setting = figure.stated(name);
                lines.push(format!(
                    "For FDR {fdr} at this signal, use {setting}{}.",
                    result.with_power()
                ));
            }
            let worst = self.worst.iter().flat_map(|worst| worst.sentences(&fdr));
            let at = if self.for_worst { 0 } else { lines.len() };
            lines.splice(at..at, worst);
        }
        let noise = self.noise_fwer.marked(2);
        if let Some(power) = result.power.filter(|_| self.solved.is_empty()) {
            let (label, power, fdr) = (result.label(), power.marked(3), result.fdr.marked(3));
            lines.push(format!("With {label}, the power is {power} and the FDR {fdr}."));
        }
        lines.push(format!(
            "From pure noise, {} picks something with chance {noise}.",
            result.label()
        ));
        lines
    }

    fn regime_in_words(&self) -> Vec<String> {
        let Some((regime, a)) = self.regime.as_ref().zip(self.a) else {
            let dense =
                "None: with over about a quarter of the means non-zero, this is not sparse.";
            return Vec::from_iter(self.limits.as_ref().map(|_| dense.to_owned()));
        };
        let (strength, meaning) = match a {
            _ if a >= regime.transition_to => {
                ("strong", "Finding them adds little to the cost of estimating them")
            }
            _ if a > regime.transition_from => {
                ("middling", "Many can be found, but misses and false picks still add to the risk")
            }
            _ => ("weak", "Any method misses many of them, or makes many false picks"),
        };
        let [from, to] = [regime.transition_from, regime.transition_to].map(short);
        vec![
            format!("The signals are {strength} (\"{}\"). {meaning}.", regime.name),
            format!("Roughly, weak is up to a = {from}, and strong is from a = {to}."),
        ]
    }
}

impl WorstSignal {
    fn sentences(&self, fdr: &str) -> Vec<String> {
        let signals = counted(self.s, "signal");
        let case = match self.a {
            _ if self.s == 0 => "pure noise".to_owned(),
            Some(a) => format!("{signals} of size {}", short(a)),
            None => format!("{signals} far above the noise"),
        };
        let power = self.result.with_power();
        let settings = self.setting.iter().map(|(name, figure)| figure.stated(name));
        let needs = self.needs.iter().map(|(name, figure)| figure.stated(name));
        (settings
            .map(|setting| format!("For FDR {fdr} at the worst signal, use {setting}{power}.")))
        .chain([format!("  The worst found is {case}.")])
        .chain(needs.map(|needs| format!("  The stated power then needs {needs}.")))
        .collect()
    }
}

impl Limits {
    fn sentences(&self) -> Vec<String> {
        let attained = self.attained_risk.map_or_else(String::new, |risk| {
            format!(" The scaled rule's worst is {} (exact).", short(risk.value))
        });
        let least = bound(self.least_risk);
        let (power, fp) = (self.fp_for_power.given, bound(self.fp_for_power.fp));
        let mut lines = vec![
            format!("The risk is at least {least}, over signals of this size or more.{attained}"),
            format!("Power {power} costs at least {fp} false picks."),
        ];
        lines.extend(self.fp_for_risk.map(|floor| {
            let (risk, fp) = (short(floor.given), bound(floor.fp));
            format!(
                "A risk within {risk} for signals of every size costs at least {fp} false picks."
            )
        }));
        let chance = bound(self.best_recovery);
        lines.push(format!("The chance of picking exactly the signals is at most {chance}."));
        lines
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.problem())?;
        for (title, lines) in self.sections() {
            writeln!(f, "\n{title}")?;
            lines.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        writeln!(f, "\n{}{KEY}", self.table())
    }
}
