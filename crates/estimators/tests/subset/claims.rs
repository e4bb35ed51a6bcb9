//! Checking all that an outcome claims against every subset that it could have returned.

use sparsebound_estimators::subset::{Model, Outcome, Solution, Status};

use crate::oracle::Subset;

impl From<&Model> for Subset {
    fn from(model: &Model) -> Self {
        Self { terms: model.terms.clone(), columns: model.columns, rss: model.rss }
    }
}

/// `ranked` are the solutions of one contest, whose subsets are the `rivals`; `total` is the total
/// sum of squares.
pub(crate) fn check_contest(
    ranked: &[Solution],
    outcome: &Outcome,
    rivals: &[&Subset],
    total: f64,
    score: impl Fn(&Subset) -> f64,
) {
    // An exact fit is only as exact as the data's digits.
    let allowance = |rss: f64| outcome.tolerance * rss + 1e-18 * total;
    let mut rivals = rivals.to_vec();
    for (rank, solution) in (1..).zip(ranked) {
        let model = &solution.model;
        let place = rivals.iter().position(|subset| subset.terms == model.terms);
        let own = rivals.swap_remove(place.expect("a model is repeated, or is not a candidate"));
        assert!((model.rss - own.rss).abs() <= allowance(own.rss), "{model:?} against {own:?}");
        assert_eq!((solution.rank, model.columns), (rank, own.columns));
        assert_eq!(solution.status == Status::Optimal, solution.gap == 0.0);
        for rival in &rivals {
            let rss = rival.rss + allowance(rival.rss.max(own.rss));
            let at_gap = Subset { rss: rss / (1.0 - solution.gap), ..(*rival).clone() };
            assert!(score(&at_gap) >= score(own), "{rival:?} beats {solution:?}");
            if (rival.terms.len(), rival.columns) == (own.terms.len(), own.columns) {
                assert!(solution.rss_lower_bound <= rss, "{rival:?} is under {solution:?}");
            }
        }
    }
}
