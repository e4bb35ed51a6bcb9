//! From a setting to the study that draws and scores its replicates.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{IntoDeserializer, value};
use sparsebound_bounds::abs_moment;
use sparsebound_core::{NoiseLevel, PenaltyWeight, SignalStrength, Sparsity};
use sparsebound_experiments::{
    Estimator, Ledger, MeansStudy, Outcome, RegressionStudy, Rule, Sampling, Study, StudyError,
    check_loss, check_resolution,
};
use sparsebound_models::{self as models, MeansModel, ModelError, RegressionModel, Signal};

use super::super::outline::{Entrant, Entry};
use super::super::study::{Fitter, Key};
use super::super::{Method, Model, Parameters, Procedure, RuleSet, Setting, SimulateError};
use super::variant::{Variant, weights_name};
use super::{Grid, axes};
use crate::generate::{Coefficients, Design, GenerateError, Pattern, Recipe};
use crate::rules::{self, Known, RuleName, Rules};

/// Some of the cells of one setting.
pub(in crate::simulate) enum Engine {
    Means(MeansStudy),
    Regression(RegressionStudy),
}

pub(in crate::simulate) type Scratch = <MeansStudy as Study>::Scratch;

impl Engine {
    pub(in crate::simulate) fn run_block(
        &self,
        seed: u64,
        block: Range<u64>,
        scratch: &mut Scratch,
        proceed: impl Fn() -> bool,
    ) -> Result<Vec<Ledger>, StudyError> {
        match self {
            Self::Means(study) => study.run_block(seed, block, scratch, proceed),
            Self::Regression(study) => study.run_block(seed, block, &mut scratch.1, proceed),
        }
    }
}

