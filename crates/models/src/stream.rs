//! One stream of random numbers for each replicate.

use rand::rngs::{ChaCha8Rng, Xoshiro256PlusPlus};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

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
