//! Studies in the means model.

use std::iter;

use sparsebound_core::{Cancel, LossPower, normal};
use sparsebound_estimators::means::{PreparedRule, Rule};
use sparsebound_models::{
    MAX_ENTRIES, MAX_TAIL, MeansModel, MeansSample, ModelError, Screen, Stream, TailSample,
};

use crate::score::{Scorer, check_resolution};
use crate::{Estimator, Score, Study, StudyError};

/// The most that sampling from the tail may change a replicate's law by.
const NEGLIGIBLE: f64 = 1e-12;

/// A value from the tail costs about as much as this many plain ones.
const TAIL_COST: f64 = 16.0;

/// How a [`MeansStudy`] draws a replicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// The signals, and only the nulls that some rule could pick: see [`TailSample`].
    Tail,
    /// All `p` values.
    Everything,
}

/// Estimators compared in the means model.
///
/// It samples from the tail unless that could change the answer with chance 1e-12 or more, would
/// be slower, or an estimator is not a [`Rule`]. As long as the [`Sampling`] is the same, adding or
/// removing a rule changes no bit of the others' figures.
pub struct MeansStudy {
    model: MeansModel,
    scorer: Scorer,
    entrants: Vec<Entrant>,
    sampling: Sampling,
    /// Whether a rule could keep values that its screen passes over.
    outruns_screen: bool,
    cancel: Cancel,
}

enum Entrant {
    Rule(PreparedRule),
    Other(Box<dyn Estimator<MeansSample>>),
}

impl MeansStudy {
    /// A study of `model` in the loss `Σ |β̂ⱼ − βⱼ|^q`, with no estimators yet.
    ///
    /// # Errors
    /// If the signal is over 1e10 `σ`, or `σ^q` is outside 1e-140 to 1e140.
    pub fn new(model: MeansModel, q: LossPower) -> Result<Self, StudyError> {
        check_resolution(model.signal().largest_size(), model.noise())?;
        let scorer = Scorer::new(q, model.noise())?;
        let (entrants, sampling) = (Vec::new(), Sampling::Tail);
        Ok(Self { model, scorer, entrants, sampling, outruns_screen: false, cancel: Cancel::new() })
    }

    /// Adds a rule, which is told the model's `σ`.
    ///
    /// # Errors
    /// If the rule's parameters do not suit the model's `p`, or it needs all `p` values and they
    /// are too many to draw.
    pub fn with_rule(mut self, rule: &Rule) -> Result<Self, StudyError> {
        let signal = self.model.signal();
        let rule = rule.prepare(signal.dimension(), self.model.noise())?;
        let inexact = rule.chance_beyond_screen(signal.most_signals()) >= NEGLIGIBLE;
        if inexact && signal.dimension() > MAX_ENTRIES {
            return Err(StudyError::LightPenalty(signal.dimension()));
        }
        self.entrants.push(Entrant::Rule(rule));
        self.outruns_screen |= inexact;
        if inexact || self.tail_is_slower() {
            self.sampling = Sampling::Everything;
        }
        Ok(self)
    }

    /// Adds an estimator that is given all `p` values.
    #[must_use]
    pub fn with_estimator(mut self, estimator: impl Estimator<MeansSample> + 'static) -> Self {
        self.entrants.push(Entrant::Other(Box::new(estimator)));
        self.drawing_everything()
    }

    /// Draws all `p` values even where the tail would do, so as to test the one against the other.
    #[must_use]
    pub fn drawing_everything(self) -> Self {
        Self { sampling: Sampling::Everything, ..self }
    }

    /// Samples from the tail even where that is slower, unless an estimator is not a [`Rule`]. The
    /// tail then reaches as far as the rules need, so the law is still exact. Add the rules first.
    #[must_use]
    pub fn drawing_from_tail(self) -> Self {
        let only_rules = self.rules().count() == self.entrants.len();
        if only_rules { Self { sampling: Sampling::Tail, ..self } } else { self }
    }

    /// Lets `cancel` end a long replicate with an error.
    #[must_use]
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// About how many values a replicate draws, the signals included.
    ///
    /// # Errors
    /// If they are more than can be held.
    pub fn values_drawn(&self) -> Result<u64, ModelError> {
        let signal = self.model.signal();
        let (what, needed, limit, besides) = match self.sampling {
            Sampling::Everything => ("observations", signal.dimension(), MAX_ENTRIES, 0),
            Sampling::Tail => {
                let nulls = self.nulls_in_tail(0);
                ("values from the tail", nulls as u64, MAX_TAIL, signal.most_signals())
            }
        };
        if needed > limit {
            return Err(ModelError::TooLarge { what, needed: needed.into(), limit });
        }
        Ok(needed + besides)
    }

