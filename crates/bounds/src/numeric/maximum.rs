//! The maximum of a function on an interval.

/// `(3 − √5) / 2`.
const GOLDEN: f64 = 0.381_966_011_250_105_1;
/// On the argument, which rounding hides below this.
pub(crate) const FINEST: f64 = 1e-8;
const MAX_STEPS: u32 = 200;

/// A point and the function's value there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Peak {
    pub(crate) at: f64,
    pub(crate) height: f64,
}

impl Peak {
    fn of(f: impl Fn(f64) -> f64, at: f64) -> Self {
        Self { at, height: f(at) }
    }

    /// The higher point; `self` on a tie.
    fn or_higher(self, other: Self) -> Self {
        if other.height > self.height { other } else { self }
    }
}

/// The maximum on `[low, high]`, ends included, of a single-peaked function that may be `−∞`.
pub(crate) fn maximise(f: impl Fn(f64) -> f64, low: f64, high: f64) -> Peak {
    let start = Peak::of(&f, low + GOLDEN * (high - low));
    let inside = brent(&f, [low, high], [start; 3], FINEST);
    Peak::of(&f, low).or_higher(Peak::of(&f, high)).or_higher(inside)
}

/// As [`maximise`], for a function whose peaks are wider than `spacing`. The `tolerance` is on the
/// argument, and the height of a smooth peak is right to about its square.
pub(crate) fn maximise_from_grid(
    f: impl Fn(f64) -> f64,
    [low, high]: [f64; 2],
    spacing: f64,
    tolerance: f64,
) -> Peak {
    let steps = ((high - low) / spacing).ceil() as u32;
    let point = |step| Peak::of(&f, high.min(low + f64::from(step) * spacing));
    let grid = Vec::from_iter((0..=steps).map(point));
    let top =
        (0..grid.len()).fold(0, |top, i| if grid[i].height > grid[top].height { i } else { top });
    let [below, mut best, above] =
        [top.saturating_sub(1), top, (top + 1).min(grid.len() - 1)].map(|place| grid[place]);
    if best.at == below.at || best.at == above.at {
        // Brent's method would creep up to an end by golden sections.
        let nudge = tolerance * (1.0 + best.at.abs());
        let inward = if top == 0 { best.at + nudge } else { best.at - nudge };
        let probe = Peak::of(&f, inward.clamp(below.at, above.at));
        if !(probe.height > best.height) {
            return best;
        }
        best = probe;
    }
    let others = if above.height > below.height { [above, below] } else { [below, above] };
    brent(&f, [below.at, above.at], [best, others[0], others[1]], tolerance)
}

/// Brent's method: parabolas through the three best points, and golden section when they stray.
fn brent(
    f: &impl Fn(f64) -> f64,
    [mut low, mut high]: [f64; 2],
    [mut best, mut second, mut third]: [Peak; 3],
    tolerance: f64,
) -> Peak {
    let (mut step, mut earlier_step) = (high - low, high - low);
    for _ in 0..MAX_STEPS {
        let resolution = tolerance * (1.0 + best.at.abs());
        let (below, above) = (best.at - low, high - best.at);
        if below.max(above) <= 2.0 * resolution {
            break;
        }
        let wider_side = if above > below { above } else { -below };
        let parabolic = step_to_vertex(best, second, third);
        if parabolic.abs() < 0.5 * earlier_step.abs() && -below < parabolic && parabolic < above {
            let near_an_end = (parabolic + below).min(above - parabolic) < 2.0 * resolution;
            earlier_step = step;
            step = if near_an_end { resolution.copysign(wider_side) } else { parabolic };
        } else {
            (earlier_step, step) = (wider_side, GOLDEN * wider_side);
        }

        let trial = Peak::of(f, best.at + step.abs().max(resolution).copysign(step));
        if trial.height > best.height {
            *(if trial.at > best.at { &mut low } else { &mut high }) = best.at;
            (best, second, third) = (trial, best, second);
        } else {
            *(if trial.at > best.at { &mut high } else { &mut low }) = trial.at;
            if trial.height >= second.height || second.at == best.at {
                (second, third) = (trial, second);
            } else if trial.height >= third.height || third.at == best.at || third.at == second.at {
                third = trial;
            }
        }
    }
    best
}

/// From `a` to the vertex of the parabola through three points; not finite if there is none.
fn step_to_vertex(a: Peak, b: Peak, c: Peak) -> f64 {
    let (to_b, to_c) = (b.at - a.at, c.at - a.at);
    let (r, s) = (to_b * (a.height - c.height), to_c * (a.height - b.height));
    0.5 * (to_b * r - to_c * s) / (r - s)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_smooth_peak_takes_few_steps() {
        let calls = Cell::new(0);
        let f = |x: f64| {
            calls.set(calls.get() + 1);
            3.0 * x.ln() - x
        };
        assert!((maximise(f, 0.0, 20.0).at - 3.0).abs() < 1e-6);
        assert!(calls.get() < 25, "{} calls", calls.get());
    }

    #[test]
    fn an_end_or_a_later_peak_can_win() {
        assert_eq!(maximise(|x| x, -1.0, 2.0).at, 2.0);
        assert_eq!(maximise_from_grid(|x| -x, [-1.0, 2.0], 0.7, FINEST).at, -1.0);
        let near_an_end = maximise_from_grid(|x| -(x - 1.99).powi(2), [-1.0, 2.0], 0.7, FINEST);
        assert!((near_an_end.at - 1.99).abs() < 1e-6);
        let higher = maximise_from_grid(|x| x.sin() - x * x.cos(), [0.0, 11.0], 0.5, FINEST);
        assert!((higher.at - 3.0 * std::f64::consts::PI).abs() < 1e-6);
    }
}
