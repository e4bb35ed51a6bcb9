//! Having the least risk against finding strong signals exactly: only a rule that is not monotone
//! does both.

use rand::RngExt;

use super::errors::{agree, recorded, student};
use super::setting::{budget, minimax, rarity, root};
use crate::checks::{Attempt, Check, Kind, Measured, SIGMA, Trial, signals};
use crate::{
    Level, MeansModel, PenaltyWeight, Rule, SlopeWeights, StudyError, Summary, Threshold, average,
};

pub(super) const TOP_S: Check = Check {
    id: "song-cheng-top-s",
    result: "Song and Cheng, the top-s estimator",
    kind: Kind::Asymptotic,
    statement: "Keeping the s largest values has a risk of order s ln(p/s), but the constant is \
                above 2 and rises with p. Signals of squared size 2.5 ln p are not enough for it \
                to find the support.",
    body: top,
};

pub(super) const ESTIMATOR_3_1: Check = Check {
    id: "song-cheng-estimator-3.1",
    result: "Song and Cheng, estimator (3.1)",
    kind: Kind::Asymptotic,
    statement: "At one size: with weak signals it makes false picks and has a risk under \
                gamma s ln(p/s); with strong ones it seldom makes any, and has the oracle's risk.",
    body: consistent,
};

pub(super) const LEMMA_3_1: Check = Check {
    id: "song-cheng-lemma-3.1",
    result: "Song and Cheng, monotonicity and Lemma 3.1",
    kind: Kind::Asymptotic,
    statement: "Enlarging values shrinks no estimate of a monotone rule, so strong signals bring \
                no fewer false picks than weak ones. That step is tested, and not the limit.",
    body: monotone,
};

const P: u64 = 1_000_000;
const S: u64 = 1000;
const GAMMA: f64 = 2.5;
const WEAK: f64 = 3.717;
const STRONG: f64 = 12.0;

fn setting(a: f64) -> String {
    format!("p = 1e6, s = {S}, gamma = {GAMMA}, a = {a}")
}

fn simulate(trial: &mut Trial, rule: &Rule, a: f64, replicates: u64) -> Attempt<Summary> {
    trial.simulate(signals(P, S, a)?, rule, replicates)
}

fn top(trial: &mut Trial) -> Attempt {
    let mut last = Measured::new(2.0, 0.0);
    for (s, a, record, replicates) in
        [(100, 2.03, 2.22, 4000), (1000, 2.47, 2.31, 1000), (10_000, 2.79, 2.41, 200)]
    {
        let (p, rule) = (s * s, Rule::Top { s });
        let (setting, scale) = (format!("p = {p:e}, s = {s}, a = {a}"), s as f64 * rarity(p, s));
        let risk = trial.simulate(signals(p, s, a)?, &rule, replicates)?.risk;
        let record = recorded(record * scale, 0.01 * scale, 100, risk).times(1.0 / scale);
        let ratio = student(risk).times(1.0 / scale);
        agree(trial, "risk / (s ln(p/s))", &setting, ratio, record);
        let row = trial.claim("its rise from the last, or from 2", &setting);
        row.simulated(ratio.minus(last)).above(0.0);
        last = ratio;

        let of_threshold = budget(p, s, root(2.0 * rarity(p - s, s))?)? / rarity(p, s);
        let row = trial.control("the same, under the worst of hard(t*)", &setting);
        row.simulated(ratio).at_most(of_threshold);
    }
    let a = (2.5 * rarity(P, 1)).sqrt();
    let found = Measured::frequency(simulate(trial, &Rule::Top { s: S }, a, 1000)?.exact_recovery);
    let row = trial.claim("P(support is right)", "p = 1e6, s = 1000, a^2 = 2.5 ln p");
    row.simulated(found).at_most(0.001);
    Ok(())
}

