//! How an estimate compares with the truth, on one replicate and over many.

use sparsebound_core::{LossPower, NoiseLevel};
use sparsebound_models::{TailSample, Truth};

use crate::{Average, Estimator, Outcome, StudyError, Tally};

/// Losses up to here, and down to its reciprocal, can be squared and added for a standard error.
const LARGEST_LOSS: f64 = 1e140;

/// How one estimate compares with the truth.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Score {
    /// `Σ |β̂ⱼ − βⱼ|^q`.
    pub loss: f64,
    /// `E (xᵀ(β̂ − β))²` at a new row `x` of a regression; zero in the means model.
    pub prediction_error: f64,
    /// Nulls that were picked.
    pub false_positives: u64,
    /// Signals that were picked, whatever sign they were given.
    pub true_positives: u64,
    /// Signals that were missed.
    pub false_negatives: u64,
    /// How the estimator ended.
    pub outcome: Outcome,
}

impl Score {
    /// The share of the picks that are false, or zero if there are none.
    pub(crate) fn false_share(&self) -> f64 {
        self.false_positives as f64 / (self.false_positives + self.true_positives).max(1) as f64
    }
}

/// One estimator's scores over many replicates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// The mean loss.
    pub risk: Average,
    /// The mean of [`Score::prediction_error`].
    pub prediction_error: Average,
    /// The number of picks.
    pub picks: Average,
    /// The number of nulls picked.
    pub fp: Average,
    /// The number of signals picked.
    pub tp: Average,
    /// The false discovery rate, `E[FP / max(FP + TP, 1)]`.
    pub fdr: Average,
    /// The chance that any null is picked.
    pub fwer: Average,
    /// The number of nulls picked and signals missed.
    pub hamming: Average,
    /// The chance that the picks are exactly the signals.
    pub exact_recovery: Average,
    /// How many replicates ended [`Outcome::Unproved`]. They are in the averages.
    pub unproved: u64,
    /// How many ended [`Outcome::Failed`]. They are in the averages too.
    pub failed: u64,
    /// The first replicate that failed, and why.
    pub first_failure: Option<(u64, String)>,
}

impl Summary {
    #[inline]
    pub(crate) fn of(replicate: u64, score: Score) -> Self {
        let (fp, tp) = (score.false_positives as f64, score.true_positives as f64);
        let hamming = fp + score.false_negatives as f64;
        Self {
            risk: Average::of(score.loss),
            prediction_error: Average::of(score.prediction_error),
            picks: Average::of(fp + tp),
            fp: Average::of(fp),
            tp: Average::of(tp),
            fdr: Average::of(score.false_share()),
            fwer: Average::of(f64::from(fp > 0.0)),
            hamming: Average::of(hamming),
            exact_recovery: Average::of(f64::from(hamming == 0.0)),
            unproved: matches!(score.outcome, Outcome::Unproved).into(),
            failed: matches!(score.outcome, Outcome::Failed(_)).into(),
            first_failure: match score.outcome {
                Outcome::Failed(reason) => Some((replicate, reason)),
                Outcome::Solved | Outcome::Unproved => None,
            },
        }
    }

    /// Takes in later replicates of the same estimator. The last bits depend on the order of merging.
    pub fn merge(&mut self, later: &Self) {
        self.merge_by(later, Average::merge);
    }

    #[inline]
    fn merge_by(&mut self, later: &Self, merge: impl Fn(&mut Average, &Average)) {
        merge(&mut self.risk, &later.risk);
        merge(&mut self.prediction_error, &later.prediction_error);
        merge(&mut self.picks, &later.picks);
        merge(&mut self.fp, &later.fp);
        merge(&mut self.tp, &later.tp);
        merge(&mut self.fdr, &later.fdr);
        merge(&mut self.fwer, &later.fwer);
        merge(&mut self.hamming, &later.hamming);
        merge(&mut self.exact_recovery, &later.exact_recovery);
        self.unproved += later.unproved;
        self.failed += later.failed;
        if self.first_failure.is_none() && later.first_failure.is_some() {
            self.first_failure.clone_from(&later.first_failure);
        }
    }
}

impl Tally for Summary {
    fn merge(&mut self, later: &Self) {
        Summary::merge(self, later);
    }

    #[inline]
    fn merge_twin(&mut self, later: &Self, count: u64) {
        self.merge_by(later, |earlier, later| earlier.merge_twin(later, count));
    }
}

