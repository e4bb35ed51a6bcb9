//! Telling builds apart by what they compute, since two of one release may differ.

use std::env::consts::{ARCH, OS};

use sparsebound_core::Cancel;

use super::super::grid::{Grid, Scratch};
use super::super::outline::{Outline, digest};
use super::super::{Model, SimulateError, Study};

/// Tiny studies that between them use every rule, and every way to draw.
const PROBES: [(Model, &str); 3] = [
    (
        Model::Means,
        "p = [60, 1e9]\ns = 8\na_ratio = 1.1\nrandom_signs = true\nplacement = 'random'\n\
         rule = ['minimax', 'consistent', 'scaled', 'adaptive', 'top', 'hard', 'soft', 'bh', \
         'slope', 'mcp', 'scad']",
    ),
    (
        Model::Regression,
        "n = 24\np = 6\ns = 2\nsnr = 2\nfolds = 2\n\
         rule = ['subset', 'minimax', 'lasso', 'relaxed', 'slope', 'mcp', 'scad', 'forward']",
    ),
    (
        Model::Regression,
        "design = ['ar1', 'equicorrelated', 'orthogonal']\nrho = 0.5\nn = 24\np = 6\ns = 2\n\
         snr = 2\nrule = 'subset'\ntuning = 'validation'",
    ),
];

/// The release, the platform, the vector instructions, and a digest of what this build finds on
/// the probes of the study's models.
pub(super) fn this_build(outline: &Outline) -> String {
    #[cfg(target_arch = "x86_64")]
    let vectors = match () {
        () if is_x86_feature_detected!("avx512dq") => " with AVX-512",
        () if is_x86_feature_detected!("avx2") => " with AVX2",
        () => "",
    };
    #[cfg(not(target_arch = "x86_64"))]
    let vectors = "";
    let is_used = |model| outline.entries.iter().any(|entry| entry.setting.model == model);
    let probes = PROBES.into_iter().filter(|&(model, _)| is_used(model));
    let risks = Vec::from_iter(probes.map(|(_, probe)| risks(probe).expect("it is a valid study")));
    let (version, fingerprint) = (env!("CARGO_PKG_VERSION"), &digest(&risks)[..8]);
    format!("sparsebound {version} on {ARCH} {OS}{vectors}, fingerprint {fingerprint}")
}

/// Each cell's loss in the first replicate of `probe`.
fn risks(probe: &str) -> Result<Vec<f64>, SimulateError> {
    let study = Study::from_toml(probe)?;
    let ((grid, outline), mut risks) = (Grid::new(&study, Cancel::new())?, Vec::new());
    for entry in &outline.entries {
        let engine = grid.engine(&entry.setting, &Vec::from_iter(0..entry.cells.len()))?;
        let ledgers = engine.run_block(0, 0..1, &mut Scratch::default(), || true)?;
        risks.extend(ledgers.iter().map(|ledger| ledger.total().risk.mean()));
    }
    Ok(risks)
}
