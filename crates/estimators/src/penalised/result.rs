//! What a fit returns.

/// Fits from the sparsest on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    /// One for each point of the grid, unless the path was stopped or reached `max_size`.
    pub points: Vec<Point>,
    /// Whether `proceed` cut it short. The point in hand is then left out.
    pub stopped: bool,
    /// The RSS of the intercept alone, or of nothing if there is none.
    pub total_sum_of_squares: f64,
    /// The number of rows of positive weight.
    pub rows: usize,
    /// The columns that are constant, or that the unpenalised ones explain. No point has them.
    pub unusable_columns: Vec<usize>,
    /// What standardising divides each column by: its root mean square, after any centring.
    pub scales: Vec<f64>,
}

/// One fit, in the data's units.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// The strength of the penalty; `None` in forward selection.
    pub alpha: Option<f64>,
    /// The Lasso's share in a relaxed Lasso.
    pub blend: Option<f64>,
    /// Zero when the model has none.
    pub intercept: f64,
    /// The columns in the model, in increasing order, with their coefficients.
    pub coefficients: Vec<(usize, f64)>,
    /// The terms of those columns, in increasing order.
    pub terms: Vec<usize>,
    /// The residual sum of squares, weighted if there are weights.
    pub rss: f64,
    /// The value of what is minimised; in a relaxed Lasso, that of the Lasso.
    pub objective: Option<f64>,
    /// For a convex penalty, no coefficients have an objective lower by more than this share of
    /// it. That holds under every `status`.
    pub duality_gap: Option<f64>,
    /// What is known of the fit.
    pub status: Convergence,
}

/// What is known of a fit. Falling short is an outcome, not an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convergence {
    /// The duality gap is within the tolerance.
    Converged,
    /// No small change to one coefficient lowers the objective. Other such points may be lower.
    Stationary,
    /// A step of forward selection, which promises nothing beyond that step.
    Greedy,
    /// Rounding, or a cap on the work, stopped the solver short of the tolerance.
    Unconverged,
}
