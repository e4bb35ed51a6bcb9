//! Multiple testing: Benjamini-Hochberg, Benjamini-Yekutieli, Storey and Holm.
//!
//! Each compares the `k`-th smallest p-value with a line, which is a threshold on the statistic that
//! falls with `k`. So decisions use the screen and the step of the rule
//! [`BenjaminiHochberg`](super::Rule::BenjaminiHochberg), and compute almost no p-values.
//! ```
//! use sparsebound_estimators::means::testing::{Method, Procedure, Statistic};
//! use sparsebound_estimators::means::{Cancel, Level};
//!
//! let (p, cancel) = ([0.5, 0.025, f64::NAN, 0.02, 0.75], Cancel::new());
//! let (method, level) = (Method::BenjaminiHochberg, Level::new(0.05)?);
//! let decisions = Procedure { statistic: Statistic::P, method, level, tests: 4 }.decide(&p, &cancel)?;
//! assert_eq!(decisions.support, [1, 3]);
//! assert_eq!(decisions.adjuster.adjusted(&p, &cancel)?.at(3).get(), 0.05);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adjust;
mod line;
mod probability;
mod statistic;
mod steps;
mod walk;

use pulp::Simd;
use sparsebound_core::{Cancel, Cancelled, Level};

pub use self::adjust::{Adjusted, Adjuster};
use self::line::Line;
pub use self::probability::Probability;
pub use self::statistic::{Statistic, Tail};
use self::walk::Walk;
use super::screen::{Survivors, last_crossing};
use super::vector::{Block, Checksum, Pass, Support, Tally};
pub use sparsebound_core::StudentT;

/// How many of the strongest discoveries are described.
const LEADERS: usize = 20;

/// What the `k`-th smallest of `m` p-values is multiplied by before it is compared with the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// `m/k`, and all up to the last that passes are discoveries.
    BenjaminiHochberg,
    /// The same with `(1 + 1/2 + … + 1/m) m/k`, which holds under any dependence.
    BenjaminiYekutieli,
    /// The same with `π₀ m/k`, where `π₀ = min(1, (1 + #{p > 1/2}) / (m/2))`.
    Storey,
    /// `m − k + 1`, and all before the first that fails are discoveries.
    Holm,
}

/// A way to test many hypotheses at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Procedure {
    /// What the values are.
    pub statistic: Statistic,
    /// How their p-values are adjusted.
    pub method: Method,
    /// The false discovery rate or, for Holm, the family-wise error rate.
    pub level: Level,
    /// `m`. Tests beyond the values that are present count as p-values of 1.
    pub tests: u64,
}

/// Why values could not be tested.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TestError {
    /// A value is outside the [range](Statistic::range) of the statistic.
    #[error("value {} is {value:?}, which is outside the statistic's range", index + 1)]
    OutOfRange {
        /// Its place, from 0.
        index: usize,
        /// The value.
        value: f64,
    },
    /// There are more values than tests.
    #[error("there are {present} values, so the number of tests cannot be {tests}")]
    TooFewTests {
        /// How many values are not NaN.
        present: usize,
        /// The number of tests.
        tests: u64,
    },
    /// Adjusted p-values were asked for other values than those that were decided.
    #[error("the values have changed since they were tested")]
    Changed,
    /// It was asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Which tests are discoveries.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decisions {
    /// Their places.
    pub support: Support,
    /// The places and adjusted p-values of the strongest 20, strongest first.
    pub leaders: Vec<(usize, Probability)>,
    /// The largest p-value of a discovery, if there is one.
    pub largest_p: Option<Probability>,
    /// How many values were NaN.
    pub missing: usize,
    /// What gives the adjusted p-values of all the tests.
    pub adjuster: Adjuster,
}

impl Procedure {
    /// Finds the discoveries among `values`, in which NaN is a missing value.
    ///
    /// # Errors
    /// If a value is out of range, more values are present than there are tests, or it is cancelled.
    pub fn decide(&self, values: &[f64], cancel: &Cancel) -> Result<Decisions, TestError> {
        let (line, key) = (Line::new(*self, values, cancel)?, self.statistic.key());
        let threshold = |rank| line.threshold(rank);
        let (start, range) = (self.tests.min(values.len() as u64), self.statistic.range());
        let (survivors, (strays, checksum)) = Survivors::step_up(
            values,
            key,
            start,
            &threshold,
            (Outside { range, count: Tally::default() }, Checksum::default()),
            cancel,
        )?;
        if strays.count.total() > 0
            && let Some(index) =
                values.iter().position(|&value| value < range[0] || value > range[1])
        {
            return Err(TestError::OutOfRange { index, value: values[index] });
        }
        let present = values.len() - survivors.missing;
        if present as u64 > self.tests {
            return Err(TestError::TooFewTests { present, tests: self.tests });
        }

        let mut survivors = survivors.sorted(cancel)?;
        let count = match self.method {
            Method::Holm => before_first_failure(&survivors.keys, &threshold, cancel)?,
            _ => last_crossing(&survivors.keys, &threshold, cancel)?,
        };
        survivors.keep_places(values, key, count, cancel)?;
        let Survivors { places: support, keys, missing } = survivors;
        let largest_p = keys[..count].last().map(|&key| self.statistic.p_of_key(key));
        let leaders = leaders(line, &keys[..count], &support, values, cancel)?;
        Ok(Decisions {
            support,
            leaders,
            largest_p,
            missing,
            adjuster: Adjuster { line, discoveries: count, len: values.len(), checksum },
        })
    }
}

/// How many keys reach their thresholds before one does not.
fn before_first_failure(
    sorted: &[f64],
    threshold: &dyn Fn(u64) -> f64,
    cancel: &Cancel,
) -> Result<usize, Cancelled> {
    let mut passed = 0;
    loop {
        cancel.check()?;
        let threshold = threshold(passed as u64 + 1);
        match sorted[passed..].partition_point(|&key| key >= threshold) {
            0 => return Ok(passed),
            more => passed += more,
        }
    }
}

/// Given the `sorted` keys of all the discoveries, on which alone their adjusted values depend.
fn leaders(
    line: Line,
    sorted: &[f64],
    support: &Support,
    values: &[f64],
    cancel: &Cancel,
) -> Result<Vec<(usize, Probability)>, Cancelled> {
    let (leading, rest) = sorted.split_at(sorted.len().min(LEADERS));
    let mut walk = Walk::new(line, sorted.len(), cancel);
    if !walk.steps_down() {
        walk.pass_over(rest, leading.len());
    }
    let mut adjusted = leading.to_vec();
    walk.adjust(&mut adjusted, 0);

    let (key, mut places) = (line.procedure.statistic.key(), vec![None; leading.len()]);
    for place in support.iter() {
        cancel.check()?;
        let key = key.of(values[place]);
        if leading.last().is_some_and(|&last| key >= last) {
            let ties =
                leading.partition_point(|&k| k > key)..leading.partition_point(|&k| k >= key);
            if let Some(free) = places[ties].iter_mut().find(|place| place.is_none()) {
                *free = Some(place);
            }
        }
    }
    Ok(places.into_iter().flatten().zip(adjusted.into_iter().map(Probability)).collect())
}

/// Counts the values outside a range.
struct Outside {
    range: [f64; 2],
    count: Tally,
}

impl Pass for Outside {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, block: &Block<'_, S>) {
        let block = block.unkeyed();
        self.count.add(block.below(self.range[0]).or(block.above(self.range[1])));
    }
}
