//! The counts that the defaults depend on.

use sparsebound_estimators::subset::{Model, Problem};
use statrs::function::beta::checked_beta_reg;

use super::Criterion;
use super::sample::Sample;

#[derive(Default)]
pub(super) struct Shape {
    pub(super) rows: usize,
    /// The terms that may be in or out, `p`.
    pub(super) terms: usize,
    /// Their columns.
    pub(super) columns: usize,
    pub(super) forced_terms: usize,
    forced_columns: usize,
    intercept_columns: usize,
    has_ridge: bool,
}

impl Shape {
    pub(super) fn new(sample: &Sample, problem: &Problem) -> Self {
        let width = |terms: &[usize]| terms.iter().map(|&t| sample.terms.width(t)).sum::<usize>();
        let unusable = problem.unusable_terms();
        Self {
            rows: problem.rows(),
            terms: sample.terms.len() - unusable.len() - sample.forced.len(),
            columns: sample.terms.column_count() - width(&unusable) - width(&sample.forced),
            forced_terms: sample.forced.len(),
            forced_columns: width(&sample.forced),
            intercept_columns: usize::from(sample.intercept),
            has_ridge: sample.ridge > 0.0,
        }
    }

    /// Single columns, with no intercept.
    pub(super) fn plain(rows: usize, columns: usize) -> Self {
        Self { rows, terms: columns, columns, ..Self::default() }
    }

    pub(super) fn criterion(&self) -> Criterion {
        if self.is_wide() { Criterion::Ebic } else { Criterion::Bic }
    }

    /// Past this, BIC and the full model's sigma break down. It is columns that use up the rows,
    /// however few terms they belong to.
    pub(super) fn is_wide(&self) -> bool {
        2 * (self.columns + self.forced_columns) > self.rows
    }

    /// Whether a search has no useful bound, and can prove a size only by trying every subset.
    pub(super) fn has_no_bound(&self) -> bool {
        self.outnumbers_rows() && !self.has_ridge
    }

    /// Whether the full model has more coefficients than there are rows.
    pub(super) fn outnumbers_rows(&self) -> bool {
        self.columns + self.forced_columns + self.intercept_columns > self.rows
    }

    /// Even EBIC prefers a nearly saturated model of noise, unless sizes are capped.
    pub(super) fn cap(&self) -> usize {
        let cap = self.free_rows() as f64 / (self.terms as f64).ln();
        self.forced_terms + if self.is_wide() { self.terms.min(cap as usize) } else { self.terms }
    }

    /// A few factors could saturate the model within the cap on terms. This never bars a model of
    /// `max_size` single columns.
    pub(super) fn column_cap(&self, max_size: usize) -> Option<usize> {
        let cap = (self.free_rows() / 2).max(max_size - self.forced_terms);
        (self.columns > self.terms.max(cap)).then_some(self.forced_columns + cap)
    }

    /// The rows that the forced columns leave.
    fn free_rows(&self) -> usize {
        self.rows - self.forced_columns
    }

    pub(super) fn why_wide(&self) -> String {
        let Self { rows, terms, .. } = self;
        match self.columns + self.forced_columns {
            columns if columns == *terms => {
                format!("There are over half as many terms as rows (p = {terms}, n = {rows})")
            }
            columns => format!(
                "There are over half as many columns as rows ({columns} columns, p = {terms}, n = {rows})"
            ),
        }
    }

    /// The residual degrees of freedom of a model with this many columns.
    pub(super) fn freedom(&self, columns: usize) -> usize {
        self.rows.saturating_sub(columns + self.intercept_columns)
    }

    /// How many subsets of the model's size would fit as well, on average, if the response were
    /// noise once the forced terms, whose RSS is `forced_rss`, are fitted. For each subset the
    /// ratio of the two RSS then has a beta law, whatever the design.
    pub(super) fn matches_by_chance(&self, model: &Model, forced_rss: f64) -> f64 {
        let (size, columns) =
            (model.terms.len() - self.forced_terms, model.columns - self.forced_columns);
        let [a, b] = [self.freedom(model.columns), columns].map(|freedom| freedom as f64 / 2.0);
        let chance = checked_beta_reg(a, b, (model.rss / forced_rss).min(1.0)).unwrap_or(1.0);
        let subsets = (0..size).map(|i| ((self.terms - i) as f64 / (i + 1) as f64).ln());
        (subsets.sum::<f64>() + chance.ln()).exp()
    }

    /// `√(RSS / (n − c))`, unless the fit is exact.
    pub(super) fn residual_sd(&self, model: &Model) -> Option<f64> {
        let freedom = self.freedom(model.columns);
        (freedom > 0 && !model.exact_fit).then(|| (model.plain_rss() / freedom as f64).sqrt())
    }
}
