//! `sparsebound generate`, run as users run it.

mod common;

use std::fs;
use std::io::Read;
use std::process::Stdio;

use common::{assert_refused, command, stdout};

fn rows(csv: &str) -> Vec<Vec<f64>> {
    let row = |line: &str| line.split(',').map(|cell| cell.parse().expect("a number")).collect();
    csv.lines().skip(1).map(row).collect()
}

#[test]
fn means_follow_the_pattern_and_placement() {
    let csv = stdout("generate --p 6 --s 3 --a 6 --decay 1 --placement even --sigma 1e-9", "");
    assert!(csv.starts_with("y\n"));
    let rounded: Vec<f64> = rows(&csv).iter().map(|row| row[0].round()).collect();
    assert_eq!(rounded, [6.0, 0.0, 3.0, 0.0, 2.0, 0.0]);
}

#[test]
fn a_regression_has_the_coefficients_correlation_and_noise_asked_for() {
    let args = "generate --n 2e4 --coefficients -2,0,1 --design ar1 --rho -0.6 --sigma 0.5";
    let csv = stdout(args, "");
    assert!(csv.starts_with("x1,x2,x3,y\n"));
    let rows = rows(&csv);
    let mean = |f: fn(&[f64]) -> f64| rows.iter().map(|row| f(row)).sum::<f64>() / 2e4;
    // Each bound is about five standard errors.
    assert!((mean(|r| r[0] * r[1]) + 0.6).abs() < 0.04);
    assert!((mean(|r| r[0] * r[2]) - 0.36).abs() < 0.04);
    assert!((mean(|r| (r[3] + 2.0 * r[0] - r[2]).powi(2)) - 0.25).abs() < 0.0125);
}

#[test]
fn the_seed_alone_decides_the_data() {
    let draw = |more| stdout(&format!("generate --n 9000 --p 4 --s 2 --bernoulli {more}"), "");
    assert_eq!(draw("--threads 1"), draw("--seed 0 --threads 3"));
    assert_ne!(draw("--seed 0"), draw("--seed 1"));
}

#[test]
fn files_are_written_whole_or_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let status = |args| command(args).current_dir(&folder).output().unwrap().status.code();
    let contents = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(status("generate --n 5 --p 4 --s 1 --snr 9 --out d --truth t"), Some(0));
    assert_eq!(status("generate --n 5 --p 4 --s 7 --out d"), Some(2));
    assert_eq!(status("generate --p 4 --s 1 --out d --truth absent/t"), Some(2));
    assert_eq!(status("generate --p 4 --s 1 --out d --truth ./d"), Some(2));
    assert_eq!(status("generate --p 4 --s 1 --out absent/"), Some(2));
    assert_eq!(status("generate --p 4 --s 1 --out d.parquet"), Some(2));
    assert_eq!(contents("d"), stdout("generate --n 5 --p 4 --s 1 --snr 9", ""));
    assert_eq!(contents("t"), "term,coefficient\nx1,3.0\n");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_part_of_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let files = || fs::read_dir(&folder).unwrap().count();
    // Left unread, the pipe holds the command while the truth is staged.
    let mut command = command("generate --p 1e7 --s 1 --truth t");
    let child = command.current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = child.spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(files(), 1);
    let kill = format!("kill -INT {}", child.id());
    std::process::Command::new("sh").args(["-c", &kill]).status().unwrap();
    assert_eq!((child.wait_with_output().unwrap().status.code(), files()), (Some(130), 0));
}

#[test]
fn a_closed_pipe_ends_cleanly() {
    let mut command = command("generate --p 1e6 --s 1");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn impossible_requests_are_refused() {
    for (args, cause) in [
        ("--p 1e15 --s 1", "limit"),
        ("--n 1e9 --p 1e9 --s 1", "limit"),
        ("--p 5 --s 1 --sigma -1", "sigma"),
        ("--p 5 --s 1 --a nan", "NaN"),
        ("--p 5 --s 1 --design orthogonal", "--n"),
        ("--n 9 --p 5 --s 1 --design ar1", "rho"),
        ("--n 9 --p 5 --s 1 --design equicorrelated --rho -0.5", "rho"),
        ("--p 5 --s 1 --threads 0", "--threads"),
    ] {
        assert_refused(&format!("generate {args}"), "", &[cause]);
    }
}
