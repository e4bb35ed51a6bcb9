//! The largest observations of the means model, drawn without the others.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use rand::RngExt;
use sparsebound_core::normal;

use crate::error::check_size;
use crate::nulls::Nulls;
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
/// If at most `N < K` magnitudes reach `threshold(K)`, no rank in `N + 1 ..= K` reaches its own
/// threshold, so the screen goes on from `K = N`. It needs only counts, and those of the nulls are
/// binomial. Given the counts, the nulls that remain are independent draws from the tail. Time and
/// memory grow with the signals and the survivors, and with `ln p`.
///
/// The screen decides how far down the sample reaches, and changes none of its values. A sample can
/// be drawn into again, which reuses its memory.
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
    nulls: Nulls,
    null_magnitudes: Vec<f64>,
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
        self.draw_signals(model, rng);
        let total = p - self.signals.len() as u64;
        self.nulls.renew(total, rng.random());

        let cut = self.narrow(sigma, screen);
        let limit = 2.0 * normal::sf(cut / sigma);
        let needed = screen.at_least.min(total).max((limit * total as f64) as u64);
        check_size("values from the tail", needed.into(), MAX_TAIL)?;

        let drawn = &mut self.null_magnitudes;
        drawn.clear();
        self.nulls.rising(|chance| {
            if chance > limit && drawn.len() as u64 >= screen.at_least {
                return ControlFlow::Break(());
            }
            drawn.push(sigma * normal::isf(0.5 * chance));
            ControlFlow::Continue(())
        });
        // A signal below the nulls that are known has no known rank.
        let known = drawn.last().map_or(cut, |last| last.min(cut));
        self.drop_signals_below(if total < screen.at_least { 0.0 } else { known });
        self.merge();
        Ok(())
    }

    fn draw_signals(&mut self, model: &MeansModel, rng: &mut Stream) {
        // Noise is symmetric, so random signs would change nothing that the sample shows.
        model.signal().draw_sizes(rng, &mut self.unseen);
        let are_equal = self.unseen.is_sorted_by(|a, b| a == b);
        self.signals.clear();
        self.signals.extend(self.unseen.drain(..).map(|mean| {
            let y = mean + model.noise().get() * gaussian(rng);
            (y.abs(), mean * y.signum())
        }));
        // A sum over the missed signals must not depend, even in its last bit, on which are unseen.
        if !are_equal {
            self.sort_signals();
        }
    }

    /// Runs the screen, and gives a magnitude below which it wants nothing.
    fn narrow(&mut self, sigma: f64, screen: &Screen<impl Fn(u64) -> f64>) -> f64 {
        let (s, mut rank, mut cut) = (self.signals.len() as u64, screen.start, f64::NEG_INFINITY);
        for _ in 0..MOST_PASSES {
            if rank == 0 {
                return f64::INFINITY;
            }
            let next_cut = (screen.threshold)(rank);
            if !(next_cut > cut) {
                break;
            }
            cut = next_cut;
            let reaching = || self.signals.iter().filter(|signal| signal.0 >= cut).count() as u64;
            // Among so many nulls the signals are not worth counting.
            let signals = if rank > 16 * s { s } else { reaching() };
            let room = rank.saturating_sub(signals);
            let nulls = self.nulls.at_most(2.0 * normal::sf(cut / sigma), room);
            // Near its end the screen creeps, and a pass costs more than drawing what it saves.
            if room.saturating_sub(nulls) <= s / 64 {
                break;
            }
            rank = signals + nulls;
        }
        cut
    }

    fn sort_signals(&mut self) {
        // The bits of non-negative floats are in the order of their values.
        self.signals.sort_unstable_by_key(|signal| Reverse(signal.0.to_bits()));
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

    fn merge(&mut self) {
        self.sort_signals();
        self.magnitudes.clear();
        self.means.clear();
        let mut signals = self.signals.iter().copied().peekable();
        for &null in &self.null_magnitudes {
            while let Some((magnitude, mean)) = signals.next_if(|signal| signal.0 >= null) {
                self.magnitudes.push(magnitude);
                self.means.push(mean);
            }
            self.magnitudes.push(null);
            self.means.push(0.0);
        }
        for (magnitude, mean) in signals {
            self.magnitudes.push(magnitude);
            self.means.push(mean);
        }
    }
}