impl Grid<'_> {
    /// Checks `setting` and all its cells, and describes them. Also gives about the bytes that a
    /// replicate holds.
    pub(super) fn entry(&self, mut setting: Setting) -> Result<(Entry, f64), SimulateError> {
        if self.is_cancelled() {
            return Err(SimulateError::Cancelled);
        }
        let field = self.field(&setting);
        let rules = field.labels.len() as f64;
        let (parameters, nanoseconds, bytes): (Result<Vec<_>, _>, _, _);
        if setting.model == Model::Means {
            setting.method = self.method(&setting)?;
            let study = self.means(&setting, &Vec::from_iter(0..field.labels.len()))?;
            let values =
                study.values_drawn().map_err(|error| self.too_many(&setting, &error))? as f64;
            bytes = study.bytes_held();
            nanoseconds = 1e4 * field.own.len() as f64
                + match setting.method {
                    Method::Tail => 100.0 * (setting.p as f64).ln() + values * (15.0 + 5.0 * rules),
                    Method::All => 100.0 + values * (3.0 + 2.0 * rules),
                };
            parameters =
                field.variants.iter().map(|each| self.means_parameters(&setting, each)).collect();
        } else {
            self.regression(&setting, &[])?;
            let (n, p) = (setting.n.unwrap_or(0) as f64, setting.p as f64);
            // A fit may hold another copy of the design, its Gram matrix and a factor of that.
            let drawn = design_of(&setting).map_or(0.0, Design::copies);
            bytes = 8.0 * ((drawn + 1.0) * n * p + 1.5 * n.min(p).powi(2));
            nanoseconds = 4.0 * n * p + rules * (1e4 + n * p * (20.0 + n.min(p)));
            parameters = field
                .variants
                .iter()
                .map(|each| Ok(self.regression_rule(&setting, each)?.1))
                .collect();
        }
        let names = field.variants.iter().map(|variant| variant.procedure.to_string());
        let rules = names
            .zip(parameters?)
            .chain(field.own.iter().map(|own| (own.name.clone(), Default::default())));
        let cells = rules.zip(&field.labels).map(|((rule, parameters), label)| Entrant {
            rule,
            label: label.clone(),
            parameters,
            ..Entrant::default()
        });
        Ok((Entry { cells: cells.collect(), cost: nanoseconds as u64, setting }, bytes))
    }

    /// The engine of the `cells` of a setting that was checked.
    pub(in crate::simulate) fn engine(
        &self,
        setting: &Setting,
        cells: &[usize],
    ) -> Result<Engine, SimulateError> {
        Ok(match setting.model {
            Model::Means => Engine::Means(self.means(setting, cells)?),
            Model::Regression => Engine::Regression(self.regression(setting, cells)?),
        })
    }

    /// The way to draw that suits the default rule, so that the study's own rules have no say.
    fn method(&self, setting: &Setting) -> Result<Method, SimulateError> {
        let default = Rule::Minimax { gamma: PenaltyWeight::DEFAULT, cap: None };
        let study = self.empty_means(setting)?.with_rule(&default);
        let suits_tail = study.is_ok_and(|study| study.sampling() == Sampling::Tail);
        let needs_all = self.study.draw_all || !self.field(setting).own.is_empty();
        Ok(if suits_tail && !needs_all { Method::Tail } else { Method::All })
    }

    fn means(&self, setting: &Setting, cells: &[usize]) -> Result<MeansStudy, SimulateError> {
        let (field, mut study) = (self.field(setting), self.empty_means(setting)?);
        for &cell in cells {
            if let Some(variant) = field.variants.get(cell) {
                let rule = self.means_rule(setting, variant)?;
                study = study
                    .with_rule(&rule)
                    .map_err(|error| self.unsuited(setting, variant, error))?;
            } else if let Fitter::Means(own) = &field.own[cell - field.variants.len()].fitter {
                study = study.with_estimator(shared(own));
            }
        }
        Ok(match setting.method {
            Method::Tail => study.drawing_from_tail(),
            Method::All => study.drawing_everything(),
        })
    }

    fn empty_means(&self, setting: &Setting) -> Result<MeansStudy, SimulateError> {
        let (signal, noise) = self.signal(setting)?;
        let model = MeansModel::new(signal, noise).map_err(StudyError::from);
        let study = model.and_then(|model| MeansStudy::new(model, self.q));
        Ok(study
            .map_err(|error| self.impossible(setting, "sigma", error))?
            .with_cancel(self.cancel.clone()))
    }

    pub(super) fn means_rule(
        &self,
        setting: &Setting,
        variant: &Variant,
    ) -> Result<Rule, SimulateError> {
        let Procedure::Means(name) = variant.procedure else {
            unreachable!("it is a rule of the model")
        };
        let rules = Rules {
            names: vec![name],
            gamma: Vec::from_iter(variant.number("gamma")),
            level: Vec::from_iter(variant.number("level")),
            threshold: Vec::from_iter(variant.number("threshold")),
            concavity: variant.number("concavity"),
            max_size: variant.count("max_size"),
            slope_weights: variant.weights.clone(),
            assumed_s: variant.count("assumed_s"),
            assumed_a: variant.number("assumed_a"),
        };
        let (sparsity, a, noise) = self.sizes(setting)?;
        let known = Known { p: sparsity.p(), s: sparsity.s(), a, noise, q: self.q };
        Ok(rules
            .resolve(&known)
            .map_err(|error| self.unsuited(setting, variant, error))?
            .remove(0)
            .1)
    }

    fn means_parameters(
        &self,
        setting: &Setting,
        variant: &Variant,
    ) -> Result<Parameters, SimulateError> {
        let rule = self.means_rule(setting, variant)?;
        let mut numbers = rules::parameters(&rule);
        if let Procedure::Means(RuleName::Scaled | RuleName::Adaptive) = variant.procedure {
            let prepared = rule.prepare(setting.p, self.sizes(setting)?.2);
            numbers.extend(prepared.map(|prepared| ("threshold", prepared.threshold(1))));
        }
        let weights = variant.weights.as_ref().filter(|&weights| *weights != rules::Weights::Bh);
        let weights =
            weights.map(|weights| ("slope_weights".to_owned(), weights_name(weights).into()));
        Ok(numbers
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value.into()))
            .chain(weights)
            .collect())
    }

    fn regression(
        &self,
        setting: &Setting,
        cells: &[usize],
    ) -> Result<RegressionStudy, SimulateError> {
        let ((signal, noise), field) = (self.signal(setting)?, self.field(setting));
        let mut model = RegressionModel::new(self.design(setting)?, signal, noise)
            .map_err(|error| self.impossible(setting, "p", error))?;
        if let Some(snr) = setting.snr {
            let scaled = if setting.s == 0 {
                Err(ModelError::NoSignal)
            } else {
                model.with_signal_to_noise(snr)
            };
            model = scaled.map_err(|error| self.impossible(setting, "snr", error))?;
        }
        let study = RegressionStudy::new(model, self.q)
            .map_err(|error| self.impossible(setting, "sigma", error))?;
        let mut study = study.with_cancel(self.cancel.clone());
        for &cell in cells {
            if let Some(variant) = field.variants.get(cell) {
                study = study.with_estimator(shared(&self.regression_rule(setting, variant)?.0));
            } else if let Fitter::Regression(own) = &field.own[cell - field.variants.len()].fitter {
                study = study.with_estimator(shared(own));
            }
        }
        Ok(study)
    }

    fn design(&self, setting: &Setting) -> Result<models::Design, SimulateError> {
        let name = setting.design.as_deref().unwrap_or_default();
        if let Some(given) = self.given.as_ref().filter(|_| name == axes::GIVEN) {
            return models::Design::fixed(Arc::clone(&given.x)).map_err(SimulateError::invalid);
        }
        let design = design_of(setting).map_err(SimulateError::invalid)?;
        let rows = usize::try_from(setting.n.unwrap_or(0)).unwrap_or(usize::MAX);
        design.law(rows, setting.p, setting.rho).map_err(|error| {
            let is_rho = matches!(error, GenerateError::Model(ModelError::Parameter(_)));
            self.impossible(setting, if is_rho { "rho" } else { "n" }, error)
        })
    }

    /// The sparsity, the size of the smallest signal before any scaling, and the noise. They give
    /// the class that the bounds are over, and that the rules are told of.
    pub(super) fn sizes(
        &self,
        setting: &Setting,
    ) -> Result<(Sparsity, SignalStrength, NoiseLevel), SimulateError> {
        let noise = NoiseLevel::new(setting.sigma)
            .map_err(|error| self.impossible(setting, "sigma", error))?;
        Sparsity::new(setting.p, 0).map_err(|error| self.impossible(setting, "p", error))?;
        let sparsity = Sparsity::new(setting.p, setting.s)
            .map_err(|error| self.impossible(setting, "s", error))?;
        let a = SignalStrength::new(setting.a.unwrap_or(1.0))
            .map_err(|error| self.impossible(setting, "a", error))?;
        // A decay below zero is refused with the signal.
        let fall = (setting.s as f64).powf(setting.decay.unwrap_or(0.0)).max(1.0);
        Ok((sparsity, SignalStrength::new(a.get() / fall).unwrap_or(a), noise))
    }

    fn signal(&self, setting: &Setting) -> Result<(Signal, NoiseLevel), SimulateError> {
        let (a, noise) = (setting.a.unwrap_or(1.0), self.sizes(setting)?.2);
        let size = setting.snr.map_or(a, |snr| noise.get() * snr.max(0.0).sqrt());
        check_resolution(size, noise).map_err(|error| self.impossible(setting, "a", error))?;
        if setting.s > 0 {
            check_loss(abs_moment(NoiseLevel::UNIT, self.q).get())
                .map_err(|error| self.impossible(setting, "q", error))?;
        }
        let pattern = setting.decay.map_or(Pattern::Constant, Pattern::Decaying);
        let coefficients = Coefficients::Sparse { p: setting.p, s: setting.s, a, pattern };
        let (placement, random_signs) = (self.study.placement, self.study.random_signs);
        let signal = Recipe { placement, random_signs, ..Recipe::new(coefficients) }.signal();
        let at_fault = |error: &GenerateError| match error {
            GenerateError::Model(ModelError::Parameter(_)) => "decay",
            _ => "s",
        };
        Ok((signal.map_err(|error| self.impossible(setting, at_fault(&error), error))?, noise))
    }

    fn too_many(&self, setting: &Setting, error: &ModelError) -> SimulateError {
        let could_draw_all = setting.method == Method::Tail && setting.p <= models::MAX_ENTRIES;
        let advice = if could_draw_all { ": set `draw_all`" } else { "" };
        self.impossible(setting, "p", format!("{error}{advice}"))
    }

    /// Refuses `setting` on account of `key`, or of the key that stands in for it.
    fn impossible(
        &self,
        setting: &Setting,
        key: &'static str,
        error: impl Display,
    ) -> SimulateError {
        let key = match key {
            "s" if setting.s_power.is_some() => "s_power",
            "a" if setting.a_ratio.is_some() => "a_ratio",
            "a" if setting.snr.is_some() => "snr",
            key => key,
        };
        self.study.refusal(Key::Top(key), format!("at {setting}: {error}"))
    }

    /// Refuses a cell, on account of the option that the error names or else of the rule.
    pub(super) fn unsuited(
        &self,
        setting: &Setting,
        variant: &Variant,
        error: impl Display,
    ) -> SimulateError {
        let (error, name) = (error.to_string(), variant.procedure);
        let is_named = |key: &&&str| variant.number(key).is_some() && error.contains(**key);
        let key = RuleSet::OPTIONS.iter().find(is_named).unwrap_or(&"name");
        self.study
            .refusal(Key::Rule(variant.set, key), format!("rule {name} at {setting}: {error}"))
    }
}

/// The law of the setting's design, unless that was given.
fn design_of(setting: &Setting) -> Result<Design, value::Error> {
    Design::deserialize(setting.design.as_deref().unwrap_or_default().into_deserializer())
}

fn shared<Sample>(
    estimator: &Arc<dyn Estimator<Sample>>,
) -> impl Fn(&Sample, &mut [f64]) -> Outcome + use<Sample> {
    let estimator = Arc::clone(estimator);
    move |sample, beta| estimator.estimate(sample, beta)
}
