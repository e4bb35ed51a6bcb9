//! Seeded property tests, which `cargo xtask stress` lengthens and reseeds.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(1, |value| value.parse().unwrap())
}

/// Checks `cases` random values, and prints how many that came to.
pub(crate) fn for_random<S: Strategy>(cases: u32, values: S, check: impl Fn(S::Value)) {
    let cases = cases * setting("STRESS_TIMES") as u32;
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(setting("STRESS_SEED")),
        failure_persistence: None,
        // Most of a case comes from a seed, which does not shrink.
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    };
    let passes = |value| {
        check(value);
        Ok(())
    };
    TestRunner::new(config).run(&values, passes).unwrap();
    println!("{cases} random problems agree");
}
