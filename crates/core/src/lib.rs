//! The vocabulary that the sparsebound crates share: parameters that are checked once, by their
//! type, and Gaussian tails that stay accurate where the probability itself underflows.
//!
//! ```
//! use sparsebound_core::{NoiseLevel, Sparsity, normal, parse_count};
//!
//! let sparsity = Sparsity::new(parse_count("1e12")?, 1000)?;
//! let noise = NoiseLevel::new(0.5)?;
//! // The size that one null coordinate exceeds, on average.
//! let cut = noise.get() * normal::isf(0.5 / sparsity.nulls() as f64);
//! assert!((3.56..3.57).contains(&cut));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cancel;
mod count;
pub mod normal;
mod parameters;
mod sparsity;
mod student;
mod terms;

pub use cancel::{Cancel, Cancelled};
pub use count::{InvalidCount, parse_count};
pub use parameters::{
    InvalidParameter, Level, LossPower, NoiseLevel, PenaltyWeight, SignalStrength, Threshold,
    require,
};
pub use sparsity::{InvalidSparsity, Sparsity};
pub use student::StudentT;
pub use terms::{EmptyTerm, Terms};
