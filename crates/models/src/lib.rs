//! Seeded draws from the two sparse Gaussian models.
//!
//! ```text
//! means model   y = β + σZ      β and Z have p entries
//! regression    y = Xβ + σZ     X has n rows
//! ```
//! A [`Signal`] says how `β` is drawn and a [`Design`] how `X` is. Each replicate has its own
//! [`stream`] of random numbers, so a simulation does not depend on how it is shared among threads.
//! [`TailSample`] draws the largest values of the means model alone, for `p` up to 2⁵³.
//!
//! ```
//! use sparsebound_models::{
//!     Design, NoiseLevel, Placement, RegressionModel, Signal, SignalStrength, Sparsity, stream,
//! };
//!
//! let signal = Signal::constant(Sparsity::new(60, 8)?, SignalStrength::new(0.2)?)?
//!     .with_random_signs()
//!     .placed(Placement::Random);
//! let model = RegressionModel::new(Design::ar1(300, 60, 0.5)?, signal, NoiseLevel::UNIT)?;
//! let sample = model.draw(&mut stream(1, 0))?;
//! assert_eq!(sample.x.shape(), (300, 60));
//! assert_eq!(sample.truth.support().len(), 8);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binomial;
mod design;
mod error;
mod means;
mod nulls;
mod regression;
mod signal;
mod stream;
mod tail;

pub use binomial::{binomial, rising_exponentials};
pub use design::Design;
pub use error::ModelError;
pub use means::{MeansModel, MeansSample};
pub use regression::{RegressionModel, RegressionSample};
pub use signal::{Placement, Signal, Truth};
pub use sparsebound_core::{Cancel, NoiseLevel, SignalStrength, Sparsity};
pub use stream::{Stream, stream};
pub use tail::{Screen, TailSample};

/// The most entries that a response or a design may have: 2 GB of them.
pub const MAX_ENTRIES: u64 = 250_000_000;

/// The most signals that a model may have, and the most nulls that a [`TailSample`] may hold.
pub const MAX_TAIL: u64 = 20_000_000;
