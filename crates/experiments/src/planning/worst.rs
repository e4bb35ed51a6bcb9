//! The signal with the highest FDR, and the setting that holds a target even there.

use sparsebound_core::{Level, Sparsity};
use sparsebound_estimators::means::Rule;

use super::case::SIGNALS;
use super::ladder::Ladder;
use super::{Case, Dial, Figure, Planner, PlanningError, Result};

/// The most times that the setting is tightened for a worse case than the last.
const MOST_ROUNDS: usize = 12;

/// A setting that holds an FDR in the worst case found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Worst {
    /// The value of the rule's [`Dial`].
    pub setting: Figure,
    /// The case with the highest FDR there.
    pub case: Case,
    /// Whether its signals are so strong that their size no longer matters.
    pub strong: bool,
    /// That FDR.
    pub fdr: Figure,
}

impl Planner {
    /// As [`setting_for`](Self::setting_for), in the worst of these cases: pure noise, or up to
    /// `s` signals of any one size. The worst is found by a search, and is not proved.
    ///
    /// # Errors
    /// As for [`setting_for`](Self::setting_for).
    pub fn worst_setting_for(&self, fdr: Level, rule: &Rule, sparsity: Sparsity) -> Result<Worst> {
        let mut rule = rule.clone();
        let mut case = self.worst_case(&rule, sparsity)?;
        let mut rounds = 1..;
        loop {
            let setting = self.setting_for(fdr, &rule, case)?;
            rule = Dial::turn(&rule, setting.value)?;
            let rival = self.worst_case(&rule, sparsity)?;
            let held = self.selection(&rule, case)?.fdr;
            let risked = if rival == case { held } else { self.selection(&rule, rival)?.fdr };
            if risked.value <= fdr.get() * (1.0 + 1e-6) + 0.5 * risked.se().unwrap_or(0.0) {
                let strong = case.a() == *SIGNALS.end();
                return Ok(Worst { setting, case, strong, fdr: held });
            } else if rounds.next() == Some(MOST_ROUNDS) {
                return Err(PlanningError::NoSetting(risked));
            }
            case = rival;
        }
    }

    fn worst_case(&self, rule: &Rule, sparsity: Sparsity) -> Result<Case> {
        let (p, s) = (sparsity.p(), sparsity.s());
        let noise = Case::new(sparsity, 0.0)?;
        // Signals only dilute the false picks of a fixed threshold, and those of the step-up test.
        let ladder = Ladder::new(rule, p)?.filter(|ladder| !ladder.last_crossing && s > 0);
        let Some(ladder) = ladder else { return Ok(noise) };

        // Signals that fill the cap leave no room for a false pick.
        let most = s.min(ladder.cap.saturating_sub(1));
        let odds = |count: u64| ((count as f64 + 0.5) / ((p - count) as f64 - 0.5)).ln();
        let rough = self.rough();
        let worst_count = |a: f64| {
            rough.peak(rule, |share| {
                let odds = (odds(0) + share * (odds(most) - odds(0))).exp();
                let count =
                    if share < 1.0 { (p as f64 * (odds / (1.0 + odds))) as u64 } else { most };
                Case::new(Sparsity::new(p, count.min(most))?, a)
            })
        };
        let highest = ladder.rung(0.0, 1.0);
        let worst_size =
            |sparsity| rough.peak(rule, |share| Case::new(sparsity, share * (highest + 4.0)));
        let mut cases = vec![worst_count(*SIGNALS.end())?, noise, worst_size(sparsity)?];
        if ladder.frees {
            // Strong signals lower no price here, so the number and the size matter together.
            let mut case = Case::new(sparsity, (highest - 1.0).max(1.0))?;
            for _ in 0..2 {
                case = worst_size(worst_count(case.a())?.sparsity)?;
            }
            cases.push(case);
        }

        let mut worst = (f64::NEG_INFINITY, noise);
        for case in cases {
            let fdr = self.selection(rule, case)?.fdr;
            // Of cases that cannot be told apart, the first is the simplest to state.
            if fdr.value * (1.0 - 1e-6) - 0.5 * fdr.se().unwrap_or(0.0) > worst.0 {
                worst = (fdr.value, case);
            }
        }
        Ok(worst.1)
    }

    /// The case with the highest FDR along a path from 0 to 1: a grid, then finer steps at its best.
    fn peak(&self, rule: &Rule, path: impl Fn(f64) -> Result<Case>) -> Result<Case> {
        const STEPS: u32 = 10;
        let mut tried: Vec<Case> = Vec::new();
        let mut best = (f64::NEG_INFINITY, 1.0);
        let mut visit = |share: f64, best: &mut (f64, f64)| -> Result<()> {
            let case = path(share)?;
            if !tried.contains(&case) {
                tried.push(case);
                let fdr = self.selection(rule, case)?.fdr.value;
                if fdr > best.0 {
                    *best = (fdr, share);
                }
            }
            Ok(())
        };
        for step in (0..=STEPS).rev() {
            visit(f64::from(step) / f64::from(STEPS), &mut best)?;
        }
        for halvings in 1..=7 {
            let (centre, step) = (best.1, 0.5_f64.powi(halvings) / f64::from(STEPS));
            for share in [centre - step, centre + step] {
                visit(share.clamp(0.0, 1.0), &mut best)?;
            }
        }
        path(best.1)
    }
}
