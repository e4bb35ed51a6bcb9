//! The estimator (4.1): its definition, its likeness to Benjamini-Hochberg, and Theorem 4.1.

use nalgebra::DVector;
use sparsebound_bounds::{bh_threshold, fwer};

use super::decay::{GRID, at_the_boundary};
use super::regression::{differ, search};
use super::setting::{minimax, rarity, root};
use crate::checks::{
    Attempt, Check, Kind, Measured, SIGMA, Trial, means_study, regression_study, signals, silence,
};
use crate::{
    Design, Level, MeansSample, Outcome, PenaltyWeight, RegressionSample, Rule, Sparsity, Study,
};

pub(super) const ESTIMATOR_4_1: Check = Check {
    id: "song-cheng-estimator-4.1",
    result: "Song and Cheng, estimator (4.1)",
    kind: Kind::Finite,
    statement: "The means rule and the exact search give the fit that trying every subset gives.",
    body: against_enumeration,
};

pub(super) const REMARK_6: Check = Check {
    id: "song-cheng-remark-6",
    result: "Song and Cheng, Remark 6",
    kind: Kind::Asymptotic,
    statement: "Benjamini-Hochberg has an FDR of exactly level (p - s) / p. Its squared threshold \
                at rank k is near 2 ln(p/k), which is what (4.1) charges at gamma = 2.",
    body: benjamini_hochberg,
};

pub(super) const THM_4_1: Check = Check {
    id: "song-cheng-thm-4.1",
    result: "Song and Cheng, Theorem 4.1",
    kind: Kind::Asymptotic,
    statement: "(4.1) nearly always has a loss under gamma s ln(p/s), and FP under TP (TP/p)^g for \
                g = gamma/2 - 1. Both have slack; the slopes of the FDR are the sharper test. With \
                no signal, the chance of a pick falls only slowly.",
    body: likely_events,
};

const P: usize = 12;
const GAMMA: f64 = 2.1;

/// Every set of at most `cap` places, with its penalty.
fn subsets(cap: usize) -> Vec<(Vec<usize>, f64)> {
    let sets = (0..1 << P).map(|mask| (0..P).filter(|j| mask >> j & 1 == 1).collect::<Vec<_>>());
    let penalty = |size| (1..=size as u64).map(|i| GAMMA * rarity(P as u64, i)).sum();
    sets.filter(|set| set.len() <= cap).map(|set| (set.clone(), penalty(set.len()))).collect()
}

/// Writes the best fit of all, where `fit` gives a set's coefficients and the fall in the RSS.
fn enumerate(
    subsets: &[(Vec<usize>, f64)],
    beta: &mut [f64],
    fit: impl Fn(&[usize]) -> Option<(DVector<f64>, f64)>,
) -> Outcome {
    let scored = subsets.iter().filter_map(|(set, penalty)| {
        fit(set).map(|(coefficients, gain)| (set, coefficients, gain - penalty))
    });
    if let Some((set, coefficients, _)) = scored.max_by(|a, b| a.2.total_cmp(&b.2)) {
        set.iter().zip(&coefficients).for_each(|(&j, &value)| beta[j] = value);
    }
    Outcome::Solved
}

fn against_enumeration(trial: &mut Trial) -> Attempt {
    let gamma = trial.gamma(PenaltyWeight::new(GAMMA)?)?;
    let in_means = |trial: &mut Trial, cap: usize, rule_cap: usize| -> Attempt<Measured> {
        let subsets = subsets(cap);
        let every_subset = move |sample: &MeansSample, beta: &mut [f64]| {
            enumerate(&subsets, beta, |set| {
                let kept = DVector::from_iterator(set.len(), set.iter().map(|&j| sample.y[j]));
                let gain = kept.norm_squared();
                Some((kept, gain))
            })
        };
        let study = means_study(signals(P as u64, 3, 2.0)?)?
            .with_rule(&Rule::Minimax { gamma, cap: Some(rule_cap as u64) })?;
        differ(trial, &study.with_estimator(every_subset), 1500)
    };
    let setting = |cap| format!("p = {P}, s = 3, gamma = {GAMMA}, cap = {cap}");
    for cap in [P, 4] {
        let different = in_means(trial, cap, cap)?;
        trial.claim("P(means rule differs)", &setting(cap)).simulated(different).exact(0.0);
    }
    let different = in_means(trial, 4, 3)?;
    trial.control("the same, with size < cap", &setting(4)).simulated(different).exact(0.0);

    let subsets = subsets(5);
    let every_subset = move |sample: &RegressionSample, beta: &mut [f64]| {
        let gram = sample.x.transpose() * &*sample.x;
        let products = sample.x.tr_mul(&DVector::from_row_slice(&sample.y));
        enumerate(&subsets, beta, |set| {
            let products = products.select_rows(set);
            let fit = gram.select_rows(set).select_columns(set).cholesky()?.solve(&products);
            let gain = fit.dot(&products);
            Some((fit, gain))
        })
    };
    let study = regression_study(Design::ar1(20, P, 0.7)?, signals(P as u64, 3, 0.6)?)?
        .with_estimator(search(trial, GAMMA, 5)?);
    let different = differ(trial, &study.with_estimator(every_subset), 1000)?;
    let row = trial.claim("P(search differs), n = 20, correlated", &setting(5));
    row.simulated(different).exact(0.0);
    Ok(())
}

