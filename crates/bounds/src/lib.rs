//! Bounds, rates, thresholds and exact risks for estimating a sparse vector in Gaussian noise.
//!
//! ```
//! use sparsebound_bounds::{LossPower, NoiseLevel, SignalStrength, Sparsity};
//! use sparsebound_bounds::{best_lower, est7_sup_risk};
//!
//! // 1000 signals of size at least 5, among a million means.
//! let (sparsity, a) = (Sparsity::new(1_000_000, 1000)?, SignalStrength::new(5.0)?);
//! let (noise, q) = (NoiseLevel::UNIT, LossPower::SQUARED);
//! let unavoidable = best_lower(sparsity, a, noise, q)?.get();
//! let achieved = est7_sup_risk(sparsity, a, noise, q)?.get();
//! assert!(unavoidable < achieved && achieved < 3.0 * unavoidable);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each function states its formula, its source and its [`Kind`]: a finite-sample bound, an exact
//! value, or only a rate. Outside its hypotheses it returns a [`DomainError`]. Results that can
//! leave the range of `f64` are a [`Value`], which keeps their logarithm. [`Quantity`] evaluates
//! any of them by name, and [`Batch`] does so over arrays.
//!
//! # Notation
//!
//! The means model is `y = β + σZ` with `Z` standard normal in `p` dimensions, and regression is
//! `y = Xβ + σZ` with `n` rows. Logarithms are natural.
//!
//! | | |
//! |---|---|
//! | `Ω(s, a)` | The vectors with at most `s` non-zero entries, each at least `a` in size |
//! | risk, `R*` | `E Σ abs(β̂ⱼ − βⱼ)^q`; the least worst-case risk on `Ω(s, a)` of any estimator |
//! | budget `f` | A worst-case squared error on `Ω(s, 0)` of `s f σ²`, over `n` in regression |
//! | `Q`, `m_q`, `M(q, x)` | `P(Z > x)`, `E abs(Z)^q` and `E[abs(Z)^q; Z > x]` |
//! | `L`, `LL` | `ln(p/s − 1)` and `ln L` |
//! | FP, FN | The numbers of selected nulls and of missed signals |
//!
//! # Range
//!
//! `p` goes up to 2⁵³ and `q` up to 1000. `a/σ`, `t/σ` and `f` must lie between 1e-100 and 1e100,
//! or be zero where that has a meaning. The tests hold results to a relative 1e-10, in the
//! logarithm where the value underflows.
//!
//! # Sources
//!
//! - Ndaoud, *Interplay of minimax estimation and minimax support recovery under sparsity*.
//! - Song and Cheng, *Optimal false discovery control of minimax estimators*.

mod catalogue;
mod domain;
mod false_positives;
mod gaussian;
mod hard;
mod numeric;
mod rates;
mod risk_lower;
mod selection;
mod soft;
mod thresholds;
mod two_point;
mod value;

pub use catalogue::{Batch, EvaluationError, Inputs, Kind, Quantity, Scale};
pub use domain::DomainError;
pub use false_positives::{
    fp_lower, fp_lower_gauss, fwer_lower, fwer_lower_gauss, fwer_lower_sharp, sc_h,
};
pub use gaussian::{abs_moment, normal_isf, normal_sf, tail_lower, tail_moment, tail_upper};
pub use hard::{
    est7_sup_risk, est8_sup_risk, hard_risk, hard_sup_risk, hard_upper9, hard_worst_signal,
};
pub use rates::{Regime, phi, phi_ad, phi_o, regime};
pub use risk_lower::{oracle_risk, prop5_lower, thm3_lower, thm4_lower};
pub use selection::{expected_fn, expected_fp, fdr, fwer, psi, psi_design, psi_plus};
pub use soft::{soft_risk, soft_sup_risk};
pub use sparsebound_core::{
    InvalidCount, InvalidParameter, InvalidSparsity, Level, LossPower, NoiseLevel, PenaltyWeight,
    SignalStrength, Sparsity, Threshold,
};
pub use thresholds::{
    a_q, a_recovery, bh_threshold, eps_of_a, est7_threshold, l0_penalty, t_adaptive, t_of_a, t_star,
};
pub use two_point::{bayes_risk, best_lower, two_point_lower};
pub use value::Value;
