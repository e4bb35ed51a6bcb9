//! `sparsebound predict`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, ensure};
use sparsebound::predict::Model;
use sparsebound::remedy;

use crate::files::{Outputs, Stoppable};
use crate::input::{self, with_remedy};
use crate::{interrupt, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A model saved with --save
    model: PathBuf,
    /// A table with the columns that the model uses, or - for standard input
    file: PathBuf,
    /// Leave a row that lacks a value without a prediction; it keeps its place
    #[arg(long)]
    drop_missing: bool,
    /// Write the predictions as CSV, with every digit, in place of the table; - is standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let pipe = Path::new("-");
    ensure!(
        args.model != pipe || args.file != pipe,
        "the model and the data cannot both come from standard input"
    );
    ensure!(
        !args.json || args.out.as_deref() != Some(pipe),
        "--json and --out cannot both go to standard output"
    );
    let start = Instant::now();
    let model = Model::read(input::open(&args.model)?);
    let model = model.with_context(|| format!("cannot load {}", args.model.display()))?;
    let data = model
        .read_data(input::table(&args.file)?, args.drop_missing)
        .map_err(with_remedy(remedy::for_new_data))?;
    let read = start.elapsed();
    let result = model.apply(&data)?;
    let compute = start.elapsed() - read;
    if let Some(path) = &args.out {
        let cancel = interrupt::catch();
        let file = Outputs::apart_from([&args.model, &args.file]).open("--out", Some(path))?;
        file.save(|out| result.write_csv(Stoppable(out, &cancel)))?;
    }
    if args.json {
        return output::print_json(&result, read, compute);
    }
    output::notes(&result.notes);
    if args.out.is_some() { Ok(()) } else { output::print(|out| write!(out, "{}", result.table())) }
}
