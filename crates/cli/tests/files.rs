//! How the command is given a file. The formats themselves are tested with their readers.

mod common;

use std::fs::File;
use std::process::{Command, Output};

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../data/tests/files");

fn select(file: &str) -> Command {
    let mut command = common::command("select --response y --size 1 --json");
    command.arg(file).current_dir(FILES);
    command
}

#[track_caller]
fn assert_clean(output: Output) {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).expect("strict JSON");
    // y on a alone: Syy - Sxy^2 / Sxx.
    let expected = 6.6875 - 13.78125_f64.powi(2) / 29.796875;
    assert!((common::number(&result["selected"]["rss"]) - expected).abs() < 1e-12, "{result}");
}

#[test]
fn gzip_is_read_from_standard_input() {
    let file = File::open(format!("{FILES}/clean.csv.gz")).unwrap();
    assert_clean(select("-").stdin(file).output().unwrap());
}

#[cfg(feature = "formats")]
#[test]
fn a_sheet_is_named_after_a_hash_unless_the_file_has_that_name() {
    assert_clean(select("sheets.xlsx#North").output().unwrap());
    let folder = tempfile::tempdir().unwrap();
    for (from, to) in [("sheets.xlsx", "run#1"), ("clean_polars.parquet", "run#1#South")] {
        std::fs::copy(format!("{FILES}/{from}"), folder.path().join(to)).unwrap();
    }
    for name in ["run#1#North", "run#1#South"] {
        assert_clean(select(name).current_dir(&folder).output().unwrap());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn endless_input_is_refused_with_the_limit() {
    let script = r#"ulimit -v 300000
        { echo a,b,c,y; yes 1,2,3,4; } | "$0" select - --response y --threads 1"#;
    let binary = env!("CARGO_BIN_EXE_sparsebound");
    let output = Command::new("sh").args(["-c", script, binary]).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(message.contains("the limit of ulimit -v is 307 MB"), "{message}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_fits_is_read_though_its_first_rows_are_its_shortest() {
    // At the rate of the first 2 MB, these 100 MB would need 400 MB for their numbers.
    let mut text = (0..50).map(|j| format!("x{j},")).collect::<String>() + "y,remark\n";
    for row in 0..21_000 {
        let remark = if row < 20_000 { 0 } else { 100_000 };
        text +=
            &format!("{}{},{}\n", format!("{},", row % 2).repeat(50), row % 7, "a".repeat(remark));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let script = r#"ulimit -v 300000
        exec "$0" select "$1" --response y --exclude remark --size 1 --threads 1"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_sparsebound")]).arg(file.path());
    let output = shell.output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("on 21000 rows"), "{output:?}");
}
