//! Studies, their folders and plans, under seeded damage and extreme values.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nalgebra::DMatrix;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use sparsebound::plan::{Options, plan};
use sparsebound::rules::{RuleName, Rules};
use sparsebound::simulate::*;
use sparsebound_models::stream;

type Attempt<T = ()> = Result<T, Box<dyn std::error::Error>>;

const STUDIES: [&str; 3] = [
    "p = [ 40 , 1e9 ]\ns = 3\na = 4\nsigma = 1\nq = 2\ndecay = 0\nseed = 1\n\
     [[rule]]\nname = ['minimax', 'bh', 'slope']\ngamma = 2.1\nmax_size = 9\nlevel = 0.1\n\
     [[rule]]\nname = ['scaled', 'top', 'soft', 'scad']\nassumed_s = 2\nassumed_a = 3\n\
     threshold = 6\nconcavity = 3\n",
    "p = 50\ns_power = 0.5\na_ratio = 1\nrule = 'consistent'\ngamma = 3\n\
     [until]\nse = 0.1\nrelative_se = 0.1\n[plot]\nlog = true\n",
    "design = 'ar1'\nrho = 0.5\nn = 12\np = 4\ns = 2\nsnr = 2\nsigma = 1\n\
     [[rule]]\nname = ['subset', 'forward']\nsize = 2\nnodes = 9\n\
     [[rule]]\nname = ['lasso', 'mcp']\nalpha = 0.1\nl1_ratio = 0.5\nconcavity = 3\n\
     [[rule]]\nname = 'subset'\ncriterion = ['cv', 'ebic']\nfolds = 3\nebic_gamma = 1\n",
];

const EXTREMES: [f64; 14] = [
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    -1.0,
    0.0,
    5e-324,
    1e-300,
    1e-30,
    1.0,
    2.0,
    9e15,
    1e19,
    1e300,
    f64::MAX,
];

fn pick<T: Clone>(values: &[T], rng: &mut impl Rng) -> T {
    values.choose(rng).expect("there are some").clone()
}

/// Changes a byte, cuts the end or a stretch out, or repeats a stretch.
fn damage(bytes: &mut Vec<u8>, rng: &mut impl Rng) {
    let start = rng.random_range(0..bytes.len());
    let stretch = start..bytes.len().min(start + rng.random_range(1..20));
    let digit = bytes[start..].iter().position(u8::is_ascii_digit).map(|after| start + after);
    match (rng.random_range(0..6), digit) {
        (0, _) => bytes[start] = rng.random(),
        (1, _) => bytes.truncate(start),
        (2, _) => drop(bytes.drain(stretch)),
        (3, _) => drop(bytes.splice(start..start, bytes[stretch].to_vec())),
        // This leaves the syntax whole.
        (_, Some(at)) => bytes[at] = b'0' + (bytes[at] - b'0' + 1) % 10,
        (_, None) => bytes.clear(),
    }
}

/// Whether the study ran. If not, it was refused before any work, at a line that it has.
fn runs_or_is_refused(text: &[u8]) -> bool {
    let shown = String::from_utf8_lossy(text);
    let found = Study::read_from(text).and_then(|mut study| {
        study.replicates = Some(2);
        study.until.iter_mut().for_each(|until| until.max_replicates = Some(4));
        simulate(&study)
    });
    let found = match found {
        Ok(found) => found,
        Err(SimulateError::Invalid { line, .. }) => {
            assert!(line <= Some(shown.split('\n').count()), "{shown}");
            return false;
        }
        Err(error) => panic!("{error}\n{shown}"),
    };
    for cell in &found.results {
        let mut metrics = Measure::ALL.into_iter().filter_map(|measure| cell.metric(measure));
        let is_sound = |value: f64| value.is_finite() && value >= 0.0;
        assert!(
            metrics.all(|each| each
                .se
                .iter()
                .chain(&each.exact)
                .chain([&each.mean])
                .all(|&value| is_sound(value)))
                && cell.tp.mean <= cell.setting.s as f64
                && cell.fdr.mean <= 1.0,
            "{cell:?}\n{shown}"
        );
    }
    assert!(!(found.page().to_html() + &found.to_string()).contains("NaN"), "{shown}");
    true
}

#[test]
fn a_study_with_extreme_numbers_runs_soundly_or_is_refused() {
    let (rng, mut ran) = (&mut stream(1, 0), 0);
    for study in STUDIES {
        assert!(runs_or_is_refused(study.as_bytes()));
        let words: Vec<&str> = study.split_inclusive([' ', '\n']).collect();
        let numbers = (0..words.len()).filter(|&at| words[at].trim().parse::<f64>().is_ok());
        let numbers = Vec::from_iter(numbers);
        for _ in 0..200 {
            let mut words = Vec::from_iter(words.iter().map(ToString::to_string));
            for _ in 0..rng.random_range(1..=2) {
                let value = format!("{:?}\n", pick(&EXTREMES, rng)).to_lowercase();
                words[pick(&numbers, rng)] = value;
            }
            ran += usize::from(runs_or_is_refused(words.concat().as_bytes()));
        }
    }
    assert!(ran > 50, "only {ran} ran");
}

