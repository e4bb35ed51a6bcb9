//! Named inputs, and how each becomes a function's argument.

use sparsebound_core::parse_count;

use super::EvaluationError;

type Result<T> = std::result::Result<T, EvaluationError>;

/// Inputs by name, for [`Quantity::evaluate`](crate::Quantity::evaluate).
///
/// Setting one checks only its form; its range is checked by the quantity that uses it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    entries: [Option<Entry>; Self::NAMES.len()],
}

#[derive(Clone, Debug, PartialEq)]
enum Entry {
    Count(u64),
    Number(f64),
    List(Vec<f64>),
}

impl Inputs {
    /// Every input's name. `p`, `s` and `n` are counts, `norms` is a list, and the rest are reals.
    pub const NAMES: [&str; 17] = [
        "p", "s", "a", "sigma", "q", "f", "t", "x", "ln_prob", "eps", "s_prime", "w", "n", "c3",
        "gamma", "level", "norms",
    ];

    /// Sets an input to one number.
    ///
    /// # Errors
    /// If no input has this name, or a count is not whole.
    pub fn set(&mut self, name: &str, value: f64) -> Result<&mut Self> {
        let place = position(name)?;
        self.entries[place] = Some(match name {
            "p" | "s" | "n" => Entry::Count(count_from(Self::NAMES[place], value)?),
            "norms" => Entry::List(vec![value]),
            _ => Entry::Number(value),
        });
        Ok(self)
    }

    /// Sets the list `norms`.
    pub fn set_norms(&mut self, norms: Vec<f64>) -> &mut Self {
        self.store("norms", Entry::List(norms)).expect("it is one of the names")
    }

    /// Sets an input from its text. A count may be written `1e9`, and a list is joined by `|`.
    ///
    /// # Errors
    /// If no input has this name, or the text does not have the input's form.
    pub fn parse(&mut self, name: &str, text: &str) -> Result<&mut Self> {
        let input = Self::NAMES[position(name)?];
        let entry = match input {
            "p" | "s" | "n" => Entry::Count(count(input, text)?),
            "norms" => {
                Entry::List(text.split('|').map(|item| real(input, item)).collect::<Result<_>>()?)
            }
            _ => Entry::Number(real(input, text)?),
        };
        self.store(name, entry)
    }

    /// The names of the inputs that have been set.
    pub fn given(&self) -> impl Iterator<Item = &'static str> {
        Self::NAMES
            .into_iter()
            .zip(&self.entries)
            .filter_map(|(name, entry)| entry.as_ref().map(|_| name))
    }

    fn store(&mut self, name: &str, entry: Entry) -> Result<&mut Self> {
        self.entries[position(name)?] = Some(entry);
        Ok(self)
    }

    #[inline(always)]
    pub(super) fn number(&self, name: &'static str) -> Result<f64> {
        match self.entries[position(name)?] {
            Some(Entry::Number(value)) => Ok(value),
            _ => Err(EvaluationError::Missing(name)),
        }
    }

    #[inline(always)]
    pub(super) fn count(&self, name: &'static str) -> Result<u64> {
        match self.entries[position(name)?] {
            Some(Entry::Count(count)) => Ok(count),
            _ => Err(EvaluationError::Missing(name)),
        }
    }

    pub(super) fn norms(&self) -> Result<&[f64]> {
        match &self.entries[position("norms")?] {
            Some(Entry::List(norms)) => Ok(norms),
            _ => Err(EvaluationError::Missing("norms")),
        }
    }
}

/// Inlined, so that a constant name costs nothing for each item of an array.
#[inline(always)]
pub(super) fn position(name: &str) -> Result<usize> {
    let found = Inputs::NAMES.iter().position(|known| *known == name);
    found.ok_or_else(|| EvaluationError::UnknownInput(name.to_owned()))
}

/// A large count is read from the number's shortest decimal, which is what its author wrote.
#[inline]
pub(super) fn count_from(input: &'static str, value: f64) -> Result<u64> {
    let is_plain = (0.0..1e15).contains(&value) && value as u64 as f64 == value;
    if is_plain { Ok(value as u64) } else { count(input, &value.to_string()) }
}

fn count(input: &'static str, text: &str) -> Result<u64> {
    parse_count(text).map_err(|cause| EvaluationError::NotACount { input, cause })
}

fn real(input: &'static str, text: &str) -> Result<f64> {
    let value = text.trim().parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or_else(|| EvaluationError::NotANumber { input, text: text.to_owned() })
}
