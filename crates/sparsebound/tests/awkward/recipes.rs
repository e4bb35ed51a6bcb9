//! `generate`.

use sparsebound::generate::{
    Coefficients, Design, Generated, Pattern, Placement, Recipe, Regression, generate,
};

use crate::{Draws, for_seeds};

fn recipe(draws: &mut Draws) -> Recipe {
    use {Design::*, Pattern::*, Placement::*};
    let patterns = [Constant, Decaying(draws.near(1.0)), Bernoulli, TwoPoint(draws.near(0.5))];
    let (p, s, a) = (draws.count(), draws.count(), draws.near(2.0));
    let sparse = Coefficients::Sparse { p, s, a, pattern: draws.one_of(&patterns) };
    let given = Coefficients::Given((0..draws.below(4)).map(|_| draws.near(1.0)).collect());
    let design = draws.one_of(&[Independent, Ar1, Equicorrelated, Orthogonal]);
    let regression = Regression {
        n: draws.one_of(&[0, 1, 2, 6, 6, usize::MAX]),
        design,
        rho: matches!(design, Ar1 | Equicorrelated).then(|| draws.near(0.5)),
        snr: draws.option(true, 2.0),
    };
    Recipe {
        placement: draws.one_of(&[None, Some(First), Some(Even), Some(Random)]),
        random_signs: draws.chance(0.5),
        sigma: draws.near(1.0),
        regression: draws.chance(0.5).then_some(regression),
        ..Recipe::new(draws.one_of(&[sparse, given]))
    }
}

#[test]
fn a_recipe_is_refused_or_gives_finite_data() {
    for_seeds(5000, |draws| {
        let recipe = recipe(draws);
        let is_finite = |value: &f64| value.is_finite();
        let is_sound = match generate(&recipe) {
            Ok(Generated::Means(sample)) => sample.y.iter().all(is_finite),
            Ok(Generated::Regression(sample)) => sample.x.iter().chain(&sample.y).all(is_finite),
            Err(_) => return false,
        };
        assert!(is_sound, "{recipe:?}");
        true
    });
}
