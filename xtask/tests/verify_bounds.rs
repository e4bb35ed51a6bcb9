//! `verify-bounds` as scripts see it.

use std::fs;
use std::process::Command;

use serde_json::Value;

type Attempt<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The exit status and standard output.
fn verify(options: &str) -> Attempt<(Option<i32>, String)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    // Left to its default, the report would replace the developer's own.
    let report = tempfile::NamedTempFile::new()?;
    command.args(["verify-bounds", "--report"]).arg(report.path());
    let output = command.args(options.split(' ')).output()?;
    Ok((output.status.code(), String::from_utf8(output.stdout)?))
}

fn last_check(options: &str) -> Attempt<Value> {
    let mut report: Value = serde_json::from_str(&verify(&format!("--json {options}"))?.1)?;
    Ok(report["checks"].as_array_mut().and_then(Vec::pop).ok_or("no checks")?)
}

#[test]
fn only_the_seed_changes_a_checks_figures() -> Attempt {
    let alone = last_check("--only song-cheng-thm-2.1 --threads 1")?;
    assert_eq!(alone["id"], "song-cheng-thm-2.1");
    assert!(alone["passed"] == true && alone["control_rejected"] == true);
    assert_eq!(alone, last_check("--only ndaoud-thm-3,song-cheng-thm-2.1 --threads 3")?);
    assert_ne!(alone, last_check("--only song-cheng-thm-2.1 --seed 2")?);
    Ok(())
}

#[test]
fn the_exit_status_tells_a_pass_from_a_failure_and_from_bad_options() -> Attempt {
    for (what, id) in [
        ("threshold", "song-cheng-thm-2.1"),
        ("penalty", "song-cheng-estimator-4.1"),
        ("bound", "ndaoud-thm-3"),
    ] {
        let (status, text) = verify(&format!("--only {id}"))?;
        assert!(status == Some(0) && text.contains("1 of 1 checks passed"), "{text}");
        let (status, text) = verify(&format!("--only {id} --break {what}"))?;
        assert!(status == Some(1) && text.contains(&format!("Failed: {id}")), "{text}");
    }
    assert_eq!(verify("--only no-such-check")?, (Some(2), String::new()));
    Ok(())
}

#[test]
fn the_report_holds_the_table_and_the_figures_that_are_saved() -> Attempt {
    let folder = tempfile::tempdir()?;
    let options = "verify-bounds --only ndaoud-recovery --report new/page.html --svg plots";
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output = command.args(options.split(' ')).current_dir(&folder).output()?;
    assert!(output.status.success() && String::from_utf8(output.stderr)?.contains("page.html"));
    let page = fs::read_to_string(folder.path().join("new/page.html"))?;
    assert!(page.contains("1 of 1 checks passed") && page.contains("<td>control rejected</td>"));
    for id in ["recovery-and-estimation", "recovery-boundaries"] {
        let svg = fs::read_to_string(folder.path().join(format!("plots/{id}.svg")))?;
        assert!(svg.starts_with("<svg") && page.contains(&svg) && !svg.contains("not drawn"));
    }
    Ok(())
}