fn benjamini_hochberg(trial: &mut Trial) -> Attempt {
    let (p, s, level) = (1000, 32, 0.1);
    let setting = format!("p = {p}, s = {s}, a = 3, level = {level}");
    let exact = level * (p - s) as f64 / p as f64;
    let mut rate = |level, replicates| -> Attempt<Measured> {
        let rule = Rule::BenjaminiHochberg(Level::new(level)?);
        Ok(trial.simulate(signals(p, s, 3.0)?, &rule, replicates)?.fdr.into())
    };
    let (right, doubled) = (rate(level, 100_000)?, rate(2.0 * level, 2000)?);
    trial.claim("FDR", &setting).simulated(right).exact(exact).at_most(level);
    trial.control("FDR, with p for 2p", &setting).simulated(doubled).exact(exact);
    for p in [1000, 1_000_000, 1_000_000_000_000] {
        let t = bh_threshold(Sparsity::new(p, 1)?, SIGMA, Level::new(level)?)?;
        let row = trial.claim("t^2 - 2 ln(p/k)", &format!("p/k = {p:e}, level = {level}"));
        // By Mills's ratio the gap is about 2 ln(2/level) − ln(2π t²), which is of lower order.
        let gap = 2.0 * (2.0 / level).ln() - (std::f64::consts::TAU * t * t).ln();
        row.exact(t * t - 2.0 * rarity(p, 1)).between(gap - 2.0 / (t * t), gap);
    }
    Ok(())
}

fn likely_events(trial: &mut Trial) -> Attempt {
    // Each range holds the event's chance: it reaches four standard errors to each side of an
    // independent simulation, of 400000 replicates at the least p and 20000 at the greatest.
    let always = (0.999, 1.0);
    for (gamma, ranges) in [
        (2.1, [always, always]),
        (2.5, [(0.9946, 0.9955), always]),
        (3.0, [(0.9759, 0.9778), (0.9607, 0.9711)]),
    ] {
        for (p, (least, most)) in [GRID[0], GRID[GRID.len() - 1]].into_iter().zip(ranges) {
            let (setting, (s, signal)) = (format!("p = {p}, gamma = {gamma}"), at_the_boundary(p)?);
            let weight = trial.gamma(PenaltyWeight::new(gamma)?)?;
            let study = means_study(signal)?
                .with_rule(&Rule::Minimax { gamma: weight, cap: Some(p / 2) })?;
            let events = study.average(trial.seed(), trial.replicates(2000), |scores| {
                let (fp, tp) = (scores[0].false_positives as f64, scores[0].true_positives as f64);
                let few = |gamma: f64| fp <= tp * (tp / p as f64).powf(0.5 * gamma - 1.0);
                let small = scores[0].loss <= gamma * s as f64 * rarity(p, s);
                [small, few(gamma), few(3.0)].map(f64::from)
            })?;
            let [small, few, fewer] = events.map(Measured::frequency);
            trial.claim("P(loss is under its bound)", &setting).simulated(small).at_least(0.999);
            trial.claim("P(FP is under its bound)", &setting).simulated(few).between(least, most);
            if gamma == GAMMA {
                trial.control("the same, with g = 1/2", &setting).simulated(fewer).at_least(0.96);
            }
        }
    }

    let mut last = Measured::new(1.0, 0.0);
    for p in [100, 10_000, 1_000_000, 1_000_000_000] {
        let setting = format!("p = {p:e}, gamma = {GAMMA}");
        let any = trial.simulate(silence(p)?, &minimax(GAMMA, Some(p / 2))?, 50_000)?.fwer;
        let first_rank = fwer(Sparsity::new(p, 0)?, SIGMA, root(GAMMA * rarity(p, 1))?)?.get();
        let row = trial.claim("FWER with no signal", &setting);
        row.simulated(Measured::frequency(any)).at_least(first_rank);
        trial
            .claim("its fall from the last, or from 1", &setting)
            .simulated(last.minus(any.into()))
            .above(0.0);
        last = any.into();
    }
    Ok(())
}
