//! The checks can fail. That they all pass is shown by `cargo xtask verify-bounds`.

use std::collections::HashSet;

use sparsebound_experiments::checks::{self, Fault, Role, Settings};

#[track_caller]
fn assert_caught(fault: Fault, ids: &[&str]) {
    for id in ids {
        let check = checks::all().find(|check| check.id == *id).expect("a known check");
        let finding = check.run(&Settings { seed: 1, full: false, fault: Some(fault) });
        assert_eq!(finding.error, None);
        assert!(
            finding.rows.iter().any(|row| row.role == Role::Claim && !row.as_expected()),
            "{id}"
        );
        assert!(!finding.passed());
    }
}

#[test]
fn a_wrong_threshold_is_caught() {
    assert_caught(
        Fault::Threshold,
        &["ndaoud-estimator-7", "ndaoud-estimator-8", "ndaoud-recovery", "song-cheng-thm-2.1"],
    );
}

#[test]
fn a_wrong_penalty_is_caught() {
    assert_caught(
        Fault::Penalty,
        &["song-cheng-estimator-4.1", "song-cheng-thm-2.7", "song-cheng-lemma-3.1"],
    );
}

#[test]
fn a_wrong_bound_is_caught() {
    assert_caught(
        Fault::Formula,
        &["ndaoud-psi", "ndaoud-tail-bounds", "ndaoud-thm-3", "ndaoud-thm-4", "song-cheng-thm-2.1"],
    );
}

#[test]
fn ids_are_distinct() {
    let mut seen = HashSet::new();
    assert!(checks::all().all(|check| seen.insert(check.id)));
}
