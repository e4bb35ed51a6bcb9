//! The rules of regression, with the defaults of `select` and `fit`.

use std::error::Error;
use std::sync::Arc;

use serde_json::Value;
use sparsebound_core::{NoiseLevel, PenaltyWeight};
use sparsebound_estimators::subset::Limits;
use sparsebound_experiments::{
    self as experiments, Estimator, Judge, Penalised, RegressionSample, RegressionStudy,
    TunedSubset,
};

use super::super::study::{Fitter, name_of};
use super::super::{Parameters, Procedure, Setting, SimulateError, Tuning};
use super::Grid;
use super::engine::shared;
use super::variant::{Choice, Variant};
use crate::fit::{self, Penalty};
use crate::regression::Folds;
use crate::rules::RuleName;
use crate::select::{self, Criterion, Models, Selector};

const DEFAULT_NODES: u64 = 100_000;
/// About a second of trying subsets.
const ENUMERATION_EFFORT: f64 = 1e10;

type Fit = Arc<dyn Estimator<RegressionSample>>;

/// One rule at one setting, and the values that it has been given so far.
struct Builder<'a> {
    grid: &'a Grid<'a>,
    variant: &'a Variant,
    rows: usize,
    columns: usize,
    noise: NoiseLevel,
    parameters: Parameters,
}

impl Grid<'_> {
    pub(super) fn regression(
        &self,
        setting: &Setting,
        cells: &[usize],
    ) -> Result<RegressionStudy, SimulateError> {
        let field = self.field(setting);
        let study = RegressionStudy::new(self.regression_model(setting)?, self.q);
        let mut study =
            study.map_err(self.blame(setting, "sigma"))?.with_cancel(self.cancel.clone());
        for &cell in cells {
            if let Some(variant) = field.variants.get(cell) {
                study = study.with_estimator(shared(&self.regression_rule(setting, variant)?.0));
            } else if let Fitter::Regression(own) = &field.own[cell - field.variants.len()].fitter {
                study = study.with_estimator(shared(own));
            }
        }
        Ok(study)
    }

    pub(super) fn regression_rule(
        &self,
        setting: &Setting,
        variant: &Variant,
    ) -> Result<(Fit, Parameters), SimulateError> {
        let (rows, columns, noise) =
            (setting.n.unwrap_or(0) as usize, setting.p as usize, self.sizes(setting)?.2);
        let mut builder =
            Builder { grid: self, variant, rows, columns, noise, parameters: Parameters::new() };
        let fitter = match variant.procedure {
            Procedure::Lasso => builder.penalised(Penalty::Lasso),
            Procedure::Relaxed => builder.penalised(Penalty::Relaxed),
            Procedure::Forward => builder.penalised(Penalty::Forward),
            Procedure::Means(RuleName::Slope) => builder.penalised(Penalty::Slope),
            Procedure::Means(RuleName::Mcp) => builder.penalised(Penalty::Mcp),
            Procedure::Means(RuleName::Scad) => builder.penalised(Penalty::Scad),
            Procedure::Subset | Procedure::Means(_) => builder.subset(),
        };
        Ok((fitter.map_err(|error| self.unsuited(setting, variant, error))?, builder.parameters))
    }
}

