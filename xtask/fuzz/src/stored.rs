//! Saved models, study files, and the files in a study's folder.

use std::fs;

use sha2::{Digest, Sha256};
use sparsebound::Cancel;
use sparsebound::predict::Model;
use sparsebound::simulate::{Extras, Study, merge, simulate_with};

/// A model that opens is saved as it was read, and predicts finite values or gives an error.
pub(crate) fn model(file: &[u8]) -> bool {
    let Ok(model) = Model::read(file) else { return false };
    let mut saved = Vec::new();
    model.write(&mut saved).expect("a vector takes any bytes");
    assert_eq!(Model::read(&saved[..]).ok().as_ref(), Some(&model));
    let table = b"dose,soil\n0.5,clay\n-3e9,sand\n0,loam\n";
    let Ok(result) = model.predict(&table[..], false) else { return false };
    assert!(result.predictions.iter().all(|value| value.is_some_and(f64::is_finite)));
    true
}

/// A study is refused, or is laid out and shown. It is cancelled before any replicate.
pub(crate) fn study(file: &[u8]) -> bool {
    let Ok(study) = Study::read_from(file) else { return false };
    let cancel = Cancel::new();
    cancel.cancel();
    let extras = Extras { cancel: Some(cancel), ..Extras::default() };
    // It could name any file on the machine.
    if study.design_file.is_none()
        && let Ok(found) = simulate_with(&study, &extras)
    {
        drop((found.to_string(), found.page()));
    }
    true
}

const FOLDER: [&str; 3] = [
    include_str!("../../../crates/cli/tests/study/format-1/study.json"),
    include_str!(
        "../../../crates/cli/tests/study/format-1/progress/0-of-2.6.b13648c4e38cdb5d.jsonl"
    ),
    include_str!(
        "../../../crates/cli/tests/study/format-1/progress/1-of-2.6.eea843a6a8bb5719.jsonl"
    ),
];

/// The records of a finished folder without their seals, a line each, the manifest's first.
pub(crate) fn records() -> Vec<u8> {
    let record =
        |line: &'static str| line.split_once("\"record\":")?.1.trim_end().strip_suffix('}');
    Vec::from_iter(FOLDER.into_iter().filter_map(record)).join("\n").into()
}

/// A folder is refused or merged. Its records are sealed again, or no change would get past a digest.
pub(crate) fn folder(records: &[u8]) -> bool {
    let sealed = |record: &str| {
        let digest = Sha256::digest(record);
        let digest: String = digest[..12].iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{{\"format\":1,\"digest\":\"{digest}\",\"record\":{record}}}\n")
    };
    let attempt = || {
        let (records, folder) = (String::from_utf8_lossy(records), tempfile::tempdir()?);
        let (mut lines, progress) = (records.lines().map(sealed), folder.path().join("progress"));
        fs::write(folder.path().join("study.json"), lines.next().unwrap_or_default())?;
        fs::create_dir(&progress)?;
        fs::write(progress.join("0-of-2.6.0.jsonl"), String::from_iter(lines))?;
        drop(Study::from_folder(folder.path()));
        std::io::Result::Ok(merge(folder.path()).map(|found| found.to_string()).is_ok())
    };
    attempt().expect("a temporary folder")
}
