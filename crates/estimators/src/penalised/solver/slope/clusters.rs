//! SLOPE's exact fit for a given pattern.
//!
//! Once it is known which coefficients share a size, and in what order those clusters come, the
//! penalty is linear in the differences between neighbouring sizes, and each must stay positive.

use crate::penalised::method::Watch;
use crate::penalised::solver::active::{ActiveSet, Variable};
use crate::penalised::solver::factor::Factor;
use crate::penalised::solver::gram;
use crate::penalised::solver::working::{Quadratic, Working};
use crate::regression::RegressionError;
use crate::regression::linalg::{Lanes, flat, flat_mut, subtract_scaled, zeros};

/// The non-zero coefficients, in runs of equal size from the largest down.
pub(super) struct Clusters {
    places: Vec<usize>,
    /// Where each run ends.
    ends: Vec<usize>,
}

impl Clusters {
    pub(super) fn of(working: &Working) -> Self {
        let size = |place: usize| working.beta()[place].abs();
        let mut places: Vec<usize> = working.active().collect();
        places.sort_unstable_by(|&a, &b| size(b).total_cmp(&size(a)));
        let is_end =
            |&end: &usize| places.get(end).is_none_or(|&next| size(next) < size(places[end - 1]));
        Self { ends: (1..=places.len()).filter(is_end).collect(), places }
    }

    /// Minimises over the clusters' sizes, merging those that meet, and returns how many did.
    /// Variable `i` is what cluster `i` exceeds the next by; its column is the signed sum of the
    /// columns of the clusters up to it.
    pub(super) fn solve(
        &self,
        working: &mut Working,
        lambda: f64,
        weights: &[f64],
        watch: Watch,
    ) -> Result<usize, RegressionError> {
        let summands = working.gram().unwrap_or(working.values());
        let beta = working.beta();
        let signs: Vec<f64> = self.places.iter().map(|&place| beta[place].signum()).collect();
        let mut sum = vec![Lanes::default(); summands.first().map_or(0, Vec::len)];
        let mut rows = Vec::new();
        let (mut pull, mut waiting) = (0.0, Vec::new());
        for (rank, (&place, &sign)) in self.places.iter().zip(&signs).enumerate() {
            subtract_scaled(&mut sum, -sign, &summands[place]);
            pull += sign * working.pulls()[place] - lambda * weights[rank];
            if self.ends[rows.len()] == rank + 1 {
                let next = self.places.get(rank + 1).map_or(0.0, |&next| beta[next].abs());
                let (value, high) = (beta[place].abs() - next, f64::INFINITY);
                waiting.push(Variable {
                    place: rows.len(),
                    shift: 0.0,
                    value,
                    low: 0.0,
                    high,
                    pull,
                });
                let of_gram = working.gram().map(|_| self.running_sums(&sum, &signs));
                rows.push(of_gram.unwrap_or_else(|| sum.clone()));
            }
        }
        if working.gram().is_none() {
            let columns = std::mem::replace(&mut rows, vec![zeros(waiting.len()); waiting.len()]);
            gram::add_lower(&mut rows, &columns, watch)?;
            gram::mirror(&mut rows, 0);
        }
        let factor = &mut Factor::default();
        let mut set = ActiveSet { gram: &rows, factor, free: Vec::new(), held: Vec::new() };
        set.take_in(waiting, watch)?;
        set.descend(watch)?;
        let mut differences = vec![0.0; self.places.len()];
        for own in set.free.iter().chain(&set.held) {
            differences[self.ends[own.place] - 1] = own.value;
        }
        working.update(|beta| {
            let mut size = 0.0;
            for ((&place, sign), difference) in
                self.places.iter().zip(&signs).zip(differences).rev()
            {
                size += difference;
                beta[place] = sign * size;
            }
        });
        Ok(set.held.len())
    }

    /// The signed sum of `entries` up to the end of each cluster.
    fn running_sums(&self, entries: &[Lanes], signs: &[f64]) -> Vec<Lanes> {
        let (mut sums, mut total, mut start) = (zeros(self.ends.len()), 0.0, 0);
        for (sum, &end) in flat_mut(&mut sums).iter_mut().zip(&self.ends) {
            total += (start..end).map(|i| signs[i] * flat(entries)[self.places[i]]).sum::<f64>();
            (*sum, start) = (total, end);
        }
        sums
    }
}
