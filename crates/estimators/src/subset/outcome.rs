//! What a search returns.

use crate::regression::Status;

/// A subset of terms with independent columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The terms, forced ones included, in increasing order.
    pub terms: Vec<usize>,
    /// The number of their columns, the intercept not counted.
    pub columns: usize,
    /// The residual sum of squares plus any ridge penalty, from a QR factorisation of those columns.
    pub rss: f64,
    /// The part of `rss` that is the ridge penalty.
    pub ridge_penalty: f64,
    /// Whether `rss` is no more than rounding in the data.
    pub exact_fit: bool,
}

impl Model {
    /// The sum of the squared residuals alone, with no ridge penalty.
    pub fn plain_rss(&self) -> f64 {
        (self.rss - self.ridge_penalty).max(0.0)
    }
}

/// A model found, and a certificate of how good it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The model.
    pub model: Model,
    /// Its place, from 1, under the criterion or among the models of its size.
    pub rank: usize,
    /// No model with as many terms has a lower RSS (under a criterion, with as many columns too),
    /// save those ranked above this one. Holds under every `status`.
    pub rss_lower_bound: f64,
    /// The largest share by which a model not yet ruled out could be under the RSS that it needs
    /// to win. Zero when the model is optimal.
    pub gap: f64,
    /// Whether the gap was closed.
    pub status: Status,
}

/// The result of one search.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// By rank under a criterion; otherwise by size, then rank.
    pub solutions: Vec<Solution>,
    /// The nodes of the search tree. Unlike the solutions, this may vary with the threads.
    pub nodes: u64,
    /// The relative difference in RSS to which optimality holds: `max(1e-9, 4 ε K)`, where
    /// `K = (‖y‖ + ‖x‖₁) / √RSS` and `x` is a solution's coefficients on columns of length 1.
    pub tolerance: f64,
}

/// Least squares on given terms, in the data's own units.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// Zero when the problem has none.
    pub intercept: f64,
    /// One for each column of the matrix; zero outside the given terms.
    pub coefficients: Vec<f64>,
    /// The residual sum of squares, plus any ridge penalty.
    pub rss: f64,
}
