//! Seeded awkward and damaged input: each job refuses it or gives a sound result, and never panics.
//! `STRESS_TIMES` multiplies the number of inputs.

mod files;
mod paths;
mod recipes;
mod subsets;
mod table;
mod vectors;

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// Numbers at the edges of a double and of the usual ranges.
const EDGES: [f64; 16] = [
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    f64::MIN,
    f64::MIN_POSITIVE,
    5e-324,
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.999_999_999_999_999_9,
    1e-200,
    1e200,
    1e-17,
    1e17,
];

struct Draws(ChaCha8Rng);

impl Draws {
    fn chance(&mut self, chance: f64) -> bool {
        self.0.random_bool(chance)
    }

    fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// Mostly the `usual` value, but now and then an edge.
    fn near(&mut self, usual: f64) -> f64 {
        if self.chance(0.25) { self.one_of(&EDGES) } else { usual }
    }

    /// An option that is given half of the times that it `applies`.
    fn option(&mut self, applies: bool, usual: f64) -> Option<f64> {
        (applies && self.chance(0.5)).then(|| self.near(usual))
    }

    fn count(&mut self) -> u64 {
        self.one_of(&[0, 1, 2, 3, 5, 1000, 1 << 53, u64::MAX])
    }
}

/// Runs `accepts` on each seed. Some inputs must be accepted and some refused, or little was tried.
fn for_seeds(count: u64, accepts: impl Fn(&mut Draws) -> bool) {
    let count = count * std::env::var("STRESS_TIMES").map_or(1, |n| n.parse().expect("a count"));
    let accepted = (0..count).filter(|&seed| {
        let draws = &mut Draws(ChaCha8Rng::seed_from_u64(seed));
        catch_unwind(AssertUnwindSafe(|| accepts(draws))).unwrap_or_else(|_| panic!("seed {seed}"))
    });
    let accepted = accepted.count() as u64;
    assert!((count / 20..count - count / 20).contains(&accepted), "{accepted} of {count} accepted");
}

#[track_caller]
fn assert_no_nan(text: &str) {
    assert_eq!(text.lines().find(|line| line.contains("NaN")), None);
}
