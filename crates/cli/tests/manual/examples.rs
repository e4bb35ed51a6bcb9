//! Runs each page's shell examples, in order, in an empty folder.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::page::{Block, Page};
use crate::transcript;

#[test]
fn every_example_runs_and_prints_what_the_page_shows() {
    let (mut failures, mut transcripts) = (Vec::new(), 0);
    for page in Page::all() {
        let folder = tempfile::tempdir().unwrap();
        for block in page.blocks() {
            transcripts += usize::from(block.language == "console");
            if let Err(failure) = run(&block, folder.path()) {
                failures.push(format!("{}:{}: {failure}", page.name, block.line));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    assert!(transcripts > 0);
}

fn run(block: &Block, folder: &Path) -> Result<(), String> {
    let text = block.lines.join("\n") + "\n";
    match block.mark {
        Some(("not run", _)) => return Ok(()),
        Some(("file", name)) => fs::write(folder.join(name), &text).expect("room for the file"),
        Some(("first", script)) => _ = bash(script, folder)?,
        Some((key, _)) => return Err(format!("no mark is called {key:?}")),
        None => {}
    }
    match block.language {
        "sh" => bash(&text, folder).map(drop),
        "console" => block.lines.chunk_by(|_, next| !next.starts_with("$ ")).try_for_each(|step| {
            let command = step[0].strip_prefix("$ ").ok_or("a transcript starts with `$ `")?;
            let printed = bash(command, folder)?;
            let agrees = transcript::agrees(&step[1..], &printed.lines().collect::<Vec<_>>());
            agrees.then_some(()).ok_or_else(|| format!("`{command}` now prints\n{printed}"))
        }),
        // Rust's are doctests, and Python's are run by its package's tests.
        "csv" | "json" | "python" | "rust" | "text" | "toml" => Ok(()),
        other => Err(format!("nothing runs a block in the language {other:?}")),
    }
}

/// What `script` prints, notes included, if all of it succeeds.
fn bash(script: &str, folder: &Path) -> Result<String, String> {
    let starts = |tool: &&str| script.lines().any(|line| line.starts_with(tool));
    if let Some(tool) = ["cargo ", "maturin ", "pip "].into_iter().find(starts) {
        return Err(format!("a block with {tool}needs `<!-- not run: why -->` above it"));
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_sparsebound")).parent().expect("a folder");
    let path = format!("{}:{}", binaries.display(), env::var("PATH").expect("a PATH"));
    let mut bash = Command::new("bash");
    bash.args(["-e", "-o", "pipefail", "-c", &format!("exec 2>&1\n{script}")]);
    let output = bash.current_dir(folder).env("PATH", path).stdin(Stdio::null()).output();
    let output = output.expect("bash starts");
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() { Ok(printed) } else { Err(format!("{script} failed:\n{printed}")) }
}