impl Builder<'_> {
    /// Records a parameter, and gives it back.
    fn set<T: Into<Value> + Clone>(&mut self, key: &str, value: T) -> T {
        self.parameters.insert(key.to_owned(), value.clone().into());
        value
    }

    fn given_count(&mut self, key: &str) -> Option<usize> {
        self.variant.count(key).map(|count| self.set(key, count) as usize)
    }

    fn size(&mut self) -> Result<Option<usize>, String> {
        match (self.given_count("size"), self.rows.min(self.columns)) {
            (Some(size), most) if size > most => {
                Err(format!("a `size` of {size} is above the rank, which is at most {most}"))
            }
            (size, _) => Ok(size),
        }
    }

    fn folds(&mut self) -> Result<usize, Box<dyn Error>> {
        let count = Folds::count_in(self.rows, self.given_count("folds"))?;
        Ok(self.set("folds", count))
    }

    /// Where columns outnumber rows a node tries every three of them, so it costs their cube.
    fn usual_nodes(&self) -> u64 {
        let affordable = (ENUMERATION_EFFORT / (self.columns as f64).powi(3)) as u64;
        if self.columns > self.rows { affordable.clamp(4, DEFAULT_NODES) } else { DEFAULT_NODES }
    }

    fn subset(&mut self) -> Result<Fit, Box<dyn Error>> {
        let (usual, cap) = Selector::defaults(self.rows, self.columns);
        let nodes = self.set("nodes", self.variant.count("nodes").unwrap_or(self.usual_nodes()));
        let (cancel, max_size) = (self.grid.cancel.clone(), self.given_count("max_size"));
        let mut options = select::Options { max_size, ..select::Options::default() };
        let criterion = match self.variant.choice {
            Choice::Fixed => {
                options.models = self.size()?.map_or(Models::Best, Models::OfSize);
                return Ok(Arc::new(Selector { options, nodes, cancel }));
            }
            Choice::Criterion(criterion) => criterion.unwrap_or(usual),
            Choice::Tuning(tuning) => match judge(tuning) {
                None => Criterion::Cv,
                Some(judge) => {
                    self.set("tuning", name_of(tuning));
                    let max_size = self.set("max_size", max_size.unwrap_or(cap));
                    let limits =
                        Limits { nodes: Some(nodes), cancel: Some(cancel), ..Limits::default() };
                    return Ok(Arc::new(TunedSubset { judge, max_size, limits }));
                }
            },
        };
        self.set("criterion", name_of(criterion));
        options.criterion = Some(criterion);
        options.sigma =
            Some(self.noise).filter(|_| matches!(criterion, Criterion::Cp | Criterion::Minimax));
        options.ebic_gamma =
            self.variant.number("ebic_gamma").map(|gamma| self.set("ebic_gamma", gamma));
        if criterion == Criterion::Minimax {
            let gamma = self.variant.number("gamma").unwrap_or(PenaltyWeight::DEFAULT.get());
            options.gamma = Some(PenaltyWeight::new(self.set("gamma", gamma))?);
        } else if criterion == Criterion::Cv {
            options.folds = Some(self.folds()?);
        }
        options.check()?;
        Ok(Arc::new(Selector { options, nodes, cancel }))
    }

    fn penalised(&mut self, penalty: Penalty) -> Result<Fit, Box<dyn Error>> {
        let options = fit::Options {
            penalty,
            l1_ratio: self.variant.number("l1_ratio"),
            level: self.variant.number("level"),
            concavity: self.variant.number("concavity"),
            alpha: Vec::from_iter(
                self.variant.number("alpha").map(|alpha| self.set("alpha", alpha)),
            ),
            size: self.size()?,
            max_size: self.given_count("max_size"),
            ..fit::Options::default()
        };
        options.check()?;
        let tuning = match self.variant.choice {
            Choice::Tuning(tuning) => {
                self.set("tuning", name_of(tuning));
                match judge(tuning) {
                    Some(judge) => experiments::Tuning::By(judge),
                    None => experiments::Tuning::Folds(self.folds()?),
                }
            }
            Choice::Fixed | Choice::Criterion(_) => experiments::Tuning::Last,
        };
        let method = options.method(self.columns, tuning != experiments::Tuning::Last)?;
        let shape = match method.penalty {
            experiments::Penalty::Lasso { l1_ratio } => Some(("l1_ratio", l1_ratio)),
            experiments::Penalty::Slope { level } => Some(("level", level.get())),
            experiments::Penalty::Mcp { concavity } | experiments::Penalty::Scad { concavity } => {
                Some(("concavity", concavity))
            }
            _ => None,
        };
        self.parameters.extend(shape.map(|(key, value)| (key.to_owned(), value.into())));
        Ok(Arc::new(Penalised { method, tuning }.with_cancel(self.grid.cancel.clone())))
    }
}

fn judge(tuning: Tuning) -> Option<Judge> {
    match tuning {
        Tuning::Cv => None,
        Tuning::Validation => Some(Judge::Validation),
        Tuning::Oracle => Some(Judge::Oracle),
    }
}
