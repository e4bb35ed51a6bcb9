//! A command line as a call to the library, with its data already in memory.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, BufWriter};

use anyhow::{Result, bail, ensure};
use sparsebound::data::{Dataset, Schema, TableFile, Vector, VectorRequest};
use sparsebound::report::Page;
use sparsebound::{Cancel, bounds, denoise, fdr, fit, generate, plan, predict, select, simulate};

use crate::features::Line;

type Call = Box<dyn FnMut() -> Result<()>>;

pub(crate) fn prepare(mut line: Line) -> Result<Call> {
    let call = call_for(&mut line)?;
    ensure!(line.options.is_empty(), "these were not passed on: {:?}", line.options);
    Ok(call)
}

fn call_for(line: &mut Line) -> Result<Call> {
    let file = line.inputs().last().cloned().unwrap_or_default();
    let (out, report) = (line.take::<String>("out")?, line.take::<String>("report")?);
    let (keep_all, survey) = (out.is_some(), report.is_some());
    let schema = Schema {
        weights: line.take("weights")?,
        ..Schema::new(line.take::<String>("response")?.unwrap_or_default())
    };
    let open = move || TableFile::open(&file);
    let vector = |file| Vector::read(file, VectorRequest { keep_all, ..Default::default() });
    let write = move |rows: &mut dyn FnMut(BufWriter<File>) -> io::Result<()>| {
        out.as_ref()
            .map_or(Ok(()), |path| rows(BufWriter::with_capacity(1 << 16, File::create(path)?)))
    };
    let show = move |page: &dyn Fn() -> Page| {
        report.as_ref().map_or(Ok(()), |path| fs::write(path, page().to_html()))
    };
    Ok(match line.job.clone().as_str() {
        "read" => call(move || Ok(Dataset::read(open()?, &schema)?)),
        "select" => {
            let data = Dataset::read(open()?, &schema)?;
            let options = select::Options {
                criterion: line.choice("criterion")?,
                top: line.take("top")?,
                folds: line.take("folds")?,
                assess: line.take("assess")?,
                survey,
                ..Default::default()
            };
            call(move || {
                let found = select::select(&data, &options)?;
                Ok(show(&|| found.page()).map(|()| found)?)
            })
        }
        "fit" => {
            let data = Dataset::read(open()?, &schema)?;
            let options = fit::Options {
                penalty: line.choice("penalty")?.unwrap_or(fit::Penalty::Lasso),
                alpha: Vec::from_iter(line.take("alpha")?),
                folds: line.take("folds")?,
                assess: line.take("assess")?,
                ..Default::default()
            };
            call(move || {
                let found = fit::fit(&data, &options)?;
                Ok(show(&|| found.page()).map(|()| found)?)
            })
        }
        "predict" => {
            let model = predict::Model::read(File::open(&line.files[0])?)?;
            let data = model.read_data(open()?, false)?;
            call(move || {
                let found = model.apply(&data)?;
                Ok(write(&mut |out| found.write_csv(out)).map(|()| found)?)
            })
        }
        "denoise" => {
            let mut y = vector(open()?)?;
            call(move || {
                let found = denoise::denoise(y.values(), &Default::default())?;
                write(&mut |out| found.write_csv(&mut y, out))?;
                Ok(show(&|| found.page(y.values(), None)).map(|()| found)?)
            })
        }
        "fdr" => {
            let (mut y, kind) = (vector(open()?)?, line.choice("kind")?.unwrap_or(fdr::Kind::P));
            let options = fdr::Options { kind, df: line.take("df")?, ..Default::default() };
            call(move || {
                let found = fdr::fdr(y.values(), &options)?;
                if keep_all {
                    let adjusted = found.adjusted(y.values(), &Cancel::new())?;
                    write(&mut |out| found.write_csv(&mut y, &adjusted, out))?;
                }
                Ok(show(&|| found.page()).map(|()| found)?)
            })
        }
        "bounds" if line.options.remove("table").is_some() => {
            call(move || Ok(bounds::fill_table(open()?)?))
        }
        "bounds" => {
            let setting = bounds::Setting {
                a: line.take("a")?.map(bounds::SignalStrength::new).transpose()?,
                q: line.take("q")?.map(bounds::LossPower::new).transpose()?,
                t: line.take("t")?.map(bounds::Threshold::new).transpose()?,
                f: line.take("f")?,
                n: line.take("n")?,
                ..bounds::Setting::new(bounds::Sparsity::new(line.need("p")?, line.need("s")?)?)
            };
            call(move || Ok(bounds::survey(&setting)?))
        }
        "plan" => {
            let options = plan::Options {
                a: line.take("a")?,
                fdr: line.take("fdr")?,
                power: line.take("power")?,
                ..plan::Options::new(line.need("p")?, line.need("s")?)
            };
            call(move || {
                let found = plan::plan(&options)?;
                Ok(show(&|| found.page()).map(|()| found)?)
            })
        }
        "simulate" => {
            let rule = line.take::<String>("rule")?.map(|name| format!("rule = '{name}'\n"));
            let numbers = std::mem::take(&mut line.options).into_iter();
            let toml = numbers.map(|(key, value)| format!("{key} = {value}\n")).chain(rule);
            let study = simulate::Study::from_toml(&String::from_iter(toml))?;
            call(move || Ok(simulate::simulate(&study)?))
        }
        "generate" => {
            let (p, s, pattern) = (line.need("p")?, line.need("s")?, generate::Pattern::Constant);
            let recipe = generate::Recipe {
                regression: line.take("n")?.map(generate::Regression::new),
                ..generate::Recipe::new(generate::Coefficients::Sparse { p, s, a: 1.0, pattern })
            };
            call(move || {
                let drawn = generate::generate(&recipe)?;
                Ok(write(&mut |out| drawn.write_data(out))?)
            })
        }
        job => bail!("there is no job {job}"),
    })
}

fn call<T>(mut job: impl FnMut() -> Result<T> + 'static) -> Call {
    Box::new(move || job().map(|result| drop(black_box(result))))
}
