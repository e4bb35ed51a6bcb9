//! A set of places in a vector.

use std::{fmt, iter};

use sparsebound_core::{Cancel, Cancelled};

use super::scan::{mask, scan};

/// A set of places in a vector, counted from 0. It takes one bit for each value of the vector,
/// where a list would be as large as the data if all were picked.
#[derive(Clone, Default)]
pub struct Support {
    words: Vec<u64>,
    len: usize,
}

impl Support {
    /// The places of the `values` that pass `test`.
    ///
    /// # Errors
    /// If it is cancelled.
    pub fn of(
        values: &[f64],
        cancel: &Cancel,
        test: impl Fn(f64) -> bool,
    ) -> Result<Self, Cancelled> {
        let words = scan(
            values,
            cancel,
            Vec::with_capacity(values.len().div_ceil(64)),
            #[inline(always)]
            |words, block| words.push(mask(block, &test)),
        )?;
        Ok(Self::from_words(words, values.len()))
    }

    /// From a mask for each block of a vector of this `length`.
    pub(crate) fn from_words(mut words: Vec<u64>, length: usize) -> Self {
        if let Some(last) = words.get_mut(length / 64) {
            *last &= (1 << (length % 64)) - 1;
        }
        let len = pulp::Arch::new().dispatch(
            #[inline(always)]
            || words.iter().map(|word| word.count_ones() as usize).sum(),
        );
        Self { words, len }
    }

    /// How many places there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether `place` is one of them.
    pub fn contains(&self, place: usize) -> bool {
        self.words.get(place / 64).is_some_and(|word| word >> (place % 64) & 1 == 1)
    }

    /// The places, in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        let filled = self.words.iter().enumerate().filter(|&(_, &word)| word != 0);
        filled.flat_map(|(index, &word)| bits(word).map(move |bit| 64 * index + bit))
    }

    /// Keeps the places that pass `test`, which sees them in increasing order.
    pub(crate) fn retain(
        &mut self,
        cancel: &Cancel,
        mut test: impl FnMut(usize) -> bool,
    ) -> Result<(), Cancelled> {
        for (index, word) in self.words.iter_mut().enumerate().filter(|(_, word)| **word != 0) {
            cancel.check()?;
            let fails = |dropped, bit| dropped | u64::from(!test(64 * index + bit)) << bit;
            let dropped = bits(*word).fold(0, fails);
            *word ^= dropped;
            self.len -= dropped.count_ones() as usize;
        }
        Ok(())
    }
}

fn bits(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

impl fmt::Debug for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl PartialEq for Support {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<const N: usize> PartialEq<[usize; N]> for Support {
    fn eq(&self, places: &[usize; N]) -> bool {
        self.iter().eq(places.iter().copied())
    }
}
