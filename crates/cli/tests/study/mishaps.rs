//! Studies that are killed, or run out of room.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::common::number;
use crate::{Desk, MIXED};

/// Kills the study at random moments until it ends by itself, and compares it with one that ran
/// straight through. `options` says how long it is, given a scale.
fn assert_survives_kills(seed: u64, study: &str, options: impl Fn(f64) -> String) {
    let (desk, mut rng) = (Desk::with(study), ChaCha8Rng::seed_from_u64(seed));
    // A run that ends too soon to be killed shows nothing, so a fast machine gets a longer one.
    for scale in [1.0, 4.0, 16.0, 64.0, 256.0] {
        let (run, out) = (format!("simulate study.toml {}", options(scale)), format!("out{scale}"));
        let mut kills_after_saving = 0;
        for attempt in 0.. {
            let threads = rng.random_range(1..=3);
            let mut command = desk.command(&format!("{run} --out {out} --threads {threads}"));
            let before = desk.checkpoints(&out);
            let mut child =
                command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("it starts");
            // Every other kill waits for a checkpoint, so that even a slow machine gets on.
            while attempt % 2 == 1
                && desk.checkpoints(&out) == before
                && matches!(child.try_wait(), Ok(None))
            {
                sleep(Duration::from_millis(1));
            }
            sleep(Duration::from_micros(rng.random_range(0..120_000)));
            child.kill().expect("it is our child");
            match child.wait().expect("it ends").code() {
                Some(0) => break,
                Some(status) => panic!("a resumed study exited with {status}"),
                None => kills_after_saving += usize::from(desk.checkpoints(&out) != before),
            }
        }
        if kills_after_saving >= 3 {
            desk.json(&format!("{run} --out single"));
            return desk.assert_same("single", &out);
        }
    }
    panic!("no run was long enough to be killed");
}

#[test]
fn a_study_killed_at_random_moments_ends_with_the_same_bits() {
    assert_survives_kills(1, MIXED, |scale| format!("--replicates {}", 801.0 * scale));
}

#[test]
fn so_does_one_that_runs_to_a_standard_error() {
    let study = "p = [1e5, 1e9]\ns = 20\na = 5\nrule = ['minimax', 'top', 'bh']\nreplicates = 10";
    assert_survives_kills(2, study, |scale| format!("--until-relative-se {}", 1e-3 / scale.sqrt()));
}

#[test]
fn a_full_disk_is_reported_and_costs_nothing_that_was_saved() {
    let desk = Desk::with(MIXED);
    desk.json("simulate study.toml --out single");
    desk.json("simulate study.toml --out part --shard 0/2");
    let left = || number(&desk.json("simulate study.toml --out part --dry-run")["replicates"]);
    let before = left();
    // A limit on the size of files fails writes as a full disk does.
    let with_room = |blocks: u32, folder: &str| {
        let script = format!("ulimit -f {blocks}; exec \"$0\" simulate study.toml --out {folder}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_sparsebound")]).current_dir(desk.path(""));
        let output = shell.output().unwrap();
        let is_reported = String::from_utf8_lossy(&output.stderr).contains("cannot write");
        assert_eq!(output.status.code(), Some(if is_reported { 2 } else { 0 }));
        !is_reported
    };
    assert!(!with_room(1, "part") && left() == before);
    // The manifest fails first, then the checkpoint or one of the results.
    let enough =
        [0, 1, 8, 12, 16, 24, 32, 48, 4096].into_iter().position(|blocks| with_room(blocks, "new"));
    assert!(enough > Some(2) && with_room(4096, "part"));
    desk.assert_same("single", "new");
    desk.assert_same("single", "part");
}

#[test]
fn an_interrupted_study_saves_all_that_it_printed() {
    let desk = Desk::with("p = 1e9\ns = 100\na = 6\nreplicates = 1e9");
    let child = desk
        .command("simulate study.toml --out out --json")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while desk.checkpoints("out").is_empty() && Instant::now() < deadline {
        sleep(Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let printed =
        number(&serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["replicates"]);
    let left = number(&desk.json("simulate out --dry-run")["replicates"]);
    assert!(output.status.code() == Some(130) && printed > 0.0 && left <= 1e9 - printed);
    assert!(!desk.path("out/results.csv").exists());
}
