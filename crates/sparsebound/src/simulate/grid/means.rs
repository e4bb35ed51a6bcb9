//! The rules of the means model, with the defaults of `denoise`.

use sparsebound_core::PenaltyWeight;
use sparsebound_experiments::{MeansStudy, Rule, Sampling};

use super::super::study::Fitter;
use super::super::{Method, Parameters, Procedure, Setting, SimulateError};
use super::Grid;
use super::engine::shared;
use super::variant::{Variant, weights_name};
use crate::rules::{self, Known, RuleName, Rules};

impl Grid<'_> {
    /// The way to draw that suits the default rule, so that the study's own rules have no say.
    pub(super) fn method(&self, setting: &Setting) -> Result<Method, SimulateError> {
        let default = Rule::Minimax { gamma: PenaltyWeight::DEFAULT, cap: None };
        let study = self.empty_means(setting)?.with_rule(&default);
        let suits_tail = study.is_ok_and(|study| study.sampling() == Sampling::Tail);
        let needs_all = self.study.draw_all || !self.field(setting).own.is_empty();
        Ok(if suits_tail && !needs_all { Method::Tail } else { Method::All })
    }

    pub(super) fn means(
        &self,
        setting: &Setting,
        cells: &[usize],
    ) -> Result<MeansStudy, SimulateError> {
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
        let study = MeansStudy::new(self.means_model(setting)?, self.q);
        Ok(study.map_err(self.blame(setting, "sigma"))?.with_cancel(self.cancel.clone()))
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
            name: vec![name],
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

    pub(super) fn means_parameters(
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
}
