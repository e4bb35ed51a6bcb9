//! Exact answers by the plainest means, in 32 digits. Shares no code with the search.

use sparsebound_estimators::subset::{Criterion, Terms};

use crate::designs::Regression;
use crate::double_double::Wide;

type Matrix = Vec<Vec<Wide>>;

#[derive(Clone, Debug)]
pub(crate) struct Subset {
    pub(crate) terms: Vec<usize>,
    pub(crate) columns: usize,
    pub(crate) rss: f64,
}

/// The products of the centred columns, and last the response.
fn gram(data: &Regression) -> Matrix {
    let dot = |a: &[Wide], b: &[Wide]| {
        (0..a.len()).fold(Wide::default(), |sum, i| sum + a[i] * b[i] * data.weight(i).into())
    };
    let ones = vec![Wide::from(1.0); data.y.len()];
    let centred = |values: &[f64]| {
        let values: Vec<Wide> = values.iter().map(|&value| value.into()).collect();
        let mean =
            if data.intercept { dot(&values, &ones) / dot(&ones, &ones) } else { 0.0.into() };
        values.into_iter().map(|value| value - mean).collect()
    };
    let columns: Matrix =
        data.x.as_slice().chunks(data.y.len()).chain([&data.y[..]]).map(centred).collect();
    let mut gram: Matrix =
        columns.iter().map(|a| columns.iter().map(|b| dot(a, b)).collect()).collect();
    for (j, row) in gram.iter_mut().enumerate().take(data.x.ncols()) {
        row[j] = row[j] + row[j] * data.ridge.into();
    }
    gram
}

/// The Schur complement of entry `j`, without its row and column.
fn eliminate(matrix: &[Vec<Wide>], j: usize) -> Matrix {
    let others = || (0..matrix.len()).filter(|&i| i != j);
    let row = |i: usize| {
        let multiple = matrix[i][j] / matrix[j][j];
        others().map(|k| matrix[i][k] - multiple * matrix[j][k]).collect()
    };
    others().map(row).collect()
}

/// Every subset of up to `most` terms with independent columns, the empty one first.
pub(crate) fn every_subset(data: &Regression, most: usize) -> Vec<Subset> {
    fn extend(
        rest: &Matrix,
        subset: Subset,
        most: usize,
        terms: &Terms,
        scales: &[f64],
        all: &mut Vec<Subset>,
    ) {
        all.push(subset.clone());
        if subset.terms.len() == most {
            return;
        }
        'terms: for term in subset.terms.last().map_or(0, |last| last + 1)..terms.len() {
            let skipped = terms.columns(term).start - (scales.len() - rest.len());
            let mut rest: Matrix = rest[skipped..].iter().map(|r| r[skipped..].to_vec()).collect();
            for column in terms.columns(term) {
                if rest[0][0].0 <= 1e-23 * scales[column].max(1e-3) {
                    continue 'terms;
                }
                rest = eliminate(&rest, 0);
            }
            let larger = Subset {
                terms: [&subset.terms[..], &[term]].concat(),
                columns: subset.columns + terms.width(term),
                rss: rest[rest.len() - 1][rest.len() - 1].0.max(0.0),
            };
            extend(&rest, larger, most, terms, scales, all);
        }
    }
    let gram = gram(data);
    let scales: Vec<f64> = (0..gram.len()).map(|j| gram[j][j].0).collect();
    let empty = Subset { terms: Vec::new(), columns: 0, rss: scales[gram.len() - 1] };
    let mut all = Vec::new();
    extend(&gram, empty, most, &data.terms, &scales, &mut all);
    all.retain(|subset| {
        data.ridge > 0.0 || subset.columns + usize::from(data.intercept) <= data.rows()
    });
    all
}