    /// About the most memory that a replicate holds, in bytes, apart from other estimators' own.
    pub fn bytes_held(&self) -> f64 {
        let signal = self.model.signal();
        let (p, s) = (signal.dimension() as f64, signal.most_signals() as f64);
        let nulls_picked = self.nulls_in_tail(0);
        match self.sampling {
            // These lists grow by doubling.
            Sampling::Tail => 80.0 * s + 64.0 * nulls_picked,
            Sampling::Everything => {
                let has_others = self.rules().count() < self.entrants.len();
                (if has_others { 17.0 } else { 9.0 }) * p + 56.0 * s + 16.0 * nulls_picked
            }
        }
    }

    /// How replicates will be drawn.
    pub fn sampling(&self) -> Sampling {
        self.sampling
    }

    fn rules(&self) -> impl Iterator<Item = &PreparedRule> {
        self.entrants.iter().filter_map(|entrant| match entrant {
            Entrant::Rule(rule) => Some(rule),
            Entrant::Other(_) => None,
        })
    }

    /// One screen that reaches as far as each rule's own.
    fn screen(&self) -> Screen<impl Fn(u64) -> f64> {
        let kept = self.rules().map(PreparedRule::always_kept).max().unwrap_or(0);
        Screen {
            start: self.rules().map(PreparedRule::screen_start).max().unwrap_or(0),
            threshold: |rank| self.rules().map(|r| r.threshold(rank)).fold(f64::INFINITY, f64::min),
            at_least: if self.outruns_screen { self.model.signal().dimension() } else { kept },
        }
    }

    fn tail_is_slower(&self) -> bool {
        let (p, s) = (self.model.signal().dimension(), self.model.signal().most_signals());
        p <= MAX_ENTRIES && TAIL_COST * self.nulls_in_tail(s) > p as f64
    }

    /// Runs the screen on expected counts, as if this many signals survived it.
    fn nulls_in_tail(&self, signals: u64) -> f64 {
        let (signal, screen) = (self.model.signal(), self.screen());
        let nulls = (signal.dimension() - signal.most_signals()) as f64;
        let reaching =
            |rank| 2.0 * nulls * normal::sf((screen.threshold)(rank) / self.model.noise().get());
        let step = |&rank: &u64| Some(signals + reaching(rank) as u64).filter(|&next| next < rank);
        let rank = iter::successors(Some(screen.start), step).take(10_000).last().unwrap_or(0);
        reaching(rank).max(nulls.min(screen.at_least as f64))
    }

    fn score_everything(
        &self,
        rng: &mut Stream,
        beta: &mut Vec<f64>,
    ) -> Result<Vec<Score>, StudyError> {
        let sample = self.model.draw_unless(Some(&self.cancel), rng)?;
        let score = |entrant: &Entrant| match entrant {
            Entrant::Rule(rule) => {
                let estimate = rule.estimate_about(&sample.y, 0.0, &self.cancel)?;
                self.scorer.sparse(estimate.support.iter().zip(estimate.values), &sample.truth)
            }
            Entrant::Other(estimator) => {
                beta.resize(sample.y.len(), 0.0);
                self.scorer.estimator(&**estimator, &sample, &sample.truth, beta, |_| 0.0)
            }
        };
        self.entrants.iter().map(score).collect()
    }
}

impl Study for MeansStudy {
    type Scratch = (TailSample, Vec<f64>);

    fn estimator_count(&self) -> usize {
        self.entrants.len()
    }

    fn score(
        &self,
        rng: &mut Stream,
        (tail, fitted): &mut Self::Scratch,
    ) -> Result<Vec<Score>, StudyError> {
        if self.sampling == Sampling::Everything {
            return self.score_everything(rng, fitted);
        }
        tail.draw(&self.model, &self.screen(), rng)?;
        let score = |rule: &PreparedRule| {
            rule.fit(tail.magnitudes(), fitted);
            self.scorer.tail(fitted, tail)
        };
        self.rules().map(score).collect()
    }
}
