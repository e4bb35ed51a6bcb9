//! Penalised paths.

use pyo3::prelude::*;
use sparsebound::fit::{Options, fit_with};

use crate::errors::refused;
use crate::keywords::Keywords;
use crate::output::Output;
use crate::regression::{Fitted, Found, Sample, regress, repeats};

#[pyfunction]
pub(crate) fn fit<'py>(
    sample: Sample<'py>,
    test: Option<Sample<'py>>,
    keywords: Keywords<'py>,
) -> PyResult<Fitted> {
    let options = options(&keywords)?;
    options.check().map_err(refused)?;
    regress(sample, test, &keywords, options.is_one_short_path(), |data, extras| {
        let mut fit = fit_with(data, &options, extras)?;
        Ok(Found {
            model: fit.model.take(),
            status: fit.status,
            gap: fit.gap,
            rss: fit.selected.as_ref().map(|selected| selected.rss),
            output: Output::new(fit),
        })
    })
}

fn options(keywords: &Keywords) -> PyResult<Options> {
    let defaults = Options::default();
    Ok(Options {
        penalty: keywords.choice("penalty")?.unwrap_or(defaults.penalty),
        l1_ratio: keywords.get("l1_ratio")?,
        level: keywords.get("level")?,
        concavity: keywords.get("concavity")?,
        blend: keywords.several("blend")?,
        alpha: keywords.several("alpha")?,
        points: keywords.count("points")?,
        min_ratio: keywords.get("min_ratio")?,
        size: keywords.count("size")?,
        max_size: keywords.count("max_size")?,
        standardize: keywords.get("standardize")?.unwrap_or(defaults.standardize),
        gap: keywords.get("gap")?,
        time_limit: keywords.get("time_limit")?,
        folds: keywords.count("folds")?,
        one_se: keywords.flag("one_se")?,
        needs_model: keywords.flag("needs_model")?,
        assess: repeats(keywords)?,
        seed: keywords.count("random_state")?.unwrap_or(defaults.seed),
    })
}
