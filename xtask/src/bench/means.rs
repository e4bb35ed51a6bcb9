//! The tasks on a vector, timed as whole jobs with their checks and diagnostics.

use std::fs::{self, File};
use std::path::Path;

use sparsebound::Cancel;
use sparsebound::denoise::{self, denoise};
use sparsebound::fdr::{self, Kind, fdr};
use sparsebound::rules::RuleName;
use sparsebound_data::{TableFile, Vector, VectorRequest};
use sparsebound_estimators::subset::Status;
use sparsebound_models::{
    MeansModel, NoiseLevel, Placement, Signal, SignalStrength, Sparsity, stream,
};
use sparsebound_report::{Cell, CsvWriter};

use super::task::{Answer, Task};
use crate::Attempt;

/// The peers' level, for Benjamini-Hochberg and for the weights of SLOPE.
const LEVEL: f64 = 0.1;

pub(super) const DEFAULT_INSTANCES: [&str; 2] = ["means-1000000", "means-10000000"];

/// The name and the values of a file, or of a vector that is drawn and may be written to `folder`.
pub(super) fn load(name: &str, seed: u64, folder: Option<&Path>) -> Attempt<(String, Vec<f64>)> {
    if name.contains('.') {
        let vector = Vector::read(TableFile::open(name)?, VectorRequest::default())?;
        let file = Path::new(name).file_name().unwrap_or_default();
        return Ok((file.to_string_lossy().into_owned(), vector.values().to_vec()));
    }
    let (values, file) = (draw(name, seed)?, format!("{name}-draw{seed}.csv"));
    if let Some(folder) = folder {
        fs::create_dir_all(folder)?;
        let mut writer = CsvWriter::new(File::create(folder.join(&file))?, ["z"])?;
        values.iter().try_for_each(|&value| writer.write_row([Cell::from(value)]))?;
        writer.finish()?;
    }
    Ok((file, values))
}

/// `√p` signals of size `√(2 ln(p/s))` in unit noise, or one of the harder shapes.
fn draw(name: &str, seed: u64) -> Attempt<Vec<f64>> {
    const FORMS: &str = "expected a file, or means-{P} and perhaps -{dense,equal,sorted,tied}";
    let rest = name.strip_prefix("means-").ok_or(FORMS)?;
    let (p, shape) = rest.split_once('-').unwrap_or((rest, ""));
    let p = sparsebound::parse_count(p)?;
    let s = if shape == "dense" { p } else { (p as f64).sqrt().round() as u64 };
    let size = if shape == "dense" { 5.0 } else { (2.0 * (p as f64 / s as f64).ln()).sqrt() };
    let signal = Signal::constant(Sparsity::new(p, s)?, SignalStrength::new(size)?)?;
    let model = MeansModel::new(signal.placed(Placement::Random), NoiseLevel::UNIT)?;
    let mut y = model.draw(&mut stream(seed, p))?.y;
    match shape {
        "" | "dense" => {}
        "equal" => y.fill(3.0),
        "sorted" => y.sort_unstable_by(f64::total_cmp),
        "tied" => y.iter_mut().for_each(|value| *value = value.round()),
        _ => return Err(FORMS.into()),
    }
    Ok(y)
}

pub(super) fn solve(task: Task, z: &[f64]) -> Attempt<Answer> {
    let known = denoise::Options { sigma: Some(1.0), ..denoise::Options::default() };
    let size = match task {
        Task::L0Means => denoise(z, &known)?.count,
        Task::Denoise => denoise(z, &denoise::Options::default())?.count,
        Task::SlopeProx => {
            denoise(z, &denoise::Options { rule: RuleName::Slope, level: Some(LEVEL), ..known })?
                .count
        }
        _ => {
            let found =
                fdr(z, &fdr::Options { kind: Kind::Z, level: LEVEL, ..Default::default() })?;
            if task == Task::BhAdjusted {
                std::hint::black_box(found.adjusted(z, &Cancel::new())?.into_values());
            }
            found.count
        }
    };
    Ok(Answer { size, status: Status::Optimal, nodes: 0, rss: Vec::new(), objective: None })
}
