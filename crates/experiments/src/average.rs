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
    pub fn merge(&mut self, later: &Self) {
        if self.count > 0 && later.count > 0 {
            let (m, n) = (self.count as f64, later.count as f64);
            self.squared_deviations += (later.mean() - self.mean()).powi(2) * (m * n / (m + n));
        }
        self.count += later.count;
        self.sum += later.sum;
        self.squared_deviations += later.squared_deviations;
    }

    pub(crate) fn add(&mut self, value: f64) {
        self.merge(&Self { count: 1, sum: value, squared_deviations: 0.0 });
    }
}
