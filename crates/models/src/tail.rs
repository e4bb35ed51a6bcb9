//! The largest observations of the means model, drawn without the others.

use std::cmp::Reverse;

use sparsebound_core::normal;

use crate::binomial::{binomial, rising_exponentials};
use crate::error::check_size;
use crate::stream::gaussian;
use crate::{MAX_TAIL, MeansModel, ModelError, Stream};

/// Stopping the screen is always safe, and one that takes this long is not converging.
const MOST_PASSES: usize = 100_000;

/// Which observations a [`TailSample`] must hold.
///
/// With `|y|₍ₖ₎` the `k`-th largest magnitude, the sample reaches down to the last rank
/// `k ≤ start` at which `|y|₍ₖ₎ ≥ threshold(k)`, and to rank `at_least`. It may reach further.
#[derive(Clone, Copy, Debug)]
pub struct Screen<F> {
    /// The last rank at which the threshold is asked for; 0 if there is no threshold.
    pub start: u64,
    /// The threshold by rank, in the units of `y`. It must not rise with the rank.
    pub threshold: F,
    /// How many of the largest are wanted whatever their size.
    pub at_least: u64,
}

/// The largest observations of one replicate, with exactly the law that drawing all `p` gives.
///
/// If `N < K` magnitudes reach `threshold(K)`, no rank in `N + 1 ..= K` reaches its own threshold,
/// so the screen goes on from `K = N`. It needs only counts, and the count of nulls above each
/// threshold is a binomial thinning of the last. Given the counts, the nulls that remain are
/// independent draws from the tail. Time and memory grow with the signals and the survivors, and
/// with `ln p`. A sample can be drawn into again, which reuses its memory.
///
/// ```
/// # use sparsebound_models::*;
/// let signal = Signal::constant(Sparsity::new(1 << 40, 5)?, SignalStrength::new(20.0)?)?;
/// let model = MeansModel::new(signal, NoiseLevel::UNIT)?;
/// let mut tail = TailSample::default();
/// let screen = Screen { start: 1 << 40, threshold: |_| 12.0, at_least: 6 };
/// tail.draw(&model, &screen, &mut stream(1, 0))?;
/// // The five signals, then the largest of a million million nulls.
/// assert_eq!(tail.means()[..6], [20.0, 20.0, 20.0, 20.0, 20.0, 0.0]);
/// assert!((6.5..9.0).contains(&tail.magnitudes()[5]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct TailSample {
    magnitudes: Vec<f64>,
    means: Vec<f64>,
    unseen: Vec<f64>,
    /// The magnitude and the signed mean of each signal that is still in the screen.
    signals: Vec<(f64, f64)>,
    nulls: Vec<f64>,
}

/// The nulls whose magnitudes reach a threshold.
#[derive(Clone, Copy)]
struct NullsAbove {
    /// The chance that one null reaches it.
    chance: f64,
    count: u64,
}

impl TailSample {
    /// The magnitudes `|yⱼ|` that were drawn, largest first.
    pub fn magnitudes(&self) -> &[f64] {
        &self.magnitudes
    }

    /// `βⱼ sign(yⱼ)` for each of [`magnitudes`](Self::magnitudes); zero for a null.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// The signals `±βⱼ` whose observations are too small to be among those drawn.
    pub fn unseen_signals(&self) -> &[f64] {
        &self.unseen
    }

    /// Replaces the sample by a new replicate of `model`.
    ///
    /// # Errors
    /// If over [`MAX_TAIL`] nulls survive the screen.
    pub fn draw(
        &mut self,
        model: &MeansModel,
        screen: &Screen<impl Fn(u64) -> f64>,
        rng: &mut Stream,
    ) -> Result<(), ModelError> {
        let (p, sigma) = (model.signal().dimension(), model.noise().get());
        let at_least = screen.at_least.min(p);
        self.draw_signals(model, rng);

        let all = NullsAbove { chance: 1.0, count: p - self.signals.len() as u64 };
        let (upper, lower) = self.narrow(all, sigma, screen, at_least, rng);
        // The next band down makes up for a screen that left fewer than were asked for.
        let extra = at_least.saturating_sub(upper.count).min(lower.count - upper.count);
        check_size("values from the tail", (upper.count + extra).into(), MAX_TAIL)?;

        self.nulls.clear();
        let none = NullsAbove { chance: 0.0, count: 0 };
        for (top, bottom, wanted) in [(none, upper, upper.count), (upper, lower, extra)] {
            let times = rising_exponentials(rng, bottom.count - top.count).take(wanted as usize);
            self.nulls.extend(times.map(|time| {
                let chance = top.chance - (bottom.chance - top.chance) * (-time).exp_m1();
                sigma * normal::isf(0.5 * chance)
            }));
        }
        self.merge(lower.count > upper.count + extra);
        Ok(())
    }

