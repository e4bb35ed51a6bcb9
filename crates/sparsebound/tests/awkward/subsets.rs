//! `select`.

use sparsebound::predict::Model;
use sparsebound::select::{Criterion, Models, Options, select};
use sparsebound::{NoiseLevel, PenaltyWeight};

use crate::table::{Table, schema};
use crate::{Draws, assert_no_nan, for_seeds};

fn options(draws: &mut Draws) -> Options {
    use Criterion::*;
    let criterion = draws.one_of(&[Bic, Aic, Ebic, Cp, Minimax, Cv, L0]);
    let size = draws.count() as usize;
    let (sigma, gamma) = (draws.option(true, 1.0), draws.option(criterion == Minimax, 3.0));
    Options {
        criterion: Some(criterion),
        models: draws.one_of(&[Models::Best, Models::OfEachSize, Models::OfSize(size)]),
        top: draws.chance(0.2).then(|| draws.count() as usize),
        max_size: draws.chance(0.2).then(|| draws.count() as usize),
        sigma: sigma.and_then(|sigma| NoiseLevel::new(sigma).ok()),
        gamma: gamma.and_then(|gamma| PenaltyWeight::new(gamma).ok()),
        ebic_gamma: draws.option(criterion == Ebic, 0.5),
        ridge: draws.option(matches!(criterion, Cv | L0), 0.1).unwrap_or(0.0),
        l0: (criterion == L0).then(|| draws.near(1.0)),
        gap: draws.option(true, 0.01).unwrap_or(0.0),
        folds: draws.chance(0.2).then(|| draws.count() as usize),
        assess: draws.chance(0.1).then_some(2),
        ..Options::default()
    }
}

#[test]
fn a_selection_is_finite_and_can_be_saved() {
    for_seeds(3000, |draws| {
        let (table, schema, options) = (Table::awkward(draws), schema(draws), options(draws));
        let selection = table.dataset(&schema).and_then(|data| select(&data, &options).ok());
        let Some(selection) = selection else { return false };
        let rss = selection.selected.rss;
        assert!(rss.is_finite() && rss >= 0.0, "{options:?} {table:?} {selection:?}");
        let mut saved = Vec::new();
        selection.model.write(&mut saved).unwrap();
        assert_eq!(Model::read(&saved[..]).unwrap(), selection.model);
        assert_no_nan(&(selection.to_string() + &selection.page().to_html()));
        true
    });
}
