//! The best subset.

use pyo3::prelude::*;
use sparsebound::select::{Models, Options, select_with};
use sparsebound::{NoiseLevel, PenaltyWeight};

use crate::errors::refused;
use crate::keywords::Keywords;
use crate::output::Output;
use crate::regression::{Fitted, Found, Sample, regress, repeats};

#[pyfunction]
pub(crate) fn select<'py>(
    sample: Sample<'py>,
    test: Option<Sample<'py>>,
    keywords: Keywords<'py>,
) -> PyResult<Fitted> {
    let options = options(&keywords)?;
    options.check().map_err(refused)?;
    regress(sample, test, &keywords, options.is_one_search(), |data, extras| {
        let selection = select_with(data, &options, extras)?;
        Ok(Found {
            model: Some(selection.model.clone()),
            status: selection.status,
            gap: Some(selection.gap),
            rss: Some(selection.selected.rss),
            output: Output::new(selection),
        })
    })
}

fn options(keywords: &Keywords) -> PyResult<Options> {
    let defaults = Options::default();
    Ok(Options {
        criterion: keywords.choice("criterion")?,
        models: match (keywords.count("size")?, keywords.flag("all_sizes")?) {
            (None, false) => Models::Best,
            (None, true) => Models::OfEachSize,
            (Some(size), false) => Models::OfSize(size),
            (Some(_), true) => return Err(refused("give either size or all_sizes, not both")),
        },
        top: keywords.count("top")?,
        max_size: keywords.count("max_size")?,
        max_columns: keywords.count("max_columns")?,
        sigma: keywords.checked("sigma", NoiseLevel::new)?,
        gamma: keywords.checked("gamma", PenaltyWeight::new)?,
        ebic_gamma: keywords.get("ebic_gamma")?,
        ridge: keywords.get("ridge")?.unwrap_or(defaults.ridge),
        l0: keywords.get("l0")?,
        time_limit: keywords.get("time_limit")?,
        gap: keywords.get("gap")?.unwrap_or(defaults.gap),
        folds: keywords.count("folds")?,
        assess: repeats(keywords)?,
        survey: keywords.flag("survey")?,
        seed: keywords.count("random_state")?.unwrap_or(defaults.seed),
    })
}
