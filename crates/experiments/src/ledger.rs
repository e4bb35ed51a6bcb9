//! Adding up replicates in an order that their numbers alone decide.

use std::cmp::Reverse;
use std::ops::Range;

use crate::{Average, Summary};

/// What a run of replicates adds up to.
pub trait Tally: Default + Send {
    /// Takes in the replicates that come next.
    fn merge(&mut self, later: &Self);

    /// The same where each has `count` replicates, which is done once for every replicate.
    fn merge_twin(&mut self, later: &Self, count: u64);
}

impl Tally for Average {
    fn merge(&mut self, later: &Self) {
        Average::merge(self, later);
    }

    #[inline]
    fn merge_twin(&mut self, later: &Self, count: u64) {
        Average::merge_twin(self, later, count);
    }
}

/// The tallies of any set of replicates, held so that their total has the same bits however the
/// work was shared, stopped or repeated.
///
/// Replicates are merged in pairs, the pairs in pairs, and so on, always the earlier with the
/// later. So each run that is held has 2ᵏ replicates and starts at a multiple of 2ᵏ, and `n`
/// replicates in a row take at most `2 log₂ n` runs.
/// ```
/// # use sparsebound_experiments::*;
/// let signal = Signal::constant(Sparsity::new(1000, 10)?, SignalStrength::new(4.0)?)?;
/// let study = MeansStudy::new(MeansModel::new(signal, NoiseLevel::UNIT)?, LossPower::SQUARED)?
///     .with_rule(&Rule::Top { s: 10 })?;
/// let mut ledger = Ledger::default();
/// for part in [61..100, 0..37, 30..70] {
///     ledger.absorb(study.run_block(1, part, &mut Default::default(), || true)?.remove(0));
/// }
/// assert_eq!(ledger.total(), study.run(1, 100)?[0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ledger<T = Summary> {
    /// In order, and apart.
    runs: Vec<(Range<u64>, T)>,
}

impl<T: Tally> Ledger<T> {
    /// The ledger with these [`runs`](Self::runs), unless one is not a run that a ledger can hold.
    pub fn from_runs(runs: Vec<(Range<u64>, T)>) -> Option<Self> {
        let is_aligned = |(run, _): &(Range<u64>, T)| {
            let count = run.end.saturating_sub(run.start);
            count.is_power_of_two() && run.start.is_multiple_of(count)
        };
        runs.iter().all(is_aligned).then(|| Self::from_aligned(runs))
    }

    /// The runs of replicates that are held, in order, each with its tally.
    pub fn runs(&self) -> &[(Range<u64>, T)] {
        &self.runs
    }

    /// Takes in `other`, which is of the same estimator and seed. A replicate in both counts once.
    pub fn absorb(&mut self, mut other: Self) {
        other.runs.append(&mut self.runs);
        *self = Self::from_aligned(other.runs);
    }

    /// The parts of `wanted` that are not held.
    pub fn gaps(&self, wanted: Range<u64>) -> Vec<Range<u64>> {
        let (mut gaps, mut from) = (Vec::new(), wanted.start);
        for run in self.runs.iter().map(|(run, _)| run).chain([&(wanted.end..wanted.end)]) {
            gaps.extend(Some(from..run.start.min(wanted.end)).filter(|gap| !gap.is_empty()));
            from = from.max(run.end);
        }
        gaps
    }

    /// The first replicate from `start` on that is not held.
    pub fn reach(&self, start: u64) -> u64 {
        self.runs.iter().fold(start, |end, (run, _)| if run.contains(&end) { run.end } else { end })
    }

    /// The tally of all that is held.
    pub fn total(&self) -> T {
        self.total_before(u64::MAX)
    }

    /// The tally of the runs that start before `end`.
    pub fn total_before(&self, end: u64) -> T {
        let mut total = T::default();
        self.runs.iter().take_while(|(run, _)| run.start < end).for_each(|(_, t)| total.merge(t));
        total
    }

    /// Adds a run that comes after all the others.
    #[inline]
    pub(crate) fn push(&mut self, run: Range<u64>, tally: T) {
        self.runs.push((run, tally));
        while let [.., (earlier, sum), (later, tally)] = &mut self.runs[..]
            && let count = later.end - later.start
            && later.start & count != 0
            && *earlier == (later.start - count..later.start)
        {
            sum.merge_twin(tally, count);
            earlier.end = later.end;
            self.runs.truncate(self.runs.len() - 1);
        }
    }

    /// Two such runs are apart, or one holds the other.
    fn from_aligned(mut runs: Vec<(Range<u64>, T)>) -> Self {
        runs.sort_by_key(|(run, _)| (run.start, Reverse(run.end)));
        let mut ledger = Self { runs: Vec::new() };
        for (run, tally) in runs {
            if ledger.runs.last().is_none_or(|(last, _)| last.end <= run.start) {
                ledger.push(run, tally);
            }
        }
        ledger
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use sparsebound_models::stream;

    use super::*;

    fn of(replicates: Range<u64>) -> Ledger<Average> {
        let mut ledger = Ledger::default();
        replicates.for_each(|i| ledger.push(i..i + 1, Average::of((i as f64).sin().exp())));
        ledger
    }

    #[test]
    fn any_pieces_in_any_order_give_the_same_bits() {
        let whole = of(0..1000);
        assert_eq!(whole.runs().len(), 1000_u64.count_ones() as usize);
        for seed in 0..50 {
            let (rng, mut ledger, mut held) = (&mut stream(seed, 0), of(0..0), [false; 1000]);
            for _ in 0..6 {
                let start = rng.random_range(0..1000);
                let end = rng.random_range(start..=1000.min(start + 300));
                held[start as usize..end as usize].fill(true);
                ledger.absorb(of(start..end));
            }
            let missing: Vec<u64> = (0..1000).filter(|&i| !held[i as usize]).collect();
            assert_eq!(Vec::from_iter(ledger.gaps(0..1000).into_iter().flatten()), missing);
            assert_eq!(ledger.reach(0), missing[0]);
            ledger.gaps(0..1000).into_iter().rev().for_each(|gap| ledger.absorb(of(gap)));
            assert_eq!(ledger, whole);
        }
    }

    #[test]
    fn the_total_has_the_plain_mean_and_standard_error() {
        let values: Vec<f64> = (5..1000).map(|i| f64::from(i).sin().exp()).collect();
        let mean = values.iter().sum::<f64>() / 995.0;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let total = of(5..1000).total();
        assert!((total.mean() / mean - 1.0).abs() < 1e-13);
        assert!((total.se() / (squares / 994.0 / 995.0).sqrt() - 1.0).abs() < 1e-13);
    }

    #[test]
    fn runs_that_no_ledger_holds_are_refused() {
        let accepts =
            |start, end| Ledger::from_runs(vec![(start..end, Average::of(1.0))]).is_some();
        assert!(
            accepts(4, 8) && !accepts(2, 6) && !accepts(0, 3) && !accepts(4, 4) && !accepts(8, 4)
        );
    }
}
