//! From a study's lists to its settings.

use super::super::study::{Key, name_of};
use super::super::{Model, Setting, SimulateError, Study};
use crate::generate::Design;

/// The name of the user's own design.
pub(in crate::simulate) const GIVEN: &str = "given";
const MOST_SETTINGS: usize = 10_000;

/// The models of the study, once each.
pub(super) fn models(study: &Study, has_given: bool) -> Vec<Model> {
    let has_design = has_given || !study.design.is_empty() || !study.n.is_empty();
    let default = [if has_design { Model::Regression } else { Model::Means }];
    let listed = if study.model.is_empty() { &default } else { &study.model[..] };
    [Model::Means, Model::Regression].into_iter().filter(|model| listed.contains(model)).collect()
}

/// Every combination of the study's values, the later keys changing fastest. `given` is the shape
/// of the user's own design.
pub(super) fn settings(
    study: &Study,
    given: Option<(u64, u64)>,
) -> Result<Vec<Setting>, SimulateError> {
    let models = models(study, given.is_some());
    check_keys(study, &models, given)?;
    let or_given = |values: &[u64], size: Option<u64>| match values {
        [] => Vec::from_iter(size),
        listed => listed.to_vec(),
    };
    let (n, p) = (or_given(&study.n, given.map(|x| x.0)), or_given(&study.p, given.map(|x| x.1)));
    let start = |model| Combinations {
        study,
        all: vec![Setting { model, sigma: 1.0, ..Setting::default() }],
    };
    let mut grid = Combinations { study, all: Vec::new() };
    if models.contains(&Model::Means) {
        grid.all.extend(start(Model::Means).by("p", &p, |each, p| each.p = p)?.all);
    }
    if models.contains(&Model::Regression) {
        let is_default = study.design.is_empty() && given.is_none();
        for &design in if is_default { &[Design::Independent][..] } else { &study.design } {
            let rho = if design.is_correlated() { &study.rho[..] } else { &[] };
            let shapes = start(Model::Regression)
                .by("design", &[design], |each, design| each.design = Some(name_of(design)))?
                .by("rho", rho, |each, rho| each.rho = Some(rho))?
                .by("n", &n, |each, n| each.n = Some(n))?
                .by("p", &p, |each, p| each.p = p)?;
            grid.all.extend(shapes.all);
            grid.check_size("design", grid.all.len())?;
        }
        if let Some((n, p)) = given {
            let design = Some(GIVEN.to_owned());
            grid.all.push(Setting {
                design,
                n: Some(n),
                p,
                ..start(Model::Regression).all.remove(0)
            });
        }
    }
    let mut settings = grid
        .by("s", &study.s, |each, s| each.s = s)?
        .by("s_power", &study.s_power, |each, power| each.s_power = Some(power))?
        .by("a", &study.a, |each, a| each.a = Some(a))?
        .by("a_ratio", &study.a_ratio, |each, ratio| each.a_ratio = Some(ratio))?
        .by("snr", &study.snr, |each, snr| each.snr = Some(snr))?
        .by("decay", &study.decay, |each, decay| each.decay = Some(decay))?
        .by("sigma", &study.sigma, |each, sigma| each.sigma = sigma)?
        .all;
    settings.iter_mut().try_for_each(|setting| derive(study, setting))?;
    Ok(settings)
}

struct Combinations<'a> {
    study: &'a Study,
    all: Vec<Setting>,
}

impl Combinations<'_> {
    /// Each setting with each of `values`, if there are any.
    fn by<T: Copy>(
        mut self,
        key: &'static str,
        values: &[T],
        set: impl Fn(&mut Setting, T),
    ) -> Result<Self, SimulateError> {
        if !values.is_empty() {
            self.check_size(key, self.all.len().saturating_mul(values.len()))?;
            let pairs =
                self.all.iter().flat_map(|each| values.iter().map(move |&value| (each, value)));
            let with_value = |(each, value): (&Setting, T)| {
                let mut setting = each.clone();
                set(&mut setting, value);
                setting
            };
            self.all = pairs.map(with_value).collect();
        }
        Ok(self)
    }

    fn check_size(&self, key: &'static str, size: usize) -> Result<(), SimulateError> {
        if size <= MOST_SETTINGS {
            return Ok(());
        }
        let reason = format!(
            "with `{key}` the grid has at least {size} settings, and the limit is {MOST_SETTINGS}"
        );
        Err(self.study.refusal(Key::Top(key), reason))
    }
}

