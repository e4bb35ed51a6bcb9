//! The regressions to time: read from files, or drawn from a family named by its parameters.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

use nalgebra::DMatrix;
use sparsebound::generate::Generated;
use sparsebound_data::{Dataset, Schema, Terms};
use sparsebound_models::{
    Design, NoiseLevel, Placement, RegressionModel, Signal, SignalStrength, Sparsity, stream,
};

use crate::Attempt;

const CORRELATIONS: [(&str, f64); 3] = [("iid", 0.0), ("ar5", 0.5), ("ar9", 0.9)];
const STRENGTHS: [(&str, f64); 2] = [("weak", 1.0), ("strong", 2.0)];

pub(super) struct Instance {
    /// The name of its file, or of the one that it would be written to.
    pub(super) name: String,
    pub(super) x: Arc<DMatrix<f64>>,
    pub(super) y: Vec<f64>,
    pub(super) terms: Terms,
}

/// The names of the 18 families with `p` columns.
pub(super) fn families(p: usize) -> Vec<String> {
    let with_rows = |(design, _)| [2, 5, 10].map(|ratio| format!("{design}-n{ratio}"));
    let with_signal = |start: String| STRENGTHS.map(|(signal, _)| format!("{start}-{signal}-p{p}"));
    CORRELATIONS.into_iter().flat_map(with_rows).flat_map(with_signal).collect()
}

impl Instance {
    pub(super) fn load(name: &str, seed: u64, folder: Option<&Path>) -> Attempt<Self> {
        let loaded = if name.contains('.') {
            Self::read(Path::new(name))
        } else {
            Self::draw(name, seed, folder)
        };
        loaded.map_err(|error| format!("{name}: {error}").into())
    }

    fn read(path: &Path) -> Attempt<Self> {
        let header =
            BufReader::new(File::open(path)?).lines().next().ok_or("the file is empty")??;
        let response = header.rsplit(',').next().unwrap_or_default().trim().trim_matches('"');
        let data = Dataset::read(
            File::open(path)?,
            &Schema { drop_missing: true, ..Schema::new(response) },
        )?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, x: Arc::new(data.x.into()), y: data.y, terms: data.terms })
    }

    fn draw(name: &str, seed: u64, folder: Option<&Path>) -> Attempt<Self> {
        // Families that share a seed must not share their random numbers.
        let number =
            name.bytes().fold(0_u64, |hash, byte| hash.wrapping_mul(257).wrapping_add(byte.into()));
        let sample = model(name)?.draw(&mut stream(seed, number))?;
        let name = format!("{name}-draw{seed}.csv");
        if let Some(folder) = folder {
            fs::create_dir_all(folder)?;
            Generated::Regression(sample.clone()).write_data(File::create(folder.join(&name))?)?;
        }
        Ok(Self { name, terms: Terms::single_columns(sample.x.ncols()), x: sample.x, y: sample.y })
    }
}

fn model(name: &str) -> Attempt<RegressionModel> {
    const FORMS: &str =
        "expected a file, {iid,ar5,ar9}-n{N/P}-{weak,strong}-p{P} or wide-{const,ar5}-n{N}-p{P}";
    let count = |part: &str, prefix| {
        part.strip_prefix(prefix).and_then(|digits| digits.parse::<u32>().ok()).ok_or(FORMS)
    };
    let look_up = |table: &[(&str, f64)], key| {
        table.iter().find(|entry| entry.0 == key).map(|entry| entry.1).ok_or(FORMS)
    };
    match name.split('-').collect::<Vec<_>>()[..] {
        // Ten equal signals, and a signal-to-noise ratio of 5.
        ["wide", design, rows, columns] => {
            let (n, p) = (count(rows, 'n')? as usize, count(columns, 'p')? as usize);
            let design = match design {
                "const" => Design::equicorrelated(n, p, 0.1)?,
                other => Design::ar1(n, p, look_up(&CORRELATIONS, other)?)?,
            };
            let signal = Signal::constant(Sparsity::new(p as u64, 10)?, SignalStrength::new(1.0)?)?;
            Ok(RegressionModel::new(
                design,
                signal.placed(Placement::EvenlySpaced),
                NoiseLevel::UNIT,
            )?
            .with_signal_to_noise(5.0)?)
        }
        // √p signals, at once or twice the size that can just be detected.
        [design, ratio, strength, columns] => {
            let p = f64::from(count(columns, 'p')?);
            let (n, s) = (f64::from(count(ratio, 'n')?) * p, p.sqrt().round());
            let design = Design::ar1(n as usize, p as usize, look_up(&CORRELATIONS, design)?)?;
            let size = look_up(&STRENGTHS, strength)? * (2.0 * (p / s).ln() / n).sqrt();
            let signal =
                Signal::constant(Sparsity::new(p as u64, s as u64)?, SignalStrength::new(size)?)?;
            Ok(RegressionModel::new(
                design,
                signal.with_random_signs().placed(Placement::Random),
                NoiseLevel::UNIT,
            )?)
        }
        _ => Err(FORMS.into()),
    }
}
