//! Where the bulk of a vector lies, by exact medians that need no copy of it.
//!
//! A NaN is a missing value, and `present` must be the number of the others, at least 1.

use pulp::Simd;
use sparsebound_core::{Cancel, Cancelled};

use super::vector::{Block, Gathered, Key, Pass, Tally, median_of, move_to_front, select_falling};

/// The median of `|Z|` for a standard normal `Z`.
pub const QUARTILE: f64 = 0.674_489_750_196_081_7;

/// The median of the `present` values of `y` that are not NaN.
///
/// # Errors
/// If it is cancelled.
pub fn median(y: &[f64], present: usize, cancel: &Cancel) -> Result<f64, Cancelled> {
    median_of(y, Key::VALUE, present, cancel)
}

/// The median of `|y − center|` over the `present` values that are not NaN. Over [`QUARTILE`], it
/// estimates `σ`.
///
/// # Errors
/// If it is cancelled.
pub fn median_distance(
    y: &[f64],
    present: usize,
    center: f64,
    cancel: &Cancel,
) -> Result<f64, Cancelled> {
    median_of(y, Key::distance_from(center), present, cancel)
}

/// The middle half of a vector, to compare with that of a null distribution.
/// ```
/// # use sparsebound_estimators::means::{Cancel, Spread};
/// let y = [1.0, 2.0, f64::NAN, 4.0, 8.0, 100.0];
/// let spread = Spread::measure(&y, 5, 0.0, 3.0, &Cancel::new())?;
/// assert_eq!((spread.median, spread.distance, spread.central), (4.0, 3.0, 2));
/// # Ok::<(), sparsebound_estimators::means::Cancelled>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    /// The median.
    pub median: f64,
    /// The median distance from it.
    pub distance: f64,
    /// How many values are inside the null's middle half.
    pub central: usize,
}

impl Spread {
    /// Measures the `present` values of `y` that are not NaN, against a null whose middle half is
    /// `center ± radius`. It takes one pass if that is about right, and otherwise three.
    ///
    /// # Errors
    /// If it is cancelled.
    pub fn measure(
        y: &[f64],
        present: usize,
        center: f64,
        radius: f64,
        cancel: &Cancel,
    ) -> Result<Self, Cancelled> {
        // Under the null the median has a standard error of 1.9 steps, and the distance of 1.2.
        let step = radius / (present as f64).sqrt();
        let zones = Zones { core: 6.0 * step, ring: [radius - 8.0 * step, radius + 8.0 * step] };
        let (key, limit) = (Key::distance_from(center), y.len() / 4 + 1024);
        let survey = Survey {
            center,
            zones,
            band: zones.band(),
            limit,
            counts: [Tally::default(); 2],
            near: Gathered::default(),
        };
        let Survey { counts, near, .. } = survey.over(y, cancel)?;
        let [above_core, beyond] = counts.map(Tally::total);
        // Past the limit the zones are incomplete, and an empty one holds no rank.
        let is_whole = near.len() < limit;
        let mut near = if is_whole { near.into_vec() } else { Vec::new() };
        let within =
            |values: &[f64]| values.iter().filter(|&&value| key.of(value) < radius).count();
        let central = if is_whole {
            (present + within(&near)).saturating_sub(beyond + near.len())
        } else {
            within(y)
        };

        let in_core = move_to_front(&mut near, cancel, |value| zones.in_core(key.of(value)))?;
        let median = match middle(&mut near[..in_core], above_core, present, cancel)? {
            Some([high, low]) => high.midpoint(low),
            None => median(y, present, cancel)?,
        };

        let in_ring = move_to_front(&mut near, cancel, |value| zones.in_ring(key.of(value)))?;
        near.truncate(in_ring);
        near.iter_mut().for_each(|value| *value = (*value - median).abs());
        // Moving the centre to the median carries no value across more than this.
        let shift = (median - center).abs() + 4.0 * f64::EPSILON * zones.ring[1];
        let distance = match middle(&mut near, beyond, present, cancel)? {
            Some([high, low]) if zones.in_ring(high + shift) && zones.in_ring(low - shift) => {
                high.midpoint(low)
            }
            _ => median_distance(y, present, median, cancel)?,
        };
        Ok(Self { median, distance, central })
    }
}

/// The distances from the null's centre at which the median and the quartiles should be.
#[derive(Clone, Copy)]
struct Zones {
    core: f64,
    ring: [f64; 2],
}

impl Zones {
    /// The middle and the half width of the band between the zones, less room for rounding. One
    /// comparison finds both sides of it.
    fn band(self) -> (f64, f64) {
        let Self { core, ring } = self;
        (core.midpoint(ring[0]), 0.5 * (ring[0] - core) - 8.0 * f64::EPSILON * ring[1])
    }

    fn in_core(self, distance: f64) -> bool {
        distance <= self.core
    }

    fn in_ring(self, distance: f64) -> bool {
        (distance >= self.ring[0]) & (distance <= self.ring[1])
    }
}

/// Gathers the values in the zones, up to a `limit`.
struct Survey {
    center: f64,
    zones: Zones,
    /// From [`Zones::band`].
    band: (f64, f64),
    limit: usize,
    /// How many values are above the core, and beyond the ring.
    counts: [Tally; 2],
    near: Gathered,
}

impl Pass for Survey {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, block: &Block<'_, S>) {
        let (Zones { core, ring }, (band, half_width)) = (self.zones, self.band);
        let distances = block.keys(Key::distance_from(self.center));
        self.counts[0].add(block.keys(Key::offset_from(self.center)).above(core));
        self.counts[1].add(distances.above(ring[1]));
        let from_band = distances.keys(Key::distance_from(band));
        let is_near = from_band.at_least(half_width).and(distances.at_most(ring[1])).bits();
        let wanted = if self.near.len() < self.limit { is_near } else { 0 };
        self.near.push(block.source, wanted, |value| value);
    }
}

/// The middle two of `present` keys, if they are among `keys`, which come after `above` others.
fn middle(
    keys: &mut [f64],
    above: usize,
    present: usize,
    cancel: &Cancel,
) -> Result<Option<[f64; 2]>, Cancelled> {
    let ranks = [present.saturating_sub(1) / 2, present / 2];
    let is_inside = above <= ranks[0] && ranks[1] < above + keys.len();
    is_inside.then(|| select_falling(keys, ranks.map(|rank| rank - above), cancel)).transpose()
}
