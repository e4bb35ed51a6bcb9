//! Running the real binary.

// Each test file is a crate of its own, and uses only some of these.
#![allow(dead_code)]

use std::io::{Seek, Write};
use std::process::{Command, Output};

use serde_json::Value;

/// The command with `args`, which are split at spaces.
pub(crate) fn command(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sparsebound"));
    command.args(args.split_whitespace());
    command
}

/// Runs the command with `input` on standard input.
pub(crate) fn run(args: &str, input: &str) -> Output {
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).expect("room for the input");
    command(args).stdin(file).output().expect("the binary starts")
}

/// Standard output of a run that must succeed.
#[track_caller]
pub(crate) fn stdout(args: &str, input: &str) -> String {
    let output = run(args, input);
    assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("output is UTF-8")
}

/// Asserts that the run exits with 2, prints no result, and names each of `causes`.
#[track_caller]
pub(crate) fn assert_refused(args: &str, input: &str, causes: &[&str]) {
    let output = run(args, input);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{args}: {message}");
    for cause in causes {
        assert!(message.contains(cause), "{args}: {message:?} does not name {cause:?}");
    }
}

/// The text of one of the files in `cases`.
pub(crate) fn case(name: &str) -> String {
    let path = format!("{}/tests/cases/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).expect("the case exists")
}

/// The JSON result of selecting for `y` in `input`.
#[track_caller]
pub(crate) fn select(options: &str, input: &str) -> Value {
    regression("select", options, input)
}

/// The JSON result of fitting a path to `y` in `input`.
#[track_caller]
pub(crate) fn fit(options: &str, input: &str) -> Value {
    regression("fit", options, input)
}

#[track_caller]
fn regression(job: &str, options: &str, input: &str) -> Value {
    let json = stdout(&format!("{job} - --response y --json {options}"), input);
    serde_json::from_str(&json).expect("strict JSON")
}

#[track_caller]
pub(crate) fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

#[track_caller]
pub(crate) fn assert_noted(result: &Value, words: &str) {
    let notes = result["notes"].to_string();
    assert!(notes.contains(words), "{notes} do not say {words:?}");
}

/// The JSON result of a command that reads `input` as `-`.
#[track_caller]
pub(crate) fn json(args: &str, input: &str) -> Value {
    serde_json::from_str(&stdout(&format!("{args} - --json"), input)).expect("strict JSON")
}

/// The rows that the same writes with `--out`, each by the names of its columns.
#[track_caller]
pub(crate) fn rows_out(args: &str, input: &str) -> Vec<std::collections::HashMap<String, String>> {
    let text = stdout(&format!("{args} - --out -"), input);
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(|row| row.expect("CSV")).collect()
}

/// The known answers for one of the vectors in `cases`, from tails computed to 60 digits.
pub(crate) fn expected_means(name: &str) -> Value {
    let all: Value =
        serde_json::from_str(include_str!("../cases/expected_means.json")).expect("JSON");
    all[name].clone()
}

/// A column `z` of `count` evenly spaced quantiles of a logistic law with a MAD of `sigma`, moved to
/// `center`, and then the `signals`.
pub(crate) fn scores(count: u32, center: f64, sigma: f64, signals: &[f64]) -> String {
    let scale = sigma * 0.674_489_750_196_081_7 / 3_f64.ln();
    let odds = (0..count).map(|i| (f64::from(i) + 0.5) / (f64::from(count - i) - 0.5));
    let noise = odds.map(|odds| center + scale * odds.ln().clamp(-3.0, 3.0));
    noise.chain(signals.iter().copied()).fold("z\n".into(), |text, z| text + &format!("{z:e}\n"))
}
