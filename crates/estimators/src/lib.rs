//! Sparse estimators, for a vector of means and for regression.
//!
//! | Module | Model | Holds |
//! |---|---|---|
//! | [`means`] | `y = β + σZ` | Thresholds, top-`s`, the papers' rules, Benjamini-Hochberg, SLOPE |
//! | [`subset`] | `y = Xβ + σZ` | The best subset of each size or under a criterion, with a proof |
//! | [`penalised`] | `y = Xβ + σZ` | Paths of the Lasso, SLOPE, MCP, SCAD and forward selection |
//! | [`regression`] | | The data and the errors that those two share |
//!
//! When `X` is the identity the two models are one, so the three can be compared:
//! ```
//! use nalgebra::DMatrix;
//! use sparsebound_estimators::means::{NoiseLevel, PenaltyWeight, Rule};
//! use sparsebound_estimators::penalised::{Data, Grid, Method, Penalty};
//! use sparsebound_estimators::subset::{Criterion, Intercept, Limits, Problem, Status, Terms};
//!
//! let y = [0.3, -5.0, 0.9, -0.2, 4.0, 0.1, -0.7, 0.4];
//! let x = DMatrix::identity(8, 8);
//! let (sigma, gamma) = (NoiseLevel::UNIT, PenaltyWeight::DEFAULT);
//!
//! // Song and Cheng's (4.1), by sorting.
//! let estimate = Rule::Minimax { gamma, cap: Some(4) }.estimate(&y, sigma)?;
//! assert_eq!(estimate.support, [1, 4]);
//!
//! // The same by the exact search, which takes any design.
//! let problem = Problem::new(x.as_view(), &y, &Terms::single_columns(8), Intercept::Absent)?;
//! let criterion = Criterion::Minimax { sigma, gamma: gamma.get() };
//! let best = &problem.best_by(criterion, 4, &Limits::default())?.solutions[0];
//! assert_eq!((best.status, &best.model.terms), (Status::Optimal, &vec![1, 4]));
//!
//! // The Lasso makes the same picks, and shrinks them.
//! let terms = Terms::single_columns(8);
//! let data = Data { intercept: Intercept::Absent, ..Data::new(x.as_view(), &y, &terms) };
//! let (grid, standardize) = (Grid::Given(vec![2.0 / 8.0]), false);
//! let path = Method { grid, standardize, ..Method::new(Penalty::LASSO) }.path(&data, &|_| true)?;
//! assert_eq!(path.points[0].terms, [1, 4]);
//! assert!((path.points[0].coefficients[0].1 + 3.0).abs() < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod means;
pub mod penalised;
pub mod regression;
pub mod subset;
