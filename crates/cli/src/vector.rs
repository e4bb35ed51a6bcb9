//! How `denoise` and `fdr` read their column, and write their results.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use serde::Serialize;
use sparsebound::data::{Vector, VectorRequest};
use sparsebound::vector::{Fault, FaultKind};
use sparsebound::{Cancel, remedy};

use crate::files::{Destination, Outputs, Stoppable};
use crate::output;
use crate::{input, interrupt};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// A table or a vector, or - for standard input
    file: PathBuf,
    /// The column of values [default: the only one with numbers]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// Leave out the rows that lack a value; they keep their places
    #[arg(long)]
    pub(crate) drop_missing: bool,
    /// Write the input's rows as CSV with the results added; - is standard output, in place of the table
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the result as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

/// A column that has been read, and where the results will go.
pub(crate) struct Session {
    pub(crate) input: Vector,
    pub(crate) cancel: Cancel,
    json: bool,
    read: Duration,
    /// For `--out`, `--report` and `--plot`.
    files: [Destination; 3],
}

pub(crate) type Writer<'a> = &'a dyn Fn(&mut Vector, &mut dyn Write) -> io::Result<()>;

impl Session {
    pub(crate) fn open(
        args: &Args,
        errors: Option<&str>,
        plot: Option<&Path>,
    ) -> anyhow::Result<Self> {
        let start = Instant::now();
        let request =
            VectorRequest { column: args.column.as_deref(), errors, keep_all: args.out.is_some() };
        let input = Vector::read(input::table(&args.file)?, request)
            .map_err(input::with_remedy(remedy::for_vector))?;
        let (read, cancel) = (start.elapsed(), interrupt::catch());

        // Rows may take the place of the table, but not of the JSON.
        let outputs = Outputs::apart_from([&args.file]);
        let mut outputs = if args.json { outputs.printing() } else { outputs };
        let rows = outputs.open("--out", args.out.as_deref())?;
        let mut outputs = outputs.printing();
        let files = [
            rows,
            outputs.open("--report", args.report.as_deref())?,
            outputs.open("--plot", plot)?,
        ];
        Ok(Self { input, cancel, json: args.json, read, files })
    }

    pub(crate) fn writes_rows(&self) -> bool {
        !matches!(self.files[0], Destination::Nowhere)
    }

    /// Gives each of these rows its identifier, and adds the notes from reading to `notes`.
    pub(crate) fn annotate<'a>(
        &mut self,
        rows: impl Iterator<Item = (usize, &'a mut Option<String>)>,
        notes: &mut Vec<String>,
    ) -> anyhow::Result<()> {
        notes.splice(..0, self.input.notes.drain(..));
        let (places, ids): (Vec<_>, Vec<_>) = rows.map(|(row, id)| (row - 1, id)).unzip();
        let labels = self.input.labels(&places).context("cannot read the identifiers back")?;
        ids.into_iter().zip(labels.into_iter().flatten()).for_each(|(id, label)| *id = Some(label));
        Ok(())
    }

    /// Prints `result`, and has `writers` write the rows, the page and the plot if they were asked for.
    pub(crate) fn finish(
        mut self,
        result: &(impl Serialize + Display),
        notes: &[String],
        compute: Duration,
        writers: &[Writer<'_>],
    ) -> anyhow::Result<()> {
        let printed = if let Destination::Stdout = self.files[0] {
            output::notes(notes);
            Ok(())
        } else {
            output::print_result(result, notes, self.json.then_some((self.read, compute)))
        };
        let write = |(file, writer): (Destination, &Writer<'_>)| {
            file.save(|out| writer(&mut self.input, &mut Stoppable(out, &self.cancel)))
        };
        self.files.into_iter().zip(writers).map(write).fold(printed, Result::and)
    }
}

/// The error for a `fault` in the column of this name. The notes on how `input` was read come first,
/// since they may be its cause.
pub(crate) fn in_column(fault: Fault, column: &str, input: &Vector) -> anyhow::Error {
    output::notes(&input.notes);
    match fault.kind {
        FaultKind::Missing => anyhow!("in column {column}, {fault}; {}", remedy::FOR_MISSING),
        _ => anyhow!("in column {column}, {fault}"),
    }
}
