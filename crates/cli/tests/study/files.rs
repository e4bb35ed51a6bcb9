//! What a study file may say, and how it is refused.

use std::fs;

use serde_json::{Value, json};

use crate::common::{assert_noted, number};
use crate::{Desk, MIXED, cells, files_under};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/studies");

fn with_examples() -> Desk {
    let desk = Desk::with("");
    for (path, contents) in files_under(EXAMPLES.as_ref()) {
        desk.write(&path.file_name().expect("a file").to_string_lossy(), contents);
    }
    desk
}

#[test]
fn every_example_runs() {
    let desk = with_examples();
    let names = fs::read_dir(EXAMPLES).unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<_> = names
        .map(|name| name.into_string().unwrap())
        .filter(|name| name.ends_with(".toml"))
        .collect();
    assert!(names.len() >= 4);
    for name in names {
        let found =
            desk.json(&format!("simulate {name} --replicates 2 --until-se 1e9 --out {name}.out"));
        assert!(cells(&found).iter().all(|cell| cell["replicates"] == 2 && cell["failed"] == 0));
        assert_eq!(
            desk.read(&format!("{name}.out/results.csv")).lines().count(),
            1 + cells(&found).len()
        );
        assert!(desk.read(&format!("{name}.out/report.html")).matches("<svg").count() >= 2);
    }
}

#[test]
fn the_example_of_fig_1_has_the_fdr_that_other_code_found() {
    let found = with_examples().json("simulate song-cheng-fig1.toml --replicates 300");
    // From 6000 replicates at the smallest and the largest p, for gamma = 2.1 and 2.
    for (cell, fdr) in [(0, 0.1554), (1, 0.2181), (14, 0.1192), (15, 0.1871)] {
        let metric = &cells(&found)[cell]["fdr"];
        assert!((number(&metric["mean"]) - fdr).abs() < 4.6 * number(&metric["se"]), "{metric}");
    }
}

#[test]
fn a_cell_is_the_same_in_any_grid_and_on_one_line() {
    let desk = Desk::with(
        "p = [300, 1e7]\ns = [0, 20]\nsignal = 5\nsigma = [1, 2]\nreplicates = 1e2\n\
         [[rules]]\nname = ['hard', 'minimax', 'top']\ngamma = [2.1, 3]\nthreshold = 9\n",
    );
    let grid = desk.json("simulate study.toml");
    assert_eq!(cells(&grid).len(), 32);
    for (cell, options) in
        [(14, "--p 300 --sigma 2 --gamma 3"), (27, "--p 1e7 --rule top"), (26, "--p 1e7 --gamma 3")]
    {
        let mut alone = desk.json(&format!("simulate --s 20 --a 5 --replicates 100 {options}"));
        alone["results"][0]["label"] = cells(&grid)[cell]["label"].clone();
        assert_eq!(cells(&alone)[0], cells(&grid)[cell], "{options}");
    }
}

#[test]
fn a_file_may_be_written_as_the_command_is() {
    let desk = Desk::with(
        "p = 99\ns = 4\na = 8\ndecay = 1\nrandom_signs = true\nmodel = 'means'\n\
         rule = ['minimax', 'scaled']\ngamma = [2.1, 3]\n",
    );
    let found = desk.json("simulate study.toml");
    let options = "--p 99 --s 4 --signal 8 --decay 1 --random-signs --model means";
    let line = desk.json(&format!("simulate {options} --rule minimax,scaled --gamma 2.1,3"));
    assert_eq!((cells(&found).len(), cells(&found)), (3, cells(&line)));
    // Ndaoud's a is the size of the smallest signal.
    assert_eq!(cells(&found)[2]["parameters"]["a"], 2.0);
}

#[test]
fn no_two_rules_have_one_label() {
    let slope = |weights| format!("[[rule]]\nname = 'slope'\nslope_weights = {weights}\n");
    let desk = Desk::with(&format!("p = 2\ns = 0\n{}{}", slope("[2, 1]"), slope("[3, 1]")));
    let found = desk.json("simulate study.toml");
    assert_eq!([&cells(&found)[0]["label"], &cells(&found)[1]["label"]], ["slope", "slope (2)"]);
}

