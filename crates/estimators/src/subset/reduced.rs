//! The data reduced to what least squares needs: the truth against which models are measured.

use std::ops::Deref;

use sparsebound_core::Terms;

use crate::regression::linalg::Triangle;
use crate::regression::{RegressionError, Source};

/// Whatever its offset, a response is never called exactly fitted above this share of its total
/// sum of squares.
const LARGEST_EXACT_RSS: f64 = 1e-18;

/// The least relative tolerance in RSS to which optimality is claimed.
pub(super) const LEAST_TOLERANCE: f64 = 1e-9;

/// What is given of a problem besides its numbers.
#[derive(Clone, Debug)]
pub(super) struct Structure {
    pub(super) terms: Terms,
    /// How far rounding may have moved each column, and last the response.
    pub(super) noise: Vec<f64>,
    /// The terms in every model, in increasing order.
    pub(super) forced: Vec<usize>,
    /// The rows, less the intercept.
    pub(super) dimension: usize,
    pub(super) ridge: f64,
}

/// Columns and response of length 1, and what holds for all of their models.
#[derive(Clone, Debug)]
pub(super) struct Reduced<'a> {
    pub(super) source: Source<'a>,
    pub(super) structure: Structure,
    /// The other terms whose own columns are independent.
    pub(super) candidates: Vec<usize>,
    pub(super) rank: usize,
    /// Groups of dependent terms; none are listed when columns outnumber `dimension`.
    pub(super) dependencies: Vec<Vec<usize>>,
    /// The RSS of all the terms together; zero with a ridge, where it is not computed.
    pub(super) full_rss: f64,
    /// An RSS up to this is an exact fit. Zero when not even the full model is one.
    pub(super) exact_rss: f64,
}

/// Candidates whose columns are independent with those of the forced terms, and the RSS of them
/// all as a share of the total sum of squares.
#[derive(Clone, Debug)]
pub(super) struct Measured {
    /// In increasing order.
    pub(super) terms: Vec<usize>,
    pub(super) columns: usize,
    pub(super) rss: f64,
    /// The part of `rss` that is due to the ridge.
    pub(super) ridge_penalty: f64,
    /// The relative error that `rss` is safely within.
    pub(super) tolerance: f64,
}

impl Measured {
    pub(super) fn size(&self) -> usize {
        self.terms.len()
    }

    pub(super) fn extra_columns(&self) -> usize {
        self.columns - self.size()
    }
}

/// Is asked during long work whether to go on.
type Proceed<'a> = &'a dyn Fn() -> Result<(), RegressionError>;

impl Deref for Reduced<'_> {
    type Target = Structure;

    fn deref(&self) -> &Structure {
        &self.structure
    }
}

impl<'a> Reduced<'a> {
    pub(super) fn new(
        source: Source<'a>,
        mut structure: Structure,
        proceed: Proceed,
    ) -> Result<Self, RegressionError> {
        structure.forced.sort_unstable();
        structure.forced.dedup();
        let (candidates, dependencies) = (Vec::new(), Vec::new());
        let mut reduced = Self {
            source,
            structure,
            candidates,
            rank: 0,
            dependencies,
            full_rss: 0.0,
            exact_rss: 0.0,
        };
        reduced.coefficients(&reduced.forced)?;
        let usable = |&term: &usize| match reduced.terms.width(term) {
            _ if reduced.forced.binary_search(&term).is_ok() => false,
            1 => reduced.noise[reduced.terms.columns(term).start] < 1.0,
            _ => reduced.factorise(&[term]).is_ok(),
        };
        reduced.candidates = (0..reduced.terms.len()).filter(usable).collect();
        if reduced.ridge > 0.0 {
            reduced.rank = reduced.forced_columns() + reduced.count_columns(&reduced.candidates);
        } else {
            reduced.fit_full_model(proceed)?;
        }
        Ok(reduced)
    }

    pub(super) fn response(&self) -> usize {
        self.terms.column_count()
    }

    /// The columns of the given terms, each with its term.
    pub(super) fn columns_of(&self, terms: &[usize]) -> Vec<(usize, usize)> {
        let columns = |&term| self.terms.columns(term).map(move |column| (column, term));
        terms.iter().flat_map(columns).collect()
    }

    pub(super) fn count_columns(&self, terms: &[usize]) -> usize {
        terms.iter().map(|&term| self.terms.width(term)).sum()
    }

    pub(super) fn forced_columns(&self) -> usize {
        self.count_columns(&self.forced)
    }

    /// The rows that the intercept and the forced terms leave. A ridge adds one for each column.
    pub(super) fn free_dimension(&self) -> usize {
        if self.ridge > 0.0 { self.rank } else { self.dimension }
            .saturating_sub(self.forced_columns())
    }

    /// Whether the columns outnumber the rows, which leaves the search with no useful bound.
    pub(super) fn is_wide(&self) -> bool {
        self.count_columns(&self.candidates) > self.free_dimension()
    }

