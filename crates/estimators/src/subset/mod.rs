//! Exact best-subset regression.
//!
//! A branch and bound on the dual of the perspective relaxation (Dong, Chen and Linderoth, 2015),
//! which charges for every column that a model takes. It finds the best model of each size, or the
//! best under a [`Criterion`], and proves it.
//!
//! ```
//! use nalgebra::DMatrix;
//! use sparsebound_estimators::subset::{Criterion, Intercept, Limits, Problem, Status, Terms};
//!
//! let x = DMatrix::from_fn(50, 8, |i, j| ((i * i * (j + 1)) as f64).sin());
//! let noise = |i: usize| 0.1 * (i as f64).cos();
//! let y: Vec<f64> = (0..50).map(|i| 1.0 + 2.0 * x[(i, 2)] - x[(i, 5)] + noise(i)).collect();
//!
//! let problem = Problem::new(x.as_view(), &y, &Terms::single_columns(8), Intercept::Fitted)?;
//! let best = &problem.best_by(Criterion::Bic, 8, &Limits::default())?.solutions[0];
//! assert_eq!((best.status, &best.model.terms[..]), (Status::Optimal, &[2, 5][..]));
//! assert!((problem.fit(&best.model.terms)?.coefficients[2] - 2.0).abs() < 0.05);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Searches run on the caller's rayon pool, and a proved model does not depend on the threads: of
//! models that tie, the one with the fewest terms and then the first in column order is returned.
//! Among those that fit as well as all the terms together, it is the first that one thread finds.

mod criterion;
mod limits;

mod outcome;
mod problem;
mod query;
mod reduced;
mod search;
mod setup;

pub use criterion::Criterion;
pub use limits::{Limits, Observer, Progress};
pub use outcome::{Fit, Model, Outcome, Solution};
pub use problem::Problem;
pub use query::{MAX_TOP, Query};
pub use setup::{MAX_ORDER, Setup};
pub use sparsebound_core::{Cancel, NoiseLevel, Terms};

pub use crate::regression::{Intercept, RegressionError, Status};
