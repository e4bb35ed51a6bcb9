//! Planning a study.

use pyo3::prelude::*;
use sparsebound::plan::{Options, plan_with};
use sparsebound::rules::Rules;

use crate::errors::respelt;
use crate::job;
use crate::keywords::Keywords;
use crate::output::Output;

#[pyfunction]
pub(crate) fn plan(keywords: Keywords) -> PyResult<Output> {
    let options = Options {
        p: keywords.needed("p", Keywords::count)?,
        s: keywords.needed("s", Keywords::count)?,
        a: keywords.get("a")?,
        sigma: keywords.get("sigma")?,
        n: keywords.count("n")?,
        fdr: keywords.get("fdr")?,
        power: keywords.get("power")?,
        recovery: keywords.get("recovery")?,
        rules: Rules {
            name: keywords.choices("rule")?,
            gamma: keywords.several("gamma")?,
            level: keywords.several("level")?,
            threshold: keywords.several("threshold")?,
            concavity: keywords.get("concavity")?,
            max_size: keywords.count("max_size")?,
            slope_weights: keywords.slope_weights()?,
            assumed_s: keywords.count("assumed_s")?,
            assumed_a: keywords.get("assumed_a")?,
        },
        seed: keywords.count("seed")?.unwrap_or(Options::default().seed),
    };
    job::run(&keywords, |job| plan_with(&options, &job.cancel).map(Output::new).map_err(respelt))
}
