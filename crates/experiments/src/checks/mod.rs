//! The papers' results, each tested against simulation and exact formulas.
//!
//! An inequality with slack also holds for wrong code, so a [`Check`] has three parts:
//! 1. simulation equals an exact value, within [`TOLERANCE`] standard errors on both sides;
//! 2. the exact value satisfies the paper's claim;
//! 3. a control, which is a variant known to be wrong, is rejected.
//!
//! ```
//! use sparsebound_experiments::checks::{self, Settings};
//!
//! let check = checks::all().find(|check| check.id == "ndaoud-thm-3").ok_or("no such check")?;
//! let finding = check.run(&Settings { seed: 1, full: false, fault: None });
//! assert!(finding.passed() && finding.false_alarm() < 1e-4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each paper is a folder, with a `CHECKS` list that `all` names.
mod ndaoud;
mod song_cheng;

mod figure;
mod row;
mod setup;
mod trial;

pub use figure::{Axis, ERROR_BAR, Figure, Guide, Marks, Series};
pub use row::{Bound, Measured, Role, Row, TOLERANCE};
use setup::{Q2, SIGMA, means_study, regression_study, signals, silence, steps};
use trial::{Attempt, Trial};
pub use trial::{Fault, Settings};

/// Every check, in the order of the papers.
pub fn all() -> impl Iterator<Item = &'static Check> {
    [ndaoud::CHECKS, song_cheng::CHECKS].into_iter().flatten()
}

/// How much of a result numbers can test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It holds at every size, with all its constants known.
    Finite,
    /// It is a limit.
    Asymptotic,
    /// It holds up to a constant that the paper does not name.
    UpToConstant,
}

impl Kind {
    /// `F`, `A` or `C`.
    pub fn letter(self) -> char {
        match self {
            Self::Finite => 'F',
            Self::Asymptotic => 'A',
            Self::UpToConstant => 'C',
        }
    }

    /// What passing a check of this kind shows.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Finite => "finite-sample, all constants known: tested as stated",
            Self::Asymptotic => "asymptotic: only a trend is tested, not the limit",
            Self::UpToConstant => "up to an unnamed constant: only the measured ratio is pinned",
        }
    }
}

/// A test of one result.
#[derive(Debug)]
pub struct Check {
    /// A stable name, for scripts.
    pub id: &'static str,
    /// Where the result is stated.
    pub result: &'static str,
    /// How much of it can be tested.
    pub kind: Kind,
    /// What the check tests, in a sentence.
    pub statement: &'static str,
    body: fn(&mut Trial) -> Attempt,
}

/// What one run of a [`Check`] found.
#[derive(Debug)]
pub struct Finding {
    /// The check.
    pub check: &'static Check,
    /// Its claims and controls.
    pub rows: Vec<Row>,
    /// What it offers for plots.
    pub figures: Vec<Figure>,
    /// Why it stopped early, if it did.
    pub error: Option<String>,
}

impl Check {
    /// Runs the check on the caller's rayon pool. Its draws depend on its `id` and the seed, and
    /// not on which other checks are run.
    pub fn run(&'static self, settings: &Settings) -> Finding {
        let mut trial = Trial::new(self.id, settings);
        let error = (self.body)(&mut trial).err().map(|error| error.to_string());
        Finding { check: self, rows: trial.rows, figures: trial.figures, error }
    }
}

impl Finding {
    /// Whether the check ran to its end, its claims held and its controls were rejected.
    pub fn passed(&self) -> bool {
        self.error.is_none() && self.all_as_expected(Role::Claim) && self.control_rejected()
    }

    /// Whether there is a control, and every one was rejected.
    pub fn control_rejected(&self) -> bool {
        self.all_as_expected(Role::Control)
    }

    /// The chance that right code fails this check by bad luck: the sum of [`Row::false_alarm`].
    pub fn false_alarm(&self) -> f64 {
        self.rows.iter().map(Row::false_alarm).sum::<f64>().min(1.0)
    }

    fn all_as_expected(&self, role: Role) -> bool {
        let mut rows = self.rows.iter().filter(|row| row.role == role).peekable();
        rows.peek().is_some() && rows.all(Row::as_expected)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_needs_a_claim_a_control_and_no_error() {
        let passes = |body| {
            let check = Check { id: "", result: "", kind: Kind::Finite, statement: "", body };
            Box::leak(Box::new(check)).run(&Settings { seed: 0, full: false, fault: None }).passed()
        };
        fn claim(trial: &mut Trial) -> Attempt {
            trial.claim("", "").exact(1.0).at_most(2.0);
            Ok(())
        }
        fn control(trial: &mut Trial) -> Attempt {
            trial.control("", "").exact(3.0).at_most(2.0);
            Ok(())
        }
        assert!(passes(|trial| claim(trial).and(control(trial))));
        assert!(!passes(claim));
        assert!(!passes(control));
        assert!(!passes(|trial| claim(trial).and(control(trial)).and(Err("stopped".into()))));
    }
}
