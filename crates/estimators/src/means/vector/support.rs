//! A set of places in a vector.

use std::{fmt, iter};

use pulp::Simd;
use sparsebound_core::{Cancel, Cancelled};

use super::{Block, Pass};

/// A set of places in a vector, counted from 0. It takes one bit for each value of the vector,
/// where a list would be as large as the data if all were picked.
#[derive(Clone, Default)]
pub struct Support {
    words: Vec<u64>,
    len: usize,
}

impl Support {
    /// The places of NaN in `values`.
    ///
    /// # Errors
    /// If it is cancelled.
    pub fn of_missing(values: &[f64], cancel: &Cancel) -> Result<Self, Cancelled> {
        struct Missing(Vec<u64>);
        impl Pass for Missing {
            #[inline(always)]
            fn visit<S: Simd>(&mut self, block: &Block<'_, S>) {
                self.0.push(!block.at_least(f64::NEG_INFINITY).bits());
            }
        }
        Ok(Self::from_words(Missing(Vec::new()).over(values, cancel)?.0, values.len()))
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
        // Listing the words that have a bit, with no branch, lets the tests' cache misses overlap.
        const RUN: usize = 256;
        for (start, words) in (0..).step_by(RUN).zip(self.words.chunks_mut(RUN)) {
            cancel.check()?;
            let (mut filled, mut found) = ([0; RUN], 0);
            for (index, &word) in words.iter().enumerate() {
                filled[found % RUN] = index;
                found += usize::from(word != 0);
            }
            for &index in &filled[..found] {
                let fails = |all, bit| all | u64::from(!test(64 * (start + index) + bit)) << bit;
                let dropped = bits(words[index]).fold(0, fails);
                words[index] ^= dropped;
                self.len -= dropped.count_ones() as usize;
            }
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
