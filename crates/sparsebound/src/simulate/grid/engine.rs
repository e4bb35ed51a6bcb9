//! From a setting to the study that draws and scores its replicates.

use std::ops::Range;
use std::sync::Arc;

use sparsebound_experiments::{Estimator, Ledger, MeansStudy, Outcome, RegressionStudy, Study};
use sparsebound_models::MAX_ENTRIES;

use super::super::outline::{Entrant, Entry};
use super::super::{Method, Model, Setting, SimulateError};
use super::Grid;
use super::problem::design_of;
use crate::generate::Design;

/// Some of the cells of one setting.
pub(in crate::simulate) struct Engine<'a> {
    setting: &'a Setting,
    study: AnyStudy,
}

enum AnyStudy {
    Means(MeansStudy),
    Regression(RegressionStudy),
}

pub(in crate::simulate) type Scratch = <MeansStudy as Study>::Scratch;

impl Engine<'_> {
    pub(in crate::simulate) fn run_block(
        &self,
        seed: u64,
        block: Range<u64>,
        scratch: &mut Scratch,
        proceed: impl Fn() -> bool,
    ) -> Result<Vec<Ledger>, SimulateError> {
        match &self.study {
            AnyStudy::Means(study) => study.run_block(seed, block, scratch, proceed),
            AnyStudy::Regression(study) => study.run_block(seed, block, &mut scratch.1, proceed),
        }
        .map_err(|error| SimulateError::Replicate { setting: self.setting.to_string(), error })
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
            let values = study.values_drawn().map_err(|error| {
                let could_draw_all = setting.method == Method::Tail && setting.p <= MAX_ENTRIES;
                let advice = if could_draw_all { ": set `draw_all`" } else { "" };
                self.blame(&setting, "p")(format!("{error}{advice}"))
            })? as f64;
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
    pub(in crate::simulate) fn engine<'a>(
        &self,
        setting: &'a Setting,
        cells: &[usize],
    ) -> Result<Engine<'a>, SimulateError> {
        let study = match setting.model {
            Model::Means => AnyStudy::Means(self.means(setting, cells)?),
            Model::Regression => AnyStudy::Regression(self.regression(setting, cells)?),
        };
        Ok(Engine { setting, study })
    }
}

pub(super) fn shared<Sample>(
    estimator: &Arc<dyn Estimator<Sample>>,
) -> impl Fn(&Sample, &mut [f64]) -> Outcome + use<Sample> {
    let estimator = Arc::clone(estimator);
    move |sample, beta| estimator.estimate(sample, beta)
}