/// Works out `s` and `a` where they follow from other values.
fn derive(study: &Study, setting: &mut Setting) -> Result<(), SimulateError> {
    let p = setting.p as f64;
    if let Some(power) = setting.s_power {
        if !(0.0..=1.0).contains(&power) {
            return Err(study.refusal(
                Key::Top("s_power"),
                format!("`s_power` must be from 0 to 1, got {power}"),
            ));
        }
        setting.s = p.powf(power).round() as u64;
    }
    if let Some(ratio) = setting.a_ratio {
        if !(1..setting.p).contains(&setting.s) {
            return Err(study.refusal(
                Key::Top("a_ratio"),
                format!("at {setting}: `a_ratio` needs 1 <= s < p"),
            ));
        }
        let rows = setting.n.unwrap_or(1) as f64;
        setting.a = Some(ratio * setting.sigma * (2.0 * (p / setting.s as f64).ln() / rows).sqrt());
    }
    if setting.a.or(setting.snr).is_none() {
        if setting.s > 0 {
            let key = if setting.s_power.is_some() { "s_power" } else { "s" };
            return Err(
                study.refusal(Key::Top(key), "give the signals' size with `a`, `a_ratio` or `snr`")
            );
        }
        setting.a = Some(0.0);
    }
    Ok(())
}

/// Refuses keys that are missing, at odds, or of no use.
fn check_keys(
    study: &Study,
    models: &[Model],
    given: Option<(u64, u64)>,
) -> Result<(), SimulateError> {
    let (means, regression) = (models.contains(&Model::Means), models.contains(&Model::Regression));
    let has = |values: &[f64]| !values.is_empty();
    let correlated = regression && study.design.iter().any(|design| design.is_correlated());
    let only_given = given.filter(|_| study.design.is_empty());
    let differs = |values: &[u64], size| values.iter().any(|&value| value != size);
    let faults = [
        (
            "p",
            study.p.is_empty() && given.is_none(),
            "give the number of means or columns with `p`",
        ),
        (
            "s",
            study.s.is_empty() && !has(&study.s_power),
            "give the number of signals with `s` or `s_power`",
        ),
        ("s_power", !study.s.is_empty() && has(&study.s_power), "give `s` or `s_power`, not both"),
        ("a_ratio", has(&study.a) && has(&study.a_ratio), "give `a` or `a_ratio`, not both"),
        (
            "snr",
            has(&study.snr) && (has(&study.a) || has(&study.a_ratio)),
            "`snr` sets the signals' size, so leave out `a` and `a_ratio`",
        ),
        ("snr", has(&study.snr) && means, "`snr` is for regression, and not the means model"),
        ("n", !regression && !study.n.is_empty(), "the means model has no `n`"),
        ("design", !regression && !study.design.is_empty(), "the means model has no `design`"),
        ("design_file", !regression && given.is_some(), "the means model has no `design_file`"),
        (
            "model",
            regression && study.n.is_empty() && given.is_none(),
            "give a regression's rows with `n`",
        ),
        ("design", correlated && !has(&study.rho), "the ar1 and equicorrelated designs need `rho`"),
        ("rho", !correlated && has(&study.rho), "`rho` is for the ar1 and equicorrelated designs"),
        (
            "standardize",
            given.is_none() && study.standardize.is_some(),
            "`standardize` is for a `design_file`",
        ),
        (
            "design_exclude",
            study.design_file.is_none() && !study.design_exclude.is_empty(),
            "`design_exclude` is for a `design_file`",
        ),
    ];
    if let Some((key, _, reason)) = faults.into_iter().find(|fault| fault.1) {
        return Err(study.refusal(Key::Top(key), reason));
    }
    match only_given {
        Some((n, _)) if differs(&study.n, n) => {
            Err(study
                .refusal(Key::Top("n"), format!("the given design has {n} rows: leave out `n`")))
        }
        Some((_, p)) if differs(&study.p, p) && !means => Err(study
            .refusal(Key::Top("p"), format!("the given design has {p} columns: leave out `p`"))),
        _ => Ok(()),
    }
}
