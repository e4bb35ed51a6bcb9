//! The Rust side of `calls.py`: prints the median seconds of one call on the data in a file.
//!
//! Its arguments are the task, the rows, the threads, the seconds to spend, and a file of doubles
//! that holds the columns of `X`, if there are any, and then `y`.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use sparsebound::bounds::{self, LossPower, NoiseLevel, SignalStrength, Sparsity};
use sparsebound::data::{Dataset, Frame, Matrix, Schema};
use sparsebound::rules::RuleName;
use sparsebound::{Cancel, denoise, fdr, fit, plan, select, simulate};

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Fallible<()> {
    let args = <[String; 5]>::try_from(Vec::from_iter(std::env::args().skip(1)));
    let [task, rows, threads, seconds, file] = args.map_err(|_| "calls.py runs this")?;
    let values =
        Vec::from_iter(std::fs::read(file)?.as_chunks().0.iter().map(|&b| f64::from_ne_bytes(b)));
    let ((x, y), seconds) =
        (values.split_at(values.len() - rows.parse::<usize>()?), seconds.parse::<f64>()?);
    rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?).build()?.install(|| {
        let (start, mut times) = (Instant::now(), Vec::new());
        while times.len() < 3 || start.elapsed().as_secs_f64() < seconds {
            let start = Instant::now();
            call(&task, x, y)?;
            times.push(start.elapsed().as_secs_f64());
        }
        times.sort_by(f64::total_cmp);
        println!("{}", times[times.len() / 2]);
        Ok(())
    })
}

fn call(task: &str, x: &[f64], y: &[f64]) -> Fallible<()> {
    let data = || {
        let matrix = Matrix::new(y.len(), x.len() / y.len(), x);
        let frame = Frame::new((0..matrix.ncols()).map(|column| format!("x{column}")), matrix);
        Dataset::from_frame(frame.with_column("y", y)?, &Schema::new("y"), &Cancel::new())
    };
    let path = |penalty| fit::Options { penalty, min_ratio: Some(0.01), ..Default::default() };
    let unit = denoise::Options { sigma: Some(1.0), ..Default::default() };
    let bh = fdr::Options { kind: fdr::Kind::Z, level: 0.1, ..Default::default() };
    let (p, s) = (y.len() as u64, y.len().isqrt() as u64);
    match task {
        "bic" => keep(select::select(&data()?, &select::Options::default())?),
        "each size" => {
            let (models, max_size) = (select::Models::OfEachSize, Some(20));
            keep(select::select(
                &data()?,
                &select::Options { models, max_size, ..Default::default() },
            )?);
        }
        "lasso path" => keep(fit::fit(&data()?, &path(fit::Penalty::Lasso))?),
        "mcp path" => keep(fit::fit(&data()?, &path(fit::Penalty::Mcp))?),
        "slope" => {
            let (penalty, alpha) = (fit::Penalty::Slope, vec![(y.len() as f64).sqrt().recip()]);
            keep(fit::fit(&data()?, &fit::Options { penalty, alpha, ..Default::default() })?);
        }
        "denoise" => keep(denoise::denoise(y, &unit)?),
        "slope prox" => {
            let options = denoise::Options { rule: RuleName::Slope, level: Some(0.1), ..unit };
            keep(denoise::denoise(y, &options)?);
        }
        "bh" => keep(fdr::fdr(y, &bh)?),
        "bh adjusted" => keep(fdr::fdr(y, &bh)?.adjusted(y, &Cancel::new())?.into_values()),
        "simulate" => {
            let (p, s, a_ratio, replicates) = (vec![p], vec![s], vec![1.0], Some(50));
            keep(simulate::simulate(&simulate::Study {
                p,
                s,
                a_ratio,
                replicates,
                ..Default::default()
            })?);
        }
        "plan" => keep(plan::plan(&plan::Options::new(p, s))?),
        "t_star" => keep(bounds::t_star(Sparsity::new(p, s)?, NoiseLevel::UNIT)?),
        "best_lower" => {
            let (sparsity, a) = (Sparsity::new(p, s)?, SignalStrength::new(4.0)?);
            keep(bounds::best_lower(sparsity, a, NoiseLevel::UNIT, LossPower::SQUARED)?);
        }
        "normal_sf" => {
            let (fixed, mut tails) = (bounds::Inputs::default(), vec![0.0; y.len()]);
            let batch = bounds::Batch::new(bounds::Quantity::named(task)?, &fixed).vary("x", y)?;
            batch.fill(0, &mut tails, bounds::Scale::Plain).map_err(|(_, error)| error)?;
            keep(tails);
        }
        _ => return Err(format!("there is no task {task}").into()),
    }
    Ok(())
}

fn keep<T>(result: T) {
    black_box(result);
}