#[test]
fn a_weight_that_would_overflow_ebic_is_refused() {
    let with = |gamma| STUDIES[2].replace("ebic_gamma = 1", &format!("ebic_gamma = {gamma:e}"));
    assert!(runs_or_is_refused(with(1e6).as_bytes()));
    assert!(!runs_or_is_refused(with(f64::MAX).as_bytes()));
}

#[test]
fn a_damaged_study_file_runs_soundly_or_is_refused() {
    let rng = &mut stream(2, 0);
    let ran = (0..300).filter(|_| {
        // A repeated stretch of digits could make a study that is sound, but long.
        let mut bytes = pick(&STUDIES[1..], rng).as_bytes().to_vec();
        damage(&mut bytes, rng);
        runs_or_is_refused(&bytes)
    });
    assert!((30..270).contains(&ran.count()));
    for depth in ["[", "{ name = "] {
        assert!(!runs_or_is_refused(format!("rule = {}", depth.repeat(100_000)).as_bytes()));
    }
}

fn stored_files(folder: &Path) -> Attempt<Vec<PathBuf>> {
    let mut files = vec![folder.join("study.json"), folder.join("design.json")];
    for entry in fs::read_dir(folder.join("progress"))? {
        files.push(entry?.path());
    }
    files.sort();
    Ok(files)
}

#[test]
fn a_damaged_folder_never_gives_other_figures_and_its_study_mends_it() -> Attempt {
    let text = "s = [1, 2]\na = 1\nreplicates = 7\nseed = 5\nrule = 'forward'\nsize = 2";
    let x = DMatrix::from_fn(6, 3, |row, column| ((1 + row * (column + 2)) as f64).sin());
    let study = Study { design_matrix: Some(Arc::new(x)), ..Study::from_toml(text)? };
    let (whole, rng, folder) = (simulate(&study)?.results, &mut stream(3, 0), tempfile::tempdir()?);
    let (path, mut refusals) = (folder.path(), 0);
    let extras = Extras { folder: Some(path.into()), ..Extras::default() };
    for share in 0..2 {
        simulate_with(&study, &Extras { shard: Some(Shard::new(share, 2)?), ..extras.clone() })?;
    }
    let files = stored_files(path)?;
    let contents = files.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
    for round in 0..120 {
        stored_files(path)?.iter().try_for_each(fs::remove_file)?;
        files.iter().zip(&contents).try_for_each(|(file, bytes)| fs::write(file, bytes))?;
        let (file, mut bytes) = (&files[round % 4], contents[round % 4].clone());
        damage(&mut bytes, rng);
        if round < 4 {
            fs::remove_file(file)?
        } else {
            fs::write(file, bytes)?
        }
        for found in [merge(path), Study::from_folder(path).and_then(|study| simulate(&study))] {
            refusals += usize::from(found.is_err());
            assert!(found.is_err() || found?.results == whole, "round {round}");
        }
        match simulate_with(&study, &extras) {
            // What may be a later release's work is left alone.
            Err(error) => assert!(error.to_string().contains("in format"), "{round}: {error}"),
            Ok(found) => {
                assert_eq!(found.results, whole, "round {round}");
                assert_eq!(simulate(&Study::from_folder(path)?)?.results, whole, "round {round}");
            }
        }
    }
    assert!(refusals > 100);
    Ok(())
}

#[test]
fn a_plan_with_extreme_numbers_is_sound_or_is_refused() {
    use RuleName::*;
    let (rng, mut answered) = (&mut stream(4, 0), 0);
    for _ in 0..300 {
        let (mut rules, name) = (Rules::default(), pick(&[Hard, Soft, Scaled, Adaptive, Top], rng));
        let count = pick(&[0, 1, 2, 1 << 53, u64::MAX], rng);
        let value = Some(pick(&EXTREMES, rng));
        let mut options = Options { a: Some(3.0), ..Options::new(pick(&[9, 1 << 53], rng), 2) };
        match rng.random_range(0..9) {
            0 => options.p = count,
            1 => options.s = count,
            2 => options.n = Some(count),
            3 => options.a = value,
            4 => options.sigma = value,
            5 => (options.a, options.sigma) = (None, value),
            6 => options.fdr = value,
            7 => (options.a, options.power) = (value, Some(0.9)),
            _ => rules.threshold.extend(value),
        }
        options.rules = Rules { name: vec![name], ..rules };
        let Ok(found) = plan(&options) else { continue };
        let shown = found.to_string() + &found.plot().to_svg();
        assert!(!shown.contains("NaN") && !shown.contains("inf"), "{options:?}\n{shown}");
        let result = &found.results[0];
        assert!(
            (0.0..=1.0).contains(&result.fdr.value) && result.fp.value <= options.p as f64,
            "{options:?}"
        );
        answered += 1;
    }
    assert!(answered > 40, "only {answered} were answered");
}

#[test]
fn rounding_is_not_shown_as_a_standard_error() -> Attempt {
    let rules = Rules { name: vec![RuleName::Bh], ..Rules::default() };
    let fwer = plan(&Options { rules, ..Options::new(100, 0) })?.noise_fwer;
    assert!((fwer.value - 0.05).abs() < 1e-12 && fwer.se == Some(0.0), "{fwer:?}");
    Ok(())
}
