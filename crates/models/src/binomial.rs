//! Binomial draws that stay exact up to 2⁵³ trials.
//!
//! The usual samplers round `1 − chance`, or cancel terms of size `trials` in their acceptance
//! test, and are measurably biased from about 1e13 trials on.

use rand::RngExt;
use rand_distr::{Exp1, Gamma};

use crate::Stream;

/// Below this mean, counting the successes one by one is cheaper than another split.
const SMALL_MEAN: f64 = 12.0;

/// How many of `trials` independent uniform values fall below `chance`.
///
/// The value of rank `i` is Beta(`i`, `trials + 1 − i`), and settles all the values on one side of
/// it. Taking `i` at the mean leaves a problem whose mean is about the square root of this one's.
pub fn binomial(rng: &mut Stream, trials: u64, chance: f64) -> u64 {
    if chance > 0.5 {
        return trials - binomial(rng, trials, 1.0 - chance);
    }
    let mean = trials as f64 * chance;
    if !(mean >= SMALL_MEAN) {
        let horizon = -(-chance).ln_1p();
        return rising_exponentials(rng, trials).take_while(|&time| time < horizon).count() as u64;
    }
    let rank = mean as u64;
    let (below, above) = (gamma(rng, rank), gamma(rng, trials + 1 - rank));
    let pivot = below / (below + above);
    if pivot <= chance {
        rank + binomial(rng, trials - rank, (chance - pivot) / (1.0 - pivot))
    } else {
        rank - 1 - binomial(rng, rank - 1, (pivot - chance) / pivot)
    }
}

/// `count` independent standard exponential values, least first, each drawn only when asked for.
pub fn rising_exponentials(rng: &mut Stream, count: u64) -> impl Iterator<Item = f64> {
    (1..=count).rev().scan(0.0, |time, left| {
        *time += rng.sample::<f64, _>(Exp1) / left as f64;
        Some(*time)
    })
}

fn gamma(rng: &mut Stream, shape: u64) -> f64 {
    rng.sample(Gamma::new(shape as f64, 1.0).expect("ranks start at 1"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream;

    const DRAWS: usize = 200_000;

    #[test]
    fn distribution_is_binomial_at_every_size() {
        let cases = [
            (7, 0.3),
            (40, 0.5),
            (1000, 0.93),
            (1_000_000, 3e-4),
            (100_000_000_000_000, 0.06e-14),
            (1_000_000_000_000_000, 0.16e-15),
            (1_000_000_000_000_000, 9.9e-15),
            (1_000_000_000_000_000, 100e-15),
        ];
        for (case, (trials, chance)) in (0..).zip(cases) {
            let mut rng = stream(1, case);
            let mut counts = vec![0.0; 1001];
            for _ in 0..DRAWS {
                counts[binomial(&mut rng, trials, chance) as usize] += 1.0;
            }
            let mut ln_mass = trials as f64 * (-chance).ln_1p();
            let (mut difference, mut widest) = (0.0, 0.0_f64);
            for k in 0..trials.min(1000) {
                difference += counts[k as usize] / DRAWS as f64 - ln_mass.exp();
                widest = widest.max(difference.abs());
                ln_mass += ((trials - k) as f64 / (k + 1) as f64 * chance / (1.0 - chance)).ln();
            }
            // By the Dvoretzky-Kiefer-Wolfowitz inequality, a false alarm has chance under 1e-5.
            assert!(widest * (DRAWS as f64).sqrt() < 2.5, "{trials}, {chance}: {widest}");
        }
    }

    #[test]
    fn huge_counts_have_the_right_mean_and_variance() {
        for (case, (trials, chance)) in (0..).zip([(1 << 53, 0.228), (1 << 50, 1e-7)]) {
            let mut rng = stream(2, case);
            let mean = trials as f64 * chance;
            let spread = (mean * (1.0 - chance)).sqrt();
            let (mut sum, mut squares) = (0.0, 0.0);
            for _ in 0..DRAWS {
                let z = (binomial(&mut rng, trials, chance) as f64 - mean) / spread;
                sum += z;
                squares += z * z - 1.0;
            }
            assert!(sum.abs() < 4.5 * (DRAWS as f64).sqrt(), "{sum}");
            assert!(squares.abs() < 4.5 * (2.0 * DRAWS as f64).sqrt(), "{squares}");
        }
    }

    #[test]
    fn certain_outcomes() {
        let rng = &mut stream(3, 0);
        assert_eq!(binomial(rng, 0, 0.4), 0);
        assert_eq!(binomial(rng, 1 << 53, 0.0), 0);
        assert_eq!(binomial(rng, 1 << 53, 1.0), 1 << 53);
    }
}
