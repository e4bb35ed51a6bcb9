//! What to fit.

use sparsebound_core::{InvalidParameter, Level, require};

use super::design::Design;
use super::result::Path;
use super::{forward, solver};
use crate::means::{mcp_concavity, scad_concavity};
use crate::regression::{Data, RegressionError, Status};

/// The most values of `α`, or steps, in a path.
const MAX_POINTS: usize = 100_000;

/// So few columns cost next to nothing, and are all taken in from the start.
pub(super) const FEW_COLUMNS: usize = 32;

/// Is asked often, on any thread, whether to go on. It is told how many points the path has.
pub type Proceed<'a> = &'a (dyn Fn(usize) -> bool + Sync);

/// What is added to half the mean squared residual, for coefficients `b`.
#[derive(Clone, Debug, PartialEq)]
pub enum Penalty {
    /// `α (r ‖b‖₁ + (1 − r) ‖b‖²/2)`: the Lasso, the elastic net or ridge regression.
    Lasso {
        /// `r`, from 0 to 1.
        l1_ratio: f64,
    },
    /// The Lasso, moved towards least squares on the columns that it keeps. There is a point for
    /// each `α` and each blend.
    Relaxed {
        /// The Lasso's shares in the result, from 0 to 1; glmnet's `gamma`.
        blends: Vec<f64>,
    },
    /// `α Σ wᵢ |b|₍ᵢ₎`, from the largest coefficient down, with `wᵢ = Q⁻¹(q i / 2p)`.
    Slope {
        /// `q`.
        level: Level,
    },
    /// The same with any weights.
    SlopeWith {
        /// One for each penalised column, in falling order. The first is positive, none negative.
        weights: Vec<f64>,
    },
    /// The minimax concave penalty, whose slope falls from `α` at zero to 0 at `γ α`.
    Mcp {
        /// `γ`, above 1.
        concavity: f64,
    },
    /// The smoothly clipped absolute deviation, whose slope is `α` up to `α`, and 0 from `γ α`.
    Scad {
        /// `γ`, above 2.
        concavity: f64,
    },
    /// No penalty, but least squares on terms added one by one, each lowering the RSS most.
    Forward,
}

impl Penalty {
    /// The plain Lasso.
    pub const LASSO: Self = Self::Lasso { l1_ratio: 1.0 };
    /// The usual blends of the relaxed Lasso.
    pub const BLENDS: [f64; 5] = [1.0, 0.75, 0.5, 0.25, 0.0];
    /// The usual level of SLOPE.
    pub const SLOPE_LEVEL: f64 = 0.1;
    /// The usual concavity of MCP.
    pub const MCP_CONCAVITY: f64 = 3.0;
    /// The usual concavity of SCAD.
    pub const SCAD_CONCAVITY: f64 = 3.7;

    pub(super) fn is_convex(&self) -> bool {
        !matches!(self, Self::Mcp { .. } | Self::Scad { .. })
    }

    fn check(&self) -> Result<(), InvalidParameter> {
        let share = |name, value| require((0.0..=1.0).contains(&value), name, "from 0 to 1", value);
        match self {
            Self::Lasso { l1_ratio } => share("the L1 ratio", *l1_ratio),
            Self::Relaxed { blends } => {
                let count = blends.len() as f64;
                require((1.0..=101.0).contains(&count), "the number of blends", "1 to 101", count)?;
                blends.iter().try_for_each(|&blend| share("a blend", blend))
            }
            Self::SlopeWith { weights } => {
                let first = weights.first().copied().unwrap_or(0.0);
                let is_in_range = (1e-100..=1e100).contains(&first);
                require(is_in_range, "SLOPE's first weight", "from 1e-100 to 1e100", first)?;
                weights.windows(2).try_for_each(|pair| {
                    let is_valid = (0.0..=pair[0]).contains(&pair[1]);
                    require(is_valid, "a weight of SLOPE", "from 0 to the one before", pair[1])
                })
            }
            Self::Mcp { concavity } => mcp_concavity(*concavity).map(drop),
            Self::Scad { concavity } => scad_concavity(*concavity).map(drop),
            Self::Slope { .. } | Self::Forward => Ok(()),
        }
    }
}

/// The points of a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Grid {
    /// Values of `α` in geometric steps, down from the least at which nothing is kept. For forward
    /// selection, the steps from 0 on, for as long as a term can be added.
    Spaced {
        /// How many, by default 100.
        points: usize,
        /// The last `α` over the first. By default 1e-4, or 1e-2 unless the rows outnumber the
        /// columns; with a ridge, less if that is needed to make the ridge as faint.
        min_ratio: Option<f64>,
    },
    /// Positive values of `α`, in falling order. MCP and SCAD walk down to the first unseen, since
    /// their local minimum depends on the way there.
    Given(Vec<f64>),
}

impl Default for Grid {
    fn default() -> Self {
        Self::Spaced { points: 100, min_ratio: None }
    }
}

impl Grid {
    /// The number of values of `α`, or the most steps.
    pub fn points(&self) -> usize {
        match self {
            Self::Spaced { points, .. } => *points,
            Self::Given(alphas) => alphas.len(),
        }
    }

    fn check(&self) -> Result<(), InvalidParameter> {
        let is_in_range = (1..=MAX_POINTS).contains(&self.points());
        require(is_in_range, "the number of points", "from 1 to 100000", self.points() as f64)?;
        match *self {
            Self::Spaced { min_ratio: None, .. } => Ok(()),
            Self::Spaced { min_ratio: Some(ratio), .. } => {
                let is_valid = (1e-100..1.0).contains(&ratio);
                require(is_valid, "the least ratio of alphas", "from 1e-100 to below 1", ratio)
            }
            Self::Given(ref alphas) => {
                let mut before = f64::INFINITY;
                alphas.iter().try_for_each(|&alpha| {
                    require(
                        alpha.is_finite() && alpha > 0.0,
                        "alpha",
                        "finite and positive",
                        alpha,
                    )?;
                    let falls = alpha <= std::mem::replace(&mut before, alpha);
                    require(falls, "each alpha", "at most the one before", alpha)
                })
            }
        }
    }
}

