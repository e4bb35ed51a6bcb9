//! From a study's rule sets to single rules, each with one value of its options.

use std::collections::{BTreeSet, HashMap};

use super::super::study::{Key, name_of};
use super::super::{Model, Procedure, RuleSet, SimulateError, Study, Tuning};
use crate::rules::{self, RuleName, Weights};
use crate::select::Criterion;

const MOST_VARIANTS: usize = 1000;

/// One rule, with one value of each option that was given for it.
#[derive(Clone, Debug)]
pub(super) struct Variant {
    /// The index of its rule set.
    pub(super) set: usize,
    pub(super) procedure: Procedure,
    pub(super) choice: Choice,
    pub(super) weights: Option<Weights>,
    numbers: Vec<(&'static str, f64)>,
}

/// How a rule chooses among its fits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Choice {
    /// It has one, or is told its size or weight.
    Fixed,
    /// `None` is the criterion that suits the setting.
    Criterion(Option<Criterion>),
    Tuning(Tuning),
}

impl Variant {
    pub(super) fn number(&self, key: &str) -> Option<f64> {
        self.numbers.iter().find(|(its, _)| *its == key).map(|&(_, value)| value)
    }

    pub(super) fn count(&self, key: &str) -> Option<u64> {
        self.number(key).map(|value| value as u64)
    }

    /// What was given for it, in words.
    fn options(&self) -> Vec<String> {
        let choice = match self.choice {
            Choice::Criterion(Some(criterion)) => Some(name_of(criterion)),
            Choice::Tuning(tuning) => Some(name_of(tuning)),
            Choice::Fixed | Choice::Criterion(None) => None,
        };
        let weights =
            self.weights.as_ref().map(|weights| format!("{} weights", weights_name(weights)));
        let numbers = self.numbers.iter().map(|(key, value)| format!("{key} = {value}"));
        choice.into_iter().chain(weights).chain(numbers).collect()
    }

    /// The options that it uses besides its size or weight; `None` if it is not a rule
    /// of `model`.
    fn keys(&self, model: Model) -> Option<Vec<&'static str>> {
        use RuleName::*;
        let own: &[_] = match (model, self.procedure) {
            (Model::Means, Procedure::Means(name)) => name.keys(self.weights.as_ref()),
            (Model::Means, _) => return None,
            (_, Procedure::Subset | Procedure::Means(Minimax)) => &["nodes"],
            (_, Procedure::Lasso) => &["l1_ratio"],
            (_, Procedure::Relaxed | Procedure::Forward) => &[],
            (_, Procedure::Means(Slope)) => &["level"],
            (_, Procedure::Means(Mcp | Scad)) => &["concavity"],
            (_, Procedure::Means(_)) => return None,
        };
        let to_choose: &[_] = match self.choice {
            Choice::Fixed => &[],
            Choice::Criterion(Some(Criterion::Minimax)) => &["gamma", "max_size"],
            Choice::Criterion(Some(Criterion::Ebic)) => &["ebic_gamma", "max_size"],
            Choice::Criterion(Some(Criterion::Cv)) | Choice::Tuning(Tuning::Cv) => {
                &["folds", "max_size"]
            }
            Choice::Criterion(_) | Choice::Tuning(_) => &["max_size"],
        };
        Some([own, to_choose].concat())
    }
}

pub(super) fn weights_name(weights: &Weights) -> &'static str {
    match weights {
        Weights::Bh => "bh",
        Weights::Log => "log",
        Weights::Given(_) => "given",
    }
}

/// Each variant's name, with the options that tell it from others of that name.
pub(super) fn labels(variants: &[Variant]) -> Vec<String> {
    let options: Vec<_> = variants.iter().map(Variant::options).collect();
    let label = |(variant, own): (&Variant, &Vec<String>)| {
        let namesakes = || {
            variants.iter().zip(&options).filter(|(other, _)| other.procedure == variant.procedure)
        };
        let telling = own.iter().filter(|option| namesakes().any(|(_, its)| !its.contains(option)));
        telling.fold(variant.procedure.to_string(), |label, option| format!("{label}, {option}"))
    };
    // Two lists of weights have the same words, and a plot must not join their points.
    let mut seen = HashMap::new();
    let numbered =
        |label: String| match *seen.entry(label.clone()).and_modify(|n| *n += 1).or_insert(1) {
            1 => label,
            count => format!("{label} ({count})"),
        };
    variants.iter().zip(&options).map(label).map(numbered).collect()
}

/// The variants of each of `models`, in the order of the study.
pub(super) fn expand(study: &Study, models: &[Model]) -> Result<Vec<Vec<Variant>>, SimulateError> {
    let default = [RuleSet::default()];
    let sets = if study.rule.is_empty() && study.estimators.is_empty() {
        &default
    } else {
        &study.rule[..]
    };
    let mut variants = vec![Vec::new(); models.len()];
    for (index, set) in sets.iter().enumerate() {
        let refuse = |key, reason: String| study.refusal(Key::Rule(index, key), reason);
        let mut expansion = Expansion { index, set, used: BTreeSet::new() };
        let default = [RuleName::default().into()];
        for &procedure in if set.name.is_empty() { &default } else { &set.name[..] } {
            let mut applies = false;
            for (&model, variants) in models.iter().zip(&mut variants) {
                applies |= expansion.add(procedure, model, variants).ok_or_else(|| {
                    refuse("name", format!("the rules and their options make over {MOST_VARIANTS} combinations, which is the limit"))
                })?;
            }
            if !applies {
                let advice = if models == [Model::Means] {
                    ": give a regression's rows with `n`"
                } else {
                    ""
                };
                return Err(refuse(
                    "name",
                    format!("{procedure} is not a rule of the {} model{advice}", models[0]),
                ));
            }
        }
        if let Some(key) = RuleSet::OPTIONS.iter().find(|key| expansion.is_unused(key)) {
            return Err(refuse(
                key,
                format!("no chosen rule uses `{key}`, which is for {}", users(key)),
            ));
        }
    }
    Ok(variants)
}

