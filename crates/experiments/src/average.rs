//! A running mean with its standard error.

/// The mean of independent replicates, with its standard error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Average {
    count: u64,
    /// Kept in place of the mean, so that counts add exactly.
    sum: f64,
    squared_deviations: f64,
}

impl Average {
    /// The average with this [`count`](Self::count) and these [`sums`](Self::sums).
    pub fn from_sums(count: u64, [sum, squared_deviations]: [f64; 2]) -> Self {
        Self { count, sum, squared_deviations }
    }

    /// The sum of the values, and that of their squared deviations from the mean.
    pub fn sums(&self) -> [f64; 2] {
        [self.sum, self.squared_deviations]
    }

    /// The number of replicates.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their mean.
    pub fn mean(&self) -> f64 {
        self.sum / self.count as f64
    }

    /// The standard error of the mean; NaN with fewer than two replicates.
    pub fn se(&self) -> f64 {
        let count = self.count as f64;
        (self.squared_deviations / (count * (count - 1.0))).sqrt()
    }

    /// Takes in further replicates. The last bits depend on the order of merging.
    #[inline]
    pub fn merge(&mut self, later: &Self) {
        let (m, n) = (self.count as f64, later.count as f64);
        if self.count > 0 && later.count > 0 {
            self.squared_deviations += (later.mean() - self.mean()).powi(2) * (m * n / (m + n));
        }
        self.add(later);
    }

    /// The same where each has `count` replicates, with no branch, and one division that many
    /// averages can share.
    #[inline]
    pub(crate) fn merge_twin(&mut self, later: &Self, count: u64) {
        let difference = later.sum - self.sum;
        self.squared_deviations += difference * (0.5 / count as f64) * difference;
        self.add(later);
    }

    #[inline]
    fn add(&mut self, later: &Self) {
        self.count += later.count;
        self.sum += later.sum;
        self.squared_deviations += later.squared_deviations;
    }

    pub(crate) fn of(value: f64) -> Self {
        Self::from_sums(1, [value, 0.0])
    }
}