/// A penalty, and how to fit it.
#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    /// What to minimise.
    pub penalty: Penalty,
    /// Where.
    pub grid: Grid,
    /// Whether the columns are scaled before they are penalised, as they are by default.
    pub standardize: bool,
    /// The duality gap to reach, as a share of the objective; by default 1e-8. For MCP and SCAD,
    /// the largest slope left in any one coefficient, as a share of `α`.
    pub gap: f64,
    /// The path ends before the first point with more terms than this.
    pub max_size: Option<usize>,
}

impl Method {
    /// The penalty with every default.
    pub fn new(penalty: Penalty) -> Self {
        Self { penalty, grid: Grid::default(), standardize: true, gap: 1e-8, max_size: None }
    }

    /// Checks what can be checked without data.
    ///
    /// # Errors
    /// If a parameter is out of range, or forward selection is given values of `α`.
    pub fn check(&self) -> Result<(), RegressionError> {
        self.penalty.check()?;
        self.grid.check()?;
        if let (Penalty::Forward, Grid::Given(alphas)) = (&self.penalty, &self.grid) {
            require(false, "alpha", "left out of forward selection", alphas[0])?;
        }
        let is_valid = self.gap > 0.0 && self.gap < 1.0;
        Ok(require(is_valid, "the gap", "above 0 and below 1", self.gap)?)
    }

    /// About the memory that a [`path`](Self::path) holds beside its data and its points, in bytes.
    /// A path that is capped, or has a few chosen values of `α`, is taken to stay sparse.
    pub fn bytes_held(&self, rows: usize, columns: usize) -> f64 {
        const BYTES_FOR_A_COLUMN: f64 = 256.0;
        const BYTES_FOR_A_ROW: f64 = 96.0;
        let (n, p) = (rows as f64, columns as f64);
        let is_ridge = self.penalty == Penalty::Lasso { l1_ratio: 0.0 };
        let falls_far = matches!(self.grid, Grid::Spaced { points: 2.., min_ratio: None });
        let is_dense = is_ridge || self.is_long() || (falls_far && self.max_size.is_none());
        let order = if is_dense { n.min(p) } else { 0.0 };
        let numbers = match self.penalty {
            Penalty::Forward => n * order.min(self.grid.points() as f64),
            // The Gram matrix, and its triangular factor.
            _ if columns <= rows && (is_ridge || self.is_long() || columns <= FEW_COLUMNS) => {
                1.5 * order * order
            }
            // Also copies of up to half of the columns, and all of them in 16 bits.
            _ if columns <= rows => 1.5 * order * order + n * order / 2.0 + n * p / 4.0,
            // Also copies of the columns in the fit, a ridge's directions, and all the columns in 16 bits.
            _ => 1.5 * order * order + n * if is_ridge { 2.0 * p } else { order } + n * p / 4.0,
        };
        8.0 * numbers + BYTES_FOR_A_COLUMN * p + BYTES_FOR_A_ROW * n
    }

    /// Whether the path can be expected to take in as many columns as it can.
    pub(super) fn is_long(&self) -> bool {
        self.grid.points() >= 20 && self.max_size.is_none()
    }

    /// Fits every point of the grid, on the caller's rayon pool, or until `proceed` says no.
    ///
    /// # Errors
    /// As for [`check`](Self::check), and if the shapes disagree, a value is not finite, the
    /// response is constant, the unpenalised terms are dependent, or a scale is out of range.
    pub fn path(&self, data: &Data, proceed: Proceed) -> Result<Path, RegressionError> {
        self.check()?;
        self.trace(data, Design::check, proceed)
    }

    /// The path, if the design passes `check`.
    pub(super) fn trace<'a>(
        &self,
        data: &Data<'a, '_>,
        check: impl Fn(&Design<'a>) -> Result<(), RegressionError>,
        proceed: Proceed,
    ) -> Result<Path, RegressionError> {
        let mut path = Path { rows: data.rows(), ..Path::default() };
        let is_forward = self.penalty == Penalty::Forward;
        let factorise =
            is_forward && forward::gains_from_factor(data.x.ncols(), self.grid.points());
        let standardize = self.standardize || is_forward;
        let traced = Design::new(data, standardize, factorise, &|| go_on(proceed, 0));
        let traced = traced.and_then(|design| {
            check(&design)?;
            path.total_sum_of_squares = design.total_sum_of_squares();
            (path.unusable_columns, path.scales) = (design.unusable_columns(), design.spreads());
            let trace = if is_forward { forward::trace } else { solver::trace };
            trace(self, &design, &mut path.points, proceed)
        });
        match traced {
            Err(RegressionError::Stopped(_)) => Ok(Path { stopped: true, ..path }),
            other => other.map(|()| path),
        }
    }

    /// Whether a point of so many terms is within `max_size`.
    pub(super) fn admits(&self, size: usize) -> bool {
        self.max_size.is_none_or(|most| size <= most)
    }
}

/// What long work asks now and then. Its error unwinds the work, and becomes [`Path::stopped`].
pub(super) type Watch<'a> = &'a (dyn Fn() -> Result<(), RegressionError> + Sync);

pub(super) fn go_on(proceed: Proceed, points: usize) -> Result<(), RegressionError> {
    proceed(points).then_some(()).ok_or(RegressionError::Stopped(Status::Interrupted))
}
