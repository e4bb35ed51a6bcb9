//! From a setting to its signal and design, or to the key that makes it impossible.

use std::fmt::Display;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{IntoDeserializer, value};
use sparsebound_bounds::abs_moment;
use sparsebound_core::{NoiseLevel, SignalStrength, Sparsity};
use sparsebound_experiments::{check_loss, check_resolution};
use sparsebound_models::{self as models, MeansModel, ModelError, RegressionModel, Signal};

use super::super::study::Key;
use super::super::{RuleSet, Setting, SimulateError};
use super::variant::Variant;
use super::{Grid, axes};
use crate::generate::{Coefficients, Design, GenerateError, Pattern, Recipe};

impl Grid<'_> {
    pub(super) fn means_model(&self, setting: &Setting) -> Result<MeansModel, SimulateError> {
        let (signal, noise) = self.signal(setting)?;
        MeansModel::new(signal, noise).map_err(self.blame(setting, "sigma"))
    }

    pub(super) fn regression_model(
        &self,
        setting: &Setting,
    ) -> Result<RegressionModel, SimulateError> {
        let (signal, noise) = self.signal(setting)?;
        let model = RegressionModel::new(self.design(setting)?, signal, noise);
        let model = model.map_err(self.blame(setting, "p"))?;
        match setting.snr {
            None => Ok(model),
            Some(_) if setting.s == 0 => Err(ModelError::NoSignal),
            Some(snr) => model.with_signal_to_noise(snr),
        }
        .map_err(self.blame(setting, "snr"))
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
            self.blame(setting, if is_rho { "rho" } else { "n" })(error)
        })
    }

    /// The sparsity, the size of the smallest signal before any scaling, and the noise. They give
    /// the class that the bounds are over, and that the rules are told of.
    pub(super) fn sizes(
        &self,
        setting: &Setting,
    ) -> Result<(Sparsity, SignalStrength, NoiseLevel), SimulateError> {
        let noise = NoiseLevel::new(setting.sigma).map_err(self.blame(setting, "sigma"))?;
        Sparsity::new(setting.p, 0).map_err(self.blame(setting, "p"))?;
        let sparsity = Sparsity::new(setting.p, setting.s).map_err(self.blame(setting, "s"))?;
        let a = SignalStrength::new(setting.a.unwrap_or(1.0)).map_err(self.blame(setting, "a"))?;
        // A decay below zero is refused with the signal.
        let fall = (setting.s as f64).powf(setting.decay.unwrap_or(0.0)).max(1.0);
        Ok((sparsity, SignalStrength::new(a.get() / fall).unwrap_or(a), noise))
    }

    fn signal(&self, setting: &Setting) -> Result<(Signal, NoiseLevel), SimulateError> {
        let (a, noise) = (setting.a.unwrap_or(1.0), self.sizes(setting)?.2);
        let size = setting.snr.map_or(a, |snr| noise.get() * snr.max(0.0).sqrt());
        check_resolution(size, noise).map_err(self.blame(setting, "a"))?;
        if setting.s > 0 {
            check_loss(abs_moment(NoiseLevel::UNIT, self.q).get())
                .map_err(self.blame(setting, "q"))?;
        }
        let pattern = setting.decay.map_or(Pattern::Constant, Pattern::Decaying);
        let coefficients = Coefficients::Sparse { p: setting.p, s: setting.s, a, pattern };
        let (placement, random_signs) = (self.study.placement, self.study.random_signs);
        let signal = Recipe { placement, random_signs, ..Recipe::new(coefficients) }.signal();
        let signal = signal.map_err(|error| {
            let is_decay = matches!(error, GenerateError::Model(ModelError::Parameter(_)));
            self.blame(setting, if is_decay { "decay" } else { "s" })(error)
        });
        Ok((signal?, noise))
    }

    /// Refuses `setting` on account of `key`, or of the key that stands in for it.
    pub(super) fn blame<E: Display>(
        &self,
        setting: &Setting,
        key: &'static str,
    ) -> impl FnOnce(E) -> SimulateError {
        let key = match key {
            "s" if setting.s_power.is_some() => "s_power",
            "a" if setting.a_ratio.is_some() => "a_ratio",
            "a" if setting.snr.is_some() => "snr",
            key => key,
        };
        move |error| self.study.refusal(Key::Top(key), format!("at {setting}: {error}"))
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
pub(super) fn design_of(setting: &Setting) -> Result<Design, value::Error> {
    Design::deserialize(setting.design.as_deref().unwrap_or_default().into_deserializer())
}
