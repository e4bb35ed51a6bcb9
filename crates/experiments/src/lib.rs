//! A Monte Carlo engine for sparse estimators, and [`checks`] of the theory against it.
//!
//! A [`MeansStudy`] or a [`RegressionStudy`] applies several estimators to the same draws, and
//! [`Study::run`] gives each one's risk and selection errors with their standard errors. It runs on
//! the caller's rayon pool, gives the same bits for any number of threads, and needs no more memory
//! for more replicates. Anything that implements [`Estimator`], a closure included, can take part.
//!
//! ```
//! use sparsebound_experiments::*;
//!
//! // A thousand signals among a million million values: only the nulls that matter are drawn.
//! let signal = Signal::constant(Sparsity::new(1_000_000_000_000, 1000)?, SignalStrength::new(7.0)?)?;
//! let study = MeansStudy::new(MeansModel::new(signal, NoiseLevel::UNIT)?, LossPower::SQUARED)?
//!     .with_rule(&Rule::BenjaminiHochberg(Level::new(0.1)?))?;
//! let fdr = study.run(1, 200)?[0].fdr;
//! assert!((fdr.mean() - 0.1).abs() < 4.5 * fdr.se());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod average;
mod best_subset;
mod blocks;
pub mod checks;
mod error;
mod estimator;
mod exact;
mod ledger;
mod means;
mod penalised;
pub mod planning;
mod regression;
mod score;
mod study;
mod tuning;

pub use average::Average;
pub use best_subset::{BestSubset, TunedSubset};
pub use blocks::{average, block_size, blocks, share_out};
pub use error::StudyError;
pub use estimator::{Estimator, Outcome};
pub use exact::Exact;
pub use ledger::{Ledger, Tally};
pub use means::{MeansStudy, Sampling};
pub use penalised::Penalised;
pub use regression::RegressionStudy;
pub use score::{Score, Summary, check_loss, check_resolution};
pub use sparsebound_core::{
    Cancel, Level, LossPower, NoiseLevel, PenaltyWeight, SignalStrength, Sparsity, Threshold,
};
pub use sparsebound_estimators::means::{Rule, SlopeWeights};
pub use sparsebound_estimators::penalised::{Grid, Method, Penalty};
pub use sparsebound_estimators::subset::{Criterion, Limits};
pub use sparsebound_models::{
    Design, MeansModel, MeansSample, Placement, RegressionModel, RegressionSample, Signal, Stream,
};
pub use study::Study;
pub use tuning::{Judge, Tuning};
