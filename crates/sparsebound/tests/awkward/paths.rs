//! `fit`.

use sparsebound::data::Schema;
use sparsebound::fit::{Fit, Options, Penalty, Status, fit};
use sparsebound::predict::Model;

use crate::table::{Table, schema};
use crate::{Draws, assert_no_nan, for_seeds};

const PENALTIES: [Penalty; 6] = {
    use Penalty::*;
    [Lasso, Relaxed, Slope, Mcp, Scad, Forward]
};

impl Table {
    fn fit(&self, schema: &Schema, options: &Options) -> Option<Fit> {
        fit(&self.dataset(schema)?, options).ok()
    }
}

fn options(draws: &mut Draws) -> Options {
    let penalty = draws.one_of(&PENALTIES);
    let shrinks = penalty != Penalty::Forward;
    let alpha = Vec::from_iter(draws.option(shrinks, 0.1));
    let is_spaced = shrinks && alpha.is_empty();
    Options {
        penalty,
        l1_ratio: draws.option(penalty == Penalty::Lasso, 0.5),
        level: draws.option(penalty == Penalty::Slope, 0.3),
        concavity: draws.option(matches!(penalty, Penalty::Mcp | Penalty::Scad), 2.5),
        blend: Vec::from_iter(draws.option(penalty == Penalty::Relaxed, 0.5)),
        points: is_spaced.then(|| draws.one_of(&[1, 2, 6, 6, 6, 6, 0, usize::MAX])),
        min_ratio: draws.option(is_spaced, 0.01),
        size: (!shrinks && draws.chance(0.3)).then(|| draws.count() as usize),
        max_size: (alpha.is_empty() && draws.chance(0.2)).then(|| draws.count() as usize),
        standardize: !shrinks || draws.chance(0.7),
        gap: draws.option(shrinks, 1e-6),
        folds: draws.chance(0.4).then(|| draws.count() as usize),
        assess: draws.chance(0.1).then_some(2),
        alpha,
        ..Options::default()
    }
}

#[test]
fn a_result_has_only_finite_figures_that_agree_with_its_status() {
    for_seeds(3000, |draws| {
        let table = Table::awkward(draws);
        let (schema, options) = (schema(draws), options(draws));
        let Some(result) = table.fit(&schema, &options) else { return false };
        for point in &result.path {
            let coefficients = point.coefficients.iter().map(|(_, value)| value);
            let mut figures = (coefficients.chain([point.intercept, point.rss, point.r_squared]))
                .chain([point.alpha, point.objective, point.duality_gap].into_iter().flatten());
            let context = || format!("{options:?} {table:?} {point:?}");
            assert!(figures.all(f64::is_finite), "{}", context());
            assert!(point.rss >= 0.0 && point.r_squared >= -1e-9, "{}", context());
            assert!(point.cv.is_none_or(|cv| cv.mse >= 0.0), "{}", context());
            if point.duality_gap.is_some() {
                let is_tight = point.duality_gap <= result.tolerance;
                assert_eq!(point.status == Status::Converged, is_tight, "{}", context());
            }
        }
        if let Some(model) = &result.model {
            let mut saved = Vec::new();
            model.write(&mut saved).unwrap();
            assert_eq!(&Model::read(&saved[..]).unwrap(), model);
        }
        assert_no_nan(&(result.to_string() + &result.page().to_html()));
        true
    });
}

#[test]
fn extreme_units_give_the_same_choice_or_a_refusal() {
    for_seeds(400, |draws| {
        let (table, schema) = (Table::new(draws, 12, 4), schema(draws));
        let penalty = draws.one_of(&PENALTIES);
        let points = (penalty != Penalty::Forward).then_some(8);
        let options = Options { penalty, points, folds: Some(3), ..Options::default() };
        let mut unit =
            || 2_f64.powi(draws.one_of(&[0, 0, 0, 40, -40, 300, -300, 490, -490, 1000, -1000]));
        let (units, mut scaled) = ([(); 6].map(|()| unit()), table.clone());
        for (column, unit) in scaled.0.iter_mut().zip(units) {
            column.iter_mut().for_each(|value| *value *= unit);
        }
        let Some(found) = scaled.fit(&schema, &options) else { return false };
        let right = table.fit(&schema, &options).unwrap();
        let [found, right] =
            [&found, &right].map(|fit| &fit.path[fit.selected.as_ref().unwrap().index]);
        let context = format!("{units:?} {found:?} {right:?}");
        assert_eq!(
            (found.index, found.terms.indices()),
            (right.index, right.terms.indices()),
            "{context}"
        );
        assert!((found.r_squared - right.r_squared).abs() < 1e-6, "{context}");
        let pairs = found.coefficients.by_column().iter().zip(right.coefficients.by_column());
        for (&(column, found), &(_, right)) in pairs {
            assert!((found * units[column] / units[5] - right).abs() < 1e-5, "{context}");
        }
        true
    });
}

#[test]
fn an_error_that_overflows_in_a_fold_is_infinite_and_not_chosen() {
    let (x, y) = (vec![1e200, 1.0, 2.0, 3.0, 4.0], vec![9.0, 1.1, 1.9, 3.2, 3.9]);
    let options = Options { penalty: Penalty::Forward, folds: Some(5), ..Options::default() };
    let result = Table(vec![x, vec![1.0; 5], y]).fit(&Schema::new("y"), &options).unwrap();
    assert_eq!(result.path[1].cv.map(|cv| cv.mse), Some(f64::INFINITY));
    assert_eq!(result.selected.map(|selected| selected.size), Some(0));
}

#[test]
fn an_objective_that_would_overflow_is_refused() {
    let table = Table(vec![vec![1.0, 2.0, 4.0], vec![1e-300; 3], vec![1e200, 3e200, 2e200]]);
    let schema = Schema { weights: Some("w".into()), ..Schema::new("y") };
    assert_eq!(table.fit(&schema, &Options::default()), None);
}
