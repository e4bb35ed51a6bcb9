//! What the user may ask of a penalised fit.

use std::fmt;

use serde::Serialize;
use sparsebound_core::Level;
use sparsebound_estimators::penalised::{self, Grid, Method};

use super::FitError;
use crate::regression::check_effort;

/// How to fit. Whatever is `None` or empty takes its default, and an option that does not apply to
/// the penalty is an error.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The penalty, by default the Lasso's.
    pub penalty: Penalty,
    /// The Lasso's share of an elastic net: 1 by default, and 0 for a ridge.
    pub l1_ratio: Option<f64>,
    /// The level `q` of SLOPE's weights, by default 0.1.
    pub level: Option<f64>,
    /// The concavity `γ`, by default 3 for MCP and 3.7 for SCAD.
    pub concavity: Option<f64>,
    /// The Lasso's share of a relaxed fit, the rest being least squares on its columns. By default
    /// it is 0, and cross-validation tries 1, 0.75, 0.5, 0.25 and 0.
    pub blend: Vec<f64>,
    /// The weights of the penalty, in any order. A single one is the selected fit.
    pub alpha: Vec<f64>,
    /// Without `alpha`, how many to try, by default 100.
    pub points: Option<usize>,
    /// Without `alpha`, the last over the first: by default 1e-4, or 0.01 unless there are more
    /// rows than columns. With a ridge the path may go further.
    pub min_ratio: Option<f64>,
    /// Select the step of forward selection that has this many terms.
    pub size: Option<usize>,
    /// End the path before its first fit with more terms than this.
    pub max_size: Option<usize>,
    /// Whether the penalty acts on columns scaled to variance 1, as it does by default.
    pub standardize: bool,
    /// The duality gap, over the objective, at which a fit has converged; by default 1e-8.
    pub gap: Option<f64>,
    /// Seconds for the whole computation. By default there is no limit.
    pub time_limit: Option<f64>,
    /// Cross-validate the path with this many folds. A data set's own folds act in the same way.
    pub folds: Option<usize>,
    /// Select the first fit whose cross-validated error is within a standard error of the lowest.
    pub one_se: bool,
    /// Select a fit even if nothing says which, by cross-validation. Test data and an assessment
    /// imply this.
    pub needs_model: bool,
    /// Repeat the whole selection on this many responses drawn from the selected fit.
    pub assess: Option<usize>,
    /// The seed of the folds and of the assessment.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            penalty: Penalty::default(),
            l1_ratio: None,
            level: None,
            concavity: None,
            blend: Vec::new(),
            alpha: Vec::new(),
            points: None,
            min_ratio: None,
            size: None,
            max_size: None,
            standardize: true,
            gap: None,
            time_limit: None,
            folds: None,
            one_se: false,
            needs_model: false,
            assess: None,
            seed: 0,
        }
    }
}

/// What keeps a fit sparse. The [module](super) gives the formulas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Penalty {
    /// The Lasso, or with an l1 ratio the elastic net.
    #[default]
    Lasso,
    /// Least squares on the Lasso's columns, or a blend of the two fits.
    Relaxed,
    /// The sorted L1 norm, with the weights of Benjamini and Hochberg.
    Slope,
    /// The minimax concave penalty.
    Mcp,
    /// The smoothly clipped absolute deviation.
    Scad,
    /// Forward selection: least squares, adding the best term at each step.
    Forward,
}

impl Penalty {
    fn name(self) -> &'static str {
        match self {
            Self::Lasso => "the Lasso",
            Self::Relaxed => "the relaxed Lasso",
            Self::Slope => "SLOPE",
            Self::Mcp => "MCP",
            Self::Scad => "SCAD",
            Self::Forward => "forward selection",
        }
    }
}

impl fmt::Display for Penalty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What picks one fit from the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// It has the one alpha that was given.
    Alpha,
    /// It has the size that was given.
    Size,
    /// It has the lowest cross-validated error.
    Cv,
    /// It is the first within a standard error of that.
    OneSe,
}

impl Options {
    /// Checks what can be checked without data, so that a long file is not read in vain.
    ///
    /// # Errors
    /// If an option is outside its range, or does not apply.
    pub fn check(&self) -> Result<(), FitError> {
        check_effort(self.time_limit, self.assess)?;
        self.check_applies()?;
        if let (Some(size), Some(max_size)) = (self.size, self.max_size)
            && size > max_size
        {
            return Err(FitError::SizeAboveMaximum { size, max_size });
        }
        Ok(self.method(0, false)?.check()?)
    }

