//! Shares, and what a folder accepts.

use std::fs;
use std::process::Stdio;

use crate::common::{assert_noted, number};
use crate::{Desk, MIXED, cells, files_under};

#[test]
fn shares_merge_to_the_single_run_however_they_were_run() {
    let desk = Desk::with(MIXED);
    let single = desk.json("simulate study.toml --out single --threads 1");
    // All at once into a new folder, and one of them twice.
    let start = |share| {
        let mut command =
            desk.command(&format!("simulate study.toml --out out --shard {share}/5 --threads 3"));
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    assert!([4, 2, 0, 1, 2, 3].map(start).iter_mut().all(|share| share.wait().unwrap().success()));
    fs::remove_file(desk.path("study.toml")).unwrap();
    assert_eq!(desk.json("merge out")["results"], single["results"]);
    desk.assert_same("single", "out");

    for share in ["1/3", "0/2", "77/100", "1/2"] {
        desk.json(&format!("simulate single --out mixed --shard {share}"));
    }
    desk.json("merge mixed");
    desk.assert_same("single", "mixed");
}

#[test]
fn merging_names_the_shares_that_are_not_there() {
    let desk = Desk::with(MIXED);
    desk.assert_refused("merge .", &["not a study's folder"]);
    desk.json("simulate study.toml --out out --shard 4/7");
    let path = &desk.checkpoints("out")[0];
    fs::write(path, fs::read_to_string(path).unwrap().lines().next().unwrap()).unwrap();
    assert_noted(&desk.json("simulate study.toml --out out --shard 0/7"), "share 0/7 alone");
    desk.assert_refused(
        "merge out --json",
        &["shares 1-3,5,6 of 7 are missing", "share 4 of 7 is unfinished"],
    );

    // A plain run does what is left.
    desk.json("simulate study.toml --out out");
    desk.json("simulate study.toml --out single");
    desk.assert_same("single", "out");
}

#[test]
fn only_the_same_study_is_let_into_a_folder() {
    let desk = Desk::with(MIXED);
    desk.write("mine/results.csv", "");
    desk.assert_refused("simulate study.toml --out mine", &["not empty", "results.csv"]);
    desk.write("other/study.json", "{\"mine\": true}");
    desk.assert_refused("simulate study.toml --out other", &["not a study's"]);
    desk.assert_refused("simulate study.toml --out study.toml", &["study.toml"]);

    desk.json("simulate study.toml --out out");
    for (old, new, cause) in [
        ("a = 0.8", "a = 0.81", "its grid"),
        ("n = 40", "n = 40\nseed = 1", "its seed"),
        ("n = 40", "n = 40\nq = 1", "its loss"),
        ("n = 40", "n = 40\nrandom_signs = true", "its grid"),
        ("n = 40", "n = 40\nuntil = { se = 1 }", "its stopping rule"),
        ("\"validation\"", "\"oracle\"", "its rules"),
        ("= 37", "= 36", "37 replicates"),
        ("= 37", "= 38", "--extend"),
    ] {
        desk.write("changed.toml", MIXED.replace(old, new));
        for options in ["", "--shard 0/2", "--dry-run"]
            .iter()
            .filter(|&&options| !new.contains("until") || options.is_empty())
        {
            desk.assert_refused(
                &format!("simulate changed.toml --out out {options}"),
                &["different study", cause],
            );
        }
    }
    let reordered = Vec::from_iter(MIXED.lines().rev()).join(" # a comment\r\n");
    desk.write("same.toml", format!("\u{feff}title = '<b>'\nsigma = 1\nseed = 0\n{reordered}"));
    let before = desk.checkpoints("out");
    assert_noted(&desk.json("simulate same.toml --out out"), "Resumed");
    assert!(
        desk.checkpoints("out") == before && desk.read("out/report.html").contains("&lt;b&gt;")
    );

    desk.json("simulate study.toml --seed 1 --out stray");
    fs::rename(&desk.checkpoints("stray")[0], desk.path("out/progress/0-of-1.37.stray.jsonl"))
        .unwrap();
    desk.assert_refused("merge out", &["checkpoint of a different study"]);
}

#[test]
fn a_study_may_run_beside_its_file_and_its_logs() {
    let desk = Desk::with(MIXED);
    ["slurm-7.out", "job.sh", ".gitignore"].iter().for_each(|name| desk.write(name, "mine"));
    desk.json("simulate study.toml --out .");
    assert!(desk.read("results.csv").starts_with("model,") && desk.read("job.sh") == "mine");
}

#[test]
fn more_replicates_build_on_those_that_were_run() {
    let desk = Desk::with(MIXED);
    desk.json("simulate study.toml --out out");
    let more = "simulate study.toml --replicates 50";
    assert_eq!(desk.json(&format!("{more} --out out --extend --dry-run"))["replicates"], 4 * 13);
    for share in 0..2 {
        desk.json(&format!("{more} --out out --extend --shard {share}/2"));
    }
    desk.json("merge out");
    desk.json(&format!("{more} --out single"));
    desk.assert_same("single", "out");
}

#[test]
fn a_torn_or_altered_checkpoint_is_never_believed() {
    let desk = Desk::with(MIXED);
    desk.json("simulate study.toml --out single");
    desk.json("simulate study.toml --out out");
    let damages: [fn(String) -> String; 4] = [
        |text| text[..text.len() - 40].to_owned(),
        |text| text.replacen("\"risk\":[", "\"risk\":[1", 1),
        |text| text[..text.len() / 2].to_owned() + "\0\0\0\0",
        |text| text.replacen('\n', "", 1),
    ];
    for damage in damages {
        let [path] = &desk.checkpoints("out")[..] else { panic!("old checkpoints were left") };
        fs::write(path, damage(fs::read_to_string(path).unwrap())).unwrap();
        desk.assert_refused("merge out", &["not finished", "damaged"]);
        assert_noted(&desk.json("simulate study.toml --out out"), "damaged");
        desk.assert_same("single", "out");
    }
}

#[test]
fn an_altered_manifest_is_never_believed_and_costs_no_work() {
    let desk = Desk::with(MIXED);
    desk.json("simulate study.toml --out single");
    desk.json("simulate study.toml --out out --shard 0/2");
    desk.write("out/study.json", desk.read("out/study.json").replace("\"seed\":0", "\"seed\":7"));
    for args in ["merge out", "simulate out", "simulate study.toml --seed 7 --out out"] {
        desk.assert_refused(args, &["study.json", "damaged"]);
    }
    assert_noted(&desk.json("simulate study.toml --out out"), "Resumed");
    desk.assert_same("single", "out");
}

#[test]
fn a_folder_of_format_1_opens_and_a_later_format_is_refused() {
    let (desk, fixture) =
        (Desk::with(""), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/study/format-1"));
    for (path, contents) in
        files_under(fixture.as_ref()).into_iter().filter(|(path, _)| path.is_file())
    {
        desk.write(&format!("old/{}", path.strip_prefix(fixture).unwrap().display()), contents);
    }
    let stored: serde_json::Value = serde_json::from_str(&desk.read("old/results.json")).unwrap();
    let merged = desk.json("merge old");
    for (merged, stored) in cells(&merged).iter().zip(cells(&stored)) {
        assert!(stored.as_object().unwrap().iter().all(|(key, value)| merged[key] == *value));
    }
    assert!(cells(&merged).len() == 2 && number(&merged["replicates"]) == 6.0);
    // Its two shares claim different CPUs.
    assert_noted(&merged, "different builds or classes of CPU");
    assert_eq!(desk.json("simulate old --dry-run")["replicates"], 0);
    assert_noted(&desk.json("simulate old --replicates 7 --extend"), ", fingerprint ");

    desk.write(
        "old/study.json",
        desk.read("old/study.json").replacen("\"format\":1", "\"format\":2", 1),
    );
    desk.assert_refused("merge old", &["format 2"]);
}
