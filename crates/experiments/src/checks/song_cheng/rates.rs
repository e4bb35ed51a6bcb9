//! The powers of `s/p` and of `p` at which false positives fall, with `s = √p`.

use sparsebound_bounds::{fdr, fp_lower, fwer, sc_h};

use super::line::Line;
use super::setting::{budget, false_picks, rarity, root, simulated_false_picks};
use crate::checks::{Attempt, Check, Kind, Measured, SIGMA, Trial, signals, silence};
use crate::{Rule, SignalStrength, Sparsity};

pub(super) const COR_2_1: Check = Check {
    id: "song-cheng-cor-2.1",
    result: "Song and Cheng, Corollary 2.1",
    kind: Kind::Asymptotic,
    statement: "On the budget f = c ln(p/s), the least worst E FP / p falls like (s/p)^(c/2). The \
                slopes of hard(sqrt f) and of the floor are pinned, and move towards c/2. With s/p \
                fixed, the floor is of order p.",
    body: optimal_budget,
};

pub(super) const COR_2_2: Check = Check {
    id: "song-cheng-cor-2.2",
    result: "Song and Cheng, Corollary 2.2",
    kind: Kind::Asymptotic,
    statement: "On the budget f = c ln p, the least worst E FP goes like p^(1 - c/2). The slopes \
                of hard(sqrt f) and of the floor are pinned, and move towards 1 - c/2.",
    body: generous_budget,
};

pub(super) const THM_2_3: Check = Check {
    id: "song-cheng-thm-2.3",
    result: "Song and Cheng, Theorem 2.3",
    kind: Kind::Asymptotic,
    statement: "On the budget f = c ln(p/s), the worst FDR falls no faster than (s/p)^(c/2 - 1). \
                Only one rule is tested: hard(sqrt f) at signals of size sqrt f, whose slope moves \
                towards that power.",
    body: false_discovery_rate,
};

/// Values of `s`, and so of `p/s`. The last keeps `p` under 2⁵³.
const GRID: [u64; 7] = [100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 90_000_000];

fn setting(c: f64) -> String {
    format!("p = 1e4 to 8.1e15, c = {c}")
}

/// The slope of `ln y` on `ln x`, where `point` gives both from `p` and `s`.
fn slope(grid: &[u64], point: impl Fn(u64, u64) -> Attempt<(f64, f64)>) -> Attempt<f64> {
    let exact = |&s: &u64| point(s * s, s).map(|(x, y)| (x, Measured::new(y, 0.0)));
    Ok(Line::of_logarithms(&grid.iter().map(exact).collect::<Attempt<Vec<_>>>()?).slope.mean)
}

/// Pins a slope, and claims that it is nearer to its `limit` at the grid's far end.
fn approach(
    trial: &mut Trial,
    (name, c): (&str, f64),
    (pinned, limit): (f64, f64),
    point: impl Fn(u64, u64) -> Attempt<(f64, f64)>,
) -> Attempt {
    let (near_end, far_end) = (slope(&GRID[..3], &point)?, slope(&GRID[4..], &point)?);
    let whole = slope(&GRID, &point)?;
    trial.claim(format!("slope of {name}"), &setting(c)).exact(whole).near(pinned, 0.002);
    trial
        .claim(format!("its distance from {limit}, far end / near end"), &setting(c))
        .exact((far_end - limit) / (near_end - limit))
        .between(0.0, 0.9);
    Ok(())
}

/// The largest share of the budget `f(p, s)` that `hard(√f)` uses on the grid.
fn share_of_budget(f: impl Fn(u64, u64) -> f64) -> Attempt<f64> {
    let share = |s| Ok(budget(s * s, s, root(f(s * s, s))?)? / f(s * s, s));
    GRID.into_iter().map(share).try_fold(0.0, |most: f64, share: Attempt<f64>| Ok(most.max(share?)))
}

