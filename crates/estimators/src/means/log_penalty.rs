//! Song and Cheng's (4.1) and (3.1), which charge `γ ln(p/k)` for the `k`-th value kept.

use pulp::Simd;
use sparsebound_bounds::l0_penalty;
use sparsebound_core::{Cancel, Cancelled, NoiseLevel, PenaltyWeight, Sparsity};

use super::vector::{Block, Pass};

/// `γ ln(p/rank)`.
pub(super) fn increment(gamma: PenaltyWeight, p: u64, rank: f64) -> f64 {
    gamma.get() * (p as f64 / rank).ln()
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LogPenalty {
    p: u64,
    noise: NoiseLevel,
    gamma: PenaltyWeight,
    cap: u64,
    /// Magnitudes from here up are kept, and take no rank.
    free_from: f64,
}

impl LogPenalty {
    pub(super) fn minimax(
        p: u64,
        noise: NoiseLevel,
        gamma: PenaltyWeight,
        cap: Option<u64>,
    ) -> Self {
        Self { p, noise, gamma, cap: cap.unwrap_or(p).min(p), free_from: f64::INFINITY }
    }

    pub(super) fn consistent(p: u64, noise: NoiseLevel, gamma: PenaltyWeight) -> Self {
        let minimax = Self::minimax(p, noise, gamma, None);
        Self { free_from: minimax.threshold(1), ..minimax }
    }

    /// The last value of a best set pays for itself, so it reaches this.
    pub(super) fn threshold(&self, rank: u64) -> f64 {
        self.noise.get() * increment(self.gamma, self.p, rank as f64).sqrt()
    }

    /// The threshold that the last of `kept` had to reach.
    pub(super) fn threshold_reached(&self, kept: &[f64]) -> f64 {
        self.threshold((kept.len() - self.free_count(kept)).max(1) as u64)
    }

    /// The threshold is zero at rank `p`, where a screen would drop nothing. So the screen covers
    /// sizes up to `p/2`, and larger ones are ruled out by their penalty alone.
    pub(super) fn screen_start(&self) -> u64 {
        self.cap.min(self.p / 2)
    }

    pub(super) fn keeps_nothing(&self) -> bool {
        self.cap == 0
    }

    fn free_count(&self, sorted: &[f64]) -> usize {
        sorted.partition_point(|&magnitude| magnitude >= self.free_from)
    }

    /// How many of `sorted` the best set holds.
    pub(super) fn best_size(&self, sorted: &[f64], cancel: &Cancel) -> Result<usize, Cancelled> {
        let sorted = &sorted[..(sorted.len() as u64).min(self.cap) as usize];
        let free = self.free_count(sorted);
        // The gain is counted from the best size so far, so that a huge value swamps no others.
        let (mut best, mut gain) = (0, 0.0);
        for (rank, magnitude) in (1..).zip(&sorted[free..]) {
            cancel.check()?;
            let z = magnitude / self.noise.get();
            gain += z * z - increment(self.gamma, self.p, rank as f64);
            if gain > 0.0 {
                (best, gain) = (rank, 0.0);
            }
        }
        Ok(free + best)
    }

    /// Whether no set beyond the screen beats the best set within it, whose magnitudes are `kept`.
    pub(super) fn is_best_overall(&self, kept: &[f64], squares: &Squares) -> bool {
        /// Allows for rounding in the sums. To say no in error costs only time.
        const MARGIN: f64 = 1e-6;
        if self.cap == self.screen_start() {
            return true;
        }
        let all = squares.lanes.iter().sum::<f64>() * (1.0 + MARGIN);
        let square = |magnitude: &f64| (magnitude * squares.scale).powi(2);
        let counted = &kept[kept.partition_point(|&magnitude| magnitude >= squares.ceiling)..];
        let left = all - counted.iter().map(square).sum::<f64>();
        let free = self.free_count(kept) as u64;
        left + self.penalty(kept.len() as u64 - free)
            < self.penalty((self.screen_start() + 1).saturating_sub(free))
    }

    /// An empty sum of squares.
    pub(super) fn squares(&self) -> Squares {
        let (scale, ceiling) = (self.noise.get().recip(), 2.0 * self.threshold(1));
        Squares { scale, ceiling, lanes: [0.0; 32] }
    }

    /// A set beyond the screen has to beat the true support, which takes a chi-square on the `m`
    /// nulls above `mx`; this is Chernoff's bound on that.
    pub(super) fn chance_beyond_screen(&self, signals: u64) -> f64 {
        if self.cap == self.screen_start() {
            return 0.0;
        } else if signals > self.screen_start() {
            return 1.0;
        }
        let m = (self.p - signals) as f64;
        let x = (self.penalty(self.screen_start() + 1) - self.penalty(signals)) / m;
        if x > 1.0 { (-0.5 * m * (x - 1.0 - x.ln())).exp().min(1.0) } else { 1.0 }
    }

    fn penalty(&self, size: u64) -> f64 {
        Sparsity::new(self.p, size).map_or(f64::INFINITY, |size| l0_penalty(size, self.gamma).get())
    }
}

/// The sum of `(yⱼ/σ)²`. Magnitudes well above the first threshold are always kept, and are left
/// out: a huge one would leave no digits of the rest when it is taken off again.
pub(super) struct Squares {
    scale: f64,
    ceiling: f64,
    lanes: [f64; 32],
}

impl Pass for Squares {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, block: &Block<'_, S>) {
        block.add_squares(self.ceiling, self.scale, &mut self.lanes);
    }
}