fn consistent(trial: &mut Trial) -> Attempt {
    let rule = Rule::Consistent { gamma: PenaltyWeight::new(GAMMA)? };
    let weak = simulate(trial, &rule, WEAK, 10_000)?;
    agree(trial, "FWER", &setting(WEAK), weak.fwer, Measured::new(0.9268, 0.0018));
    trial
        .claim("risk", &setting(WEAK))
        .simulated(weak.risk)
        .at_most(GAMMA * S as f64 * rarity(P, S));

    let strong = simulate(trial, &rule, STRONG, 10_000)?;
    agree(trial, "FWER", &setting(STRONG), strong.fwer, Measured::new(0.00465, 0.00048));
    // Each of those rare false picks adds about γ ln p, which is under 0.001 s on average.
    let row = trial.claim("risk", &setting(STRONG));
    row.simulated(strong.risk).between(S as f64, 1.001 * S as f64);

    let any = Measured::frequency(simulate(trial, &minimax(GAMMA, None)?, STRONG, 500)?.fwer);
    trial.control("FWER of (4.1)", &setting(STRONG)).simulated(any).at_most(0.01);
    Ok(())
}

/// Whether some estimate is smaller in size on `larger` than on `smaller`.
fn shrinks(rule: &Rule, smaller: &[f64], larger: &[f64]) -> Result<bool, StudyError> {
    let (before, after) = (rule.estimate(smaller, SIGMA)?, rule.estimate(larger, SIGMA)?);
    Ok(before.support.iter().zip(&before.values).any(|(place, value)| {
        let kept = after.support.iter().position(|other| other == place);
        !kept.is_some_and(|index| after.values[index].abs() >= value.abs() - 1e-12)
    }))
}

fn monotone(trial: &mut Trial) -> Attempt {
    let (t, level) = (Threshold::new(2.5)?, Level::new(0.1)?);
    let model = MeansModel::new(signals(100, 10, 3.0)?, SIGMA)?;
    let on_random_pairs = |trial: &mut Trial, rule: &Rule| -> Attempt<Measured> {
        let [shrunk] = average(trial.seed(), trial.replicates(10_000), |rng| {
            let y = model.draw(rng)?.y;
            let enlarge = |y: &f64| y * rng.random_range(0.0..1.5_f64).max(1.0);
            let larger: Vec<_> = y.iter().map(enlarge).collect();
            Ok([f64::from(shrinks(rule, &y, &larger)?)])
        })?;
        Ok(Measured::frequency(shrunk))
    };
    let (consistent, pairs) =
        (Rule::Consistent { gamma: PenaltyWeight::new(GAMMA)? }, "p = 100, random pairs");
    for (name, rule) in [
        ("hard", Rule::Hard(t)),
        ("soft", Rule::Soft(t)),
        ("BH", Rule::BenjaminiHochberg(level)),
        ("SLOPE", Rule::Slope(SlopeWeights::BenjaminiHochberg(level))),
        ("(4.1)", minimax(GAMMA, None)?),
    ] {
        let shrunk = on_random_pairs(trial, &rule)?;
        trial.claim(format!("P({name} shrinks an estimate)"), pairs).simulated(shrunk).exact(0.0);
    }
    let padded = |second| [&[3.35, second][..], &[0.0; 98]].concat();
    for (name, rule) in [("(3.1)", consistent), ("top-1", Rule::Top { s: 1 })] {
        let shrunk = f64::from(shrinks(&rule, &padded(3.3), &padded(4.0))?);
        let setting = "p = 100, (3.35, 3.3) to (3.35, 4)";
        trial.control(format!("{name} shrinks an estimate"), setting).exact(shrunk).at_most(0.0);
    }

    let rule = minimax(GAMMA, None)?;
    let (weak, strong) =
        (simulate(trial, &rule, WEAK, 4000)?, simulate(trial, &rule, STRONG, 2000)?);
    agree(trial, "E FP of (4.1)", &setting(WEAK), weak.fp, Measured::new(3.500, 0.014));
    agree(trial, "E FP of (4.1)", &setting(STRONG), strong.fp, Measured::new(33.940, 0.043));
    let rise = Measured::from(strong.fp).minus(weak.fp.into());
    trial.claim("its rise from the weak signals", &setting(STRONG)).simulated(rise).above(0.0);
    Ok(())
}
