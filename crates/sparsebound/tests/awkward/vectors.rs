//! `fdr` and `denoise`.

use sparsebound::Cancel;
use sparsebound::denoise::{self, Center, denoise_with};
use sparsebound::fdr::{self, Kind, Method, NullChoice, Side, fdr};
use sparsebound::rules::RuleName;

use crate::{Draws, EDGES, assert_no_nan, for_seeds};

/// Values that `from_z` makes of noise and signals, perhaps with ties and edges.
fn values(draws: &mut Draws, from_z: impl Fn(f64) -> f64) -> Vec<f64> {
    let (count, edges) = (draws.one_of(&[0, 1, 2, 3, 9, 70]), draws.one_of(&[0.0, 0.0, 0.05, 0.5]));
    let (are_tied, edge) = (draws.chance(0.2), [(); 2].map(|()| draws.one_of(&EDGES)));
    let mut value = || {
        let z = draws.normal() + if draws.chance(0.2) { 6.0 } else { 0.0 };
        let usual = from_z(if are_tied { z.round() } else { z });
        if draws.chance(edges) { draws.one_of(&edge) } else { usual }
    };
    (0..count).map(|_| value()).collect()
}

fn are_usable(values: &[f64], [low, high]: [f64; 2], drop_missing: bool) -> bool {
    values.iter().all(|v| (low..=high).contains(v) || drop_missing && v.is_nan())
        && values.iter().any(|v| !v.is_nan())
}

/// An adjusted value by its definition, from all the `sorted` p-values.
fn adjusted_by_definition(p: f64, sorted: &[f64], tests: f64, method: Method) -> f64 {
    let ranked = sorted.iter().zip(1..).map(|(&other, rank)| (other, f64::from(rank)));
    let unbounded = match method {
        Method::Holm => (ranked.filter(|&(other, _)| other <= p))
            .fold(0.0, |most: f64, (other, rank)| most.max(other * (tests - rank + 1.0))),
        _ => (ranked.filter(|&(other, _)| other >= p))
            .fold(1.0, |least: f64, (other, rank)| least.min(other * (tests / rank))),
    };
    unbounded.min(1.0)
}

#[test]
fn a_discovery_is_a_test_whose_adjusted_value_is_within_the_level() {
    for_seeds(4000, |draws| {
        let kind = draws.one_of(&[Kind::P, Kind::P, Kind::LogP, Kind::Z, Kind::T]);
        let (is_score, unit) = (matches!(kind, Kind::Z | Kind::T), draws.near(1.0));
        let (values, range) = match kind {
            Kind::P => (values(draws, |z| (-z * z).exp()), [0.0, 1.0]),
            Kind::LogP => (values(draws, |z| -z * z * unit), [f64::MIN, 0.0]),
            _ => (values(draws, |z| z * unit), [f64::MIN, f64::MAX]),
        };
        let options = fdr::Options {
            kind,
            df: (kind == Kind::T).then(|| draws.near(4.0)),
            side: is_score.then(|| draws.one_of(&[Side::Two, Side::Upper, Side::Lower])),
            null: match is_score && draws.chance(0.3) {
                true => NullChoice::Empirical,
                false => NullChoice::Theoretical,
            },
            level: draws.near(0.1),
            method: draws.one_of(&[Method::Bh, Method::By, Method::Storey, Method::Holm]),
            tests: draws.chance(0.3).then(|| draws.count()),
            drop_missing: draws.chance(0.5),
        };
        let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
        sorted.sort_by(f64::total_cmp);
        let is_valid = options.check().is_ok()
            && are_usable(&values, range, options.drop_missing)
            && options.tests.is_none_or(|tests| tests >= sorted.len() as u64);
        let Ok(found) = fdr(&values, &options) else {
            assert!(!is_valid || options.null == NullChoice::Empirical, "{options:?} {values:?}");
            return false;
        };
        assert!(is_valid, "{options:?} {values:?}");
        let all = found.adjusted(&values, &Cancel::new()).unwrap().into_values();
        for (place, (&value, adjusted)) in values.iter().zip(all).enumerate() {
            let context = || format!("{adjusted:e} for {value:e}, {options:?} {values:?}");
            assert_eq!((0.0..=1.0).contains(&adjusted), !value.is_nan(), "{}", context());
            assert_eq!(found.support.contains(place), adjusted <= options.level, "{}", context());
            if kind == Kind::P
                && matches!(options.method, Method::Bh | Method::Holm)
                && value >= 0.0
            {
                let right =
                    adjusted_by_definition(value, &sorted, found.tests as f64, options.method);
                assert!((adjusted - right).abs() <= 1e-12 * right + 1e-320, "{}", context());
            }
        }
        assert_eq!(found.leaders.len(), found.count.min(20));
        assert_no_nan(&(found.to_string() + &found.page().to_html()));
        true
    });
}

