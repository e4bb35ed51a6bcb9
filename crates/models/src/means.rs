//! The means model `y = β + σZ`.

use sparsebound_core::{Cancel, NoiseLevel};

use crate::error::check_size;
use crate::stream::gaussians;
use crate::{MAX_ENTRIES, ModelError, Signal, Stream, Truth};

/// No normal draw in `f64` is this many standard deviations out.
const FARTHEST_NOISE: f64 = 40.0;

/// The means model `y = β + σZ`, with `Z` standard normal.
#[derive(Clone, Debug, PartialEq)]
pub struct MeansModel {
    signal: Signal,
    noise: NoiseLevel,
}

/// One replicate of a [`MeansModel`].
#[derive(Clone, Debug, PartialEq)]
pub struct MeansSample {
    /// The observations.
    pub y: Vec<f64>,
    /// Their means.
    pub truth: Truth,
    /// Their standard deviation.
    pub noise: NoiseLevel,
}

impl MeansModel {
    /// Observations of `signal` in Gaussian noise.
    ///
    /// # Errors
    /// If the observations could overflow.
    pub fn new(signal: Signal, noise: NoiseLevel) -> Result<Self, ModelError> {
        let farthest = signal.largest_size() + FARTHEST_NOISE * noise.get();
        farthest.is_finite().then_some(Self { signal, noise }).ok_or(ModelError::Overflow)
    }

    /// The law of `β`.
    pub fn signal(&self) -> &Signal {
        &self.signal
    }

    /// The noise level `σ`.
    pub fn noise(&self) -> NoiseLevel {
        self.noise
    }

    /// Draws all `p` observations.
    ///
    /// # Errors
    /// If `p` is above [`MAX_ENTRIES`]; a [`TailSample`](crate::TailSample) has no such limit.
    pub fn draw(&self, rng: &mut Stream) -> Result<MeansSample, ModelError> {
        self.draw_unless(None, rng)
    }

    /// [`draw`](Self::draw), which gives up soon after `cancel` is set.
    ///
    /// # Errors
    /// As for [`draw`](Self::draw), and if it gave up.
    pub fn draw_unless(
        &self,
        cancel: Option<&Cancel>,
        rng: &mut Stream,
    ) -> Result<MeansSample, ModelError> {
        let p = self.signal.dimension();
        check_size("observations", p.into(), MAX_ENTRIES)?;
        let truth = self.signal.draw(rng);
        let mut y = gaussians(p as usize, self.noise.get(), rng, cancel)?;
        for (place, value) in truth.entries() {
            y[place] += value;
        }
        Ok(MeansSample { y, truth, noise: self.noise })
    }
}
