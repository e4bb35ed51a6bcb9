//! Coverage-guided fuzzing of what sparsebound parses, which `xtask/fuzz/run` builds and starts.
//!
//! An ordinary build replays files: `FUZZ_TARGET=table cargo run -p fuzz FILE...`.
#![cfg_attr(fuzzing, no_main)]

mod stored;
mod tables;

use std::sync::LazyLock;

/// Panics on a fault, and otherwise says whether the input was accepted.
type Check = fn(&[u8]) -> bool;

/// Each target's name and check, and sound inputs to start from.
fn targets() -> [(&'static str, Check, Vec<Vec<u8>>); 6] {
    macro_rules! files {
        ($($path:literal),*) => { vec![$(include_bytes!(concat!("../../../", $path)).to_vec()),*] };
    }
    let texts = |texts: &[&str]| texts.iter().map(|&text| text.into()).collect();
    let arrays = files![
        "crates/data/tests/files/big_endian.npy",
        "crates/data/tests/files/fortran.npy",
        "crates/data/tests/files/plain.npz"
    ];
    let studies = files!["docs/studies/subset-or-lasso.toml", "docs/studies/three-regimes.toml"];
    [
        ("table", tables::table, texts(&tables::TABLES)),
        ("rows", tables::rows, texts(&tables::ROWS)),
        ("array", tables::array, arrays),
        ("model", stored::model, files!["crates/cli/tests/cases/model_format_1.json"]),
        ("study", stored::study, studies),
        ("folder", stored::folder, vec![stored::records()]),
    ]
}

static CHOSEN: LazyLock<(Check, Vec<Vec<u8>>)> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let target = targets().into_iter().find(|(name, ..)| *name == wanted);
    target.map(|(_, check, seeds)| (check, seeds)).expect("FUZZ_TARGET names a target")
});

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(
    init: {
        let corpus = std::path::PathBuf::from(std::env::args_os().last().expect("a folder"));
        for (index, seed) in CHOSEN.1.iter().enumerate() {
            std::fs::write(corpus.join(format!("seed-{index}")), seed).expect("a folder");
        }
    },
    |input: &[u8]| {
        CHOSEN.0(input);
    }
);

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    for path in std::env::args().skip(1) {
        let is_accepted = CHOSEN.0(&std::fs::read(&path)?);
        println!("{path} is {}", if is_accepted { "accepted" } else { "refused" });
    }
    Ok(())
}

#[test]
fn every_target_accepts_its_seeds() {
    for (name, check, seeds) in targets() {
        assert!(seeds.iter().all(|seed| check(seed)), "{name}");
    }
}
