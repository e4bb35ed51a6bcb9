//! The command under the limits that a shell or a cluster sets.
#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

const SMALL_MEMORY: &str = "ulimit -v 400000";

/// Runs the command with `args` in `folder`, after the shell's command `before`.
fn run(before: &str, args: &str, folder: &Path) -> Output {
    let script = format!("{before}; exec \"$0\" {args}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_sparsebound")]).current_dir(folder);
    shell.output().expect("the shell starts")
}

#[track_caller]
fn assert_ends(output: &Output, status: i32, words: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && message.contains(words), "{output:?}");
}

/// A folder with a table `data.csv` of this shape.
fn folder_with(rows: usize, columns: usize) -> TempDir {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let args = format!("generate --n {rows} --p {columns} --s 2 --out data.csv");
    assert_ends(&run(":", &args, folder.path()), 0, "");
    folder
}

const COMMANDS: [(&str, &[&str]); 9] = [
    ("select data.csv --response y", &["--save", "--plot", "--report"]),
    ("fit data.csv --response y --alpha 0.1", &["--save", "--plot", "--report"]),
    ("predict model.json data.csv", &["--out"]),
    ("denoise data.csv --column y", &["--out", "--plot", "--report"]),
    ("fdr data.csv --column y --kind z", &["--out", "--report"]),
    ("plan --p 100 --s 2 --rule hard", &["--plot", "--report"]),
    ("generate --p 10 --s 2", &["--out", "--truth"]),
    ("bounds --p 100 --s 2", &[]),
    ("simulate --p 100 --s 2 --a 3 --replicates 10", &[]),
];

fn folder_for_commands() -> TempDir {
    let folder = folder_with(40, 4);
    assert_ends(&run(":", "select data.csv --response y --save model.json", folder.path()), 0, "");
    folder
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = folder_for_commands();
    let folder = folder.path();
    fs::write(folder.join("old"), "as it was").unwrap();
    for (command, options) in COMMANDS {
        for option in options {
            let too_long = run("ulimit -f 0", &format!("{command} {option} old"), folder);
            assert_ends(&too_long, 2, "cannot write");
            let nowhere = run(":", &format!("{command} {option} absent/new"), folder);
            assert_ends(&nowhere, 2, "cannot write absent/new");
            assert_eq!(fs::read_to_string(folder.join("old")).unwrap(), "as it was");
            assert_eq!(fs::read_dir(folder).unwrap().count(), 3, "{command} {option}");
        }
    }
}

#[test]
fn a_log_that_the_shell_has_opened_is_added_to() {
    let folder = folder_with(5, 2);
    let log = folder.path().join("log");
    for (descriptor, name) in [(1, "/dev/stdout"), (1, "log"), (2, "/dev/stderr"), (3, "/dev/fd/3")]
    {
        fs::write(&log, "earlier\n").unwrap();
        let command = format!("generate --p 9 --s 1 --out {name}");
        assert_ends(&run(&format!("exec {descriptor}>>log"), &command, folder.path()), 0, "");
        let text = fs::read_to_string(&log).unwrap();
        assert!(text.starts_with("earlier\n") && text.lines().count() > 10, "{name}: {text}");
    }
}

#[test]
fn a_replaced_file_keeps_its_permissions_whatever_the_umask() {
    let folder = folder_with(5, 2);
    let file = folder.path().join("data.csv");
    fs::set_permissions(&file, Permissions::from_mode(0o664)).unwrap();
    assert_ends(&run("umask 077", "generate --p 9 --s 1 --out data.csv", folder.path()), 0, "");
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn a_closed_pipe_is_no_error_but_a_full_disk_is() {
    let folder = folder_for_commands();
    for (command, _) in COMMANDS {
        let (_, closed) = std::io::pipe().unwrap();
        let mut binary = Command::new(env!("CARGO_BIN_EXE_sparsebound"));
        binary.args(command.split(' ')).current_dir(&folder).stdout(closed);
        assert_ends(&binary.output().unwrap(), 0, "");
        assert_ends(&run("exec >/dev/full", command, folder.path()), 2, "standard output");
    }
}

#[test]
fn work_that_would_not_fit_is_refused_with_the_limit() {
    // With their products, these tables fit and what the solvers hold does not.
    let (square, wide) = (folder_with(4500, 94), folder_with(200, 480));
    for (args, what, folder) in [
        ("generate --p 2e8 --s 1", "the data set", &wide),
        ("generate --n 15000 --p 15000 --s 1", "the data set", &wide),
        ("simulate --p 1e9 --s 1.9e7 --a 9", "a list of 19000000 signals", &wide),
        ("simulate --p 1e9 --s 5e6 --a 9", "a replicate", &wide),
        ("simulate --p 1e9 --s 1 --a 9 --rule hard --threshold 2.75", "a replicate", &wide),
        ("simulate --p 2e8 --s 10 --a 3 --draw-all --dry-run", "a replicate", &wide),
        ("simulate --n 15000 --p 15000 --s 10 --a 3 --rule lasso", "a replicate", &wide),
        ("fit data.csv --response y --interactions", "a path", &square),
        ("fit data.csv --response y --interactions --points 3", "a path", &square),
        ("fit data.csv --response y --interactions --l1-ratio 0 --alpha 1", "a path", &wide),
        ("select data.csv --response y --interactions", "a search", &square),
        ("select data.csv --response y --interactions", "a search", &wide),
    ] {
        let output = run(SMALL_MEMORY, &format!("{args} --threads 1"), folder.path());
        assert_ends(&output, 2, what);
        assert_ends(&output, 2, "the limit of ulimit -v is 410 MB");
    }
}

#[test]
fn replicates_that_do_not_fit_side_by_side_take_turns() {
    // A replicate holds 320 MB. Unlike `-v`, `-d` does not count what threads merely reserve.
    let study = "simulate --p 4e7 --s 10 --a 9 --draw-all --replicates 2 --threads 2";
    let folder = std::env::temp_dir();
    let capped = run("ulimit -d 500000", study, &folder);
    assert_ends(&capped, 0, "");
    assert_eq!(capped.stdout, run(":", study, &folder).stdout);
}

#[test]
fn threads_leave_the_memory_to_the_work() {
    let folder = folder_with(20, 20_000);
    let fit = "fit data.csv --response y --alpha 1";
    let free = run(":", fit, folder.path()).stdout;
    for (cap, threads) in [("-v 120000", 1), ("-v 120000", 1000), ("-d 100000", 1000)] {
        let args = format!("{fit} --threads {threads}");
        let capped = run(&format!("ulimit {cap}"), &args, folder.path());
        assert_ends(&capped, 0, "");
        assert_eq!(capped.stdout, free);
    }
}

#[test]
fn memory_that_was_not_foreseen_is_an_error_too() {
    // JSON takes many times its size.
    let model =
        "(echo '['; yes '[0],' | head -n 5000000) | \"$0\" predict - absent.csv --threads 1";
    let output = run(&format!("ulimit -d 30000; {model}; exit"), "", &std::env::temp_dir());
    assert_ends(&output, 2, "memory allocation of");
}
