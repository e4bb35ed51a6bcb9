//! The bounds and exact values that match each cell.

use rayon::prelude::*;
use sparsebound_bounds::{Value, best_lower, oracle_risk, thm3_lower};
use sparsebound_core::NoiseLevel;
use sparsebound_experiments::Exact;

use super::super::outline::{Entry, Outline};
use super::super::study::name_of;
use super::super::{Measure, Model, SimulateError};
use super::{Grid, axes};
use crate::generate::Design;

impl Grid<'_> {
    pub(in crate::simulate) fn add_theory(
        &self,
        outline: &mut Outline,
    ) -> Result<(), SimulateError> {
        outline.entries.par_iter_mut().try_for_each(|entry| {
            if self.is_cancelled() {
                return Err(SimulateError::Cancelled);
            }
            self.add_bounds(entry)?;
            let is_plain =
                entry.setting.model == Model::Means && entry.setting.decay.unwrap_or(0.0) == 0.0;
            if is_plain { self.add_exact(entry) } else { Ok(()) }
        })
    }

    fn add_bounds(&self, Entry { setting, .. }: &mut Entry) -> Result<(), SimulateError> {
        let ((sparsity, smallest, noise), q) = (self.sizes(setting)?, self.q);
        let (n, s) = (setting.n.unwrap_or(1) as f64, setting.s as f64);
        // An orthogonal design is the means model with this noise.
        let Ok(reduced) = NoiseLevel::new(noise.get() / n.sqrt()) else { return Ok(()) };
        let oracle = oracle_risk(sparsity, reduced, q);
        let is = |design: Design| setting.design == Some(name_of(design));
        let (lower, oracle) = match &self.given {
            Some(given) if setting.design.as_deref() == Some(axes::GIVEN) => {
                let lengths: Vec<f64> = given.x.column_iter().map(|column| column.norm()).collect();
                (thm3_lower(sparsity, noise, q, &lengths).ok(), None)
            }
            _ if is(Design::Orthogonal) && setting.snr.is_some() => (Some(oracle), Some(oracle)),
            _ if is(Design::Orthogonal) || setting.model == Model::Means => {
                (best_lower(sparsity, smallest, reduced, q).ok(), Some(oracle))
            }
            // Ndaoud's Theorem 3 holds for each X, and a column's mean squared length is n. The
            // oracle's risk is the trace of the mean of an inverse Wishart matrix.
            _ => {
                let is_known = is(Design::Independent) && q.get() == 2.0 && n > s + 1.0;
                (Some(oracle), is_known.then(|| oracle * (n / (n - s - 1.0))))
            }
        };
        let finite = |value: Value| Some(value.get()).filter(|value| value.is_finite());
        (setting.lower_bound, setting.oracle_risk) =
            (lower.and_then(finite), oracle.and_then(finite));
        Ok(())
    }

    fn add_exact(&self, Entry { setting, cells, .. }: &mut Entry) -> Result<(), SimulateError> {
        let (sparsity, a, noise) = self.sizes(setting)?;
        for (variant, cell) in self.field(setting).variants.iter().zip(cells) {
            let exact = Exact::new(&self.means_rule(setting, variant)?, sparsity, a, noise, self.q);
            let exact = exact.map_err(|error| self.unsuited(setting, variant, error))?;
            let values = [
                (Measure::Risk, exact.risk),
                (Measure::Picks, exact.fp.zip(exact.tp).map(|(fp, tp)| fp + tp)),
                (Measure::Fp, exact.fp),
                (Measure::Tp, exact.tp),
                (Measure::Fdr, exact.fdr),
                (Measure::Fwer, exact.fwer),
                (Measure::Hamming, exact.hamming),
                (Measure::ExactRecovery, exact.exact_recovery),
            ];
            cell.exact =
                values.into_iter().filter_map(|(measure, value)| Some((measure, value?))).collect();
            cell.worst_risk = exact.worst_risk;
        }
        Ok(())
    }
}
