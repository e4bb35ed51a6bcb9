//! A study with every cell checked, and ready to run.

mod axes;
mod design;
mod engine;
mod means;
mod problem;
mod regression;
mod theory;
mod variant;

use std::collections::BTreeMap;

use rayon::prelude::*;
use sparsebound_core::{Cancel, LossPower};

use self::design::Given;
use self::variant::Variant;
use super::extent::Extent;
use super::outline::{Entry, Outline, digest};
use super::run::Task;
use super::study::Key;
use super::{Measure, Model, OwnEstimator, Setting, SimulateError, Study};
use crate::generate::Placement;
use crate::room::Room;
use crate::rules::Weights;
pub(super) use axes::GIVEN;
pub(super) use engine::Scratch;

const MOST_CELLS: usize = 100_000;

pub(super) struct Grid<'a> {
    study: &'a Study,
    cancel: Cancel,
    q: LossPower,
    pub(super) given: Option<Given>,
    /// What runs in each model of the study.
    fields: Vec<Field<'a>>,
    /// About the bytes that a replicate holds, by setting.
    bytes: Vec<f64>,
}

/// The rules of one model, and then the user's estimators: one cell each at every setting.
struct Field<'a> {
    model: Model,
    variants: Vec<Variant>,
    labels: Vec<String>,
    own: Vec<&'a OwnEstimator>,
}

impl<'a> Grid<'a> {
    /// Checks every cell of `study`. The outline has no bounds yet.
    pub(super) fn new(study: &'a Study, cancel: Cancel) -> Result<(Self, Outline), SimulateError> {
        let extent = Extent::new(study)?;
        let q = study.q.map_or(Ok(LossPower::SQUARED), LossPower::new);
        let q = q.map_err(|error| study.refusal(Key::Top("q"), error))?;
        let given = Given::of(study)?;
        let settings = axes::settings(study, given.as_ref().map(Given::shape))?;
        let fields = fields(study, &axes::models(study, given.is_some()))?;
        let mut grid = Self { study, cancel, q, given, fields, bytes: Vec::new() };
        grid.check(&settings)?;

        let entries: Vec<_> = settings.into_par_iter().map(|setting| grid.entry(setting)).collect();
        let (entries, bytes): (Vec<Entry>, _) = entries.into_iter().collect::<Result<_, _>>()?;
        grid.bytes = bytes;
        let outline = Outline {
            identity: grid.identity(&entries, extent),
            title: study.title.clone(),
            plot: study.plot.clone(),
            q: q.get(),
            seed: study.seed,
            extent,
            notes: grid.given.as_ref().map_or(Vec::new(), |given| given.notes.clone()),
            entries,
        };
        Ok((grid, outline))
    }

    pub(super) fn study(&self) -> &'a Study {
        self.study
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// The room on this machine for the largest replicates of `tasks`.
    pub(super) fn room(&self, outline: &Outline, tasks: &[Task]) -> Result<Room, SimulateError> {
        let settings = tasks.iter().map(|task| task.setting);
        let largest = settings.max_by(|&a, &b| self.bytes[a].total_cmp(&self.bytes[b]));
        let what = || format!("a replicate at {}", outline.entries[largest.unwrap_or(0)].setting);
        Ok(Room::new(largest.map_or(0.0, |setting| self.bytes[setting]), what)?)
    }

    fn field(&self, setting: &Setting) -> &Field<'a> {
        self.fields.iter().find(|field| field.model == setting.model).expect("each model has one")
    }

    fn check(&self, settings: &[Setting]) -> Result<(), SimulateError> {
        let refuse = |key, reason: String| Err(self.study.refusal(key, reason));
        let fields = settings.iter().map(|setting| self.field(setting));
        let cells: usize = fields.map(|field| field.variants.len() + field.own.len()).sum();
        let predicts =
            self.study.until.is_some_and(|until| until.metric == Measure::PredictionError);
        let absent =
            self.study.plot.x.filter(|&x| settings.iter().all(|each| each.value(x).is_none()));
        if cells > MOST_CELLS {
            refuse(
                Key::Top("rule"),
                format!("the study has {cells} cells, and the limit is {MOST_CELLS}"),
            )
        } else if predicts && self.fields[0].model == Model::Means {
            refuse(Key::In("until", "metric"), "the means model has no prediction error".into())
        } else if let Some(x) = absent {
            refuse(Key::In("plot", "x"), format!("no setting has a value of {x} to plot against"))
        } else {
            Ok(())
        }
    }

    /// All that decides the figures, but for a fixed number of replicates. Defaults are filled in,
    /// so writing one out changes nothing.
    fn identity(&self, entries: &[Entry], extent: Extent) -> BTreeMap<String, String> {
        let Study { seed, placement, random_signs, .. } = *self.study;
        let settings: Vec<_> = entries.iter().map(|entry| &entry.setting).collect();
        let layout = (placement.unwrap_or(Placement::First), random_signs);
        let rules = |entry: &'_ Entry| {
            digest(&Vec::from_iter(entry.cells.iter().map(|cell| (&cell.rule, &cell.parameters))))
        };
        let variants = self.fields.iter().flat_map(|field| &field.variants);
        let weights = variants.filter_map(|variant| match &variant.weights {
            Some(Weights::Given(given)) => Some(given),
            _ => None,
        });
        let stopping = extent.until.map(|until| {
            (until.metric, until.se, until.relative_se, extent.replicates, extent.most())
        });
        let parts = [
            ("seed", digest(&seed)),
            ("loss", digest(&self.q.get())),
            ("grid", digest(&(settings, layout))),
            (
                "rules",
                digest(&(Vec::from_iter(entries.iter().map(rules)), Vec::from_iter(weights))),
            ),
            ("design", digest(&self.given.as_ref().map(|given| given.x.as_slice()))),
            ("stopping rule", digest(&stopping)),
        ];
        parts.into_iter().map(|(part, digest)| (part.to_owned(), digest)).collect()
    }
}

fn fields<'a>(study: &'a Study, models: &[Model]) -> Result<Vec<Field<'a>>, SimulateError> {
    if let Some(stray) = study.estimators.iter().find(|own| !models.contains(&own.model())) {
        let (name, model) = (&stray.name, stray.model());
        return Err(SimulateError::invalid(format!(
            "the estimator {name:?} is for the {model} model, which the study lacks"
        )));
    }
    let field = |(&model, variants): (&Model, Vec<Variant>)| {
        let own: Vec<_> = study.estimators.iter().filter(|own| own.model() == model).collect();
        let mut labels = variant::labels(&variants);
        for OwnEstimator { name, .. } in &own {
            if labels.contains(name) {
                return Err(SimulateError::invalid(format!("two estimators are named {name:?}")));
            }
            labels.push(name.clone());
        }
        if labels.is_empty() {
            return Err(study.refusal(
                Key::Top("model"),
                format!("none of the rules is for the {model} model"),
            ));
        }
        Ok(Field { model, variants, labels, own })
    };
    models.iter().zip(variant::expand(study, models)?).map(field).collect()
}