fn optimal_budget(trial: &mut Trial) -> Attempt {
    let used = "most worst risk / budget of hard(sqrt f)";
    for (c, of_threshold, of_floor) in [(3.0, 1.546, 2.139), (4.0, 2.046, 2.746)] {
        let f = |p, s| c * rarity(p, s);
        trial.claim(used, &setting(c)).exact(share_of_budget(f)?).at_most(1.0);
        approach(trial, ("E FP / p on s/p", c), (of_threshold, 0.5 * c), |p, s| {
            Ok((s as f64 / p as f64, false_picks(p, root(f(p, s))?)? / p as f64))
        })?;
        approach(trial, ("H(f) on s/p", c), (of_floor, 0.5 * c), |p, s| {
            Ok((s as f64 / p as f64, sc_h(f(p, s))?.get()))
        })?;
        let (p, t) = (100_000_000, root(f(100_000_000, 10_000))?);
        let picks = simulated_false_picks(trial, p, t)?;
        let row = trial.claim("E FP with no signal", &format!("p = 1e8, c = {c}"));
        row.simulated(picks).exact(false_picks(p, t)?);
    }
    let share = share_of_budget(|p, s| 1.5 * rarity(p, s))?;
    trial.control(used, &setting(1.5)).exact(share).at_most(1.0);

    let floor = |p| -> Attempt<f64> {
        Ok(fp_lower(Sparsity::new(p, p / 10)?, 3.0 * rarity(10, 1))?.get() / p as f64)
    };
    let row = trial.claim("floor / p, against p = 1e4", "p = 1e12, s = p/10, c = 3");
    row.exact(floor(1_000_000_000_000)?).near(floor(10_000)?, 0.001);
    Ok(())
}

fn generous_budget(trial: &mut Trial) -> Attempt {
    let picks = |c: f64| move |p, _| Ok((p as f64, false_picks(p, root(c * rarity(p, 1))?)?));
    for (c, of_threshold, of_floor) in [(3.0, -0.523, -0.965), (4.0, -1.024, -1.545)] {
        let (f, limit) = (|p, _| c * rarity(p, 1), 1.0 - 0.5 * c);
        let row = trial.claim("most worst risk / budget of hard(sqrt f)", &setting(c));
        row.exact(share_of_budget(f)?).at_most(1.0);
        approach(trial, ("E FP on p", c), (of_threshold, limit), picks(c))?;
        approach(trial, ("p H(f) on p", c), (of_floor, limit), |p, s| {
            Ok((p as f64, p as f64 * sc_h(f(p, s))?.get()))
        })?;
    }
    // False picks are so rare here that the chance of any is the better thing to count.
    let (p, t) = (10_000, root(3.0 * rarity(10_000, 1))?);
    let any = Measured::frequency(trial.simulate(silence(p)?, &Rule::Hard(t), 500_000)?.fwer);
    let row = trial.claim("FWER with no signal", "p = 1e4, c = 3");
    row.simulated(any).exact(fwer(Sparsity::new(p, 0)?, SIGMA, t)?.get());
    trial
        .control("slope of E FP on p", &setting(1.5))
        .exact(slope(&GRID, picks(1.5))?)
        .at_most(0.0);
    Ok(())
}

fn false_discovery_rate(trial: &mut Trial) -> Attempt {
    for (c, pinned) in [(3.0, 0.542), (4.0, 1.045)] {
        let rate = |p, s| -> Attempt<f64> {
            let t = root(c * rarity(p, s))?;
            Ok(fdr(Sparsity::new(p, s)?, SignalStrength::new(t.get())?, SIGMA, t)?.get())
        };
        approach(trial, ("FDR on s/p", c), (pinned, 0.5 * c - 1.0), |p, s| {
            Ok((s as f64 / p as f64, rate(p, s)?))
        })?;

        let (p, s, setting) = (10_000, 100, format!("p = 1e4, s = 100, c = {c}"));
        let t = root(c * rarity(p, s))?;
        let found = trial.simulate(signals(p, s, t.get())?, &Rule::Hard(t), 40_000)?.fdr;
        trial.claim("FDR", &setting).simulated(found).exact(rate(p, s)?);
        // A fixed threshold does not attain the rate: with no signal, its FDR is its FWER.
        let found = trial.simulate(silence(p)?, &Rule::Hard(t), 10_000)?.fdr;
        let row = trial.control("FDR with no signal, under (s/p)^(c/2 - 1)", &setting);
        row.simulated(found).at_most((s as f64 / p as f64).powf(0.5 * c - 1.0));
    }
    Ok(())
}
