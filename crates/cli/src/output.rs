//! Results go to standard output, and all else to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use anyhow::Context;
use serde::Serialize;
use sparsebound::report::printable;

/// Writes a note or an error, which may quote the user's file, to standard error.
pub(crate) fn remark(kind: &str, text: &str) {
    // A closed standard error must not cost the result.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(text));
}

pub(crate) fn notes(notes: &[String]) {
    notes.iter().for_each(|note| remark("note", note));
}

/// Prints `result` for people after its notes or, given the times to read and to compute, as JSON.
pub(crate) fn print_result(
    result: &(impl Display + Serialize),
    its_notes: &[String],
    json: Option<(Duration, Duration)>,
) -> anyhow::Result<()> {
    if let Some((read, compute)) = json {
        return print_json(result, read, compute);
    }
    notes(its_notes);
    print(|out| write!(out, "{result}"))
}

/// Writes to standard output. A reader that has seen enough and closed the pipe is no error.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Prints `result`, a struct, as JSON with the time that it took added as `seconds`.
pub(crate) fn print_json(
    result: &impl Serialize,
    read: Duration,
    compute: Duration,
) -> anyhow::Result<()> {
    #[derive(Serialize)]
    struct Timed<'a, T> {
        #[serde(flatten)]
        result: &'a T,
        seconds: serde_json::Value,
    }
    let seconds = serde_json::json!({"read": read.as_secs_f64(), "compute": compute.as_secs_f64()});
    print(|out| {
        serde_json::to_writer(&mut *out, &Timed { result, seconds })?;
        writeln!(out)
    })
}

pub(crate) fn buffered(
    output: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(1 << 16, output);
    write(&mut output)?;
    output.flush()
}