fn denoise_options(draws: &mut Draws, unit: f64) -> denoise::Options {
    use RuleName::*;
    let rules = [Minimax, Consistent, Scaled, Adaptive, Top, Hard, Soft, Bh, Slope, Mcp, Scad];
    let (rule, center) = (draws.one_of(&rules), draws.near(0.0));
    denoise::Options {
        rule,
        sigma: draws.option(true, unit),
        center: draws.one_of(&[Center::Value(0.0), Center::Value(center), Center::Median]),
        gamma: draws.option(matches!(rule, Minimax | Consistent), 2.5),
        level: draws.option(matches!(rule, Bh | Slope), 0.2),
        threshold: draws.option(matches!(rule, Hard | Soft | Mcp | Scad), 2.0 * unit),
        concavity: draws.option(matches!(rule, Mcp | Scad), 2.5),
        s: matches!(rule, Scaled | Adaptive | Top).then(|| draws.count()),
        a: (rule == Scaled).then(|| draws.near(5.0 * unit)),
        q: draws.option(rule == Adaptive, 1.0),
        max_size: (rule == Minimax && draws.chance(0.3)).then(|| draws.count()),
        slope_weights: None,
        drop_missing: draws.chance(0.5),
    }
}

#[test]
fn the_picks_are_the_largest_values_and_shrink_towards_the_center() {
    for_seeds(4000, |draws| {
        let unit = draws.one_of(&[1.0, 1.0, 1e-300, 1e-320, 1e300, 2e307]);
        let (y, options) = (values(draws, |z| z * unit), denoise_options(draws, unit));
        let error = draws.near(2.0);
        let errors: Option<Vec<f64>> =
            draws.chance(0.3).then(|| y.iter().map(|_| draws.one_of(&[error, 1.0])).collect());
        let errors = errors.as_deref();
        let Ok(found) = denoise_with(&y, errors, &options, &Cancel::new()) else { return false };
        let context = format!("{options:?} {y:?} {errors:?} {found:?}");
        assert!(are_usable(&y, [f64::MIN, f64::MAX], options.drop_missing), "{context}");
        assert!(found.sigma > 0.0 && found.sigma.is_finite(), "{context}");
        assert!((0.0..=found.count as f64).contains(&found.expected_false), "{context}");
        assert!((0.0..=1.0).contains(&found.noise_fwer), "{context}");
        assert_eq!((found.support.len(), found.estimates.len()), (found.count, found.count));
        let size =
            |place: usize| (y[place] - found.center).abs() / errors.map_or(1.0, |e| e[place]);
        let others = (0..y.len()).filter(|&place| !found.support.contains(place));
        let largest_other = others.map(size).fold(0.0, f64::max);
        for (place, estimate) in found.support.iter().zip(&found.estimates) {
            let (low, high) = (y[place].min(found.center), y[place].max(found.center));
            assert!(size(place) >= largest_other && (low..=high).contains(estimate), "{context}");
        }
        assert_no_nan(&found.to_string());
        if draws.chance(0.3) {
            assert_no_nan(&found.page(&y, errors).to_html());
        }
        true
    });
}
