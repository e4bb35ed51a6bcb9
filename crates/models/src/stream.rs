//! One stream of random numbers for each replicate.

use rand::rngs::{ChaCha8Rng, Xoshiro256PlusPlus};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use sparsebound_core::Cancel;

use crate::ModelError;

/// The generator behind every draw. Its output is the same on every platform.
pub type Stream = Xoshiro256PlusPlus;

/// The random numbers of one replicate of a simulation.
///
/// ChaCha keeps the streams of nearby seeds and replicates unrelated; Xoshiro, which it seeds, is
/// twice as fast.
pub fn stream(seed: u64, replicate: u64) -> Stream {
    let mut keyed = ChaCha8Rng::seed_from_u64(seed);
    keyed.set_stream(replicate);
    Stream::from_rng(&mut keyed)
}

#[inline]
pub(crate) fn gaussian(rng: &mut Stream) -> f64 {
    rng.sample(StandardNormal)
}

/// `count` normal values with the standard deviation `scale`.
pub(crate) fn gaussians(
    count: usize,
    scale: f64,
    rng: &mut Stream,
    cancel: Option<&Cancel>,
) -> Result<Vec<f64>, ModelError> {
    const BETWEEN_LOOKS: usize = 1 << 20;
    let mut values = Vec::with_capacity(count);
    while values.len() < count {
        if cancel.is_some_and(Cancel::is_cancelled) {
            return Err(ModelError::Cancelled);
        }
        let more = BETWEEN_LOOKS.min(count - values.len());
        values.extend((0..more).map(|_| scale * gaussian(rng)));
    }
    Ok(values)
}