/// Refuses a signal so large that adding the noise to it would round the noise.
///
/// # Errors
/// If `largest` is over 1e10 times the noise level.
pub fn check_resolution(largest: f64, noise: NoiseLevel) -> Result<(), StudyError> {
    let ratio = largest / noise.get();
    if ratio <= 1e10 { Ok(()) } else { Err(StudyError::NoiseLost(ratio)) }
}

/// Refuses a loss whose square could not be held.
///
/// # Errors
/// If it is over 1e140.
pub fn check_loss(loss: f64) -> Result<f64, StudyError> {
    if loss <= LARGEST_LOSS { Ok(loss) } else { Err(StudyError::LossRange(loss)) }
}

/// Scores estimates in one loss.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scorer(LossPower);

impl Scorer {
    pub(crate) fn new(q: LossPower, noise: NoiseLevel) -> Result<Self, StudyError> {
        let unit = noise.get().powf(q.get());
        let in_range = (LARGEST_LOSS.recip()..=LARGEST_LOSS).contains(&unit);
        if in_range { Ok(Self(q)) } else { Err(StudyError::LossRange(unit)) }
    }

    /// Scores the fitted magnitudes of the first few values of `tail`.
    pub(crate) fn tail(self, fitted: &[f64], tail: &TailSample) -> Result<Score, StudyError> {
        let (picked, passed_over) = tail.means().split_at(fitted.len());
        let picks = fitted.iter().copied().zip(picked.iter().copied());
        self.pairs(picks, passed_over.iter().chain(tail.unseen_signals()).copied())
    }

    /// Scores non-zero estimates, which come in order of place.
    pub(crate) fn sparse(
        self,
        estimates: impl Iterator<Item = (usize, f64)>,
        truth: &Truth,
    ) -> Result<Score, StudyError> {
        let mut signals = truth.entries().peekable();
        let (mut picks, mut missed) = (Vec::new(), Vec::new());
        for (place, estimate) in estimates {
            while let Some((_, mean)) = signals.next_if(|signal| signal.0 < place) {
                missed.push(mean);
            }
            let signal = signals.next_if(|signal| signal.0 == place);
            picks.push((estimate, signal.map_or(0.0, |(_, mean)| mean)));
        }
        self.pairs(picks.into_iter(), missed.into_iter().chain(signals.map(|(_, mean)| mean)))
    }

    /// Runs `estimator` on `sample` and scores it. `beta` is scratch of length `p`, and
    /// `prediction_error` is given the picks.
    pub(crate) fn estimator<Sample>(
        self,
        estimator: &dyn Estimator<Sample>,
        sample: &Sample,
        truth: &Truth,
        beta: &mut [f64],
        prediction_error: impl Fn(&[(usize, f64)]) -> f64,
    ) -> Result<Score, StudyError> {
        beta.fill(0.0);
        let mut outcome = estimator.estimate(sample, beta);
        let mut picks: Vec<_> =
            (0..).zip(beta.iter().copied()).filter(|pick| pick.1 != 0.0).collect();
        if let Outcome::Solved | Outcome::Unproved = outcome
            && let Some((place, value)) = picks.iter().find(|pick| !pick.1.is_finite())
        {
            outcome = Outcome::Failed(format!("coefficient {} is {value}", place + 1));
        }
        if let Outcome::Failed(_) = outcome {
            picks.clear();
        }
        let prediction_error = check_loss(prediction_error(&picks))?;
        Ok(Score { outcome, prediction_error, ..self.sparse(picks.into_iter(), truth)? })
    }

    /// Scores each pick against its mean, and the means of coordinates that were not picked.
    fn pairs(
        self,
        picks: impl Iterator<Item = (f64, f64)>,
        unpicked: impl Iterator<Item = f64>,
    ) -> Result<Score, StudyError> {
        let q = self.0.get();
        let loss = |error: f64| if q == 2.0 { error * error } else { error.abs().powf(q) };
        let mut score = Score::default();
        picks.for_each(|(estimate, mean)| {
            score.loss += loss(estimate - mean);
            score.false_positives += u64::from(mean == 0.0);
            score.true_positives += u64::from(mean != 0.0);
        });
        unpicked.for_each(|mean| {
            score.loss += loss(mean);
            score.false_negatives += u64::from(mean != 0.0);
        });
        check_loss(score.loss).map(|_| score)
    }
}
