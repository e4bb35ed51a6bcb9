//! Drawing only the tail, on which the large simulations rest, against drawing every value.

use sparsebound_bounds::bh_threshold;

use super::errors::agree;
use super::setting::minimax;
use crate::checks::{Attempt, Check, Kind, Measured, SIGMA, Trial, means_study, signals};
use crate::{
    Level, MeansSample, MeansStudy, Outcome, PenaltyWeight, Rule, Sampling, SlopeWeights, Sparsity,
    Study,
};

pub(super) const TAIL_SAMPLING: Check = Check {
    id: "tail-sampling",
    result: "Sampling from the tail",
    kind: Kind::Finite,
    statement: "Drawing only the nulls that a rule could pick gives the same law as drawing all p \
                values.",
    body: against_every_value,
};

const P: u64 = 1000;

fn against_every_value(trial: &mut Trial) -> Attempt {
    let (level, signal) = (Level::new(0.1)?, signals(P, 32, 3.0)?);
    let study = || means_study(signal.clone());
    let setting = |name| format!("{name}, p = {P}, s = 32, a = 3");
    let step_up = Rule::BenjaminiHochberg(level);
    for (name, rule, record) in [
        ("(4.1)", minimax(2.1, None)?, [5.27, 18.41, 188.4]),
        ("(3.1)", Rule::Consistent { gamma: PenaltyWeight::new(2.1)? }, [2.06, 13.69, 202.7]),
        ("BH", step_up.clone(), [1.65, 13.98, 197.3]),
        ("SLOPE", Rule::Slope(SlopeWeights::BenjaminiHochberg(level)), [1.66, 13.89, 252.3]),
    ] {
        let plain = study()?.with_rule(&rule)?;
        if plain.sampling() != Sampling::Tail {
            return Err(format!("{name} is not sampled from the tail").into());
        }
        let plain = trial.run(&plain.drawing_everything(), 25_000)?.remove(0);
        let tail = trial.simulate(signal.clone(), &rule, 50_000)?;
        for (quantity, tail, plain, record) in [
            ("E FP", tail.fp, plain.fp, Measured::new(record[0], 0.03)),
            ("E TP", tail.tp, plain.tp, Measured::new(record[1], 0.05)),
            ("risk", tail.risk, plain.risk, Measured::new(record[2], 0.3)),
        ] {
            let row = trial.claim(format!("{quantity}, tail less plain"), &setting(name));
            row.simulated(Measured::from(tail).minus(plain.into())).exact(0.0);
            agree(trial, quantity, &setting(name), tail, record);
        }
    }

    let threshold = |rank| Ok(bh_threshold(Sparsity::new(P, rank)?, SIGMA, level)?);
    let thresholds = (1..=P).map(threshold).collect::<Attempt<Vec<_>>>()?;
    let step_down = move |sample: &MeansSample, beta: &mut [f64]| {
        let size = |&j: &usize| sample.y[j].abs();
        let mut places: Vec<_> =
            (0..beta.len()).filter(|j| size(j) >= thresholds[beta.len() - 1]).collect();
        places.sort_unstable_by(|i, j| size(j).total_cmp(&size(i)));
        let kept = places.iter().zip(&thresholds).take_while(|&(j, &t)| size(j) >= t);
        kept.for_each(|(&j, _)| beta[j] = sample.y[j]);
        Outcome::Solved
    };
    let mut mean_size = |study: MeansStudy, replicates| -> Attempt<Measured> {
        let [size] = study.average(trial.seed(), trial.replicates(replicates), |scores| {
            [(scores[0].false_positives + scores[0].true_positives) as f64]
        })?;
        Ok(size.into())
    };
    let gap = mean_size(study()?.with_estimator(step_down), 100_000)?
        .minus(mean_size(study()?.with_rule(&step_up)?, 200_000)?);
    let row = trial.control("size, stopping at the first miss, less BH's", &setting("BH"));
    row.simulated(gap).exact(0.0);
    Ok(())
}
