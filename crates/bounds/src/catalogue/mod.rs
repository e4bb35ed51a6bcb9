//! Every quantity by name, for tables, commands and other languages.

mod batch;
mod entries;
mod inputs;

use std::fmt;

use batch::Item;
pub use batch::{Batch, Scale};
pub use inputs::Inputs;
use sparsebound_core::{InvalidCount, InvalidParameter, InvalidSparsity};

use crate::{DomainError, Value};

/// What a number is entitled to claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A lower bound that holds at finite `p`, with every constant known.
    LowerBound,
    /// An upper bound that holds at finite `p`, with every constant known.
    UpperBound,
    /// The exact value of what it describes.
    Exact,
    /// Right only up to a constant or in a limit: at finite `p` it bounds nothing.
    Rate,
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::LowerBound => "lower bound",
            Self::UpperBound => "upper bound",
            Self::Exact => "exact",
            Self::Rate => "rate",
        })
    }
}

/// One of this crate's functions, with what is known about it.
/// ```
/// use sparsebound_bounds::{Inputs, Kind, Quantity};
///
/// let mut inputs = Inputs::default();
/// inputs.parse("p", "1e6")?.set("s", 1000.0)?.set("f", 16.221)?;
/// let quantity = Quantity::named("fp_lower")?;
/// assert_eq!(quantity.kind, Kind::LowerBound);
/// assert_eq!(format!("{:.3}", quantity.evaluate(&inputs)?), "0.0504");
/// # Ok::<(), sparsebound_bounds::EvaluationError>(())
/// ```
#[derive(Debug)]
pub struct Quantity {
    /// The function's name.
    pub name: &'static str,
    /// What its value may claim.
    pub kind: Kind,
    /// Where it comes from.
    pub source: &'static str,
    /// What it is, or what it bounds, in a few words.
    pub summary: &'static str,
    arguments: &'static [&'static str],
    function: fn(Item<'_>) -> Result<Value, EvaluationError>,
}

impl Quantity {
    /// Every quantity.
    pub fn all() -> &'static [Self] {
        entries::ALL
    }

    /// The quantity that the function `name` computes.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(name: &str) -> Result<&'static Self, EvaluationError> {
        let found = Self::all().iter().find(|quantity| quantity.name == name);
        found.ok_or_else(|| EvaluationError::UnknownQuantity(name.to_owned()))
    }

    /// The names of the inputs that it needs. It ignores any others.
    pub fn inputs(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.arguments
            .iter()
            .flat_map(|name| match *name {
                "sparsity" => &["p", "s"],
                _ => std::slice::from_ref(name),
            })
            .copied()
    }

    /// Calls the function.
    ///
    /// # Errors
    /// If an input that it needs is missing, or outside its domain.
    pub fn evaluate(&self, inputs: &Inputs) -> Result<Value, EvaluationError> {
        (self.function)(Batch::new(self, inputs).item(0))
    }
}

/// Why a quantity could not be evaluated by name.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EvaluationError {
    /// No quantity has this name.
    #[error("there is no quantity {0:?}; the quantities are {names}", names = quantity_names())]
    UnknownQuantity(String),
    /// No input has this name.
    #[error("there is no input {0:?}; the inputs are {names}", names = Inputs::NAMES.join(", "))]
    UnknownInput(String),
    /// The quantity needs this input.
    #[error("needs the input {0}, which is missing")]
    Missing(&'static str),
    /// An input's text is not a number.
    #[error("{input} must be a number within the range of f64, such as 2.5 or 1e-3, got {text:?}")]
    NotANumber {
        /// The input's name.
        input: &'static str,
        /// Its text.
        text: String,
    },
    /// An input that counts something is not a count.
    #[error("{input}: {cause}")]
    NotACount {
        /// The input's name.
        input: &'static str,
        /// What is wrong with it.
        cause: InvalidCount,
    },
    /// A parameter is outside its range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// `p` and `s` describe no vector.
    #[error(transparent)]
    Sparsity(#[from] InvalidSparsity),
    /// The inputs are outside the quantity's domain.
    #[error(transparent)]
    Domain(#[from] DomainError),
}

fn quantity_names() -> String {
    Quantity::all().iter().map(|quantity| quantity.name).collect::<Vec<_>>().join(", ")
}