    fn draw_signals(&mut self, model: &MeansModel, rng: &mut Stream) {
        // Noise is symmetric, so random signs would change nothing that the sample shows.
        model.signal().draw_sizes(rng, &mut self.unseen);
        self.signals.clear();
        self.signals.extend(self.unseen.drain(..).map(|mean| {
            let y = mean + model.noise().get() * gaussian(rng);
            (y.abs(), mean * y.signum())
        }));
    }

    /// Runs the screen and drops the signals that fail it. Returns the nulls above the last
    /// threshold and, if too few values reach that, those above the one before; else the same.
    fn narrow(
        &mut self,
        mut nulls: NullsAbove,
        sigma: f64,
        screen: &Screen<impl Fn(u64) -> f64>,
        at_least: u64,
        rng: &mut Stream,
    ) -> (NullsAbove, NullsAbove) {
        let (mut rank, mut cut) = (screen.start, 0.0_f64);
        for _ in 0..MOST_PASSES {
            let next_cut =
                if rank == 0 { f64::INFINITY } else { cut.max((screen.threshold)(rank)) };
            let chance = (2.0 * normal::sf(next_cut / sigma)).min(nulls.chance);
            let share = if nulls.count == 0 { 0.0 } else { chance / nulls.chance };
            let next = NullsAbove { chance, count: binomial(rng, nulls.count, share) };
            let signals = self.signals.iter().filter(|signal| signal.0 >= next_cut).count();
            let survivors = next.count + signals as u64;
            if survivors < at_least {
                self.drop_signals_below(cut);
                return (next, nulls);
            }
            (nulls, cut) = (next, next_cut);
            // Near its end the screen creeps, and a pass costs more than drawing what it saves.
            let saved = rank.saturating_sub(survivors);
            if survivors == 0 || saved <= self.signals.len() as u64 / 64 {
                break;
            }
            rank = survivors;
        }
        self.drop_signals_below(cut);
        (nulls, nulls)
    }

    fn drop_signals_below(&mut self, cut: f64) {
        // Free of branches, since weak signals fall on either side with even chances.
        self.unseen.resize(self.signals.len(), 0.0);
        let mut kept = 0;
        for at in 0..self.signals.len() {
            let signal = self.signals[at];
            self.unseen[at - kept] = signal.1;
            self.signals[kept] = signal;
            kept += usize::from(signal.0 >= cut);
        }
        self.unseen.truncate(self.signals.len() - kept);
        self.signals.truncate(kept);
    }

    /// Merges the signals into the nulls. If more nulls lie just under the last one drawn, the
    /// signals below it have no known rank, and stay unseen.
    fn merge(&mut self, more_nulls: bool) {
        // The bits of non-negative floats are in the order of their values.
        self.signals.sort_unstable_by_key(|signal| Reverse(signal.0.to_bits()));
        self.magnitudes.clear();
        self.means.clear();
        let mut signals = self.signals.iter().copied().peekable();
        for &null in &self.nulls {
            while let Some((magnitude, mean)) = signals.next_if(|signal| signal.0 >= null) {
                self.magnitudes.push(magnitude);
                self.means.push(mean);
            }
            self.magnitudes.push(null);
            self.means.push(0.0);
        }
        for (magnitude, mean) in signals {
            if more_nulls {
                self.unseen.push(mean);
            } else {
                self.magnitudes.push(magnitude);
                self.means.push(mean);
            }
        }
    }
}
