//! `sparsebound select`.

mod args;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, anyhow, ensure};
use sparsebound::data::{DataError, Dataset, NewData};
use sparsebound::select::{Extras, SelectError, Selection, select_with};

pub(crate) use args::Args;

use crate::output::{self, Destination};
use crate::progress::ProgressLine;
use crate::{input, interrupt};

type Writer = fn(&Selection, &mut dyn Write) -> io::Result<()>;

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (schema, options) = (args.schema()?, args.options()?);
    let both_piped = args.file == Path::new("-") && args.test.as_ref() == Some(&args.file);
    ensure!(!both_piped, "the data and the test data cannot both come from standard input");
    let start = Instant::now();
    let data = Dataset::read(input::table(&args.file)?, &schema).map_err(with_remedy)?;
    let test = args.test.as_deref().map(|path| read_test(path, &data)).transpose()?;
    let read = start.elapsed();

    let cancel = Some(interrupt::catch());
    // Opened now, so that a long search does not end in finding that one cannot be written.
    let files = open_files(&args)?;
    let (start, line) = (Instant::now(), ProgressLine::start());
    let progress = line.as_ref().map(|line| {
        let show = line.updater();
        Arc::new(move |progress: &_| show(format!("{progress}"))) as sparsebound::select::Observer
    });
    let selection = select_with(&data, &options, &Extras { test: test.as_ref(), cancel, progress });
    let compute = start.elapsed();
    drop(line);
    let selection = selection.map_err(|error| with_advice(error, &data))?;

    let printed = if args.json {
        output::print_json(&selection, read, compute)
    } else {
        selection.notes.iter().for_each(|note| output::remark("note", note));
        output::print(|out| write!(out, "{selection}"))
    };
    // One output that fails must not cost the others.
    let write = |(file, writer): (Destination, Writer)| {
        file.write(|out| writer(&selection, out)).and_then(|()| file.commit())
    };
    files.into_iter().map(write).fold(printed, Result::and)
}

fn read_test(path: &Path, data: &Dataset) -> anyhow::Result<NewData> {
    let test = NewData::read(input::table(path)?, &data.encoding, data.test_reading());
    test.map_err(with_remedy_for_new_data).context("in the test data")
}

fn open_files(args: &Args) -> anyhow::Result<Vec<(Destination, Writer)>> {
    let wanted: [(_, _, Writer); 3] = [
        ("--save", &args.save, |selection, out| selection.model.write(out)),
        ("--plot", &args.plot, |selection, out| {
            out.write_all(selection.plot().to_svg().as_bytes())
        }),
        ("--report", &args.report, |selection, out| {
            out.write_all(selection.page().to_html().as_bytes())
        }),
    ];
    let inputs: Vec<&Path> = args.test.iter().chain([&args.file]).map(AsRef::as_ref).collect();
    let mut files: Vec<(Destination, Writer)> = Vec::new();
    for (option, path, writer) in wanted {
        let Some(path) = path else { continue };
        let other_image = ["png", "pdf", "jpg", "jpeg"]
            .iter()
            .any(|kind| path.extension() == Some(kind.as_ref()));
        ensure!(
            !other_image,
            "{option} cannot write {}: plots are SVG, reports HTML and models JSON",
            path.display()
        );
        let file = Destination::open_apart(path, &inputs)?;
        let taken = files
            .iter()
            .map(|(other, _)| other)
            .chain([&Destination::Stdout])
            .any(|other| other.is_same_as(&file));
        ensure!(!taken, "{option} needs a file of its own, but {} is in use", path.display());
        files.push((file, writer));
    }
    Ok(files)
}

fn with_advice(error: SelectError, data: &Dataset) -> anyhow::Error {
    let cause = if let SelectError::InFold(_, cause) = &error { cause } else { &error };
    match cause {
        SelectError::SigmaNeeded(_) => anyhow!("{error}; give it with --sigma"),
        SelectError::NoCandidates if !data.notes.is_empty() => {
            anyhow!("{error}. {}", data.notes.join(" "))
        }
        _ => error.into(),
    }
}

/// As [`with_remedy`], for a file whose columns a model has already fixed.
pub(crate) fn with_remedy_for_new_data(error: DataError) -> anyhow::Error {
    match error {
        DataError::Io(_) | DataError::Missing { .. } => with_remedy(error),
        _ => error.into(),
    }
}

/// Adds the option, if there is one, that gets past `error`.
fn with_remedy(error: DataError) -> anyhow::Error {
    let remedy = match error {
        DataError::Io(_) => return anyhow!("cannot read the input: {error}"),
        DataError::Missing { .. } => "--drop-missing drops them",
        DataError::NotANumber(_) | DataError::NumberAmongText(_) => {
            "correct the file, or name the column in --factor or --exclude"
        }
        DataError::ForcedSetAside(_) => "to use text as categories, name it in --factor too",
        DataError::SimilarLevels(..) => "make them agree, or keep them apart with --factor",
        DataError::NestedColumn(_)
        | DataError::NoCompleteRows(_)
        | DataError::TooManyLevels { .. } => "--exclude leaves it out",
        _ => return error.into(),
    };
    anyhow!("{error}; {remedy}")
}
