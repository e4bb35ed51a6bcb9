//! A rule as a falling threshold by rank and a step on the sorted survivors.

use std::sync::LazyLock;

use sparsebound_core::{Cancel, Cancelled, NoiseLevel, Threshold, normal};

use super::log_penalty::LogPenalty;
use super::screen::last_crossing;
use super::shrinkage::Shrinkage;
use super::slope::sorted_prox;
use super::weights::Weights;

/// A [`Rule`](super::Rule) for a given `p` and `σ`.
///
/// Write `|y|₍ₖ₎` for the `k`-th largest magnitude. The rule keeps nothing past the later of rank
/// [`always_kept`](Self::always_kept) and the last rank `k ≤` [`screen_start`](Self::screen_start)
/// with `|y|₍ₖ₎ ≥` [`threshold(k)`](Self::threshold), so [`fit`](Self::fit) needs no values beyond
/// those. [`estimate`](Self::estimate) finds them in real data; a simulation can draw them alone.
/// The one exception is measured by [`chance_beyond_screen`](Self::chance_beyond_screen).
#[derive(Clone, Debug)]
pub struct PreparedRule {
    pub(super) p: u64,
    pub(super) step: Step,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Separable { threshold: f64, shrinkage: Shrinkage },
    Top(u64),
    Penalised(LogPenalty),
    LastCrossing(Weights),
    Slope(Weights),
}

/// The chance that a rule picks anything from pure noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PickChance {
    /// It is this.
    Exactly(f64),
    /// This is the chance that the largest value passes alone. Several may also pass together.
    AtLeast(f64),
}

impl Step {
    pub(super) fn separable(threshold: Threshold, shrinkage: Shrinkage) -> Self {
        Self::Separable { threshold: threshold.get(), shrinkage }
    }
}

impl PreparedRule {
    /// The last rank at which the threshold matters; 0 for a rule that has none.
    pub fn screen_start(&self) -> u64 {
        match &self.step {
            Step::Top(_) => 0,
            Step::Penalised(penalty) => penalty.screen_start(),
            Step::Separable { .. } | Step::LastCrossing(_) | Step::Slope(_) => self.p,
        }
    }

    /// The threshold at `rank`, in the units of `y`. It never rises with the rank, and is level
    /// past [`screen_start`](Self::screen_start). It is infinite for a rule that has none.
    pub fn threshold(&self, rank: u64) -> f64 {
        let rank = rank.max(1).min(self.screen_start());
        match &self.step {
            Step::Separable { threshold, .. } => *threshold,
            Step::Penalised(penalty) if rank > 0 => penalty.threshold(rank),
            Step::LastCrossing(weights) | Step::Slope(weights) => weights.at(rank),
            Step::Top(_) | Step::Penalised(_) => f64::INFINITY,
        }
    }

    /// How many of the largest values are kept whatever their size.
    pub fn always_kept(&self) -> u64 {
        if let Step::Top(s) = self.step { s } else { 0 }
    }

    /// A bound on the chance that the rule keeps values past its screen, in the means model with
    /// at most `signals` signals.
    ///
    /// It is zero except for (4.1) and (3.1) with no cap of `p/2` or less, and for them negligible
    /// unless `p` is small or the signals are dense. [`estimate`](Self::estimate) is always exact.
    pub fn chance_beyond_screen(&self, signals: u64) -> f64 {
        match &self.step {
            Step::Penalised(penalty) => penalty.chance_beyond_screen(signals),
            _ => 0.0,
        }
    }

    /// The chance of any pick if all `p` means are zero and the noise is Gaussian.
    pub fn pick_chance(&self, noise: NoiseLevel) -> PickChance {
        let exceeds = |threshold: f64| {
            let each = 2.0 * normal::sf(threshold / noise.get());
            -(self.p as f64 * (-each).ln_1p()).exp_m1()
        };
        match &self.step {
            Step::Separable { threshold, .. } => PickChance::Exactly(exceeds(*threshold)),
            Step::Top(s) => PickChance::Exactly(f64::from(*s > 0)),
            // Simes's identity.
            Step::LastCrossing(Weights::Quantiles { level, .. }) => {
                PickChance::Exactly(level.get())
            }
            Step::Penalised(penalty) if penalty.keeps_nothing() => PickChance::Exactly(0.0),
            Step::Penalised(penalty) => PickChance::AtLeast(exceeds(penalty.threshold(1))),
            Step::LastCrossing(weights) | Step::Slope(weights) => {
                PickChance::AtLeast(exceeds(weights.at(1)))
            }
        }
    }

    /// Given the largest magnitudes, largest first and at least as far as the screen reaches,
    /// replaces `fitted` by the magnitudes of the non-zero estimates, which belong to the first few.
    pub fn fit(&self, sorted: &[f64], fitted: &mut Vec<f64>) {
        static NEVER: LazyLock<Cancel> = LazyLock::new(Cancel::new);
        let Ok(reach) = self.reach(sorted, &NEVER) else { unreachable!("nothing can cancel it") };
        fitted.clear();
        let kept = &sorted[..reach];
        match &self.step {
            &Step::Separable { threshold, shrinkage } => {
                fitted.extend(kept.iter().map(|&magnitude| shrinkage.apply(magnitude, threshold)));
            }
            Step::Slope(weights) => sorted_prox(kept, |rank| weights.at(rank as u64 + 1), fitted),
            _ => fitted.extend(kept),
        }
    }

    /// How many of `sorted` the rule keeps. SLOPE may yet shrink the last of them to zero.
    pub(super) fn reach(&self, sorted: &[f64], cancel: &Cancel) -> Result<usize, Cancelled> {
        let most = (sorted.partition_point(|&magnitude| magnitude > 0.0) as u64).min(self.p);
        let sorted = &sorted[..most as usize];
        match &self.step {
            Step::Separable { threshold, .. } => {
                Ok(sorted.partition_point(|magnitude| magnitude > threshold))
            }
            &Step::Top(s) => Ok(s.min(most) as usize),
            Step::Penalised(penalty) => penalty.best_size(sorted, cancel),
            // For SLOPE the later terms are negative, and are never pooled with a positive block.
            Step::LastCrossing(weights) | Step::Slope(weights) => {
                last_crossing(sorted, &|rank| weights.at(rank), cancel)
            }
        }
    }
}
