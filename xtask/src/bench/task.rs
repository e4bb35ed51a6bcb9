//! The problems that the peers solve.

use sparsebound_estimators::penalised::{Method, Penalty};
use sparsebound_estimators::subset::{
    Criterion, Limits, NoiseLevel, Problem, Query, RegressionError, Setup, Status,
};

use super::instance::Instance;
use super::penalised;

/// The peers' `RSS/2 + 0.01 k + 0.04 ‖β‖²`, for a response of length 1, is half of ours with these.
const RIDGE: f64 = 0.08;
const CHARGE: f64 = 0.02;
const RIDGE_GAP: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Task {
    /// The best model under BIC.
    Bic,
    /// The best under Song and Cheng's (4.1), with sigma 1 and gamma 2.1.
    Minimax,
    /// The best of sizes 1 to 20.
    Path,
    /// The best of every size.
    All,
    /// The best under a ridge and a charge for each term.
    L0l2,
    /// The best of one size under a ridge.
    Kridge,
    /// The Lasso at 100 values of alpha, down to 1% of the largest.
    LassoPath,
    /// The same for MCP.
    McpPath,
    /// The same for SLOPE.
    SlopePath,
    /// The default path of ridge regression.
    RidgePath,
    /// One fit of SLOPE.
    Slope,
    /// Benjamini-Hochberg's decisions on z-scores, at 0.1.
    Bh,
    /// The same, with every adjusted p-value.
    BhAdjusted,
    /// Song and Cheng's (4.1) on a vector, with sigma 1.
    L0Means,
    /// The same with sigma estimated, which is the default of denoise.
    Denoise,
    /// SLOPE on a vector, with sigma 1.
    SlopeProx,
}

pub(super) struct Answer {
    /// That of the last model.
    pub(super) size: usize,
    /// The first that is not optimal, if any.
    pub(super) status: Status,
    pub(super) nodes: u64,
    /// Each model's size and RSS.
    pub(super) rss: Vec<(usize, f64)>,
    /// What the task minimises, on the peers' scale, and the difference in it that counts.
    pub(super) objective: Option<(f64, f64)>,
}

impl Task {
    pub(super) fn is_on_vector(self) -> bool {
        matches!(
            self,
            Self::Bh | Self::BhAdjusted | Self::L0Means | Self::Denoise | Self::SlopeProx
        )
    }

    /// The task that its peers' times are filed under.
    pub(super) fn of_peers(self) -> Self {
        match self {
            Self::BhAdjusted => Self::Bh,
            Self::Denoise => Self::L0Means,
            _ => self,
        }
    }

    pub(super) fn solve(
        self,
        instance: &Instance,
        max_size: Option<usize>,
        limits: Limits,
    ) -> Result<Answer, RegressionError> {
        let method = match self {
            Self::LassoPath => penalised::path(Penalty::LASSO),
            Self::McpPath => penalised::path(Penalty::Mcp { concavity: Penalty::MCP_CONCAVITY }),
            Self::SlopePath => penalised::path(penalised::sorted_norm()?),
            Self::RidgePath => Method::new(Penalty::Lasso { l1_ratio: 0.0 }),
            Self::Slope => penalised::slope(instance)?,
            _ => return self.search(instance, max_size, limits),
        };
        penalised::solve(&method, instance, &limits)
    }

    fn search(
        self,
        instance: &Instance,
        max_size: Option<usize>,
        limits: Limits,
    ) -> Result<Answer, RegressionError> {
        let (ridge, gap) =
            if matches!(self, Self::L0l2 | Self::Kridge) { (RIDGE, RIDGE_GAP) } else { (0.0, 0.0) };
        let (setup, limits) = (Setup { ridge, ..Setup::default() }, Limits { gap, ..limits });
        let problem =
            Problem::with(instance.x.as_view(), &instance.y, &instance.terms, &setup, &limits)?;
        let (total, n) = (problem.total_sum_of_squares(), problem.rows() as f64);
        let most = |default: usize| max_size.unwrap_or(default).min(problem.largest_size());
        let query = match self {
            Self::Bic => Query::best_by(Criterion::Bic, most(usize::MAX)),
            Self::Minimax => Query::best_by(
                Criterion::Minimax { sigma: NoiseLevel::UNIT, gamma: 2.1 },
                most(usize::MAX),
            ),
            Self::Path => Query::best_of_each_size(1..=most(20)),
            Self::L0l2 => {
                Query::best_by(Criterion::L0 { per_term: CHARGE * total }, most(usize::MAX))
            }
            Self::Kridge => Query::best_of_each_size(most(10)..=most(10)),
            _ => Query::best_of_each_size(1..=most(usize::MAX)),
        };
        let outcome = problem.search(&query, &limits)?;
        let rss: Vec<_> =
            outcome.solutions.iter().map(|s| (s.model.terms.len(), s.model.rss)).collect();
        let (size, last) = rss[rss.len() - 1];
        let objective = match self {
            Self::Bic => Some((n * (last / n).ln() + size as f64 * n.ln(), 1e-7 * n)),
            Self::L0l2 => Some(((last / total + CHARGE * size as f64) / 2.0, RIDGE_GAP)),
            Self::Kridge => Some((last / total / 2.0, RIDGE_GAP)),
            _ => None,
        };
        let mut statuses = outcome.solutions.iter().map(|solution| solution.status);
        let status = statuses.find(|&status| status != Status::Optimal).unwrap_or(Status::Optimal);
        Ok(Answer { size, status, nodes: outcome.nodes, rss, objective })
    }
}
