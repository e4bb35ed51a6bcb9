//! Penalised least squares and forward selection, as paths.
//!
//! Each point minimises `Σ wᵢ rᵢ² / (2 Σ wᵢ)` plus a [`Penalty`] of strength `α`. The penalty is
//! on the coefficients of columns scaled to a mean square of 1, after any centring. A convex fit
//! stops on a duality gap, and reports it.
//!
//! ```
//! use nalgebra::DMatrix;
//! use sparsebound_estimators::penalised::{Convergence, Data, Method, Penalty, Terms};
//!
//! let x = DMatrix::from_fn(50, 8, |i, j| ((i * i * (j + 1)) as f64).sin());
//! let noise = |i: usize| 0.1 * (i as f64).cos();
//! let y: Vec<f64> = (0..50).map(|i| 1.0 + 2.0 * x[(i, 2)] - x[(i, 5)] + noise(i)).collect();
//! let terms = Terms::single_columns(8);
//!
//! let path = Method::new(Penalty::LASSO).path(&Data::new(x.as_view(), &y, &terms), &|_| true)?;
//! assert_eq!(path.points[20].terms, [2, 5]);
//! assert!(path.points.iter().all(|point| point.status == Convergence::Converged));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The solvers work on the Gram matrix of a few promising columns, and screen the others in 16
//! bits. Among those few, an active-set method solves exactly for the non-zero coefficients, with
//! a Cholesky factor that it carries along the path. SLOPE adds proximal steps, and a ridge uses
//! one Krylov space for the whole path. MCP and SCAD now and then go back to a sparser
//! fit and return, and keep the lower of the two local minima. Threads never change a result.

mod basis;
mod design;
mod forward;
mod method;
mod result;
mod solver;
mod validation;

pub use method::{Grid, Method, Penalty, Proceed};
pub use result::{Convergence, Path, Point};
pub use sparsebound_core::{InvalidParameter, Level, Terms};
pub use validation::{FoldErrors, Validation};

pub use crate::regression::{Data, Intercept, RegressionError};
