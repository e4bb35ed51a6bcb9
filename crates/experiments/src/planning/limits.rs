//! What no method can beat, for signals of one size.

use sparsebound_core::normal;

use super::case::{Case, FAR, magnitude_between};

/// A **finite-sample lower bound** on the expected false picks of any method that has this `power`
/// wherever the signals lie, in the worst case over `s` or `s − 1` signals.
///
/// ```text
/// (p − s + 1) Q(a + Q⁻¹(power))
/// ```
/// With the signals at random places, the other values say nothing of whether one place holds the
/// `s`-th, so the method is a test of that one value. Song and Cheng's Lemma A.1 bounds its size.
pub fn fewest_false_picks(case: Case, power: f64) -> f64 {
    places(case) * normal::sf(case.a() + normal::isf(power.clamp(0.0, 1.0)))
}

/// The inverse of [`fewest_false_picks`]: a lower bound on the share of the signals that is missed
/// by a method that expects at most `fp` false picks. Each miss adds `a²` to the risk.
pub fn least_missed_share(case: Case, fp: f64) -> f64 {
    normal::sf(case.a() - normal::isf((fp / places(case)).clamp(0.0, 1.0)))
}

fn places(case: Case) -> f64 {
    (case.sparsity.nulls() + 1) as f64
}

/// A **finite-sample upper bound** on any method's chance of picking exactly the signals, in the
/// worst case over their places and signs.
///
/// It is the chance that they are the `s` largest in size: with places and signs at random, that
/// set is always the likeliest.
pub fn best_recovery(case: Case) -> f64 {
    top_failure(case).0
}

/// The chance that every signal is larger in size than every null, and its complement.
pub(super) fn top_failure(case: Case) -> (f64, f64) {
    /// In the logarithm of the largest null, whose density is smooth and never narrower than 0.01.
    const STEP: f64 = 1.0 / 256.0;
    let [(nulls, _), (signals, a)] = case.groups();
    if nulls == 0.0 || signals == 0.0 {
        return (1.0, 0.0);
    }
    let (mut success, mut failure) = (0.0, 0.0);
    for largest in (0..45 * 256).map(|step| FAR * (-STEP * f64::from(step)).exp()) {
        let under = (1.0 - 2.0 * normal::sf(largest)).max(f64::MIN_POSITIVE);
        let ln_under = if under < 0.5 { under.ln() } else { (-2.0 * normal::sf(largest)).ln_1p() };
        let density = 2.0 * nulls * normal::pdf(largest) * ((nulls - 1.0) * ln_under).exp();
        if density == 0.0 && largest < 8.0 {
            break;
        }
        let ln_all_above = signals * (-magnitude_between(a, 0.0, largest)).ln_1p();
        success += STEP * largest * density * ln_all_above.exp();
        failure -= STEP * largest * density * ln_all_above.exp_m1();
    }
    if success < failure { (success, 1.0 - success) } else { (1.0 - failure, failure) }
}