#[test]
fn the_csv_has_the_figures_of_the_json_to_the_last_bit() {
    let desk = Desk::with(MIXED);
    let found = desk.json("simulate study.toml --out out");
    let mut csv = csv::Reader::from_path(desk.path("out/results.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv.deserialize().map(Result::unwrap).collect();
    assert_eq!((rows.len(), cells(&found).len()), (10, 10));
    for (row, cell) in rows.iter().zip(cells(&found)) {
        assert_eq!(json!([row["model"], row["rule"]]), json!([cell["model"], cell["rule"]]));
        for (column, path) in [
            ("risk", "/risk/mean"),
            ("fdr_se", "/fdr/se"),
            ("lower_bound", "/lower_bound"),
            ("s", "/s"),
        ] {
            assert_eq!(row[column].parse().ok(), cell.pointer(path).map(number), "{column}");
        }
    }
}

#[test]
fn faults_are_refused_with_their_line_before_any_work() {
    let many = |count: u32| format!("{:?}", Vec::from_iter(1..=count));
    let (long, longer) = (many(40), many(200));
    for (study, causes) in [
        ("p = 10\ns = 1\nreplicatse = 5", &["line 3", "did you mean \"replicates\""][..]),
        ("p = 10\ns = 0\n\n[[rule]]\ngama = 2", &["line 5", "did you mean \"gamma\""]),
        ("p = 10\ns = 0\ngamma = 2\n[[rule]]", &["line 3", "[[rule]]"]),
        ("p = 10\ns = 0\nrule = 'bh'\nlevel = 0.1\ngamma = 2", &["line 5", "no chosen rule uses"]),
        ("level = 0.1\np = 10\ns = 0\nrule = ['bh',\n'lasso']", &["line 4", "regression"]),
        ("p = 10\ns = 0\ngamma = -2", &["line 3", "gamma"]),
        ("p = 10\n[[rule]]\nreplicates = 5", &["line 3", "above every table"]),
        ("p = 10\nrule = [\n'bh',\n'minimx']", &["line 4", "did you mean \"minimax\""]),
        ("p = 10\nrule = 'laso'", &["line 2", "did you mean \"lasso\""]),
        ("p = 10\ndesign = 'x.csv'", &["line 2", "design_file"]),
        ("s = 0\np = 1.5", &["line 2", "whole number"]),
        ("p = 9\ns = []", &["line 2", "empty"]),
        ("p = 9\na = 'big'", &["line 2", "a number"]),
        ("p = 9\ns = 1 1", &["line 2"]),
        ("", &["`p`"]),
        ("p = [100, 10]\ns = 20\na = 1", &["line 2", "p = 10, s = 20"]),
        ("p = 9\ns = 1\na = [1, nan]", &["line 3", "signal strength"]),
        ("p = 9\ns = 1\na = 1e12\nn = 20", &["line 3", "noise"]),
        ("p = 9\ns = 1\na = 1\nq = 300", &["line 4", "lower q"]),
        ("p = 9\ns = 1\nsnr = 1", &["line 3", "regression"]),
        ("p = 9\ns = 0\nsnr = 1\nn = 20", &["line 3", "no variance"]),
        ("p = 9\ns = 0\nn = 5\ndesign = 'orthogonal'", &["line 3", "as many rows"]),
        ("p = 9\ns = 0\nn = 5\ndesign = 'ar1'\nrho = [0, 1]", &["line 5", "rho"]),
        ("p = 9\ns = 0\nn = 5\nrule = 'bh'", &["line 4", "regression model"]),
        ("p = 9\ns = 0\nn = 5\n[[rule]]\nname = 'subset'\nsize = 6", &["line 6", "rank"]),
        ("p = 9\ns = 0\nn = 5\n[[rule]]\nname = 'lasso'\nfolds = 6", &["line 6", "folds"]),
        ("p = 9\ns = 0\n[[rule]]\n[[rule]]\nname = 'bh'\nlevel = [0.1, 2]", &["line 6", "level"]),
        ("p = 9\ns = 0\n[[rule]]\nname = 'bh'\ngamma = 2", &["line 5", "no chosen rule uses"]),
        ("s = 0\np = [1e4, 1e12]\nrule = { name = 'hard', threshold = 1 }", &["line 2", "limit"]),
        ("p = 9\ns = 0\n[until]\nse = 0", &["line 4", "positive"]),
        (&format!("p = {longer}\ns = 0\nsigma = {longer}"), &["line 3", "limit is 10000"]),
        (&format!("p = 9\ns = 0\n[rule]\ngamma = {long}\nmax_size = {long}"), &["line 3", "limit"]),
    ] {
        Desk::with(study)
            .assert_refused("simulate study.toml --out out", &[causes, &["study.toml"]].concat());
    }
    let desk = Desk::with(MIXED);
    desk.assert_refused("simulate study.toml --p 5", &["--p"]);
    desk.assert_refused("simulate study.toml --shard 0/2", &["--out"]);
    desk.assert_refused("simulate study.toml --shard 2/2 --out out", &["from 0"]);
    desk.assert_refused("simulate study.toml --shard 0/2 --out out --until-se 1", &["one machine"]);
    desk.assert_refused("simulate study.toml --slurm 2 --out out --until-se 1", &["one machine"]);
    desk.assert_refused("simulate study.toml --slurm 2 --out out -- --array=0-5", &["--array"]);
}

#[test]
fn a_dry_run_counts_the_work_and_writes_nothing() {
    let desk = Desk::with(MIXED);
    let found = desk.json("simulate study.toml --dry-run --out out --replicates 1e9");
    assert_eq!(
        json!([found["settings"], found["cells"], found["replicates"]]),
        json!([4, 10, 4_000_000_000_u64])
    );
    assert!(number(&found["estimated_seconds"]) > 0.0 && !desk.path("out").exists());

    let share = desk.json("simulate study.toml --shard 0/2 --out out");
    let done: f64 =
        [0, 3, 6, 8].map(|cell| number(&cells(&share)[cell]["replicates"])).iter().sum();
    assert_eq!(
        number(&desk.json("simulate study.toml --dry-run --out out")["replicates"]),
        4.0 * 37.0 - done
    );
}

#[test]
fn each_cell_stops_once_it_is_precise() {
    let desk = Desk::with("");
    let study = "simulate --p 1e5 --s 30 --a 4 --replicates 50 --until-metric fp";
    let found = desk.json(&format!("{study} --rule hard --threshold 3.5,4.5 --until-se 0.1"));
    for cell in cells(&found) {
        // The count is all but Poisson, so its variance is its mean.
        let (needed, run) =
            ((100.0 * number(&cell["fp"]["exact"])).max(50.0), number(&cell["replicates"]));
        assert!(number(&cell["fp"]["se"]) <= 0.1 && run < 2.5 * needed, "{cell}");
    }
    let count = &cells(&found)[1]["replicates"];
    let fixed = desk.json(&format!(
        "simulate --p 1e5 --s 30 --a 4 --rule hard --threshold 4.5 --replicates {count}"
    ));
    assert_eq!(cells(&fixed)[0]["risk"], cells(&found)[1]["risk"]);

    // An event that is never seen does not pass for one that is known exactly.
    let rare = desk
        .json(&format!("{study} --rule hard --threshold 20 --until-se 1e-4 --max-replicates 777"));
    assert_eq!(rare["replicates"], 777);
    assert_noted(&rare, "had not reached");
}

#[test]
fn searches_that_are_not_proved_are_counted_and_shown() {
    let desk = Desk::with("");
    let study = "simulate --n 90 --p 40 --s 3 --a 0.1,0.2 --rule subset --criterion aic --nodes 1,1e7 --replicates 4";
    let found = desk.json(&format!("{study} --out out"));
    let counts = |key| Value::from_iter(cells(&found).iter().map(|cell| cell[key].clone()));
    assert_eq!(
        (counts("replicates"), counts("unproved")),
        (json!([4, 4, 4, 4]), json!([4, 0, 4, 0]))
    );
    assert_noted(&found, "8 of the 16 fits were not proved");
    assert!(desk.read("out/report.html").contains(">unproved<"));
}

#[test]
fn a_design_is_read_beside_its_study_and_is_part_of_it() {
    let desk = Desk::with("");
    let design = "id,u,v,y\na,1,10,0\nb,-1,10,1\nc,1,-10,2\nd,-1,-10,9\n";
    desk.write("in/x.csv", design);
    let study = "design_file = 'x.csv'\ndesign_exclude = 'y'\ns = 1\na = 99\nrule = { name = 'subset', size = 1 }\n";
    desk.write("in/study.toml", study);
    let found = desk.json("simulate in/study.toml --out out");
    // Least squares on a column of squared length 4, whose scale the bound knows too.
    let (risk, lower) = (&cells(&found)[0]["risk"], number(&found["lower_bound"]));
    assert!(
        (number(&risk["mean"]) - 0.25).abs() < 4.5 * number(&risk["se"])
            && (lower - 0.25).abs() < 1e-12
    );

    desk.write("in/x.csv", design.replace(',', ";").replace('\n', "\r\n"));
    assert_eq!(desk.json("simulate in/study.toml --out out")["results"], found["results"]);
    desk.write("in/x.csv", design.replace("a,1", "a,2"));
    desk.assert_refused("simulate in/study.toml --out out", &["differs in its design"]);
    assert_eq!(desk.json("simulate out --out copy")["results"], found["results"]);
    for (design, cause) in
        [("1.5,2\n3,4\n5,7\n", "no header"), ("u,v,y\n1,2,0\n1,3,0\n", "column u")]
    {
        desk.write("in/x.csv", design);
        desk.assert_refused("simulate in/study.toml", &["line 1", cause]);
    }
}
