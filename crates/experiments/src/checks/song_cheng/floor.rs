//! The floor on false positives within a risk budget, and the threshold that comes near it.

use sparsebound_bounds::{fp_lower, hard_upper9, sc_h, tail_moment};
use sparsebound_core::normal;

use super::setting::{budget, false_picks, rarity, root, simulated_budget, simulated_false_picks};
use crate::checks::{
    Attempt, Axis, Check, Figure, Kind, Marks, Measured, Q2, SIGMA, Trial, signals, steps,
};
use crate::{MeansModel, Rule, Sparsity, Threshold, average};

pub(super) const LEMMA_A_1: Check = Check {
    id: "song-cheng-lemma-a.1",
    result: "Song and Cheng, Lemma A.1",
    kind: Kind::Finite,
    statement: "A test with power b at the mean mu has size at least Q(mu + Qinv(b)), and y > t \
                attains it. The largest such size that a budget forces is H(f).",
    body: sharpest_test,
};

pub(super) const THM_2_1: Check = Check {
    id: "song-cheng-thm-2.1",
    result: "Song and Cheng, Theorem 2.1",
    kind: Kind::Finite,
    statement: "A rule whose worst risk is s f makes at least (p - s + 1) H(f) false picks at its \
                worst. Tested on hard thresholds with t^2 = c ln(p/s). That -2 ln H(f) / f tends \
                to 1 is tested only as a trend.",
    body: floor,
};

pub(super) const THM_2_2: Check = Check {
    id: "song-cheng-thm-2.2",
    result: "Song and Cheng, Theorem 2.2",
    kind: Kind::Asymptotic,
    statement: "A hard threshold comes near the floor. Its finite steps are tested: (9) bounds the \
                worst risk, here within 5%, and E FP is at most p exp(-t^2/2).",
    body: ceiling,
};

const P: u64 = 1_000_000;
const S: u64 = 1000;

fn setting(c: f64) -> String {
    format!("p = 1e6, s = {S}, c = {c}")
}

fn threshold(c: f64) -> Attempt<Threshold> {
    root(c * rarity(P, S))
}

/// Lemma A.1's bound.
fn least_size(mean: f64, power: f64) -> f64 {
    normal::sf(mean + normal::isf(power))
}

/// The floor on a test's size as the paper builds it: a signal of squared size `c f` must be found
/// with chance `mass − 1/c`, for every `c`. The library searches another form of this.
pub(super) fn size_forced_by(f: f64, mass: f64) -> f64 {
    let multiples = steps(1e-4, 5.0, 50_000).map(|ln_excess| ln_excess.exp() / mass);
    multiples.map(|c| least_size((c * f).sqrt(), mass - 1.0 / c)).fold(0.0, f64::max)
}

fn sharpest_test(trial: &mut Trial) -> Attempt {
    let (mean, power, setting) = (3.0, 0.9, "mu = 3, b = 0.9");
    let (t, least) = (mean + normal::isf(power), least_size(mean, power));
    let pair = MeansModel::new(signals(2, 1, mean)?, SIGMA)?;
    let [hit, false_hit] = average(trial.seed(), trial.replicates(200_000), |rng| {
        let sample = pair.draw(rng)?;
        let signal = sample.truth.support()[0];
        Ok([signal, 1 - signal].map(|place| f64::from(sample.y[place] > t)))
    })?;
    trial.claim("power of y > t", setting).simulated(Measured::frequency(hit)).exact(power);
    let size = Measured::frequency(false_hit);
    trial.claim("size of y > t", setting).simulated(size).exact(least).rounds_to(0.042857, 5);

    let both_sides = Rule::Hard(Threshold::new(t)?);
    let size = Measured::frequency(trial.simulate(signals(2, 1, mean)?, &both_sides, 50_000)?.fp);
    let its_least = least_size(mean, power + normal::sf(t + mean));
    let exact = false_picks(1, Threshold::new(t)?)?;
    trial.claim("size of |y| > t", setting).simulated(size).exact(exact).above(its_least);
    trial.control("the same, as the least size", setting).simulated(size).exact(its_least);

    for f in [1.0, 10.0, 100.0] {
        let (setting, rebuilt) = (format!("f = {f}"), size_forced_by(f, 1.0));
        trial.claim("H(f), against the lemma", &setting).exact(sc_h(f)?.get()).near(rebuilt, 1e-5);
    }
    Ok(())
}