    /// Whether they ask for one path of the usual length and accuracy, with no folds and no
    /// repeats. Test data, or a data set's own folds, may still add some.
    /// ```
    /// # use sparsebound::fit::Options;
    /// assert!(Options::default().is_one_short_path());
    /// assert!(!Options { one_se: true, ..Options::default() }.is_one_short_path());
    /// ```
    pub fn is_one_short_path(&self) -> bool {
        let is_long = self.alpha.len().max(self.points.unwrap_or(0)) > 100
            || self.blend.len() > 1
            || self.gap.is_some();
        let tunes = self.choice(self.needs_model).is_some_and(Choice::needs_folds);
        !is_long && !tunes && self.folds.is_none() && self.assess.is_none()
    }

    fn check_applies(&self) -> Result<(), FitError> {
        use Penalty::{Forward, Lasso, Mcp, Relaxed, Scad, Slope};
        let (penalty, has_alphas) = (self.penalty, !self.alpha.is_empty());
        let spacing = [
            ("a number of points", self.points.is_some()),
            ("a least ratio of alphas", self.min_ratio.is_some()),
        ];
        let (name, choice) = (penalty.name(), self.given_choice());
        let shrinking = [
            ("alpha", has_alphas),
            ("a gap", self.gap.is_some()),
            ("not standardizing", !self.standardize),
        ];
        let rules: [(&[_], _, _); 10] = [
            (&[("an l1 ratio", self.l1_ratio.is_some())], name, penalty == Lasso),
            (&[("a level", self.level.is_some())], name, penalty == Slope),
            (&[("a concavity", self.concavity.is_some())], name, matches!(penalty, Mcp | Scad)),
            (&[("a blend", !self.blend.is_empty())], name, penalty == Relaxed),
            (&[("a size", self.size.is_some())], name, penalty == Forward),
            (&shrinking, name, penalty != Forward),
            (&spacing, name, penalty != Forward),
            (&spacing, "alphas that are given", !has_alphas),
            (&[("a maximum size", self.max_size.is_some())], "one alpha", self.alpha.len() != 1),
            (&[("the one-standard-error rule", self.one_se)], "one given fit", choice.is_none()),
        ];
        for (options, to, applies) in rules {
            if let Some(&(option, _)) = options.iter().find(|&&(_, given)| given && !applies) {
                return Err(FitError::DoesNotApply { option, to });
            }
        }
        Ok(())
    }

    /// What picks the fit. If no option does, cross-validation does when one `is_needed`.
    pub(super) fn choice(&self, is_needed: bool) -> Option<Choice> {
        let by_folds =
            if self.one_se { Some(Choice::OneSe) } else { is_needed.then_some(Choice::Cv) };
        self.given_choice().or(by_folds)
    }

    /// The choice, if the options name one fit.
    fn given_choice(&self) -> Option<Choice> {
        let is_one = falling(&self.alpha).len() == 1 && falling(&self.blend).len() <= 1;
        self.size.map(|_| Choice::Size).or(is_one.then_some(Choice::Alpha))
    }

    /// The method for data with room for this many terms. It `tunes` if folds choose the fit.
    pub(crate) fn method(&self, terms: usize, tunes: bool) -> Result<Method, FitError> {
        use penalised::Penalty as Kind;
        let concavity = |default| self.concavity.unwrap_or(default);
        let mut method = Method::new(match self.penalty {
            Penalty::Lasso => {
                self.l1_ratio.map_or(Kind::LASSO, |l1_ratio| Kind::Lasso { l1_ratio })
            }
            Penalty::Relaxed => Kind::Relaxed {
                blends: match self.blend[..] {
                    [] if tunes => Kind::BLENDS.to_vec(),
                    [] => vec![0.0],
                    _ => falling(&self.blend),
                },
            },
            Penalty::Slope => {
                Kind::Slope { level: Level::new(self.level.unwrap_or(Kind::SLOPE_LEVEL))? }
            }
            Penalty::Mcp => Kind::Mcp { concavity: concavity(Kind::MCP_CONCAVITY) },
            Penalty::Scad => Kind::Scad { concavity: concavity(Kind::SCAD_CONCAVITY) },
            Penalty::Forward => Kind::Forward,
        });
        method.standardize = self.standardize;
        method.gap = self.gap.unwrap_or(method.gap);
        method.max_size = self.max_size.or(self.size);
        if !self.alpha.is_empty() {
            method.grid = Grid::Given(falling(&self.alpha));
        } else if let Grid::Spaced { points, min_ratio } = &mut method.grid {
            let steps = method.max_size.filter(|_| self.penalty == Penalty::Forward);
            *points = steps.map(|steps| steps.min(terms) + 1).or(self.points).unwrap_or(*points);
            *min_ratio = self.min_ratio;
        }
        Ok(method)
    }
}

/// The distinct values, from the largest.
fn falling(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_by(|a, b| b.total_cmp(a));
    values.dedup();
    values
}
