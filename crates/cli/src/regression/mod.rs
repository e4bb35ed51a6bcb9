//! How `select` and `fit` read their data, and write their results.

mod args;

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, anyhow, ensure};
use serde::Serialize;
use sparsebound::data::{Dataset, NewData};
use sparsebound::predict::Model;
use sparsebound::regression::{Extras, JobError, Observer};
use sparsebound::remedy;
use sparsebound::report::{Page, Plot};

pub(crate) use args::Args;

use crate::files::Outputs;
use crate::input::with_remedy;
use crate::output;
use crate::progress::ProgressLine;
use crate::{input, interrupt};

/// What a job gives.
pub(crate) trait Outcome: Serialize + Display {
    fn notes(&self) -> &[String];
    fn model(&self) -> Option<&Model>;
    fn plot(&self) -> Plot;
    fn page(&self) -> Page;
}

pub(crate) fn run<T: Outcome>(
    args: &Args,
    job: impl FnOnce(&Dataset, &Extras) -> Result<T, JobError>,
) -> anyhow::Result<()> {
    let schema = args.schema()?;
    let both_piped = args.file == Path::new("-") && args.test.as_ref() == Some(&args.file);
    ensure!(!both_piped, "the data and the test data cannot both come from standard input");
    let start = Instant::now();
    let data = Dataset::read(input::table(&args.file)?, &schema)
        .map_err(with_remedy(remedy::for_dataset))?;
    let test = args.test.as_deref().map(|path| read_test(path, &data)).transpose()?;
    let read = start.elapsed();

    let cancel = Some(interrupt::catch());
    // Opened now, so that a long search does not end in finding that one cannot be written.
    let mut outputs = Outputs::apart_from(args.test.iter().chain([&args.file])).printing();
    let save = outputs.open("--save", args.save.as_deref())?;
    let plot = outputs.open("--plot", args.plot.as_deref())?;
    let report = outputs.open("--report", args.report.as_deref())?;
    let (start, line) = (Instant::now(), ProgressLine::start());
    let progress = line.as_ref().map(|line| {
        let show = line.updater();
        Arc::new(move |progress: &_| show(format!("{progress}"))) as Observer
    });
    let result = job(&data, &Extras { test: test.as_ref(), cancel, progress });
    let compute = start.elapsed();
    drop(line);
    let result = result.map_err(|error| with_advice(error, &data))?;

    let stopped = || io::Error::other("the work was stopped before a model was selected");
    output::print_result(&result, result.notes(), args.json.then_some((read, compute)))
        .and(save.save(|out| result.model().ok_or_else(stopped)?.write(out)))
        .and(plot.save_text(|| result.plot().to_svg()))
        .and(report.save_text(|| result.page().to_html()))
}

fn read_test(path: &Path, data: &Dataset) -> anyhow::Result<NewData> {
    let test = NewData::read(input::table(path)?, &data.encoding, data.test_reading());
    test.map_err(with_remedy(remedy::for_new_data)).context("in the test data")
}

fn with_advice(error: JobError, data: &Dataset) -> anyhow::Error {
    let cause = if let JobError::InFold(_, cause) = &error { cause } else { &error };
    match cause {
        JobError::SigmaNeeded(_) => anyhow!("{error}; give it with --sigma"),
        JobError::NoCandidates if !data.notes.is_empty() => {
            anyhow!("{error}. {}", data.notes.join(" "))
        }
        _ => error.into(),
    }
}