    /// No more candidates than this can be independent and have at most `max_columns`.
    pub(super) fn most_free_terms(&self, max_columns: usize) -> usize {
        let mut widths: Vec<_> = self.candidates.iter().map(|&t| self.terms.width(t)).collect();
        widths.sort_unstable();
        let room = max_columns.min(self.rank.saturating_sub(self.forced_columns()));
        let mut columns = 0;
        let fits = |&width: &usize| {
            columns += width;
            columns <= room
        };
        widths.into_iter().take_while(fits).count()
    }

    /// # Errors
    /// Those of the terms that are dependent.
    fn factorise(&self, terms: &[usize]) -> Result<Triangle, Vec<usize>> {
        let columns = self.columns_of(terms);
        let places = Vec::from_iter(columns.iter().map(|&(column, _)| column));
        let mut triangle = Triangle::new(self.source.gather(&places, self.ridge));
        for (position, &(column, _)) in columns.iter().enumerate() {
            let pushed = triangle.push(position, self.noise[column]);
            pushed.map_err(|relation| terms_in(&relation, &columns))?;
        }
        Ok(triangle)
    }

    /// Each column of the terms with its coefficient, and the RSS.
    pub(super) fn coefficients(
        &self,
        terms: &[usize],
    ) -> Result<(Vec<(usize, f64)>, f64), RegressionError> {
        let count = self.terms.len();
        if let Some(&term) = terms.iter().find(|&&term| term >= count) {
            return Err(RegressionError::UnknownTerm { term, count });
        }
        let triangle = self.factorise(terms).map_err(RegressionError::DependentTerms)?;
        let columns = self.columns_of(terms).into_iter().map(|(column, _)| column);
        Ok((columns.zip(triangle.coefficients()).collect(), self.rss(&triangle)))
    }

    /// Columns that span every row leave nothing, whatever their rounding suggests.
    fn rss(&self, triangle: &Triangle) -> f64 {
        if self.ridge == 0.0 && triangle.rank() == self.dimension { 0.0 } else { triangle.rss() }
    }

    /// Fits candidates, given in increasing order so that a subset always gets the same bits.
    pub(super) fn measure(&self, terms: Vec<usize>) -> Option<Measured> {
        let all = [&self.forced[..], &terms].concat();
        let triangle = self.factorise(&all).ok().filter(|t| t.rank() <= self.rank)?;
        let rss = self.rss(&triangle);
        let tolerance = match rss <= self.exact_rss {
            true => LEAST_TOLERANCE,
            false => LEAST_TOLERANCE.max(2.0 * triangle.residual_error() / rss.sqrt()),
        };
        let squares = || triangle.coefficients().iter().map(|x| x * x).sum::<f64>();
        let ridge_penalty = if self.ridge > 0.0 { self.ridge * squares() } else { 0.0 };
        Some(Measured { columns: self.count_columns(&terms), terms, rss, ridge_penalty, tolerance })
    }

    fn fit_full_model(&mut self, proceed: Proceed) -> Result<(), RegressionError> {
        let columns = self.columns_of(&[&self.forced[..], &self.candidates].concat());
        // Of very many columns, the first few nearly always span everything.
        let first_few = &columns[..columns.len().min(self.dimension + 16)];
        let (mut triangle, mut dependencies) = self.span(first_few, proceed)?;
        if triangle.rank() < self.dimension && first_few.len() < columns.len() {
            (triangle, dependencies) = self.span(&columns, proceed)?;
        }
        if !self.is_wide() {
            self.dependencies = dependencies;
        }
        self.rank = triangle.rank();
        self.full_rss = self.rss(&triangle);
        let rounding = (self.noise[self.response()] + triangle.noise_in_fit()).powi(2);
        if self.full_rss <= rounding.min(LARGEST_EXACT_RSS) {
            self.exact_rss = rounding.min(LARGEST_EXACT_RSS);
        }
        Ok(())
    }

    fn span(
        &self,
        columns: &[(usize, usize)],
        proceed: Proceed,
    ) -> Result<(Triangle, Vec<Vec<usize>>), RegressionError> {
        let places = Vec::from_iter(columns.iter().map(|&(column, _)| column));
        let mut triangle = Triangle::new(self.source.try_gather(&places, self.ridge, proceed)?);
        let mut dependencies = Vec::new();
        for (position, &(column, _)) in columns.iter().enumerate() {
            proceed()?;
            if triangle.rank() == self.dimension {
                break;
            }
            if let Err(relation) = triangle.push(position, self.noise[column]) {
                dependencies.push(terms_in(&relation, columns));
            }
        }
        dependencies.dedup();
        Ok((triangle, dependencies))
    }
}

fn terms_in(relation: &[(usize, f64)], columns: &[(usize, usize)]) -> Vec<usize> {
    let mut terms: Vec<_> = relation.iter().map(|&(position, _)| columns[position].1).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}
