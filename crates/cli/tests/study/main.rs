//! Study files, folders and shares, through the binary.

#[path = "../common/mod.rs"]
mod common;
mod files;
mod folders;
#[cfg(unix)]
mod mishaps;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// Both models, with a search, a penalised fit and the tail sampler.
const MIXED: &str = r#"
model = ["means", "regression"]
n = 40
p = 12
s = [1, 3]
a = 0.8
replicates = 37
rule = ["minimax", { name = "slope", tuning = "validation" }, "bh"]
"#;

/// A temporary folder to run the command in.
struct Desk(TempDir);

impl Desk {
    /// One with this text in `study.toml`.
    fn with(study: &str) -> Self {
        let desk = Self(TempDir::new().expect("a temporary folder"));
        desk.write("study.toml", study);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.with_file_name("")).expect("room for a folder");
        fs::write(path, contents).expect("room for a file");
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).expect("the file exists")
    }

    fn command(&self, args: &str) -> Command {
        let mut command = common::command(args);
        command.current_dir(self.0.path());
        command
    }

    /// The JSON of a run that must succeed.
    #[track_caller]
    fn json(&self, args: &str) -> Value {
        let output = self.command(args).arg("--json").output().expect("the binary starts");
        assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).expect("strict JSON")
    }

    /// Asserts that the run exits with 2, names each of `causes`, and touches no file.
    #[track_caller]
    fn assert_refused(&self, args: &str, causes: &[&str]) {
        let before = files_under(self.0.path());
        let output = self.command(args).output().expect("the binary starts");
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{args}: {message}");
        for cause in causes {
            assert!(message.contains(cause), "{args}: {message:?} does not name {cause:?}");
        }
        assert!(before == files_under(self.0.path()), "{args} changed a file");
    }

    /// Asserts that two folders have the same results, byte for byte.
    #[track_caller]
    fn assert_same(&self, one: &str, other: &str) {
        for name in ["results.csv", "results.json", "report.html"] {
            let [one, other] = [one, other].map(|folder| self.read(&format!("{folder}/{name}")));
            assert!(one == other, "{name} differs");
        }
    }

    fn checkpoints(&self, folder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path(folder).join("progress")).into_iter().flatten();
        let paths = entries.flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|end| end == "jsonl")).collect()
    }
}

/// Every file and folder under `folder`, with its contents.
fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        files.extend(files_under(&path));
        files.insert(path.clone(), fs::read(path).unwrap_or_default());
    }
    files
}

fn cells(found: &Value) -> &[Value] {
    found["results"].as_array().expect("a list of cells")
}