struct Expansion<'a> {
    index: usize,
    set: &'a RuleSet,
    used: BTreeSet<&'static str>,
}

impl Expansion<'_> {
    /// Returns whether `procedure` is a rule of `model`, or `None` if it has too many variants.
    fn add(&mut self, procedure: Procedure, model: Model, all: &mut Vec<Variant>) -> Option<bool> {
        let takes_weights = (model, procedure) == (Model::Means, RuleName::Slope.into());
        let weights = self.set.slope_weights.clone().filter(|_| takes_weights);
        let plain = Variant {
            set: self.index,
            procedure,
            choice: Choice::Fixed,
            weights,
            numbers: Vec::new(),
        };
        if plain.keys(model).is_none() {
            return Some(false);
        }
        for start in if model == Model::Means { vec![plain] } else { self.choices(plain) } {
            let (keys, mut variants) = (start.keys(model)?, vec![start]);
            for key in keys {
                self.used.insert(key);
                let count = variants.len() * self.values(key).len();
                if count > MOST_VARIANTS {
                    return None;
                } else if count > 0 {
                    variants = variants.iter().flat_map(|each| self.vary(each, key)).collect();
                }
            }
            all.extend(variants);
            if all.len() > MOST_VARIANTS {
                return None;
            }
        }
        Some(true)
    }

    /// A rule of regression, once for each of its ways to choose.
    fn choices(&mut self, plain: Variant) -> Vec<Variant> {
        let by = |choice| Variant { choice, ..plain.clone() };
        let (key, default) = match plain.procedure {
            Procedure::Means(RuleName::Minimax) => {
                return vec![by(Choice::Criterion(Some(Criterion::Minimax)))];
            }
            Procedure::Subset => ("size", Choice::Criterion(None)),
            Procedure::Forward => ("size", Choice::Tuning(Tuning::Cv)),
            _ => ("alpha", Choice::Tuning(Tuning::Cv)),
        };
        self.used.extend([key, "tuning"]);
        let mut variants = self.vary(&plain, key);
        if plain.procedure == Procedure::Subset {
            self.used.insert("criterion");
            variants
                .extend(self.set.criterion.iter().map(|&each| by(Choice::Criterion(Some(each)))));
        }
        variants.extend(self.set.tuning.iter().map(|&each| by(Choice::Tuning(each))));
        if variants.is_empty() { vec![by(default)] } else { variants }
    }

    fn vary(&self, variant: &Variant, key: &'static str) -> Vec<Variant> {
        let with = |value| Variant {
            numbers: [&variant.numbers[..], &[(key, value)]].concat(),
            ..variant.clone()
        };
        self.values(key).into_iter().map(with).collect()
    }

    fn values(&self, key: &str) -> Vec<f64> {
        let counts = |counts: &[u64]| counts.iter().map(|&count| count as f64).collect();
        match key {
            "gamma" => self.set.gamma.clone(),
            "level" => self.set.level.clone(),
            "threshold" => self.set.threshold.clone(),
            "concavity" => self.set.concavity.clone(),
            "max_size" => counts(&self.set.max_size),
            "assumed_s" => counts(&self.set.assumed_s),
            "assumed_a" => self.set.assumed_a.clone(),
            "ebic_gamma" => self.set.ebic_gamma.clone(),
            "size" => counts(&self.set.size),
            "alpha" => self.set.alpha.clone(),
            "folds" => counts(&self.set.folds),
            "l1_ratio" => self.set.l1_ratio.clone(),
            "nodes" => counts(&self.set.nodes),
            _ => Vec::new(),
        }
    }

    fn is_unused(&self, key: &str) -> bool {
        let is_given = match key {
            "slope_weights" => self.set.slope_weights.is_some(),
            "criterion" => !self.set.criterion.is_empty(),
            "tuning" => !self.set.tuning.is_empty(),
            _ => !self.values(key).is_empty(),
        };
        is_given && !self.used.contains(key)
    }
}

fn users(key: &str) -> &'static str {
    match key {
        "gamma" => "minimax, consistent, and slope with `slope_weights` log",
        "threshold" => "hard, soft, mcp and scad in the means model",
        "max_size" => "minimax, and rules of regression that choose their size",
        "slope_weights" => "slope in the means model",
        "criterion" => "subset",
        "ebic_gamma" => "subset with `criterion` ebic",
        "size" => "subset and forward",
        "alpha" => "lasso, relaxed, slope, mcp and scad in regression",
        "folds" => "cross-validation in regression",
        "l1_ratio" => "lasso",
        "nodes" => "subset and minimax in regression",
        "tuning" => "rules of regression other than minimax",
        _ => rules::users(key),
    }
}