fn floor(trial: &mut Trial) -> Attempt {
    let floor_at = |f| -> Attempt<f64> { Ok(fp_lower(Sparsity::new(P, S)?, f)?.get()) };
    let mut simulated = Vec::new();
    for (c, pinned) in [(2.0, 3.974), (3.0, 1.598), (4.0, 0.0504)] {
        let (setting, t) = (setting(c), threshold(c)?);
        let (f, risk) = (budget(P, S, t)?, simulated_budget(trial, P, S, t)?);
        trial.claim("budget f", &setting).simulated(risk).exact(f);
        trial.claim("floor", &setting).exact(floor_at(f)?).near(pinned, 0.002);
    }
    for c in [2.0, 2.5, 3.0, 3.5, 4.0, 4.5] {
        let t = threshold(c)?;
        let (f, picks) = (budget(P, S, t)?, simulated_false_picks(trial, P, t)?);
        let row = trial.claim("E FP with no signal", &setting(c));
        row.simulated(picks).exact(false_picks(P, t)?).at_least(floor_at(f)?);
        simulated.push((f, picks));
    }
    let quantity = "E FP of c = 4 on the budget of c = 2";
    let (lean_budget, few_picks) = (simulated[0].0, simulated[4].1);
    trial.control(quantity, &setting(4.0)).simulated(few_picks).at_least(floor_at(lean_budget)?);

    for (f, pinned) in [(10.0, 2.34), (100.0, 1.47), (1000.0, 1.16)] {
        let exponent = -2.0 * sc_h(f)?.ln() / f;
        trial.claim("-2 ln H(f) / f", &format!("f = {f}")).exact(exponent).rounds_to(pinned, 3);
    }

    let on_curve = |c| Ok((budget(P, S, threshold(c)?)?, false_picks(P, threshold(c)?)?));
    let curve = steps(1.75, 4.7, 100).map(on_curve).collect::<Attempt<_>>()?;
    let floors =
        steps(8.0, 20.0, 60).map(|f| Ok((f, floor_at(f)?))).collect::<Attempt<Vec<_>>>()?;
    let below = floors.iter().map(|&(f, floor)| (f, f64::NEG_INFINITY, floor)).collect();
    let x = Axis::linear("risk budget f: worst squared error for each signal").range(8.0, 20.0);
    let y = Axis::log("expected false positives, at worst");
    trial
        .figure(Figure::new("false-positives", "A small risk forces false positives", x, y))
        .caption(
            "p = 1e6, s = 1000. No estimator lies in the shaded region. Lowering a hard threshold \
             trades false picks for risk, until the false picks themselves raise the risk again.",
        )
        .series("hard threshold, simulated", Marks::Simulated(simulated))
        .companion("hard threshold, exact", Marks::Line(curve))
        .series("floor of Theorem 2.1", Marks::Line(floors))
        .companion("impossible", Marks::Band(below));
    Ok(())
}

fn ceiling(trial: &mut Trial) -> Attempt {
    for (c, pinned) in [(2.0, 11.387), (3.0, 12.477), (4.0, 16.753)] {
        let (setting, t) = (setting(c), threshold(c)?);
        let upper = hard_upper9(Sparsity::new(P, S)?, t)?.get() / S as f64;
        trial.claim("(9) / s", &setting).exact(upper).rounds_to(pinned, 5);
        let (f, risk) = (budget(P, S, t)?, simulated_budget(trial, P, S, t)?);
        let row = trial.claim("worst risk / s", &setting);
        row.simulated(risk).exact(f).between(upper / 1.05, upper);
        let most = P as f64 * (-0.5 * t.get().powi(2)).exp();
        trial.claim("E FP with no signal", &setting).exact(false_picks(P, t)?).at_most(most);
        if c == 2.0 {
            let nulls = 2.0 * (P / S) as f64 * tail_moment(Q2, t.get())?.get();
            let row = trial.control("worst risk / s, under (9) without its nulls", &setting);
            row.simulated(risk).at_most(upper - nulls);
        }
    }
    Ok(())
}
