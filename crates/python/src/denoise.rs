//! A sparse estimate of a vector of means.

use std::fmt;
use std::sync::Arc;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use serde::Serialize;
use sparsebound::Cancel;
use sparsebound::denoise::{Center, Options, denoise_with};
use sparsebound::report::{Page, Plot};
use sparsebound::rules::RuleName;

use crate::errors::{refused, respelt};
use crate::job;
use crate::kept::Kept;
use crate::keywords::Keywords;
use crate::output::{Output, Shown, indices};

#[derive(Serialize)]
#[serde(transparent)]
struct Found {
    result: sparsebound::denoise::Denoised,
    #[serde(skip)]
    options: Options,
    #[serde(skip)]
    y: Kept,
    #[serde(skip)]
    errors: Option<Kept>,
}

#[pyclass(module = "sparsebound._native", frozen)]
pub(crate) struct Denoised(Arc<Found>);

#[pyfunction]
pub(crate) fn denoise<'py>(
    y: PyReadonlyArray1<'py, f64>,
    se: Option<PyReadonlyArray1<'py, f64>>,
    keywords: Keywords<'py>,
) -> PyResult<Denoised> {
    let options = options(&keywords)?;
    let (values, spread) = (y.as_slice()?, se.as_ref().map(|se| se.as_slice()).transpose()?);
    let (y, errors) = (Kept::new(&y)?, se.as_ref().map(Kept::new).transpose()?);
    // SLOPE may need a quantile for each value.
    let cost = if options.rule == RuleName::Slope { 4 } else { 1 };
    job::run_unless_brief(cost * values.len() <= job::BRIEF_TO_SCAN, &keywords, |job| {
        let result = denoise_with(values, spread, &options, &job.cancel).map_err(respelt)?;
        Ok(Denoised(Arc::new(Found { result, options, y, errors })))
    })
}

fn options(keywords: &Keywords) -> PyResult<Options> {
    let defaults = Options::default();
    Ok(Options {
        rule: keywords.choice("rule")?.unwrap_or(defaults.rule),
        sigma: keywords.get("sigma")?,
        center: match keywords.word("center")? {
            Some(word) => word.parse().map_err(refused)?,
            None => keywords.get("center")?.map_or(defaults.center, Center::Value),
        },
        gamma: keywords.get("gamma")?,
        level: keywords.get("level")?,
        threshold: keywords.get("threshold")?,
        concavity: keywords.get("concavity")?,
        s: keywords.count("s")?,
        a: keywords.get("a")?,
        q: keywords.get("q")?,
        max_size: keywords.count("max_size")?,
        slope_weights: keywords.slope_weights()?,
        drop_missing: keywords.flag("drop_missing")?,
    })
}

#[pymethods]
impl Denoised {
    fn output(&self) -> Output {
        Output(self.0.clone())
    }

    /// The count, the center and sigma.
    fn figures(&self) -> (usize, f64, f64) {
        (self.0.result.count, self.0.result.center, self.0.result.sigma)
    }

    fn indices<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<isize>> {
        indices(py, self.0.result.support.iter())
    }

    fn missing<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<isize>> {
        indices(py, self.0.result.missing.iter())
    }

    fn estimates<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, &self.0.result.estimates)
    }
}

impl Found {
    /// What `draw` makes of the values and their errors, unless those have changed.
    fn drawn<T: Send>(&self, draw: impl FnOnce(&[f64], Option<&[f64]>) -> T + Send) -> Option<T> {
        let draw = |y: &[f64], errors: Option<&[f64]>| {
            // Denoising costs little beside drawing, and shows any edit that the result would belie.
            let again = denoise_with(y, errors, &self.options, &Cancel::new()).ok()?;
            let [now, then] = [&again, &self.result]
                .map(|r| (r.center, r.sigma, &r.support, &r.estimates, &r.missing));
            (now == then).then(|| draw(y, errors))
        };
        self.y.with(|y| match &self.errors {
            Some(errors) => errors.with(|errors| draw(y, Some(errors)))?,
            None => draw(y, None),
        })?
    }
}

impl fmt::Display for Found {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.result.fmt(formatter)
    }
}

impl Shown for Found {
    fn notes(&self) -> &[String] {
        &self.result.notes
    }

    fn page(&self) -> Page {
        self.drawn(|y, errors| self.result.page(y, errors)).unwrap_or_else(|| {
            let page = Page::new("Sparse means").list(&self.result.notes);
            page.paragraph("The values have changed since, so there is no plot.")
                .table(&self.result.table())
        })
    }

    fn plots(&self) -> Vec<Plot> {
        Vec::from_iter(self.drawn(|y, errors| self.result.plot(y, errors)))
    }
}