/// The best subset of each size, for single columns of full rank, by dropping columns and bounding
/// by the RSS of those that are left.
pub(crate) fn best_by_dropping(data: &Regression) -> Vec<Subset> {
    /// `swept` is minus the inverse Gram matrix of `free`, bordered by the coefficients and the RSS.
    fn descend(swept: &Matrix, free: &[usize], kept: &[usize], best: &mut [Subset]) {
        let (last, size) = (free.len(), kept.len() + free.len());
        let rss = swept[last][last].0;
        if rss < best[size].rss {
            best[size] = Subset { terms: [kept, free].concat(), columns: size, rss };
            best[size].terms.sort_unstable();
        }
        let rise = |j: usize| -swept[j][last].0.powi(2) / swept[j][j].0;
        let mut order: Vec<usize> = (0..last).collect();
        order.sort_by(|&a, &b| rise(b).total_cmp(&rise(a)));
        for (rank, &j) in order.iter().enumerate().rev() {
            if rss + rise(j) < best[kept.len() + rank].rss {
                let places = [&order[rank..], &[last]].concat();
                let part: Matrix =
                    places.iter().map(|&a| places.iter().map(|&b| swept[a][b]).collect()).collect();
                let columns: Vec<usize> = order.iter().map(|&place| free[place]).collect();
                let kept = [kept, &columns[..rank]].concat();
                descend(&eliminate(&part, 0), &columns[rank + 1..], &kept, best);
            }
        }
    }
    let mut swept = gram(data);
    let p = swept.len() - 1;
    for j in 0..p {
        let (row, pivot) = (swept[j].clone(), swept[j][j]);
        for (i, k) in (0..=p).flat_map(|i| (0..=p).map(move |k| (i, k))) {
            swept[i][k] = match (i == j, k == j) {
                (true, true) => Wide::from(-1.0) / pivot,
                (false, false) => swept[i][k] - row[i] * row[k] / pivot,
                _ => row[i + k - j] / pivot,
            };
        }
    }
    let mut best = vec![Subset { terms: Vec::new(), columns: 0, rss: f64::INFINITY }; p + 1];
    descend(&swept, &(0..p).collect::<Vec<_>>(), &[], &mut best);
    best
}

/// The criterion straight from its definition, with `p` candidates besides the `forced` terms.
pub(crate) fn score(
    criterion: Criterion,
    subset: &Subset,
    data: &Regression,
    p: usize,
    forced: usize,
) -> f64 {
    let (n, p, k) = (data.rows() as f64, p as f64, subset.terms.len());
    let c = (subset.columns + usize::from(data.intercept)) as f64;
    let misfit = n * (subset.rss / n).ln();
    let over_ranks =
        |term: &dyn Fn(f64) -> f64| (1..=k - forced).map(|i| term(i as f64)).sum::<f64>();
    match criterion {
        Criterion::Aic => misfit + 2.0 * c,
        Criterion::Bic => misfit + c * n.ln(),
        Criterion::Ebic { gamma } => {
            misfit + c * n.ln() + 2.0 * gamma * over_ranks(&|i| ((p - i + 1.0) / i).ln())
        }
        Criterion::Cp { sigma } => subset.rss / sigma.get().powi(2) + 2.0 * c - n,
        Criterion::Minimax { sigma, gamma } => {
            let extra = 2.0 * (subset.columns - k) as f64;
            subset.rss / sigma.get().powi(2) + gamma * over_ranks(&|i| (p / i).ln()) + extra
        }
        Criterion::L0 { per_term } => subset.rss + per_term * k as f64,
        Criterion::LogRss { per_column, per_term } => misfit + per_column * c + per_term * k as f64,
    }
}

pub(crate) fn criteria(sigma: f64) -> [Criterion; 7] {
    let sigma = sparsebound_core::NoiseLevel::new(sigma).unwrap();
    [
        Criterion::Aic,
        Criterion::Bic,
        Criterion::Ebic { gamma: 1.0 },
        Criterion::Cp { sigma },
        Criterion::Minimax { sigma, gamma: 2.1 },
        Criterion::L0 { per_term: 4.0 * sigma.get().powi(2) },
        Criterion::LogRss { per_column: 0.5, per_term: 3.0 },
    ]
}
