//! Which models to look for.

use std::ops::RangeInclusive;

use super::criterion::Criterion;

/// The most models that [`Query::top`] may ask for.
pub const MAX_TOP: usize = 1000;

/// The best models under a criterion, or of each size.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    /// With none, each size is a contest of its own, won by the least RSS.
    pub criterion: Option<Criterion>,
    /// The numbers of terms allowed, forced terms included. A criterion ignores any that are
    /// impossible.
    pub sizes: RangeInclusive<usize>,
    /// The most columns in a model, those of forced terms included.
    pub max_columns: usize,
    /// How many models to return, in all or of each size: from 1 to [`MAX_TOP`].
    pub top: usize,
}

impl Query {
    /// The model of at most `max_size` terms with the least score.
    pub fn best_by(criterion: Criterion, max_size: usize) -> Self {
        Self { criterion: Some(criterion), ..Self::best_of_each_size(0..=max_size) }
    }

    /// The model with the least RSS for each number of terms in `sizes`.
    pub fn best_of_each_size(sizes: RangeInclusive<usize>) -> Self {
        Self { criterion: None, sizes, max_columns: usize::MAX, top: 1 }
    }
}
