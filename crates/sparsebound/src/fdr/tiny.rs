//! p-values that a file gives below the smallest double, as genetic studies do.

use std::borrow::Cow;

/// The place and the natural logarithm of each, in order.
#[derive(Clone, Debug, Default)]
pub(super) struct Tiny(pub(super) Vec<(usize, f64)>);

impl Tiny {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What stands for `value` in a packed statistic or, if nothing is tiny, the value itself.
    pub(super) fn pack_one(&self, place: usize, value: f64) -> f64 {
        if self.is_empty() || !(0.0..f64::MIN_POSITIVE).contains(&value) {
            return value;
        }
        let found = self.0.binary_search_by_key(&place, |&(place, _)| place);
        found.map_or(value.ln().max(f64::MIN), |index| self.0[index].1)
    }

    pub(super) fn pack<'a>(&self, values: &'a [f64]) -> Cow<'a, [f64]> {
        if self.is_empty() {
            return values.into();
        }
        values.iter().enumerate().map(|(place, &value)| self.pack_one(place, value)).collect()
    }
}
