//! Which values decide what a [`Ladder`] keeps, judged by their expected counts.

use sparsebound_core::normal;

use super::case::{Case, FAR};
use super::ladder::Ladder;

/// With more picks than this in doubt, their threshold hardly varies, and its limit is used.
const MOST_IN_DOUBT: f64 = 2000.0;

/// Up to this size, a set can win by luck although smaller ones are far from winning.
const LUCKY: f64 = 400.0;

/// The ratio between the places at which counts are compared.
const GRID: f64 = 1.1;

/// A count strays this many standard deviations, and as many units more, with chance under 1e-7.
const STRAY: f64 = 6.0;

/// The values that a simulation has to draw.
pub(super) struct Window {
    /// Magnitudes above this are kept whatever the rest are, so it is enough to count them.
    pub(super) ceiling: f64,
    /// How many to draw below it.
    pub(super) depth: u64,
    /// The picks, if they may go far deeper than that.
    pub(super) limit: Option<Limit>,
}

/// Very many picks, whose threshold is nearly fixed.
pub(super) struct Limit {
    pub(super) threshold: f64,
    /// The chance that they beat the few picks in the window. Near a target this can be anything,
    /// since a heavy penalty takes a large set whole or not at all.
    pub(super) chance: f64,
}

/// The expected values under the ceiling.
struct Expected<'a> {
    ladder: &'a Ladder,
    case: Case,
    ceiling: f64,
    head: f64,
}

fn most((mean, variance): (f64, f64)) -> f64 {
    mean + STRAY * (variance.sqrt() + 1.0)
}

impl Window {
    pub(super) fn new(ladder: &Ladder, case: Case) -> Self {
        let (cap, first) = (ladder.cap as f64, ladder.rung(0.0, 1.0));
        let capped = ladder.cap < case.sparsity.p();
        let overflows = |level| capped && most(case.count(level, f64::INFINITY)) > cap;
        let ceiling = if overflows(first) {
            boundary(first, first + case.a() + FAR, overflows)
        } else {
            first
        };
        let (head, variance) = case.count(ceiling, f64::INFINITY);
        let (room, stray) = (cap - head, most((0.0, variance)));
        let expected = Expected { ladder, case, ceiling, head };

        // The last place is left out: it costs nothing under (4.1), but cannot win on its own.
        let places = std::iter::successors(Some(room / GRID), |place| Some(place / GRID));
        let places: Vec<f64> = places.take_while(|&place| place >= 1.0).collect();
        let pays = |place| expected.reaching(place) >= place;
        let last = places.iter().copied().find(|&place| pays(place)).unwrap_or(0.0);
        let limit = (last > MOST_IN_DOUBT).then(|| {
            let place = boundary(last, room.min(last * GRID), pays);
            expected.limit(place)
        });

        let might_pay = |place: f64| {
            let count = case.count(ladder.rung(head + stray, place), ceiling).0;
            most((count, count)) >= place
        };
        let lucky = places.iter().copied().find(|&place| place <= LUCKY && might_pay(place));
        let from = lucky.unwrap_or(0.0).max(if limit.is_some() { 0.0 } else { last });
        let hopeless =
            places.iter().rev().copied().find(|&place| place > from && !might_pay(place));
        let depth = hopeless.unwrap_or(room + stray).min(4.0 * MOST_IN_DOUBT);
        Self { ceiling, depth: depth as u64 + 2, limit }
    }
}

impl Expected<'_> {
    /// How many can pay for `place`.
    fn reaching(&self, place: f64) -> f64 {
        self.case.count(self.ladder.rung(self.head, place), self.ceiling).0
    }

    /// For picks down to `size` places under the ceiling.
    fn limit(&self, size: f64) -> Limit {
        let Self { ladder, case, ceiling, head } = *self;
        // Where a cap binds, the threshold is above the rung.
        let rung = ladder.rung(head, size);
        let threshold = boundary(rung, ceiling, |level| case.count(level, ceiling).0 > size + 1.0);
        if ladder.last_crossing {
            return Limit { threshold, chance: 1.0 };
        }
        // The set's gain is a sum of independent terms, and so close to normal.
        let last = ladder.score(threshold);
        let saving = |ln_place: f64| (last - ladder.price(head, ln_place.exp())) * ln_place.exp();
        let (mut gain, mut variance) = (simpson(saving, size.ln() - 20.0, size.ln()), 0.0);
        for (count, mean) in case.groups() {
            let [first, second] = [1, 2].map(|power| {
                let density = |z: f64| normal::pdf(z - mean) + normal::pdf(z + mean);
                let term = |z| (ladder.score(z) - last).powi(power) * density(z);
                let low = threshold.max(mean - 10.0);
                simpson(term, low, ceiling.min(low.max(mean) + 10.0).max(low))
            });
            gain += count * first;
            variance += count * (second - first * first);
        }
        Limit { threshold, chance: normal::sf(-gain / variance.max(f64::MIN_POSITIVE).sqrt()) }
    }
}

/// Where `holds` stops holding, between `low` and `high`.
fn boundary(mut low: f64, mut high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..60 {
        let middle = low.midpoint(high);
        *(if holds(middle) { &mut low } else { &mut high }) = middle;
    }
    high
}

fn simpson(f: impl Fn(f64) -> f64, low: f64, high: f64) -> f64 {
    const PANELS: u32 = 256;
    let step = (high - low) / f64::from(2 * PANELS);
    let inner = (1..2 * PANELS).map(|i| f64::from(2 + 2 * (i % 2)) * f(low + f64::from(i) * step));
    (f(low) + inner.sum::<f64>() + f(high)) * step / 3.0
}
